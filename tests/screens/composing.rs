//! The compose form.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ottla::config::Connection;
use ottla::engine::{Failure, FailureKind, Receipt};
use ottla::record::Partition;
use ottla::tui::request::Reply;

use super::driver::{Driver, NOW};

#[test]
fn the_partition_shows_as_the_key_is_typed() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("p").shows("any partition").keys("key-0").shows("partition 1 (murmur2)");
    driver.keys("<backspace>1").shows("partition 0").keys("<backspace>2").shows("partition 2");
}

#[test]
fn null_and_empty_arrive_as_chosen() {
    let mut driver = Driver::shop(&["orders"]);
    driver
        .keys("p<ctrl-s><tab><tab>null<ctrl-s>")
        .shows("text · 4 B")
        .keys("<ctrl-t><tab><tab><space><ctrl-s>");
    let sent: Vec<_> = driver.sent().iter().map(|draft| (draft.key.clone(), draft.value.clone())).collect();
    assert_eq!(sent, [(None, Some(vec![])), (None, Some(b"null".into())), (Some(vec![]), None)]);
}

#[test]
fn the_draft_survives_a_failure_a_send_and_closing() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("pk<tab><tab>hello<ctrl-s>").shows("Waiting").lacks("✓");
    driver
        .reply(Reply::Sent(Err(Failure::new(FailureKind::Invalid, "too large"))))
        .shows("Not sent: too large");
    let receipt = Receipt {
        partition: Partition::new("orders", 1),
        offset: Some(42),
        timestamp: Some(NOW),
        key_size: Some(1),
        value_size: Some(5),
        latency: Duration::from_millis(4),
    };
    driver.keys("<ctrl-s>").reply(Reply::Sent(Ok(receipt))).shows("✓ orders-1@42 · key 1 B · value 5 B");
    driver.keys("<esc>p<ctrl-s><esc>q").shows("still waiting");
    assert!(!driver.app.has_quit() && driver.sent().len() == 3);
    assert!(driver.sent().iter().all(|draft| draft.value == Some(b"hello".into())));
}

#[test]
fn pasting_never_sends_or_runs_commands() {
    let mut driver = Driver::shop(&["orders"]);
    driver.event(Event::Paste("q\rp\x13".into())).lacks("Send to");
    driver.keys("p<tab><tab>").event(Event::Paste("{\r\n\t\"a\": 1\r}".into()));
    assert!(!driver.app.has_quit() && driver.sent().is_empty());
    assert_eq!(driver.keys("<ctrl-s>").sent()[0].value, Some(b"{\n\t\"a\": 1\n}".into()));
}

#[test]
fn a_press_and_a_release_send_once() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("p");
    for kind in [KeyEventKind::Press, KeyEventKind::Release] {
        driver.event(Event::Key(KeyEvent::new_with_kind(KeyCode::Char('s'), KeyModifiers::CONTROL, kind)));
    }
    assert_eq!(driver.sent().len(), 1);
}

#[test]
fn bad_input_is_named_and_not_sent() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("p<tab>oops<ctrl-s>").shows("\"oops\" is not name=value");
    driver.keys("=1<backtab><backtab>-1<ctrl-s>").shows("A partition is a number");
    assert!(driver.sent().is_empty());
}

#[test]
fn read_only_shows_before_anything_is_typed() {
    let connection = Connection { read_only: true, ..Connection::new("kafka:9092") };
    Driver::new(&connection, &["orders"]).shows("ottla  read-only").keys("p").shows("nothing can be sent");
}

#[test]
fn the_footer_leads_to_the_templates() {
    let mut driver = Driver::shop(&["orders"]);
    driver.lacks("Ctrl-P").keys("p").shows("Esc close").click("Ctrl-P commands").lacks("Ctrl-P commands");
    driver.keys("template").shows("Load a template");
}
