//! The progress bar on stderr's last line.
//!
//! It stops short of the right edge. The terminal echoes Ctrl-C as `^C`, and if that wrapped, the
//! bar would be left on the line above the one that is cleared.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crossterm::style::Stylize;
use crossterm::terminal;
use parking_lot::Mutex;

use crate::text;

/// A quicker job shows no progress.
pub const MOMENT: Duration = Duration::from_millis(500);
pub const FRAME: Duration = Duration::from_millis(100);

const CELLS: usize = 24;
const PERCENT_CELLS: usize = " 100%  ".len();
const MARGIN: usize = "^C^C ".len();

/// When the bar that is on the screen was drawn.
static DRAWN: Mutex<Option<Instant>> = Mutex::new(None);

/// Draws the bar, unless it was drawn less than a frame ago or stderr cannot show one.
pub fn draw(fraction: f64, words: impl FnOnce() -> String) {
    let mut drawn = DRAWN.lock();
    if drawn.is_some_and(|at| at.elapsed() < FRAME)
        || !io::stderr().is_terminal()
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb")
    {
        return;
    }
    let width = terminal::size().map_or(80, |(columns, _)| usize::from(columns));
    let Some(room) = width.checked_sub(PERCENT_CELLS + MARGIN) else { return };
    let (cells, fraction) = (CELLS.min(room / 2), fraction.min(1.0));
    let done = (fraction * cells as f64) as usize;
    let (done, rest) = ("━".repeat(done).dark_cyan(), "─".repeat(cells - done).dim());
    let (percent, words) = ((fraction * 100.0) as u32, words());
    rewrite(&format!("{done}{rest} {percent:>3}%  {}", text::truncate(&words, room - cells)));
    *drawn = Some(Instant::now());
}

pub fn clear() {
    if DRAWN.lock().take().is_some() {
        rewrite("");
    }
}

fn rewrite(line: &str) {
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(format!("\r{line}\x1b[K").as_bytes());
}
