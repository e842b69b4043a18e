//! The record stream: a window on one or more topics, oldest at the top, that pages both ways and
//! follows live. A search is the same stream with a query.
//!
//! This file has what the user does to it, `feed` what the cluster does, and `view` how it looks.

mod branch;
mod columns;
mod commit;
mod ends;
mod feed;
mod marks;
mod mend;
mod sheet;
mod status;
mod table;
mod view;
mod window;

use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;

pub use self::commit::Commit;
use self::feed::{Feed, Report};
use self::marks::Marks;
use self::mend::Mending;
pub use self::sheet::{Sheet, TableNews, Wish};
use self::table::Table;
pub use self::window::{Capacity, Window};
use super::request::{Effects, Side, Slot};
use super::widgets::{ListCursor, Move};
use crate::codec::Decoder;
use crate::engine::{Edge, Source};
use crate::query::{Field, Query};
use crate::record::{Position, Record};
use crate::time::Point;

/// Previews that follow each other within this many milliseconds are a cursor passing through.
const PASSING_THROUGH: i64 = 200;
const PREVIEW_DELAY: Duration = Duration::from_millis(80);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
enum Selection {
    /// The newest row, whichever that is.
    #[default]
    Following,
    /// The first record at or after the place jumped to, once it arrives.
    Seeking,
    At(Position),
}

#[derive(Default)]
pub struct Stream {
    source: Source,
    capacity: Capacity,
    window: Window,
    /// Where the stream was opened, until the window has its boundaries.
    opening: Option<Point>,
    opened_at: i64,
    /// By side.
    feeds: [Feed; 2],
    report: Report,
    mending: Mending,
    selection: Selection,
    /// The selection's row, kept in step with the window.
    cursor: ListCursor,
    /// Following is paused only for as long as a record is being read.
    held: bool,
    /// What this is, if a record led to it.
    caption: Option<String>,
    /// Set while it shows a partition for a group's sake.
    commit: Option<Commit>,
    /// The names of the places that led here.
    crumbs: Vec<String>,
    /// They last for as long as the same topics are open.
    marks: Marks,
    /// Set while it shows the last record of each key.
    table: Option<Table>,
    /// Of every topic, open or not.
    columns: Vec<(Arc<str>, Field)>,
}

impl Stream {
    pub fn with_capacity(capacity: Capacity) -> Self {
        Self { capacity, ..Self::default() }
    }

