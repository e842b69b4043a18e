//! A text field of one line or many.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::Canvas;
use crate::text;

pub struct Field {
    editor: Box<TextArea<'static>>,
    multiline: bool,
}

impl Default for Field {
    fn default() -> Self {
        Self::line("")
    }
}

impl Field {
    /// The column where the text starts in [`Self::draw_after`].
    pub const AFTER_SIGN: u16 = 3;

    pub fn line(text: &str) -> Self {
        let mut editor = Box::<TextArea>::default();
        editor.set_cursor_line_style(Style::new());
        editor.set_selection_style(Style::new().reversed());
        let mut field = Self { editor, multiline: false };
        field.paste(text);
        field
    }

    /// A field whose text is selected: typing replaces it, and an arrow key keeps it.
    pub fn suggesting(text: &str) -> Self {
        let mut field = Self::line(text);
        if !text.is_empty() {
            field.editor.select_all();
        }
        field
    }

    /// Replaces the text with a suggestion, selected and seen from its start. Undo brings the old back.
    pub fn suggest(&mut self, text: &str) {
        self.editor.select_all();
        self.paste(text);
        self.editor.start_selection();
        self.editor.move_cursor(CursorMove::Jump(0, 0));
    }

    pub fn go_to_start(&mut self) {
        self.editor.cancel_selection();
        self.editor.move_cursor(CursorMove::Jump(0, 0));
    }

    pub fn multiline() -> Self {
        let mut field = Self { multiline: true, ..Self::default() };
        field.editor.set_wrap_mode(WrapMode::Glyph);
        field
    }

    /// Shows a dot for each character.
    pub fn set_masked(&mut self, is_masked: bool) {
        if is_masked { self.editor.set_mask_char('•') } else { self.editor.clear_mask_char() }
    }

    pub fn text(&self) -> String {
        self.editor.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.editor.is_empty()
    }

    /// The cursor's byte in a one-line field.
    pub fn cursor(&self) -> usize {
        self.byte_at(self.editor.cursor().1)
    }

    /// The selected bytes of a one-line field.
    pub fn selection(&self) -> Range<usize> {
        self.editor.selection_range().map_or(0..0, |(start, end)| self.byte_at(start.1)..self.byte_at(end.1))
    }

    fn byte_at(&self, column: usize) -> usize {
        self.editor.lines()[0].chars().take(column).map(char::len_utf8).sum()
    }

    /// Puts `text` in place of what lies between byte `start` and the cursor of a one-line field.
    pub fn replace_to_cursor(&mut self, start: usize, text: &str) {
        self.editor.cancel_selection();
        for _ in 0..self.editor.lines()[0][start..self.cursor()].chars().count() {
            self.editor.delete_char();
        }
        self.editor.insert_str(text);
    }

    /// Puts the cursor under the pointer. `corner` is where the text starts on the screen.
    pub fn click(&mut self, at: Position, corner: Position) {
        let (top, left) = self.editor.scroll_offset();
        let row = usize::from(top) + usize::from(at.y.saturating_sub(corner.y));
        let place =
            self.editor.screen_to_data(row, usize::from(left) + usize::from(at.x.saturating_sub(corner.x)));
        self.editor.cancel_selection();
        if let (Ok(line), Ok(column)) = (place.0.try_into(), place.1.try_into()) {
            self.editor.move_cursor(CursorMove::Jump(line, column));
        }
    }

    pub fn scroll(&mut self, rows: isize) {
        self.editor.cancel_selection();
        for _ in 0..rows.abs() {
            self.editor.move_cursor(if rows < 0 { CursorMove::Up } else { CursorMove::Down });
        }
    }

    pub fn is_on_first_row(&self) -> bool {
        self.editor.screen_cursor().row == 0
    }

    /// Takes a key that the key table had no use for, and says whether the text changed.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Enter, _) | (KeyCode::Char('j' | 'm'), true) => self.multiline && self.paste("\n"),
            (KeyCode::Tab | KeyCode::BackTab, _) => false,
            // As in a shell; the editor's own meaning is undo.
            (KeyCode::Char('u'), true) => self.editor.delete_line_by_head(),
            (KeyCode::Char('z'), true) => self.editor.undo(),
            _ => self.editor.input(key),
        }
    }

    pub fn paste(&mut self, text: &str) -> bool {
        // Terminals send a pasted line end as a carriage return.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        self.editor.insert_str(if self.multiline { text } else { text.trim_matches('\n').replace('\n', " ") })
    }

    /// Draws a one-line field after a `sign` such as `/`, with a cursor if it is being `edited`.
    pub fn draw_after(&self, sign: &str, canvas: &mut Canvas, edited: bool, placeholder: &str) {
        canvas.line(0, vec![Span::styled(sign, canvas.theme.accent)]);
        let area = Rect {
            x: canvas.area.x + Self::AFTER_SIGN,
            width: canvas.area.width.saturating_sub(4),
            ..canvas.area
        };
        self.draw(&mut canvas.part(area, edited), placeholder);
    }

    /// Fills the canvas, with a cursor if it has the focus.
    pub fn draw(&self, canvas: &mut Canvas, placeholder: &str) {
        let width = canvas.width();
        if canvas.focused && !canvas.area.is_empty() {
            self.editor.render(canvas.area, canvas.buffer);
        } else if let Some(mask) = self.editor.mask_char() {
            canvas.put(0, 0, width, vec![Span::raw(self.text().chars().map(|_| mask).collect::<String>())]);
        } else {
            for (row, line) in self.editor.lines().iter().take(canvas.height()).enumerate() {
                canvas.put(row, 0, width, vec![Span::raw(text::escape(&text::truncate(line, width + 1)))]);
            }
        }
        if self.is_empty() {
            let after_cursor = usize::from(canvas.focused);
            canvas.put(0, after_cursor, width, vec![Span::styled(placeholder, canvas.theme.muted.italic())]);
        }
    }
}
