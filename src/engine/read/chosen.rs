//! The records to copy or export: those that the user holds, or all that a plan finds.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::{Control, Coverage, Ending, Gap, Plan, Progress, Render, Rendered};
use crate::engine::{Engine, Failure, FailureKind};
use crate::record::{Partition, Record, RecordRef};
use crate::text::counted;

#[derive(Clone)]
pub enum Chosen {
    /// In offset order within each partition.
    Held(Arc<[Record]>),
    Planned(Box<Plan>),
}

impl Chosen {
    /// Offsets that lie behind open transactions.
    pub fn held_back(&self) -> u64 {
        if let Self::Planned(plan) = self { plan.held_back } else { 0 }
    }

    /// Those that the records can come from, in order.
    pub fn partitions(&self) -> Vec<Partition> {
        let partitions: BTreeSet<_> = match self {
            Self::Held(records) => records.iter().map(|record| &record.partition).collect(),
            Self::Planned(plan) => plan.ranges.iter().map(|range| &range.partition).collect(),
        };
        partitions.into_iter().cloned().collect()
    }

    /// The most records that there can be. Fails if a part is already known to be out of reach.
    pub fn at_most(&self) -> Result<u64, Failure> {
        match self {
            Self::Held(records) => Ok(records.len() as u64),
            Self::Planned(plan) => plan.gaps.first().map_or(Ok(plan.offsets()), |gap| Err(unread(gap, 1))),
        }
    }
}

fn unread(gap: &Gap, all: usize) -> Failure {
    let others =
        if all > 1 { format!(" (and {})", counted(all as i64 - 1, "more range")) } else { String::new() };
    Failure::new(gap.failure.kind, format!("could not read {gap}{others}"))
}

impl Coverage {
    /// Fails unless every planned record was read and tested.
    pub fn check_whole(&self) -> Result<(), Failure> {
        match (self.ending, self.gaps.first()) {
            (Ending::Cancelled, _) => Err(Failure::new(FailureKind::Cancelled, "cancelled")),
            (_, Some(gap)) => Err(unread(gap, self.gaps.len())),
            _ if self.progress.unresolved > 0 => {
                let records = counted(self.progress.unresolved as i64, "record");
                let message = format!("the registry gave no schema for {records}, so matches may be missing");
                Err(Failure::new(FailureKind::Unreachable, message))
            }
            _ => Ok(()),
        }
    }
}

/// Passes on each record until cancelled.
fn each_held<E>(
    records: &[Record],
    control: &Control,
    mut take: impl FnMut(&RecordRef) -> Result<(), E>,
) -> Result<Coverage, E> {
    let mut progress = Progress { total: records.len() as u64, ..Progress::default() };
    for record in records.iter().take_while(|_| !control.cancel.is_cancelled()) {
        take(&record.view())?;
        let done = progress.covered + 1;
        progress = Progress { scanned: done, matched: done, covered: done, ..progress };
        control.publish(progress);
    }
    let ending = if progress.covered == progress.total { Ending::Complete } else { Ending::Cancelled };
    Ok(Coverage { ending, progress, gaps: Vec::new() })
}

impl Engine {
    /// As [`Self::fold`].
    pub fn fold_chosen<T: Default + Send>(
        &self,
        chosen: &Chosen,
        control: &Control,
        step: impl Fn(&mut T, &RecordRef) + Sync,
    ) -> (Vec<T>, Coverage) {
        match chosen {
            Chosen::Planned(plan) => self.fold(plan, control, T::default, step),
            Chosen::Held(records) => {
                let mut state = T::default();
                let Ok(coverage) = each_held::<std::convert::Infallible>(records, control, |record| {
                    step(&mut state, record);
                    Ok(())
                });
                (vec![state], coverage)
            }
        }
    }

    /// As [`Self::dump`].
    pub fn dump_chosen(
        &self,
        chosen: &Chosen,
        control: &Control,
        render: impl Render,
        mut write: impl FnMut(&Rendered) -> Result<(), Failure>,
    ) -> Result<Coverage, Failure> {
        match chosen {
            Chosen::Planned(plan) => self
                .dump(plan, control, usize::MAX, render, |records| write(records).map_err(io::Error::other))
                .map_err(|error| error.downcast().expect("only `write` fails")),
            Chosen::Held(records) => {
                let mut one = Rendered::default();
                each_held(records, control, |record| {
                    one.truncate(0);
                    one.push(record, &render);
                    write(&one)
                })
            }
        }
    }
}
