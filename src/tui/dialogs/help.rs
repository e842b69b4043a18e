//! The key table, with the keys that work here first.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::tui::keys::{self, Action, Binding, Context, Section};
use crate::tui::widgets::{Canvas, Move};

const COLUMN_WIDTH: usize = 68;
const KEYS_WIDTH: usize = 11;

pub struct Help {
    lines: Vec<Line>,
    top: usize,
}

enum Line {
    Heading(&'static str),
    Key(&'static Binding),
    Blank,
}

impl Help {
    pub(super) const WIDTH: u16 = 2 * COLUMN_WIDTH as u16 + 4;

    pub fn new(active: &[Context]) -> Self {
        let explains_itself = [Context::Checklist, Context::Confirm, Context::Help];
        let mut sections: Vec<&Section> =
            keys::sections().iter().filter(|section| !explains_itself.contains(&section.context)).collect();
        sections.sort_by_key(|section| {
            active.iter().position(|context| *context == section.context).unwrap_or(usize::MAX)
        });
        let lines = sections.into_iter().flat_map(|section| {
            [Line::Blank, Line::Heading(section.title)]
                .into_iter()
                .chain(section.bindings.iter().map(Line::Key))
        });
        Self { lines: lines.skip(1).collect(), top: 0 }
    }

    /// The rows that all the lines take, in as many columns as fit.
    pub(super) fn height(&self, width: usize) -> usize {
        self.lines.len().div_ceil((width / COLUMN_WIDTH).max(1))
    }

    pub(super) fn scroll(&mut self, movement: Move, area: Rect) {
        let rows = movement.rows(area.height as isize);
        let last = self.height(area.width.saturating_sub(2).into()).saturating_sub(area.height.into());
        self.top = self.top.saturating_add_signed(rows).min(last);
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let (theme, width) = (canvas.theme, canvas.width().saturating_sub(2));
        let height = self.height(width);
        let top = self.top.min(height.saturating_sub(canvas.height()));
        let more = (height > canvas.height()).then(|| {
            Span::styled(format!("{} for more", keys::label(Action::Move(Move::Down))), theme.muted)
        });
        canvas.title("Keys", more.into_iter().collect());
        for (column, lines) in self.lines.chunks(height).enumerate() {
            for (row, line) in lines.iter().skip(top).enumerate() {
                let spans = match line {
                    Line::Heading(title) => vec![Span::styled(*title, theme.strong)],
                    Line::Key(binding) => {
                        let keys: Vec<_> = binding.labels().into_iter().take(2).collect();
                        let keys = format!(" {:KEYS_WIDTH$} ", keys.join(" "));
                        vec![Span::styled(keys, theme.accent), Span::raw(binding.description)]
                    }
                    Line::Blank => continue,
                };
                let room = if height < self.lines.len() { COLUMN_WIDTH - 1 } else { width };
                canvas.put(row, 1 + column * COLUMN_WIDTH, room, spans);
            }
        }
        canvas.scrollbar(&(top..height.min(top + canvas.height())), height);
    }
}
