//! The bookkeeping of a scan, with no I/O: what is unread, who reads what next, and what waits for
//! the sink.
//!
//! Each planned range is a lane. Workers claim spans of it, always read them forward, and hand in
//! pieces. The sink takes pieces in the scan's direction, so a backward scan is one that claims
//! from the far end. A worker may give back the rest of a span at any time, which is how memory
//! stays bounded whatever the size of the records.

use std::collections::BTreeMap;
use std::ops::Range as Span;

use super::{Coverage, Ending, Gap, Plan, Progress};
use crate::engine::Failure;
use crate::record::Partition;

/// Bytes that may wait for the sink before workers hold back.
const BUDGET: usize = 8 << 20;
const MERGE_BUDGET: usize = 20 << 20;
/// A merge needs some of every lane at hand, so each of the first few hundred adds to its budget.
const LANE_BUDGET: usize = 48 << 10;
const MOST_BUDGETED_LANES: usize = 256;
/// Spans with fewer bytes of log than this would waste most of a bulk fetch.
const BULK_SPAN_BYTES: f64 = 512.0 * 1024.0;
/// What a piece costs beside its output.
const PIECE_OVERHEAD: usize = 128;
const FIRST_WINDOW: Span<i64> = 8..1024;
const WINDOW_GROWTH: i64 = 32;
const LARGEST_WINDOW: i64 = 1 << 20;
/// A reader fetches past the end of its span, so sharing a lane pays only with spans this long.
const SHARED_WINDOW: i64 = 1 << 16;
const MOST_SPANS_A_WORKER: usize = 128;

/// Which end of the log comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Oldest,
    Newest,
}

/// What a sink made of a span of offsets.
pub(super) struct Piece<T> {
    pub span: Span<i64>,
    pub output: T,
    pub bytes: usize,
    pub scanned: u64,
    pub matched: u64,
    pub undecoded: u64,
    pub unresolved: u64,
}

impl<T: Default> Piece<T> {
    pub fn empty(span: Span<i64>) -> Self {
        Self { span, output: T::default(), bytes: 0, scanned: 0, matched: 0, undecoded: 0, unresolved: 0 }
    }
}

/// A lane, and the span of it that a worker is to read.
pub(super) struct Claim {
    pub lane: usize,
    pub partition: Partition,
    pub span: Span<i64>,
}

/// What the sink is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    AnyLane,
    Lane(usize),
}

#[derive(Clone, Copy, Default)]
struct Tally {
    offsets: u64,
    bytes: usize,
    matched: u64,
}

struct Lane<T> {
    partition: Partition,
    /// The sink has taken everything on the near side of this.
    cursor: i64,
    /// Where the cursor ends up.
    goal: i64,
    /// Spans that nobody is reading, as start and end.
    unread: BTreeMap<i64, i64>,
    /// By their start.
    pieces: BTreeMap<i64, Piece<T>>,
    readers: usize,
    /// The length of the next claim; 0 before the first.
    window: i64,
    /// All that was read, which tells how dense the lane is.
    seen: Tally,
    /// What the sink has not used up.
    waiting: Tally,
    /// The part of `waiting` that is in the sink's hands.
    taken: Tally,
    /// Lanes with lower numbers are read sooner.
    urgency: i64,
    likely: bool,
}

pub(super) struct Lanes<T> {
    all: Vec<Lane<T>>,
    direction: Direction,
    waiting_bytes: usize,
    gaps: Vec<Gap>,
    pub progress: Progress,
    pub need: Need,
    /// How many more matches the sink wants.
    pub demand: u64,
    /// How many workers are to read. The others wait.
    pub workers: usize,
    /// The most that one worker's client has held unpacked.
    pub backlog: usize,
    /// Whether the sink needs every lane at once, as a merge does.
    pub interleaved: bool,
}

