//! Listing and describing topics and brokers, on a cluster that has many topics.

use crate::bench::{Bench, Goal};
use crate::screen::Screen;

pub fn run(bench: &Bench) {
    let (topics, orders) = (bench.crowd(), bench.topic(bench.orders("lz4")));
    let offsets = || {
        let tool = bench.kafka_tool("GetOffsetShell");
        bench.time(&format!(
            r#"{tool} --exclude-internal-topics | awk -F : '{{ sum += $3 }} END {{ printf "%.0f", sum }}'"#
        ))
    };
    let tool = "`kafka-get-offsets`";
    bench.compare("Topics", &format!("{topics} topics with their sizes"), tool, Goal::Faster(2.0), || {
        let sum = r#"awk -F '"records_estimate":' '{ sum += $2 } END { printf "%.0f", sum }'"#;
        [bench.time(&format!("ottla topics -o json | {sum}")), offsets()]
    });
    for (work, shown) in [("names", "empty-1"), ("sizes", "M ")] {
        let work = format!("{topics} topics, start to the explorer's {work}");
        bench.compare("Topics", &work, tool, Goal::Faster(2.0), || {
            [Screen::open(bench, &[]).until_shown(shown), offsets()]
        });
    }

    let show = || bench.time(&format!("ottla topic show {orders}")).unchecked();
    bench.compare("Topics", "`topic show`", "`kafka-topics --describe`", Goal::Faster(2.0), || {
        [show(), bench.time(&format!("{} --describe --topic {orders}", bench.kafka_tool("TopicCommand")))]
    });
    let brokers = || bench.time("ottla brokers").unchecked();
    bench.compare(
        "Topics",
        "`brokers`",
        "`kafka-topics --under-replicated-partitions`",
        Goal::Faster(2.0),
        || {
            let tool = bench.kafka_tool("TopicCommand");
            [brokers(), bench.time(&format!("{tool} --describe --under-replicated-partitions"))]
        },
    );
    let page = |keys, shown| Screen::browse(bench, &orders).linger().press(keys).until_shown(shown);
    bench.compare("Topics", "The explorer's topic page", "the command", Goal::None, || {
        [page("hd", "cleanup.policy"), show()]
    });
    bench.compare("Topics", "The explorer's Cluster tab", "the command", Goal::None, || {
        [page("3", "None is offline"), brokers()]
    });
}
