//! The requests and replies that concern schemas and formats.

use std::sync::Arc;

use super::request::{Notice, Slot};
use crate::codec::{Encoder, Part, SchemaId};
pub use crate::config::drafts::Subject;
use crate::engine::Decoding;

pub enum SchemaJob {
    /// With the remembered formats. From then on, the end of each look-up is announced.
    LoadDecoder,
    /// Changes a topic's format, and remembers it.
    Choose(Decoding, FormatChoice),
    ListSubjects,
    Show(Wanted),
    /// `topic` may be several, with commas between. The subjects are by part.
    FindEncoders {
        topic: String,
        subjects: [Subject; 2],
    },
}

impl SchemaJob {
    pub fn slot(&self) -> Slot {
        match self {
            Self::LoadDecoder => Slot::Decoder,
            Self::Choose(..) => Slot::Format,
            Self::ListSubjects => Slot::Subjects,
            Self::Show(_) => Slot::Schema,
            Self::FindEncoders { .. } => Slot::Encoders,
        }
    }
}

pub enum SchemaNews {
    Decoding(Decoding, Option<Notice>),
    /// Why the file that was chosen cannot be used.
    BadFile(String),
    /// What was waiting for a schema may now decode.
    LookedUp,
    Subjects(Result<Vec<String>, String>),
    Page(Result<SchemaPage, String>),
    /// By part; `None` where the topic has no subject.
    Encoders(Box<[Result<Option<SubjectEncoder>, String>; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatChoice {
    pub topic: Arc<str>,
    pub part: Part,
    /// A format's name or a schema file; `None` detects it.
    pub choice: Option<String>,
}

/// A schema to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// Of a subject; `None` is its latest.
    Version(String, Option<i32>),
    /// Under `subject`, if that is among those that hold it.
    Id { id: SchemaId, subject: String },
}

pub struct SchemaPage {
    pub id: String,
    pub format: &'static str,
    /// Its subject and version.
    pub place: Option<(String, i32)>,
    /// All of that subject's.
    pub versions: Vec<i32>,
    pub text: String,
    /// Names and texts, with dependencies first.
    pub references: Vec<(String, String)>,
}

pub struct SubjectEncoder {
    pub subject: String,
    pub version: i32,
    pub encoder: Encoder,
}
