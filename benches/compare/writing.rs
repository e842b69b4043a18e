//! Sending and copying a million records beside kcat, each run into a new topic.

use crate::bench::{Bench, Data, Goal, Timing, median};

const RECORDS: u64 = 1_000_000;
/// Both producers get these, so that neither one's defaults decide.
const SETTINGS: &str = "-X compression.type=lz4 -X enable.idempotence=true -X acks=all -X linger.ms=5 \
                        -X batch.size=1000000 -X partitioner=murmur2_random";

pub fn run(bench: &Bench) {
    bench.compare(
        "Writing",
        "1 million keyed lines, lz4, idempotent",
        "`kcat -P`",
        Goal::Within(1.0),
        || {
            let file = bench.orders_file();
            let lines = bench.shell(&format!("wc -l <{file}"));
            ["ottla send TO --input lines", "kcat -P -t TO"]
                .map(|send| time(bench, &format!("{send} -K '|' {SETTINGS} <{file}"), &lines))
        },
    );
    bench.compare("Writing", "`copy` of 1 million records", "A kcat pipe", Goal::Faster(1.5), || {
        let from = bench.topic(Data { records: RECORDS, ..bench.orders("lz4") });
        [
            format!("ottla copy {from} TO --yes --timestamp now {SETTINGS}"),
            format!("kcat_tuned -t {from} -K '|' | kcat -P -t TO -K '|' {SETTINGS}"),
        ]
        .map(|copy| time(bench, &copy, &RECORDS.to_string()))
    });
}

/// Times `line` with a new topic in place of `TO`. Its answer is the number of records that kcat finds there.
fn time(bench: &Bench, line: &str, expected: &str) -> Timing {
    median(|| {
        let topic = bench.scratch_topic();
        let timing =
            bench.execute(&format!("{} >/dev/null", line.replacen(" TO ", &format!(" {topic} "), 1)));
        let count = bench.shell(&format!("kcat_tuned -t {topic} -f '\\n' | wc -l"));
        assert_eq!(count, expected, "the records written by `{line}`");
        Timing { answer: Some(count), ..timing }
    })
}
