//! Counting by a field and keeping each key's last record, beside a text search of the same topic.

use std::cell::LazyCell;

use crate::bench::{Bench, Goal};
use crate::explorer::EXPLORER_MEBIBYTES;
use crate::screen::Screen;
use crate::search::{COMMAND_MEBIBYTES, NEEDLE, count};

struct Insight {
    name: &'static str,
    command: &'static str,
    /// A kcat line that must give the same answer.
    reference: &'static str,
    /// What opens it in the explorer.
    key: &'static str,
}

const INSIGHTS: [Insight; 2] = [
    Insight {
        name: "`stats --by .status`",
        command: r#"ottla stats TOPIC --by .status -o json | jq -r '.top[] | "\(.count) \(.value)"' | sort"#,
        reference: r#"kcat_tuned -t TOPIC | awk -F '"' '{ n[$18]++ } END { for (s in n) print n[s], s }' | sort"#,
        key: "I",
    },
    Insight {
        name: "`latest`",
        command: "ottla latest TOPIC | wc -l",
        reference: r"kcat_tuned -t TOPIC -f '%k\n' | awk '!seen[$0]++' | wc -l",
        key: "L",
    },
];

pub fn run(bench: &Bench) {
    let data = bench.orders("lz4");
    let topic = bench.topic(data);
    for Insight { name, command, reference, key } in INSIGHTS {
        let command = || bench.time(&command.replace("TOPIC", &topic));
        let expected = LazyCell::new(|| bench.shell(&reference.replace("TOPIC", &topic)));
        bench.compare("Insights", name, "Ottla's text search", Goal::Within(3.0), || {
            let timing = command();
            assert_eq!(timing.answer.as_ref(), Some(&*expected), "the answer of {name}");
            [timing, count(bench, data, NEEDLE).unchecked()]
        });
        let explore = || Screen::browse(bench, &topic).linger().press(key).until_shown("✓ complete");
        bench.compare("Insights", &format!("The explorer's `{key}`"), name, Goal::Within(1.2), || {
            [explore(), command()]
        });
        bench.weigh(name, COMMAND_MEBIBYTES, command);
        bench.weigh(&format!("Explorer, `{key}`"), EXPLORER_MEBIBYTES, explore);
    }
}
