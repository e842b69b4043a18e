//! What passes between the table view and its job: a wish for some rows, and a sheet of them.

use crate::codec::Decoder;
use crate::engine::latest::{Latest, Row, Tally};
use crate::engine::{Cursors, Failure, Gap, Progress};
use crate::query::Query;
use crate::record::Record;

/// The most that a sheet holds on each side of its anchor.
const REACH_ROWS: usize = 1_000;
const REACH_BYTES: usize = 4 << 20;

/// A place in the table that holds while keys come and go.
#[derive(Clone, Default)]
pub(super) enum Anchor {
    #[default]
    Top,
    Key(Vec<u8>),
    Bottom,
}

impl Anchor {
    /// Its row among `rows`, or the next if its key is gone.
    pub fn find<T>(&self, rows: &[T], key_of: impl Fn(&T) -> &[u8]) -> usize {
        let index = match self {
            Self::Top => 0,
            Self::Key(key) => rows.partition_point(|row| key_of(row) < key.as_slice()),
            Self::Bottom => rows.len(),
        };
        index.min(rows.len().saturating_sub(1))
    }
}

#[derive(Clone, Default)]
pub struct Wish {
    /// Rises whenever a new sheet is wanted.
    pub serial: u64,
    pub(super) query: Query,
    pub(super) decoder: Decoder,
    pub(super) anchor: Anchor,
}

pub enum TableNews {
    Reading(Progress),
    Sheet(Box<Sheet>),
    Failed(Failure),
}

#[derive(Default)]
pub struct Sheet {
    /// Of the wish that it answers.
    pub serial: u64,
    pub records: Vec<Record>,
    /// How many matches come before `records`.
    pub first: usize,
    pub matches: usize,
    pub tally: Tally,
    pub ends: Cursors,
    pub gaps: Vec<Gap>,
}

impl Sheet {
    pub fn of(table: &Latest, wish: &Wish) -> Self {
        table.with_rows(&wish.query, &wish.decoder, |rows, tally| {
            let at = wish.anchor.find(rows, |row| row.key);
            let (first, end) = (at - reach(rows[..at].iter().rev()), at + reach(rows[at..].iter()));
            let records = rows[first..end].iter().map(|row| row.record().to_record()).collect();
            Self { serial: wish.serial, records, first, matches: rows.len(), tally, ..Self::default() }
        })
    }
}

/// How many of `rows` to take. However large they are, the cursor has a row to move to.
fn reach<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> usize {
    let mut bytes = 0;
    let fits = |(index, row): &(usize, &Row)| {
        bytes += row.record().size();
        *index < 2 || bytes <= REACH_BYTES
    };
    rows.take(REACH_ROWS).enumerate().take_while(fits).count()
}
