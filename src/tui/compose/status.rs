//! What the form says under its inputs: warnings, progress, receipts and reports.

use ratatui::style::Style;
use ratatui::text::Span;

use super::{Composer, Input, Outcome, Shape, content};
use crate::codec::Part;
use crate::engine::{FailureKind, Receipt};
use crate::text;
use crate::time::Clock;
use crate::tui::keys::{self, Action};
use crate::tui::request::{place_of, verdict};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, progress_bar, wrap_within};

impl Composer {
    /// The rows that the status would like.
    pub(super) fn status_rows(&self, width: u16) -> u16 {
        let rows = |outcome: &Outcome| match outcome {
            Outcome::Report(Ok(line) | Err(line)) => line.len().div_ceil(usize::from(width.max(12) - 10)),
            Outcome::Sent(_) => 1,
            Outcome::Failed(failure) => {
                verdict(failure).len().div_ceil(usize::from(width.max(12) - 10)).clamp(2, 4)
            }
            Outcome::Refused(_) => 2,
        };
        let rows: usize = self.outcomes.iter().map(rows).sum();
        let warning = usize::from(self.hash_warning().is_some()) * 2;
        (rows + warning + usize::from(self.extras.is_template)).clamp(2, 100) as u16
    }

    pub(super) fn draw_status(&self, canvas: &mut Canvas) {
        let (theme, width) = (canvas.theme, canvas.width().saturating_sub(2));
        if let Some(run) = &self.run {
            let (sent, count) = (run.progress.sent, run.count);
            let figures = format!(" {} of {}", text::grouped(sent as i64), text::grouped(count as i64));
            let bar =
                progress_bar(sent as f64 / count as f64, width.saturating_sub(figures.len()).min(24), theme);
            canvas.line(0, bar.into_iter().chain([Span::raw(figures)]).collect());
            let advice = if run.stop.is_cancelled() {
                "Stopping: waiting for the broker…".into()
            } else {
                format!("{} stops", keys::label(Action::StopSending))
            };
            return canvas.line(1, vec![Span::styled(advice, theme.muted)]);
        }
        let (lines, mut row) = (self.status(theme, canvas.clock), 0);
        for (index, (words, style)) in lines.iter().enumerate() {
            // Each of those to come is left a row.
            let room = canvas.height().saturating_sub(row + lines.len() - index - 1).max(1);
            for line in wrap_within(words, width, room) {
                canvas.line(row, vec![Span::styled(line, *style)]);
                row += 1;
            }
        }
    }

    fn status(&self, theme: &Theme, clock: &Clock) -> Vec<(String, Style)> {
        let outcome = |outcome: &Outcome| match outcome {
            Outcome::Refused(problem) => (format!("✗ {problem}"), theme.bad),
            Outcome::Failed(failure) if failure.kind == FailureKind::Unconfirmed => {
                (verdict(failure), theme.warning)
            }
            Outcome::Failed(failure) => (verdict(failure), theme.bad),
            Outcome::Sent(receipt) => (receipt_line(receipt, clock), theme.good),
            Outcome::Report(Ok(line)) => (line.clone(), theme.good),
            Outcome::Report(Err(line)) => (line.clone(), theme.bad),
        };
        let mut lines: Vec<_> = self.outcomes.iter().map(outcome).collect();
        if matches!(self.outcomes[..], [Outcome::Refused(_)]) {
            return lines;
        }
        if self.is_sending() {
            lines.push(("Waiting for the broker…".into(), theme.muted));
        }
        if let Some(found) = self.hash_warning() {
            let key = keys::label(Action::TakeHash);
            lines.push((format!("! {found}. {key} takes {}.", found.found), theme.warning));
        }
        match self.check() {
            Err(problem) => lines.push((format!("! {problem}"), theme.warning)),
            Ok(Some(first)) if lines.is_empty() => lines.push((format!("Preview {first}"), theme.muted)),
            Ok(_) if !lines.is_empty() => {}
            Ok(_) if self.read_only => {
                lines.push(("! Read-only: nothing can be sent.".into(), theme.warning));
            }
            Ok(_) => lines.push((format!("{} sends", keys::label(Action::Send)), theme.muted)),
        }
        lines
    }

    /// What is wrong as the form stands, or else a template's preview. What is too large to be on
    /// the form is too large to check at every paint.
    fn check(&self) -> Result<Option<String>, String> {
        let is_ready = |part: &Part| !self.is_held(*part) && !matches!(self.shape(*part), Shape::Asking);
        if self.extras.is_template {
            return Part::ALL
                .iter()
                .all(is_ready)
                .then(|| self.draft().and_then(|_| self.preview()))
                .transpose();
        }
        for part in Part::ALL.into_iter().filter(is_ready) {
            self.bytes(part)?;
        }
        let value = self.text(Input::Value);
        if !self.tombstone && value.trim_start().starts_with(['{', '[']) {
            content::check_json(&value)?;
        }
        Ok(None)
    }
}

fn receipt_line(receipt: &Receipt, clock: &Clock) -> String {
    let size = |size: Option<usize>| size.map_or("null".into(), |size| text::size(size as u64));
    let time = receipt.timestamp.map(|ms| format!(" · {}", clock.recent(ms))).unwrap_or_default();
    format!(
        "✓ {} · key {} · value {}{time} · {} ms",
        place_of(receipt),
        size(receipt.key_size),
        size(receipt.value_size),
        receipt.latency.as_millis()
    )
}
