//! Stdout and stderr. Every printed word passes here, so that none can drive the terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::builder::styling::Style;
use serde::Serialize;

use crate::engine::render::escape_json;
use crate::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// Prints one line on stderr.
pub fn notice(message: impl Display) {
    let line = format!("{}\n", text::escape(&message.to_string()));
    super::bar::clear();
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Whether the reader of stdout has left, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// Stdout.
#[derive(Clone, Copy)]
pub struct Console {
    pub is_terminal: bool,
    has_colour: bool,
    streams: bool,
}

impl Console {
    /// If the reader leaves, the rest of the output is dropped. So `| head` can neither stop a change
    /// halfway nor turn a failure into success.
    pub fn new() -> Self {
        let is_terminal = io::stdout().is_terminal();
        let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { is_terminal, has_colour: is_terminal && !declined, streams: false }
    }

    /// If the reader leaves, a write fails with an error that [`is_closed_pipe`].
    pub fn streaming() -> Self {
        Self { streams: true, ..Self::new() }
    }

    /// Prints bytes that the caller has made safe.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write the output") {
            Err(error) if is_closed_pipe(&error) && !self.streams => Ok(()),
            written => written,
        }
    }

    pub fn line(self, line: impl Display) -> Result<()> {
        self.write(format!("{}\n", text::escape(&line.to_string())).as_bytes())
    }

    /// Prints one object a line.
    pub fn json<T: Serialize>(self, rows: impl IntoIterator<Item = T>) -> Result<()> {
        let mut lines = String::new();
        for row in rows {
            let line = serde_json::to_string(&row)?;
            lines += &if self.is_terminal { escape_json(&line) } else { line };
            lines.push('\n');
        }
        self.write(lines.as_bytes())
    }

    /// Prints rows in columns, under their titles.
    pub fn table<const N: usize>(self, columns: [(&str, Align); N], rows: &[[String; N]]) -> Result<()> {
        let titles = columns.map(|(title, _)| title.to_owned());
        let rows =
            || std::iter::once(&titles).chain(rows).map(|row| row.each_ref().map(|cell| text::escape(cell)));
        let widths = rows()
            .fold([0; N], |widths, row| std::array::from_fn(|at| widths[at].max(text::width(&row[at]))));
        let mut lines = String::new();
        for (index, row) in rows().enumerate() {
            let cells: [String; N] = std::array::from_fn(|at| {
                let padding = " ".repeat(widths[at] - text::width(&row[at]));
                if columns[at].1 == Align::Left {
                    format!("{}{padding}", row[at])
                } else {
                    padding + &row[at]
                }
            });
            self.paint(if index == 0 { BOLD } else { Style::new() }, cells.join("  ").trim_end(), &mut lines);
            lines.push('\n');
        }
        self.write(lines.as_bytes())
    }

    /// Appends safe text, in a style if stdout takes styles.
    pub fn paint(self, style: Style, text: &str, out: &mut String) {
        let style = if self.has_colour { style } else { Style::new() };
        // Writing to a `String` cannot fail.
        let _ = write!(out, "{style}{text}{style:#}");
    }
}
