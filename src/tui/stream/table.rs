//! The stream as a table: the last record of each key, in the order of the keys.
//!
//! The window then holds a sheet of the table, and the selection stays with its key.

use std::sync::Arc;

use parking_lot::Mutex;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::feed::Feed;
use super::sheet::{Anchor, Sheet, TableNews, Wish};
use super::{Stream, Window};
use crate::engine::{Failure, Source};
use crate::text::{self, counted, grouped};
use crate::time::Point;
use crate::tui::keys::{self, Action};
use crate::tui::request::{Effects, Job, Side, Slot};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, ListCursor, Move, dotted, progress_bar};

/// Another sheet is asked for when the selection is this close to an end of the one at hand.
const LOOKAHEAD_ROWS: usize = 300;

#[derive(Default)]
pub(super) struct Table {
    wish: Arc<Mutex<Wish>>,
    /// The last one, less its records.
    pub sheet: Sheet,
    /// How far the topic has been read, until all of it has.
    reading: Option<f64>,
    /// The rows of a new query have not come yet.
    is_searching: bool,
    pub failure: Option<Failure>,
}

impl Table {
    pub fn state(&self, theme: &Theme, online: bool) -> Span<'static> {
        match () {
            () if self.failure.is_some() => Span::styled("✗ latest by key", theme.bad),
            () if !online => Span::styled("! latest by key, stale", theme.warning),
            () if self.reading.is_some() => Span::styled("latest by key", theme.muted),
            () => Span::styled("● latest by key", theme.good),
        }
    }
}

impl Stream {
    pub fn is_table(&self) -> bool {
        self.table.is_some()
    }

    /// Goes from the records to the table, or back, with the same search.
    pub fn switch_table(&mut self, effects: &mut Effects) {
        if self.table.take().is_some() {
            self.reopen(Point::End, effects);
        } else if self.topics().len() == 1 {
            self.open_table(self.source.clone(), effects);
        } else {
            effects.hint("A table is of one topic; open one");
        }
    }

    /// Another query needs no new reading.
    pub(super) fn open_table(&mut self, source: Source, effects: &mut Effects) {
        let is_new_query = source.query.source() != self.source.query.source()
            && (&source.partitions, source.isolation) == (&self.source.partitions, self.source.isolation);
        let kept = self.table.take().filter(|table| is_new_query && table.failure.is_none());
        let (is_kept, mut table) = (kept.is_some(), kept.unwrap_or_default());
        let (query, decoder, serial) =
            (source.query.clone(), source.decoder.clone(), table.wish.lock().serial + 1);
        *table.wish.lock() = Wish { serial, query, decoder, anchor: Anchor::Top };
        table.is_searching = true;
        let window = Window::at(self.window.boundary(Side::Newer).clone());
        let (marks, feeds) = (std::mem::take(&mut self.marks), [Feed::Ended, Feed::Tailing]);
        *self = Self { source, window, marks, feeds, table: Some(table), ..self.blank() };
        self.selection = super::Selection::Seeking;
        if !is_kept {
            self.read_table(effects);
        }
    }

    pub(super) fn read_table(&mut self, effects: &mut Effects) {
        let Some(table) = &mut self.table else { return };
        (table.reading, table.failure) = (Some(0.0), None);
        effects.stop(Slot::Stream(Side::Older));
        effects.start(Job::Table { source: self.source.clone(), wish: table.wish.clone() });
    }

    pub(super) fn receive_table(&mut self, news: TableNews) {
        let Some(table) = &mut self.table else { return };
        let mut sheet = match news {
            TableNews::Reading(progress) => {
                table.reading = Some(if progress.total == 0 { 0.0 } else { progress.fraction() });
                return;
            }
            TableNews::Failed(failure) => {
                (table.failure, self.window) = (Some(failure), Window::default());
                return;
            }
            TableNews::Sheet(sheet) => *sheet,
        };
        let wish = table.wish.lock();
        if sheet.serial != wish.serial {
            return;
        }
        let records = std::mem::take(&mut sheet.records);
        self.cursor.index = wish.anchor.find(&records, |record| record.view().key.unwrap_or_default());
        drop(wish);
        self.window = Window::at(sheet.ends.clone());
        self.window.extend(Side::Newer, records, [].into());
        self.report.gaps = sheet.gaps.iter().map(|gap| (gap.partition.clone(), gap.clone())).collect();
        (table.sheet, table.reading, table.is_searching) = (sheet, None, false);
        self.anchor_table(None);
    }

