//! Setting a stream aside for another, and taking it up again where it stood.

use std::time::Duration;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::feed::Feed;
use super::{Capacity, Stream};
use crate::engine::Source;
use crate::text;
use crate::time::Point;
use crate::tui::keys::{self, Action};
use crate::tui::request::{Effects, Side, Slot};
use crate::tui::widgets::Canvas;

impl Stream {
    /// Opens `source`, and returns what was showing, which has lost its jobs but not its rows.
    pub fn branch(&mut self, source: Source, at: Point, caption: String, effects: &mut Effects) -> Self {
        self.pause();
        let left = std::mem::replace(self, self.blank());
        self.open(source, at, effects);
        self.caption = Some(caption);
        left
    }

    /// Takes up a stream that was set aside. What it was reading, it reads on from its boundaries.
    pub fn return_to(&mut self, left: Self, effects: &mut Effects) {
        let Self { crumbs, columns, .. } = std::mem::take(self);
        *self = Self { crumbs, columns, ..left };
        for side in [Side::Older, Side::Newer] {
            effects.stop(Slot::Stream(side));
            match self.feed(side) {
                Feed::Reading | Feed::Tailing => self.restart(side, Duration::ZERO, effects),
                Feed::Parked => self.feeds[side as usize] = Feed::Idle,
                Feed::Idle | Feed::Cancelled | Feed::Ended => {}
            }
        }
    }

    /// Makes a stream that is set aside drop the rows furthest from its selection.
    pub fn shrink(&mut self, bytes: usize) {
        // A table's sheet is small, and only whole does it fit its counts.
        if !self.is_table() {
            self.trim(Capacity { bytes, ..self.capacity });
        }
    }

    /// Whether this is what a record led to, rather than something that the user has asked for since.
    pub fn is_branch(&self) -> bool {
        self.caption.is_some()
    }

    /// Puts the selection halfway down `area`.
    pub fn centre(&mut self, area: Rect) {
        self.cursor.above = self.list_height(area).saturating_sub(1) / 2;
    }

    pub fn name(&self) -> String {
        let topics = self.source.topics.join(", ");
        match &self.caption {
            Some(caption) => caption.clone(),
            None if self.is_table() => format!("{topics}, latest"),
            None if self.is_search() => format!("{topics} / {}", self.source.query.source()),
            None => topics,
        }
    }

    /// Names the places behind this one, the earliest first.
    pub fn set_crumbs(&mut self, crumbs: Vec<String>) {
        self.crumbs = crumbs;
    }

    /// One row: the way here, of which the start gives way first.
    pub(super) fn draw_crumbs(&self, canvas: &mut Canvas) {
        const CRUMB_CELLS: usize = 24;
        let theme = canvas.theme;
        let mut back = format!("{} back", keys::label(Action::Back));
        if self.source.key_home.is_some() && self.name().starts_with("key ") {
            back = format!("{} diff  {back}", keys::label(Action::Diff));
        }
        let back = if self.is_branch() { vec![Span::styled(back, theme.muted)] } else { Vec::new() };
        let room = canvas.right(0, back).saturating_sub(2);
        let mut spans = vec![Span::styled(text::escape(&self.name()).into_owned(), theme.accent)];
        for crumb in self.crumbs.iter().rev() {
            let crumb = format!("{} › ", text::truncate(&text::escape(crumb), CRUMB_CELLS));
            let fits = spans.iter().map(Span::width).sum::<usize>() + text::width(&crumb) + 4 <= room;
            spans.insert(0, Span::styled(if fits { crumb } else { "… › ".into() }, theme.muted));
            if !fits {
                break;
            }
        }
        canvas.put(0, 1, room, spans);
    }
}
