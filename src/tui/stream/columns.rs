//! Fields that the user has made columns. Each belongs to the topic that it was chosen in.

use std::sync::Arc;

use ratatui::text::Span;

use super::Stream;
use crate::query::{Field, Row};
use crate::record::Record;
use crate::text;
use crate::tui::keys::{self, Action};
use crate::tui::request::Effects;
use crate::tui::widgets::{Canvas, Column};

const MOST_COLUMNS: usize = 8;
const WIDEST: usize = 38;

/// A column as it is drawn.
pub(super) struct FieldColumn {
    pub layout: Column,
    pub heading: Span<'static>,
    /// One for each record.
    pub cells: Vec<Span<'static>>,
}

impl Stream {
    /// Those of the open topics.
    pub(super) fn fields(&self) -> Vec<&Field> {
        let (open, mut fields) = (self.topics(), Vec::new());
        for (topic, field) in &self.columns {
            if open.contains(topic) && !fields.contains(&field) {
                fields.push(field);
            }
        }
        fields
    }

    pub fn switch_column(&mut self, topic: &Arc<str>, field: Field, effects: &mut Effects) {
        let (shown, remove) = (self.fields(), keys::label(Action::RemoveColumn));
        if shown.contains(&&field) {
            self.remove_column(&field, effects);
        } else if shown.len() >= MOST_COLUMNS {
            effects.hint(format!("{MOST_COLUMNS} columns are the most; {remove} removes the last"));
        } else {
            effects.hint(format!("Added the column {field}; {remove} removes it"));
            self.columns.push((topic.clone(), field));
        }
    }

    pub fn remove_last_column(&mut self, effects: &mut Effects) {
        match self.fields().pop().cloned() {
            Some(field) => self.remove_column(&field, effects),
            None => {
                effects.hint(format!("{} on a field of a record adds a column", keys::label(Action::Column)));
            }
        }
    }

    fn remove_column(&mut self, field: &Field, effects: &mut Effects) {
        let open = self.topics();
        self.columns.retain(|(topic, shown)| shown != field || !open.contains(topic));
        effects.hint(format!("Removed the column {field}"));
    }

    /// The columns for `records`, sharing `room` cells.
    pub(super) fn field_columns(
        &self,
        records: &[&Record],
        room: usize,
        canvas: &Canvas,
    ) -> Vec<FieldColumn> {
        let (theme, fields) = (canvas.theme, self.fields());
        let most = (room / fields.len().max(1)).clamp(4, WIDEST);
        let rows: Vec<_> =
            records.iter().map(|record| Row::new(&record.view(), &self.source.decoder)).collect();
        let cell = |words: &str, style| {
            let head = &words[..words.floor_char_boundary(most * text::MAX_BYTES_PER_CELL)];
            Span::styled(text::truncate(&text::escape(head), most).into_owned(), style)
        };
        let column = |field: &Field| {
            let values: Vec<_> = rows.iter().map(|row| field.value(row)).collect();
            let is_numeric = values.iter().flatten().all(crate::query::Value::is_number);
            let style = if is_numeric { theme.number } else { theme.string };
            let cells: Vec<_> = (values.iter().map(Option::as_ref))
                .map(|value| {
                    value.map_or(cell("–", theme.muted), |value| cell(&value.text(canvas.clock), style))
                })
                .collect();
            // The end of a long path says the most.
            let title = field.title();
            let ends = title.match_indices('.').map(|(dot, _)| &title[dot + 1..]);
            let fitting = std::iter::once(title).chain(ends).find(|end| text::width(end) <= most);
            let heading = cell(fitting.unwrap_or(title), theme.muted);
            let width = cells.iter().map(Span::width).fold(heading.width(), usize::max);
            let layout = if is_numeric { Column::right("", width) } else { Column::left("", width) };
            FieldColumn { layout, heading, cells }
        };
        fields.into_iter().map(column).collect()
    }
}
