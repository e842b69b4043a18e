//! The order of a merge, with no I/O.
//!
//! Within a partition the order is always by offset; time only chooses among the partitions. A
//! record's *rank* is the furthest time, in the direction of travel, that its partition has reached
//! by then, counting records that did not match. Ranks never go back, so a partition with no
//! matches still lets the others through as it is scanned.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::ControlFlow::{self, Continue};
use std::ops::Range as Span;

use super::batch::Batch;
use super::lanes::{Lanes, Piece};
use super::scan::Collector;
use super::{Cursors, Direction, Plan};
use crate::record::RecordRef;

/// Where a match is in its partition, and in the merge.
struct Place {
    offset: i64,
    rank: i64,
}

/// The matches of one piece, in offset order.
pub(super) struct Hits<B> {
    batch: B,
    /// One for each match in `batch`.
    places: Vec<Place>,
    /// The highest rank among all of the piece's records.
    rank: i64,
}

impl<B: Default> Default for Hits<B> {
    fn default() -> Self {
        Self { batch: B::default(), places: Vec::new(), rank: i64::MIN }
    }
}

/// A time as a number that rises in the direction of travel. A record without one moves nothing.
fn rank(timestamp: Option<i64>, direction: Direction) -> i64 {
    timestamp.map_or(i64::MIN, |time| if direction == Direction::Oldest { time } else { !time })
}

fn along<'a, T: 'a>(
    direction: Direction,
    items: impl DoubleEndedIterator<Item = T> + 'a,
) -> Box<dyn Iterator<Item = T> + 'a> {
    if direction == Direction::Oldest { Box::new(items) } else { Box::new(items.rev()) }
}

/// Adds a match to a batch, and returns the memory that it takes there.
pub(super) type Keep<'a, B> = &'a (dyn Fn(&RecordRef, &mut B) -> usize + Sync);

pub(super) struct Gatherer<'a, B>(pub Direction, pub Keep<'a, B>);

impl<B: Batch> Collector for Gatherer<'_, B> {
    type Output = Hits<B>;

    #[inline]
    fn collect(&mut self, output: &mut Hits<B>, record: &RecordRef, matched: bool) -> ControlFlow<(), usize> {
        let Self(direction, keep) = *self;
        let rank = rank(record.timestamp, direction);
        output.rank = output.rank.max(rank);
        if matched {
            let rank = if direction == Direction::Oldest { output.rank } else { rank };
            output.places.push(Place { offset: record.offset, rank });
            return Continue(keep(record, &mut output.batch) + size_of::<Place>());
        }
        // Going backward, the records after a hit are passed before it.
        if let (Direction::Newest, Some(hit)) = (direction, output.places.last_mut()) {
            hit.rank = hit.rank.max(rank);
        }
        Continue(0)
    }
}

/// The front of one lane.
struct Head<B> {
    /// Its ranks are final, and nothing that the lane still has to bring ranks lower than the whole.
    piece: Hits<B>,
    /// The hits that have not been passed on.
    left: Span<usize>,
    /// The offset up to which the lane has been taken; `None` once all of it has.
    scanned: Option<i64>,
}

impl<B> Head<B> {
    fn next(&self, direction: Direction) -> Option<&Place> {
        let left = &self.piece.places[self.left.clone()];
        if direction == Direction::Oldest { left.first() } else { left.last() }
    }

    /// The lowest rank that it can still bring.
    fn lowest_rank(&self, direction: Direction) -> Option<i64> {
        self.next(direction).map(|hit| hit.rank).or(self.scanned.map(|_| self.piece.rank))
    }
}

/// Which lane comes next.
pub(super) struct Order<B> {
    pub direction: Direction,
    heads: Vec<Head<B>>,
    /// Every unfinished lane: its lowest possible rank, its place in a tie, and its number.
    queue: BinaryHeap<Reverse<(i64, usize, usize)>>,
}

