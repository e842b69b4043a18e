//! The requests and replies of the compose form.

use std::path::PathBuf;
use std::sync::Arc;

use super::request::{Keep, Slot, SubjectEncoder};
use crate::codec::Part;
use crate::config::drafts::{Blob, PastSend, Sheet};
use crate::config::templates::{TemplateText, Templates};
use crate::engine::{
    Cancel, Failure, FailureKind, Misplacement, Partitioner, ProducerSettings, Receipt, RecordTemplate,
    SendProgress, Stamping,
};
use crate::record::{HeaderList, Outgoing};

/// A record to send, with its topic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    pub topic: String,
    pub partition: Option<i32>,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    pub headers: HeaderList,
    pub settings: ProducerSettings,
    pub checks: Checks,
    /// The form that it came from.
    pub sheet: Sheet,
}

/// What must be found out before the record is sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checks {
    /// All that the form names, so that none is written to unless each passes.
    pub topics: Vec<String>,
    /// Its key places it, and the form has yet to hear whether another hash placed the topics' keys.
    pub hash: bool,
    pub stamping: Stamping,
}

impl Draft {
    pub fn outgoing(&self) -> Outgoing<'_> {
        Outgoing {
            partition: self.partition,
            timestamp: self.sheet.extras.timestamp,
            key: self.key.as_deref(),
            value: self.value.as_deref(),
            headers: self.headers.view(),
        }
    }
}

/// A template, and the schemas that its key and value are written in.
pub struct Recipe {
    pub template: RecordTemplate,
    pub encoders: [Option<Arc<SubjectEncoder>>; 2],
}

impl Recipe {
    /// Makes `draft` the record of this number.
    pub fn fill(&self, number: u64, random: &mut fastrand::Rng, draft: &mut Draft) -> Result<(), String> {
        let filled = self.template.fill(number, random);
        let record = filled.view();
        let encode = |part: Part, bytes: &[u8]| match &self.encoders[part as usize] {
            Some(schema) => schema.encode(part, bytes),
            None => Ok(bytes.to_vec()),
        };
        draft.key = record.key.map(|key| encode(Part::Key, key)).transpose()?;
        draft.value = record.value.map(|value| encode(Part::Value, value)).transpose()?;
        draft.headers = HeaderList::default();
        record.headers.for_each(|header| draft.headers.push(header.name, header.value));
        draft.name_schemas(&self.encoders);
        Ok(())
    }
}

impl Draft {
    /// Adds the ids that go in headers. One that is there already keeps its place.
    pub fn name_schemas(&mut self, encoders: &[Option<Arc<SubjectEncoder>>; 2]) {
        for (part, is_null) in [(Part::Key, self.key.is_none()), (Part::Value, self.value.is_none())] {
            let Some(schema) = encoders[part as usize].as_ref().filter(|_| !is_null) else { continue };
            let (name, mut id) = (part.id_header().as_bytes(), schema.encoder.header());
            let old = std::mem::take(&mut self.headers);
            for header in old.view() {
                if header.name != name {
                    self.headers.push(header.name, header.value);
                } else if let Some(id) = id.take() {
                    self.headers.push(name, Some(id));
                }
            }
            if id.is_some() {
                self.headers.push(name, id);
            }
        }
    }
}

impl SubjectEncoder {
    pub fn encode(&self, part: Part, json: &[u8]) -> Result<Vec<u8>, String> {
        let name = part.name();
        let json =
            str::from_utf8(json).map_err(|_| format!("{name}: a schema takes JSON, and this is binary"))?;
        let encoded = self.encoder.encode(json);
        encoded.map_err(|error| format!("{name}{}{error}", if error.path.is_empty() { ": " } else { " " }))
    }
}

/// Many records, to each of the topics.
pub struct BulkSend {
    pub topics: Vec<String>,
    pub draft: Draft,
    /// Without one, every record is the draft.
    pub recipe: Option<Recipe>,
    /// Stops it early; it still reports.
    pub stop: Cancel,
}

pub enum SendJob {
    /// Looks for another hash behind these topics' keys.
    Placement(Vec<String>, Partitioner),
    ReadFile(PathBuf),
}

impl SendJob {
    pub fn slot(&self) -> Slot {
        match self {
            Self::Placement(..) => Slot::Placement,
            Self::ReadFile(_) => Slot::ValueFile,
        }
    }
}

/// Work on what the user keeps. It is done in order, and finished before Ottla ends.
#[derive(Debug, PartialEq, Eq)]
pub enum Errand {
    Restore,
    Queries(Keep),
    KeepDraft(Box<Sheet>),
    Remember(Box<PastSend>),
    ListSends,
    ListTemplates,
    SaveTemplate(String, TemplateText),
}

pub enum SendNews {
    /// The draft, and the last form that was sent.
    Restored(Box<Sheet>, Option<Box<Sheet>>),
    Sends(Vec<PastSend>),
    Templates(Templates),
    Placement(Option<Misplacement>),
    File(Result<Blob, String>),
    /// `None` if the file was left as it was.
    Edited(Result<Option<Blob>, String>),
    Progress(SendProgress),
    /// A line for each topic, an error unless all that it was given was written.
    Report(Vec<Result<String, String>>),
    /// It was for a cluster that has been left.
    Stale,
}

/// `orders-1@42`.
pub fn place_of(receipt: &Receipt) -> String {
    let offset = receipt.offset.map_or(" (no offset was acknowledged)".into(), |offset| format!("@{offset}"));
    format!("{}{offset}", receipt.partition)
}

/// Tells a record that is known not to be in the log from one that may be.
pub fn verdict(failure: &Failure) -> String {
    if failure.kind == FailureKind::Unconfirmed {
        format!("? May have been written: {failure}")
    } else {
        format!("✗ Not sent: {failure}")
    }
}
