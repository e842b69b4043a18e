//! A change to a topic: as asked for, as planned, and as it turned out.

use std::collections::BTreeSet;

use super::{Readers, with_units};
use crate::engine::{Failure, NewTopic};
use crate::record::Partition;
use crate::text;
use crate::time::Point;

/// What the user asks for. Values of settings may have units, such as `7d` and `1GiB`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TopicChange {
    /// What is not given comes from the topic `like`, or else from the cluster's defaults.
    Create {
        like: Option<String>,
        partitions: Option<i32>,
        replicas: Option<i32>,
        config: Vec<(String, String)>,
    },
    /// Names and values. `None` removes the override.
    Configure(Vec<(String, Option<String>)>),
    /// To this many partitions in all.
    Grow(i32),
    /// Deletes the records before a point, which is `Point::End` for all. `None` is every partition.
    Truncate {
        partitions: Option<BTreeSet<i32>>,
        before: Point,
    },
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicPlan {
    pub topic: String,
    pub step: Step,
    /// Whole sentences.
    pub warnings: Vec<String>,
    /// If so, the user types the topic's name to agree.
    pub destroys_data: bool,
    /// Looked for when the step destroys data or moves keys.
    pub readers: Option<Readers>,
    pub(super) cluster: String,
    /// Tells this topic from a later one of the same name.
    pub(super) topic_id: Option<String>,
}

/// Exactly what will be sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Create(NewTopic),
    /// Only the settings that change.
    Configure(Vec<Edit>),
    Grow {
        before: i32,
        after: i32,
    },
    /// Only the partitions that lose something.
    Truncate(Vec<Cut>),
    /// `records` is a span of offsets, so an upper limit; `None` if a partition did not answer.
    Delete {
        partitions: i32,
        records: Option<i64>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub name: String,
    /// The value in force.
    pub before: Option<String>,
    pub was_override: bool,
    /// The new override, or `None` to remove it.
    pub after: Option<String>,
    /// What holds without an override, if the broker says.
    pub default: Option<String>,
}

/// A partition's log start moves from `start` to `before`, an offset fixed when the plan was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cut {
    pub partition: Partition,
    pub start: i64,
    pub before: i64,
    pub end: i64,
}

/// What was read back after the cluster took a change, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicOutcome {
    /// One sentence.
    pub summary: String,
    /// The parts that were refused or could not be confirmed.
    pub failures: Vec<Failure>,
}

impl TopicPlan {
    pub fn changes_nothing(&self) -> bool {
        match &self.step {
            Step::Configure(edits) => edits.is_empty(),
            Step::Grow { before, after } => before == after,
            Step::Truncate(cuts) => cuts.is_empty(),
            Step::Create(_) | Step::Delete { .. } => false,
        }
    }

    /// Such as `Grow orders from 3 to 6 partitions`.
    pub fn title(&self) -> String {
        let topic = &self.topic;
        match &self.step {
            Step::Create(_) => format!("Create {topic}"),
            Step::Configure(edits) => {
                format!("Change {} of {topic}", text::counted(edits.len() as i64, "setting"))
            }
            Step::Grow { before, after } => format!("Grow {topic} from {before} to {after} partitions"),
            Step::Truncate(cuts) => {
                format!(
                    "Delete up to {} from {topic}",
                    text::counted(cuts.iter().map(Cut::records).sum(), "record")
                )
            }
            Step::Delete { records: Some(0), .. } => format!("Delete {topic}, which is empty"),
            Step::Delete { records: Some(records), .. } => {
                format!("Delete {topic} and up to {}", text::counted(*records, "record"))
            }
            Step::Delete { records: None, .. } => format!("Delete {topic} and all its records"),
        }
    }

    /// Each thing that changes, with its state before and after, in words.
    pub fn rows(&self) -> Vec<[String; 3]> {
        match &self.step {
            Step::Create(new) => {
                let counts =
                    [("partitions", new.partitions), ("replicas", new.replicas)].map(|(name, count)| {
                        (name, count.map_or_else(|| DEFAULT.into(), |count| count.to_string()))
                    });
                let settings = new.config.iter().map(|(name, value)| (&**name, with_units(name, value)));
                counts
                    .into_iter()
                    .chain(settings)
                    .map(|(name, after)| [name.into(), NONE.into(), after])
                    .collect()
            }
            Step::Configure(edits) => edits.iter().map(Edit::row).collect(),
            Step::Grow { before, after } => {
                vec![["partitions".into(), before.to_string(), after.to_string()]]
            }
            Step::Truncate(cuts) => (cuts.iter())
                .map(|cut| {
                    [cut.partition.to_string(), offsets(cut.start, cut.end), offsets(cut.before, cut.end)]
                })
                .collect(),
            Step::Delete { partitions, .. } => {
                vec![["partitions".into(), partitions.to_string(), NONE.into()]]
            }
        }
    }
}

const DEFAULT: &str = "the broker's default";
const NONE: &str = "-";

fn offsets(start: i64, end: i64) -> String {
    if start == end {
        return "empty".into();
    }
    format!("offsets {} to {}", text::grouped(start), text::grouped(end - 1))
}

impl Edit {
    /// The value that will be in force, if it is known.
    pub fn result(&self) -> Option<&str> {
        self.after.as_deref().or(self.default.as_deref())
    }

    fn row(&self) -> [String; 3] {
        let shown = |value: Option<&str>, is_override: bool| match value {
            Some(value) if is_override => with_units(&self.name, value),
            Some(value) => format!("{}, the default", with_units(&self.name, value)),
            None if is_override => "hidden".into(),
            None => DEFAULT.into(),
        };
        let before = shown(self.before.as_deref(), self.was_override);
        [self.name.clone(), before, shown(self.result(), self.after.is_some())]
    }
}

impl Cut {
    /// A span of offsets, so an upper limit.
    pub fn records(&self) -> i64 {
        self.before - self.start
    }
}
