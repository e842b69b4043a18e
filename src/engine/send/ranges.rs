//! Sets of record numbers, kept as runs.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

/// Shown as `3,7-9`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranges(BTreeMap<u64, u64>);

impl Ranges {
    pub fn insert(&mut self, run: RangeInclusive<u64>) {
        if run.is_empty() {
            return;
        }
        let (mut first, mut last) = run.into_inner();
        while let Some((&start, &end)) = self.0.range(..=last.saturating_add(1)).next_back()
            && end.saturating_add(1) >= first
        {
            self.0.remove(&start);
            (first, last) = (first.min(start), last.max(end));
        }
        self.0.insert(first, last);
    }

    pub fn contains(&self, number: u64) -> bool {
        self.0.range(..=number).next_back().is_some_and(|(_, &last)| number <= last)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(first, last)| last - first + 1).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn runs(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        self.0.iter().map(|(&first, &last)| first..=last)
    }

    /// The numbers of `within` that are not in this set.
    pub fn complement(&self, within: RangeInclusive<u64>) -> Self {
        let (mut next, end) = within.into_inner();
        let mut rest = Self::default();
        for (&first, &last) in self.0.range(..=end) {
            if first > next {
                rest.insert(next..=first - 1);
            }
            next = next.max(last.saturating_add(1));
        }
        rest.insert(next..=end);
        rest
    }
}

impl Extend<RangeInclusive<u64>> for Ranges {
    fn extend<I: IntoIterator<Item = RangeInclusive<u64>>>(&mut self, runs: I) {
        runs.into_iter().for_each(|run| self.insert(run));
    }
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (first, last)) in self.0.iter().enumerate() {
            write!(f, "{}{first}", if index == 0 { "" } else { "," })?;
            if last > first {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn runs_behave_as_a_plain_set() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let (mut ranges, mut plain) = (Ranges::default(), BTreeSet::new());
            for _ in 0..random.usize(..8) {
                let first = random.u64(..30);
                let run = first..=first + random.u64(..4);
                ranges.insert(run.clone());
                plain.extend(run);
            }
            assert_eq!(ranges.count(), plain.len() as u64);
            assert!((0..40).all(|n| ranges.contains(n) == plain.contains(&n)));
            assert!(ranges.runs().all(|run| !plain.contains(&(run.end() + 1))));
            let rest = ranges.complement(3..=25);
            assert!(rest.runs().flatten().eq((3..=25).filter(|n| !plain.contains(n))));
        }
    }
}
