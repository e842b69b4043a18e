//! Filling topics, timing commands and printing rows.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::time::Instant;

use parking_lot::Mutex;

const RUNS: usize = 5;
/// A command is not run again once its runs have taken this many seconds.
const PATIENCE: f64 = 6.0;
/// kcat at its fastest. With its defaults it is several times slower.
const KCAT_TUNING: &str =
    "-X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=1000000";

/// A topic of seeded records, made when it is first needed.
#[derive(Clone, Copy)]
pub struct Data {
    pub partitions: u32,
    pub records: u64,
    pub codec: &'static str,
    pub batch_bytes: u32,
    /// Cuts or pads every value to this size.
    pub value_bytes: Option<u32>,
}

/// What a ratio of times must be.
#[derive(Clone, Copy)]
pub enum Goal {
    Faster(f64),
    Within(f64),
    None,
}

#[derive(Clone, Default)]
pub struct Timing {
    pub seconds: f64,
    pub mebibytes: f64,
    /// What was printed, where two contenders must agree.
    pub answer: Option<String>,
}

impl Timing {
    /// For a baseline that answers another question.
    pub fn unchecked(self) -> Self {
        Self { answer: None, ..self }
    }
}

pub struct Bench {
    pub brokers: String,
    records: u64,
    filters: Vec<String>,
    timings: Mutex<HashMap<String, Timing>>,
    scratch: tempfile::TempDir,
}

impl Bench {
    pub fn new(brokers: String, records: u64, filters: Vec<String>) -> Self {
        println!(
            "| Area | Work | Ottla | Baseline | Its time | Result | Goal |\n|---|---|---|---|---|---|---|"
        );
        Self { brokers, records, filters, timings: Mutex::default(), scratch: tempfile::tempdir().unwrap() }
    }

    /// The usual data.
    pub fn orders(&self, codec: &'static str) -> Data {
        Data { partitions: 6, records: self.records, codec, batch_bytes: 16_384, value_bytes: None }
    }

    pub fn topic(&self, data: Data) -> String {
        let Data { partitions, records, codec, batch_bytes, value_bytes } = data;
        let value_bytes = value_bytes.unwrap_or(0);
        let topic = format!("bench-{partitions}-{records}-{codec}-{batch_bytes}-{value_bytes}");
        if !self.has_topic(&topic) {
            eprintln!("Filling {topic}...");
            let arguments = format!("{topic} {partitions} {records} {codec} {batch_bytes} {value_bytes}");
            self.shell(&format!("scripts/kafka java Fill $OTTLA_BROKERS {arguments}"));
        }
        topic
    }

    pub fn has_topic(&self, topic: &str) -> bool {
        let listed = self.shell(&format!("ottla topics {topic} -o json 2>/dev/null || true"));
        listed.contains(&format!("\"topic\":\"{topic}\""))
    }

    /// A new, empty topic of 6 partitions.
    pub fn scratch_topic(&self) -> String {
        let topic = format!("bench-scratch-{:x}", fastrand::u64(..));
        self.shell(&format!("ottla topic create {topic} --partitions 6 2>&1"));
        topic
    }

    /// The path of a million of the usual orders, as lines of `KEY|VALUE`.
    pub fn orders_file(&self) -> String {
        let (path, topic) = (self.scratch.path().join("orders"), self.topic(self.orders("lz4")));
        if !path.exists() {
            self.shell(&format!("kcat_tuned -t {topic} -c 1000000 -K '|' >{}", path.display()));
        }
        path.display().to_string()
    }

    /// Runs a command line in which `ottla`, `kcat`, `kcat_tuned` and `ceiling` are aimed at the broker.
    pub fn shell(&self, line: &str) -> String {
        self.execute(line).answer.unwrap()
    }

    /// The median of a command line's runs. One that several rows use is timed once.
    pub fn time(&self, line: &str) -> Timing {
        self.timings.lock().entry(line.to_owned()).or_insert_with(|| median(|| self.execute(line))).clone()
    }

    /// Prints a row, if it is wanted. `measure` gives Ottla's timing and then the baseline's.
    pub fn compare(
        &self,
        area: &str,
        work: &str,
        baseline: &str,
        goal: Goal,
        measure: impl FnOnce() -> [Timing; 2],
    ) {
        if !self.wants(area, work) {
            return;
        }
        let [ours, theirs] = measure();
        if let (Some(our_answer), Some(their_answer)) = (&ours.answer, &theirs.answer) {
            assert_eq!(our_answer, their_answer, "{work}: Ottla and {baseline} disagree");
        }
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
    pub fn weigh(&self, work: &str, limit: f64, measure: impl FnOnce() -> Timing) {
        self.gauge("Memory", work, (limit, " MiB"), || measure().mebibytes);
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

    /// One run of a command line.
    pub fn execute(&self, line: &str) -> Timing {
        let home = tempfile::tempdir().unwrap();
        let memory = home.path().join("memory");
        let prelude = format!(
            r#"set -o pipefail
            ottla() {{ /usr/bin/time -q -f %M -o "$MEMORY" "$OTTLA" "$@"; }}
            kcat() {{ command kcat -b "$OTTLA_BROKERS" -q "$@"; }}
            kcat_tuned() {{ kcat -C -o 0 -e {KCAT_TUNING} "$@"; }}
            ceiling() {{ "$BENCH" --brokers "$OTTLA_BROKERS" --ceiling "$@"; }}"#
        );
        let mut command = Command::new("bash");
        command.arg("-c").arg(format!("{prelude}\n{line}")).stdin(Stdio::null()).stderr(Stdio::inherit());
        command.env("OTTLA", env!("CARGO_BIN_EXE_ottla")).env("OTTLA_BROKERS", &self.brokers);
        command.env("BENCH", std::env::current_exe().unwrap()).env("MEMORY", &memory);
        command.env("XDG_CONFIG_HOME", home.path()).env("XDG_STATE_HOME", home.path());

        let started = Instant::now();
        let output = command.output().unwrap();
        let seconds = started.elapsed().as_secs_f64();
        assert!(output.status.success(), "`{line}` failed: {}", output.status);
        let kibibytes: f64 = std::fs::read_to_string(memory).map_or(0.0, |text| text.trim().parse().unwrap());
        let answer = String::from_utf8(output.stdout).unwrap().trim().to_owned();
        Timing { seconds, mebibytes: kibibytes / 1024.0, answer: Some(answer) }
    }
}

/// The median time and the highest memory of a few runs.
pub fn median(mut run: impl FnMut() -> Timing) -> Timing {
    let mut runs: Vec<Timing> = Vec::new();
    while runs.len() < RUNS && runs.iter().map(|timing| timing.seconds).sum::<f64>() < PATIENCE {
        runs.push(run());
    }
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let mebibytes = runs.iter().map(|timing| timing.mebibytes).fold(0.0, f64::max);
    Timing { mebibytes, ..runs.swap_remove((runs.len() - 1) / 2) }
}

fn seconds(seconds: f64) -> String {
    if seconds < 0.1 { format!("{:.1} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}

fn verdict(goal: &str, met: bool) -> String {
    format!("{goal}: {}", if met { "met" } else { "**missed**" })
}
