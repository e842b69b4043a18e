//! What became of each record, by its place in the source.

use std::collections::VecDeque;

use super::parcel::Origin;
use crate::engine::{Failure, FailureKind, SendReport};
use crate::record::Partition;
use crate::text::{counted, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Written,
    Unconfirmed,
    Failed,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Unconfirmed => "may have been written",
            Self::Failed => "not written",
        }
    }
}

/// The chosen records of a source partition from one offset to another, which all fared alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub partition: Partition,
    pub first: i64,
    pub last: i64,
    pub records: u64,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyReport {
    pub destination: String,
    pub sent: SendReport,
    /// By partition and offset. No record outside them was sent.
    pub runs: Vec<Run>,
    /// Why the copy is not whole.
    pub stopped: Option<Failure>,
}

impl CopyReport {
    pub const HEADINGS: [&str; 5] = ["Source", "From offset", "To offset", "Records", "Outcome"];

    pub fn rows(&self) -> Vec<[String; 5]> {
        let row = |Run { partition, first, last, records, fate }: &Run| {
            [
                partition.to_string(),
                grouped(*first),
                grouped(*last),
                grouped(*records as i64),
                fate.name().into(),
            ]
        };
        self.runs.iter().map(row).collect()
    }

    pub fn summary(&self) -> String {
        let copied = format!("{} to {}", counted(self.sent.sent as i64, "record"), self.destination);
        let Some(why) = &self.stopped else { return format!("Copied {copied}.") };
        let cause =
            if why.kind == FailureKind::Cancelled { "Cancelled".into() } else { format!("Stopped: {why}") };
        match self.sent.unconfirmed() {
            0 if self.sent.sent == 0 => format!("{cause}. Nothing was written."),
            0 => format!("{cause}. Wrote {copied}, and no others."),
            doubtful => {
                format!("{cause}. Wrote {copied}; {} more may have been written.", grouped(doubtful as i64))
            }
        }
    }
}

/// Outcomes arrive in any order. They are folded into runs in the order of sending, so that only
/// the records in flight are held one by one.
pub struct Account {
    partitions: Vec<Partition>,
    /// By lane.
    runs: Vec<Vec<Run>>,
    in_flight: VecDeque<(Origin, Option<Fate>)>,
    /// The number of the first record in flight.
    folded: u64,
    pub first_failure: Option<Failure>,
}

impl Account {
    pub fn new(partitions: Vec<Partition>) -> Self {
        let runs = vec![Vec::new(); partitions.len()];
        Self { partitions, runs, in_flight: VecDeque::new(), folded: 0, first_failure: None }
    }

    /// Notes the next record to be sent, unless one has failed.
    #[inline]
    pub fn open(&mut self, origin: Origin) -> Result<(), Failure> {
        self.first_failure.clone().map_or(Ok(()), Err)?;
        self.in_flight.push_back((origin, None));
        Ok(())
    }

    #[inline]
    pub fn settle(&mut self, number: u64, failure: Option<Failure>) {
        self.in_flight[(number - self.folded) as usize].1 = Some(match &failure {
            None => Fate::Written,
            Some(why) if why.kind == FailureKind::Unconfirmed => Fate::Unconfirmed,
            Some(_) => Fate::Failed,
        });
        if self.first_failure.is_none() {
            self.first_failure = failure;
        }
        while let Some(&(Origin { lane, offset }, Some(fate))) = self.in_flight.front() {
            self.in_flight.pop_front();
            self.folded += 1;
            match self.runs[lane].last_mut() {
                Some(run) if run.fate == fate => (run.last, run.records) = (offset, run.records + 1),
                _ => {
                    let partition = self.partitions[lane].clone();
                    self.runs[lane].push(Run { partition, first: offset, last: offset, records: 1, fate });
                }
            }
        }
    }

    pub fn runs(&self) -> Vec<Run> {
        self.runs.concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_give_each_record_its_fate_in_whatever_order_outcomes_come() {
        let mut random = fastrand::Rng::with_seed(8);
        let kinds = [None, None, None, Some(FailureKind::Unconfirmed), Some(FailureKind::Invalid)];
        let fates = [Fate::Written, Fate::Written, Fate::Written, Fate::Unconfirmed, Fate::Failed];
        for _ in 0..200 {
            let mut account = Account::new((0..3).map(|id| Partition::new("t", id)).collect());
            let mut records: Vec<_> =
                (0..40).map(|number| (number, random.usize(..3), random.usize(..5))).collect();
            for &(number, lane, _) in &records {
                assert_eq!(account.open(Origin { lane, offset: number * 2 }), Ok(()));
            }
            random.shuffle(&mut records);
            for &(number, _, fate) in &records {
                account.settle(number as u64, kinds[fate].map(|kind| Failure::new(kind, "no")));
            }
            let runs = account.runs();
            assert_eq!(runs.iter().map(|run| run.records).sum::<u64>(), 40);
            for (number, lane, fate) in records {
                let holds = |run: &&Run| {
                    run.partition.id == lane as i32 && (run.first..=run.last).contains(&(number * 2))
                };
                assert!(runs.iter().filter(holds).map(|run| run.fate).eq([fates[fate]]));
            }
        }
    }
}
