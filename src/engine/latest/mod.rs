//! A topic as a table: the last record of each key, with deleted keys left out.
//!
//! Within a partition the offset decides. A key that lies in several has a last record in each, and
//! of those the later time decides, then the higher partition. Neither depends on the order of reading.

mod entry;
mod table;
#[cfg(test)]
mod tests;

pub use self::table::{Latest, Row, Tally};
use super::{Cancel, Control, Coverage, Edge, Engine, Failure, FailureKind, Plan, Source};
use crate::query::Query;

/// The memory that a table may take, unless the user gives it more.
pub const DEFAULT_MEBIBYTES: u32 = 100;

impl Source {
    /// Without the query, which must not hide the record that replaces a match.
    pub fn unfiltered(&self) -> Self {
        Self { query: Query::default(), ..self.clone() }
    }
}

impl Engine {
    /// Plans all of one topic, whatever the query.
    pub fn plan_latest(&self, source: &Source, cancel: &Cancel) -> Result<Plan, Failure> {
        let plan = self.plan(&source.unfiltered(), &Edge::START, &Edge::END, cancel)?;
        let ends = plan.ends();
        match (ends.keys().next(), ends.keys().next_back()) {
            (Some(first), Some(last)) if first.topic != last.topic => {
                let message =
                    format!("a table is of one topic, and both {} and {} are named", first.topic, last.topic);
                Err(Failure::new(FailureKind::Invalid, message))
            }
            _ => Ok(plan),
        }
    }

    /// Reads the plan into `table`, and fails as soon as that is full.
    pub fn fill_latest(&self, plan: &Plan, control: &Control, table: &Latest) -> Result<Coverage, Failure> {
        let coverage = self.visit(plan, control, |record| table.put(record));
        table.check_room().map(|()| coverage)
    }
}
