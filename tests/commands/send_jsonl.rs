//! `ottla send --input jsonl`.

use super::values;
use crate::support::{Kafka, Message};

/// The `--skip` with which a report says to resume.
pub fn skip_of(report: &str) -> &str {
    report.split_once("with --skip ").expect(report).1.lines().next().unwrap()
}

fn awkward_bytes(random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let known: [&[u8]; 7] = [
        b"",
        b"null",
        br#"{ "a":1.10 }"#,
        b"\xff\xfe\0\x80",
        "#\0é\r\n".as_bytes(),
        b"\xef\xbb\xbfa",
        b"\"\\",
    ];
    match random.u8(..4) {
        0 => None,
        1 => Some((0..random.usize(..40)).map(|_| random.u8(..)).collect()),
        _ => random.choice(known).map(Vec::from),
    }
}

#[test]
#[ignore = "needs Kafka"]
fn what_java_wrote_comes_back_from_an_export_as_the_same_records() {
    let (kafka, random) = (Kafka::shared(), &mut fastrand::Rng::with_seed(8));
    let [from, to] = [(); 2].map(|()| kafka.topic_with(5, &[("retention.ms", "-1")]));
    let generated = (0..500).map(|_| Message {
        timestamp: Some(random.i64(1..1_700_000_000_000)),
        key: awkward_bytes(random),
        value: awkward_bytes(random),
        headers: (0..random.u8(..4))
            .map(|_| (random.choice(["a", "", "é\0"]).unwrap().into(), awkward_bytes(random)))
            .collect(),
        ..Message::default()
    });
    kafka.produce(&from, generated.chain([Message::new("x".repeat(100_000))]));
    let export = kafka.ottla().run(&["read", &from, "-o", "exact"]).exits(0).stdout;
    kafka
        .ottla()
        .run_with_input(&["send", &to, "--input", "jsonl"], export)
        .exits(0)
        .says("Sent 501 records");
    assert!(kafka.consume(&to) == kafka.consume(&from));
}

#[test]
#[ignore = "needs Kafka"]
fn one_bad_row_sends_nothing() {
    let kafka = Kafka::shared();
    let (topic, ottla) =
        (kafka.topic_with(2, &[("max.message.bytes", "1000"), ("retention.ms", "3600000")]), kafka.ottla());
    let large = format!(r#"{{"value":"{}"}}"#, "x".repeat(1000));
    let import = |row: &str, options: &[&str]| {
        let rows = format!("\u{feff}{{\"partition\":1,\"key\":7,\"value\":{{\"n\": 1.10}}}}\r\n\r\n{row}");
        ottla.run_with_input(&[&["send", &topic, "--input", "jsonl"], options].concat(), rows)
    };
    for (row, options, why) in [
        (r#"{"value":"v","value_format":"text"}"#, &[][..], "-o exact"),
        (r#"{"key":"k"}"#, &[], "no \"value\""),
        (r#"{"kye":"k","value":1}"#, &[], "`kye`"),
        (r#"{"value":"v"#, &[], "one line"),
        (r#"{"value_base64":"*"}"#, &[], "base64"),
        (r#"{"value":1,"timestamp":5}"#, &[], "--timestamp keep"),
        (r#"{"value":1,"timestamp":0}"#, &["--timestamp", "keep"], "timestamp of 0"),
        (r#"{"value":1,"partition":2}"#, &["--keep-partition"], "no partition 2"),
        (&large, &[], "too large"),
    ] {
        import(row, options).exits(2).says("nothing was sent: line 3").says(why);
    }
    assert_eq!(kafka.consume(&topic), []);
    import(r#"{"value":"null","timestamp":0,"partition":3}"#, &["--timestamp", "now"]).exits(0);
    let written = kafka.consume(&topic);
    assert_eq!((written[0].key.as_deref(), written[0].text()), (Some(&b"7"[..]), r#"{"n": 1.10}"#));
    assert_eq!((written[1].partition, written[1].text()), (Some(1), "null"));
}

#[test]
#[ignore = "needs Kafka"]
fn resuming_after_a_failure_in_one_partition_repeats_and_loses_nothing() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic_with(2, &[("cleanup.policy", "compact")]), kafka.ottla());
    // A compacted topic refuses the rows of partition 1, which have no key.
    let row = |n: usize| {
        format!(r#"{{"partition":{},"key":{},"value":{n}}}"#, n % 2, [&*n.to_string(), "null"][n % 2])
    };
    let rows = (0..1000).map(row).collect::<Vec<_>>().join("\n");
    let send = ["send", &topic, "--input", "jsonl", "--keep-partition"];
    let failed = ottla.run_with_input(&send, &rows).exits(2);
    let skip = skip_of(&failed.stderr);
    ottla.run_with_input(&[&send[..], &["--skip", skip]].concat(), rows.replace("null", "\"k\"")).exits(0);
    skip.strip_prefix('@').map(std::fs::remove_file).transpose().unwrap();
    let mut written =
        values(&kafka, &topic).iter().map(|value| value.parse::<u32>().unwrap()).collect::<Vec<_>>();
    written.sort_unstable();
    assert_eq!(written, (0..1000).collect::<Vec<_>>());
}
