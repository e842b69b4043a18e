//! Reading again, unasked, what an outage kept from the stream.

use std::time::Duration;

use super::feed::{Feed, Report};
use super::{Stream, Window};
use crate::engine::{Cursors, Edge, Failure, FailureKind, Gap};
use crate::record::Partition;
use crate::time::Point;
use crate::tui::request::{Effects, Side};

/// The wait between two tries doubles, since a leader that gives offsets may still give no records.
const FIRST_WAIT_MS: i64 = 2_000;
const LONGEST_WAIT_MS: i64 = 600_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Mending {
    /// The earliest time for the next try, and how long after the last one that is.
    due: i64,
    wait: i64,
    /// Set while the newer side's job only finds where the selection's time lies in each partition.
    pub is_placing: bool,
}

fn may_pass(failure: &Failure) -> bool {
    failure.kind == FailureKind::Unreachable
}

impl Stream {
    /// Reads again if a partition that was out of reach `is_back`. The selection stays where it is.
    pub fn recover(&mut self, is_back: impl Fn(&Partition) -> bool, effects: &mut Effects) {
        // A table's own job reads again when a partition that it never reached returns.
        let is_owed = |gap: &Gap| may_pass(&gap.failure) && (gap.offsets.is_some() || !self.is_table());
        let is_mendable = self.report.gaps.values().any(|gap| is_owed(gap) && is_back(&gap.partition))
            || (self.table.as_ref().and_then(|table| table.failure.as_ref())).is_some_and(may_pass);
        let is_busy = self.feeds.iter().any(|feed| matches!(feed, Feed::Reading | Feed::Cancelled));
        let Mending { due, wait, .. } = self.mending;
        if !is_mendable || is_busy || effects.clock.now < due {
            return;
        }
        let selected = self.selected().filter(|_| self.is_paused() && !self.is_table());
        let place = selected.map(|record| record.timestamp.map_or(Point::End, Point::Time));
        match place {
            Some(place) => self.start_paging(Side::Newer, Edge::At(place), Duration::ZERO, effects),
            None if self.is_table() => {
                self.report.gaps.clear();
                self.read_table(effects);
            }
            None => self.reopen(Point::End, effects),
        }
        let wait = (wait * 2).clamp(FIRST_WAIT_MS, LONGEST_WAIT_MS);
        self.mending = Mending { due: effects.clock.now + wait, wait, is_placing: place.is_some() };
    }

    /// Reads outwards from the selected row anew. The partitions that were lacking join at `places`.
    pub(super) fn read_around_selection(&mut self, mut places: Cursors, effects: &mut Effects) {
        if self.is_following() {
            return self.reopen(Point::End, effects);
        }
        let Report { held_back, mut gaps, .. } = std::mem::take(&mut self.report);
        places.retain(|partition, _| gaps.get(partition).is_some_and(|gap| may_pass(&gap.failure)));
        gaps.retain(|_, gap| !may_pass(&gap.failure));
        self.report = Report { held_back, gaps, ..Report::default() };
        self.window = Window::around(std::mem::take(&mut self.window), self.cursor.index, places);
        self.relocate();
        for side in [Side::Older, Side::Newer] {
            self.restart(side, Duration::ZERO, effects);
        }
    }
}
