//! Tab-separated records, aligned and coloured for a terminal.

use clap::builder::styling::{AnsiColor, Style};

use crate::cli::console::{BOLD, Console, DIM};
use crate::json::{self, Token};
use crate::text;

/// The time, the position and the key; the value and the headers follow unpadded.
const STYLES: [Style; 3] = [DIM, AnsiColor::Magenta.on_default(), AnsiColor::Cyan.on_default()];
/// A longer cell is printed whole, but does not widen its column for the other rows.
const WIDEST: usize = 48;

/// Columns only ever widen, so that a stream's rows line up with the earlier ones.
pub struct Columns {
    console: Console,
    /// Of the padded columns.
    styles: Vec<Style>,
    widths: Vec<usize>,
    /// A line to put above the first rows.
    titles: String,
}

impl Columns {
    pub fn of_records(console: Console) -> Self {
        Self { console, styles: STYLES.into(), widths: vec![0; STYLES.len()], titles: String::new() }
    }

    pub fn titled(console: Console, titles: String) -> Self {
        let padded = titles.matches('\t').count();
        Self { console, styles: vec![Style::new(); padded], widths: vec![0; padded], titles }
    }

    pub fn arrange(&mut self, lines: &str) -> String {
        let titles = if lines.is_empty() { String::new() } else { std::mem::take(&mut self.titles) };
        for line in titles.lines().chain(lines.lines()) {
            for (width, cell) in self.widths.iter_mut().zip(line.split('\t').map(text::width)) {
                if cell <= WIDEST {
                    *width = cell.max(*width);
                }
            }
        }
        let mut out = String::with_capacity(lines.len() * 2);
        if !titles.is_empty() {
            let mut plain = String::new();
            self.row(titles.trim_end(), &mut plain);
            self.console.paint(BOLD, &plain, &mut out);
            out.push('\n');
        }
        for line in lines.lines() {
            self.row(line, &mut out);
            out.push('\n');
        }
        out
    }

    fn row(&self, line: &str, out: &mut String) {
        let mut cells = line.split('\t');
        for ((&style, width), cell) in self.styles.iter().zip(&self.widths).zip(&mut cells) {
            self.console.paint(style, cell, out);
            *out += &" ".repeat(width.saturating_sub(text::width(cell)) + 2);
        }
        self.paint_value(cells.next().unwrap_or_default(), out);
        if let Some(headers) = cells.next() {
            *out += "  ";
            self.console.paint(DIM, headers, out);
        }
    }

    fn paint_value(&self, value: &str, out: &mut String) {
        let is_document = value.starts_with(['{', '[']) && json::is_json(value.as_bytes());
        // Text that only looks like JSON may hold spaces between its tokens, which must stay.
        if !is_document || json::tokens(value).map(|(_, text)| text.len()).sum::<usize>() != value.len() {
            return out.push_str(value);
        }
        for (token, text) in json::tokens(value) {
            let style = match token {
                Token::Key => AnsiColor::Blue.on_default(),
                Token::String => AnsiColor::Green.on_default(),
                Token::Number | Token::Literal => AnsiColor::Yellow.on_default(),
                Token::Open | Token::Close | Token::Comma | Token::Colon => Style::new(),
            };
            self.console.paint(style, text, out);
        }
    }
}
