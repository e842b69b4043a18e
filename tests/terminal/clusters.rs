//! Adding and switching clusters in the real explorer.

use std::fs;
use std::time::Duration;

use super::notes;
use super::pty::Pty;

#[test]
fn the_form_saves_a_cluster_and_writes_follow_the_switch() {
    let ((_first, ottla), (second, at_second)) = (notes(&[b"old-note"]), notes(&[b"new-note"]));
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("old-note").keys("o").shows("Add a cluster…").keys("Add\r").shows("Read-only");
    pty.keys(&format!("second\t{}\x13", second.brokers())).shows("new-note");
    assert!(!pty.screen().contains("old-note"));
    pty.keys("p\t\thello\x13").shows("✓ notes-0@1");
    assert_eq!(at_second.run(&["read", "notes", "-o", "value"]).text(), "new-note\nhello\n");
    assert_eq!(ottla.run(&["read", "notes", "-o", "value"]).text(), "old-note\n");
    let saved = fs::read_to_string(ottla.home().join("config/ottla/config.toml")).unwrap();
    assert_eq!(saved, format!("version = 1\n\n[clusters.second]\nbrokers = \"{}\"\n", second.brokers()));
}

#[test]
fn read_only_outlasts_a_switch_to_the_demo_and_back() {
    let (_cluster, ottla) = notes(&[b"old-note"]);
    let mut pty = Pty::spawn(&ottla, &["--read-only"]);
    pty.shows("old-note").keys("o").shows("The demo").keys("demo\r").shows("orders").shows("read-only");
    pty.keys("o").shows("not saved").keys("\r").shows("old-note").keys("!").shows("no fault found");
    pty.keys("\x03").exits().is_restored();
}

#[test]
fn a_write_in_flight_reports_after_a_switch() {
    let (cluster, ottla) = notes(&[b"old-note"]);
    let mut pty = Pty::spawn(&ottla, &["--timeout", "60s"]);
    pty.shows("old-note");
    cluster.set_latency(1, Duration::from_secs(1)).unwrap();
    pty.keys("p\t\tlate\x13").shows("Waiting for the broker");
    pty.keys("\x10another cluster\r").shows("The demo").keys("demo\r").shows("orders");
    pty.shows("sent to notes-0@1");
}
