//! One thread of a scan: it claims spans, reads them through its own client and hands in pieces.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::crew::{Crew, Scales};
use super::lanes::{Claim, Lanes, Need, Piece};
use super::plan::expired;
use super::scan::{Collector, Scan};
use super::source::Sieve;
use crate::codec::Problem;
use crate::engine::pool::Lease;
use crate::engine::{Cancel, Engine, Failure, FailureKind};
use crate::kafka::Fetched;
use crate::record::{Partition, RecordRef};

const POLL: Duration = Duration::from_millis(5);
/// Pieces are handed in at this size or age, so that the lock is rarely taken and hits show soon.
const PIECE_BYTES: usize = 128 << 10;
const PIECE_AGE: Duration = Duration::from_millis(5);

/// A claim being read.
struct Task<T> {
    claim: Claim,
    /// What was read since the last hand-in. Its span ends at the next offset to read.
    piece: Piece<T>,
    stop: Option<Stop>,
}

enum Stop {
    /// Whatever is left of the claim goes back to the lane.
    Release,
    /// The collector wants no more of the lane.
    Satisfied,
    Failed(Failure),
}

impl<T: Default + Send> Task<T> {
    fn hand_in(&mut self, lanes: &mut Lanes<T>) {
        let position = self.piece.span.end;
        lanes.hand_in(self.claim.lane, std::mem::replace(&mut self.piece, Piece::empty(position..position)));
    }

    /// Notes that nothing below `offset` is still to come. Offsets have gaps, so this, and never a
    /// count of records, is what ends a span. Returns whether the claim goes on past `offset`.
    #[inline]
    fn reach(&mut self, offset: i64, scan: &Scan<T>) -> bool {
        while offset >= self.claim.span.end {
            self.piece.span.end = self.claim.span.end;
            let mut lanes = scan.lanes();
            self.hand_in(&mut lanes);
            let Some(end) = lanes.extend(self.claim.lane, self.claim.span.end) else {
                self.stop = Some(Stop::Release);
                return false;
            };
            self.claim.span.end = end;
        }
        self.piece.span.end = self.piece.span.end.max(offset);
        true
    }

    #[inline]
    fn read<C>(
        &mut self,
        record: &RecordRef,
        stretch: Option<&[u8]>,
        scan: &Scan<T>,
        sieve: &mut Sieve,
        collector: &mut C,
    ) where
        C: Collector<Output = T>,
    {
        if record.offset < self.piece.span.end || !self.reach(record.offset, scan) {
            return;
        }
        let matched = !stretch.is_some_and(|bytes| sieve.rules_out(record, bytes)) && sieve.passes(record);
        if let Some(problem) = sieve.take_problem() {
            self.piece.undecoded += 1;
            self.piece.unresolved += u64::from(matches!(problem, Problem::Unavailable(_)));
        }
        self.piece.scanned += 1;
        self.piece.matched += u64::from(matched);
        match collector.collect(&mut self.piece.output, record, matched) {
            ControlFlow::Continue(bytes) => {
                self.piece.bytes += bytes;
                self.reach(record.offset + 1, scan);
            }
            ControlFlow::Break(()) => {
                self.piece.span.end = record.offset + 1;
                self.stop = Some(Stop::Satisfied);
            }
        }
    }
}

pub(super) struct Worker<'a, C: Collector> {
    engine: &'a Engine,
    scan: &'a Scan<C::Output>,
    crew: Crew,
    /// Its place in the crew, from 0.
    rank: usize,
    /// How many were reading when it last claimed.
    colleagues: usize,
    scales: Scales,
    collector: C,
    sieve: Sieve,
    /// Leased at the first claim, so that a worker with no work makes no connection.
    reader: Option<Lease<'a>>,
    /// By lane.
    tasks: BTreeMap<usize, Task<C::Output>>,
    /// How long the broker has kept this worker waiting. Time spent on a slow sink does not count.
    silence: Duration,
}