impl<T: Default> Lanes<T> {
    pub fn new(plan: &Plan, direction: Direction) -> Self {
        let lane = |range: &super::Range| {
            let (cursor, goal) = match direction {
                Direction::Oldest => (range.start, range.end),
                Direction::Newest => (range.end, range.start),
            };
            Lane {
                partition: range.partition.clone(),
                cursor,
                goal,
                unread: BTreeMap::from([(range.start, range.end)]),
                pieces: BTreeMap::new(),
                readers: 0,
                window: 0,
                seen: Tally::default(),
                waiting: Tally::default(),
                taken: Tally::default(),
                urgency: i64::MIN,
                likely: plan.likely.contains(&range.partition),
            }
        };
        Self {
            all: plan.ranges.iter().map(lane).collect(),
            direction,
            waiting_bytes: 0,
            gaps: plan.gaps.clone(),
            progress: Progress { total: plan.offsets(), ..Progress::default() },
            need: Need::Nothing,
            demand: u64::MAX,
            workers: 1,
            backlog: 0,
            interleaved: false,
        }
    }

    pub fn is_congested(&self) -> bool {
        self.waiting_bytes >= self.budget()
    }

    /// Whether so much matches, in so many lanes, that only short spans of each fit in memory.
    pub fn is_crowded(&self) -> bool {
        let matching = self.progress.matched as f64 / self.progress.scanned.max(1) as f64;
        self.interleaved && (self.share() as f64) < matching * BULK_SPAN_BYTES
    }

    /// A read that ran to its end has failed if it has gaps, or if the registry failed it.
    pub fn coverage(&self, ending: Ending, mut gaps: Vec<Gap>) -> Coverage {
        gaps.extend_from_slice(&self.gaps);
        gaps.sort_by_key(|gap| (gap.partition.clone(), gap.offsets.as_ref().map(|offsets| offsets.start)));
        gaps.dedup_by(|next, gap| match (&mut gap.offsets, &next.offsets) {
            (Some(span), Some(more))
                if span.end == more.start
                    && gap.partition == next.partition
                    && gap.failure == next.failure =>
            {
                span.end = more.end;
                true
            }
            _ => false,
        });
        let is_partial = !gaps.is_empty() || self.progress.unresolved > 0;
        let ending = if ending == Ending::Complete && is_partial { Ending::Failed } else { ending };
        Coverage { ending, progress: self.progress, gaps }
    }

    // The workers' side.

    /// More work for a worker that is reading the partitions in `busy`.
    pub fn claim(&mut self, busy: &[&Partition]) -> Vec<Claim> {
        let open =
            || self.all.iter().enumerate().filter(|(_, lane)| lane.readers > 0 || !lane.unread.is_empty());
        let only_likely =
            open().any(|(index, lane)| lane.likely && (lane.readers > 0 || self.has_room(index)));
        let fair_share = open().count().div_ceil(self.workers).min(MOST_SPANS_A_WORKER);
        let needed = |index| self.need == Need::Lane(index);

        let mut wanted: Vec<usize> = open()
            .filter(|(_, lane)| !lane.unread.is_empty() && (lane.likely || !only_likely))
            .filter(|(_, lane)| lane.readers == 0 || (busy.is_empty() && self.window(lane) >= SHARED_WINDOW))
            .map(|(index, _)| index)
            .filter(|&index| self.has_room(index))
            .collect();
        wanted.sort_by_key(|&index| (self.all[index].readers, !needed(index), self.all[index].urgency));

        let mut claims: Vec<Claim> = Vec::new();
        for index in wanted {
            let (held, lane) = (busy.len() + claims.len(), &self.all[index]);
            if (held >= fair_share && self.need != Need::Lane(index)) || (held > 0 && lane.readers > 0) {
                break;
            }
            // A reader can be at only one place in a partition.
            let mut reading = busy.iter().copied().chain(claims.iter().map(|claim| &claim.partition));
            if !reading.any(|partition| *partition == lane.partition) {
                let partition = lane.partition.clone();
                claims.extend(self.take_span(index, None).map(|span| Claim { lane: index, partition, span }));
                self.all[index].readers += 1;
            }
        }
        claims
    }

