//! What happened to a group over the time watched, in bounded memory.

use std::collections::HashSet;

use super::{GroupDescription, GroupState, Rates};
use crate::record::Partition;

const MOST_MOMENTS: usize = 160;
const MOST_CHANGES: usize = 20;

/// A group's totals at one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Milliseconds on a steady clock.
    pub at: i64,
    pub lag: Option<i64>,
    pub rates: Rates,
}

/// A difference in state, members or assignments between two samples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// When it was seen, by the system's clock.
    pub at: i64,
    pub state: GroupState,
    /// The members' clients.
    pub joined: Vec<String>,
    pub left: Vec<String>,
    /// Partitions that have a member that they did not have before.
    pub assigned: usize,
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub moments: Vec<Moment>,
    pub changes: Vec<Change>,
}

impl Timeline {
    /// This many of the latest moments are never thinned out.
    pub const RECENT: usize = 16;

    pub fn push(&mut self, moment: Moment) {
        self.moments.push(moment);
        if self.moments.len() > MOST_MOMENTS {
            let older = &self.moments[..=MOST_MOMENTS - Self::RECENT];
            self.moments.remove(most_crowded(older, |moment| moment.at));
        }
    }

    pub fn compare(&mut self, before: &GroupDescription, after: &GroupDescription, at: i64) {
        if before == after {
            return;
        }
        let only_in = |one: &GroupDescription, other: &GroupDescription| {
            let ids: HashSet<_> = other.members.iter().map(|member| &member.id).collect();
            let members = one.members.iter().filter(|member| !ids.contains(&member.id));
            members.map(|member| member.client.clone()).collect()
        };
        if self.changes.len() == MOST_CHANGES {
            self.changes.remove(0);
        }
        self.changes.push(Change {
            at,
            state: after.state,
            joined: only_in(after, before),
            left: only_in(before, after),
            assigned: holdings(after).difference(&holdings(before)).count(),
        });
    }
}

/// Each member's id with each of its partitions.
fn holdings(group: &GroupDescription) -> HashSet<(&str, &Partition)> {
    let members = group.members.iter();
    members.flat_map(|member| member.assignment.iter().map(|partition| (&*member.id, partition))).collect()
}

/// The point whose loss leaves the smallest gap. Of three or more, it is never the first or last.
pub(super) fn most_crowded<T>(points: &[T], at: impl Fn(&T) -> i64) -> usize {
    (1..points.len() - 1).min_by_key(|&index| at(&points[index + 1]) - at(&points[index - 1])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::super::Member;
    use super::*;

    #[test]
    fn a_long_watch_is_covered_evenly_with_its_end_whole() {
        let mut timeline = Timeline::default();
        (0..10_000).for_each(|at| timeline.push(Moment { at, lag: None, rates: Rates::default() }));
        let times: Vec<_> = timeline.moments.iter().map(|moment| moment.at).collect();
        assert_eq!((times.len(), times[0]), (MOST_MOMENTS, 0));
        assert!(times.ends_with(&(9_984..10_000).collect::<Vec<_>>()));
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] < 200), "{times:?}");
    }

    #[test]
    fn a_change_names_who_came_and_went() {
        let group = |members: &[(&str, i32)]| {
            let member = |&(id, partition): &(&str, i32)| Member {
                id: id.into(),
                client: id.into(),
                host: String::new(),
                assignment: vec![Partition::new("t", partition)],
            };
            let members = members.iter().map(member).collect();
            GroupDescription { state: GroupState::Stable, protocol: None, members }
        };
        let (before, after) = (group(&[("a", 0), ("b", 1)]), group(&[("a", 0), ("c", 1)]));
        let mut timeline = Timeline::default();
        timeline.compare(&before, &before, 1);
        timeline.compare(&before, &after, 2);
        let (joined, left) = (vec!["c".into()], vec!["b".into()]);
        assert_eq!(
            timeline.changes,
            [Change { at: 2, state: GroupState::Stable, joined, left, assigned: 1 }]
        );
    }

    #[test]
    fn a_member_with_many_partitions_gains_only_the_new_ones() {
        let group = |ids: std::ops::Range<i32>| {
            let assignment = ids.map(|id| Partition::new("t", id)).collect();
            let member = Member { id: "m".into(), client: "c".into(), host: "h".into(), assignment };
            GroupDescription { state: GroupState::Stable, protocol: None, members: vec![member] }
        };
        let mut timeline = Timeline::default();
        timeline.compare(&group(0..50_000), &group(3..50_007), 1);
        assert_eq!(timeline.changes[0].assigned, 7);
    }
}
