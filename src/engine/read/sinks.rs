//! The sinks that need no merge: folds, dumps, and the first record of a range.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};

use super::batch::{Render, Rendered};
use super::crew::Helping;
use super::lanes::Piece;
use super::scan::{Collector, Scan};
use super::{Control, Coverage, Direction, Ending, Plan, Range};
use crate::engine::{Cancel, Engine, Failure, FailureKind, TopicInfo};
use crate::record::RecordRef;

/// When a record was written, and where in its partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub offset: i64,
    pub timestamp: Option<i64>,
}

impl Engine {
    /// Folds the matches in no order. Each worker has a state of its own, for the caller to merge.
    pub fn fold<T: Send>(
        &self,
        plan: &Plan,
        control: &Control,
        init: impl Fn() -> T + Sync,
        step: impl Fn(&mut T, &RecordRef) + Sync,
    ) -> (Vec<T>, Coverage) {
        let scan = Scan::new(plan.clone(), Direction::Oldest);
        let folder = || Folder { state: init(), step: &step };
        let (folders, ending) =
            scan.run(self, Helping::All, folder, || scan.drain(control, |_, _| Continue(())));
        (folders.into_iter().map(|folder| folder.state).collect(), scan.coverage(ending, self))
    }

    /// Writes up to `limit` matches, in offset order within each partition. `render` runs on the
    /// workers, and `write` gets whole records on the caller's thread. The coverage counts as
    /// matched only what was written.
    pub fn dump(
        &self,
        plan: &Plan,
        control: &Control,
        limit: usize,
        render: impl Render,
        mut write: impl FnMut(&Rendered) -> io::Result<()>,
    ) -> io::Result<Coverage> {
        let scan: Scan<Rendered> = Scan::new(plan.clone(), Direction::Oldest);
        scan.lanes().demand = limit as u64;
        let (mut written, mut result) = (0, Ok(()));
        let sink = || {
            scan.drain(control, |_, Piece { mut output, .. }| {
                output.truncate(limit - written);
                if output.count() > 0 {
                    result = write(&output);
                    written += output.count();
                }
                if result.is_ok() && written < limit { Continue(()) } else { Break(()) }
            })
        };
        let (_, ending) = scan.run(self, plan.helping(), || Renderer(&render), sink);
        let mut coverage = scan.coverage(ending, self);
        coverage.progress.matched = written as u64;
        result.map(|()| coverage)
    }

    /// The first committed record of each range, by small fetches. A range must end at or before
    /// its partition's first open transaction.
    pub fn first_records(&self, ranges: Vec<Range>, cancel: &Cancel) -> Vec<Result<Option<Stamp>, Failure>> {
        let filled: Vec<bool> = ranges.iter().map(|range| range.start < range.end).collect();
        let plan = Plan::of(ranges.into_iter().filter(|range| range.start < range.end).collect());
        let mut found = self.first_matches(&plan, &Control::new(cancel.clone())).into_iter();
        filled.into_iter().map(|filled| filled.then(|| found.next()).flatten().unwrap_or(Ok(None))).collect()
    }

    /// On a slow link, has the clients of a later [`Self::first_records`] connect meanwhile.
    pub(in crate::engine) fn connect_for_first_records(&self, topic: &TopicInfo) {
        if self.0.cluster.is_slow() {
            self.connect_ahead(std::slice::from_ref(topic), &Plan::default(), &[Helping::Batch]);
        }
    }

    /// The first match in each of the plan's ranges.
    pub(super) fn first_matches(
        &self,
        plan: &Plan,
        control: &Control,
    ) -> Vec<Result<Option<Stamp>, Failure>> {
        let scan: Scan<Option<Stamp>> = Scan::new(plan.clone(), Direction::Oldest);
        let mut found = vec![None; plan.ranges.len()];
        let sink = || {
            scan.drain(control, |lane, piece| {
                found[lane] = found[lane].or(piece.output);
                Continue(())
            })
        };
        let (_, ending) = scan.run(self, Helping::Batch, || FirstMatch, sink);
        let gaps = scan.coverage(ending, self).gaps;
        let outcome = |(range, stamp): (&Range, Option<Stamp>)| {
            // What retention has just taken is no longer anyone's first record.
            let searched = range.start..stamp.map_or(range.end, |stamp| stamp.offset);
            let own = &gaps[gaps.partition_point(|gap| gap.partition < range.partition)..];
            let hole = own.iter().take_while(|gap| gap.partition == range.partition).find(|gap| {
                gap.offsets.as_ref().is_none_or(|offsets| searched.contains(&offsets.start))
                    && (stamp.is_none() || gap.failure.kind != FailureKind::OutOfRange)
            });
            match hole {
                Some(gap) => Err(gap.failure.clone()),
                None if stamp.is_none() && ending == Ending::Cancelled => {
                    control.cancel.check().map(|()| None)
                }
                None => Ok(stamp),
            }
        };
        plan.ranges.iter().zip(found).map(outcome).collect()
    }
}

struct Folder<T, F> {
    state: T,
    step: F,
}

impl<T: Send, F: Fn(&mut T, &RecordRef) + Send> Collector for Folder<T, F> {
    type Output = ();

    #[inline]
    fn collect(&mut self, (): &mut (), record: &RecordRef, matched: bool) -> ControlFlow<(), usize> {
        if matched {
            (self.step)(&mut self.state, record);
        }
        Continue(0)
    }
}

struct Renderer<'a, R>(&'a R);

impl<R: Render> Collector for Renderer<'_, R> {
    type Output = Rendered;

    #[inline]
    fn collect(
        &mut self,
        output: &mut Rendered,
        record: &RecordRef,
        matched: bool,
    ) -> ControlFlow<(), usize> {
        Continue(if matched { output.push(record, self.0) } else { 0 })
    }
}

struct FirstMatch;

impl Collector for FirstMatch {
    type Output = Option<Stamp>;

    fn collect(
        &mut self,
        output: &mut Option<Stamp>,
        record: &RecordRef,
        matched: bool,
    ) -> ControlFlow<(), usize> {
        if !matched {
            return Continue(0);
        }
        *output = Some(Stamp { offset: record.offset, timestamp: record.timestamp });
        Break(())
    }
}