    /// A closed stream, with what outlasts the opening of another.
    fn blank(&self) -> Self {
        Self { columns: self.columns.clone(), ..Self::with_capacity(self.capacity) }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Nothing is read again, so only its spelling may change.
    pub fn query_mut(&mut self) -> &mut Query {
        &mut self.source.query
    }

    /// The topics that the source's names and globs stand for.
    pub fn topics(&self) -> Vec<Arc<str>> {
        let mut topics: Vec<_> =
            self.window.boundary(Side::Newer).keys().map(|partition| &partition.topic).collect();
        topics.dedup();
        if topics.is_empty() {
            return self.source.topics.iter().map(|name| name.as_str().into()).collect();
        }
        topics.into_iter().cloned().collect()
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    pub fn is_open(&self) -> bool {
        !self.source.topics.is_empty()
    }

    pub fn is_search(&self) -> bool {
        !self.source.query.is_empty()
    }

    pub fn is_following(&self) -> bool {
        self.selection == Selection::Following
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.selection, Selection::At(_))
    }

    pub fn selected(&self) -> Option<&Record> {
        self.window.get(self.cursor.index)
    }

    /// The selected record and those before it, the newest first; and whether those are all that there are.
    pub fn up_to_selected(&self) -> (Vec<&Record>, bool) {
        let mut records: Vec<_> = self.window.iter().take(self.cursor.index + 1).collect();
        records.reverse();
        (records, self.feed(Side::Older) == Feed::Ended && self.report.gaps.is_empty())
    }

    /// The topic and its newest record's time, while that record is known to be the last one written.
    pub fn last_write(&self) -> Option<(&str, i64)> {
        let ([topic], None) = (&self.source.topics[..], &self.source.partitions) else { return None };
        let is_whole = !self.is_search() && !self.is_table() && self.report.troubles().next().is_none();
        let newest = self.window.get(self.window.len().checked_sub(1)?)?;
        Some((topic.as_str(), newest.timestamp?))
            .filter(|_| is_whole && self.feed(Side::Newer) == Feed::Tailing)
    }

    pub fn open(&mut self, source: Source, at: Point, effects: &mut Effects) {
        self.open_after(Duration::ZERO, source, at, effects);
    }

    /// Opens at once after a rest, and otherwise only if no other preview follows.
    pub fn preview(&mut self, source: Source, effects: &mut Effects) {
        let passing = effects.clock.now - self.opened_at < PASSING_THROUGH;
        self.open_after(if passing { PREVIEW_DELAY } else { Duration::ZERO }, source, Point::End, effects);
    }

    pub fn reopen(&mut self, at: Point, effects: &mut Effects) {
        self.open(self.source.clone(), at, effects);
    }

    /// A search starts again, since what matches depends on the decoder.
    pub fn decode_with(&mut self, decoder: &Decoder, effects: &mut Effects) {
        if self.source.decoder != *decoder {
            self.source.decoder = decoder.clone();
            if self.is_search() {
                self.reopen(Point::End, effects);
            }
        }
    }

    fn open_after(&mut self, delay: Duration, source: Source, at: Point, effects: &mut Effects) {
        if self.is_table() && at == Point::End && source.topics == self.source.topics {
            return self.open_table(source, effects);
        }
        let opened_at = effects.clock.now;
        let is_same_search = self.is_search()
            && source.topics == self.source.topics
            && source.query.source() == self.source.query.source();
        let caption = self.caption.take().filter(|_| is_same_search);
        let is_same_place =
            source.topics == self.source.topics && source.partitions == self.source.partitions;
        let commit = self.commit.take().filter(|_| is_same_place);
        let marks = if source.topics == self.source.topics {
            std::mem::take(&mut self.marks)
        } else {
            Marks::default()
        };
        *self = Self { source, opening: Some(at), opened_at, caption, commit, marks, ..self.blank() };
        let (side, other) =
            if at == Point::End { (Side::Older, Side::Newer) } else { (Side::Newer, Side::Older) };
        if side == Side::Newer {
            self.selection = Selection::Seeking;
            // A little of what came before stays in sight.
            self.cursor.above = 2;
        }
        effects.stop(Slot::Stream(other));
        self.start_paging(side, Edge::At(at), delay, effects);
    }

    /// Goes to the newest record and stays with it.
    pub fn follow(&mut self, effects: &mut Effects) {
        if self.is_table() {
            return;
        }
        if self.feed(Side::Newer) == Feed::Tailing || self.opening == Some(Point::End) {
            self.held = false;
            self.selection = Selection::Following;
            self.relocate();
        } else if self.is_open() {
            self.reopen(Point::End, effects);
        }
    }

    /// Stays on the selected record.
    pub fn pause(&mut self) {
        self.held = false;
        if let Some(record) = self.selected() {
            self.selection = Selection::At(record.position());
        }
    }

    /// While `reading`, new records do not take the selection away; afterwards following resumes.
    pub fn hold(&mut self, reading: bool, effects: &mut Effects) {
        if reading && self.is_following() && !self.window.is_empty() {
            self.pause();
            self.held = true;
        } else if !reading && self.held {
            // Reading the topic again would throw a search's results away.
            if self.is_search() && self.feed(Side::Newer) != Feed::Tailing {
                self.pause();
            } else {
                self.follow(effects);
            }
        }
    }

    pub fn go(&mut self, movement: Move, area: Rect, effects: &mut Effects) {
        // Starting from the other end would throw away what a running search has found.
        let is_searching = self.is_search() && self.feed(Side::Older) == Feed::Reading;
        let has_older = self.feed(Side::Older) != Feed::Ended && !is_searching;
        match movement {
            _ if !self.is_open() => return,
            _ if self.is_table() => {}
            Move::Bottom => return self.follow(effects),
            Move::Top if has_older => return self.reopen(Point::Start, effects),
            _ => {}
        }
        let movement = match movement {
            // The first row is the headings.
            Move::Click(0) => return,
            Move::Click(row) => Move::Click(row - 1),
            other => other,
        };
        if self.is_table() {
            return self.go_in_table(movement, area);
        }
        let downwards = matches!(movement, Move::Down | Move::PageDown | Move::Scroll(1..));
        let before = self.cursor.index;
        self.cursor.apply(movement, self.window.len(), self.list_height(area));
        self.pause();
        let side = if downwards { Side::Newer } else { Side::Older };
        // A search that was cancelled goes on only when the user pushes against its end.
        let pushed = self.cursor.index == before && !matches!(movement, Move::Click(_));
        if pushed && self.feed(side) == Feed::Cancelled {
            self.feeds[side as usize] = Feed::Idle;
        }
        if downwards && self.cursor.index + 1 >= self.window.len() && self.feed(side) == Feed::Tailing {
            self.follow(effects);
        }
        self.fill(side, effects);
    }

    /// Cancels a search that is running, and says whether there was one.
    pub fn cancel(&mut self, effects: &mut Effects) -> bool {
        let running = self.is_search() && self.feeds.contains(&Feed::Reading);
        for side in [Side::Older, Side::Newer] {
            if running && self.feed(side) == Feed::Reading {
                self.feeds[side as usize] = Feed::Cancelled;
                effects.stop(Slot::Stream(side));
            }
        }
        running
    }

    /// Finds the selection's row again after the window has changed.
    fn relocate(&mut self) {
        let last = self.window.len().saturating_sub(1);
        match &self.selection {
            Selection::Following => self.cursor = ListCursor { index: last, above: usize::MAX },
            Selection::Seeking => self.cursor.index = last,
            Selection::At(position) => {
                // An early row can go missing until its turn comes; the nearest row stands in for it.
                let nearest = if self.cursor.index * 2 < last { 0 } else { last };
                self.cursor.index = self.window.index_of(position).unwrap_or(nearest);
            }
        }
    }
}
