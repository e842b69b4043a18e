//! The table view, and diffs.

use ottla::engine::latest::Latest;
use ottla::record::Partition;
use ottla::tui::request::{Flow, Job, Reply, Request, Side};
use ottla::tui::stream::{Sheet, TableNews};

use super::cluster::Headers;
use super::driver::{Driver, NOW};
use crate::support::Ottla;
use crate::terminal::pty::Pty;

fn write(driver: &mut Driver, key: &str, value: Option<&[u8]>, headers: Headers) {
    driver.cluster.write(&Partition::new("payments", 0), NOW - 1_000, Some(key.as_bytes()), value, headers);
}

/// Answers as the table's job would, and returns how many such jobs were started.
fn serve(driver: &mut Driver) -> usize {
    let table = Latest::within(10);
    assert!(
        driver.cluster.logs[&Partition::new("payments", 0)]
            .iter()
            .all(|record| table.put(&record.view()).is_continue())
    );
    let wishes: Vec<_> = (driver.requests.iter())
        .filter_map(|request| match request {
            Request::Start(Job::Table { wish, .. }) => Some(wish.lock().clone()),
            _ => None,
        })
        .collect();
    let sheet = Sheet::of(&table, wishes.last().unwrap());
    driver.reply(Reply::Stream(Side::Newer, Flow::Table(TableNews::Sheet(sheet.into()))));
    wishes.len()
}

#[test]
fn the_table_is_searched_without_reading_again_and_the_selection_keeps_its_key() {
    let mut driver = Driver::shop(&["payments"]);
    driver.frozen = true;
    for (key, value) in
        [("b", Some("open")), ("c", Some("open")), ("b", Some("paid")), ("d", Some("x")), ("d", None)]
    {
        write(&mut driver, key, value.map(str::as_bytes), &[]);
    }
    driver.keys("L").shows("Reading…");
    serve(&mut driver);
    insta::assert_snapshot!(driver.keys("j").screen());
    write(&mut driver, "a", Some(b"new"), &[]);
    write(&mut driver, "c", Some(b"open again"), &[]);
    serve(&mut driver);
    driver.shows("3 keys · 1 deleted · row 3").keys("E").shows("ottla latest").keys("/open<enter>");
    assert_eq!(serve(&mut driver), 1);
    driver.shows("1 of 3 keys").shows("open again").lacks("paid");

    (0..5_000).for_each(|key| write(&mut driver, &format!("k{key:04}"), Some(b"v"), &[]));
    for (keys, sight) in [("<esc>", "row 1"), ("G", "row 5,003"), ("k", "row 5,002"), ("g", "open again")] {
        serve(driver.keys(keys));
        driver.shows(sight);
    }
    driver.keys("<esc>").lacks("latest by key");
}

#[test]
fn the_table_follows_a_cluster() {
    let cluster = ottla::kafka::mock::MockCluster::start(1).unwrap();
    cluster.create_topic("users", 2).unwrap();
    let ottla = Ottla::at(&cluster.brokers());
    ottla.run(&["send", "users", "-k", "a", "first"]).exits(0);
    let mut pty = Pty::spawn(&ottla, &["-t", "users"]);
    pty.shows("first");
    pty.keys("L").shows("1 key · row 1");
    ottla.run(&["send", "users", "-k", "b", "second"]).exits(0);
    ottla.run(&["send", "users", "-k", "a", "--tombstone"]).exits(0);
    pty.shows("1 key · 1 deleted");
    pty.keys("/second\r").shows("1 of 1 key");
}

fn with_history(values: &[Option<&[u8]>]) -> Driver {
    let mut driver = Driver::shop(&["payments"]);
    for (index, value) in values.iter().enumerate() {
        write(&mut driver, "cust-1", *value, &[("try", if index == 0 { b"1" } else { b"2" })]);
    }
    driver.settle();
    driver
}

const BEFORE: &[u8] =
    br#"{"id":9007199254740992,"amount":1.10,"coupon":"X","items":[{"sku":"A"},{"sku":"B"}]}"#;
const AFTER: &[u8] =
    br#"{"id":9007199254740993, "amount":1.1,"items":[{"sku":"Z"},{"sku":"A"},{"sku":"C"}],"paid":null}"#;

#[test]
fn a_history_shows_each_change_with_its_digits() {
    let mut driver = with_history(&[Some(BEFORE), Some(AFTER), Some(AFTER), None]);
    driver.keys("d").shows("Mark two records");
    insta::assert_snapshot!(
        driver.keys("Kd").shows("9007199254740992 → 9007199254740993").shows("1.10 → 1.1").screen()
    );
}

#[test]
fn text_bytes_and_huge_values_fall_back() {
    let mut driver = with_history(&[Some(b"a\nb"), Some(b"a\n\x1bc"), Some(b"\xff")]);
    driver.keys("Kd").shows("line 2").shows(r"b → \x1bc").shows("→ 0xff (1 B)");
    with_history(&[Some(b"a"), Some(&vec![b'a'; 1_100_000])]).keys("Kd").shows("not compared in detail");
    let long = |end| format!("{}{end}", "x".repeat(5_000)).into_bytes();
    with_history(&[Some(&long("old")), Some(&long("new"))]).keys("Kd").shows("xold → …");
}

#[test]
fn two_marked_records_stand_side_by_side() {
    let mut driver = with_history(&[Some(BEFORE), Some(AFTER)]);
    insta::assert_snapshot!(driver.keys("<space>k<space>d").shows("Side by side").screen());
    driver.resize(40, 12).keys("G").shows("null").keys("<esc>").lacks("Side by side");
}
