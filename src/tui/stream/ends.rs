//! What the open topics' end offsets tell a stream that has no tail running.

use std::sync::Arc;

use super::Stream;
use super::feed::Feed;
use crate::time::Point;
use crate::tui::request::{Effects, Side};

impl Stream {
    /// Takes the sum of an open topic's end offsets. Says whether the topic turned out to be another.
    pub fn note_end(&mut self, topic: &Arc<str>, end: i64, effects: &mut Effects) -> bool {
        let has_fallen = self.report.ends.insert(Arc::clone(topic), end).is_some_and(|before| end < before);
        // A tail finds that out by the topic's id.
        let is_renewed = has_fallen && self.feed(Side::Newer) != Feed::Tailing;
        if is_renewed {
            self.renew(topic, effects);
        }
        is_renewed
    }

    /// The old rows and marks would share their offsets with new ones.
    pub(super) fn renew(&mut self, topic: &str, effects: &mut Effects) {
        self.unmark(topic);
        self.reopen(Point::End, effects);
        effects.problem(format!("{topic} was deleted and created again; this is the new topic"));
    }

    /// How many offsets lie past the newest row held, if all of them would be rows.
    pub(super) fn offsets_beyond(&self) -> Option<i64> {
        let is_whole = !self.is_search() && self.source.partitions.is_none() && self.report.gaps.is_empty();
        let ends: Option<i64> = self.topics().iter().map(|topic| self.report.ends.get(topic)).sum();
        let held = self.window.boundary(Side::Newer).values().try_fold(0_i64, |sum, at| sum.checked_add(*at));
        Some(ends? - held?).filter(|&beyond| is_whole && beyond > 0)
    }
}
