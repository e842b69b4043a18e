//! Changing a group's offsets: plan, ask, wait for the group to be empty, apply, report.
//!
//! The change lives in its dialog, so closing the dialog ends it. Only a plan that was answered with
//! yes is ever written.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::App;
use super::asking::Purpose;
use crate::engine::offsets::{Change, OffsetPlan, Refusal, Target};
use crate::record::{Partition, Record};
use crate::text;
use crate::time::Point;
use crate::tui::dialogs::{Answer, Dialog, Item, Picker, Prompt, Review};
use crate::tui::groups::reviews;
use crate::tui::keys::{Action, Tab};
use crate::tui::request::{GroupEdit, Job, OffsetNews, Request, Slot, Write};

const RESET_ADVICE: &str = "start, end, an offset (1200), a shift (+10, -100) or a time (15m, 09:00, \
    2027-01-02 09:00). You will see the effect first.";

#[derive(Clone)]
pub struct Editing {
    edit: GroupEdit,
    step: Step,
}

#[derive(Clone)]
enum Step {
    Planning { again: bool },
    Asking(Box<OffsetPlan>),
    Agreed(Box<OffsetPlan>),
    Over,
}

impl App {
    /// Starts a reset, skip, delete or undo.
    pub(super) fn edit_group(&mut self, action: Action) {
        if self.cluster.read_only {
            return self.effects.problem("This connection is read-only, so no group can be changed");
        }
        if action == Action::Skip {
            return self.skip();
        }
        let (group, only) = match self.tab {
            Tab::Groups => (self.groups.hold().map(|group| group.name.clone()), self.groups.marked().clone()),
            Tab::Topics | Tab::TopicPage | Tab::Cluster | Tab::Schemas => {
                (self.topic_groups.selected(), BTreeSet::new())
            }
        };
        if action == Action::Undo && !self.deleted_groups.is_empty() {
            return self.ask_which_to_undo(group);
        }
        let Some(group) = group else { return self.effects.hint("No group is selected") };
        match action {
            Action::Reset => self.ask_where_to_reset(group, only),
            Action::Undo => self.plan_whole(group, Change::Undo),
            _ => self.plan_whole(group, Change::Delete),
        }
    }

    fn skip(&mut self) {
        match (self.stream.commit(), self.stream.selected().map(Record::position)) {
            (Some(commit), Some(record)) => self.plan_whole(commit.group.clone(), Change::Skip(record)),
            _ => self.effects.hint("No record is selected"),
        }
    }

    /// A deleted group is not in the list to be selected.
    fn ask_which_to_undo(&mut self, selected: Option<Arc<str>>) {
        let selected = selected.filter(|group| !self.deleted_groups.contains(group));
        let deleted = self.deleted_groups.iter().rev().map(|group| (group.clone(), "deleted"));
        let (items, groups) = (deleted.chain(selected.map(|group| (group, "selected"))))
            .map(|(group, note)| (Item { label: group.to_string(), note: note.into() }, group))
            .unzip();
        self.dialogs
            .push((Dialog::Picker(Picker::new("Undo the last change to", items)), Purpose::Undo(groups)));
    }

    fn ask_where_to_reset(&mut self, group: Arc<str>, only: BTreeSet<Partition>) {
        let scope = match only.len() {
            0 => "all partitions".into(),
            marked => text::counted(marked as i64, "marked partition"),
        };
        let prompt = Prompt::new(format!("Reset {scope} of {group} to"), "", RESET_ADVICE);
        self.dialogs.push((Dialog::Prompt(prompt), Purpose::Reset(group, only)));
    }

    pub(super) fn reset(
        &mut self,
        group: &Arc<str>,
        only: &BTreeSet<Partition>,
        typed: &str,
    ) -> Result<(), String> {
        let count = |sign| typed.strip_prefix(sign).and_then(text::parse_count);
        let target = match count('+').or(count('-').map(|count| -count)) {
            Some(shift) => Target::By(shift),
            None => Target::To(Point::parse(typed, &self.effects.clock).map_err(|error| error.to_string())?),
        };
        let topics: BTreeSet<_> = only.iter().map(|partition| partition.topic.to_string()).collect();
        let partitions = (!only.is_empty()).then(|| only.iter().map(|partition| partition.id).collect());
        let change = Change::Reset { topics: topics.into_iter().collect(), partitions, target };
        self.plan(GroupEdit { group: group.clone(), change, only: only.clone() }, false);
        Ok(())
    }

