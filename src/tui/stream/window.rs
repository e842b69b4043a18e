//! The records that the stream holds.
//!
//! The settled rows are exactly the matches between two boundaries, oldest first. Dropping a row
//! moves its boundary, so whatever is dropped can be read again with no gap or repeat. Beyond each
//! end lie the early rows: matches that are found, but whose place is not yet final.

use std::collections::VecDeque;

use crate::engine::Cursors;
use crate::record::{Position, Record};
use crate::tui::request::Side;

/// However large they are, the selected record and two neighbours stay.
const FEWEST_ROWS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub rows: usize,
    pub bytes: usize,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { rows: 20_000, bytes: 48 << 20 }
    }
}

#[derive(Default)]
pub struct Window {
    rows: VecDeque<Record>,
    bytes: usize,
    /// By side.
    boundaries: [Cursors; 2],
    /// By side, the nearest to the settled rows first.
    early: [Vec<Record>; 2],
}

impl Window {
    /// An empty window, with both its boundaries at one place.
    pub fn at(boundary: Cursors) -> Self {
        Self { boundaries: [boundary.clone(), boundary], ..Self::default() }
    }

    /// What is left of `old` without any row but `keep`, and with both boundaries moved to `places`.
    pub fn around(mut old: Self, keep: usize, places: Cursors) -> Self {
        let above = old.settled_above(keep);
        for _ in 0..above {
            old.drop_row(Side::Older);
        }
        while old.rows.len() > 1 {
            old.drop_row(Side::Newer);
        }
        let mut window = Self { early: Default::default(), ..old };
        window.boundaries[Side::Older as usize].extend(places.clone());
        window.boundaries[Side::Newer as usize].extend(places);
        if let Some(row) = window.rows.front() {
            window.boundaries[Side::Older as usize].insert(row.partition.clone(), row.offset);
            window.boundaries[Side::Newer as usize].insert(row.partition.clone(), row.offset + 1);
        }
        window
    }

    pub fn boundary(&self, side: Side) -> &Cursors {
        &self.boundaries[side as usize]
    }

    pub fn len(&self) -> usize {
        self.rows.len() + self.early[0].len() + self.early[1].len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every row, from the top of the list down.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.early[0].iter().rev().chain(&self.rows).chain(&self.early[1])
    }

    pub fn get(&self, index: usize) -> Option<&Record> {
        self.iter().nth(index)
    }

    pub fn index_of(&self, position: &Position) -> Option<usize> {
        self.iter().position(|row| row.offset == position.offset && row.partition == position.partition)
    }

    /// Adds the next records outwards, which brings that side's boundary to `moved`.
    pub fn extend(&mut self, side: Side, records: Vec<Record>, moved: Cursors) {
        for record in records {
            self.bytes += record.footprint();
            match side {
                Side::Older => self.rows.push_front(record),
                Side::Newer => self.rows.push_back(record),
            }
        }
        self.boundaries[side as usize].extend(moved);
    }

    /// A step may bring fewer early rows than are known, and then those that are still beyond the
    /// boundary stay, so that none vanishes under the cursor.
    pub fn set_early(&mut self, side: Side, early: Vec<Record>) {
        let (known, boundary) = (&mut self.early[side as usize], &self.boundaries[side as usize]);
        known.retain(|row| {
            boundary.get(&row.partition).is_some_and(|&at| (row.offset < at) == (side == Side::Older))
        });
        if early.len() >= known.len() {
            *known = early;
        }
    }

    pub fn early_len(&self, side: Side) -> usize {
        self.early[side as usize].len()
    }

    pub fn clear_early(&mut self, side: Side) {
        self.early[side as usize].clear();
    }

    /// The memory that every row takes.
    pub fn bytes(&self) -> usize {
        self.bytes + self.early.iter().flatten().map(Record::footprint).sum::<usize>()
    }

    /// Drops the rows furthest from row `keep` until the rest fit, and says which sides lost any.
    pub fn trim(&mut self, capacity: Capacity, keep: usize) -> Vec<Side> {
        let mut above = self.settled_above(keep);
        let mut trimmed = Vec::new();
        while self.rows.len() > FEWEST_ROWS
            && (self.rows.len() > capacity.rows || self.bytes > capacity.bytes)
        {
            let side = if above * 2 >= self.rows.len() { Side::Older } else { Side::Newer };
            self.drop_row(side);
            above -= usize::from(side == Side::Older);
            if !trimmed.contains(&side) {
                self.early[side as usize].clear();
                trimmed.push(side);
            }
        }
        trimmed
    }

    /// How many settled rows lie above row `index`, or above the settled row nearest to it.
    fn settled_above(&self, index: usize) -> usize {
        index.saturating_sub(self.early[0].len()).min(self.rows.len().saturating_sub(1))
    }

    fn drop_row(&mut self, side: Side) {
        if let Some(row) = if side == Side::Older { self.rows.pop_front() } else { self.rows.pop_back() } {
            self.bytes -= row.footprint();
            self.boundaries[side as usize].insert(row.partition, row.offset + i64::from(side == Side::Older));
        }
    }
}
