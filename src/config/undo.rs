//! Groups' commits as they were before Ottla changed them.

use serde::{Deserialize, Serialize};

use super::store::{Folder, Stored};
use crate::record::Partition;

const MOST_FOR_A_GROUP: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UndoLog {
    /// The newest last.
    pub records: Vec<UndoRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UndoRecord {
    /// The id that the brokers give, since an address can come to mean another cluster.
    pub cluster: String,
    pub group: String,
    pub action: Action,
    /// Milliseconds since the epoch.
    pub time: i64,
    pub commits: Vec<SavedCommit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Reset,
    Skip,
    Undo,
    Delete,
}

/// `None` is no commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedCommit {
    pub topic: String,
    pub partition: i32,
    pub before: Option<i64>,
    pub after: Option<i64>,
}

impl UndoLog {
    /// A busy group pushes out only its own oldest record.
    pub fn push(&mut self, record: UndoRecord) {
        let is_sibling = |old: &UndoRecord| old.cluster == record.cluster && old.group == record.group;
        if self.records.iter().filter(|old| is_sibling(old)).count() >= MOST_FOR_A_GROUP
            && let Some(oldest) = self.records.iter().position(is_sibling)
        {
            self.records.remove(oldest);
        }
        self.records.push(record);
    }
}

impl Stored for UndoLog {
    const FOLDER: Folder = Folder::State;
    const FILE: &'static str = "undo.json";
    const VERSION: u32 = 1;
}

impl Action {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Reset => "reset",
            Self::Skip => "skip",
            Self::Undo => "undo",
            Self::Delete => "deletion",
        }
    }
}

impl SavedCommit {
    pub fn partition(&self) -> Partition {
        Partition::new(self.topic.as_str(), self.partition)
    }
}