impl<B: Batch> Order<B> {
    pub fn new(plan: &Plan, direction: Direction) -> Self {
        let forward = direction == Direction::Oldest;
        let head = |range: &super::Range| Head {
            piece: Hits::default(),
            left: 0..0,
            scanned: Some(if forward { range.start } else { range.end }),
        };
        let place = |lane: usize| Reverse((i64::MIN, if forward { lane } else { !lane }, lane));
        let (heads, queue) = (plan.ranges.iter().map(head), (0..plan.ranges.len()).map(place));
        Self { direction, heads: heads.collect(), queue: queue.collect() }
    }

    /// The lane that nothing can come before; `None` at the end.
    pub fn first_lane(&self) -> Option<usize> {
        self.queue.peek().map(|&Reverse((_, _, lane))| lane)
    }

    /// Moves the first lane's next match to `batch`, if it is at hand. Returns the memory that it takes.
    #[inline]
    pub fn pass_on(&mut self, batch: &mut B) -> Option<usize> {
        let lane = self.first_lane()?;
        let Head { piece, left, .. } = &mut self.heads[lane];
        let index = if self.direction == Direction::Oldest { left.next() } else { left.next_back() }?;
        let bytes = batch.push_from(&piece.batch, index);
        self.requeue();
        Some(bytes)
    }

    /// Takes the next piece of `lane`, which is the first. Returns the rank that the lane has then been read to.
    pub fn absorb(&mut self, lane: usize, piece: Piece<Hits<B>>, is_last: bool) -> i64 {
        let (Piece { span, mut output, .. }, mut reached) = (piece, self.heads[lane].piece.rank);
        for hit in along(self.direction, output.places.iter_mut()) {
            reached = reached.max(hit.rank);
            hit.rank = reached;
        }
        reached = reached.max(output.rank);
        output.rank = reached;
        let scanned = if self.direction == Direction::Oldest { span.end } else { span.start };
        self.heads[lane] =
            Head { left: 0..output.places.len(), piece: output, scanned: (!is_last).then_some(scanned) };
        self.requeue();
        reached
    }

    #[inline]
    fn requeue(&mut self) {
        let Some(mut first) = self.queue.peek_mut() else { return };
        let Reverse((_, _, lane)) = *first;
        if let Some(rank) = self.heads[lane].lowest_rank(self.direction) {
            first.0.0 = rank;
        } else {
            (self.heads[lane].piece, self.heads[lane].left) = (Hits::default(), 0..0);
            PeekMut::pop(first);
        }
    }

    pub fn cursors(&self, plan: &Plan) -> Cursors {
        let forward = self.direction == Direction::Oldest;
        let mut cursors = if forward { plan.ends() } else { plan.starts() };
        for (head, range) in self.heads.iter().zip(&plan.ranges) {
            let next = head.next(self.direction).map(|hit| hit.offset + i64::from(!forward));
            cursors.extend(next.or(head.scanned).map(|cursor| (range.partition.clone(), cursor)));
        }
        cursors
    }

    /// The nearest matches that wait for slower lanes, in about the order that they will get.
    pub fn waiting(&self, lanes: &Lanes<Hits<B>>, most: usize) -> B {
        let mut found: Vec<(i64, &B, usize)> = Vec::new();
        for (lane, head) in self.heads.iter().enumerate() {
            let untaken = lanes.untaken(lane).map(|piece| (piece, 0..piece.places.len()));
            let pieces =
                std::iter::once((&head.piece, head.left.clone())).chain(along(self.direction, untaken));
            let hits =
                pieces.flat_map(|(piece, left)| along(self.direction, left).map(move |at| (piece, at)));
            let mut reached = i64::MIN;
            found.extend(hits.take(most).map(|(piece, index)| {
                reached = reached.max(piece.places[index].rank);
                (reached, &piece.batch, index)
            }));
        }
        found.sort_by_key(|&(rank, ..)| rank);
        let mut waiting = B::default();
        for (_, batch, index) in found.into_iter().take(most) {
            waiting.push_from(batch, index);
        }
        waiting
    }
}
