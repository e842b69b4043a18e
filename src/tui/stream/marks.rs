//! The records that the user has marked. They are held whole, so they outlast paging and searches.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Stream;
use crate::record::{Position, Record};
use crate::text;
use crate::tui::request::Effects;

const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Marks {
    records: BTreeMap<Position, Record>,
    bytes: usize,
}

impl Marks {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn contains(&self, record: &Record) -> bool {
        self.records.contains_key(&record.position())
    }
}

impl Stream {
    /// Marks or unmarks the selected record, which then stays selected.
    pub fn switch_mark(&mut self, effects: &mut Effects) {
        let Some(record) = self.selected().cloned() else { return effects.hint("No record is selected") };
        self.pause();
        let Marks { records, bytes } = &mut self.marks;
        if let Some(unmarked) = records.remove(&record.position()) {
            *bytes -= unmarked.footprint();
        } else if *bytes + record.footprint() > MOST_BYTES {
            let most = text::size(MOST_BYTES as u64);
            effects.problem(format!("Not marked: marks hold {most} at most. A search has no such limit"));
        } else {
            *bytes += record.footprint();
            records.insert(record.position(), record);
        }
    }

    pub(super) fn unmark(&mut self, topic: &str) {
        let Marks { records, bytes } = &mut self.marks;
        records.retain(|position, _| *position.partition.topic != *topic);
        *bytes = records.values().map(Record::footprint).sum();
    }

    /// Says whether there were any.
    pub fn clear_marks(&mut self) -> bool {
        std::mem::take(&mut self.marks).len() > 0
    }

    /// In offset order within each partition.
    pub fn marked(&self) -> Arc<[Record]> {
        self.marks.records.values().cloned().collect()
    }
}
