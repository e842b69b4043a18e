//! What the user may do, as the cluster itself reports it.

use super::{Exam, Stage, Step, Verdict};
use crate::engine::{FailureKind, TopicInfo};
use crate::kafka::{Admin, GroupList};
use crate::text;

/// How many topics a finding names.
const NAMED: usize = 5;

impl Exam<'_> {
    pub(super) fn permissions(&mut self, admin: &Admin, topics: &[TopicInfo]) {
        let step = self.topic_rights(admin, topics);
        (self.report)(step);
        match admin.list_groups(self.cancel) {
            Ok(GroupList { failure: None, names, .. }) => {
                let finding = format!("{} visible", text::counted(names.len() as i64, "group"));
                self.say(Stage::Permissions, Verdict::Passed, finding);
            }
            Ok(GroupList { failure: Some(failure), .. }) | Err(failure) => {
                let is_absent = failure.kind == FailureKind::Unsupported;
                let verdict = if is_absent { Verdict::Skipped } else { Verdict::Warning };
                self.say(Stage::Permissions, verdict, format!("groups cannot be listed: {failure}"));
            }
        }
    }

    fn topic_rights(&self, admin: &Admin, topics: &[TopicInfo]) -> Step {
        let step = |verdict, finding: String| Step::new(Stage::Permissions, verdict, finding);
        let names: Vec<_> =
            topics.iter().filter(|topic| !topic.is_internal()).map(|topic| &*topic.name).collect();
        if names.is_empty() {
            return step(Verdict::Warning, "no topic is visible".into())
                .advising("If the cluster has topics, ask for Read on those that you need.");
        }
        let rights = match admin.topic_rights(&names, self.cancel) {
            Ok(rights) if rights.is_empty() => {
                return step(Verdict::Skipped, "the cluster does not report rights on topics".into());
            }
            Ok(rights) => rights,
            Err(failure) => {
                return step(Verdict::Warning, format!("rights on topics are unknown: {failure}"));
            }
        };
        let denied: Vec<_> = rights.iter().filter(|on| !on.may_read).map(|on| on.topic.as_str()).collect();
        let summary = format!(
            "Read on {} and Write on {} of {}",
            rights.len() - denied.len(),
            rights.iter().filter(|on| on.may_write).count(),
            text::counted(rights.len() as i64, "visible topic")
        );
        if denied.is_empty() {
            return step(Verdict::Passed, summary);
        }
        let more =
            if denied.len() > NAMED { format!(" and {} more", denied.len() - NAMED) } else { String::new() };
        let listed = denied[..denied.len().min(NAMED)].join(", ");
        step(Verdict::Warning, format!("{summary}; Read is denied on {listed}{more}"))
            .advising("Browsing needs Read on the topic, and no right on a group.")
    }
}
