//! The sink that merges partitions by time, a page at a time, in either direction.
//!
//! Within a partition the order is always by offset; time only chooses among the partitions. A
//! record's *rank* is the furthest time, in the direction of travel, that its partition has reached
//! by then, counting records that did not match. Ranks never go back, so a partition with no
//! matches still lets the others through as it is scanned.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::ControlFlow::{self, Continue};
use std::time::{Duration, Instant};

use super::crew::Helping;
use super::lanes::{Need, Piece};
use super::scan::{Collector, Scan};
use super::{Coverage, Cursors, Direction, Ending, Plan, Progress};
use crate::engine::{Cancel, Engine};
use crate::record::{Record, RecordRef};

const STEP_BYTES: usize = 1 << 20;
const STEP_INTERVAL: Duration = Duration::from_millis(50);
/// Unfiltered pages up to this size fetch a little from each partition instead of all that they can.
const SMALL_PAGE: usize = 2_000;
/// A hit's rank, and what the allocator adds to its record.
const HIT_OVERHEAD: usize = 48;
const MOST_EARLY: usize = 5_000;

/// A page is full at either limit.
#[derive(Clone, Copy, Debug)]
pub struct PageSize {
    pub records: usize,
    pub bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The next matches, in their final order.
    pub records: Vec<Record>,
    /// Matches whose place is not final yet, in the same direction. They replace those of the last
    /// step, and each comes again in `records`.
    pub early: Vec<Record>,
    /// Every match on the near side of these has been in `records`.
    pub cursors: Cursors,
    pub progress: Progress,
}

/// Between pages it holds no client and fetches nothing.
pub struct Merge {
    engine: Engine,
    scan: Scan<Hits>,
    order: Order,
}

impl Engine {
    pub fn merge(&self, plan: Plan, direction: Direction) -> Merge {
        let head = |range: &super::Range| Head {
            hits: VecDeque::new(),
            rank: i64::MIN,
            scanned: Some(if direction == Direction::Oldest { range.start } else { range.end }),
        };
        let mut order =
            Order { direction, heads: plan.ranges.iter().map(head).collect(), queue: BinaryHeap::new() };
        (0..order.heads.len()).for_each(|lane| order.enqueue(lane));
        let scan = Scan::new(plan, direction);
        scan.lanes().interleaved = true;
        Merge { engine: self.clone(), scan, order }
    }
}

impl Merge {
    /// Emits steps until the page is full or `emit` breaks, which is `Limited`, or the plan ends.
    pub fn page(
        &mut self,
        size: PageSize,
        cancel: &Cancel,
        emit: impl FnMut(Step) -> ControlFlow<()>,
    ) -> Coverage {
        let Self { engine, scan, order } = self;
        let direction = order.direction;
        let is_dense = scan.plan.filter.passes_all();
        let small = size.records <= SMALL_PAGE && is_dense;
        scan.lanes().demand = size.records as u64;
        let mut page = Page {
            scan,
            order,
            left: size,
            emit,
            records: Vec::new(),
            bytes: 0,
            emitted: None,
            announced: 0,
        };
        let ending = loop {
            let crowded = scan.lanes().is_crowded();
            let helping = if small {
                Helping::Few
            } else if crowded {
                Helping::Batch
            } else if is_dense {
                Helping::Abreast
            } else {
                Helping::All
            };
            if let (_, Some(ending)) =
                scan.run(engine, helping, || Gatherer(direction), || page.fill(helping, cancel))
            {
                break ending;
            }
        };
        scan.coverage(ending, engine)
    }
}

struct Hit {
    record: Record,
    rank: i64,
}

/// The matches of one piece, in offset order.
struct Hits {
    hits: Vec<Hit>,
    /// The highest rank among all of the piece's records.
    rank: i64,
}

impl Default for Hits {
    fn default() -> Self {
        Self { hits: Vec::new(), rank: i64::MIN }
    }
}

/// A time as a number that rises in the direction of travel. A record without one moves nothing.
fn rank(timestamp: Option<i64>, direction: Direction) -> i64 {
    timestamp.map_or(i64::MIN, |time| if direction == Direction::Oldest { time } else { !time })
}

struct Gatherer(Direction);

impl Collector for Gatherer {
    type Output = Hits;

    #[inline]
    fn collect(&mut self, output: &mut Hits, record: &RecordRef, matched: bool) -> ControlFlow<(), usize> {
        let rank = rank(record.timestamp, self.0);
        output.rank = output.rank.max(rank);
        if matched {
            let record = record.to_record();
            let bytes = record.footprint() + HIT_OVERHEAD;
            output
                .hits
                .push(Hit { record, rank: if self.0 == Direction::Oldest { output.rank } else { rank } });
            return Continue(bytes);
        }
        // Going backward, the records after a hit are passed before it.
        if let (Direction::Newest, Some(hit)) = (self.0, output.hits.last_mut()) {
            hit.rank = hit.rank.max(rank);
        }
        Continue(0)
    }
}

/// The front of one lane.
struct Head {
    /// In the direction of travel, with their final ranks.
    hits: VecDeque<Hit>,
    /// Nothing that the lane still has to bring ranks lower.
    rank: i64,
    /// The offset up to which the lane has been taken; `None` once all of it has.
    scanned: Option<i64>,
}

/// Which lane comes next.
struct Order {
    direction: Direction,
    heads: Vec<Head>,
    /// Every unfinished lane: its lowest possible rank, its place in a tie, and its number.
    queue: BinaryHeap<Reverse<(i64, usize, usize)>>,
}

