//! Finding out that a topic's keys were placed by another hash than the one chosen.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::ControlFlow;

use crate::engine::{Cancel, Direction, Edge, Engine, PageSize, Partitioner, Purpose, Source};
use crate::time::Point;

const SAMPLE: PageSize = PageSize { records: 200, bytes: 1 << 20 };
/// A hash is named only if chance would fit it this well less than once in 2^14 samples.
const BITS_OF_EVIDENCE: f64 = 14.0;

/// The evidence that a topic's producers use another hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misplacement {
    pub chosen: Partitioner,
    pub found: Partitioner,
    /// How many of the sampled keys are where `found` puts them.
    pub fitting: usize,
    pub sampled: usize,
}

impl fmt::Display for Misplacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { chosen, found, fitting, sampled } = self;
        write!(f, "{fitting} of {sampled} recent keys were placed by {found}, not {chosen}")
    }
}

impl Engine {
    /// Samples the newest records. A topic that cannot be read gives no evidence.
    pub fn misplacement(&self, topic: &str, chosen: Partitioner, cancel: &Cancel) -> Option<Misplacement> {
        let source = Source { topics: vec![topic.into()], purpose: Purpose::Sample, ..Source::default() };
        let plan = self.plan(&source, &Edge::At(Point::Start), &Edge::At(Point::End), cancel).ok()?;
        let partitions = Some(plan.ends().len()).filter(|&count| count > 1)?;
        let mut keys = BTreeSet::new();
        self.merge(plan, Direction::Newest).page(SAMPLE, cancel, |step| {
            for record in &step.records {
                let key = record.view().key.filter(|key| !key.is_empty());
                keys.extend(key.map(|key| (key.to_vec(), record.partition.id)));
            }
            ControlFlow::Continue(())
        });
        judge(&keys, partitions, chosen)
    }
}

fn judge(keys: &BTreeSet<(Vec<u8>, i32)>, partitions: usize, chosen: Partitioner) -> Option<Misplacement> {
    let fits = |hash: Partitioner| {
        keys.iter().filter(|(key, id)| hash.partition(key, partitions) == Some(*id)).count()
    };
    let found = Partitioner::ALL.into_iter().max_by_key(|&hash| fits(hash))?;
    let (fitting, sampled) = (fits(found), keys.len());
    // Chance fits a key once in `partitions`, and any few of the keys could have been the misses.
    let bits =
        fitting as f64 * (partitions as f64).log2() - (sampled - fitting) as f64 * (sampled as f64).log2();
    (fitting > fits(chosen) && fitting * 10 >= sampled * 9 && bits >= BITS_OF_EVIDENCE)
        .then_some(Misplacement { chosen, found, fitting, sampled })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_named_on_good_evidence_and_never_by_chance() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let (partitions, count) = (random.usize(2..13), random.usize(..40));
            let keys: Vec<_> = (0..count).map(|_| random.u64(..).to_string().into_bytes()).collect();
            let scattered = keys.iter().map(|key| (key.clone(), random.i32(0..partitions as i32))).collect();
            assert_eq!(judge(&scattered, partitions, Partitioner::Murmur2), None);
            for hash in Partitioner::ALL {
                let placed = keys.iter().map(|key| (key.clone(), hash.partition(key, partitions).unwrap()));
                let found = judge(&placed.collect(), partitions, Partitioner::Murmur2).map(|it| it.found);
                match count {
                    ..4 => assert_eq!(found, None),
                    20.. => assert_eq!(found, Some(hash).filter(|&hash| hash != Partitioner::Murmur2)),
                    _ => assert!(found.is_none_or(|found| found == hash)),
                }
            }
        }
    }
}