impl<'a, C: Collector> Worker<'a, C> {
    pub fn new(engine: &'a Engine, scan: &'a Scan<C::Output>, crew: Crew, rank: usize, collector: C) -> Self {
        let sieve = scan.plan.filter.sieve();
        Self {
            engine,
            scan,
            crew,
            rank,
            colleagues: crew.first,
            scales: Scales::default(),
            collector,
            sieve,
            reader: None,
            tasks: BTreeMap::new(),
            silence: Duration::ZERO,
        }
    }

    pub fn run(mut self) -> C {
        while let Some(claims) = self.settle() {
            for claim in claims {
                self.start(claim);
            }
            let started = Instant::now();
            let due = |task: &Task<C::Output>| task.stop.is_some() || task.piece.bytes >= PIECE_BYTES;
            while !self.tasks.values().any(due) && started.elapsed() < PIECE_AGE {
                self.poll();
            }
        }
        self.collector
    }

    /// Hands in what was read, ends the tasks that are over and claims more, waiting while there is
    /// nothing to do or no room to do it. Returns `None` once the scan has halted.
    fn settle(&mut self) -> Option<Vec<Claim>> {
        let scan = self.scan;
        loop {
            self.end_stopped_tasks();
            let mut lanes = scan.lanes();
            let matched = lanes.progress.matched;
            self.tasks.values_mut().for_each(|task| task.hand_in(&mut lanes));
            let mut ending = self.regroup(&mut lanes);
            // A sink woken for nothing would wake the idle workers, and they the sink, without end.
            if lanes.need == Need::Nothing || lanes.progress.matched > matched {
                scan.delivered.notify_one();
            }
            while lanes.is_congested() && lanes.need == Need::Nothing && !scan.is_halted() {
                scan.demanded.wait(&mut lanes);
            }
            // The sink is stuck on something, so what is far ahead of it makes way.
            for task in self.tasks.values_mut() {
                if scan.is_halted()
                    || lanes.is_overfull(task.claim.lane, task.claim.span.start..task.piece.span.end)
                {
                    task.stop = Some(Stop::Release);
                    ending = true;
                }
            }
            if ending {
                continue;
            }
            if scan.is_halted() {
                return None;
            }
            if self.rank >= self.colleagues {
                MutexGuard::unlocked(&mut lanes, || self.reader = None);
                if !scan.is_halted() && self.rank >= lanes.workers {
                    scan.recruited.wait(&mut lanes);
                }
                continue;
            }
            let busy: Vec<&Partition> = self.tasks.values().map(|task| &task.claim.partition).collect();
            let claims = lanes.claim(&busy);
            if !claims.is_empty() || !busy.is_empty() {
                // A lane whose window has grown may now be worth sharing with an idle worker.
                scan.demanded.notify_all();
                return Some(claims);
            }
            scan.demanded.wait(&mut lanes);
        }
    }

    /// Sizes the crew, and gives up the tasks that are now for others. Returns whether there were any.
    fn regroup(&mut self, lanes: &mut Lanes<C::Output>) -> bool {
        lanes.backlog = lanes.backlog.max(self.scales.backlog());
        let workers = self.crew.affordable(lanes.backlog);
        if std::mem::replace(&mut lanes.workers, workers) < workers {
            self.scan.recruited.notify_all();
        }
        let share = self.tasks.len() * std::mem::replace(&mut self.colleagues, workers) / workers;
        let kept = if self.rank < workers { share.max(1) } else { 0 };
        self.tasks.values_mut().skip(kept).for_each(|task| task.stop = Some(Stop::Release));
        kept < self.tasks.len()
    }

    fn start(&mut self, claim: Claim) {
        let offset = claim.span.start;
        let started = self.reader().and_then(|reader| reader.start(&claim.partition, offset, claim.lane));
        let task = Task { piece: Piece::empty(offset..offset), stop: started.err().map(Stop::Failed), claim };
        self.tasks.insert(task.claim.lane, task);
    }

