//! The form that sends a record. Its draft outlives a send, a failure and being closed.

mod headers;
mod schema;
mod view;

use crossterm::event::{KeyCode, KeyEvent};

use self::schema::{Schemas, Shape};
use super::keys::Action;
use super::request::{Draft, Effects, Request, Write};
use super::widgets::Field;
use crate::codec::Part;
use crate::engine::{Failure, Receipt};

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

enum Outcome {
    Sent(Receipt),
    Failed(Failure),
    /// The form was not sent as it stands.
    Refused(String),
}

pub struct Composer {
    /// By input, for those that are text.
    fields: [Field; 5],
    tombstone: bool,
    /// Makes a blank key zero bytes; otherwise it is null.
    empty_key: bool,
    focus: Input,
    read_only: bool,
    /// The topic that the form was last opened on.
    opened_on: String,
    schemas: Schemas,
    in_flight: usize,
    outcome: Option<Outcome>,
}

impl Composer {
    pub fn new(read_only: bool, has_registry: bool) -> Self {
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
            read_only,
            opened_on: String::new(),
            schemas: Schemas::new(has_registry),
            in_flight: 0,
            outcome: None,
        }
    }

    /// Aims the draft at `topic`, unless it was opened there last time too.
    pub fn open(&mut self, topic: &str) {
        if topic != self.opened_on {
            topic.clone_into(&mut self.opened_on);
            self.fields[Input::Topic as usize] = Field::line(topic);
            self.fields[Input::Partition as usize] = Field::default();
            (self.focus, self.outcome) = (Input::Key, None);
        }
    }

    pub fn topic(&self) -> String {
        self.text(Input::Topic).trim().to_owned()
    }

    pub fn sends_in_flight(&self) -> usize {
        self.in_flight
    }

    pub fn is_sending(&self) -> bool {
        self.in_flight > 0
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
            Action::Send => match self.draft() {
                Ok(draft) => {
                    self.in_flight += 1;
                    self.outcome = None;
                    effects.requests.push(Request::Write(Write::Send(draft)));
                }
                Err(problem) => {
                    self.outcome = Some(Outcome::Refused(problem));
                    if Part::ALL.into_iter().any(|part| matches!(self.shape(part), Shape::Unknown(_))) {
                        self.ask_again();
                    }
                }
            },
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
        let is_locked = self.focus == Input::Value && self.tombstone;
        if self.fields.get_mut(self.focus as usize).filter(|_| !is_locked).is_some_and(edit) {
            self.outcome.take_if(|outcome| matches!(outcome, Outcome::Refused(_)));
        }
    }

    pub fn receive(&mut self, outcome: Result<Receipt, Failure>) {
        self.in_flight -= 1;
        // Of sends that overlap, a later success must not hide a failure.
        if !matches!(self.outcome, Some(Outcome::Failed(_))) {
            self.outcome = Some(outcome.map_or_else(Outcome::Failed, Outcome::Sent));
        }
    }

    fn step(&mut self, by: usize) {
        self.focus = Input::ALL[(self.focus as usize + by) % Input::ALL.len()];
    }

    fn partition(&self) -> Result<Option<i32>, String> {
        match self.text(Input::Partition).trim() {
            "" => Ok(None),
            typed => match typed.parse() {
                Ok(id @ 0..) => Ok(Some(id)),
                _ => Err("A partition is a number from 0; leave it blank to go by the key.".into()),
            },
        }
    }

    fn draft(&self) -> Result<Draft, String> {
        if self.topic().is_empty() {
            return Err("Name a topic to send to.".into());
        }
        Ok(Draft {
            topic: self.topic(),
            partition: self.partition()?,
            key: self.bytes(Part::Key)?,
            value: self.bytes(Part::Value)?,
            headers: self.with_ids(headers::parse(&self.text(Input::Headers))?),
        })
    }
}
