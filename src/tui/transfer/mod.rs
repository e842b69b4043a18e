//! Replay and export: what is asked of a job, and what it reports. `reviews` has the words.

pub mod reviews;

use std::path::PathBuf;
use std::sync::Arc;

use super::Everywhere;
use crate::engine::copy::{CopyPlan, CopyReport};
use crate::engine::render::Renderer;
use crate::engine::{Cancel, Exported, Failure, Progress, Source};
use crate::record::Record;
use crate::text;

/// The records that a replay or an export is about.
#[derive(Clone)]
pub enum Scope {
    Marks(Arc<[Record]>),
    /// All that the source finds, however few of them the stream holds.
    Results(Box<Source>),
}

impl Scope {
    pub fn name(&self) -> String {
        match self {
            Self::Marks(records) => text::counted(records.len() as i64, "marked record"),
            Self::Results(source) => {
                let all = if source.query.is_empty() { "all records" } else { "all matches" };
                let within = if source.partitions.is_some() { "the chosen partitions of " } else { "" };
                format!("{all} in {within}{}", source.topics.join(", "))
            }
        }
    }
}

#[derive(Clone)]
pub struct Export {
    pub scope: Scope,
    pub renderer: Renderer,
    pub path: PathBuf,
    pub replace: bool,
}

/// A job that leaves something behind is ended by its own [`Cancel`], so that it still reports.
pub enum TransferJob {
    Plan { scope: Scope, cluster: Option<String>, topic: String, everywhere: Everywhere },
    Replay(Box<CopyPlan>, Cancel),
    Export(Box<Export>, Cancel),
}

pub enum TransferNews {
    Progress(Progress),
    Planned(Result<Box<CopyPlan>, Failure>),
    Replayed(Result<Box<CopyReport>, Failure>),
    Exported(Result<Exported, Failure>),
}