impl Order {
    fn enqueue(&mut self, lane: usize) {
        let head = &self.heads[lane];
        if let Some(rank) = head.hits.front().map(|hit| hit.rank).or(head.scanned.map(|_| head.rank)) {
            let tie = if self.direction == Direction::Oldest { lane } else { !lane };
            self.queue.push(Reverse((rank, tie, lane)));
        }
    }

    fn absorb(&mut self, lane: usize, piece: Piece<Hits>, is_last: bool) {
        let (head, Hits { mut hits, rank }) = (&mut self.heads[lane], piece.output);
        let mut scanned = piece.span.end;
        if self.direction == Direction::Newest {
            hits.reverse();
            scanned = piece.span.start;
        }
        for hit in &mut hits {
            head.rank = head.rank.max(hit.rank);
            hit.rank = head.rank;
        }
        *head = Head { hits: hits.into(), rank: head.rank.max(rank), scanned: (!is_last).then_some(scanned) };
    }

    fn cursors(&self, plan: &Plan) -> Cursors {
        let forward = self.direction == Direction::Oldest;
        let mut cursors = if forward { plan.ends() } else { plan.starts() };
        for (head, range) in self.heads.iter().zip(&plan.ranges) {
            let next = head.hits.front().map(|hit| hit.record.offset + i64::from(!forward));
            cursors.extend(next.or(head.scanned).map(|cursor| (range.partition.clone(), cursor)));
        }
        cursors
    }
}

/// One call of [`Merge::page`].
struct Page<'a, E> {
    scan: &'a Scan<Hits>,
    order: &'a mut Order,
    left: PageSize,
    emit: E,
    /// Settled, and not yet emitted.
    records: Vec<Record>,
    bytes: usize,
    emitted: Option<Instant>,
    /// How many matches had been found at the last step.
    announced: u64,
}

impl<E: FnMut(Step) -> ControlFlow<()>> Page<'_, E> {
    /// Returns `None` if the rest of the page is better read with smaller fetches.
    fn fill(&mut self, helping: Helping, cancel: &Cancel) -> Option<Ending> {
        let ending = loop {
            let Some(&Reverse((_, _, lane))) = self.order.queue.peek() else { break Ending::Complete };
            if self.left.records == 0 || self.left.bytes == 0 {
                break Ending::Limited;
            }
            let due = if let Some(hit) = self.order.heads[lane].hits.pop_front() {
                self.left.records -= 1;
                self.left.bytes = self.left.bytes.saturating_sub(hit.record.footprint());
                self.bytes += hit.record.footprint();
                self.records.push(hit.record);
                self.bytes >= STEP_BYTES
            } else if cancel.is_cancelled() || self.scan.is_halted() {
                break Ending::Cancelled;
            } else if matches!(helping, Helping::Abreast | Helping::All) && self.scan.lanes().is_crowded() {
                return None;
            } else {
                self.refill(lane)
            };
            self.order.queue.pop();
            self.order.enqueue(lane);
            if due && self.step(self.bytes < STEP_BYTES).is_break() {
                return Some(Ending::Limited);
            }
        };
        _ = self.step(ending == Ending::Cancelled);
        Some(ending)
    }

    /// Takes a lane's next piece, or waits a little for it. Returns whether a step is due.
    fn refill(&mut self, lane: usize) -> bool {
        let mut lanes = self.scan.lanes();
        lanes.demand = self.left.records as u64;
        let first_news =
            self.announced == 0 && lanes.progress.matched > 0 && !self.scan.plan.filter.passes_all();
        if let Some(piece) = lanes.take(lane) {
            self.order.absorb(lane, piece, lanes.is_drained(lane));
            lanes.set_urgency(lane, self.order.heads[lane].rank);
            lanes.need = Need::Nothing;
            self.scan.demanded.notify_all();
        } else if first_news {
            return true;
        } else {
            self.scan.wait_for(&mut lanes, Need::Lane(lane));
        }
        self.emitted.get_or_insert_with(Instant::now).elapsed() >= STEP_INTERVAL
    }

    fn step(&mut self, with_early: bool) -> ControlFlow<()> {
        let progress = self.scan.lanes().progress;
        (self.bytes, self.announced) = (0, progress.matched);
        let step = Step {
            records: std::mem::take(&mut self.records),
            early: if with_early { self.early() } else { Vec::new() },
            cursors: self.order.cursors(&self.scan.plan),
            progress,
        };
        let flow = (self.emit)(step);
        self.emitted = Some(Instant::now());
        flow
    }

    /// The nearest matches that wait for slower lanes, in about the order that they will get.
    fn early(&self) -> Vec<Record> {
        let (lanes, direction) = (self.scan.lanes(), self.order.direction);
        let most = MOST_EARLY.min(self.left.records);
        let mut found: Vec<(i64, &Record)> = Vec::new();
        for (lane, head) in self.order.heads.iter().enumerate() {
            let untaken = lanes.untaken(lane).flat_map(|output| &output.hits);
            let untaken: Box<dyn Iterator<Item = &Hit>> =
                if direction == Direction::Oldest { Box::new(untaken) } else { Box::new(untaken.rev()) };
            let mut reached = i64::MIN;
            found.extend(head.hits.iter().chain(untaken).take(most).map(|hit| {
                reached = reached.max(rank(hit.record.timestamp, direction));
                (reached, &hit.record)
            }));
        }
        found.sort_by_key(|&(rank, _)| rank);
        found.into_iter().take(most).map(|(_, record)| record.clone()).collect()
    }
}
