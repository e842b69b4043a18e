//! The sink that merges partitions by time, in either direction: a page of records at a time, or as a dump.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::batch::{Batch, Render, Rendered};
use super::crew::Helping;
use super::lanes::Need;
use super::order::{Gatherer, Hits, Keep, Order};
use super::scan::Scan;
use super::{Control, Coverage, Cursors, Direction, Ending, Plan, Progress};
use crate::engine::{Cancel, Engine};
use crate::record::{Record, RecordRef};

const STEP_BYTES: usize = 1 << 20;
const STEP_INTERVAL: Duration = Duration::from_millis(50);
/// Unfiltered pages up to this size fetch a little from each partition instead of all that they can.
const SMALL_PAGE: usize = 2_000;
/// What the allocator adds to a record.
const RECORD_OVERHEAD: usize = 32;
const MOST_EARLY: usize = 5_000;

/// A page is full at either limit.
#[derive(Clone, Copy, Debug)]
pub struct PageSize {
    pub records: usize,
    pub bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step<B = Vec<Record>> {
    /// The next matches, in their final order.
    pub records: B,
    /// Matches whose place is not final yet, in the same direction. They replace those of the last
    /// step, and each comes again in `records`.
    pub early: B,
    /// Every match on the near side of these has been in `records`.
    pub cursors: Cursors,
    pub progress: Progress,
}

/// Between pages it holds no client and fetches nothing.
pub struct Merge<B = Vec<Record>> {
    engine: Engine,
    scan: Scan<Hits<B>>,
    order: Order<B>,
    most_early: usize,
}

impl Engine {
    pub fn merge(&self, plan: Plan, direction: Direction) -> Merge {
        Merge::new(self, plan, direction, MOST_EARLY)
    }

    /// As [`Self::dump`], merged by time.
    pub fn dump_merged(
        &self,
        plan: Plan,
        direction: Direction,
        control: &Control,
        limit: usize,
        render: impl Render,
        mut write: impl FnMut(&Rendered) -> io::Result<()>,
    ) -> io::Result<Coverage> {
        let (size, keep) =
            (PageSize { records: limit, bytes: usize::MAX }, |record: &RecordRef, batch: &mut Rendered| {
                batch.push(record, &render)
            });
        let (mut written, mut result) = (0, Ok(()));
        let mut coverage = Merge::new(self, plan, direction, 0).run(size, &control.cancel, &keep, |step| {
            control.publish(step.progress);
            written += step.records.count() as u64;
            result = write(&step.records);
            if result.is_ok() { Continue(()) } else { Break(()) }
        });
        coverage.progress.matched = written;
        result.map(|()| coverage)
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
        let keep = |record: &RecordRef, batch: &mut Vec<Record>| {
            batch.push_mut(record.to_record()).footprint() + RECORD_OVERHEAD
        };
        self.run(size, cancel, &keep, emit)
    }
}

impl<B: Batch> Merge<B> {
    fn new(engine: &Engine, plan: Plan, direction: Direction, most_early: usize) -> Self {
        let (order, scan) = (Order::new(&plan, direction), Scan::new(plan, direction));
        scan.lanes().interleaved = true;
        Self { engine: engine.clone(), scan, order, most_early }
    }

    fn run(
        &mut self,
        size: PageSize,
        cancel: &Cancel,
        keep: Keep<B>,
        emit: impl FnMut(Step<B>) -> ControlFlow<()>,
    ) -> Coverage {
        let Self { engine, scan, order, most_early } = self;
        let direction = order.direction;
        let is_dense = scan.plan.filter.passes_all();
        let small = size.records <= SMALL_PAGE && is_dense;
        scan.lanes().demand = size.records as u64;
        let mut page = Page {
            scan,
            order,
            left: size,
            most_early: *most_early,
            emit,
            records: B::default(),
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
                scan.run(engine, helping, || Gatherer(direction, keep), || page.fill(helping, cancel))
            {
                break ending;
            }
        };
        scan.coverage(ending, engine)
    }
}

/// One run of a merge.
struct Page<'a, B, E> {
    scan: &'a Scan<Hits<B>>,
    order: &'a mut Order<B>,
    left: PageSize,
    most_early: usize,
    emit: E,
    /// Settled, and not yet emitted.
    records: B,
    bytes: usize,
    emitted: Option<Instant>,
    /// How many matches had been found at the last step.
    announced: u64,
}

impl<B: Batch, E: FnMut(Step<B>) -> ControlFlow<()>> Page<'_, B, E> {
    /// Returns `None` if the rest of the page is better read with smaller fetches.
    fn fill(&mut self, helping: Helping, cancel: &Cancel) -> Option<Ending> {
        let ending = loop {
            let Some(lane) = self.order.first_lane() else { break Ending::Complete };
            if self.left.records == 0 || self.left.bytes == 0 {
                break Ending::Limited;
            }
            let due = if let Some(bytes) = self.order.pass_on(&mut self.records) {
                self.left.records -= 1;
                self.left.bytes = self.left.bytes.saturating_sub(bytes);
                self.bytes += bytes;
                self.bytes >= STEP_BYTES
            } else if cancel.is_cancelled() || self.scan.is_halted() {
                break Ending::Cancelled;
            } else if matches!(helping, Helping::Abreast | Helping::All) && self.scan.lanes().is_crowded() {
                return None;
            } else {
                self.refill(lane)
            };
            if due && self.step(self.bytes < STEP_BYTES).is_break() {
                return Some(Ending::Limited);
            }
        };
        _ = self.step(ending == Ending::Cancelled);
        Some(ending)
    }

    /// Takes the first lane's next piece, or waits a little for it. Returns whether a step is due.
    fn refill(&mut self, lane: usize) -> bool {
        let mut lanes = self.scan.lanes();
        lanes.demand = self.left.records as u64;
        let first_news =
            self.announced == 0 && lanes.progress.matched > 0 && !self.scan.plan.filter.passes_all();
        if let Some(piece) = lanes.take(lane) {
            let reached = self.order.absorb(lane, piece, lanes.is_drained(lane));
            lanes.set_urgency(lane, reached);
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
        let (lanes, most) = (self.scan.lanes(), self.most_early.min(self.left.records));
        let early = if with_early { self.order.waiting(&lanes, most) } else { B::default() };
        let progress = lanes.progress;
        drop(lanes);
        (self.bytes, self.announced) = (0, progress.matched);
        let (records, cursors) = (std::mem::take(&mut self.records), self.order.cursors(&self.scan.plan));
        let flow = (self.emit)(Step { records, early, cursors, progress });
        self.emitted = Some(Instant::now());
        flow
    }
}
