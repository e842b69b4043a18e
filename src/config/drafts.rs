//! The compose form as it is kept: each cluster's draft, and what was sent to it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

use super::store::{Folder, Stored};

/// Bytes that clones share, stored in base 64.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Blob(Arc<[u8]>);

impl Blob {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        Self(bytes.as_ref().into())
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<Blob> for String {
    fn from(blob: Blob) -> Self {
        BASE64_STANDARD.encode(&*blob)
    }
}

impl TryFrom<String> for Blob {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self::new)
    }
}

/// How typed text stands for bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Notation {
    #[default]
    Text,
    /// Text with a byte-order mark, CRLF line ends or both, which a field does not show.
    Dressed {
        bom: bool,
        crlf: bool,
    },
    Hex,
    /// Too large for a field, so there is no text.
    Held(Blob),
}

/// What to write a key or a value in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Subject {
    /// The one named after the topic, if there is one.
    #[default]
    Topics,
    /// Plain text.
    None,
    Named(String),
    /// One message of a subject's Protobuf schema.
    Message {
        subject: String,
        message: String,
    },
    /// The schema of the record that is being edited. Its `bytes` go out while its `json` is unchanged.
    Own {
        json: Blob,
        bytes: Blob,
        id_header: Option<Blob>,
    },
}

/// A key or a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Content {
    pub text: String,
    pub notation: Notation,
    pub subject: Subject,
}

/// What is set in the options rather than on the form.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Extras {
    /// The position of the record that is being edited.
    pub origin: Option<String>,
    pub timestamp: Option<i64>,
    /// Whether placeholders are filled.
    pub is_template: bool,
    /// Above 1.
    pub count: Option<u64>,
    /// Records a second.
    pub rate: Option<u64>,
}

/// The whole form, as typed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Sheet {
    pub topics: String,
    pub partition: String,
    pub key: Content,
    pub empty_key: bool,
    pub headers: String,
    pub value: Content,
    pub tombstone: bool,
    pub extras: Extras,
}

impl Sheet {
    pub fn size(&self) -> usize {
        let size = |content: &Content| {
            let held = if let Notation::Held(bytes) = &content.notation { bytes.len() } else { 0 };
            let own = if let Subject::Own { bytes, .. } = &content.subject { bytes.len() } else { 0 };
            content.text.len() + held + own
        };
        size(&self.key) + size(&self.value) + self.headers.len()
    }
}

/// By a cluster's name, or else its brokers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drafts(pub BTreeMap<String, Sheet>);

impl Stored for Drafts {
    const FOLDER: Folder = Folder::State;
    const FILE: &'static str = "drafts.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PastSend {
    pub at: i64,
    /// The receipt, the report or the failure.
    pub outcome: String,
    /// `None` if it was too large to keep.
    pub sheet: Option<Sheet>,
}

/// By cluster, as drafts are, and the newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sends(pub BTreeMap<String, Vec<PastSend>>);

impl Sends {
    const MOST: usize = 100;
    /// Every send rewrites the file.
    pub const LARGEST_SHEET: usize = 256_000;

    pub fn remember(&mut self, cluster: &str, mut send: PastSend) {
        send.sheet.take_if(|sheet| sheet.size() > Self::LARGEST_SHEET);
        let sends = self.0.entry(cluster.into()).or_default();
        sends.insert(0, send);
        sends.truncate(Self::MOST);
    }
}

impl Stored for Sends {
    const FOLDER: Folder = Folder::State;
    const FILE: &'static str = "sends.json";
    const VERSION: u32 = 1;
}
