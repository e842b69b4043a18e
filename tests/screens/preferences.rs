//! The time zone, the mouse and the user's keys. Keys hold for a whole process, so those tests run
//! the binary.

use std::fs;

use jiff::tz::TimeZone;
use ottla::config::Connection;
use ottla::config::queries::History;
use ottla::config::store::Store;
use ottla::time::Clock;
use ottla::tui::Start;
use ottla::tui::app::App;

use super::driver::{Driver, NOW};
use crate::support::Ottla;
use crate::terminal::pty::Pty;

fn in_tokyo() -> Driver {
    let clock = Clock { now: NOW, zone: TimeZone::get("Asia/Tokyo").unwrap() };
    let start = Start { topics: vec!["orders".into()], ..Start::default() };
    let mut driver = Driver::shop(&[]);
    driver.app = App::new(&Connection::new("kafka:9092"), start, clock).unwrap();
    driver.resize(140, 24);
    driver
}

#[test]
fn the_zone_is_named_and_switches_to_utc_and_back() {
    let mut driver = in_tokyo();
    driver.shows(" JST +09:00 ").shows("▸16:55:39").shows("2027-01-15 16:55:39");
    driver.keys("U").shows("─ UTC ─").shows("▸07:55:39").shows("2027-01-15 07:55:39");
    driver.keys("t07:55:20<enter>").shows("▸07:55:20");
    driver.click(" UTC ").keys("t16:55:10<enter>").shows("▸16:55:10");
}

#[test]
fn a_search_keeps_its_moments_across_a_switch() {
    let mut driver = in_tokyo();
    driver.keys("/time >= 16:55:37 and time >= -1h<enter>").shows("3 matches").keys("U");
    driver.shows("time >= \"2027-01-15T16:55:37.000+09:00\" and time >= -1h").shows("3 matches");
}

fn demo_with(settings: &str) -> Ottla {
    let ottla = Ottla::demo();
    let folder = ottla.home().join("config/ottla");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("config.toml"), settings).unwrap();
    ottla
}

#[test]
fn the_users_keys_work_and_are_the_ones_shown() {
    let settings = "\u{feff}[keys]\r\nsearch = [\"F3\", \"Ctrl-G\"]\r\nback = \"b\"\r\ncount-by = \"B\"\r\nquit = \"Q\"\r\n\
        mark = []\r\n";
    let ottla = demo_with(settings);
    let mut pty = Pty::spawn(&ottla, &["-t", "orders"]);
    pty.shows("F3 search").shows("● live").keys("qd").shows(":mark");
    pty.keys("\x07").shows("Search orders").keys("no-such-text\r").shows("b clears the search");
    pty.keys("?").shows("F3 Ctrl-G").keys("q").shows("F3 search").keys("Q").exits();
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    for (settings, says) in [
        ("theme = \"solar\"", "line 1: the theme can be auto, dark, light or none"),
        (
            "\ntime-zone = \"new york\"",
            "line 2: no time zone is called new york; did you mean America/New_York?",
        ),
        ("mouse = \"off\"", "line 1: mouse takes true or false"),
        ("[keys]\ntheme = \"dark\"", "line 2: theme belongs at the top"),
        ("[keys]\nread-only = \"true\"", "line 2: read-only belongs under"),
    ] {
        demo_with(settings).run(&["topics"]).exits(2).says(says).says("config.toml");
    }
    let ottla = demo_with("[keys]\n\nsend = \"ctrl-enter\"");
    Pty::spawn(&ottla, &[]).shows("line 3: terminals cannot send ctrl-enter");
    demo_with("timezone = \"UTC\"").run(&["topics"]).exits(0).says("did you mean time-zone?");
}

#[test]
fn commands_show_and_read_times_in_the_zone_and_machine_formats_stay() {
    let ottla = demo_with("time-zone = \"Asia/Tokyo\"");
    let sent = |ottla: &Ottla, more: &[&str]| {
        let arguments =
            [&["send", "orders", "x", "--dry-run", "--timestamp", "2030-01-01 09:00"], more].concat();
        ottla.run(&arguments).exits(0)
    };
    assert!(sent(&ottla, &[]).text().contains("2030-01-01 09:00:00.000"));
    let moment = |ottla: &Ottla, more: &[&str]| sent(ottla, more).json()[0]["timestamp"].as_i64().unwrap();
    let midnight = 1_893_456_000_000;
    assert_eq!(moment(&ottla, &["-o", "json"]), midnight);
    let csv = ottla.run(&["read", "orders", "-n", "1", "--columns", "time", "-o", "csv"]).exits(0);
    assert!(csv.lines()[1].ends_with("+00:00"), "{}", csv.text());
    let ottla = ottla.env("OTTLA_TIME_ZONE", "utc");
    assert_eq!(moment(&ottla, &["-o", "json"]), midnight + 9 * 3_600_000);
    assert_eq!(moment(&ottla, &["-o", "json", "--time-zone", "Europe/Berlin"]), midnight + 8 * 3_600_000);
}

#[test]
fn the_mouse_is_taken_only_while_it_is_wanted() {
    let ottla = demo_with("mouse = false");
    let mut pty = Pty::spawn(&ottla, &[]);
    assert!(!pty.shows("● live").reports_clicks());
    assert!(pty.keys("M").shows("The mouse clicks").reports_clicks());
    assert!(!pty.keys("M").shows("The mouse selects").reports_clicks());
}

#[test]
fn a_search_is_in_the_history_however_soon_ottla_quits() {
    let ottla = demo_with("");
    Pty::spawn(&ottla, &["-t", "orders"]).shows("● live").keys("/needle\r\x03").exits();
    let store = Store::at(ottla.home().join("config/ottla"), ottla.home().join("state/ottla"));
    assert_eq!(store.load::<History>().unwrap().queries, ["needle"]);
}

#[test]
fn a_search_that_was_left_keeps_its_moments_and_its_place_across_a_switch() {
    let mut driver = in_tokyo();
    driver
        .keys("/time >= 16:55:37<enter>k")
        .shows("3 matches")
        .keys("KU")
        .shows("key cust-3")
        .shows("Times are shown");
    driver.keys("<esc>").shows("/ time >= \"2027-01-15T16:55:37.000+09:00\"").shows("▸07:55:38");
    driver.keys("/<enter>").shows("3 matches");
}
