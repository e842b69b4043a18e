//! Which records `ottla read` prints and in what order, and how much it fetches to find them.

use std::process::Command;

use serde_json::json;

use super::{numbered, time_of};
use crate::support::{Kafka, Message, Ottla, stdout_of, unique};

/// The values that a read prints, which must be numbers.
fn numbers(kafka: &Kafka, topic: &str, options: &[&str]) -> Vec<i64> {
    let output = kafka.ottla().run(&[&["read", topic, "-o", "value"], options].concat()).exits(0);
    output.lines().iter().map(|line| line.parse().unwrap()).collect()
}

#[test]
#[ignore = "needs Kafka"]
fn sorting_limits_and_partitions_combine() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    kafka.produce(&topic, numbered(0..700));
    let read = |options: &str| numbers(&kafka, &topic, &options.split(' ').collect::<Vec<_>>());

    assert_eq!(read("--sort oldest"), (0..700).collect::<Vec<_>>());
    assert_eq!(read("--sort newest"), (0..700).rev().collect::<Vec<_>>());
    assert_eq!(read("--sort newest -n 3"), [699, 698, 697]);
    assert_eq!(read("--sort newest --last 2"), [699, 698]);
    assert_eq!(read("--sort oldest -n 4 -p 1-2"), [1, 4, 6, 8]);
    assert_eq!(read("--sort oldest -n 2 -q 99"), [99, 199]);
    assert_eq!(read("-p 2 -n 2"), [4, 11]);
    assert_eq!(read("-p 0,2 --count"), [500]);
    assert_eq!(read("-n 250").len(), 250);
    assert_eq!(read("-n 0 -q 1"), [0; 0]);
    assert_eq!(read("-f -n 2"), [698, 699]);
    kafka.ottla().run(&["read", &topic, "-p", "1-3"]).exits(2).says("partition");
}

