//! How each end of the window is supplied: by pages, or at the newer end by the tail.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Capacity, Selection, Stream, Window};
use crate::engine::{
    Coverage, Cursors, Edge, Ending, Failure, Gap, Isolation, Live, PageSize, Progress, Step,
};
use crate::record::Partition;
use crate::time::Point;
use crate::tui::request::{Effects, Flow, Job, Paging, Request, Side, Slot};

const BROWSE_PAGE: PageSize = PageSize { records: 300, bytes: 4 << 20 };
const SEARCH_PAGE: PageSize = PageSize { records: 5_000, bytes: 16 << 20 };

/// The next page is asked for when the selection is this close to an end.
const LOOKAHEAD_ROWS: usize = 120;

const RETRY_DELAY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Feed {
    /// No job; a new one would start at the window's boundary.
    #[default]
    Idle,
    Reading,
    /// The job is waiting between two pages.
    Parked,
    Cancelled,
    /// Nothing is older.
    Ended,
    Tailing,
}

/// How much has been read, and what could not be.
#[derive(Default)]
pub(super) struct Report {
    /// Of each side's latest plan.
    pub progress: [Progress; 2],
    /// By earlier plans and by the tail.
    pub scanned_otherwise: u64,
    /// Of those, the records that did not decode, and the ones for which the registry is to blame.
    pub undecoded_otherwise: u64,
    pub unresolved_otherwise: u64,
    pub held_back: u64,
    /// What is missing from the window: the first gap of each partition.
    pub gaps: BTreeMap<Partition, Gap>,
    /// Partitions that the tail is trying again, with nothing lost.
    pub stalls: BTreeMap<Partition, Gap>,
    /// Why a side's job is being tried again.
    pub failures: [Option<Failure>; 2],
    /// By topic, the sum of its end offsets at the latest sample.
    pub ends: BTreeMap<Arc<str>, i64>,
    /// Whether rows have been dropped to make room.
    pub trimmed: bool,
}

impl Report {
    /// A plan that reads on has only the rest to cover, so what it leaves out counts as done.
    fn advance(&mut self, side: Side, plan: Progress) {
        let progress = &mut self.progress[side as usize];
        let done = progress.total.saturating_sub(plan.total);
        *progress = Progress { covered: plan.covered + done, total: plan.total + done, ..plan };
    }

    pub fn troubles(&self) -> impl Iterator<Item = &Gap> {
        self.gaps
            .values()
            .chain(self.stalls.values().filter(|stall| !self.gaps.contains_key(&stall.partition)))
    }
}

impl Stream {
    pub(super) fn feed(&self, side: Side) -> Feed {
        self.feeds[side as usize]
    }

    /// Whether `flow` brings the first rows, or the end of a search.
    pub fn is_awaited(&self, flow: &Flow) -> bool {
        match flow {
            Flow::Step(step) => self.window.is_empty() && step.records.len() + step.early.len() > 0,
            Flow::PageEnd(_) => self.is_search(),
            Flow::Table(_) => self.window.is_empty(),
            Flow::Planned { .. } | Flow::Live(_) | Flow::Failed(_) => false,
        }
    }

    pub fn receive(&mut self, side: Side, flow: Flow, effects: &mut Effects) {
        self.report.failures[side as usize] = None;
        match flow {
            Flow::Planned { boundary, .. } if side == Side::Newer && self.mending.is_placing => {
                self.read_around_selection(boundary, effects);
            }
            Flow::Planned { boundary, held_back } => self.planned(side, boundary, held_back, effects),
            Flow::Step(step) => self.step(side, step, effects),
            Flow::PageEnd(coverage) => self.page_ended(side, coverage, effects),
            Flow::Live(Live::Records { records, cursors, scanned, undecoded, unresolved }) => {
                self.report.undecoded_otherwise += undecoded;
                self.report.unresolved_otherwise += unresolved;
                self.report.scanned_otherwise += scanned;
                self.window.extend(side, records, cursors);
                self.make_room(effects);
            }
            Flow::Live(Live::Gap(gap)) => _ = self.report.gaps.entry(gap.partition.clone()).or_insert(gap),
            Flow::Live(Live::Stalled(gap)) => _ = self.report.stalls.insert(gap.partition.clone(), gap),
            Flow::Live(Live::Resumed(partition)) => _ = self.report.stalls.remove(&partition),
            Flow::Live(Live::Renewed(topic)) => self.renew(&topic, effects),
            Flow::Table(news) => self.receive_table(news),
            Flow::Failed(failure) => {
                self.report.failures[side as usize] = Some(failure);
                self.restart(side, RETRY_DELAY, effects);
            }
        }
    }

    /// Takes a fresher count of the offsets behind open transactions than the plan's.
    pub fn set_held_back(&mut self, offsets: u64) {
        if self.source.isolation == Isolation::Committed && self.source.partitions.is_none() {
            self.report.held_back = offsets;
        }
    }

