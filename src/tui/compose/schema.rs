//! Which schema the key and the value are written in. Once a registry is set, plain text goes out
//! only if the registry has said that the topic has no subject, or the user has chosen it.

use std::sync::Arc;

use super::{Composer, Input};
use crate::codec::Part;
use crate::config::drafts::{Blob, Notation};
use crate::json::{self, Token};
use crate::tui::keys::{self, Action};
use crate::tui::request::{Effects, Job, SchemaJob, Subject, SubjectEncoder};

#[derive(Default)]
pub(super) enum Shape {
    #[default]
    Plain,
    Asking,
    /// With the reason.
    Unknown(String),
    Schema(Arc<SubjectEncoder>),
}

#[derive(Default)]
pub(super) struct Schemas {
    pub has_registry: bool,
    /// The topics that the choices were made for.
    pub topic: String,
    /// By part, as are the shapes.
    pub chosen: [Subject; 2],
    shapes: [Shape; 2],
    is_asked: bool,
    /// The skeleton that the form itself put in the value.
    pub offered: String,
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

    /// The schema that `part` is written in, if it is a subject's.
    pub fn subject(&self, part: Part) -> Option<&SubjectEncoder> {
        let Shape::Schema(schema) = self.shape(part) else { return None };
        (!self.is_own_schema(part)).then_some(schema)
    }

    pub fn choose(&mut self, part: Part, subject: Subject) {
        self.schemas.chosen[part as usize] = subject;
        self.forget_refusal();
        self.ask_again();
    }

    pub fn ask_again(&mut self) {
        self.schemas.is_asked = false;
    }

    pub(super) fn ask_again_if_unknown(&mut self) {
        self.schemas.is_asked &= !self.schemas.shapes.iter().any(|shape| matches!(shape, Shape::Unknown(_)));
    }

    /// Asks the registry, if the topics or a choice have changed.
    pub(super) fn find_schemas(&mut self, effects: &mut Effects) {
        let (topic, schemas) = (self.topics().join(","), &mut self.schemas);
        if topic != schemas.topic {
            (schemas.topic, schemas.is_asked) = (topic.clone(), false);
            // A record that is sent again keeps its bytes wherever it goes, and so does hex.
            for (chosen, notation) in schemas.chosen.iter_mut().zip(&self.notations) {
                if self.extras.origin.is_none() && *notation != Notation::Hex {
                    *chosen = Subject::Topics;
                }
            }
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
            Ok(encoder) => encoder.map(Arc::new).map_or(Shape::Plain, Shape::Schema),
            Err(reason) => Shape::Unknown(reason),
        });
        self.forget_refusal();
        let (typed, skeleton) = (self.text(Input::Value), self.skeleton(Part::Value).unwrap_or_default());
        let is_plain = !self.tombstone && self.notations[Part::Value as usize] == Notation::Text;
        if is_plain && typed != skeleton && (typed.is_empty() || typed == self.schemas.offered) {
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
        (self.focus, self.notations[part as usize]) = (part.into(), Notation::Text);
        self.fields[self.focus as usize].suggest(&skeleton);
    }

    pub(super) fn shape(&self, part: Part) -> &Shape {
        &self.schemas.shapes[part as usize]
    }

    pub(super) fn is_own_schema(&self, part: Part) -> bool {
        matches!(self.schemas.chosen[part as usize], Subject::Own { .. })
    }

    /// `None` for plain text, and for null.
    pub(super) fn encoder(&self, part: Part) -> Result<Option<Arc<SubjectEncoder>>, String> {
        let (name, choose) = (part.name(), keys::label(Action::ChooseSubject));
        let needs_one = !matches!(self.schemas.chosen[part as usize], Subject::Topics | Subject::None);
        match self.shape(part) {
            _ if self.source(part)?.is_none() => Ok(None),
            Shape::Plain if needs_one => Err(format!("The {name} has a schema, and no registry is set.")),
            Shape::Plain => Ok(None),
            Shape::Asking => Err(format!("The registry has yet to answer; {choose} can choose plain text.")),
            Shape::Unknown(reason) => {
                Err(format!("The {name}'s schema is unknown; {choose} can choose plain text. {reason}"))
            }
            Shape::Schema(schema) => Ok(Some(Arc::clone(schema))),
        }
    }

    /// What would be sent, were it no template; `None` is null.
    pub(super) fn bytes(&self, part: Part) -> Result<Option<Blob>, String> {
        let Some(typed) = self.source(part)? else { return Ok(None) };
        if let Subject::Own { json, bytes, .. } = &self.schemas.chosen[part as usize]
            && let (Ok(before), Ok(now)) = (str::from_utf8(json), str::from_utf8(&typed))
            && json::tokens(before).eq(json::tokens(now))
        {
            return Ok(Some(bytes.clone()));
        }
        match self.encoder(part)? {
            Some(schema) => schema.encode(part, &typed).map(|bytes| Some(Blob::new(bytes))),
            None => Ok(Some(typed)),
        }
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
