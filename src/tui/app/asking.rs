//! The questions that the explorer asks, and what it does with the answers.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::clusters::Listing;
use super::leads::Trace;
use super::managing::Managing;
use super::offsets::Editing;
use super::schemas::Choosing;
use super::searching::Naming;
use super::sending::Composing;
use super::transfers::Transfer;
use super::{App, Pane};
use crate::codec::{Body, Part};
use crate::config::clusters::expand_home;
use crate::engine::offsets::Change;
use crate::record::{Partition, Record};
use crate::time::Point;
use crate::tui::dialogs::{Answer, Dialog, Help, Item, Picker, Prompt};
use crate::tui::keys::{self, Action, Binding, Context, Tab};
use crate::tui::request::{Request, Slot, Target, Write};
use crate::tui::topics::SortBy;

const JUMP_ADVICE: &str = "A time: 15m (ago), 09:00, 2027-01-02 09:00. Or start, or end.\n\
    An offset: 1200 in each partition, 2@1200 in partition 2 alone.";

/// What a dialog's answer is for.
pub enum Purpose {
    Nothing,
    Run(Vec<&'static Binding>),
    Naming(Naming),
    Choosing(Choosing),
    Composing(Composing),
    Find,
    Jump,
    CountBy,
    Partitions(Vec<i32>),
    Header(Record),
    Trace(Trace),
    Save(Record),
    Replace(Record, PathBuf),
    /// A group, and its marked partitions.
    Reset(Arc<str>, BTreeSet<Partition>),
    Undo(Vec<Arc<str>>),
    Offsets(Box<Editing>),
    Sort,
    Managing(Box<Managing>),
    Transfer(Box<Transfer>),
    /// The dialog waits for the saved clusters.
    Listing(Listing),
    /// A cluster for each item; none for the one that adds a cluster.
    Cluster(Vec<Option<Target>>),
    /// The dialog shows a job's progress, and closing it cancels the job.
    ClusterJob,
    Quit,
}

impl App {
    pub(super) fn act_in_dialog(&mut self, action: Action) {
        if self.act_in_search_bar(action) || self.act_in_form(action) {
            return;
        }
        let area = self.area;
        let Some(answer) = self.dialogs.last_mut().and_then(|(dialog, _)| dialog.act(action, area)) else {
            return;
        };
        let Some((dialog, purpose)) = self.dialogs.pop() else { return };
        if let (Err(problem), Dialog::Prompt(mut prompt)) = (self.take_answer(&purpose, answer), dialog) {
            prompt.refuse(&problem);
            self.dialogs.push((Dialog::Prompt(prompt), purpose));
        }
    }

