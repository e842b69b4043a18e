//! The form that sends a record. Its draft outlives a send, a failure, being closed and a crash.

mod content;
mod draft;
mod headers;
mod options;
mod schema;
mod sending;
mod status;
mod view;

use crossterm::event::{KeyCode, KeyEvent};

pub use self::options::Setting;
use self::schema::{Schemas, Shape};
use self::sending::Run;
use super::keys::Action;
use super::request::Effects;
use super::widgets::Field;
use crate::codec::Part;
use crate::config::Connection;
use crate::config::drafts::{Extras, Notation, Sheet};
use crate::engine::{Failure, Misplacement, Partitioner, ProducerSettings, Receipt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Input {
    Topic,
    Partition,
    Key,
    Headers,
    Value,
    Tombstone,
    EmptyKey,
}

impl Input {
    const ALL: [Self; 7] = [
        Self::Topic,
        Self::Partition,
        Self::Key,
        Self::Headers,
        Self::Value,
        Self::Tombstone,
        Self::EmptyKey,
    ];
}

impl From<Part> for Input {
    fn from(part: Part) -> Self {
        if part == Part::Key { Self::Key } else { Self::Value }
    }
}

enum Outcome {
    /// A line of a bulk send's report.
    Report(Result<String, String>),
    Sent(Receipt),
    Failed(Failure),
    /// The form was not sent as it stands.
    Refused(String),
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Composer {
    /// By input, for those that are text.
    fields: [Field; 5],
    /// By part.
    notations: [Notation; 2],
    extras: Extras,
    tombstone: bool,
    /// Makes a blank key zero bytes; otherwise it is null.
    empty_key: bool,
    focus: Input,
    read_only: bool,
    /// The topic that the form was last opened on.
    opened_on: String,
    schemas: Schemas,
    settings: ProducerSettings,
    /// The connection's own settings.
    given: ProducerSettings,
    /// The topics and the hash that `misplacement` is about.
    sampled: (Vec<String>, Partitioner),
    misplacement: Option<Misplacement>,
    is_sampled: bool,
    /// Even a timestamp that the topic's retention has passed is sent.
    sends_expired: bool,
    /// The form as it was last loaded or sent, which can be replaced without loss.
    spare: Sheet,
    /// The draft as it was last saved.
    kept: Option<Sheet>,
    on_its_way: Sheet,
    in_flight: usize,
    run: Option<Run>,
    /// Those of the latest send, failures first.
    outcomes: Vec<Outcome>,
}

impl Composer {
    pub fn new(connection: &Connection) -> Self {
        Self {
            fields: [
                Field::default(),
                Field::default(),
                Field::default(),
                Field::default(),
                Field::multiline(),
            ],
            tombstone: false,
            empty_key: false,
            focus: Input::Topic,
            read_only: connection.read_only,
            opened_on: String::new(),
            schemas: Schemas::new(connection.registry.is_some()),
            notations: Default::default(),
            extras: Extras::default(),
            settings: ProducerSettings::of(connection),
            given: ProducerSettings::of(connection),
            sampled: Default::default(),
            misplacement: None,
            is_sampled: false,
            sends_expired: false,
            spare: Sheet::default(),
            kept: None,
            on_its_way: Sheet::default(),
            in_flight: 0,
            run: None,
            outcomes: Vec::new(),
        }
    }

    /// Aims the draft at `topic`, unless it was opened there last time too.
    pub fn open(&mut self, topic: &str) {
        if topic != self.opened_on {
            topic.clone_into(&mut self.opened_on);
            self.fields[Input::Topic as usize] = Field::line(topic);
            self.fields[Input::Partition as usize] = Field::default();
            self.focus = Input::Key;
            self.outcomes.clear();
        }
    }

    /// Each once, in the order typed.
    pub fn topics(&self) -> Vec<String> {
        let mut topics = Vec::new();
        for name in self.text(Input::Topic).split(',').map(|name| name.trim().to_owned()) {
            if !name.is_empty() && !topics.contains(&name) {
                topics.push(name);
            }
        }
        topics
    }

    /// The first.
    pub fn topic(&self) -> String {
        self.topics().into_iter().next().unwrap_or_default()
    }

    /// Asks for whatever the form's latest change calls for.
    pub fn settle(&mut self, effects: &mut Effects) {
        self.find_schemas(effects);
        self.check_placement(effects);
        self.keep(effects);
    }

    fn refuse(&mut self, problem: String) {
        self.outcomes = vec![Outcome::Refused(problem)];
    }

    fn forget_refusal(&mut self) {
        self.outcomes.retain(|outcome| !matches!(outcome, Outcome::Refused(_)));
    }

    fn text(&self, input: Input) -> String {
        self.fields[input as usize].text()
    }

    /// Says whether it had a use for the action.
    pub fn act(&mut self, action: Action, effects: &mut Effects) -> bool {
        match action {
            Action::Next => self.step(1),
            Action::Previous => self.step(Input::ALL.len() - 1),
            Action::Tombstone => self.tombstone = !self.tombstone,
            Action::Skeleton => self.insert_skeleton(effects),
            Action::OpenEditor => self.open_editor(effects),
            Action::TakeHash => match self.misplacement {
                Some(misplacement) => self.settings.partitioner = misplacement.found,
                None => effects.hint("No other hash was found behind the topic's keys"),
            },
            Action::FormatJson => self.format().unwrap_or_else(|problem| self.refuse(problem)),
            _ => return false,
        }
        true
    }

    pub fn key(&mut self, key: KeyEvent) {
        let is_within_value = self.focus == Input::Value && !self.tombstone;
        match (key.code, self.focus) {
            (KeyCode::Char(' ') | KeyCode::Enter, Input::Tombstone) => self.tombstone = !self.tombstone,
            (KeyCode::Char(' ') | KeyCode::Enter, Input::EmptyKey) => self.empty_key = !self.empty_key,
            (KeyCode::Enter | KeyCode::Down, _) if !is_within_value => self.step(1),
            (KeyCode::Up, _) if !is_within_value || self.fields[Input::Value as usize].is_on_first_row() => {
                self.step(Input::ALL.len() - 1);
            }
            _ => self.edit(|field| field.key(key)),
        }
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        let is_locked = match self.focus {
            Input::Value if self.tombstone => true,
            Input::Key | Input::Value => self.is_held(self.part()),
            _ => false,
        };
        if self.fields.get_mut(self.focus as usize).filter(|_| !is_locked).is_some_and(edit) {
            self.forget_refusal();
        }
    }

    fn step(&mut self, by: usize) {
        self.focus = Input::ALL[(self.focus as usize + by) % Input::ALL.len()];
    }
}