    fn planned(&mut self, side: Side, boundary: Cursors, held_back: u64, effects: &mut Effects) {
        if self.opening.is_some() || side == Side::Newer {
            self.report.held_back = held_back;
        }
        let Some(opened_at) = self.opening.take() else { return };
        self.window = Window::at(boundary);
        match side {
            Side::Older => self.start_tail(Duration::ZERO, effects),
            Side::Newer if opened_at == Point::Start => self.feeds[Side::Older as usize] = Feed::Ended,
            // What lies before a jump gives it context, but is not worth a search of its own.
            Side::Newer if self.is_search() => {}
            Side::Newer => self.restart(Side::Older, Duration::ZERO, effects),
        }
    }

    fn step(&mut self, side: Side, step: Step, effects: &mut Effects) {
        if side == Side::Newer
            && self.selection == Selection::Seeking
            && let Some(first) = step.records.first()
        {
            self.selection = Selection::At(first.position());
        }
        self.report.advance(side, step.progress);
        self.window.extend(side, step.records, step.cursors);
        self.window.set_early(side, step.early);
        self.make_room(effects);
    }

    fn page_ended(&mut self, side: Side, coverage: Coverage, effects: &mut Effects) {
        self.report.advance(side, coverage.progress);
        self.report.gaps.extend(coverage.gaps.into_iter().map(|gap| (gap.partition.clone(), gap)));
        if coverage.ending == Ending::Limited {
            self.feeds[side as usize] = Feed::Parked;
            return self.fill(side, effects);
        }
        self.window.clear_early(side);
        if side == Side::Older {
            self.feeds[side as usize] = Feed::Ended;
        } else {
            if self.selection == Selection::Seeking {
                self.selection = Selection::Following;
            }
            self.start_tail(Duration::ZERO, effects);
        }
        self.relocate();
    }

    /// A side that loses rows loses its job too, since the job reads on from beyond them.
    fn make_room(&mut self, effects: &mut Effects) {
        for side in self.trim(self.capacity) {
            effects.stop(Slot::Stream(side));
        }
    }

    /// Returns the sides whose jobs have to stop.
    pub(super) fn trim(&mut self, capacity: Capacity) -> Vec<Side> {
        self.relocate();
        let mut trimmed = self.window.trim(capacity, self.cursor.index);
        if trimmed.contains(&Side::Newer) {
            self.report.stalls.clear();
        }
        if !trimmed.is_empty() {
            self.report.trimmed = true;
            self.relocate();
        }
        trimmed.retain(|&side| std::mem::take(&mut self.feeds[side as usize]) != Feed::Idle);
        trimmed
    }

    /// Asks for more if the selection is near that end of the settled rows.
    pub(super) fn fill(&mut self, side: Side, effects: &mut Effects) {
        let beyond = match side {
            Side::Older => self.cursor.index,
            Side::Newer => self.window.len().saturating_sub(self.cursor.index + 1),
        };
        match self.feed(side) {
            _ if beyond >= LOOKAHEAD_ROWS + self.window.early_len(side) => {}
            Feed::Parked => {
                self.feeds[side as usize] = Feed::Reading;
                effects.requests.push(Request::NextPage(Slot::Stream(side)));
            }
            Feed::Idle if self.opening.is_none_or(|at| (at == Point::End) == (side == Side::Older)) => {
                self.restart(side, Duration::ZERO, effects);
            }
            _ => {}
        }
    }

    /// Starts a side's job anew from where the window stands.
    pub(super) fn restart(&mut self, side: Side, delay: Duration, effects: &mut Effects) {
        if self.feed(side) == Feed::Tailing {
            return self.start_tail(delay, effects);
        }
        let from = self.opening.map_or_else(|| Edge::Cursors(self.window.boundary(side).clone()), Edge::At);
        self.start_paging(side, from, delay, effects);
    }

    pub(super) fn start_paging(&mut self, side: Side, from: Edge, delay: Duration, effects: &mut Effects) {
        let page = if self.is_search() { SEARCH_PAGE } else { BROWSE_PAGE };
        // A page must not push the one before it out of the window.
        let page = PageSize { records: page.records.min(self.capacity.rows.div_ceil(4)), ..page };
        let (report, take) = (&mut self.report, std::mem::take::<u64>);
        let earlier = &mut report.progress[side as usize];
        report.scanned_otherwise += take(&mut earlier.scanned);
        report.undecoded_otherwise += take(&mut earlier.undecoded);
        report.unresolved_otherwise += take(&mut earlier.unresolved);
        self.feeds[side as usize] = Feed::Reading;
        self.mending.is_placing &= side == Side::Older;
        effects.start(Job::Page(Paging { source: self.source.clone(), side, from, size: page, delay }));
    }

    fn start_tail(&mut self, delay: Duration, effects: &mut Effects) {
        if self.is_table() {
            return self.read_table(effects);
        }
        self.feeds[Side::Newer as usize] = Feed::Tailing;
        self.report.stalls.clear();
        let from = self.window.boundary(Side::Newer).clone();
        effects.start(Job::Tail { source: self.source.clone(), from, delay });
    }
}
