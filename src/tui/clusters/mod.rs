//! The dialogs about clusters: the form that adds one, and the steps of a diagnosis.

mod checkup;
mod form;
mod view;

pub use self::checkup::Checkup;
pub use self::form::{Form, Wish};

pub const WIDTH: u16 = 76;
