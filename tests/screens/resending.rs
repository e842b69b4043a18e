//! Editing a record, the form's options, templates and bulk sends.

use ottla::config::drafts::{Blob, PastSend};
use ottla::engine::{Failure, FailureKind, Knob, Misplacement, Partitioner, SendProgress};
use ottla::record::Partition;
use ottla::tui::request::{Reply, Request, SendNews, Write};

use super::driver::{Driver, NOW};

/// With the form open on a record of this value.
fn editing(value: Option<&[u8]>) -> Driver {
    let mut driver = Driver::shop(&["payments"]);
    let headers: [(&str, &[u8]); 2] = [("a", b" 1,"), ("a", b"\xff")];
    driver.cluster.write(&Partition::new("payments", 0), NOW - 5, Some(b"\xfe"), value, &headers);
    driver.settle().keys("e").shows("from payments-0@0");
    driver
}

fn hear(driver: &mut Driver, news: SendNews) -> &mut Driver {
    driver.reply(Reply::Sending(news))
}

#[test]
fn what_is_not_edited_keeps_its_bytes() {
    let large = vec![b'x'; 18_000_000];
    for value in [None, Some(&b""[..]), Some(b"\xff\xfe\0\x80"), Some(b"a\r\nb\nc\r"), Some(&large)] {
        let mut driver = editing(value);
        let sent = driver.keys("<ctrl-s>").sent()[0].outgoing();
        assert!((sent.key, sent.value, sent.timestamp) == (Some(&b"\xfe"[..]), value, None));
        assert_eq!(
            sent.headers.filter_map(|header| header.value).collect::<Vec<_>>(),
            [&b" 1,"[..], b"\xff"]
        );
    }
}

#[test]
fn an_edit_keeps_the_mark_and_the_line_ends_around_it() {
    let mut driver = editing(Some("\u{feff}a\r\nb\r\n".as_bytes()));
    assert_eq!(driver.keys("<end>!<ctrl-s>").sent()[0].value, Some("\u{feff}a!\r\nb\r\n".into()));
}

#[test]
fn a_draft_is_replaced_only_after_asking() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("pmine<esc>e").shows("Replace it?").keys("np").shows("mine");
    driver.keys("<esc>ey").shows("from orders-0@26").lacks("mine").keys("<esc>ke").lacks("Replace it?");
}

#[test]
fn json_is_checked_and_formatted_with_its_digits() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("p<tab><tab>{\"a\":1.10,<enter>\"b\" [").shows("line 2, column 5");
    driver.keys("<backspace>:[9007199254740993,{}]}<ctrl-f><ctrl-s><ctrl-f><ctrl-s>");
    let sent: Vec<_> = driver.sent().iter().map(|draft| draft.value.clone().unwrap()).collect();
    assert_eq!(sent[0], b"{\n  \"a\": 1.10,\n  \"b\": [\n    9007199254740993,\n    {}\n  ]\n}");
    assert_eq!(sent[1], br#"{"a":1.10,"b":[9007199254740993,{}]}"#);
}

#[test]
fn options_reach_the_record_and_each_topic_has_its_outcome() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("p<ctrl-l><enter>00f").shows("two digits").keys("f<ctrl-l>Timest<enter>1s<enter>");
    driver.keys("<ctrl-l>linger<enter>x<enter>").shows("whole number").keys("<backspace>9<enter>");
    driver.keys("<backtab><backtab>, payments<ctrl-s>");
    hear(&mut driver, SendNews::File(Ok(Blob::new(b"x\r\n")))).keys("<ctrl-s>");
    let sent = driver.sent();
    assert_eq!(
        [&*sent[0].topic, &*sent[1].topic, sent[0].settings.get(Knob::Linger)],
        ["orders", "payments", "9"]
    );
    let last = sent[3].outgoing();
    assert_eq!((last.key, last.value), (Some(&b"\0\xff"[..]), Some(&b"x\r\n"[..])));
    assert_eq!(last.timestamp, Some(NOW - 1000));
    for kind in [FailureKind::Unconfirmed, FailureKind::Invalid] {
        driver.reply(Reply::Sent(Err(Failure::new(kind, "why"))));
    }
    driver.shows("May have been written: why").shows("Not sent: why");
}

#[test]
fn another_hash_is_named_and_taken_with_one_key() {
    let mut driver = Driver::shop(&["orders"]);
    let found =
        Misplacement { chosen: Partitioner::Murmur2, found: Partitioner::Crc32, fitting: 20, sampled: 20 };
    hear(driver.keys("p"), SendNews::Placement(Some(found))).lacks("crc32");
    driver.keys("k").shows("placed by crc32").keys("<ctrl-y>").shows("(crc32)").lacks("placed by");
    assert_eq!(driver.keys("<ctrl-s>").sent()[0].settings.partitioner, Partitioner::Crc32);
}

#[test]
fn a_keyed_send_that_comes_before_the_sample_has_the_hash_checked() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("p<ctrl-s>k<ctrl-s>");
    hear(&mut driver, SendNews::Placement(None)).keys("<ctrl-s>");
    assert_eq!(driver.sent().iter().map(|draft| draft.checks.hash).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn a_bulk_send_is_previewed_and_stopped_and_quitting_asks() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("pk{{seq 7}}<tab><tab>v<ctrl-l>Fill<enter>").shows("Preview k7 → v");
    driver.keys("<ctrl-l>Count<enter>1000<enter><ctrl-s>").shows("Send 1,000 records to orders").keys("y");
    hear(&mut driver, SendNews::Progress(SendProgress { sent: 250, failed: 0 })).shows("250 of 1,000");
    driver.keys("<ctrl-c>").shows("under way").keys("n<esc>q").shows("under way").keys("n<ctrl-k>");
    let is_stopped =
        |it: &Request| matches!(it, Request::Write(Write::Bulk(order)) if order.stop.is_cancelled());
    assert!(driver.requests.iter().any(is_stopped) && !driver.app.has_quit());
    hear(&mut driver, SendNews::Report(vec![Ok("251 sent".into())])).shows("251 sent").keys("q");
    assert!(driver.app.has_quit());
}

#[test]
fn a_past_send_is_loaded_again() {
    let mut driver = Driver::shop(&["orders"]);
    let sheet = Some(driver.keys("pk<tab>a=1<tab>old<ctrl-s>").sent()[0].sheet.clone());
    let past = PastSend { at: NOW, outcome: "✓ orders-1@7".into(), sheet };
    hear(driver.keys("er<ctrl-r>"), SendNews::Sends(vec![past])).shows("08:00:00 k old").shows("orders-1@7");
    let sent = driver.keys("<enter>y<ctrl-s>").sent();
    assert_eq!(sent[0], sent[1]);
}
