//! Timing command lines.

use std::process::{Command, Stdio};
use std::time::Instant;

/// kcat at its fastest. With its defaults it is several times slower.
pub const KCAT_TUNING: &str =
    "-X fetch.wait.max.ms=10 -X queued.min.messages=10000000 -X queued.max.messages.kbytes=1000000";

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

/// Runs a command line in which `ottla`, `kcat`, `kcat_tuned` and `ceiling` are aimed at `brokers`.
pub fn run(brokers: &str, line: &str) -> Timing {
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
    command.env("OTTLA", env!("CARGO_BIN_EXE_ottla")).env("OTTLA_BROKERS", brokers);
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