    fn take_answer(&mut self, purpose: &Purpose, answer: Answer) -> Result<(), String> {
        match (purpose, answer) {
            (Purpose::Run(bindings), Answer::Items(chosen)) => self.run(bindings[chosen[0]]),
            (Purpose::Naming(naming), answer) => self.take_naming_answer(naming, answer)?,
            (Purpose::Choosing(choosing), answer) => self.take_choice(choosing, answer)?,
            (Purpose::Composing(purpose), answer) => self.take_form_answer(purpose, answer)?,
            (Purpose::Find, Answer::Text(text)) => {
                self.detail.find(&text, self.layout().area(Pane::Detail), &mut self.effects)?;
            }
            (Purpose::CountBy, Answer::Text(text)) => self.count_by(&text)?,
            (Purpose::Jump, Answer::Text(text)) => self.jump(text.trim())?,
            (Purpose::Partitions(ids), Answer::Items(chosen)) => {
                // The first item is "all".
                let chosen = chosen.iter().map(|index| Some(ids[index.checked_sub(1)?])).collect();
                self.refine(Point::End, |source| source.partitions = chosen);
            }
            (Purpose::Header(record), Answer::Items(chosen)) => {
                if let Err(reason) = self.ask_where_to_trace(record, chosen[0]) {
                    self.effects.hint(reason);
                }
            }
            (Purpose::Trace(trace), Answer::Items(chosen)) => self.show_trace(trace, &chosen),
            (Purpose::Save(record), Answer::Text(path)) => self.save(record, file_path(path.trim())?, false),
            (Purpose::Replace(record, path), Answer::Yes) => self.save(record, path.clone(), true),
            (Purpose::Reset(group, only), Answer::Text(text)) => self.reset(group, only, text.trim())?,
            (Purpose::Undo(groups), Answer::Items(chosen)) => {
                self.plan_whole(groups[chosen[0]].clone(), Change::Undo);
            }
            (Purpose::Sort, Answer::Items(chosen)) => {
                self.topics.sort(SortBy::ALL[chosen[0]], &mut self.effects);
            }
            (Purpose::Managing(managing), answer) => {
                self.take_managing_answer(Managing::clone(managing), answer)?;
            }
            (Purpose::Offsets(editing), answer) => self.take_offsets_answer(Editing::clone(editing), &answer),
            (Purpose::Transfer(transfer), answer) => {
                self.take_transfer_answer(Transfer::clone(transfer), answer)?;
            }
            (Purpose::Cluster(targets), Answer::Items(chosen)) => match targets[chosen[0]].clone() {
                Some(target) => self.open_cluster(target),
                None => self.list_clusters(Listing::Add),
            },
            (Purpose::Listing(_) | Purpose::ClusterJob, _) => self.effects.stop(Slot::Clusters),
            (Purpose::Quit, Answer::Yes) => self.has_quit = true,
            _ => {}
        }
        Ok(())
    }

    fn prompt(&mut self, prompt: Prompt, purpose: Purpose) {
        self.dialogs.push((Dialog::Prompt(prompt), purpose));
    }

    pub(super) fn open_help(&mut self) {
        self.dialogs.push((Dialog::Help(Help::new(&self.contexts())), Purpose::Nothing));
    }

    /// Lists the actions of the focused pane, then those of the others.
    pub(super) fn open_palette(&mut self) {
        let others = [
            Context::Records,
            Context::Topics,
            Context::Panes,
            Context::Detail,
            Context::Groups,
            Context::Schemas,
            Context::Manage,
            Context::Lists,
        ];
        let contexts = [self.pane_contexts(), &others].concat();
        let mut bindings: Vec<&Binding> = Vec::new();
        for binding in keys::bindings(&contexts).filter(|binding| binding.action != Action::Palette) {
            if !bindings.iter().any(|listed| listed.description == binding.description) {
                bindings.push(binding);
            }
        }
        let items =
            bindings.iter().map(|binding| Item { label: binding.description.into(), note: binding.label() });
        let picker =
            Picker::new("Commands", items.collect()).named(bindings.iter().map(|it| it.name).collect());
        self.dialogs.push((Dialog::Picker(picker), Purpose::Run(bindings)));
    }

    /// Goes to the pane that a command belongs to, and carries it out.
    fn run(&mut self, binding: &Binding) {
        match binding.context {
            context if self.pane_contexts().contains(&context) => {}
            Context::Topics | Context::Manage => self.turn_to(Pane::Topics),
            Context::Records => self.turn_to(Pane::Records),
            Context::Detail if self.stream.selected().is_none() => {
                return self.effects.hint("No record is selected");
            }
            Context::Detail => self.turn_to(Pane::Detail),
            Context::Groups => self.tab = Tab::Groups,
            Context::Schemas => self.show_tab(Tab::Schemas),
            _ => {}
        }
        self.settle();
        self.act(binding.action);
    }

    pub(super) fn ask_what_to_find(&mut self) {
        self.prompt(Prompt::new("Find in this record", "", "Lower case matches any case."), Purpose::Find);
    }

    pub(super) fn ask_where_to_jump(&mut self) {
        self.prompt(Prompt::new("Jump to", "", JUMP_ADVICE), Purpose::Jump);
    }

