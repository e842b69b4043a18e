//! The lag of many groups, each at offsets of its own, beside Kafka's consumer-groups tool.

use crate::bench::{Bench, Goal, Timing, median};
use crate::screen::Screen;

const GROUPS: usize = 500;

pub fn run(bench: &Bench) {
    let tool = "`kafka-consumer-groups`";
    for (work, option, times) in [("`--no-time`", "--no-time", 5.0), ("with time lag", "", 1.0)] {
        bench.compare("Lag", &format!("{GROUPS} groups, {work}"), tool, Goal::Faster(times), || {
            let prefix = groups(bench);
            let sum = format!(
                r#"awk -F '"lag":' '/"group":"{prefix}/ {{ sum += $2 }} END {{ printf "%.0f", sum }}'"#
            );
            [bench.time(&format!("ottla lag {option} -o json | {sum}")), kafka_tool(bench, &prefix)]
        });
    }
    bench.compare(
        "Lag",
        &format!("{GROUPS} groups, start to the explorer's list"),
        tool,
        Goal::Faster(5.0),
        || {
            let prefix = groups(bench);
            let is_listed = |screen: &str| {
                screen.lines().filter(|row| row.contains(&prefix) && row.contains("stopped")).count() > 10
            };
            [median(|| Screen::open(bench, &[]).type_ahead("2").until(is_listed)), kafka_tool(bench, &prefix)]
        },
    );
}

/// Creates the groups if need be, and returns what their names start with.
fn groups(bench: &Bench) -> String {
    let data = bench.orders("lz4");
    let (topic, prefix) = (bench.topic(data), format!("bench-{}", data.records));
    let exists = bench.shell(&format!("ottla lag --no-time {prefix}-{} 2>/dev/null || true", GROUPS - 1));
    if !exists.contains(&topic) {
        // The partitions are nearly even, so each holds at least a seventh of the records.
        let end = data.records / 7;
        bench.shell(&format!("scripts/kafka java Groups $OTTLA_BROKERS {topic} 6 {end} {prefix} {GROUPS}"));
    }
    prefix
}

fn kafka_tool(bench: &Bench, prefix: &str) -> Timing {
    let tool = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand";
    bench.time(&format!(
        r#"java -cp '{}' {tool} --bootstrap-server $OTTLA_BROKERS --describe --all-groups 2>/dev/null |
           awk '$1 ~ /^{prefix}/ {{ sum += $6 }} END {{ printf "%.0f", sum }}'"#,
        bench.shell("scripts/kafka classpath")
    ))
}
