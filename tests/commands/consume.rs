//! `ottla consume`, whose commits are read back with Java's client.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

use ottla::kafka::mock::MockCluster;

use super::numbered;
use crate::support::{Kafka, Message, Ottla, PrivateBroker, alone, unique, wait_until};

const PROTOCOLS: [&str; 2] = ["group.protocol=classic", "group.protocol=consumer"];

fn committed(kafka: &Kafka, group: &str) -> i64 {
    kafka.committed(group).values().sum()
}

fn numbers(text: &str) -> Vec<i64> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// A member whose output nobody reads unless the test does.
fn piped(ottla: &Ottla, arguments: &[&str]) -> Child {
    ottla.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
#[ignore = "needs Kafka"]
fn a_limit_commits_exactly_what_was_printed_of_several_topics() {
    let kafka = Kafka::shared();
    let (first, second, ottla) = (kafka.topic(3), kafka.topic(3), kafka.ottla());
    kafka.produce(&first, numbered(0..60));
    kafka.produce(&second, numbered(60..100));
    for protocol in PROTOCOLS {
        let (group, mut seen) = (unique("group"), Vec::new());
        for limit in ["7", "60", "33"] {
            let arguments =
                ["consume", &first, &second, "-g", &group, "-X", protocol, "-o", "value", "-n", limit];
            let output = ottla.run(&arguments).exits(0).says("holding 6 partitions");
            assert!(!output.stderr.contains("ignored"), "{}", output.stderr);
            seen.extend(numbers(output.text()));
            assert_eq!(committed(&kafka, &group), seen.len() as i64);
        }
        seen.sort_unstable();
        assert_eq!(seen, (0..100).collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "needs Kafka"]
fn it_prints_as_read_does_and_commits_past_markers() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let odd = Message::new(b"\xff").key("").header("a\0b", None).header("a", Some(b"1"));
    kafka.begin(&topic, [Message::new("aborted")]).abort();
    kafka.begin(&topic, [odd, Message::default()]).commit();
    for format in ["text", "json", "exact", "csv"] {
        let consumed =
            ottla.run(&["consume", &topic, "-g", &unique("group"), "-n", "2", "-o", format]).exits(0);
        assert_eq!(consumed.text(), ottla.run(&["read", &topic, "-o", format]).text());
    }
    let group = unique("group");
    let _member = ottla.spawn(&["consume", &topic, "-g", &group]);
    wait_until("no lag", || committed(&kafka, &group) == 5);
}

/// The member is killed while it is stuck on a full pipe, having fetched far more than it wrote.
fn a_kill_loses_nothing(protocol: &str) {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(3), unique("group"), kafka.ottla());
    kafka.produce(&topic, numbered(0..100));
    let layout = format!("%s{}\n", " ".repeat(200));
    let arguments = ["consume", &topic, "-g", &group, "-X", protocol, "--format", &layout];
    let mut member = piped(&ottla, &arguments);
    let (mut pipe, mut text) = (member.stdout.take().unwrap(), String::new());
    wait_until("a commit", || committed(&kafka, &group) == 100);
    kafka.produce(&topic, numbered(100..5000));
    pipe.by_ref().take(200_000).read_to_string(&mut text).unwrap();
    member.kill().unwrap();
    member.wait().unwrap();
    pipe.read_to_string(&mut text).unwrap();
    text.truncate(text.rfind('\n').unwrap());

    let left = (5000 - committed(&kafka, &group)).to_string();
    let rest = ottla.run(&[&arguments[..], &["-n", &left]].concat()).exits(0);
    let seen = numbers(&format!("{text}\n{}", rest.text()).replace(' ', ""));
    assert_eq!(BTreeSet::from_iter(seen), (0..5000).collect());
}

#[test]
#[ignore = "needs Kafka"]
fn a_kill_loses_nothing_on_the_classic_protocol() {
    a_kill_loses_nothing(PROTOCOLS[0]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_kill_loses_nothing_on_the_consumer_protocol() {
    a_kill_loses_nothing(PROTOCOLS[1]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_kill_loses_nothing_in_a_new_group_that_starts_at_the_end() {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(3), unique("group"), kafka.ottla());
    kafka.produce(&topic, numbered(0..10));
    let settings =
        format!("bootstrap.servers=unused\ntopic={topic}\ngroup.id={group}\nauto.offset.reset=latest");
    std::fs::write(ottla.home().join("app.properties"), settings.replace("unused", &kafka.brokers)).unwrap();
    let member = ottla.spawn(&["consume", "-F", "app.properties"]);
    member.wait_for_stderr("Assigned");
    drop(member);
    kafka.produce(&topic, numbered(10..20));
    let output = ottla.run(&["consume", "-F", "app.properties", "-n", "10", "-o", "value"]).exits(0);
    assert_eq!(BTreeSet::from_iter(numbers(output.text())), (10..20).collect());
}

#[test]
#[ignore = "needs Kafka"]
fn a_rebalance_neither_loses_nor_repeats() {
    let kafka = Kafka::shared();
    for protocol in PROTOCOLS {
        let (topic, group, ottla) = (kafka.topic(3), unique("group"), kafka.ottla());
        // With one instance id, the second member would fence the first.
        let arguments =
            ["consume", &topic, "-g", &group, "-X", protocol, "-X", "group.instance.id=a", "-o", "value"];
        let first = ottla.spawn(&arguments);
        first.wait_for_stderr("holding 3 partitions");
        let (second, mut sent) = (ottla.spawn(&arguments), 0);
        std::thread::scope(|scope| {
            let joined = scope.spawn(|| second.wait_for_stderr("Assigned"));
            while !joined.is_finished() {
                kafka.produce(&topic, numbered(sent..sent + 7));
                sent += 7;
            }
        });
        let first = first.interrupt().exits(0).says("Rebalancing: revoked");
        second.wait_for_stderr("holding 3 partitions");
        wait_until("no lag", || committed(&kafka, &group) == sent);
        let mut seen = [numbers(first.text()), numbers(second.interrupt().exits(0).text())].concat();
        seen.sort_unstable();
        assert_eq!(seen, (0..sent).collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_closed_pipe_leaves_the_unwritten_records_uncommitted() {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(1), unique("group"), kafka.ottla());
    kafka.produce(&topic, [Message::new("small")]);
    let mut member = piped(&ottla, &["consume", &topic, "-g", &group, "-o", "value"]);
    let mut pipe = BufReader::new(member.stdout.take().unwrap());
    pipe.read_line(&mut String::new()).unwrap();
    kafka.produce(&topic, [Message::new(vec![b'x'; 900_000])]);
    pipe.read_exact(&mut [0]).unwrap();
    drop(pipe);
    assert_eq!(member.wait().unwrap().code(), Some(0));
    assert_eq!(committed(&kafka, &group), 1);
}

#[test]
#[ignore = "needs Kafka"]
fn it_asks_before_joining_a_group_that_may_be_an_applications() {
    let kafka = Kafka::shared();
    let (topic, group, ottla) = (kafka.topic(3), unique("group"), kafka.ottla());
    kafka.produce(&topic, numbered(0..10));
    kafka.commit(&group, &kafka.topic(1), &[(0, 0)]);
    let before = kafka.committed(&group);
    let consume = |more: &[&str]| ottla.run(&[&["consume", &topic, "-g", &group, "-n", "1"], more].concat());
    consume(&[]).exits(2).says("commits that `ottla consume` did not make").says("--yes");
    assert!(consume(&["--dry-run", "--yes"]).exits(0).text().starts_with("Would join"));
    assert_eq!(kafka.committed(&group), before);
    assert_eq!(consume(&["--yes"]).exits(0).lines().len(), 1);

    let shared_id = ["consume", &topic, "-g", &unique("group"), "-X", "client.id=billing"];
    let member = ottla.spawn(&shared_id);
    member.wait_for_stderr("Assigned");
    ottla.run(&shared_id).exits(2).says("such as billing");
}

#[test]
#[ignore = "needs Kafka"]
fn it_creates_no_topic_and_honours_a_reset_of_none() {
    let kafka = Kafka::shared();
    let (missing, group, ottla) = (unique("missing"), unique("group"), kafka.ottla());
    ottla
        .run(&["consume", &missing, "-g", &group, "-X", "allow.auto.create.topics=true"])
        .exits(2)
        .says("not found");
    assert!(!kafka.topics().contains(&missing) && !kafka.groups().contains(&group));
    ottla
        .run(&["consume", &kafka.topic(1), "-g", &group, "-X", "auto.offset.reset=none"])
        .exits(2)
        .says("no commit");
}

#[test]
fn it_asks_where_it_cannot_tell_and_ends_though_the_broker_is_down() {
    alone(|| {
        let cluster = MockCluster::start(1).unwrap();
        cluster.create_topic("orders", 1).unwrap();
        let ottla = Ottla::at(&cluster.brokers());
        let arguments = ["consume", "orders", "-g", "shop", "--timeout", "3s"];
        ottla.run(&arguments).exits(2).says("cannot be checked");
        let member = ottla.spawn(&[&arguments[..], &["--yes"]].concat());
        member.wait_for_stderr("Assigned");
        cluster.set_reachable(1, false).unwrap();
        member.wait_for_stderr("Connection lost");
        member.interrupt().exits(0);
        ottla.run(&arguments).exits(2).says("error");
    });
}

#[test]
#[ignore = "needs Kafka"]
fn a_new_clusters_first_group_is_joined_without_a_question() {
    let broker = PrivateBroker::start();
    let topic = broker.kafka.topic(1);
    broker.kafka.produce(&topic, [Message::new("first")]);
    let output = broker.kafka.ottla().run(&["consume", &topic, "-g", "new", "-n", "1", "-o", "value"]);
    assert_eq!(output.exits(0).lines(), ["first"]);
}
