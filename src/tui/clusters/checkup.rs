//! The steps of a diagnosis, as far as it has come, in the words of `ottla doctor`.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::engine::doctor::{Step, Verdict};
use crate::tui::request::Finding;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Move, wrap};

/// A mark, the longest name of a stage, and the gaps.
const INDENT: usize = 15;

#[derive(Default)]
pub struct Checkup {
    steps: Vec<Step>,
    /// Whether all went well, once it is over.
    outcome: Option<bool>,
    top: usize,
}

impl Checkup {
    pub fn receive(&mut self, finding: Finding) {
        match finding {
            Finding::Step(step) => self.steps.push(step),
            Finding::Over { is_well } => self.outcome = Some(is_well),
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    pub(super) fn is_well(&self) -> bool {
        self.outcome == Some(true)
    }

    fn lines(&self, width: usize, theme: &Theme) -> Vec<Vec<Span<'static>>> {
        let mut lines = Vec::new();
        for step in &self.steps {
            let (style, text) = match step.verdict {
                Verdict::Passed => (theme.good, theme.text),
                Verdict::Warning => (theme.warning, theme.text),
                Verdict::Failed => (theme.bad, theme.bad),
                Verdict::Skipped => (theme.muted, theme.muted),
            };
            let mut head = format!("{} {}", step.verdict.mark(), step.stage.name());
            let parts =
                [(step.finding.as_str(), text), (step.remedy.as_deref().unwrap_or_default(), theme.strong)];
            for (prose, text) in parts {
                for line in wrap(prose, width.saturating_sub(INDENT).max(1)) {
                    let head = Span::styled(format!("{:INDENT$}", std::mem::take(&mut head)), style);
                    lines.push(vec![head, Span::styled(line, text)]);
                }
            }
        }
        lines.extend((!self.is_over()).then(|| vec![Span::styled("○ checking…", theme.muted)]));
        lines
    }

    pub fn height(&self, width: usize) -> usize {
        self.lines(width, &Theme::PLAIN).len()
    }

    pub fn scroll(&mut self, movement: Move, area: Rect) {
        let last = self.height(area.width.saturating_sub(2).into()).saturating_sub(area.height.into());
        self.top = self.top.saturating_add_signed(movement.rows(area.height as isize)).min(last);
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let state = self.outcome.map(|is_well| {
            if is_well {
                Span::styled("no fault found", theme.good)
            } else {
                Span::styled("failed", theme.bad)
            }
        });
        canvas.title("Diagnosis", state.into_iter().collect());
        self.draw_from(canvas, self.top);
    }

    /// Where the steps do not fit, the last ones matter most.
    pub(super) fn draw_end(&self, canvas: &mut Canvas) {
        self.draw_from(canvas, usize::MAX);
    }

    fn draw_from(&self, canvas: &mut Canvas, top: usize) {
        let lines = self.lines(canvas.width().saturating_sub(2), canvas.theme);
        let (count, top) = (lines.len(), top.min(lines.len().saturating_sub(canvas.height())));
        for (row, line) in lines.into_iter().skip(top).enumerate() {
            canvas.line(row, line);
        }
        canvas.scrollbar(&(top..count.min(top + canvas.height())), count);
    }
}
