//! The settings of a topic or a broker: overrides apart from the rest, with a filter.

use ratatui::text::Span;

use super::Watched;
use crate::engine::Failure;
use crate::engine::admin::{Origin, Setting, readable};
use crate::text;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Column, Field, Filter, ListCursor, Move, Table};

#[derive(Default)]
pub struct Settings {
    all: Watched<Vec<Setting>>,
    rows: Vec<Row>,
    cursor: ListCursor,
    pub filter: Filter,
}

enum Row {
    Heading { of_overrides: bool },
    Setting(Setting),
}

impl Settings {
    pub fn selected(&self) -> Option<&Setting> {
        match self.rows.get(self.cursor.index)? {
            Row::Setting(setting) => Some(setting),
            Row::Heading { .. } => None,
        }
    }

    /// The cursor stays on its setting, even as that becomes an override.
    pub fn receive(&mut self, answer: Result<Vec<Setting>, Failure>) {
        self.all.receive(answer);
        self.refilter(true);
    }

    /// Another broker's are on their way. The filter and the cursor wait for them.
    pub(super) fn forget(&mut self) {
        self.all = Watched::default();
    }

    /// `edit` says whether it changed the text.
    pub fn edit_filter(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if edit(&mut self.filter.field) {
            self.refilter(false);
        }
    }

    /// Says whether there was one.
    pub(super) fn clear_filter(&mut self) -> bool {
        let had_one = self.filter.is_shown();
        self.filter = Filter::default();
        self.refilter(true);
        had_one
    }

    fn refilter(&mut self, keep_selected: bool) {
        let selected = self.selected().filter(|_| keep_selected).map(|setting| setting.name.clone());
        let filter = self.filter.text().to_lowercase();
        let is_wanted = |setting: &&Setting| {
            let whole =
                format!("{}={}", setting.name, setting.value.as_deref().unwrap_or_default()).to_lowercase();
            filter.split_whitespace().all(|word| whole.contains(word))
        };
        let wanted: Vec<_> = self.all.value.iter().flatten().filter(is_wanted).collect();
        self.rows.clear();
        for kind in wanted.chunk_by(|a, b| a.is_override == b.is_override) {
            self.rows.push(Row::Heading { of_overrides: kind[0].is_override });
            self.rows.extend(kind.iter().map(|&setting| Row::Setting(setting.clone())));
        }
        let place =
            |name: &str| self.rows.iter().position(|row| matches!(row, Row::Setting(it) if it.name == name));
        self.cursor = match place(selected.as_deref().unwrap_or(filter.trim())) {
            Some(index) => ListCursor { index, above: self.cursor.above.max(index.min(3)) },
            None => ListCursor { index: 1, above: 1 },
        };
    }

    /// Whether this row of the pane shows a setting.
    pub(super) fn has_row(&self, row: usize, height: usize) -> bool {
        let top = self.filter.height();
        let shown = &self.rows[self.cursor.visible(self.rows.len(), height.saturating_sub(top))];
        matches!(row.checked_sub(top).and_then(|row| shown.get(row)), Some(Row::Setting(_)))
    }

    pub(super) fn go(&mut self, movement: Move, height: usize) {
        let top = self.filter.height();
        let movement = match movement {
            Move::Click(row) if row < top => return self.filter.is_typing = true,
            Move::Click(row) => Move::Click(row - top),
            other => other,
        };
        let (len, height) = (self.rows.len(), height.saturating_sub(top));
        self.cursor.apply(movement, len, height);
        if self.selected().is_none() {
            let is_rising = movement == Move::Up && self.cursor.index > 0;
            self.cursor.apply(if is_rising { Move::Up } else { Move::Down }, len, height);
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, broker: Option<i32>) {
        let theme = canvas.theme;
        let name =
            broker.map_or_else(|| "Configuration".into(), |id| format!("Configuration of broker {id}"));
        let overrides = self.all.value.as_ref().map(|all| all.iter().filter(|it| it.is_override).count());
        let details =
            overrides.map(|count| Span::styled(text::counted(count as i64, "override"), theme.muted));
        if self.all.head(canvas, &name, details.into_iter().collect()).is_none() {
            return;
        }
        self.filter.draw(canvas, "part of a name or a value");
        let canvas = &mut canvas.rows(self.filter.height()..canvas.height());
        if self.rows.is_empty() {
            return canvas.message("No setting matches", theme.text, "");
        }
        let longest = self.all.value.iter().flatten().map(|setting| setting.name.len()).max().unwrap_or(0);
        let table =
            Table::new(canvas, [Column::left("", longest.min(canvas.width() * 3 / 5)), Column::fill("")]);
        let visible = self.cursor.visible(self.rows.len(), canvas.height());
        for (line, row) in self.rows[visible.clone()].iter().enumerate() {
            match row {
                Row::Heading { of_overrides } => {
                    let heading = if *of_overrides { "Overrides " } else { "Defaults " };
                    let rule = "─".repeat(canvas.width().saturating_sub(heading.len() + 2));
                    canvas.line(
                        line,
                        vec![Span::styled(heading, theme.muted), Span::styled(rule, theme.border)],
                    );
                }
                Row::Setting(setting) => {
                    if visible.start + line == self.cursor.index {
                        canvas.select(line);
                    }
                    let style = if setting.is_override { theme.accent } else { theme.text };
                    let name = vec![Span::styled(text::escape(&setting.name), style)];
                    table.row(canvas, line, [name, value(setting, table.fill, theme)]);
                }
            }
        }
        canvas.scrollbar(&visible, self.rows.len());
    }
}

/// In its readable form, followed by whichever notes fit in `width`.
fn value(setting: &Setting, width: usize, theme: &Theme) -> Vec<Span<'static>> {
    let shown =
        |value: &str| readable(&setting.name, value).unwrap_or_else(|| text::escape(value).into_owned());
    let mut spans = vec![match setting.value.as_deref() {
        None if setting.is_sensitive => Span::styled("hidden", theme.muted),
        None | Some("") => Span::styled("none", theme.muted),
        Some(value) => {
            Span::styled(shown(value), if setting.is_override { theme.strong } else { theme.text })
        }
    }];
    let exact = setting.value.clone().filter(|value| readable(&setting.name, value).is_some());
    let source = match setting.origin {
        Origin::Topic => setting.default.as_deref().map(|default| format!("default {}", shown(default))),
        Origin::Default => None,
        origin => Some(format!("from {}", origin.name())),
    };
    for note in exact.into_iter().chain(source) {
        if spans.iter().map(Span::width).sum::<usize>() + 3 + text::width(&note) <= width {
            spans.push(Span::styled(format!(" · {note}"), theme.muted));
        }
    }
    spans
}
