//! What a user asks for, and what it would do.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::LiveGroup;
use crate::config::undo::{Action, UndoRecord};
use crate::record::{Partition, Position};
use crate::text;
use crate::time::Point;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Reset {
        /// Names, or globs over the topics that the group has commits on. With none, all of those.
        topics: Vec<String>,
        /// `None` is all of them.
        partitions: Option<BTreeSet<i32>>,
        target: Target,
    },
    /// Commits the offset after this record.
    Skip(Position),
    /// Reverses the latest saved change to the group on this cluster.
    Undo,
    Delete,
}

/// Where a reset goes. It stops at the ends of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    To(Point),
    /// Offsets from the present commit; backwards if negative.
    By(i64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OffsetPlan {
    pub group: Arc<str>,
    pub change: Change,
    /// In order, with the partitions that stay where they are.
    pub moves: Vec<Move>,
    /// Why the plan could not be applied when it was made.
    pub live: Option<LiveGroup>,
    /// What to know before saying yes, each a sentence without its capital and full stop.
    pub warnings: Vec<String>,
    /// The change that an undo reverses.
    pub undoes: Option<UndoRecord>,
    pub(super) cluster: String,
}

/// One partition's commit, before and after. `None` is no commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub partition: Partition,
    pub before: Option<i64>,
    pub after: Option<i64>,
    pub effect: Effect,
}

/// What a move means to the group's consumers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Stays,
    Skips(Count),
    Rereads(Count),
    /// Without a commit, the consumer's `auto.offset.reset` decides where it starts.
    Unknown,
}

/// A number of records, shown as `3 records` or `up to 3 records`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub records: i64,
    /// Otherwise it is a number of offsets, which need not all hold records.
    pub exact: bool,
}

impl Change {
    pub(super) fn action(&self) -> Action {
        match self {
            Self::Reset { .. } => Action::Reset,
            Self::Skip(_) => Action::Skip,
            Self::Undo => Action::Undo,
            Self::Delete => Action::Delete,
        }
    }
}

impl OffsetPlan {
    /// Whether there is nothing to apply. An undo always uses up its record.
    pub fn changes_nothing(&self) -> bool {
        !matches!(self.change, Change::Delete | Change::Undo) && !self.moves.iter().any(Move::changes)
    }

    /// The records that the group will never see.
    pub fn skipped(&self) -> Count {
        self.total(|effect| if let Effect::Skips(count) = effect { Some(count) } else { None })
    }

    pub fn reread(&self) -> Count {
        self.total(|effect| if let Effect::Rereads(count) = effect { Some(count) } else { None })
    }

    /// The whole effect, such as `3 records will be skipped`.
    pub fn summary(&self) -> String {
        if self.change == Change::Delete {
            return format!("the group and its {} will be deleted", commits(self.moves.len()));
        }
        let counts = [(self.skipped(), "skipped"), (self.reread(), "read again")];
        let counts = counts.iter().filter(|(count, _)| count.records > 0);
        let mut parts: Vec<_> = counts.map(|(count, fate)| format!("{count} will be {fate}")).collect();
        let (set, removed): (Vec<&Move>, _) = (self.moves.iter())
            .filter(|step| step.effect == Effect::Unknown)
            .partition(|step| step.after.is_some());
        for (moves, fate) in [(set, "set"), (removed, "removed")] {
            parts.extend((!moves.is_empty()).then(|| format!("{} will be {fate}", commits(moves.len()))));
        }
        if parts.is_empty() { "no record will be skipped or read again".into() } else { parts.join(", and ") }
    }

    fn total(&self, of: impl Fn(Effect) -> Option<Count>) -> Count {
        self.moves.iter().filter_map(|step| of(step.effect)).fold(Count::NONE, |sum, count| Count {
            records: sum.records.saturating_add(count.records),
            exact: sum.exact && count.exact,
        })
    }
}

fn commits(count: usize) -> String {
    text::counted(count as i64, "commit")
}

impl Move {
    pub fn changes(&self) -> bool {
        self.before != self.after
    }
}

impl Count {
    const NONE: Self = Self { records: 0, exact: true };
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.exact { "" } else { "up to " }, text::counted(self.records, "record"))
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stays => f.write_str("no change"),
            Self::Skips(count) => write!(f, "skips {count}"),
            Self::Rereads(count) => write!(f, "reads {count} again"),
            Self::Unknown => f.write_str("-"),
        }
    }
}
