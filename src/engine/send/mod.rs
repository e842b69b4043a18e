//! Sending many records: templates, the checks that come first, and the account that comes after.

mod bulk;
mod limits;
mod placement;
mod ranges;
mod template;

pub use bulk::{Bulk, Pace, SendProgress, SendReport};
pub use limits::{Stamping, TopicLimits};
pub use placement::Misplacement;
pub use ranges::Ranges;
pub use template::{Filled, RecordTemplate};
