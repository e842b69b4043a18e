//! The row above a list in which the user narrows it.

use super::{Canvas, Field};

#[derive(Default)]
pub struct Filter {
    pub field: Field,
    /// Whether keys go into the field.
    pub is_typing: bool,
}

impl Filter {
    pub fn text(&self) -> String {
        self.field.text()
    }

    pub fn is_shown(&self) -> bool {
        self.is_typing || !self.field.is_empty()
    }

    pub fn height(&self) -> usize {
        self.is_shown().into()
    }

    /// Draws in the canvas's first row, if it is shown.
    pub fn draw(&self, canvas: &mut Canvas, placeholder: &str) {
        if self.is_shown() {
            self.field.draw_after("/", &mut canvas.rows(0..1), self.is_typing, placeholder);
        }
    }
}
