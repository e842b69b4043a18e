//! The selected record in full: its time, key and headers, then its value as foldable JSON, text
//! or hex.

mod document;
mod hits;
mod spot;
mod view;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use ratatui::layout::Rect;
use regex::{Regex, RegexBuilder};

use self::document::{Document, Row};
pub use self::spot::Spot;
use super::keys::{self, Action, Context};
use super::request::Effects;
use super::widgets::ListCursor;
use crate::codec::{Decoder, Format, Part};
use crate::record::Record;
use crate::time::Clock;

#[derive(Default)]
pub struct Detail {
    record: Option<Record>,
    decoder: Decoder,
    shows_hex: bool,
    width: usize,
    /// Made on first use, since a live stream replaces the record far more often than it is drawn.
    document: OnceCell<Document>,
    rows: OnceCell<Vec<Row>>,
    folded: BTreeSet<usize>,
    cursor: ListCursor,
    sought: Option<Regex>,
}

impl Detail {
    pub fn show(&mut self, record: Option<&Record>, decoder: &Decoder, area: Rect) {
        let position = |record: Option<&Record>| record.map(Record::position);
        if position(record) != position(self.record.as_ref()) || *decoder != self.decoder {
            (self.record, self.decoder) = (record.cloned(), decoder.clone());
            self.start_over();
        }
        let width = usize::from(area.width).saturating_sub(2);
        if width != self.width {
            self.width = width;
            self.document.take();
            self.rows.take();
            self.cursor = ListCursor::default();
        }
    }

    /// A schema has come, or has failed to.
    pub fn decode_again(&mut self) {
        if self.document.get().is_some_and(|document| document.has_problem) {
            self.start_over();
        }
    }

    pub fn switch_hex(&mut self) {
        self.shows_hex = !self.shows_hex;
        self.start_over();
    }

    /// Gives up the record, with its cursor and folds but not its costly layout.
    pub fn set_aside(&mut self) -> Self {
        self.lay_out_again();
        std::mem::replace(self, Self { shows_hex: self.shows_hex, ..Self::default() })
    }

    pub fn lay_out_again(&mut self) {
        // A schema that comes meanwhile would leave the cursor on a row that is gone.
        self.decode_again();
        (self.document, self.rows) = Default::default();
    }

    fn start_over(&mut self) {
        (self.document, self.rows, self.folded, self.cursor) = Default::default();
    }

    fn laid_out(&self, clock: &Clock) -> Option<(&Document, &[Row])> {
        let record = self.record.as_ref()?.view();
        let document = self.document.get_or_init(|| {
            let hex = || {
                [Part::Key, Part::Value]
                    .into_iter()
                    .fold(Decoder::default(), |decoder, part| decoder.with_format(part, Some(Format::Hex)))
            };
            Document::new(
                &record,
                &if self.shows_hex { hex() } else { self.decoder.clone() },
                clock,
                self.width,
            )
        });
        Some((document, self.rows.get_or_init(|| document.rows(&self.folded, self.width))))
    }

    pub fn has_row(&self, row: usize, clock: &Clock) -> bool {
        self.laid_out(clock).is_some_and(|(_, rows)| row < rows.len())
    }

    /// Says whether it had a use for the action.
    pub fn act(&mut self, action: Action, area: Rect, effects: &mut Effects) -> bool {
        let Some((document, rows)) = self.laid_out(&effects.clock) else { return false };
        let (len, line) = (rows.len(), rows[self.cursor.index].line);
        let opens = document.lines[line].closed_by.is_some();
        let enclosing = document.enclosing(line).next();
        let mut folded = self.folded.clone();
        let target = match action {
            Action::Move(movement) => {
                self.cursor.apply(movement, len, area.height.into());
                return true;
            }
            Action::NextHit | Action::PreviousHit => {
                self.go_to_hit(action, rows[self.cursor.index].range.clone(), area, effects);
                return true;
            }
            Action::Toggle | Action::Right if folded.remove(&line) => line,
            Action::Right => line,
            Action::Toggle | Action::Left if opens && folded.insert(line) => line,
            Action::Toggle => enclosing.inspect(|&outer| _ = folded.insert(outer)).unwrap_or(line),
            Action::Left => enclosing.unwrap_or(line),
            Action::FoldAll if folded.is_empty() => {
                let is_inner = |&index: &usize| {
                    document.lines[index].depth > 0 && document.lines[index].closed_by.is_some()
                };
                folded.extend((0..document.lines.len()).filter(is_inner));
                document.enclosing(line).filter(is_inner).last().unwrap_or(line)
            }
            Action::FoldAll => {
                folded.clear();
                line
            }
            _ => return false,
        };
        let start = document.lines[target].range().start;
        self.folded = folded;
        self.go_to(start, &effects.clock);
        true
    }

    /// Highlights `text`, and goes to it. Lower case matches any case.
    pub fn find(&mut self, text: &str, area: Rect, effects: &mut Effects) -> Result<(), String> {
        let any_case = !text.contains(char::is_uppercase);
        let pattern = RegexBuilder::new(&regex::escape(text)).case_insensitive(any_case).build();
        self.sought =
            Some(pattern.map_err(|_| "That is too long to look for.")?).filter(|_| !text.is_empty());
        if self.sought.is_some() {
            self.go_to_hit(Action::NextHit, 0..0, area, effects);
        }
        Ok(())
    }

    /// Says whether there was a find to forget.
    pub fn forget_find(&mut self) -> bool {
        self.sought.take().is_some()
    }

    /// Goes to the first hit after the text `from`, or the last before it, around the ends.
    fn go_to_hit(&mut self, action: Action, from: std::ops::Range<usize>, area: Rect, effects: &mut Effects) {
        let (Some((document, _)), Some(sought)) = (self.laid_out(&effects.clock), &self.sought) else {
            return effects
                .hint(format!("{} finds text in the record", keys::label_in(Context::Detail, Action::Find)));
        };
        let hits: Vec<_> = sought.find_iter(&document.text).map(|hit| hit.start()).collect();
        if hits.is_empty() {
            return effects.problem("Not found in this record");
        }
        let index = match action {
            Action::NextHit => hits.partition_point(|&hit| hit < from.end),
            _ => hits.partition_point(|&hit| hit < from.start) + hits.len() - 1,
        } % hits.len();
        let line = document.lines.partition_point(|line| line.end < hits[index]);
        let hiding: Vec<_> = document.enclosing(line).collect();
        self.folded.retain(|fold| !hiding.contains(fold));
        let height = usize::from(area.height);
        let before = self.cursor;
        let len = self.go_to(hits[index], &effects.clock);
        let visible = before.visible(len, height);
        let is_in_sight = visible.contains(&self.cursor.index);
        self.cursor.above = if is_in_sight { self.cursor.index - visible.start } else { height / 2 };
        effects.hint(format!("{} of {}", index + 1, hits.len()));
    }

    /// Lays the rows out anew, puts the cursor on a place in the text, and returns their number.
    fn go_to(&mut self, place: usize, clock: &Clock) -> usize {
        self.rows.take();
        let rows = self.laid_out(clock).map_or(&[][..], |(_, rows)| rows);
        let (len, index) =
            (rows.len(), rows.partition_point(|row| row.range.start <= place).saturating_sub(1));
        self.cursor =
            ListCursor { index, above: (self.cursor.above + index).saturating_sub(self.cursor.index) };
        len
    }
}
