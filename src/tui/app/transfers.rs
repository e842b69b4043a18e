//! Replaying and exporting the marked records or, with none marked, all that the stream stands for.
//!
//! A transfer lives in its dialog. Only a plan that was answered with yes is ever written.

use super::App;
use super::asking::{Purpose, file_path};
use crate::engine::copy::{CopyPlan, Obstacle, dead_letter_source};
use crate::engine::render::{Layout, Renderer, Table};
use crate::engine::{Cancel, FailureKind, Misplacement, Partitioner, Progress, Stamping};
use crate::record::Record;
use crate::time::Clock;
use crate::tui::dialogs::{Answer, Dialog, Item, Picker, Prompt, Review};
use crate::tui::request::{Job, Slot};
use crate::tui::transfer::{Export, Scope, TransferJob, TransferNews, reviews};

const DESTINATION_ADVICE: &str =
    "A topic, or CLUSTER/TOPIC for one on a saved cluster. You will see what would be written first.";
const DEAD_LETTER_ADVICE: &str = "The dead letters name this topic as their source. Or type another, or \
    CLUSTER/TOPIC. You will see what would be written first.";
const READ_ONLY: &str = "This connection is read-only, so nothing can be replayed to it";

/// A name, what it is for, a file's extension and the layout.
type Form = (&'static str, &'static str, &'static str, fn() -> Layout);

const FORMS: [Form; 4] = [
    ("exact", "every byte; send --input jsonl imports it", "exact.jsonl", || Layout::Exact),
    ("json", "decoded, one object a line", "jsonl", || Layout::Json),
    ("csv", "for a spreadsheet", "csv", || Layout::Table(Table::csv())),
    ("value", "the values alone, one a line", "txt", || Layout::Value),
];

#[derive(Clone)]
pub struct Transfer {
    title: String,
    step: Step,
}

#[derive(Clone)]
enum Step {
    Destination(Scope),
    Planning,
    Timestamps(Box<CopyPlan>),
    Raw(Box<CopyPlan>),
    Placement(Box<CopyPlan>, [Partitioner; 2]),
    Preview(Box<CopyPlan>),
    Replaying(Cancel),
    Form(Scope),
    Path(Scope, Layout),
    Replace(Box<Export>),
    Exporting(Box<Export>, Cancel),
    Over,
}

impl App {
    fn scope(&self) -> Scope {
        let marked = self.stream.marked();
        if marked.is_empty() {
            Scope::Results(self.stream.source().clone().into())
        } else {
            Scope::Marks(marked)
        }
    }

    fn show_transfer(&mut self, dialog: Dialog, title: String, step: Step) {
        self.dialogs.push((dialog, Purpose::Transfer(Box::new(Transfer { title, step }))));
    }

    fn review_transfer(&mut self, review: Review, title: String, step: Step) {
        self.show_transfer(Dialog::Review(review), title, step);
    }

    pub(super) fn ask_where_to_replay(&mut self) {
        if self.clusters.everywhere.read_only {
            return self.effects.problem(READ_ONLY);
        }
        let scope = self.scope();
        let records: Vec<&Record> = match &scope {
            Scope::Marks(records) => records.iter().collect(),
            Scope::Results(_) => self.stream.window().iter().collect(),
        };
        let mut sources = records.into_iter().map(|record| dead_letter_source(record.view().headers));
        let source = sources.next().flatten().filter(|&first| sources.all(|other| other == Some(first)));
        let title = format!("Replay {}", scope.name());
        let advice = if source.is_some() { DEAD_LETTER_ADVICE } else { DESTINATION_ADVICE };
        let prompt = Prompt::new(format!("{title} to"), source.unwrap_or_default(), advice);
        self.show_transfer(Dialog::Prompt(prompt), title, Step::Destination(scope));
    }

    pub(super) fn ask_how_to_export(&mut self) {
        let scope = self.scope();
        let title = format!("Export {}", scope.name());
        let picker =
            Picker::new(format!("{title} as"), FORMS.map(|(name, note, ..)| Item::new(name, note)).into());
        self.show_transfer(Dialog::Picker(picker), title, Step::Form(scope));
    }

    /// Stops a running transfer, so that quitting cannot hide what it wrote. Says whether one ran.
    pub(super) fn interrupt_transfer(&mut self) -> bool {
        let running = self.dialogs.iter_mut().find_map(|(dialog, purpose)| match purpose {
            Purpose::Transfer(transfer) => Some((dialog, &transfer.title, transfer.stop()?)),
            _ => None,
        });
        let Some((dialog, title, stop)) = running.filter(|(.., stop)| !stop.is_cancelled()) else {
            return false;
        };
        stop.cancel();
        *dialog = Dialog::Review(reviews::stopping(title));
        true
    }

    pub(super) fn take_transfer_answer(&mut self, transfer: Transfer, answer: Answer) -> Result<(), String> {
        if let Some(stop) = transfer.stop() {
            stop.cancel();
            self.review_transfer(reviews::stopping(&transfer.title), transfer.title, transfer.step);
            return Ok(());
        }
        let Transfer { title, step } = transfer;
        match (step, answer) {
            (Step::Destination(scope), Answer::Text(typed)) => {
                self.plan_replay(title, scope, typed.trim())?;
            }
            (Step::Timestamps(mut plan), Answer::Items(chosen)) => {
                plan.options.stamping = [Stamping::Now, Stamping::Keep][chosen[0]];
                self.clear_the_way(title, plan);
            }
            (Step::Raw(mut plan), Answer::Yes) => {
                plan.options.raw = true;
                self.clear_the_way(title, plan);
            }
            (Step::Placement(mut plan, offered), Answer::Items(chosen)) => {
                plan.options.partitioner = Some(offered[chosen[0]]);
                self.clear_the_way(title, plan);
            }
            (Step::Preview(plan), Answer::Yes) => {
                let stop = Cancel::default();
                self.effects.start(Job::Transfer(TransferJob::Replay(plan, stop.clone())));
                self.show_progress(Transfer { title, step: Step::Replaying(stop) }, None);
            }
            (Step::Form(scope), Answer::Items(chosen)) => {
                let (.., extension, layout) = FORMS[chosen[0]];
                let topics = self.stream.topics();
                let name =
                    format!("{}.{extension}", if let [topic] = &topics[..] { &**topic } else { "records" });
                let prompt =
                    Prompt::new(format!("{title} to"), &name, "The file appears only once it is whole.");
                self.show_transfer(Dialog::Prompt(prompt), title, Step::Path(scope, layout()));
            }
            (Step::Path(scope, layout), Answer::Text(typed)) => {
                let renderer = Renderer {
                    layout,
                    decoder: self.stream.source().decoder.clone().waiting(true),
                    // What programs read does not follow the choice of time zone.
                    clock: Clock::system(),
                    for_terminal: false,
                };
                self.export(
                    title,
                    Export { scope, renderer, path: file_path(typed.trim())?, replace: false },
                );
            }
            (Step::Replace(export), Answer::Yes) => self.export(title, Export { replace: true, ..*export }),
            (Step::Over, _) => {}
            _ => {
                self.effects.stop(Slot::Transfer);
                self.effects.hint("Cancelled: nothing was written");
            }
        }
        Ok(())
    }

    fn plan_replay(&mut self, title: String, scope: Scope, typed: &str) -> Result<(), String> {
        // No topic's name has a slash.
        let (cluster, topic) = match typed.rsplit_once('/') {
            Some((cluster, topic)) => (Some(cluster.trim().to_owned()), topic.trim().to_owned()),
            None => (None, typed.to_owned()),
        };
        if topic.is_empty() {
            return Err("Name a topic.".into());
        } else if cluster.is_none() && self.cluster.read_only {
            return Err(format!("{READ_ONLY}. CLUSTER/TOPIC names another cluster."));
        } else if cluster.is_none() && self.topics.is_listed() && self.topics.get(&topic).is_none() {
            return Err(format!("There is no topic {topic}."));
        }
        let everywhere = self.clusters.everywhere;
        self.effects.start(Job::Transfer(TransferJob::Plan { scope, cluster, topic, everywhere }));
        self.show_progress(Transfer { title, step: Step::Planning }, None);
        Ok(())
    }

    /// Asks about whatever stands in a plan's way, and then for a yes.
    fn clear_the_way(&mut self, title: String, plan: Box<CopyPlan>) {
        let choice = |why: &str, items: Vec<Item>| {
            Dialog::Picker(Picker::new(title.clone(), items).explained(format!("Stopped: {why}.")))
        };
        let (dialog, step) = match plan.obstacle() {
            Some(Obstacle::Timestamps { why, can_keep }) => {
                let mut items = vec![Item::new("now", "give them the time of sending")];
                items.extend(can_keep.then(|| Item::new("keep", "keep their times all the same")));
                (choice(&why, items), Step::Timestamps(plan))
            }
            Some(Obstacle::Schemas(why)) => {
                (Dialog::Review(reviews::raw_question(&title, &why)), Step::Raw(plan))
            }
            Some(Obstacle::Partitioner(Misplacement { chosen, found, .. }, why)) => {
                let items = vec![
                    Item::new(found.name(), "as the topic's keys are"),
                    Item::new(chosen.name(), "all the same"),
                ];
                (choice(&why, items), Step::Placement(plan, [found, chosen]))
            }
            None => {
                let preview = Dialog::Review(reviews::preview(&title, &plan));
                (preview, if plan.is_empty() { Step::Over } else { Step::Preview(plan) })
            }
        };
        self.show_transfer(dialog, title, step);
    }

    fn export(&mut self, title: String, export: Export) {
        let (export, stop) = (Box::new(export), Cancel::default());
        self.effects.start(Job::Transfer(TransferJob::Export(export.clone(), stop.clone())));
        self.show_progress(Transfer { title, step: Step::Exporting(export, stop) }, None);
    }

    fn show_progress(&mut self, transfer: Transfer, progress: Option<Progress>) {
        let review = match &transfer.step {
            _ if transfer.stop().is_some_and(Cancel::is_cancelled) => reviews::stopping(&transfer.title),
            Step::Planning => {
                reviews::working(&transfer.title, "Checking; nothing is written yet…", progress)
            }
            _ => reviews::working(&transfer.title, "Writing…", progress),
        };
        self.review_transfer(review, transfer.title, transfer.step);
    }

    pub(super) fn receive_transfer(&mut self, news: TransferNews) {
        let Some(at) = self.dialogs.iter().position(|(_, purpose)| matches!(purpose, Purpose::Transfer(_)))
        else {
            return;
        };
        // Whatever was opened over it, such as the help, stays on top.
        let above = self.dialogs.split_off(at + 1);
        if let Some((_, Purpose::Transfer(transfer))) = self.dialogs.pop() {
            self.advance(*transfer, news);
        }
        self.dialogs.extend(above);
    }

    fn advance(&mut self, Transfer { title, step }: Transfer, news: TransferNews) {
        let outcome = match (step, news) {
            (_, TransferNews::Planned(Ok(plan))) => return self.clear_the_way(title, plan),
            (_, TransferNews::Planned(Err(why)) | TransferNews::Replayed(Err(why))) => {
                reviews::refused(&title, &why)
            }
            (_, TransferNews::Replayed(Ok(report))) => reviews::replayed(&title, &report),
            (Step::Exporting(export, _), TransferNews::Exported(Err(why)))
                if why.kind == FailureKind::Exists && !export.replace =>
            {
                let confirm =
                    Dialog::Confirm { title: "Replace the file", question: format!("{why}. Replace it?") };
                return self.show_transfer(confirm, title, Step::Replace(export));
            }
            (Step::Exporting(export, _), TransferNews::Exported(outcome)) => {
                reviews::exported(&title, &export.path, &outcome)
            }
            (step, TransferNews::Progress(progress)) => {
                return self.show_progress(Transfer { title, step }, Some(progress));
            }
            (_, TransferNews::Exported(_)) => return,
        };
        self.review_transfer(outcome, title, Step::Over);
    }
}

impl Transfer {
    /// What stops its job, while that is writing.
    fn stop(&self) -> Option<&Cancel> {
        match &self.step {
            Step::Replaying(stop) | Step::Exporting(_, stop) => Some(stop),
            _ => None,
        }
    }
}
