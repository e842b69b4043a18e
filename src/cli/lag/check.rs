//! What `--check` makes of its samples.
//!
//! One look cannot tell a stuck consumer from one that commits once a minute, nor a dead one from
//! one that commits without joining its group. So a partition with unread records passes only once
//! it is seen to commit, and fails only once it has not for longer than a minute.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::lag::{GroupLag, PartitionLag, Verdict};
use crate::record::Partition;
use crate::{text, time};

/// A little longer than a verdict of `stalled` takes.
pub const PATIENCE: Duration = Duration::from_secs(65);

pub struct Check {
    max_lag: Option<i64>,
    max_time: Option<Duration>,
    seen: HashMap<(Arc<str>, Partition), Seen>,
}

/// Each list has at most one line for each group and cause.
#[derive(Debug, Default)]
pub struct Findings {
    pub trouble: Vec<String>,
    /// Limits that cannot be checked.
    pub unknown: Vec<String>,
    /// Not yet seen to commit, with a member and without one.
    pub waiting: Vec<String>,
    pub unattended: Vec<String>,
}

struct Seen {
    committed: Option<i64>,
    /// When it last committed or had nothing to read, or else when it was first seen.
    since: Duration,
    has_worked: bool,
    member: Option<String>,
    /// A consumer that crashes and rejoins in a loop is never there long enough to be `stalled`.
    has_changed_hands: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Fine,
    Waiting,
    Unattended,
    Stuck,
    Ahead,
}

impl Findings {
    pub fn is_undecided(&self) -> bool {
        self.trouble.is_empty() && self.unknown.is_empty() && self.waiting.len() + self.unattended.len() > 0
    }
}

impl Check {
    pub fn new(max_lag: Option<i64>, max_time: Option<Duration>) -> Self {
        Self { max_lag, max_time, seen: HashMap::new() }
    }

    /// Takes in the samples of time `at`.
    pub fn judge(&mut self, groups: &[Arc<GroupLag>], at: Duration) -> Findings {
        let mut findings = Findings::default();
        for group in groups {
            let standings = group.partitions.iter().rev().map(|row| (self.standing(group, row, at), row));
            if let Some((standing, row)) = standings.max_by_key(|(standing, _)| *standing) {
                let line = |what: &str| format!("group {} {what} on {}", group.name, row.partition);
                let by_verdict = line(&format!("is {}", row.verdict().label()));
                match standing {
                    Standing::Fine => {}
                    Standing::Waiting => findings.waiting.push(line("has not committed its unread records")),
                    Standing::Unattended => findings.unattended.push(by_verdict),
                    _ if row.verdict() >= Verdict::Ahead => findings.trouble.push(by_verdict),
                    _ => findings.trouble.push(line("has committed nothing for over a minute")),
                }
            }
            self.check_limits(group, &mut findings);
        }
        findings
    }

    fn standing(&mut self, group: &GroupLag, row: &PartitionLag, at: Duration) -> Standing {
        use Verdict::{Ahead, Blocked, CaughtUp, NoCommit, Stalled, Stopped, Unknown};
        if row.verdict() == Unknown {
            // The failure is reported as an error.
            return Standing::Fine;
        }
        let member = group.member(row).map(|member| member.id.clone());
        let seen = self.seen.entry((group.name.clone(), row.partition.clone())).or_insert_with(|| Seen {
            committed: row.committed,
            since: at,
            has_worked: false,
            member: member.clone(),
            has_changed_hands: false,
        });
        seen.has_changed_hands |= seen.member != member;
        if row.committed != seen.committed || matches!(row.verdict(), CaughtUp | Blocked | NoCommit) {
            *seen = Seen {
                committed: row.committed,
                since: at,
                has_worked: true,
                member,
                has_changed_hands: false,
            };
        }
        let is_overdue = at.saturating_sub(seen.since) >= PATIENCE;
        match row.verdict() {
            Ahead => Standing::Ahead,
            Stalled => Standing::Stuck,
            Stopped if is_overdue => Standing::Stuck,
            _ if is_overdue && seen.has_changed_hands => Standing::Stuck,
            // Overdue and not stalled, it is waiting its turn with a busy member.
            _ if is_overdue || seen.has_worked => Standing::Fine,
            Stopped => Standing::Unattended,
            _ => Standing::Waiting,
        }
    }

