//! Which schema the key and the value are written in. Once a registry is set, plain text goes out
//! only if the registry has said that the topic has no subject, or the user has chosen it.

use super::{Composer, Input, Outcome};
use crate::codec::Part;
use crate::json::{self, Token};
use crate::record::HeaderList;
use crate::tui::keys::{self, Action};
use crate::tui::request::{Effects, Job, SchemaJob, Subject, SubjectEncoder};

#[derive(Default)]
pub(super) enum Shape {
    #[default]
    Plain,
    Asking,
    /// With the reason.
    Unknown(String),
    Schema(Box<SubjectEncoder>),
}

#[derive(Default)]
pub(super) struct Schemas {
    pub has_registry: bool,
    /// The topic that the choices were made for.
    topic: String,
    /// By part, as are the shapes.
    chosen: [Subject; 2],
    shapes: [Shape; 2],
    is_asked: bool,
    /// The skeleton that the form itself put in the value.
    offered: String,
}

impl Schemas {
    pub fn new(has_registry: bool) -> Self {
        Self { has_registry, ..Self::default() }
    }
}

impl Composer {
    /// The part that a choice of subject, or a skeleton, is for.
    pub fn part(&self) -> Part {
        if self.focus == Input::Key { Part::Key } else { Part::Value }
    }

    pub fn has_schema(&self) -> bool {
        matches!(self.shape(Part::Value), Shape::Schema(_))
    }

    pub fn choose(&mut self, part: Part, subject: Subject) {
        self.schemas.chosen[part as usize] = subject;
        self.outcome.take_if(|outcome| matches!(outcome, Outcome::Refused(_)));
        self.ask_again();
    }

    pub fn ask_again(&mut self) {
        self.schemas.is_asked = false;
    }

    /// Asks the registry, if the topic or a choice has changed.
    pub fn settle(&mut self, effects: &mut Effects) {
        let (topic, schemas) = (self.topic(), &mut self.schemas);
        if topic != schemas.topic {
            (schemas.topic, schemas.chosen, schemas.is_asked) = (topic.clone(), Default::default(), false);
        }
        if schemas.has_registry && !std::mem::replace(&mut schemas.is_asked, true) {
            let shape =
                |chosen: &Subject| if *chosen == Subject::None { Shape::Plain } else { Shape::Asking };
            schemas.shapes = schemas.chosen.each_ref().map(shape);
            effects.start(Job::Schemas(SchemaJob::FindEncoders { topic, subjects: schemas.chosen.clone() }));
        }
    }

    pub fn receive_encoders(&mut self, found: [Result<Option<SubjectEncoder>, String>; 2]) {
        self.schemas.shapes = found.map(|found| match found {
            Ok(encoder) => encoder.map(Box::new).map_or(Shape::Plain, Shape::Schema),
            Err(reason) => Shape::Unknown(reason),
        });
        self.outcome.take_if(|outcome| matches!(outcome, Outcome::Refused(_)));
        let (typed, skeleton) = (self.text(Input::Value), self.skeleton(Part::Value).unwrap_or_default());
        if typed != skeleton && (typed.is_empty() || typed == self.schemas.offered) {
            self.fields[Input::Value as usize].suggest(&skeleton);
            self.schemas.offered = skeleton;
        }
    }

    pub(super) fn insert_skeleton(&mut self, effects: &mut Effects) {
        let part = self.part();
        let Some(skeleton) = self.skeleton(part) else {
            let key = keys::label(Action::ChooseSubject);
            return effects.hint(format!("The {} has no schema; {key} chooses one", part.name()));
        };
        self.focus = input(part);
        self.fields[self.focus as usize].suggest(&skeleton);
    }

    pub(super) fn shape(&self, part: Part) -> &Shape {
        &self.schemas.shapes[part as usize]
    }

    /// What would be sent; `None` is null.
    pub(super) fn bytes(&self, part: Part) -> Result<Option<Vec<u8>>, String> {
        let (typed, name) = (self.text(input(part)), part.name());
        let is_null = if part == Part::Key { typed.is_empty() && !self.empty_key } else { self.tombstone };
        let choose = keys::label(Action::ChooseSubject);
        match self.shape(part) {
            _ if is_null => Ok(None),
            Shape::Plain => Ok(Some(typed.into_bytes())),
            Shape::Asking => Err(format!("The registry has yet to answer; {choose} can choose plain text.")),
            Shape::Unknown(reason) => {
                Err(format!("The {name}'s schema is unknown; {choose} can choose plain text. {reason}"))
            }
            Shape::Schema(schema) => {
                schema.encoder.encode(&typed).map(Some).map_err(|error| {
                    format!("{name}{}{error}", if error.path.is_empty() { ": " } else { " " })
                })
            }
        }
    }

    /// Adds the ids of schemas, for a topic that has them in headers.
    pub(super) fn with_ids(&self, mut headers: HeaderList) -> HeaderList {
        for part in Part::ALL.into_iter().filter(|part| matches!(self.bytes(*part), Ok(Some(_)))) {
            if let Shape::Schema(schema) = self.shape(part)
                && let Some(id) = schema.encoder.header()
            {
                headers.push(part.id_header().as_bytes(), Some(id));
            }
        }
        headers
    }

    /// A value's has a line for each field.
    fn skeleton(&self, part: Part) -> Option<String> {
        let Shape::Schema(schema) = self.shape(part) else { return None };
        let (mut lines, mut depth) = (String::new(), 0);
        for (token, text) in json::tokens(&schema.encoder.skeleton()) {
            depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
            let (before, after) = match (token, depth) {
                _ if part == Part::Key => ("", ""),
                (Token::Open | Token::Comma, 1) => ("", "\n  "),
                (Token::Close, 0) => ("\n", ""),
                (Token::Comma | Token::Colon, _) => ("", " "),
                _ => ("", ""),
            };
            lines.extend([before, text, after]);
        }
        Some(lines)
    }
}

fn input(part: Part) -> Input {
    if part == Part::Key { Input::Key } else { Input::Value }
}
