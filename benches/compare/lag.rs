//! The lag of many groups, each at offsets of its own, beside Kafka's consumer-groups tool.

use crate::bench::{Bench, Goal};
use crate::screen::Screen;
use crate::search::COMMAND_MEBIBYTES;
use crate::shell::Timing;

pub fn run(bench: &Bench) {
    let (tool, groups, prefix) = ("`kafka-consumer-groups`", bench.crowd(), bench.group_prefix());
    let sum =
        format!(r#"awk -F '"lag":' '/"group":"{prefix}/ {{ sum += $2 }} END {{ printf "%.0f", sum }}'"#);
    let lag = |option| bench.time(&format!("ottla lag {option} -o json | {sum}"));
    for (work, option, times) in [("`--no-time`", "--no-time", 5.0), ("with time lag", "", 1.0)] {
        bench.compare("Lag", &format!("{groups} groups, {work}"), tool, Goal::Faster(times), || {
            [lag(option), kafka_tool(bench)]
        });
    }
    let work = format!("{groups} groups, start to the explorer's list");
    bench.compare("Lag", &work, tool, Goal::Faster(5.0), || {
        let is_listed = |screen: &str| {
            screen.lines().filter(|row| row.contains(&prefix) && row.contains("stopped")).count() > 10
        };
        [Screen::open(bench, &[]).type_ahead("2").until(is_listed), kafka_tool(bench)]
    });
    bench.weigh(&format!("Lag of {groups} groups"), COMMAND_MEBIBYTES, || lag(""));
}

fn kafka_tool(bench: &Bench) -> Timing {
    bench.time(&format!(
        r#"{} --describe --all-groups | awk '$1 ~ /^{}/ {{ sum += $6 }} END {{ printf "%.0f", sum }}'"#,
        bench.kafka_tool("consumer.group.ConsumerGroupCommand"),
        bench.group_prefix()
    ))
}
