//! Runs the commands of docs/tutorial.md, and checks the outputs that it shows.
//!
//! In a `console` block, `$` starts a command and `…` stands for any text. A block that opens with
//! `# Terminal X` starts a command that keeps running, or shows more of its output.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use regex::Regex;

use crate::support::{Kafka, Ottla, PATIENCE, stdout_of, unique, wait_for};

const PAGE: &str = include_str!("../../docs/tutorial.md");
/// The page's topics and its group.
const NAMES: [&str; 5] = ["greetings", "numbers", "purchases", "clicks", "greeters"];

/// A command whose stdout and stderr go to one file. Dropping it kills the process.
struct Terminal {
    child: Child,
    screen: PathBuf,
    /// All that the page has shown of its output.
    shown: String,
}

impl Terminal {
    fn start(ottla: &Ottla, line: &str) -> Self {
        let (model, screen) = (ottla.command(&[]), ottla.home().join(unique("screen")));
        let folder = Path::new(model.get_program()).parent().unwrap().display();
        let file = File::create(&screen).unwrap();
        let mut shell = Command::new("bash");
        shell.env_clear().envs(model.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap())).current_dir(ottla.home());
        shell.args(["--norc", "-o", "pipefail", "-c", &format!("exec {line}")]);
        let child = shell.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { child, screen, shown: String::new() }
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.screen).unwrap()
    }

    fn finish(&mut self) -> String {
        let status = wait_for("the command to end", || self.child.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.text());
        self.text()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Without what differs from run to run: times, and the widths of columns.
fn plain(text: &str) -> String {
    let timeless = Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}").unwrap().replace_all(text, "TIME");
    timeless.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn fits(shown: &str, output: &str) -> bool {
    let pattern = |line: &str| match line {
        "…" => "(.*\n)*".to_owned(),
        line => regex::escape(line).replace('…', ".*") + "\n",
    };
    let pattern: String = plain(shown).lines().map(pattern).collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&plain(output))
}

fn expect(shown: &str, patience: Duration, mut output: impl FnMut() -> String) {
    let deadline = Instant::now() + patience;
    wait_for("the page's output", || {
        let output = output();
        let is_right = fits(shown, &output);
        assert!(is_right || Instant::now() < deadline, "the page shows:\n{shown}but it printed:\n{output}");
        is_right.then_some(())
    });
}

#[test]
fn outputs_must_fit_the_page_line_for_line() {
    assert!(fits("a  …\n…\nz\n", "a b\nc\nd\nz\n"));
    assert!(!fits("a\n", "a\nb\n") && !fits("a …\n", "a b\nc\n") && !fits("1.0\n", "100\n"));
}

#[test]
#[ignore = "needs Kafka"]
fn every_command_prints_what_the_page_shows() {
    let kafka = Kafka::shared();
    let ottla = Ottla::from_environment(&kafka.brokers);
    let page = PAGE.replace("127.0.0.1:9092", &kafka.brokers);
    let page = NAMES.iter().fold(page, |page, name| page.replace(name, &unique(name)));
    let mut terminals = BTreeMap::new();
    for block in page.split("```").skip(1).step_by(2) {
        if let Some(settings) = block.strip_prefix("properties\n") {
            fs::write(ottla.home().join("kafka.properties"), settings).unwrap();
        } else if let Some(block) = block.strip_prefix("console\n# Terminal ") {
            let (name, mut shown) = block.split_once('\n').unwrap();
            if let Some((line, rest)) = shown.strip_prefix("$ ").and_then(|it| it.split_once('\n')) {
                terminals.insert(name, Terminal::start(&ottla, line));
                shown = rest;
            }
            let terminal = terminals.get_mut(name).unwrap();
            if let Some(rest) = shown.strip_prefix("^C\n") {
                stdout_of(Command::new("kill").args(["-INT", &terminal.child.id().to_string()]));
                terminal.finish();
                shown = rest;
            }
            terminal.shown += shown;
            expect(&terminal.shown, PATIENCE / 2, || terminal.text());
        } else {
            for step in block.strip_prefix("console\n$ ").unwrap().split("$ ") {
                let (line, shown) = step.split_once('\n').unwrap();
                // A group's state settles a moment after its members have spoken.
                let patience = if line.starts_with("ottla lag") { PATIENCE / 2 } else { Duration::ZERO };
                expect(shown, patience, || Terminal::start(&ottla, line).finish());
            }
        }
    }
    assert_eq!(
        kafka
            .committed(page.split_once("group.id=").unwrap().1.lines().next().unwrap())
            .values()
            .sum::<i64>(),
        5
    );
}
