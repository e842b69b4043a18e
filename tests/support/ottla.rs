//! The real binary, run in a clean environment and always told which cluster to use.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use parking_lot::Mutex;
use portable_pty::CommandBuilder;
use serde_json::Value;
use tempfile::TempDir;

use super::{stdout_of, wait_for, wait_until};

const BINARY: &str = env!("CARGO_BIN_EXE_ottla");

/// One user of the binary. Their runs share a home, which holds the config and state folders.
pub struct Ottla {
    cluster_arguments: Vec<String>,
    environment: Vec<(&'static str, OsString)>,
    home: TempDir,
}

impl Ottla {
    pub fn at(brokers: &str) -> Self {
        Self::new(&["-b", brokers])
    }

    pub fn demo() -> Self {
        Self::new(&["--demo"])
    }

    /// Names the cluster by `OTTLA_BROKERS` alone.
    pub fn from_environment(brokers: &str) -> Self {
        Self::new(&[]).env("OTTLA_BROKERS", brokers)
    }

    fn new(cluster_arguments: &[&str]) -> Self {
        let home = TempDir::new().unwrap();
        let environment = vec![
            ("HOME", home.path().into()),
            ("XDG_CONFIG_HOME", home.path().join("config").into()),
            ("XDG_STATE_HOME", home.path().join("state").into()),
            ("TERM", "xterm-256color".into()),
            ("TZ", "UTC".into()),
        ];
        Self {
            cluster_arguments: cluster_arguments.iter().map(ToString::to_string).collect(),
            environment,
            home,
        }
    }

    pub fn env(mut self, name: &'static str, value: &str) -> Self {
        self.environment.push((name, value.into()));
        self
    }

    /// Also the working folder of every run.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.env_clear().envs(self.environment.iter().cloned()).current_dir(self.home());
        command.args(&self.cluster_arguments).args(arguments);
        command
    }

    /// The same command, for a pseudo-terminal.
    pub fn pty_command(&self, arguments: &[&str]) -> CommandBuilder {
        let mut command = CommandBuilder::new(BINARY);
        command.env_clear();
        for (name, value) in &self.environment {
            command.env(name, value);
        }
        command.cwd(self.home());
        command.args(self.command(arguments).get_args());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.spawn(arguments).finish()
    }

    pub fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut running = self.spawn(arguments);
        running.write(input);
        running.finish()
    }

    pub fn spawn(&self, arguments: &[&str]) -> Running {
        let mut running = self.spawn_held(arguments);
        running.release();
        running
    }

    /// Takes only the first of its output until [`Running::release`], so that it stops at a full pipe.
    pub fn spawn_held(&self, arguments: &[&str]) -> Running {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = Capture::start(child.stdout.take().unwrap());
        let mut stderr = Capture::start(child.stderr.take().unwrap());
        stderr.hold = None;
        Running { child, stdout, stderr }
    }
}

/// A run in progress. Dropping it kills the process.
pub struct Running {
    child: Child,
    stdout: Capture,
    stderr: Capture,
}

impl Running {
    pub fn release(&mut self) {
        self.stdout.hold = None;
    }

    pub fn signal(&self, name: &str) {
        stdout_of(Command::new("kill").args([&format!("-{name}"), &self.child.id().to_string()]));
    }

    pub fn write(&mut self, input: impl AsRef<[u8]>) {
        // A command that refuses its input may exit without reading it all.
        let _ = self.child.stdin.as_mut().unwrap().write_all(input.as_ref());
    }

    #[track_caller]
    pub fn wait_for_stdout(&self, text: &str) {
        wait_until(&format!("{text:?} on stdout"), || self.stdout.contains(text));
    }

    #[track_caller]
    pub fn wait_for_stderr(&self, text: &str) {
        wait_until(&format!("{text:?} on stderr"), || self.stderr.contains(text));
    }

    /// Presses Ctrl-C, with the input still open, and waits for the end.
    #[track_caller]
    pub fn interrupt(mut self) -> Output {
        self.signal("INT");
        self.output()
    }

    /// Closes the input and waits for the end.
    #[track_caller]
    pub fn finish(mut self) -> Output {
        self.child.stdin = None;
        self.output()
    }

    #[track_caller]
    fn output(&mut self) -> Output {
        self.release();
        let status = wait_for("ottla to exit", || self.child.try_wait().unwrap());
        let stderr = String::from_utf8(self.stderr.finish()).unwrap();
        let code = status.code().unwrap_or_else(|| panic!("ottla ended with {status}: {stderr}"));
        Output { code, stdout: self.stdout.finish(), stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What a pipe has delivered so far.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
    /// The reader waits after its first read until this is dropped.
    hold: Option<mpsc::Sender<()>>,
}

impl Capture {
    fn start(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let (collected, (hold, release)) = (bytes.clone(), mpsc::channel());
        let reader = std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                collected.lock().extend_from_slice(&buffer[..length]);
                _ = release.recv();
            }
        });
        Self { bytes, reader: Some(reader), hold: Some(hold) }
    }

    fn contains(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.bytes.lock()).contains(text)
    }

    fn finish(&mut self) -> Vec<u8> {
        self.reader.take().unwrap().join().unwrap();
        std::mem::take(&mut self.bytes.lock())
    }
}

pub struct Output {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "the exit code; stderr was: {}", self.stderr);
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}: {}", self.stderr);
        self
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    pub fn lines(&self) -> Vec<&str> {
        self.text().lines().collect()
    }

    /// One object a line.
    pub fn json(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
