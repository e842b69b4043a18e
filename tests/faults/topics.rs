//! A topic that changes under its readers, and a copy that is stopped. One broker is enough for these.

use std::collections::BTreeSet;

use ottla::text::grouped;

use super::{LONG_PARTITION, lists, logged, loses, padded, printed, sorted, suspended_copy, value, write};
use crate::support::{Kafka, Output, unique, wait_until};
use crate::terminal::pty::Pty;

#[test]
#[ignore = "needs Kafka"]
fn a_topic_made_anew_replaces_the_old_one_in_every_open_view() {
    let kafka = Kafka::shared();
    let (ottla, topic, other) = (kafka.ottla(), kafka.topic(2), kafka.topic(1));
    write(&kafka, &topic, 2, 0..4);
    let tail = ottla.spawn(&["read", &topic, &other, "-f", "--from", "start", "-o", "value"]);
    let [mut live, mut paused] = [(); 2].map(|()| Pty::spawn(&ottla, &["-t", &topic]));
    // Only a survey finds a new partition, so each tail has by then seen which topic this is.
    tail.wait_for_stdout(&value(3));
    lists(&live, 0..4);
    lists(&paused, 0..4);
    kafka.grow_topic(&topic, 3);
    write(&kafka, &topic, 3, 5..6);
    tail.wait_for_stdout(&value(5));
    live.shows(&value(5));
    paused.shows(&value(5)).keys("k").shows("paused");

    kafka.delete_topic(&topic);
    tail.wait_for_stderr("no longer exists");
    live.shows("no longer exists").shows(&value(5));
    kafka.grow_topic(&other, 2);
    write(&kafka, &other, 2, 51..52);
    tail.wait_for_stdout(&value(51));

    // It has fewer partitions, and soon more records than the old one had.
    kafka.create_topic(&topic, 1, &[]);
    write(&kafka, &topic, 1, 100..106);
    for pty in [&mut live, &mut paused] {
        loses(pty, &value(3));
        lists(pty, 100..106);
        loses(pty, "Not read");
    }
    tail.wait_for_stderr("deleted and created again");
    write(&kafka, &topic, 1, 106..107);
    tail.wait_for_stdout(&value(100));
    tail.wait_for_stdout(&value(106));
    let numbers = printed(&tail.interrupt().exits(2));
    assert!(numbers.ends_with(&logged(&kafka, &topic)), "{numbers:?}");
}

#[test]
#[ignore = "needs Kafka"]
fn a_read_of_a_topic_made_anew_meanwhile_is_not_complete() {
    let kafka = Kafka::shared();
    let (ottla, topic) = (kafka.ottla(), kafka.topic(1));
    write(&kafka, &topic, 1, 0..LONG_PARTITION);
    let dump = padded(&ottla, &["read", &topic]);
    // Ottla takes a read of under a second to be too short for this.
    std::thread::sleep(std::time::Duration::from_millis(1_500));
    kafka.delete_topic(&topic);
    kafka.create_topic(&topic, 1, &[]);
    write(&kafka, &topic, 1, LONG_PARTITION..2 * LONG_PARTITION);
    dump.finish().exits(2).says("deleted and created again meanwhile");
}

