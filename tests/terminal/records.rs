//! Records that are hard to show: uncommitted, huge, or on a screen without colour.

use std::fs;

use super::notes;
use super::pty::Pty;
use crate::support::{Kafka, Message, wait_until};

#[test]
#[ignore = "needs Kafka"]
fn an_open_transaction_is_explained_and_one_key_shows_what_is_uncommitted() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    kafka.begin(&topic, [Message::new("value-A")]).commit();
    kafka.begin(&topic, [Message::new("value-B")]).abort();
    let open = kafka.begin(&topic, [Message::new("value-C")]);
    let mut pty = Pty::spawn(&ottla, &["-t", &topic]);
    let screen =
        pty.shows("value-A").shows("1 offset held back by an open transaction; u shows them").screen();
    assert!(!screen.contains("value-B") && !screen.contains("value-C"), "{screen}");
    pty.keys("u").shows("with uncommitted").shows("value-B").shows("value-C").keys("u");
    wait_until("the aborted record to go", || !pty.screen().contains("value-B"));
    open.commit();
    pty.shows("value-C");
}

#[test]
#[ignore = "needs Kafka"]
fn a_huge_record_is_listed_between_small_ones_and_saved_whole() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic_with(1, &[("max.message.bytes", "20000000")]), kafka.ottla());
    let huge = "0123456789".repeat(1_800_000);
    kafka.produce(&topic, ["before", &huge, "after"].map(Message::new));
    let mut pty = Pty::spawn(&ottla, &["-t", &topic]);
    pty.shows("before").shows("after");
    assert!(pty.screen().lines().any(|row| row.contains("0123456789") && row.contains('…')));
    pty.keys("ksout\r").shows("Saved 18");
    assert!(fs::read_to_string(ottla.home().join("out")).unwrap() == huge);
}

#[test]
fn no_color_leaves_every_cell_in_the_terminals_own_colours() {
    let (_cluster, ottla) = notes(&[br#"{"id":7}"#]);
    let ottla = ottla.env("NO_COLOR", "1");
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("\"id\": 7").shows("● live").shows("▸notes");
    let emulator = pty.emulator.lock();
    let cells = (0..30).flat_map(|row| (0..120).map(move |column| (row, column)));
    for cell in cells.map(|(row, column)| emulator.screen().cell(row, column).unwrap()) {
        assert_eq!([cell.fgcolor(), cell.bgcolor()], [vt100::Color::Default; 2]);
    }
}
