//! Searching and dumping through the commands: the usual orders, then other shapes of topic and query.

use crate::bench::{Bench, Goal};
use crate::data::Data;
use crate::shell::Timing;

pub const NEEDLE: &str = "NEEDLE-7f3a";
pub const FIELD_QUERY: &str = ".amount > 999.9";
pub const COMMAND_MEBIBYTES: f64 = 160.0;

pub fn run(bench: &Bench) {
    usual(bench);
    shapes(bench);
    memory(bench);
}

/// Times `ottla read --count`.
pub fn count(bench: &Bench, data: Data, query: &str) -> Timing {
    bench.time(&format!("ottla read {} -q '{query}' --count", bench.topic(data)))
}

fn read(bench: &Bench, data: Data, rest: &str) -> Timing {
    bench.time(&format!("ottla read {} {rest}", bench.topic(data)))
}

fn kcat(bench: &Bench, data: Data, rest: &str) -> Timing {
    bench.time(&format!("kcat_tuned -t {} {rest}", bench.topic(data)))
}

fn usual(bench: &Bench) {
    for (codec, times) in [("none", 4.0), ("lz4", 4.0), ("zstd", 2.0)] {
        let (data, work) = (bench.orders(codec), format!("Text, compression {codec}"));
        bench.compare("Search", &work, "tuned kcat and grep", Goal::Faster(times), || {
            [count(bench, data, NEEDLE), kcat(bench, data, &format!("| grep -cF {NEEDLE}"))]
        });
        bench.compare("Search", &work, "a bare librdkafka loop", Goal::Within(1.25), || {
            [count(bench, data, NEEDLE), bench.time(&format!("ceiling {} 6 {NEEDLE}", bench.topic(data)))]
        });
    }

    let data = bench.orders("lz4");
    bench.compare("Search", "Field", "tuned kcat and jq", Goal::Faster(15.0), || {
        [
            count(bench, data, FIELD_QUERY),
            kcat(bench, data, &format!("| jq -c 'select({FIELD_QUERY})' | wc -l")),
        ]
    });
    bench.compare("Search", "Field", "Ottla's text search", Goal::Within(2.0), || {
        [count(bench, data, FIELD_QUERY), count(bench, data, NEEDLE).unchecked()]
    });
    bench.compare("Search", "Dump, `-o value`", "tuned kcat", Goal::Faster(2.0), || {
        [read(bench, data, "-o value | wc -lc"), kcat(bench, data, "| wc -lc")]
    });
    bench.compare("Search", "Dump, `-o json`", "tuned `kcat -J`", Goal::Faster(3.0), || {
        [read(bench, data, "-o json | wc -l"), kcat(bench, data, "-J | wc -l")]
    });
    // kcat takes 17 from each of the 6 partitions.
    bench.compare("Search", "Cold `read --last 102`", "`kcat -o -17 -e`", Goal::Faster(10.0), || {
        [read(bench, data, "--last 102 | wc -l"), kcat_last(bench, data)]
    });
}

pub fn kcat_last(bench: &Bench, data: Data) -> Timing {
    bench.time(&format!("kcat -C -t {} -o -17 -e | wc -l", bench.topic(data)))
}

fn topic_shapes(bench: &Bench) -> [(&'static str, Data); 5] {
    let orders = bench.orders("lz4");
    [
        ("1 partition", Data { partitions: 1, ..orders }),
        ("200 partitions", Data { partitions: 200, ..orders }),
        ("20-byte values", Data { value_bytes: Some(20), ..orders }),
        ("100 kB values", Data { records: orders.records / 500, value_bytes: Some(100_000), ..orders }),
        ("one record a batch", Data { records: orders.records / 10, batch_bytes: 0, ..orders }),
    ]
}

fn shapes(bench: &Bench) {
    for (shape, data) in topic_shapes(bench) {
        bench.compare("Shapes", &format!("Text, {shape}"), "tuned kcat and grep", Goal::Faster(2.0), || {
            [count(bench, data, NEEDLE), kcat(bench, data, &format!("| grep -cF {NEEDLE}"))]
        });
    }
    let data = bench.orders("lz4");
    for (work, query, grep) in [
        ("Every record matches", "ORD-", "-F ORD-"),
        ("Any case", "needle-7f3a", "-iF needle-7f3a"),
        ("Regular expression", r"value ~ /ORD-\d+777\b/", r"-E 'ORD-[0-9]+777\b'"),
    ] {
        bench.compare("Shapes", work, "tuned kcat and grep", Goal::Faster(2.0), || {
            [count(bench, data, query), kcat(bench, data, &format!("| LC_ALL=C grep -c {grep}"))]
        });
    }
    for order in ["oldest", "newest"] {
        bench.compare(
            "Shapes",
            &format!("Dump, `--sort {order}`"),
            "tuned kcat, unsorted",
            Goal::Faster(2.0),
            || {
                [
                    read(bench, data, &format!("--sort {order} -o value | wc -lc")),
                    kcat(bench, data, "| wc -lc"),
                ]
            },
        );
    }
}

fn memory(bench: &Bench) {
    let data = bench.orders("lz4");
    bench.weigh("Text search, lz4", COMMAND_MEBIBYTES, || count(bench, data, NEEDLE));
    bench.weigh("Text search, zstd", COMMAND_MEBIBYTES, || count(bench, bench.orders("zstd"), NEEDLE));
    let slowly = "-o json | { sleep 3; wc -l; }";
    bench.weigh("Dump behind a slow reader", COMMAND_MEBIBYTES, || read(bench, data, slowly));
    for (shape, data) in topic_shapes(bench) {
        bench.weigh(&format!("Sorted dump behind a slow reader, {shape}"), COMMAND_MEBIBYTES, || {
            read(bench, data, &format!("--sort newest {slowly}"))
        });
    }
}
