//! Sending, copying, exporting and consuming the batch of orders. Each run has a new topic or group.

use crate::bench::{Bench, Goal};
use crate::screen::Screen;
use crate::search::COMMAND_MEBIBYTES;
use crate::shell::{KCAT_TUNING, Timing};

/// Both producers get these, so that neither one's defaults decide.
const SETTINGS: &str = "-X compression.type=lz4 -X enable.idempotence=true -X acks=all -X linger.ms=5 \
                        -X batch.size=1000000 -X partitioner=murmur2_random";
const TEMPLATE: &str = "order {{seq}} of {{uuid}}";

pub fn run(bench: &Bench) {
    sending(bench);
    copying(bench);
    exporting(bench);
    consuming(bench);
}

fn sending(bench: &Bench) {
    let from_file = |send| time(bench, &format!("{send} -K '|' {SETTINGS} <{}", bench.orders_file()));
    let send = || from_file("ottla send TO --input lines");
    bench.compare("Writing", "Keyed lines, lz4, idempotent", "`kcat -P`", Goal::Within(1.0), || {
        [send(), from_file("kcat -P -t TO")]
    });
    bench.weigh("`send`", COMMAND_MEBIBYTES, send);

    let count = bench.batch().records;
    bench.compare(
        "Writing",
        "A template, from the explorer's form",
        "the command",
        Goal::Within(1.2),
        || {
            let from_form = into_new_topic(bench, |topic| {
                let mut screen = Screen::open(bench, &["-t", topic]);
                screen.until_shown("No records yet");
                screen.press(&format!("p\t\t{TEMPLATE}\x0cFill\r\x0cCount\r{count}\r\x13")).linger();
                screen.press("y").until_shown("acknowledged")
            });
            [from_form, time(bench, &format!("ottla send TO --template --count {count} '{TEMPLATE}'"))]
        },
    );
}

fn copying(bench: &Bench) {
    let from = bench.topic(bench.batch());
    let copy = || time(bench, &format!("ottla copy {from} TO --yes {SETTINGS}"));
    bench.compare("Writing", "`copy`", "a kcat pipe", Goal::Faster(1.5), || {
        [copy(), time(bench, &format!("kcat_tuned -t {from} -K '|' | kcat -P -t TO -K '|' {SETTINGS}"))]
    });
    bench.weigh("`copy`", COMMAND_MEBIBYTES, copy);
    bench.compare("Writing", "The explorer's replay, once confirmed", "`copy`", Goal::Within(1.2), || {
        let replay = into_new_topic(bench, |topic| {
            let arguments: Vec<_> = SETTINGS.split_whitespace().chain(["-t", &from]).collect();
            let mut screen = Screen::open(bench, &arguments);
            screen.until_shown(crate::screen::AN_ORDER);
            screen.press(&format!("R{topic}\r")).until_shown(&format!("to {topic}?"));
            screen.press("y").until_shown("✓ Copied")
        });
        [replay, copy()]
    });
}

fn exporting(bench: &Bench) {
    let (from, file) = (bench.topic(bench.batch()), bench.scratch.path().join("export"));
    let path = file.display();
    let to_file = |export: &dyn Fn() -> Timing| {
        let timing = export();
        Timing { answer: Some(bench.shell(&format!("wc -l <{path} && rm {path}"))), ..timing }
    };
    let command = || to_file(&|| bench.execute(&format!("ottla read {from} -o json --file {path} 2>&1")));
    bench.compare("Writing", "Export as JSON", "tuned `kcat -J`", Goal::Faster(3.0), || {
        [command(), to_file(&|| bench.execute(&format!("kcat_tuned -t {from} -J >{path} && sync {path}")))]
    });
    bench.compare("Writing", "The explorer's export", "the command", Goal::Within(1.2), || {
        let export = || {
            let mut screen = Screen::browse(bench, &from);
            screen.press(&format!("Ejson\r{}{path}", "\x7f".repeat(from.len() + 6))).linger();
            screen.press("\r").until_shown("✓ Exported")
        };
        [to_file(&export), command()]
    });
}

fn consuming(bench: &Bench) {
    let (from, count) = (bench.topic(bench.batch()), bench.batch().records);
    bench.compare("Writing", "`consume`", "tuned `kcat -G`", Goal::Faster(2.0), || {
        [
            format!("ottla consume {from} -g GROUP -n {count} -o value 2>/dev/null"),
            format!("kcat -G GROUP {from} -c {count} -X auto.offset.reset=earliest {KCAT_TUNING}"),
        ]
        .map(|consume| {
            let group = format!("scratch-{:x}", fastrand::u64(..));
            let timing = bench.execute(&format!("{} | wc -lc", consume.replace("GROUP", &group)));
            bench.shell(&format!("ottla group delete {group} --yes 2>&1"));
            timing
        })
    });
}

/// Times `line` with a new topic in place of `TO`.
fn time(bench: &Bench, line: &str) -> Timing {
    into_new_topic(bench, |topic| {
        bench.execute(&format!("{} >/dev/null 2>&1", line.replacen(" TO ", &format!(" {topic} "), 1)))
    })
}

/// Times `write`, and has kcat confirm that the topic holds the whole batch.
fn into_new_topic(bench: &Bench, write: impl Fn(&str) -> Timing) -> Timing {
    let topic = bench.scratch_topic();
    let timing = write(&topic.name);
    let ends = (0..6).map(|partition| format!("-t {}:{partition}:-1", topic.name)).collect::<Vec<_>>();
    let sum = format!("kcat -Q {} | awk '{{ sum += $NF }} END {{ print sum }}'", ends.join(" "));
    assert_eq!(bench.shell(&sum), bench.batch().records.to_string(), "the records in {}", topic.name);
    timing.unchecked()
}
