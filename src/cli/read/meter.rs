//! A progress bar on stderr, which keeps out of the way of records.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Instant;

use parking_lot::Mutex;

use crate::cli::bar::{self, FRAME, MOMENT};
use crate::engine::{Cancel, Progress};
use crate::text::counted;

pub struct Meter {
    /// Unless they go to a file, records may reach the bar's screen, if only through `jq`.
    shares_screen: bool,
    /// `None` while a line is unfinished, since the bar would overwrite it.
    still_since: Mutex<Option<Instant>>,
}

impl Meter {
    pub fn new() -> Self {
        Self {
            shares_screen: !std::fs::metadata("/dev/stdout").is_ok_and(|stdout| stdout.is_file()),
            still_since: Mutex::new(Some(Instant::now())),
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
                bar::clear();
            });
            work()
        })
    }

    /// Takes the bar off the screen, and keeps it off while `print` writes `output`.
    pub fn make_way<R>(&self, output: &[u8], print: impl FnOnce() -> R) -> R {
        if output.is_empty() || !self.shares_screen {
            return print();
        }
        let mut still_since = self.still_since.lock();
        bar::clear();
        let result = print();
        *still_since = output.ends_with(b"\n").then(Instant::now);
        result
    }

    fn draw(&self, progress: Progress) {
        let still_since = self.still_since.lock();
        if still_since.is_none_or(|since| since.elapsed() < MOMENT) {
            return;
        }
        bar::draw(progress.fraction(), || {
            let [matches, scanned] = [(progress.matched, "match"), (progress.scanned, "record")]
                .map(|(count, noun)| counted(count as i64, noun));
            if progress.matched == progress.scanned { scanned } else { format!("{matches} in {scanned}") }
        });
    }
}