    pub(super) fn plan_whole(&mut self, group: Arc<str>, change: Change) {
        self.plan(GroupEdit { group, change, only: BTreeSet::new() }, false);
    }

    fn plan(&mut self, edit: GroupEdit, again: bool) {
        self.effects.start(Job::PlanOffsets(edit.clone()));
        self.review(reviews::planning(&edit), edit, Step::Planning { again });
    }

    fn review(&mut self, review: Review, edit: GroupEdit, step: Step) {
        self.dialogs.push((Dialog::Review(review), Purpose::Offsets(Box::new(Editing { edit, step }))));
    }

    pub(super) fn take_offsets_answer(&mut self, editing: Editing, answer: &Answer) {
        match (editing.step, answer) {
            (Step::Asking(plan), Answer::Yes) if plan.live.is_some() => {
                self.effects.start(Job::AwaitEmpty(plan.group.clone()));
                self.review(reviews::waiting(&plan), editing.edit, Step::Agreed(plan));
            }
            (Step::Asking(plan), Answer::Yes) => self.apply(editing.edit, plan),
            (Step::Over, _) => {}
            _ => {
                self.effects.stop(Slot::Offsets);
                self.effects.hint("Cancelled: nothing was changed");
            }
        }
    }

    fn apply(&mut self, edit: GroupEdit, plan: Box<OffsetPlan>) {
        self.effects.requests.push(Request::Write(Write::Offsets(plan.clone())));
        self.review(reviews::writing(&plan), edit, Step::Agreed(plan));
    }

    pub(super) fn receive_offsets(&mut self, news: OffsetNews) {
        let open = self.dialogs.extract_if(.., |(_, purpose)| matches!(purpose, Purpose::Offsets(_))).next();
        let Some((dialog, Purpose::Offsets(editing))) = open else { return };
        let Editing { edit, step } = *editing;
        match (step, news) {
            (Step::Planning { again }, OffsetNews::Planned(Ok(plan))) => {
                let review = reviews::question(&plan, again);
                self.review(
                    review,
                    edit,
                    if plan.changes_nothing() { Step::Over } else { Step::Asking(plan) },
                );
            }
            (Step::Agreed(plan), OffsetNews::Emptied(Ok(()))) => self.apply(edit, plan),
            (Step::Agreed(_), OffsetNews::Applied(Err(Refusal::Moved))) => self.plan(edit, true),
            (Step::Agreed(mut plan), OffsetNews::Applied(Err(Refusal::Live(live)))) => {
                // Someone who agreed to wait goes on waiting. Anyone else is asked whether to.
                if plan.live.replace(live).is_some() {
                    self.take_offsets_answer(Editing { edit, step: Step::Asking(plan) }, &Answer::Yes);
                } else {
                    self.review(reviews::question(&plan, false), edit, Step::Asking(plan));
                }
            }
            (Step::Agreed(plan), OffsetNews::Applied(Ok(outcome))) => {
                if outcome.first_failure().is_none() {
                    self.after_change(&plan);
                }
                self.review(reviews::outcome(&plan, &outcome), edit, Step::Over);
            }
            (
                _,
                OffsetNews::Planned(Err(why))
                | OffsetNews::Emptied(Err(why))
                | OffsetNews::Applied(Err(Refusal::Failed(why))),
            ) => self.review(reviews::refused(&edit, &why.message), edit, Step::Over),
            (step, _) => self.dialogs.push((dialog, Purpose::Offsets(Box::new(Editing { edit, step })))),
        }
    }

    fn after_change(&mut self, plan: &OffsetPlan) {
        self.deleted_groups.retain(|group| *group != plan.group);
        match plan.change {
            Change::Delete => self.deleted_groups.push(plan.group.clone()),
            // The group's page shows whether the skip has helped.
            Change::Skip(_) => while self.tab != Tab::Groups && self.step_back() {},
            Change::Reset { .. } | Change::Undo => {}
        }
    }
}
