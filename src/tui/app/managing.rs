//! Changing a topic: ask for the particulars, plan, ask, apply, report.
//!
//! The change lives in its dialog, so closing the dialog ends it. Only a plan that was agreed to is
//! ever written.

use super::App;
use super::asking::Purpose;
use crate::engine::admin::{self, TopicChange, TopicOutcome, TopicPlan, check_topic_name};
use crate::engine::{Failure, FailureKind, TopicInfo};
use crate::time::Point;
use crate::tui::dialogs::{Answer, Dialog, Prompt, Review};
use crate::tui::keys::{Action, Tab};
use crate::tui::pages::reviews;
use crate::tui::request::{Job, Request, Slot, TopicJob, Write};

const NAME_ADVICE: &str = "Letters, digits, dots, dashes and underscores.";
const SHAPE_ADVICE: &str =
    "Such as: partitions=6 replicas=3 retention.ms=7d\nWhat you leave out is the cluster's default.";
const COPY_ADVICE: &str =
    "Such as: partitions=6 replicas=3 retention.ms=7d\nWhat you leave out is copied. Records are not.";
const VALUE_ADVICE: &str =
    "Times and sizes take units: 7d, 90m, 1GiB, unlimited. You will see the effect first.";
const GROW_ADVICE: &str = "The number of partitions in all. You will see the effect first.";
const TRUNCATE_ADVICE: &str = "end (all of them), a time (7d, 09:00) or an offset: 1200 in each partition, \
    2@1200 in partition 2 alone. You will see the effect first.";

#[derive(Clone)]
pub struct Managing {
    topic: String,
    step: Step,
}

#[derive(Clone)]
enum Step {
    Prompting(Question),
    /// With the prompt to go back to, and what was typed there.
    Planning(Option<(Question, String)>),
    Asking(Box<TopicPlan>),
    Writing(Box<TopicPlan>),
}

#[derive(Clone)]
enum Question {
    Name { like: Option<String> },
    Shape { like: Option<String> },
    Value(String),
    Partitions,
    Before,
}

impl Question {
    fn prompt(&self, topic: &str, suggestion: &str) -> Prompt {
        let (title, advice) = match self {
            Self::Name { like: None } => ("Name the new topic".into(), NAME_ADVICE),
            Self::Name { like: Some(like) } => (format!("Name the new topic, made like {like}"), NAME_ADVICE),
            Self::Shape { like } => {
                (format!("Settings of {topic}"), if like.is_some() { COPY_ADVICE } else { SHAPE_ADVICE })
            }
            Self::Value(name) => (format!("Set {name} of {topic} to"), VALUE_ADVICE),
            Self::Partitions => (format!("Grow {topic} to"), GROW_ADVICE),
            Self::Before => (format!("Delete the records of {topic} before"), TRUNCATE_ADVICE),
        };
        Prompt::new(title, suggestion, advice)
    }
}

impl App {
    pub(super) fn manage(&mut self, action: Action) {
        if self.cluster.read_only {
            return self.effects.problem("This connection is read-only, so no topic can be changed");
        } else if action == Action::CreateTopic {
            return self.ask_about(String::new(), Question::Name { like: None }, "");
        }
        let Some(topic) = self.topic_to_manage() else { return self.effects.hint("No topic is selected") };
        match action {
            Action::CreateLike => self.ask_about(String::new(), Question::Name { like: Some(topic) }, ""),
            Action::GrowTopic => {
                let now = self.topics.get(&topic).map(|topic| topic.partitions.len().to_string());
                self.ask_about(topic, Question::Partitions, &now.unwrap_or_default());
            }
            Action::TruncateTopic => self.ask_about(topic, Question::Before, "end"),
            Action::DeleteTopic => self.plan_change(topic, TopicChange::Delete, None),
            _ => self.change_setting(topic, action == Action::UnsetSetting),
        }
    }

    fn change_setting(&mut self, topic: String, unsets: bool) {
        let Some(page) = &mut self.page else { return };
        if !page.turn_to_settings() {
            return self.effects.hint("Choose a setting, and press the key again");
        }
        match page.settings.selected().cloned() {
            None => self.effects.hint("No setting is selected"),
            Some(setting) if !unsets => {
                self.ask_about(topic, Question::Value(setting.name), &setting.value.unwrap_or_default());
            }
            Some(setting) if setting.is_override => {
                self.plan_change(topic, TopicChange::Configure(vec![(setting.name, None)]), None);
            }
            Some(setting) => self.effects.hint(format!("{} has its default already", setting.name)),
        }
    }

    fn show_step(&mut self, dialog: Dialog, topic: String, step: Step) {
        self.dialogs.push((dialog, Purpose::Managing(Box::new(Managing { topic, step }))));
    }

    fn ask_about(&mut self, topic: String, question: Question, suggestion: &str) {
        self.show_step(Dialog::Prompt(question.prompt(&topic, suggestion)), topic, Step::Prompting(question));
    }

    fn report(&mut self, review: Review) {
        self.dialogs.push((Dialog::Review(review), Purpose::Nothing));
    }

    fn plan_change(&mut self, topic: String, change: TopicChange, asked: Option<(Question, String)>) {
        self.effects.start(Job::Admin(TopicJob::Plan(topic.clone(), change)));
        self.show_step(Dialog::Review(reviews::planning(&topic)), topic, Step::Planning(asked));
    }

