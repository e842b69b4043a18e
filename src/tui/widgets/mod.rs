//! The pieces that panes and dialogs are built from. None of them knows about Kafka.

mod canvas;
mod cursor;
mod field;
mod filter;
mod frames;
mod fuzzy;
mod spans;
mod table;

pub use canvas::Canvas;
pub use cursor::{ListCursor, Move};
pub use field::Field;
pub use filter::Filter;
pub use frames::{area_of, beside, inside, part_at, stacked};
pub use fuzzy::fuzzy;
pub use spans::{dotted, fit, highlight, progress_bar, sparkline, wrap, wrap_within};
pub use table::{Column, Table};
