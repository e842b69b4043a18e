//! Running workers over a plan while the caller's thread takes what they read.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::crew::{Crew, Helping};
use super::lanes::{Direction, Lanes, Need, Piece};
use super::worker::Worker;
use super::{Control, Coverage, Ending, Gap, Plan, Range};
use crate::engine::{Engine, Failure, FailureKind};
use crate::record::RecordRef;

/// How often a waiting sink looks up.
const GLANCE: Duration = Duration::from_millis(20);

/// The workers' half of a sink. Each worker has its own.
pub(super) trait Collector: Send {
    type Output: Default + Send;

    /// Sees every record, matched or not, and returns the bytes that it added to `output`. It
    /// breaks if nothing more is wanted from the record's lane.
    fn collect(
        &mut self,
        output: &mut Self::Output,
        record: &RecordRef,
        matched: bool,
    ) -> ControlFlow<(), usize>;
}

/// A plan in progress. It holds no thread or client between runs.
pub(super) struct Scan<T> {
    pub plan: Plan,
    lanes: Mutex<Lanes<T>>,
    halted: AtomicBool,
    /// Wakes the sink.
    pub delivered: Condvar,
    /// Wakes the workers.
    pub demanded: Condvar,
    /// Wakes the spare workers.
    pub recruited: Condvar,
}

impl<T: Default + Send> Scan<T> {
    pub fn new(plan: Plan, direction: Direction) -> Self {
        Self {
            lanes: Mutex::new(Lanes::new(&plan, direction)),
            plan,
            halted: AtomicBool::new(false),
            delivered: Condvar::new(),
            demanded: Condvar::new(),
            recruited: Condvar::new(),
        }
    }

    pub fn lanes(&self) -> MutexGuard<'_, Lanes<T>> {
        self.lanes.lock()
    }

    pub fn is_halted(&self) -> bool {
        self.halted.load(Ordering::Relaxed)
    }

    /// Runs workers for as long as `sink` runs, then returns their collectors and its result.
    pub fn run<C: Collector<Output = T>, R>(
        &self,
        engine: &Engine,
        helping: Helping,
        collector: impl Fn() -> C,
        sink: impl FnOnce() -> R,
    ) -> (Vec<C>, R) {
        let crew = Crew::new(self.plan.extent(), helping, engine.0.cluster.is_slow());
        self.lanes().workers = crew.first;
        self.halted.store(false, Ordering::Relaxed);

        thread::scope(|scope| {
            let halt = Halt(self);
            let spawn = |rank| {
                let collector = collector();
                scope.spawn(move || {
                    let _halt = Halt(self);
                    Worker::new(engine, self, crew, rank, collector).run()
                })
            };
            let threads: Vec<_> = (0..crew.most).map(spawn).collect();
            let result = sink();
            drop(halt);
            let join = |thread: thread::ScopedJoinHandle<C>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            (threads.into_iter().map(join).collect(), result)
        })
    }

    /// Tells the workers what the sink lacks, and waits a little while for it.
    pub fn wait_for(&self, lanes: &mut MutexGuard<Lanes<T>>, need: Need) {
        lanes.need = need;
        self.demanded.notify_all();
        self.delivered.wait_for(lanes, GLANCE);
    }

    /// Passes on every piece with its lane's number, in offset order within each lane.
    pub fn drain(
        &self,
        control: &Control,
        mut take: impl FnMut(usize, Piece<T>) -> ControlFlow<()>,
    ) -> Ending {
        let mut open: Vec<usize> = (0..self.plan.ranges.len()).collect();
        let mut ready = Vec::new();
        loop {
            let mut lanes = self.lanes();
            control.publish(lanes.progress);
            open.retain(|&lane| {
                let piece = lanes.take(lane);
                let finished = piece.is_none() && lanes.is_drained(lane);
                ready.extend(piece.map(|piece| (lane, piece)));
                !finished
            });
            if open.is_empty() {
                return Ending::Complete;
            } else if control.cancel.is_cancelled() || self.is_halted() {
                return Ending::Cancelled;
            } else if ready.is_empty() {
                self.wait_for(&mut lanes, Need::AnyLane);
                continue;
            }
            lanes.need = Need::Nothing;
            drop(lanes);
            self.demanded.notify_all();
            if ready.drain(..).try_for_each(|(lane, piece)| take(lane, piece)).is_break() {
                return Ending::Limited;
            }
        }
    }

    pub fn coverage(&self, ending: Ending, engine: &Engine) -> Coverage {
        let identity = self.plan.identity.as_ref().filter(|_| ending != Ending::Cancelled);
        let renewed = identity.map(|identity| identity.renewed(engine)).unwrap_or_default();
        let message = "the topic was deleted and created again meanwhile, so records may be of either";
        let gap = |range: &Range| Gap {
            partition: range.partition.clone(),
            offsets: Some(range.start..range.end),
            failure: Failure::new(FailureKind::NotFound, message),
        };
        let ranges = self.plan.ranges.iter().filter(|range| renewed.contains_key(&*range.partition.topic));
        self.lanes().coverage(ending, ranges.map(gap).collect())
    }
}

/// Ends the run when dropped, so that a panic on one thread does not leave the others waiting.
struct Halt<'a, T>(&'a Scan<T>);

impl<T> Drop for Halt<'_, T> {
    fn drop(&mut self) {
        let _lanes = self.0.lanes.lock();
        self.0.halted.store(true, Ordering::Relaxed);
        self.0.demanded.notify_all();
        self.0.recruited.notify_all();
        self.0.delivered.notify_all();
    }
}
