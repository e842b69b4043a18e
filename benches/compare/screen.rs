//! The explorer in a pseudo-terminal of 140 by 40, and what the system says of its process.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};

use crate::bench::Bench;
use crate::shell::Timing;

/// Every order holds this, and nothing else on the screen does.
pub const AN_ORDER: &str = "\"orderId\"";
const SIZE: PtySize = PtySize { rows: 40, cols: 140, pixel_width: 0, pixel_height: 0 };
const PATIENCE: Duration = Duration::from_mins(10);

pub struct Screen {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    /// What was written, and when.
    output: Receiver<(Instant, Vec<u8>)>,
    emulator: vt100::Parser,
    /// When the explorer was started, or a key last pressed.
    since: Instant,
    _home: tempfile::TempDir,
}

impl Screen {
    pub fn open(bench: &Bench, arguments: &[&str]) -> Self {
        let (terminal, home) = (native_pty_system().openpty(SIZE).unwrap(), tempfile::tempdir().unwrap());
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_ottla"));
        command.args([&["-b", &bench.brokers], arguments].concat());
        // The emulator would not answer the question about its colours.
        command.env("OTTLA_THEME", "dark");
        command.env("XDG_CONFIG_HOME", home.path());
        command.env("XDG_STATE_HOME", home.path());

        let (mut reader, (written, output)) = (terminal.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                _ = written.send((Instant::now(), bytes[..count].to_vec()));
            }
        });
        let [rows, columns] = [SIZE.rows, SIZE.cols].map(|cells| NonZeroU16::new(cells).unwrap());
        Self {
            since: Instant::now(),
            child: terminal.slave.spawn_command(command).unwrap(),
            keyboard: terminal.master.take_writer().unwrap(),
            output,
            emulator: vt100::Parser::new(rows, columns, 0),
            _home: home,
        }
    }

    /// Opens a topic of orders, and waits for the first of them.
    pub fn browse(bench: &Bench, topic: &str) -> Self {
        let mut screen = Self::open(bench, &["-t", topic]);
        screen.until_shown(AN_ORDER);
        screen
    }

    /// Lets the time pass that a person takes to read the screen and decide.
    pub fn linger(&mut self) -> &mut Self {
        self.watch(Duration::from_secs(1));
        self
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.since = Instant::now();
        self.type_ahead(keys)
    }

    /// Presses keys without restarting the clock.
    pub fn type_ahead(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn contents(&self) -> String {
        self.emulator.screen().contents()
    }

    /// The time from the last key until the screen is as wanted.
    pub fn until(&mut self, wanted: impl Fn(&str) -> bool) -> Timing {
        let mut painted = self.since;
        while !wanted(&self.contents()) {
            let left = PATIENCE.saturating_sub(self.since.elapsed());
            let (at, bytes) =
                self.output.recv_timeout(left).unwrap_or_else(|_| panic!("stuck on\n{}", self.contents()));
            self.emulator.process(&bytes);
            painted = at;
        }
        let seconds = painted.saturating_duration_since(self.since).as_secs_f64();
        Timing { seconds, mebibytes: self.peak_mebibytes(), answer: None }
    }

    pub fn until_shown(&mut self, text: &str) -> Timing {
        self.until(|screen| screen.contains(text))
    }

    /// Lets time pass, and returns how many bytes were painted meanwhile.
    pub fn watch(&mut self, duration: Duration) -> usize {
        std::thread::sleep(duration);
        self.output
            .try_iter()
            .map(|(_, bytes)| bytes)
            .inspect(|bytes| self.emulator.process(bytes))
            .map(|bytes| bytes.len())
            .sum()
    }

    /// The processor time of all its live threads so far.
    pub fn cpu_seconds(&self) -> f64 {
        let threads = std::fs::read_dir(self.process_file("task")).unwrap();
        let nanoseconds = threads.filter_map(|thread| {
            let statistics = std::fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            statistics.split(' ').next()?.parse::<f64>().ok()
        });
        nanoseconds.sum::<f64>() / 1e9
    }

    pub fn peak_mebibytes(&self) -> f64 {
        let status = std::fs::read_to_string(self.process_file("status")).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    fn process_file(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.child.process_id().unwrap())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
