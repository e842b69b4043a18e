//! The same work through the explorer, timed from a key to the frame that shows its result.

use std::time::Duration;

use crate::bench::{Bench, Goal};
use crate::data::Data;
use crate::screen::{AN_ORDER, Screen};
use crate::search::{FIELD_QUERY, NEEDLE, count, kcat_last};
use crate::shell::Timing;

pub const EXPLORER_MEBIBYTES: f64 = 256.0;
const KEY_QUERY: &str = "key = cust-42";

pub fn run(bench: &Bench) {
    searches(bench);
    responsiveness(bench);
}

/// Types a query at a person's pace and presses Enter.
fn search(mut screen: Screen, query: &str) -> Screen {
    screen.press(&format!("/{query}")).linger().press("\r");
    screen
}

/// The number in the status line's `12 matches`, once there is one.
fn matches(screen: &str) -> Option<u64> {
    let line = screen.lines().find(|line| line.contains(" scanned"))?;
    line[..line.find(" match")?].rsplit(' ').next()?.replace(',', "").parse().ok()
}

fn until_matches(bench: &Bench, data: Data, query: &str, wanted: u64) -> Timing {
    let is_found = |screen: &str| matches(screen).is_some_and(|found| found >= wanted);
    search(Screen::browse(bench, &bench.topic(data)), query).until(is_found)
}

/// Times a search to its end. Its answer is the number of matches.
pub fn search_all(screen: Screen, query: &str) -> Timing {
    let mut screen = search(screen, query);
    let timing = screen.until_shown("✓ complete");
    screen.watch(Duration::from_millis(50));
    Timing { answer: matches(&screen.contents()).map(|found| found.to_string()), ..timing }
}

fn searches(bench: &Bench) {
    let data = bench.orders("lz4");
    for (work, query) in [("Text search", NEEDLE), ("Field search", FIELD_QUERY)] {
        bench.compare("Explorer", work, "the command", Goal::Within(1.2), || {
            let topic = bench.topic(data);
            [search_all(Screen::browse(bench, &topic), query), count(bench, data, query)]
        });
    }
    bench.compare("Explorer", "A recent match shows", "the whole command", Goal::Within(0.02), || {
        [until_matches(bench, data, NEEDLE, 1), count(bench, data, NEEDLE)]
    });
    bench.compare("Explorer", "Every record of a key shows", "a full scan", Goal::Faster(3.0), || {
        let full = count(bench, data, KEY_QUERY);
        [until_matches(bench, data, KEY_QUERY, full.answer.as_ref().unwrap().parse().unwrap()), full]
    });
    bench.compare("Explorer", "Start to first records", "`kcat -o -17 -e`", Goal::Faster(5.0), || {
        let topic = bench.topic(data);
        [Screen::open(bench, &["-t", &topic]).until_shown(AN_ORDER), kcat_last(bench, data)]
    });
    bench.weigh("Explorer, a search that every record matches, paged", EXPLORER_MEBIBYTES, || {
        let mut screen = search(Screen::browse(bench, &bench.topic(data)), "ORD-");
        for _ in 0..100 {
            screen.press(&"\x1b[5~".repeat(100)).watch(Duration::from_millis(50));
        }
        Timing { mebibytes: screen.peak_mebibytes(), ..Timing::default() }
    });
}

/// The 99th percentile of the time to open and close the help.
fn key_to_frame(screen: &mut Screen) -> Timing {
    let is_help_open = |screen: &str| screen.contains("Esc close");
    let mut timings: Vec<Timing> = (0..400)
        .map(|press| {
            screen.watch(Duration::from_millis(15));
            screen.press("?").until(|screen| is_help_open(screen) == (press % 2 == 0))
        })
        .collect();
    timings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Timing { mebibytes: screen.peak_mebibytes(), ..timings.swap_remove(timings.len() * 99 / 100) }
}

/// Runs `watch` on a new topic while 100,000 orders a second arrive in it for ten seconds.
fn flooded(bench: &Bench, watch: impl FnOnce(&mut Screen) -> Timing) -> Timing {
    let scratch = bench.scratch_topic();
    let topic = &scratch.name;
    let mut screen = Screen::open(bench, &["-t", topic]);
    screen.until_shown("No records yet");
    let orders = bench.orders_file();
    let flood = format!(
        "head -n 1000000 {orders} | split -l 10000 --filter 'sleep 0.1 & cat; wait' | kcat -P -t {topic} -z lz4 -K '|'"
    );
    std::thread::scope(|scope| {
        scope.spawn(|| bench.shell(&flood));
        screen.until_shown(AN_ORDER);
        watch(&mut screen)
    })
}

fn responsiveness(bench: &Bench) {
    let data = bench.orders("lz4");
    bench.compare(
        "Screen",
        "Key to frame at 100,000 records a second, 99%",
        "a quiet topic",
        Goal::Within(3.0),
        || [flooded(bench, key_to_frame), key_to_frame(Screen::browse(bench, &bench.topic(data)).linger())],
    );
    bench.weigh("Explorer, tailing 100,000 records a second", EXPLORER_MEBIBYTES, || {
        flooded(bench, |screen| {
            screen.watch(Duration::from_secs(10));
            Timing { mebibytes: screen.peak_mebibytes(), ..Timing::default() }
        })
    });
    bench.gauge("Screen", "Idle, with no paints", (1.0, "% of a core"), || {
        let (mut screen, idle) = (Screen::browse(bench, &bench.topic(data)), Duration::from_secs(10));
        screen.watch(Duration::from_secs(5));
        let before = screen.cpu_seconds();
        assert_eq!(screen.watch(idle), 0, "an idle screen was painted");
        (screen.cpu_seconds() - before) / idle.as_secs_f64() * 100.0
    });
}