    /// A new end for a span that was read to `end`, so that its reader need not stop and start.
    pub fn extend(&mut self, lane: usize, end: i64) -> Option<i64> {
        // What its only reader hands in, the sink can take at once, so waiting for the sink is enough.
        let Lane { readers, unread, .. } = &self.all[lane];
        let flows = !self.interleaved && *readers == 1 && unread.range(..end).next().is_none();
        let onward =
            self.direction == Direction::Oldest && (self.has_room(lane) || (flows && !self.is_fed(lane)));
        onward.then(|| self.take_span(lane, Some(end))).flatten().map(|span| span.end)
    }

    pub fn hand_in(&mut self, index: usize, mut piece: Piece<T>) {
        if piece.span.is_empty() {
            return;
        }
        piece.bytes += PIECE_OVERHEAD;
        let lane = &mut self.all[index];
        let offsets = (piece.span.end - piece.span.start) as u64;
        for tally in [&mut lane.seen, &mut lane.waiting] {
            tally.offsets += offsets;
            tally.bytes += piece.bytes;
            tally.matched += piece.matched;
        }
        self.waiting_bytes += piece.bytes;
        self.progress.covered += offsets;
        self.progress.scanned += piece.scanned;
        self.progress.matched += piece.matched;
        self.progress.undecoded += piece.undecoded;
        self.progress.unresolved += piece.unresolved;
        lane.pieces.insert(piece.span.start, piece);
        if [Need::AnyLane, Need::Lane(index)].contains(&self.need) && self.next_piece(index).is_some() {
            self.need = Need::Nothing;
        }
    }

    /// Whether a span that has been read over `read` takes up so much that it should be given back.
    pub fn is_overfull(&self, lane: usize, read: Span<i64>) -> bool {
        self.is_congested()
            && self.all[lane].pieces.range(read).map(|(_, piece)| piece.bytes).sum::<usize>() > self.share()
    }

    /// Ends a claim, of which `rest` was not read.
    pub fn release(&mut self, lane: usize, rest: Span<i64>) {
        let lane = &mut self.all[lane];
        lane.readers -= 1;
        if !rest.is_empty() {
            let end = lane.unread.remove(&rest.end).unwrap_or(rest.end);
            lane.unread.insert(rest.start, end);
        }
    }

    /// Gives up on what is unread below `end`. With a failure it becomes a gap.
    pub fn abandon(&mut self, index: usize, end: i64, failure: Option<&Failure>) {
        let lane = &mut self.all[index];
        let kept = lane.unread.split_off(&end);
        for (start, stop) in std::mem::replace(&mut lane.unread, kept) {
            if stop > end {
                self.all[index].unread.insert(end, stop);
            }
            let span = start..stop.min(end);
            let covered = self.progress.covered;
            self.hand_in(index, Piece::empty(span.clone()));
            if let Some(failure) = failure {
                self.progress.covered = covered;
                let partition = self.all[index].partition.clone();
                self.gaps.push(Gap { partition, offsets: Some(span), failure: failure.clone() });
            }
        }
    }

    // The sink's side.

    /// The lane's next piece. Its memory counts until the next call for this lane.
    pub fn take(&mut self, index: usize) -> Option<Piece<T>> {
        let start = self.next_piece(index);
        let lane = &mut self.all[index];
        let used = std::mem::take(&mut lane.taken);
        lane.waiting.bytes -= used.bytes;
        lane.waiting.matched -= used.matched;
        self.waiting_bytes -= used.bytes;

        let piece = lane.pieces.remove(&start?)?;
        lane.cursor = if self.direction == Direction::Oldest { piece.span.end } else { piece.span.start };
        lane.taken = Tally { offsets: 0, bytes: piece.bytes, matched: piece.matched };
        Some(piece)
    }

    /// Whether the sink has taken all of a lane.
    pub fn is_drained(&self, lane: usize) -> bool {
        self.all[lane].cursor == self.all[lane].goal
    }

    pub fn set_urgency(&mut self, lane: usize, urgency: i64) {
        self.all[lane].urgency = urgency;
    }

