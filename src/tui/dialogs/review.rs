//! Stands between the user and a change to the cluster: a table of what will change, a question,
//! and then the outcome. Pasted text never answers it.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Answer;
use crate::text;
use crate::tui::keys::{Action, Context};
use crate::tui::widgets::{Canvas, Column, Field, ListCursor, Move, Table, wrap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Nothing has been written, and the work can be cancelled.
    Waiting,
    /// The only stage that can answer yes.
    Asking,
    /// The dialog cannot be closed, so that the outcome is seen.
    Writing,
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Question,
    Good,
    Warning,
    Bad,
}

#[derive(Default)]
struct Changes {
    headings: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

pub struct Review {
    title: String,
    stage: Stage,
    changes: Changes,
    remarks: Vec<(Tone, String)>,
    scroll: ListCursor,
    /// A name that stands in for yes, and what has been typed of it.
    required: Option<Box<(String, Field)>>,
}

impl Review {
    pub const WIDTH: u16 = 76;

    pub fn new(title: impl Into<String>, stage: Stage) -> Self {
        Self {
            title: title.into(),
            stage,
            changes: Changes::default(),
            remarks: Vec::new(),
            scroll: ListCursor::default(),
            required: None,
        }
    }

    /// The first column names the thing changed, and the others are aligned right.
    #[must_use]
    pub fn with_table(self, headings: &[&'static str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { changes: Changes { headings: headings.into(), rows: rows.into_iter().collect() }, ..self }
    }

    /// Adds a paragraph below the table. A question stands apart.
    #[must_use]
    pub fn say(mut self, tone: Tone, remark: impl Into<String>) -> Self {
        if tone == Tone::Question && !self.remarks.is_empty() {
            self.remarks.push((Tone::Plain, " ".into()));
        }
        self.remarks.push((tone, remark.into()));
        self
    }

    /// Takes only `name`, typed and entered, for yes.
    #[must_use]
    pub fn requiring(self, name: &str) -> Self {
        Self { required: Some(Box::new((name.into(), Field::default()))), ..self }
    }

    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if let Some((_, typed)) = self.required.as_deref_mut() {
            edit(typed);
        }
    }

    pub(super) fn is_satisfied(&self) -> bool {
        self.required.as_deref().is_none_or(|(name, typed)| typed.text().trim() == name)
    }

    pub(super) fn contexts(&self) -> &'static [Context] {
        match self.stage {
            Stage::Waiting => &[Context::Waiting, Context::Lists],
            Stage::Asking if self.required.is_some() => &[Context::Typing],
            Stage::Asking => &[Context::Confirm, Context::Lists],
            Stage::Writing => &[Context::Lists],
            Stage::Finished => &[Context::Outcome, Context::Lists],
        }
    }

    fn lines(&self, width: usize) -> Vec<(Tone, String)> {
        let lines = |(tone, remark): &(Tone, String)| {
            wrap(remark, width).into_iter().map(|line| (*tone, line)).collect::<Vec<_>>()
        };
        // The field has an empty line kept for it.
        let field = self.required.iter().map(|_| (Tone::Plain, String::new()));
        self.remarks.iter().flat_map(lines).chain(field).collect()
    }

    pub(super) fn height(&self, width: usize) -> usize {
        let table = if self.changes.rows.is_empty() { 0 } else { self.changes.rows.len() + 2 };
        table + self.lines(width).len() + 2
    }

    /// The table gives way to the remarks, and scrolls.
    fn rows_in_sight(&self, area: Rect) -> usize {
        let remarks = self.lines(area.width.saturating_sub(2).into()).len();
        usize::from(area.height).saturating_sub(remarks + 4).min(self.changes.rows.len())
    }

    pub(super) fn act(&mut self, action: Action, area: Rect) -> Option<Answer> {
        match (action, self.stage) {
            (Action::Enter, Stage::Asking) if self.is_satisfied() => return Some(Answer::Yes),
            (Action::Back, stage) if stage != Stage::Writing => return Some(Answer::Dismissed),
            (Action::Move(movement), _) if !matches!(movement, Move::Click(_)) => {
                let height = self.rows_in_sight(area);
                // With no selection to show, the cursor is the top row.
                self.scroll.apply(movement, self.changes.rows.len() - height + 1, height);
                self.scroll.above = 0;
            }
            _ => {}
        }
        None
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let (shown, all) = (self.rows_in_sight(canvas.area), self.changes.rows.len());
        let more = (shown < all).then(|| Span::styled(format!("{shown} of {all} rows"), theme.warning));
        canvas.title(&text::escape(&self.title), more.into_iter().collect());
        if shown > 0 {
            self.draw_table(&mut canvas.rows(0..shown + 1));
        }
        let top = if shown > 0 { shown + 2 } else { 0 };
        let lines = self.lines(canvas.width().saturating_sub(2));
        // The question comes last, and is never what is lost.
        let lost = (top + lines.len() + 1).saturating_sub(canvas.height());
        let field_row = (top + lines.len()).saturating_sub(lost + 1);
        for (row, (tone, line)) in (top..).zip(lines.into_iter().skip(lost)) {
            let style = match tone {
                Tone::Plain => theme.text,
                Tone::Question => theme.strong,
                Tone::Good => theme.good,
                Tone::Warning => theme.warning,
                Tone::Bad => theme.bad,
            };
            canvas.line(row, vec![Span::styled(line, style)]);
        }
        if let Some((_, typed)) = self.required.as_deref() {
            typed.draw_after("›", &mut canvas.rows(field_row..field_row + 1), true, "");
        }
    }

    fn draw_table(&self, canvas: &mut Canvas) {
        let Changes { headings, rows } = &self.changes;
        let column = |(index, heading): (usize, &&'static str)| {
            let width = rows.iter().map(|row| text::width(&row[index])).fold(heading.len(), usize::max);
            if index == 0 { Column::fill(heading) } else { Column::right(heading, width + 1) }
        };
        let table = Table::new(canvas, headings.iter().enumerate().map(column).collect::<Vec<_>>());
        table.headings(canvas, 0);
        let visible = self.scroll.visible(rows.len(), canvas.height() - 1);
        for (line, row) in (1..).zip(&rows[visible.clone()]) {
            let mut cells: Vec<_> = row.iter().map(|cell| text::escape(cell).into_owned()).collect();
            cells[0] = keeping_the_end(&cells[0], table.fill);
            table.row(canvas, line, cells.into_iter().map(|cell| vec![Span::raw(cell)]));
        }
        canvas.rows(1..canvas.height()).scrollbar(&visible, rows.len());
    }
}

/// Long names differ at their ends, as partitions do, so it is the middle that gets cut.
fn keeping_the_end(name: &str, width: usize) -> String {
    let (start, end) = name.split_at(name.floor_char_boundary(name.len().saturating_sub(width / 3)));
    format!("{}{end}", text::truncate(start, width.saturating_sub(text::width(end))))
}
