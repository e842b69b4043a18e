//! The setting of a run, and the table that it prints.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::relay;
use crate::shell::{self, Timing};

const MOST_ROUNDS: usize = 5;
/// No further round starts once a row's have taken this many seconds.
const PATIENCE: f64 = 14.0;

/// What a ratio of times must be.
#[derive(Clone, Copy)]
pub enum Goal {
    Faster(f64),
    Within(f64),
    None,
}

pub struct Bench {
    /// What the contenders are given: the broker, or a slow link to it.
    pub brokers: String,
    /// The broker itself, for setting up and checking.
    direct: String,
    /// Multiplies the records, topics and groups.
    pub scale: u64,
    filters: Vec<String>,
    timings: Mutex<HashMap<String, (Instant, Timing)>>,
    /// The topics that are known to be whole.
    pub provided: Mutex<HashSet<String>>,
    pub scratch: tempfile::TempDir,
}

impl Bench {
    pub fn new(direct: String, scale: u64, latency: Option<Duration>, filters: Vec<String>) -> Self {
        println!(
            "| Area | Work | Ottla | Baseline | Its time | Result | Goal |\n|---|---|---|---|---|---|---|"
        );
        let far = latency.map(|latency| relay::start(direct.parse().unwrap(), latency).to_string());
        let (brokers, scratch) = (far.unwrap_or_else(|| direct.clone()), tempfile::tempdir().unwrap());
        Self {
            brokers,
            direct,
            scale,
            filters,
            timings: Mutex::default(),
            provided: Mutex::default(),
            scratch,
        }
    }

    /// The output of a command line that is not timed.
    pub fn shell(&self, line: &str) -> String {
        shell::run(&self.direct, line).answer.unwrap()
    }

    /// One timed run of a command line.
    pub fn execute(&self, line: &str) -> Timing {
        shell::run(&self.brokers, line)
    }

    /// As [`Self::execute`], but rows that follow closely share a very long run.
    pub fn time(&self, line: &str) -> Timing {
        let mut timings = self.timings.lock();
        timings.retain(|_, (taken, Timing { seconds, .. })| {
            *seconds > 4.0 * PATIENCE && taken.elapsed().as_secs_f64() < *seconds
        });
        let measure = || {
            let timing = self.execute(line);
            (Instant::now(), timing)
        };
        timings.entry(line.to_owned()).or_insert_with(measure).1.clone()
    }

    /// The start of a command line that runs one of Kafka's tools, with no script's time added.
    pub fn kafka_tool(&self, class: &str) -> String {
        let classpath = self.shell("scripts/kafka classpath");
        format!(
            "java -cp '{classpath}' org.apache.kafka.tools.{class} --bootstrap-server $OTTLA_BROKERS 2>/dev/null"
        )
    }

    /// Prints a row, if it is wanted. `measure` gives Ottla's timing and then the baseline's.
    /// A machine's pace drifts, so the two take turns, and the round with the median ratio counts.
    pub fn compare(
        &self,
        area: &str,
        work: &str,
        baseline: &str,
        goal: Goal,
        measure: impl Fn() -> [Timing; 2],
    ) {
        if !self.wants(area, &format!("{work}, beside {baseline}")) {
            return;
        }
        let mut rounds = rounds(PATIENCE, measure);
        for [ours, theirs] in &rounds {
            if let (Some(our_answer), Some(their_answer)) = (&ours.answer, &theirs.answer) {
                assert_eq!(our_answer, their_answer, "{work}: Ottla and {baseline} disagree");
            }
        }
        rounds.sort_by(|[a, b], [c, d]| (a.seconds / b.seconds).total_cmp(&(c.seconds / d.seconds)));
        // Of two in the middle, the worse.
        let [ours, theirs] = &rounds[rounds.len() / 2];
        let ratio = ours.seconds / theirs.seconds;
        let digits = if ratio < 0.1 { 3 } else { 2 };
        let (faster, share) = (format!("{:.1}× as fast", 1.0 / ratio), format!("{ratio:.digits$}× its time"));
        let (result, goal) = match goal {
            Goal::Faster(times) => (faster, verdict(&format!("{times}×"), ratio <= 1.0 / times)),
            Goal::Within(times) => (share, verdict(&format!("≤ {times}×"), ratio <= times)),
            Goal::None => (faster, String::new()),
        };
        let (ours, theirs) = (seconds(ours.seconds), seconds(theirs.seconds));
        println!("| {area} | {work} | {ours} | {baseline} | {theirs} | {result} | {goal} |");
    }

    /// Prints a row for a process's peak memory, if it is wanted.
    pub fn weigh(&self, work: &str, limit: f64, measure: impl Fn() -> Timing) {
        let runs = || rounds(PATIENCE / 3.0, || [measure()]);
        self.gauge("Memory", work, (limit, " MiB"), || {
            runs().iter().map(|[run]| run.mebibytes).fold(0.0, f64::max)
        });
    }

    /// Prints a row for a figure that has a limit and no baseline, if it is wanted.
    pub fn gauge(&self, area: &str, work: &str, (limit, unit): (f64, &str), measure: impl FnOnce() -> f64) {
        if self.wants(area, work) {
            let figure = measure();
            let goal = verdict(&format!("≤ {limit}{unit}"), figure <= limit);
            println!("| {area} | {work} | {figure:.1}{unit} | | | | {goal} |");
        }
    }

    fn wants(&self, area: &str, work: &str) -> bool {
        let row = format!("{area}: {work}");
        self.filters.is_empty() || self.filters.iter().any(|filter| row.contains(filter))
    }
}

fn rounds<const N: usize>(patience: f64, measure: impl Fn() -> [Timing; N]) -> Vec<[Timing; N]> {
    let mut rounds = vec![measure()];
    // The first round may also have filled its topics, so only what it timed counts.
    let (first, started): (f64, _) = (rounds[0].iter().map(|timing| timing.seconds).sum(), Instant::now());
    while rounds.len() < MOST_ROUNDS && first + started.elapsed().as_secs_f64() < patience {
        rounds.push(measure());
    }
    rounds
}

fn seconds(seconds: f64) -> String {
    if seconds < 0.1 { format!("{:.1} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}

fn verdict(goal: &str, met: bool) -> String {
    format!("{goal}: {}", if met { "met" } else { "**missed**" })
}