    fn jump(&mut self, place: &str) -> Result<(), String> {
        // A position as the explorer shows it, `orders-2@1200`, works too.
        let (partition, place) = match place.rsplit_once('@').filter(|(before, _)| !before.is_empty()) {
            Some((before, offset)) => {
                let open = self.stream.topics();
                let id = open
                    .iter()
                    .find_map(|topic| before.strip_prefix(&**topic)?.strip_prefix('-'))
                    .unwrap_or(before);
                let id = id.parse().ok().filter(|id| self.partition_ids().contains(id));
                (Some(id.ok_or_else(|| format!("\"{before}\" is not a partition of this topic"))?), offset)
            }
            None => (None, place),
        };
        let at = Point::parse(place, &self.effects.clock).map_err(|error| error.to_string())?;
        self.refine(at, |source| {
            source.partitions = partition.map(|id| [id].into()).or(source.partitions.take());
        });
        Ok(())
    }

    /// Those of the open topic that has the most.
    fn partition_ids(&self) -> Vec<i32> {
        let open = self.stream.topics();
        let widest =
            open.iter().filter_map(|name| self.topics.get(name)).max_by_key(|topic| topic.partitions.len());
        widest.iter().flat_map(|topic| &topic.partitions).map(|partition| partition.id).collect()
    }

    pub(super) fn ask_which_partitions(&mut self) {
        let ids = self.partition_ids();
        let shown = self.stream.source().partitions.as_ref();
        let item = |label, is_shown| Item { label, note: if is_shown { "showing" } else { "" }.into() };
        let each = ids
            .iter()
            .map(|id| item(format!("Partition {id}"), shown.is_some_and(|shown| shown.contains(id))));
        let items = std::iter::once(item("All partitions".into(), shown.is_none())).chain(each).collect();
        self.dialogs.push((Dialog::Picker(Picker::checklist("Partitions", items)), Purpose::Partitions(ids)));
    }

    pub(super) fn ask_where_to_save(&mut self) {
        let Some(record) = self.stream.selected().cloned() else {
            return self.effects.hint("No record is selected");
        };
        let decoder = &self.decoding.decoder;
        let extension = match decoder.decode(&record.view(), Part::Value).body {
            Body::Null => return self.effects.hint("The value is null, so there is nothing to save"),
            _ if !decoder.is_verbatim(&record.view(), Part::Value) => "bin",
            Body::Json(_) => "json",
            Body::Text(_) => "txt",
            Body::Bytes(_) => "bin",
        };
        let title = format!("Save the value of {}", record.position());
        let name = format!("{}-{}.{extension}", record.partition, record.offset);
        self.prompt(
            Prompt::new(title, &name, "The file gets the value's bytes, unchanged."),
            Purpose::Save(record),
        );
    }

    fn save(&mut self, record: &Record, path: PathBuf, replace: bool) {
        self.effects.requests.push(Request::Write(Write::SaveValue {
            record: record.clone(),
            path,
            replace,
        }));
    }

    pub(super) fn ask_whether_to_replace(&mut self, record: Record, path: PathBuf) {
        let question = format!("{} exists. Replace it?", path.display());
        self.dialogs
            .push((Dialog::Confirm { title: "Replace the file", question }, Purpose::Replace(record, path)));
    }

    /// Only a bulk send makes it ask, and only once.
    pub(super) fn quit_now(&mut self) {
        if self.composer.is_running() && !matches!(self.dialogs.last(), Some((_, Purpose::Quit))) {
            self.ask_whether_to_quit();
        } else {
            self.has_quit = !self.interrupt_transfer();
        }
    }

    pub(super) fn ask_whether_to_quit(&mut self) {
        let question = if self.composer.is_running() {
            "A bulk send is under way. Quit without its report?"
        } else {
            "A record is still waiting for the broker. Quit without knowing whether it was written?"
        }
        .into();
        self.dialogs.push((Dialog::Confirm { title: "Quit", question }, Purpose::Quit));
    }
}

/// No shell is there to expand `~`.
pub(super) fn file_path(typed: &str) -> Result<PathBuf, String> {
    if typed.is_empty() { Err("Name a file.".into()) } else { Ok(expand_home(typed)) }
}