#[test]
#[ignore = "needs Kafka"]
fn following_ends_at_its_limit() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(&topic, [Message::new("0")]);
    let ottla = kafka.ottla();
    let following = ottla.spawn(&["read", &topic, "-f", "-n", "3", "-o", "value"]);
    following.wait_for_stdout("0\n");
    kafka.produce(&topic, ["1", "2", "3"].map(Message::new));
    assert_eq!(following.finish().exits(0).lines(), ["0", "1", "2"]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_glob_merges_its_topics() {
    let (kafka, stem) = (Kafka::shared(), unique("glob"));
    for (suffix, parity) in [("a", 0), ("b", 1)] {
        let topic = format!("{stem}.{suffix}");
        kafka.create_topic(&topic, 3, &[]);
        kafka.produce(&topic, numbered(0..20).skip(parity).step_by(2));
    }
    assert_eq!(numbers(&kafka, &format!("{stem}.*"), &["--sort", "oldest"]), (0..20).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs Kafka"]
fn uncommitted_shows_aborted_and_open_transactions() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(&topic, [Message::new("0")]);
    kafka.begin(&topic, [Message::new("1")]).abort();
    let open = kafka.begin(&topic, [Message::new("2")]);
    assert_eq!(numbers(&kafka, &topic, &[]), [0]);
    assert_eq!(numbers(&kafka, &topic, &["--uncommitted"]), [0, 1, 2]);
    assert_eq!(numbers(&kafka, &topic, &["--uncommitted", "--sort", "newest"]), [2, 1, 0]);
    open.abort();
}

#[test]
#[ignore = "needs Kafka"]
fn queries_find_what_kcat_and_jq_find() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    let mut random = fastrand::Rng::with_seed(4);
    let order = |id: i64| {
        let items: Vec<_> =
            (0..random.u8(..3)).map(|_| json!({"sku": format!("S{}", random.u8(..5))})).collect();
        let status = random.choice(["NEW", "PAID", "REFUNDED"]);
        let mut order = json!({"id": id, "amount": f64::from(random.u16(..4000)) / 4.0, "status": status, "items": items});
        if id % 5 == 0 {
            order["note"] = "At the \"Door\"".into();
        }
        Message::new(order.to_string())
            .key(format!("c{}", id % 17))
            .header("hop", Some(&[b'a' + (id % 3) as u8]))
    };
    kafka.produce(&topic, (0..1000).map(order));
    let dump = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&dump, kafka.kcat(&["-C", "-e", "-J", "-t", &topic])).unwrap();

    for (query, filter) in [
        (".amount > 900 and .status in (PAID, NEW)", r#".v.amount > 900 and .v.status != "REFUNDED""#),
        (".items[*].sku = S3", r#"any(.v.items[]; .sku == "S3")"#),
        (".items[1].sku != S3", r#".v.items[1] != null and .v.items[1].sku != "S3""#),
        ("key = c1 or header.hop = b", r#".key == "c1" or .headers[1] == "b""#),
        ("door partition = 1", r#"(.payload | test("door"; "i")) and .partition == 1"#),
        ("not (has .note) offset < 50", ".v.note == null and .offset < 50"),
        (r#"value ~ /"id":\d7,/"#, ".v.id % 10 == 7 and .v.id > 10 and .v.id < 100"),
    ] {
        let program = format!(".v = (.payload | fromjson) | select({filter}) | .v.id");
        let expected = stdout_of(Command::new("jq").arg(program).arg(dump.path()));
        let found = kafka.ottla().run(&["read", &topic, "-q", query, "--columns", ".id"]).exits(0);
        let [mut found, mut expected] = [found.lines(), expected.lines().collect()];
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected, "{query}");
    }
}

#[test]
#[ignore = "needs Kafka"]
fn bounds_cut_what_is_fetched() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    kafka.produce(&topic, numbered(0..700));
    let since = format!("time >= @{}", time_of(630));
    for (bounds, scanned) in [
        ("", 700),
        ("partition = 1", 200),
        ("partition in (1, 2) offset >= 90", 120),
        ("offset >= 10 offset < 20", 30),
        (&since, 70),
    ] {
        let output = kafka.ottla().run(&["read", &topic, "-q", &format!("absent {bounds}")]);
        output.exits(1).says(&format!("No match in {scanned} records."));
    }
}

#[test]
#[ignore = "needs Kafka"]
fn time_bounds_lose_no_record_that_is_out_of_order() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let seconds = [1, 2, 50, 3, 90, 40, 4, 60, 45];
    kafka.produce_with(
        &topic,
        &[("batch.size", "0")],
        seconds.map(|at| Message::new(at.to_string()).at(time_of(at))),
    );
    let [from, to] = [40, 60].map(|second| format!("@{}", time_of(second)));
    let query = format!("time >= {from} and time < {to}");
    assert_eq!(numbers(&kafka, &topic, &["-q", &query]), [50, 40, 45]);
    assert_eq!(numbers(&kafka, &topic, &["--from", &from, "--to", &to, "--sort", "newest"]), [45, 40, 50]);
    assert_eq!(numbers(&kafka, &topic, &["--to", &from]), [1, 2, 3, 4]);
}

#[test]
fn options_that_cannot_work_are_refused_with_the_reason() {
    for (options, reason) in [
        ("--sort newest -f", "cannot go with --sort newest"),
        ("--last 2 -n 1", "choose one"),
        ("--count -n 1", "cannot be used with"),
        ("--format %s -o json", "choose one"),
        ("--format %s --columns key", "cannot be used with"),
        ("--format json", "needs a placeholder"),
        ("--format %z", "starts no placeholder"),
        (r"--format %s\q", "starts no escape"),
        ("--columns key -o exact", "needs -o text, json or csv"),
        ("--columns key,.key", "value.key"),
        ("--columns .a[", "is not a field"),
        ("-o exact --value-format hex", "never decodes"),
        ("-p 4-2", "runs upward"),
        ("-p 0-2000000000", "that many partitions"),
        ("-p one", "such as 0,2-4"),
    ] {
        let arguments: Vec<_> = ["read", "orders"].into_iter().chain(options.split(' ')).collect();
        assert!(Ottla::demo().run(&arguments).exits(2).says(reason).stdout.is_empty(), "{options}");
    }
}