    pub(super) fn take_managing_answer(&mut self, managing: Managing, answer: Answer) -> Result<(), String> {
        match (managing.step, answer) {
            (Step::Prompting(question), Answer::Text(typed)) => {
                self.take_particulars(managing.topic, question, typed.trim())?;
            }
            (Step::Prompting(_), _) => {}
            (Step::Asking(plan), Answer::Yes) => {
                self.effects.requests.push(Request::Write(Write::Topic(plan.clone())));
                self.show_step(Dialog::Review(reviews::writing(&plan)), managing.topic, Step::Writing(plan));
            }
            _ => {
                self.effects.stop(Slot::TopicPlan);
                self.effects.hint("Cancelled: nothing was changed");
            }
        }
        Ok(())
    }

    fn take_particulars(&mut self, topic: String, question: Question, typed: &str) -> Result<(), String> {
        let change = match &question {
            Question::Name { .. } if self.topics.get(typed).is_some() => {
                return Err(format!("{typed} exists already"));
            }
            Question::Name { like } => {
                check_topic_name(typed).map_err(|failure| failure.message)?;
                self.ask_about(typed.into(), Question::Shape { like: like.clone() }, "");
                return Ok(());
            }
            Question::Shape { like } => shape(like.clone(), typed)?,
            Question::Value(name) => TopicChange::Configure(vec![(name.clone(), Some(typed.into()))]),
            Question::Partitions => TopicChange::Grow(count(typed)?),
            Question::Before => {
                let (partitions, place) = match typed.split_once('@').filter(|(id, _)| !id.is_empty()) {
                    Some((id, place)) => (
                        Some(
                            [id.parse().map_err(|_| format!("\"{id}\" is not a partition's number"))?].into(),
                        ),
                        place,
                    ),
                    None => (None, typed),
                };
                let before = Point::parse(place, &self.effects.clock).map_err(|error| error.to_string())?;
                TopicChange::Truncate { partitions, before }
            }
        };
        self.plan_change(topic, change, Some((question, typed.into())));
        Ok(())
    }

    /// Closes the dialog that waits for a job.
    fn take_waiting(&mut self) -> Option<Managing> {
        let waits = |purpose: &Purpose| matches!(purpose, Purpose::Managing(it) if matches!(it.step, Step::Planning(_) | Step::Writing(_)));
        match self.dialogs.extract_if(.., |(_, purpose)| waits(purpose)).next()? {
            (_, Purpose::Managing(managing)) => Some(*managing),
            _ => None,
        }
    }

    pub(super) fn receive_topic_plan(&mut self, plan: Result<Box<TopicPlan>, Failure>) {
        let Some(Managing { topic, step: Step::Planning(asked) }) = self.take_waiting() else { return };
        match (plan, asked) {
            (Ok(plan), _) if plan.changes_nothing() => self.report(reviews::question(&plan)),
            (Ok(plan), _) => {
                self.show_step(Dialog::Review(reviews::question(&plan)), topic, Step::Asking(plan));
            }
            (Err(why), Some((question, typed))) if why.kind == FailureKind::Invalid => {
                let mut prompt = question.prompt(&topic, &typed);
                prompt.refuse(&why.message);
                self.show_step(Dialog::Prompt(prompt), topic, Step::Prompting(question));
            }
            (Err(why), _) => self.report(reviews::refused(&topic, &why)),
        }
    }

    pub(super) fn receive_topic_outcome(
        &mut self,
        outcome: Result<TopicOutcome, Failure>,
        topics: Option<Vec<TopicInfo>>,
    ) {
        let Some(Managing { topic, step: Step::Writing(plan) }) = self.take_waiting() else { return };
        match outcome {
            Ok(outcome) => self.report(reviews::outcome(&plan, &outcome)),
            Err(why) => return self.report(reviews::refused(&topic, &why)),
        }
        // Answers that were on their way before the change are dropped with their jobs.
        self.effects.start(Job::ListTopics);
        if let Some(topics) = topics {
            self.topics.receive_listing(Ok(topics));
        }
        match plan.step {
            admin::Step::Create(_) | admin::Step::Delete { .. } => {
                self.topics.clear_filter();
                self.topics.select(&topic);
                self.preview();
                self.tab = Tab::Topics;
            }
            admin::Step::Truncate(_) if self.stream.topics().iter().any(|open| **open == *topic) => {
                self.stream.reopen(Point::End, &mut self.effects);
            }
            _ => {}
        }
        if self.tab == Tab::TopicPage {
            self.effects.start(Job::Admin(TopicJob::WatchTopic(topic)));
        }
    }
}

fn count(typed: &str) -> Result<i32, String> {
    typed
        .parse()
        .ok()
        .filter(|count| *count > 0)
        .ok_or_else(|| format!("\"{typed}\" is not a number from 1 up"))
}

/// A bare number is the partitions.
fn shape(like: Option<String>, typed: &str) -> Result<TopicChange, String> {
    let (mut partitions, mut replicas, mut config) = (None, None, Vec::new());
    for word in typed.split_whitespace() {
        match word.split_once('=') {
            Some(("partitions", number)) => partitions = Some(count(number)?),
            Some(("replicas", number)) => replicas = Some(count(number)?),
            Some((name, value)) => config.push((name.into(), value.into())),
            None if partitions.is_none() && count(word).is_ok() => partitions = count(word).ok(),
            None => return Err(format!("\"{word}\" is not NAME=VALUE")),
        }
    }
    Ok(TopicChange::Create { like, partitions, replicas, config })
}
