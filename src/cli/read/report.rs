//! What a read says about its own completeness, and the exit code that follows from it.

use super::Read;
use crate::cli::Exit;
use crate::cli::console::notice;
use crate::engine::{Coverage, Ending};
use crate::registry::Registry;
use crate::text::{counted, grouped};

/// More gaps than this are only counted.
const GAPS_NAMED: usize = 20;

impl Read<'_> {
    /// Says what a read left out, and returns whether it answered the whole question.
    pub(super) fn report(&self, coverage: &Coverage) -> bool {
        let Coverage { ending, progress, gaps } = coverage;
        for gap in gaps.iter().take(GAPS_NAMED) {
            notice(format_args!("Not read: {gap}"));
        }
        if gaps.len() > GAPS_NAMED {
            notice(format_args!("Not read: {}.", counted((gaps.len() - GAPS_NAMED) as i64, "more range")));
        }
        if progress.undecoded > 0 {
            let undecoded = counted(progress.undecoded as i64, "record");
            notice(format_args!("Searched only as raw bytes: {undecoded} that did not decode."));
        }
        let scanned = counted(progress.scanned as i64, "record");
        let verdict = match ending {
            Ending::Cancelled => "Interrupted",
            Ending::Complete | Ending::Limited if gaps.is_empty() && progress.unresolved == 0 => {
                if self.matches == 0 && !self.source.query.is_empty() {
                    notice(format_args!("No match in {scanned}."));
                }
                return true;
            }
            // Every offset was read, and the registry's failure is told at the end.
            _ if gaps.is_empty() => return false,
            _ => "Incomplete",
        };
        // Their offsets are not in the total, which would otherwise look like the whole.
        let unknown = match gaps.iter().filter(|gap| gap.offsets.is_none()).count() {
            0 => String::new(),
            count => format!(" and nothing of {}", counted(count as i64, "partition")),
        };
        notice(format_args!(
            "{verdict}: covered {} of {}{unknown}, with {} in {scanned}.",
            grouped(progress.covered as i64),
            counted(progress.total as i64, "offset"),
            counted(self.matches as i64, "match"),
        ));
        false
    }

    /// Gives the last notices.
    pub(super) fn finish(&self, is_complete: bool) -> Exit {
        self.printer.report_problems();
        let registry_failure = self.context.engine.registry().and_then(Registry::last_failure);
        if let Some(failure) = &registry_failure {
            notice(format_args!("Incomplete: {failure}"));
        }
        if !is_complete || self.gaps > 0 || registry_failure.is_some() {
            Exit::Incomplete
        } else if self.matches == 0 && !self.source.query.is_empty() {
            Exit::Negative
        } else {
            Exit::Done
        }
    }
}
