//! Asks for a line of text, and stays open to say what is wrong with it.

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use crate::text;
use crate::tui::widgets::{Canvas, Field, wrap};

pub struct Prompt {
    title: String,
    field: Field,
    advice: &'static str,
    problem: Option<String>,
}

impl Prompt {
    /// Typing replaces the `suggestion`.
    pub fn new(title: impl Into<String>, suggestion: &str, advice: &'static str) -> Self {
        Self { title: title.into(), field: Field::suggesting(suggestion), advice, problem: None }
    }

    pub fn refuse(&mut self, problem: &str) {
        self.problem = Some(format!("✗ {problem}"));
    }

    pub fn click(&mut self, at: Position, area: Rect) {
        if at.y == area.y {
            self.field.click(at, Position::new(area.x + Field::AFTER_SIGN, area.y));
        }
    }

    pub(super) fn text(&self) -> String {
        self.field.text()
    }

    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if edit(&mut self.field) {
            self.problem = None;
        }
    }

    fn note(&self, width: usize) -> Vec<String> {
        wrap(self.problem.as_deref().unwrap_or(self.advice), width)
    }

    pub(super) fn height(&self, width: usize) -> usize {
        1 + self.note(width).len()
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        canvas.title(&text::escape(&self.title), Vec::new());
        self.field.draw_after("›", &mut canvas.rows(0..1), true, "");
        let style = if self.problem.is_some() { canvas.theme.bad } else { canvas.theme.muted };
        for (row, line) in self.note(canvas.width().saturating_sub(2)).into_iter().enumerate() {
            canvas.line(row + 1, vec![Span::styled(line, style)]);
        }
    }
}
