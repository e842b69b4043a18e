//! One sample of every group, and what it leaves unknown.

use std::sync::Arc;

use super::Args;
use crate::cli::Context;
use crate::engine::lag::{GroupLag, GroupList, Sampler, Times};
use crate::engine::{Failure, FailureKind};
use crate::text;

pub struct Pass {
    pub groups: Vec<Arc<GroupLag>>,
    pub notes: Vec<String>,
    /// What makes the answer incomplete.
    pub problems: Vec<String>,
}

impl Pass {
    pub fn is_denied_times(&self) -> bool {
        let rows = self.groups.iter().flat_map(|group| &group.partitions);
        rows.filter_map(|row| row.time_failure.as_ref()).any(|why| why.kind == FailureKind::Denied)
    }

    pub fn take(
        args: &Args,
        context: &Context,
        sampler: &mut Sampler,
        list: &GroupList,
    ) -> Result<Self, Failure> {
        let mut problems: Vec<_> =
            list.failure.iter().map(|why| format!("some groups are missing: {why}")).collect();
        let times = if args.no_time { Times::Never } else { Times::Read };
        let (mut groups, mut notes) = (Vec::new(), Vec::new());
        for batch in list.names.iter().cloned().collect::<Vec<_>>().chunks(Sampler::BATCH) {
            groups.extend(sampler.sample(batch, times, &context.cancel)?);
        }
        groups.sort_by_key(|group| group.summary.rank());
        for group in &groups {
            match group.first_failure() {
                // A listed group that is missing has just been deleted.
                Some(_) if group.is_missing() && args.groups.is_empty() => {}
                Some(missing) if group.is_missing() => problems.push(missing.to_string()),
                failure => problems.extend(failure.map(|failure| format!("group {}: {failure}", group.name))),
            }
        }
        groups.retain(|group| !group.is_missing());
        for group in &groups {
            if group.summary.expired > 0 {
                let expired = text::counted(group.summary.expired, "offset");
                notes.push(format!("group {}: retention removed {expired} unread", group.name));
            }
            if let Some(failure) = group.partitions.iter().find_map(|row| row.time_failure.as_ref()) {
                // Monitoring accounts are often allowed to see offsets and not records.
                let list = if failure.kind == FailureKind::Denied { &mut notes } else { &mut problems };
                let lack = if group.summary.estimated { "time lag is estimated" } else { "no time lag" };
                list.push(format!("group {}: {lack}: {failure}", group.name));
            }
        }
        Ok(Self { groups, notes, problems })
    }
}
