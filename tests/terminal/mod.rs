//! The explorer as it ships, in a pseudo-terminal.

#![cfg(unix)]

mod clusters;
mod endings;
mod groups;
mod harm;
mod leads;
pub mod pty;
mod records;
mod schemas;
mod sending;
mod topics;

use std::fs;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use ottla::kafka::mock::MockCluster;

use self::pty::Pty;
use crate::support::{Kafka, Message, Ottla, alone, wait_until};

/// A cluster whose topic `notes` holds these values.
pub fn notes(values: &[&[u8]]) -> (MockCluster, Ottla) {
    let cluster = MockCluster::start(1).unwrap();
    cluster.create_topic("notes", 1).unwrap();
    let ottla = Ottla::at(&cluster.brokers());
    for value in values {
        ottla.run_with_input(&["send", "notes", "--input", "whole"], value).exits(0);
    }
    (cluster, ottla)
}

#[test]
fn the_demo_runs_and_quitting_restores_the_terminal() {
    let ottla = Ottla::demo();
    let mut pty = Pty::spawn(&ottla, &["-t", "orders"]);
    pty.shows("ORD-").shows("billing");
    assert!(pty.emulator.lock().screen().alternate_screen());
    pty.keys("q").exits().is_restored();
}

#[test]
fn signals_restore_the_terminal() {
    let (_cluster, ottla) = notes(&[]);
    for signal in ["TERM", "INT", "HUP"] {
        Pty::spawn(&ottla, &[]).shows("No records yet").signal(signal).exits().is_restored();
    }
}

#[test]
fn a_hang_up_with_no_signal_ends_it() {
    let (_cluster, ottla) = notes(&[]);
    Pty::spawn(&ottla, &[]).shows("No records yet").hang_up().exits();
}

#[test]
fn copy_and_save_use_the_records_bytes() {
    let (json, binary) = (b"{ \"id\": 9007199254740993 }", b"\xff\xfe\x00\x80");
    let (_cluster, ottla) = notes(&[binary, json]);
    let mut pty = Pty::spawn(&ottla, &["-t", "notes"]);
    pty.shows("0xfffe0080").keys("y").shows("Copied");
    assert_eq!(BASE64_STANDARD.decode(&pty.emulator.lock().callbacks().clipboard).unwrap(), json);
    let file = ottla.home().join("out");
    pty.keys("ksout\r").shows("Saved 4 B").keys("jsout\r").shows("Replace it?");
    assert_eq!(fs::read(&file).unwrap(), binary);
    pty.keys("y").shows("Saved 26 B");
    assert_eq!(fs::read(&file).unwrap(), json);
}

#[test]
fn a_jump_to_a_time_hides_no_record_that_is_out_of_order() {
    let (_cluster, ottla) = notes(&[]);
    for (value, time) in [("first", "09:00"), ("second", "11:00"), ("late", "08:00"), ("last", "12:00")] {
        ottla.run(&["send", "notes", value, "--timestamp", &format!("2020-01-02 {time}")]).exits(0);
    }
    let mut pty = Pty::spawn(&ottla, &["-t", "notes"]);
    pty.shows("last")
        .keys("t2020-01-02 10:00\r")
        .shows("▸11:00")
        .shows("first")
        .shows("2 newer")
        .shows("late");
}

#[test]
fn an_idle_screen_is_not_painted() {
    let (_cluster, ottla) = notes(&[b"hello"]);
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("hello").shows("idle");
    let written = || pty.emulator.lock().callbacks().bytes;
    // Silence takes time to observe. This spans a refresh of everything on screen.
    wait_until("four quiet seconds", || {
        let before = written();
        std::thread::sleep(Duration::from_secs(4));
        written() == before
    });
}

#[test]
fn a_bracketed_paste_is_one_record_and_read_only_refuses_it() {
    let (_cluster, ottla) = notes(&[]);
    let compose = "p\t\t\x1b[200~one\rq two\x1b[201~\x13";
    Pty::spawn(&ottla, &["--read-only"]).shows("No records yet").keys(compose).shows("Not sent");
    Pty::spawn(&ottla, &[]).shows("No records yet").keys(compose).shows("✓ notes-0@0").shows(r"one\nq two");
}

#[test]
fn the_tail_resumes_after_an_outage_and_quitting_does_not_wait_for_one() {
    alone(|| {
        let (cluster, ottla) = notes(&[b"before"]);
        let mut pty = Pty::spawn(&ottla, &["--timeout", "2s"]);
        pty.shows("before");
        cluster.set_reachable(1, false).unwrap();
        pty.shows("offline").shows("stale").shows("before");
        cluster.set_reachable(1, true).unwrap();
        ottla.run(&["send", "notes", "after"]).exits(0);
        pty.shows("notes-0@1").shows("● live");
        assert_eq!(pty.screen().matches("before").count(), 1);
        cluster.set_reachable(1, false).unwrap();
        pty.shows("offline").keys("q").exits().is_restored();
    });
}

#[test]
#[ignore = "needs Kafka"]
fn keys_land_where_java_puts_them_and_a_search_finds_an_old_record() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(3), kafka.ottla());
    kafka.produce(&topic, (0..3_000).map(|number| Message::new(format!("old-{number}."))));
    let mut pty = Pty::spawn(&ottla, &["-t", &topic]);
    pty.shows("● live").keys("pkey-x");
    for (digit, partition) in [(0, 1), (1, 0), (2, 2)] {
        pty.keys(&format!("\x7f{digit}\x13")).shows(&format!("✓ {topic}-{partition}@"));
    }
    pty.keys("\x1b")
        .shows("Key    key-2")
        .keys("/old-7.\r")
        .shows("✓ complete")
        .shows("1 match · 3,003 scanned");
}
