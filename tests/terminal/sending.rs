//! The compose form with a real terminal, editor, store and cluster.

use std::fs;

use ottla::config::drafts::Drafts;

use super::notes;
use super::pty::Pty;
use crate::support::{Kafka, Message, Ottla, wait_until};

fn values(ottla: &Ottla) -> Vec<String> {
    let rows = ottla.run(&["read", "notes", "-o", "exact"]).json();
    rows.iter().map(|row| row["value"].as_str().unwrap().into()).collect()
}

#[test]
fn the_editor_gets_the_keys_and_a_private_file_and_adds_no_line_end() {
    let (_cluster, ottla) = notes(&[b"a\r\nb"]);
    let script = r#"printf 'mode %s?' "$(ls -l "$1" | cut -c1-10)"; read -r line
        case $line in fail) echo lost >"$1"; exit 3;; ?*) echo "$line" >>"$1";; esac"#;
    fs::write(ottla.home().join("editor"), script).unwrap();
    let ottla = ottla.env("EDITOR", "/bin/sh ./editor").env("PATH", "/usr/bin:/bin");
    let mut pty = Pty::spawn(&ottla, &["-t", "notes"]);
    pty.shows("notes-0@0").keys("e");
    for (offset, (typed, outcome)) in
        [("", "Nothing was changed"), ("fail", "status: 3"), ("c", "left out")].into_iter().enumerate()
    {
        pty.keys("\x18");
        wait_until("the editor", || pty.screen().trim_end().ends_with("mode -rw-------?"));
        pty.keys(&format!("{typed}\r"))
            .shows(outcome)
            .keys("\x13")
            .shows(&format!("✓ notes-0@{}", offset + 1));
    }
    pty.keys("\x03").exits().is_restored();
    assert_eq!(values(&ottla), ["a\r\nb", "a\r\nb", "a\r\nb", "a\r\nbc"]);
}

#[test]
fn a_draft_outlives_a_kill_and_the_history_a_quit() {
    let (_cluster, ottla) = notes(&[]);
    let state = ottla.home().join("kept");
    let ottla = ottla.env("OTTLA_STATE_DIR", state.to_str().unwrap());
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("No records yet").keys("pk\t\thalf a thought");
    let file = ottla::config::store::Store::at(&state, &state).path::<Drafts>().unwrap();
    wait_until("the draft", || fs::read_to_string(&file).is_ok_and(|text| text.contains("thought")));
    pty.signal("KILL");
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("No records yet").keys("p").shows("half a thought").keys("\x13").shows("✓ notes-0@0");
    pty.keys("\x0elast words\x03").exits();
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("half a")
        .keys("p")
        .shows("last words")
        .keys("\x12")
        .shows("k half a thought")
        .shows("✓ notes-0@0");
}

#[test]
fn a_saved_template_is_sent_in_bulk_and_reported() {
    let (_cluster, ottla) = notes(&[]);
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("No records yet")
        .keys("p\t\tn{{seq}}\x10form as a template\rnumbers\r")
        .shows("Saved the template");
    pty.keys("\x10Load a template\r").shows("╭ Templates").keys("\ry").shows("Preview null → n0");
    pty.keys("\x0cCount\r50\r\x13y").shows("✓ 50 sent to notes").shows("acknowledged");
    assert_eq!(values(&ottla), (0..50).map(|number| format!("n{number}")).collect::<Vec<_>>());
    pty.keys("\x0cRate\r1\r\x13y").shows(" of 50").keys("\x0b").shows("Stopped");
}

#[test]
#[ignore = "needs Kafka"]
fn java_reads_the_same_bytes_after_a_resend() {
    let kafka = Kafka::shared();
    let topic = kafka.topic_with(1, &[("max.message.bytes", "30000000")]);
    let odd = Message::new(b"\xff\xfe\0\x80").key(b"\0\n").header("a", Some(b"\xff, ")).header("n", None);
    let originals = [
        odd.header("a", Some(b"")),
        Message::new("\u{feff}{\"n\": 1.10}\r\n").key(""),
        Message::default().key("gone"),
        Message::new(""),
        Message::new("0123456789".repeat(1_800_000)),
    ];
    let (ottla, started) = (kafka.ottla(), ottla::time::now());
    let settings = [("max.request.size", "30000000")];
    kafka.produce_with(&topic, &settings, originals.clone().map(|message| message.at(started - 60_000)));
    let mut pty = Pty::spawn(&ottla, &["-t", &topic]);
    pty.shows(&format!("{topic}-0@4"));
    for offset in 0..5 {
        // Until the jump has paused the stream, a row that is still loading may be the selected one.
        pty.keys(&format!("t{offset}\r")).shows("paused").shows(&format!("{topic}-0@{offset}"));
        pty.keys("e\x13").shows(&format!("✓ {topic}-0@{}", offset + 5)).keys("\x1b").shows("/ search");
    }
    let read = kafka.consume(&topic);
    assert_eq!(read.len(), 10);
    for (index, (again, original)) in read[5..].iter().zip(originals).enumerate() {
        assert!(again.timestamp.unwrap() >= started);
        let bare = Message { partition: None, offset: None, timestamp: None, ..again.clone() };
        assert!(bare == original, "record {index} changed");
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_timestamp_past_retention_is_sent_only_on_request() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic_with(1, &[("retention.ms", "3600000")]), kafka.ottla());
    let mut pty = Pty::spawn(&ottla, &["-t", &topic]);
    pty.shows("No records yet").keys("pk\x0cTimestamp\r2h\r\x13").shows("Not sent: a record is 2h");
    assert!(kafka.consume(&topic).is_empty());
    pty.keys("\x0cPast\r\x13").shows("-0@0");
}

#[test]
#[ignore = "needs Kafka"]
fn the_command_asks_about_a_timestamp_past_retention() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic_with(1, &[("retention.ms", "3600000")]), kafka.ottla());
    let send = |age| ["send", &topic, "v", "--timestamp", age];
    Pty::spawn(&ottla, &send("2h")).shows("would delete it").shows("[y/N]").keys("n\r").exits_with(2);
    assert!(kafka.consume(&topic).is_empty());
    Pty::spawn(&ottla, &send("5m")).shows("-0@0").exits();
    Pty::spawn(&ottla, &send("2h")).shows("[y/N]").keys("y\r").shows("-0@1").exits();
    ottla.run(&send("2h")).exits(0).says("would delete it");
}

#[test]
#[ignore = "needs Kafka"]
fn a_send_that_outruns_the_hash_warning_is_refused() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(6), kafka.ottla());
    ottla
        .run(&[
            "send",
            &topic,
            "v",
            "--template",
            "--count",
            "40",
            "-k",
            "k{{seq}}",
            "--partitioner",
            "crc32",
        ])
        .exits(0);
    let mut pty = Pty::spawn(&ottla, &["-t", &topic]);
    pty.shows("● live").keys("pk\x13").shows("Not sent: another hash").shows("crc32");
    assert_eq!(kafka.consume(&topic).len(), 40);
    pty.keys("\x19\x13").shows("✓ ");
}