    fn reader(&mut self) -> Result<&mut Lease<'a>, Failure> {
        let lease = self
            .reader
            .take()
            .map_or_else(|| self.engine.lease(self.crew.fetch, self.scan.plan.isolation), Ok)?;
        Ok(self.reader.insert(lease))
    }

    fn poll(&mut self) {
        let Self { scan, collector, sieve, reader: Some(reader), tasks, .. } = self else { return };
        let (started, mut bytes) = (Instant::now(), 0);
        let taken = reader.poll(POLL, |lane, fetched| {
            let Some(task) = tasks.get_mut(&lane).filter(|task| task.stop.is_none()) else { return };
            match fetched {
                Fetched::Record(record, stretch) => {
                    bytes += stretch.map_or_else(|| record.size(), <[u8]>::len);
                    task.read(&record, stretch, scan, sieve, collector);
                }
                Fetched::End(offset) => _ = task.reach(offset, scan),
                Fetched::Failed(failure) => task.stop = Some(Stop::Failed(failure)),
            }
        });
        self.scales.note(taken, bytes, reader.queued());
        let mut heard = taken > 0;
        if !heard {
            for (lane, position) in reader.positions() {
                if let Some(task) = tasks.get_mut(&lane).filter(|task| position > task.piece.span.end) {
                    task.reach(position, scan);
                    heard = true;
                }
            }
        }

        if heard { self.silence = Duration::ZERO } else { self.endure(started.elapsed()) }
    }

    /// Looks for new leaders after each second of silence, and gives up after the time-out.
    fn endure(&mut self, waited: Duration) {
        let seconds = self.silence.as_secs();
        // A much longer wait means that this process was suspended, which is not the broker's doing.
        self.silence += waited.min(Duration::from_secs(1));
        let partitions = || self.tasks.values().map(|task| &task.claim.partition);
        if self.reader.take_if(|reader| seconds > 0 && reader.is_outdated(partitions())).is_some() {
            self.silence = Duration::ZERO;
            self.tasks.values_mut().for_each(|task| task.stop = Some(Stop::Release));
        } else if self.silence >= self.engine.connection().timeout {
            self.silence = Duration::ZERO;
            let failure = self.engine.0.cluster.silence();
            self.tasks.values_mut().for_each(|task| task.stop = Some(Stop::Failed(failure.clone())));
        } else if self.silence.as_secs() > seconds && self.engine.0.cluster.has_several_brokers() {
            self.engine.recheck_leaders(partitions().map(|id| id.topic.clone()).collect());
        }
    }

    fn end_stopped_tasks(&mut self) {
        let stopped: Vec<_> = self.tasks.extract_if(.., |_, task| task.stop.is_some()).collect();
        for (lane, mut task) in stopped {
            let position = task.piece.span.end;
            let abandoned = match task.stop.take() {
                Some(Stop::Failed(failure)) => Some(self.loss(&task.claim.partition, position, failure)),
                Some(Stop::Satisfied) => Some((i64::MAX, None)),
                Some(Stop::Release) | None => None,
            };
            let mut lanes = self.scan.lanes();
            task.hand_in(&mut lanes);
            lanes.release(lane, position..task.claim.span.end);
            if let Some((end, failure)) = abandoned {
                lanes.abandon(lane, end, failure.as_ref());
            }
            drop(lanes);
            self.scan.delivered.notify_one();
            if let Some(reader) = &mut self.reader {
                reader.stop(&task.claim.partition);
            }
        }
    }

    /// Up to which offset a failure costs its lane, and why. After retention, the rest can be read.
    fn loss(&mut self, partition: &Partition, position: i64, failure: Failure) -> (i64, Option<Failure>) {
        if let Some(reader) = &mut self.reader {
            reader.distrust();
        }
        if failure.kind == FailureKind::OutOfRange
            && let Some((_, Ok(bounds))) =
                self.engine.admin().bounds_of(std::slice::from_ref(partition), &Cancel::default()).pop_first()
            && let Some(gap) = expired(partition, position, bounds)
        {
            return (bounds.start, Some(gap.failure));
        }
        (i64::MAX, Some(failure))
    }
}