    fn check_limits(&self, group: &GroupLag, findings: &mut Findings) {
        let (name, summary) = (&group.name, &group.summary);
        if summary.expired > 0 {
            findings.trouble.push(format!("group {name} has lost unread records to retention"));
        }
        if let Some((lag, most)) = summary.lag.zip(self.max_lag).filter(|(lag, most)| lag > most) {
            let (lag, most) = (text::grouped(lag), text::grouped(most));
            findings.trouble.push(format!("group {name} has a lag of {lag}, above {most}"));
        }
        let Some(most) = self.max_time.map(|most| most.as_millis() as i64) else { return };
        let is_untimed = |row: &&PartitionLag| row.time_lag.is_none() && !row.held_back && row.lag > Some(0);
        if let Some(age) =
            group.partitions.iter().filter_map(|row| row.time_lag).max().filter(|age| *age > most)
        {
            let (age, most) = (time::span(age), time::span(most));
            findings.trouble.push(format!("group {name} is {age} behind, above {most}"));
        } else if let Some(row) = group.partitions.iter().find(is_untimed) {
            findings.unknown.push(format!("group {name} has no time lag to check on {}", row.partition));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Bounds;
    use crate::engine::lag::{GroupDescription, GroupState, History, Member, Next, Sample};

    /// Checks a busy partition, given its commit and whether it has a member at each second.
    /// Returns the second at which the check ends, and the trouble.
    fn check(script: impl Fn(i64) -> (i64, bool)) -> (i64, Vec<String>) {
        let (mut check, mut history) = (Check::new(None, None), None::<History>);
        let outcome = (0..200).step_by(2).find_map(|second| {
            let (committed, attended) = script(second);
            let bounds = Bounds { start: 0, stable: 100 + second, end: 100 + second };
            let sample = Sample { at: second * 1000, committed, bounds, next: Next::Unknown, attended };
            let history = history.get_or_insert_with(|| History::new(sample));
            history.push(sample);
            let mut row = PartitionLag::sampled(Partition::new("t", 0), &sample, history.assess(), 0);
            row.member = attended.then_some(0);
            let member = Member { id: "m".into(), client: "c".into(), host: "h".into(), assignment: vec![] };
            let description =
                GroupDescription { state: GroupState::Stable, protocol: None, members: vec![member] };
            let group = Arc::new(GroupLag::new("g".into(), Some(description), vec![row], None));
            let findings = check.judge(&[group], Duration::from_secs(second as u64));
            (!findings.is_undecided()).then_some((second, findings.trouble))
        });
        outcome.expect("the check ends")
    }

    #[test]
    fn a_commit_once_a_minute_passes_with_or_without_members() {
        for (phase, attended) in (0..60).flat_map(|phase| [(phase, true), (phase, false)]) {
            let (ended, trouble) = check(|second| ((second + phase) / 60 * 60, attended));
            assert!(trouble.is_empty() && (60 - phase..62 - phase).contains(&ended), "{phase}: {trouble:?}");
        }
    }

    #[test]
    fn stuck_dead_and_crashing_consumers_fail_after_a_minute() {
        assert_eq!(check(|_| (5, true)), (62, vec!["group g is stalled on t-0".into()]));
        assert_eq!(check(|_| (5, false)), (66, vec!["group g is stopped on t-0".into()]));
        let crashing = check(|second| (5, second % 20 < 10));
        assert_eq!(crashing, (66, vec!["group g has committed nothing for over a minute on t-0".into()]));
    }

    #[test]
    fn what_one_look_can_tell_takes_one_look() {
        assert_eq!(check(|_| (100, false)), (0, vec![]));
        assert_eq!(check(|_| (900, true)), (0, vec!["group g is ahead of log on t-0".into()]));
    }
}
