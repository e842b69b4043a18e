//! The sink for state that the workers share, and that can run out of room.

use std::ops::ControlFlow::{self, Break, Continue};

use super::crew::Helping;
use super::scan::{Collector, Scan};
use super::{Control, Coverage, Direction, Plan};
use crate::engine::Engine;
use crate::record::RecordRef;

impl Engine {
    /// Shows the matches to `visit`, in no order and on several threads, until it breaks.
    pub(in crate::engine) fn visit(
        &self,
        plan: &Plan,
        control: &Control,
        visit: impl Fn(&RecordRef) -> ControlFlow<()> + Sync,
    ) -> Coverage {
        let scan: Scan<bool> = Scan::new(plan.clone(), Direction::Oldest);
        let sink = || scan.drain(control, |_, piece| if piece.output { Break(()) } else { Continue(()) });
        let (_, ending) = scan.run(self, Helping::All, || Visitor(&visit), sink);
        scan.coverage(ending, self)
    }
}

struct Visitor<F>(F);

impl<F: Fn(&RecordRef) -> ControlFlow<()> + Send> Collector for Visitor<F> {
    /// Whether it broke.
    type Output = bool;

    #[inline]
    fn collect(&mut self, broke: &mut bool, record: &RecordRef, matched: bool) -> ControlFlow<(), usize> {
        *broke = matched && (self.0)(record).is_break();
        if *broke { Break(()) } else { Continue(0) }
    }
}