    /// The output of a lane's pieces that the sink has not taken, in offset order.
    pub fn untaken(&self, lane: usize) -> impl DoubleEndedIterator<Item = &T> {
        self.all[lane].pieces.values().map(|piece| &piece.output)
    }

    fn next_piece(&self, lane: usize) -> Option<i64> {
        let Lane { pieces, cursor, .. } = &self.all[lane];
        let piece = match self.direction {
            Direction::Oldest => pieces.get(cursor),
            Direction::Newest => pieces.range(..cursor).next_back().map(|(_, piece)| piece),
        };
        piece
            .filter(|piece| piece.span.start == *cursor || piece.span.end == *cursor)
            .map(|piece| piece.span.start)
    }

    fn budget(&self) -> usize {
        if self.interleaved {
            MERGE_BUDGET + LANE_BUDGET * self.all.len().min(MOST_BUDGETED_LANES)
        } else {
            BUDGET
        }
    }

    /// What one lane may hold and still be read further. The span then read can be as large again.
    fn share(&self) -> usize {
        self.budget() / 2 / self.all.len().max(self.workers)
    }

    /// The matches to have ready in each lane: twice its even part of the demand.
    fn appetite(&self) -> u64 {
        (self.demand / self.all.len() as u64).saturating_mul(2).clamp(1, self.demand.max(1))
    }

    fn is_fed(&self, lane: usize) -> bool {
        let lane = &self.all[lane];
        lane.waiting.matched >= if lane.likely { self.demand } else { self.appetite() }
    }

    /// Whether more of a lane should be read now. What the sink is stuck on always should.
    fn has_room(&self, index: usize) -> bool {
        let lane = &self.all[index];
        let needed = self.need == Need::Lane(index) || self.need == Need::AnyLane;
        let at_cursor = lane.unread.iter().any(|(&start, &end)| start == lane.cursor || end == lane.cursor);
        // Stopping a forward read wastes what was fetched ahead, so it goes on while there is room at all.
        let is_tight = self.is_congested() || self.direction == Direction::Newest || self.is_crowded();
        // The next piece is read while the sink uses up the last, or it would wait for each in turn.
        let is_next = lane.pieces.is_empty() && !self.is_congested();
        let heavy = is_tight && lane.waiting.bytes > self.share() && !is_next;
        (needed && at_cursor) || !(self.is_fed(index) || heavy)
    }

    /// The length of a lane's next span: short at first, and no longer than its density calls for.
    fn window(&self, lane: &Lane<T>) -> i64 {
        if lane.window == 0 {
            return (self.appetite().min(FIRST_WINDOW.end as u64) as i64).max(FIRST_WINDOW.start);
        }
        let offsets_for = |amount: f64, seen: f64| (amount * lane.seen.offsets as f64 / seen.max(1.0)) as i64;
        let fits = offsets_for(self.share() as f64, lane.seen.bytes as f64);
        let suffices = offsets_for(self.demand as f64, lane.seen.matched as f64).max(FIRST_WINDOW.start);
        // The workers should end together, so no span is a large part of the whole.
        let balanced = (self.progress.total as i64 / (4 * self.workers as i64)).max(SHARED_WINDOW);
        lane.window.min(fits).min(suffices).min(balanced).max(1)
    }

    /// Takes a window of unread offsets: from `start`, or else those nearest to the cursor.
    fn take_span(&mut self, index: usize, start: Option<i64>) -> Option<Span<i64>> {
        let window = self.window(&self.all[index]);
        let lane = &mut self.all[index];
        let (start, end) = match (start, self.direction) {
            (Some(start), _) => lane.unread.remove_entry(&start),
            (None, Direction::Oldest) => lane.unread.pop_first(),
            (None, Direction::Newest) => lane.unread.pop_last(),
        }?;
        lane.window = (window * WINDOW_GROWTH).min(LARGEST_WINDOW);
        let (span, rest) = match self.direction {
            _ if end - start <= window => return Some(start..end),
            Direction::Oldest => (start..start + window, start + window..end),
            Direction::Newest => (end - window..end, start..end - window),
        };
        lane.unread.insert(rest.start, rest.end);
        Some(span)
    }
}
