//! Diffs: a key's history as changes, and two records side by side. A sign marks every difference.

mod fields;
mod lines;

use std::time::{Duration, Instant};

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use self::lines::{Cell, MOST_BYTES, Mark};
use super::widgets::{Canvas, Move};
use crate::codec::Decoder;
use crate::record::Record;
use crate::text;
use crate::time::Clock;

/// After this long, what is left is compared coarsely.
const PATIENCE: Duration = Duration::from_millis(250);
const MOST_RECORDS: usize = 200;

pub struct Diff {
    title: String,
    detail: String,
    /// Each has one cell, or one for each side.
    rows: Vec<Vec<Cell>>,
    label_width: usize,
    top: usize,
}

fn heading(record: &Record, clock: &Clock) -> Cell {
    let text = record.timestamp.map(|ms| clock.recent(ms)).unwrap_or_default();
    Cell { mark: Mark::Heading, label: lines::clip(&record.position().to_string()), text }
}

impl Diff {
    /// `records` are of one key, the newest first. `is_whole` if none is known to come before them.
    pub fn history(
        name: &str,
        records: &[&Record],
        is_whole: bool,
        decoder: &Decoder,
        clock: &Clock,
    ) -> Self {
        let (deadline, mut bytes, mut rows) = (Instant::now() + PATIENCE, 0, Vec::new());
        for (index, record) in records.iter().enumerate() {
            if index == MOST_RECORDS || bytes > 2 * MOST_BYTES {
                rows.push(vec![Cell::note("Select an earlier record to see the changes before these.")]);
                break;
            }
            bytes += record.footprint();
            rows.push(vec![heading(record, clock)]);
            // Another topic may use the same key for something else.
            let old = records[index + 1..].iter().find(|old| old.partition.topic == record.partition.topic);
            if old.is_none() && !is_whole {
                rows.push(vec![Cell::note("the earliest that is loaded; there may be more before it")]);
            }
            let changes =
                fields::between(old.map(|old| old.view()).as_ref(), &record.view(), decoder, deadline);
            rows.extend(changes.into_iter().map(|cell| vec![cell]));
        }
        let labels = rows.iter().flatten().filter(|cell| cell.mark != Mark::Heading);
        let label_width = labels.map(|cell| text::width(&cell.label) + 2).max().unwrap_or(0);
        Self { title: format!("Changes to {name}"), detail: "newest first".into(), rows, label_width, top: 0 }
    }

    /// The earlier one is on the left.
    pub fn pair(mut records: [&Record; 2], decoder: &Decoder, clock: &Clock) -> Self {
        if records[0].partition != records[1].partition {
            records.sort_by_key(|record| record.timestamp);
        }
        let mut rows = vec![records.map(|record| heading(record, clock)).into()];
        rows.extend(lines::side_by_side(
            [&records[0].view(), &records[1].view()],
            decoder,
            Instant::now() + PATIENCE,
        ));
        let differs = |cell: &Cell| matches!(cell.mark, Mark::Added | Mark::Removed | Mark::Changed);
        let changed = rows.iter().filter(|row: &&Vec<Cell>| row.iter().any(differs)).count();
        let detail = text::counted(changed as i64, "changed line");
        Self { title: "Side by side".into(), detail, rows, label_width: 0, top: 0 }
    }

    pub fn scroll(&mut self, movement: Move, area: Rect) {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let page = self.fitting(self.rows[self.top..].iter(), width, height).saturating_sub(1).max(1);
        let last = self.rows.len().saturating_sub(self.fitting(self.rows.iter().rev(), width, height).max(1));
        self.top = self.top.saturating_add_signed(movement.rows(page as isize)).min(last);
    }

    /// How many of `rows` fit whole.
    fn fitting<'a>(&self, rows: impl Iterator<Item = &'a Vec<Cell>>, width: usize, height: usize) -> usize {
        let mut used = 0;
        rows.take_while(|row| {
            used += row.iter().map(|cell| self.wrapped(cell, width / row.len()).1.len()).max().unwrap_or(1);
            used <= height
        })
        .count()
    }

    /// The room for a cell's label, and its text in lines, within a column of `width`.
    fn wrapped(&self, cell: &Cell, width: usize) -> (usize, Vec<String>) {
        let indent = match cell.mark {
            Mark::Heading => return (0, vec![cell.text.clone()]),
            Mark::Note => 0,
            _ => self.label_width.min(width * 2 / 5),
        };
        let (room, mut used, mut lines) = (width.saturating_sub(indent + 4), 0, vec![String::new()]);
        for grapheme in cell.text.graphemes(true) {
            used += text::width(grapheme);
            match lines.last_mut() {
                Some(line) if used <= room => line.push_str(grapheme),
                _ => {
                    used = text::width(grapheme);
                    lines.push(grapheme.into());
                }
            }
        }
        (indent, lines)
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        canvas.title(&text::escape(&self.title), vec![Span::styled(&self.detail, theme.muted)]);
        let (mut y, mut end) = (0, self.top);
        while let Some(row) = self.rows.get(end).filter(|_| y < canvas.height()) {
            let width = canvas.width() / row.len();
            let cells = row.iter().enumerate();
            let height =
                cells.map(|(side, cell)| self.draw_cell(canvas, cell, (side * width, y), width)).max();
            let below = y + height.unwrap_or(1);
            for y in (y..below).filter(|_| row.len() > 1) {
                canvas.put(y, width - 1, 1, vec![Span::styled("│", theme.border)]);
            }
            (y, end) = (below, end + 1);
        }
        canvas.scrollbar(&(self.top..end), self.rows.len());
    }

    /// Returns the rows that it took.
    fn draw_cell(&self, canvas: &mut Canvas, cell: &Cell, (x, y): (usize, usize), width: usize) -> usize {
        let theme = canvas.theme;
        let (sign, style) = match cell.mark {
            Mark::Heading => {
                let text = Span::styled(format!("  {} ", cell.text), theme.muted);
                let rule = "─".repeat(width.saturating_sub(2 + text::width(&cell.label) + text.width()));
                let spans =
                    vec![Span::styled(&cell.label, theme.strong), text, Span::styled(rule, theme.border)];
                canvas.put(y, x + 1, width.saturating_sub(2), spans);
                return 1;
            }
            Mark::Same => (" ", theme.text),
            Mark::Note => (" ", theme.muted),
            Mark::Added => ("+", theme.good),
            Mark::Removed => ("-", theme.bad),
            Mark::Changed => ("~", theme.warning),
        };
        let (indent, lines) = self.wrapped(cell, width);
        canvas.put(y, x + 1, 1, vec![Span::styled(sign, style.bold())]);
        canvas.put(y, x + 3, indent.saturating_sub(2), vec![Span::styled(&cell.label, theme.name)]);
        for (row, line) in lines.iter().enumerate() {
            canvas.put(
                y + row,
                x + 3 + indent,
                width.saturating_sub(indent + 4),
                vec![Span::styled(line, style)],
            );
        }
        lines.len()
    }
}