#[test]
#[ignore = "needs Kafka"]
fn a_member_reads_all_of_a_topic_made_anew_whatever_its_length() {
    let kafka = Kafka::shared();
    let ottla = kafka.ottla();
    // A suspended member never sees the topic gone, and finds its offsets valid in a longer log.
    for (protocol, partitions, new) in
        [("classic", 2, 100..112), ("consumer", 2, 100..112), ("classic", 1, 100..102)]
    {
        let (topic, group, protocol) =
            (kafka.topic(2), unique("group"), format!("group.protocol={protocol}"));
        write(&kafka, &topic, 2, 0..6);
        let member =
            ottla.spawn(&["consume", &topic, "-g", &group, "-X", &protocol, "--from", "end", "-o", "value"]);
        member.wait_for_stderr("holding 2 partitions");
        write(&kafka, &topic, 2, 6..8);
        let committed = || kafka.committed(&group).values().sum::<i64>();
        wait_until("the old topic's end is committed", || committed() == 8);

        member.signal("STOP");
        kafka.delete_topic(&topic);
        kafka.create_topic(&topic, partitions, &[]);
        write(&kafka, &topic, partitions, new.clone());
        member.signal("CONT");
        member.wait_for_stderr("deleted and created again");
        new.clone().for_each(|number| member.wait_for_stdout(&value(number)));
        wait_until("the new topic's end is committed", || committed() == new.len() as i64);
        let seen = BTreeSet::from_iter(printed(&member.interrupt().exits(0)));
        assert_eq!(seen, (6..8).chain(new).collect(), "{protocol}");
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_member_reads_a_new_partition_from_its_start() {
    let kafka = Kafka::shared();
    let (ottla, topic) = (kafka.ottla(), kafka.topic(1));
    write(&kafka, &topic, 1, 0..2);
    let member = ottla.spawn(&["consume", &topic, "-g", &unique("group"), "-o", "value", "-n", "8"]);
    member.wait_for_stdout(&value(1));
    kafka.grow_topic(&topic, 3);
    write(&kafka, &topic, 3, 2..8);
    assert_eq!(sorted(printed(&member.finish().exits(0))), sorted(logged(&kafka, &topic)));
}

#[test]
#[ignore = "needs Kafka"]
fn every_reader_that_retention_passes_says_exactly_what_it_lost() {
    const KEPT_FROM: i32 = LONG_PARTITION - 10;
    let kafka = Kafka::shared();
    let (ottla, topic) = (kafka.ottla(), kafka.topic(1));
    write(&kafka, &topic, 1, 0..1);
    let tail = padded(&ottla, &["read", &topic, "-f", "--from", "start"]);
    write(&kafka, &topic, 1, 1..LONG_PARTITION);
    let dump = padded(&ottla, &["read", &topic]);
    let member = padded(&ottla, &["consume", &topic, "-g", &unique("group")]);
    kafka.delete_records(&topic, 0, KEPT_FROM.into());

    let first_lost = |output: &Output| {
        let numbers = printed(output);
        let first = (0..).zip(&numbers).find(|(expected, number)| expected != *number).expect("a gap").0;
        assert_eq!(
            numbers,
            (0..first).chain(KEPT_FROM..LONG_PARTITION).collect::<Vec<_>>(),
            "{}",
            output.stderr
        );
        i64::from(first)
    };
    let [tail, member] = [tail, member].map(|mut reader| {
        reader.release();
        reader.wait_for_stdout(&value(LONG_PARTITION - 1));
        reader.interrupt()
    });
    for output in [tail, dump.finish()] {
        let lost =
            format!("offsets {} to {}", grouped(first_lost(&output)), grouped(i64::from(KEPT_FROM) - 1));
        output.exits(2).says(&format!("Not read: {topic}-0, {lost}: deleted"));
    }
    let lost = grouped(i64::from(KEPT_FROM) - first_lost(&member));
    member.exits(0).says(&format!("Not read: {lost} offsets of {topic}-0"));
}

#[test]
#[ignore = "needs Kafka"]
fn a_cancelled_copy_lists_exactly_what_it_wrote() {
    // Enough that the copy cannot have read it all before its first batches are acknowledged.
    const RECORDS: i32 = 15 * LONG_PARTITION;
    let kafka = Kafka::shared();
    let (ottla, from, to) = (kafka.ottla(), kafka.topic(3), kafka.topic(3));
    write(&kafka, &from, 3, 0..RECORDS);
    let copy = suspended_copy(&kafka, &ottla, [&from, &to], RECORDS);
    copy.signal("INT");
    copy.signal("CONT");
    let report = copy.finish().exits(2).json().remove(0);

    let mut listed = BTreeSet::new();
    for run in report["source"].as_array().unwrap() {
        let [partition, first, last] =
            ["partition", "first_offset", "last_offset"].map(|name| run[name].as_i64().unwrap() as i32);
        assert_eq!(run["outcome"], "written");
        listed.extend((first..=last).map(|offset| offset * 3 + partition));
    }
    assert!(listed.len() < RECORDS as usize);
    assert_eq!((&report["written"], &report["error"]), (&listed.len().into(), &"cancelled".into()));
    assert_eq!(sorted(logged(&kafka, &to)), Vec::from_iter(listed));
}
