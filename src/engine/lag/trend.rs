//! The slope of lag.
//!
//! Lag is a saw: it climbs between commits and drops at each. Only its values at the commits say
//! anything about the consumer, so those are all that is kept.

use std::collections::VecDeque;

use super::Verdict;

/// Commits older than this are forgotten, as long as `FEWEST_KEPT` remain.
const WINDOW_MS: i64 = 90_000;
const FEWEST_KEPT: usize = 6;
/// A backlog is watched for this long before it is called level or rising.
const SETTLING_MS: i64 = 20_000;
/// A lag that has been below its peak for this long is no longer rising.
const EASING_MS: i64 = 6_000;
/// A lag that the consumer clears in this many seconds is no backlog.
const SLACK_SECONDS: f64 = 3.0;
/// A change in lag below this share of what was consumed meanwhile is noise.
const NOISE: f64 = 0.02;
/// Random arrivals move the lag by about the root of their number. A slope needs this many times that.
const CHANCE: f64 = 4.0;

/// A commit. It was made between two samples, so the lag that it left is known only within limits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Commit {
    pub at: i64,
    pub offset: i64,
    pub least_lag: i64,
    pub most_lag: i64,
}

/// The recent commits of one partition, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Trend {
    commits: VecDeque<Commit>,
}

impl Trend {
    pub fn push(&mut self, commit: Commit) {
        while self.commits.len() >= FEWEST_KEPT && commit.at - self.commits[0].at > WINDOW_MS {
            self.commits.pop_front();
        }
        self.commits.push_back(commit);
    }

    pub fn clear(&mut self) {
        self.commits.clear();
    }

    /// Offsets consumed a second.
    pub fn rate(&self) -> Option<f64> {
        let (first, last) = (self.commits.front()?, self.commits.back()?);
        per_second(last.offset - first.offset, last.at - first.at)
    }

    /// The verdict on a partition whose commits move, and the milliseconds it needs to catch up.
    pub fn judge(&self) -> (Verdict, Option<i64>) {
        let (Some(first), Some(last)) = (self.commits.front(), self.commits.back()) else {
            return (Verdict::Behind, None);
        };
        let settled = self.commits.len() >= 3 && last.at - first.at >= SETTLING_MS;
        if last.least_lag as f64 <= self.rate().unwrap_or(0.0) * SLACK_SECONDS {
            (Verdict::KeepingUp, None)
        } else if settled && self.keeps_rising() {
            // It may be the turn, or only the lull before the next burst.
            (if self.is_easing(last) { Verdict::Behind } else { Verdict::FallingBehind }, None)
        } else if let Some(eta) = self.time_to_drain() {
            (Verdict::CatchingUp, Some(eta))
        } else if settled && (last.least_lag - first.most_lag) as f64 <= noise(first, last) {
            (Verdict::KeepingUp, None)
        } else {
            (Verdict::Behind, None)
        }
    }

    /// Whether the lowest lag of each third of the window is well above that of the third before.
    /// A burst makes one step, and bursts that are worked off make none.
    fn keeps_rising(&self) -> bool {
        let count = self.commits.len();
        let floor = |third: usize| {
            self.commits
                .range(third * count / 3..(third + 1) * count / 3)
                .min_by_key(|commit| commit.most_lag)
        };
        let (Some(early), Some(middle), Some(late)) = (floor(0), floor(1), floor(2)) else { return false };
        let smaller_step = (middle.most_lag - early.most_lag).min(late.most_lag - middle.most_lag);
        significant(late.least_lag - early.most_lag, early, late)
            && smaller_step > (late.most_lag - early.most_lag) / 8
    }

    fn is_easing(&self, last: &Commit) -> bool {
        let was_higher =
            |commit: &Commit| commit.most_lag as f64 - last.most_lag as f64 > noise(commit, last);
        let certainly = |commit: &Commit| commit.least_lag >= last.least_lag;
        self.commits
            .iter()
            .any(|commit| last.at - commit.at >= EASING_MS && was_higher(commit) && certainly(commit))
    }

    /// Extends the fall of the lag since its peak, if there is one.
    fn time_to_drain(&self) -> Option<i64> {
        let last = self.commits.back()?;
        let peak = self.commits.iter().max_by_key(|commit| commit.least_lag)?;
        if !significant(peak.least_lag - last.most_lag, peak, last) {
            return None;
        }
        let fall = per_second(peak.most_lag - last.most_lag, last.at - peak.at)?;
        Some((last.most_lag as f64 / fall * 1000.0) as i64)
    }
}

fn noise(from: &Commit, to: &Commit) -> f64 {
    (to.offset - from.offset) as f64 * NOISE
}

fn significant(change: i64, from: &Commit, to: &Commit) -> bool {
    change as f64 > noise(from, to).max(CHANCE * ((to.offset - from.offset) as f64).sqrt())
}

pub(super) fn per_second(offsets: i64, ms: i64) -> Option<f64> {
    (ms > 0).then(|| offsets as f64 * 1000.0 / ms as f64)
}