    pub(super) fn go_in_table(&mut self, movement: Move, area: Rect) {
        self.cursor.apply(movement, self.window.len(), self.list_height(area));
        let end = match movement {
            Move::Top => Some(Anchor::Top),
            Move::Bottom => Some(Anchor::Bottom),
            _ => None,
        };
        let Some(Table { wish, sheet, .. }) = &self.table else { return };
        let (ListCursor { index, .. }, held) = (self.cursor, self.window.len());
        let wants_more = sheet.first > 0 && index < LOOKAHEAD_ROWS
            || sheet.first + held < sheet.matches && index + LOOKAHEAD_ROWS >= held;
        let wish = wish.clone();
        self.anchor_table(end.filter(|_| wants_more));
        wish.lock().serial += u64::from(wants_more);
    }

    /// Keeps to `end`, or else to the selected key.
    fn anchor_table(&mut self, end: Option<Anchor>) {
        self.pause();
        let key = self.selected().and_then(|record| record.view().key).map(|key| Anchor::Key(key.to_vec()));
        if let (Some(table), Some(anchor)) = (&self.table, end.or(key)) {
            table.wish.lock().anchor = anchor;
        }
    }

    /// Two rows: what the table stands for and how it stands; then its counts.
    pub(super) fn draw_table_status(&self, table: &Table, canvas: &mut Canvas) {
        let (theme, Sheet { matches, tally, gaps, first, .. }) = (canvas.theme, &table.sheet);
        let state = match table.reading {
            _ if table.failure.is_some() => return,
            Some(fraction) => {
                let mut spans = progress_bar(fraction, (canvas.width() / 5).min(24), theme).to_vec();
                spans.push(Span::raw(format!(" {:>2}%", (fraction * 100.0) as u32)));
                spans
            }
            None if table.is_searching => vec![Span::styled("searching", theme.muted)],
            None if !gaps.is_empty() => vec![Span::styled("✗ incomplete", theme.bad)],
            None if tally.unresolved > 0 => vec![Span::styled("✗ the registry failed", theme.bad)],
            None => vec![Span::styled("✓ complete", theme.good)],
        };
        let room = canvas.right(0, state).saturating_sub(2);
        let subject = if self.is_search() {
            vec![
                Span::styled("/ ", theme.accent),
                Span::styled(text::escape(self.source.query.source()), theme.strong),
            ]
        } else {
            vec![Span::styled(format!("{} shows every record", keys::label(Action::Latest)), theme.muted)]
        };
        canvas.put(0, 1, room, subject);
        if table.is_searching {
            return;
        }
        let keys = counted(tally.keys as i64, "key");
        let keys = if self.is_search() { format!("{} of {keys}", grouped(*matches as i64)) } else { keys };
        let count = |count: u64, what, style| {
            (count > 0).then(|| Span::styled(format!("{} {what}", grouped(count as i64)), style))
        };
        let counts = [
            Some(Span::raw(keys)),
            count(tally.undecoded, "not decoded", theme.warning),
            count(tally.deleted, "deleted", theme.muted),
            (*matches > 0).then(|| {
                Span::styled(format!("row {}", grouped((first + self.cursor.index + 1) as i64)), theme.muted)
            }),
        ];
        canvas.line(1, dotted(counts.into_iter().flatten(), theme));
    }

    pub(super) fn draw_empty_table(&self, table: &Table, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let failure = table.failure.as_ref().map(ToString::to_string).or_else(|| self.gap_summary());
        let (headline, advice) = match failure {
            Some(why) => {
                return canvas.offer("✗ No table", theme.bad, &why, &[(Action::Reload, "tries again")]);
            }
            None if table.reading.is_some() => ("Reading…", "Keys appear once the whole topic is read."),
            None if table.is_searching => ("Searching…", ""),
            None if self.is_search() => ("No key's latest record matches", "New matches will appear here."),
            None => ("No key has a value", "New keys will appear here."),
        };
        canvas.message(headline, theme.text, advice);
    }
}
