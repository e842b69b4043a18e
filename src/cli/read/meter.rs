//! A progress bar on stderr, which keeps out of the way of records.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::engine::{Cancel, Progress};
use crate::text::counted;

/// How long the screen must have been still before the bar appears.
const MOMENT: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(100);

pub struct Meter {
    /// Unless they go to a file, records may reach the bar's screen, if only through `jq`.
    shares_screen: bool,
    screen: Mutex<Screen>,
}

struct Screen {
    bar: Option<ProgressBar>,
    /// `None` while a line is unfinished, since the bar would overwrite it.
    still_since: Option<Instant>,
}

impl Screen {
    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Meter {
    pub fn new() -> Self {
        Self {
            shares_screen: !std::fs::metadata("/dev/stdout").is_ok_and(|stdout| stdout.is_file()),
            screen: Mutex::new(Screen { bar: None, still_since: Some(Instant::now()) }),
        }
    }

    /// Shows `progress` for as long as `work` runs.
    pub fn during<R>(&self, progress: impl Fn() -> Progress + Send, work: impl FnOnce() -> R) -> R {
        if !io::stderr().is_terminal() {
            return work();
        }
        thread::scope(|scope| {
            let done = Cancel::default();
            let _stop = done.clone().on_drop();
            scope.spawn(move || {
                while done.sleep(FRAME) {
                    self.draw(progress());
                }
                self.screen.lock().clear();
            });
            work()
        })
    }

    /// Takes the bar off the screen, and keeps it off while `print` writes `output`.
    pub fn make_way<R>(&self, output: &[u8], print: impl FnOnce() -> R) -> R {
        if output.is_empty() || !self.shares_screen {
            return print();
        }
        let mut screen = self.screen.lock();
        screen.clear();
        let result = print();
        screen.still_since = output.ends_with(b"\n").then(Instant::now);
        result
    }

    fn draw(&self, progress: Progress) {
        let mut screen = self.screen.lock();
        if screen.still_since.is_none_or(|since| since.elapsed() < MOMENT) {
            return;
        }
        let bar = screen.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{bar:24.cyan/dim} {percent:>3}%  {wide_msg}");
            ProgressBar::new(1000).with_style(style.expect("the template is valid").progress_chars("━╸─"))
        });
        bar.set_position((progress.fraction() * 1000.0) as u64);
        let [matches, scanned] = [(progress.matched, "match"), (progress.scanned, "record")]
            .map(|(count, noun)| counted(count as i64, noun));
        bar.set_message(if progress.matched == progress.scanned {
            scanned
        } else {
            format!("{matches} in {scanned}")
        });
    }
}
