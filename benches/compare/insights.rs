//! Counting by a field and keeping each key's last record, beside a text search of the same topic.

use crate::bench::{Bench, Goal};
use crate::search::{NEEDLE, count};

pub fn run(bench: &Bench) {
    let data = bench.orders("lz4");
    // Each work is Ottla's line, and a kcat line that must give the same answer.
    for (work, ours, reference) in [
        (
            "`stats --by .status`",
            r#"ottla stats TOPIC --by .status -o json | jq -r '.top[] | "\(.count) \(.value)"' | sort"#,
            "kcat_tuned -t TOPIC | jq -r .status | sort | uniq -c | sed 's/^ *//' | sort",
        ),
        ("`latest`", "ottla latest TOPIC | wc -l", r"kcat_tuned -t TOPIC -f '%k\n' | sort -u | wc -l"),
    ] {
        bench.compare("Insights", work, "Ottla's text search", Goal::Within(3.0), || {
            let [ours, reference] = [ours, reference].map(|line| line.replace("TOPIC", &bench.topic(data)));
            let timing = bench.time(&ours);
            assert_eq!(timing.answer, Some(bench.shell(&reference)), "the answer of `{ours}`");
            [timing, count(bench, data, NEEDLE).unchecked()]
        });
    }
}
