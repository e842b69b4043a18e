//! Picks one item from a list that narrows as the user types, or several from a checklist.

use std::collections::BTreeSet;

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::config::clusters::Colour;
use crate::text;
use crate::tui::keys::Action;
use crate::tui::widgets::{Canvas, Field, ListCursor, Move, fuzzy, wrap};

const MOST_ROWS: usize = 13;

pub struct Item {
    pub label: String,
    /// Shown at the right, and not searched.
    pub note: String,
}

impl Item {
    pub fn new(label: impl Into<String>, note: impl Into<String>) -> Self {
        Self { label: label.into(), note: note.into() }
    }
}

pub struct Picker {
    title: String,
    /// Why the user is asked.
    explanation: String,
    items: Vec<Item>,
    /// `None` unless it is a checklist.
    marked: Option<BTreeSet<usize>>,
    /// For the first items.
    colours: Vec<Option<Colour>>,
    /// By item, if they have names. One that is typed in full puts its item first.
    names: Vec<&'static str>,
    filter: Field,
    shown: Vec<usize>,
    cursor: ListCursor,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: Vec<Item>) -> Self {
        let shown = (0..items.len()).collect();
        Self {
            title: title.into(),
            explanation: String::new(),
            items,
            marked: None,
            colours: Vec::new(),
            names: Vec::new(),
            filter: Field::default(),
            shown,
            cursor: ListCursor::default(),
        }
    }

    /// With nothing marked, it gives the selected item.
    pub fn checklist(title: impl Into<String>, items: Vec<Item>) -> Self {
        Self { marked: Some(BTreeSet::new()), ..Self::new(title, items) }
    }

    pub fn coloured(self, colours: Vec<Option<Colour>>) -> Self {
        Self { colours, ..self }
    }

    pub fn named(self, names: Vec<&'static str>) -> Self {
        Self { names, ..self }
    }

    /// For items that arrive while it is open.
    pub fn add(&mut self, items: impl IntoIterator<Item = Item>) {
        self.items.extend(items);
        self.edit(|_| true);
    }

    pub fn explained(self, explanation: String) -> Self {
        Self { explanation, ..self }
    }

    fn explanation(&self, width: usize) -> Vec<String> {
        wrap(&self.explanation, width)
    }

    pub(super) fn is_checklist(&self) -> bool {
        self.marked.is_some()
    }

    pub(super) fn height(&self, width: usize) -> usize {
        self.explanation(width).len() + 1 + self.shown.len().clamp(1, MOST_ROWS)
    }

    pub(super) fn act(&mut self, action: Action, area: Rect) -> Option<Vec<usize>> {
        let above = self.explanation(area.width.saturating_sub(2).into()).len() + 1;
        let height = usize::from(area.height).saturating_sub(above);
        let selected = *self.shown.get(self.cursor.index)?;
        match (action, &mut self.marked) {
            (Action::Move(Move::Click(row)), _) => {
                let row = row.checked_sub(above).filter(|row| *row < height.min(self.shown.len()))?;
                self.cursor.apply(Move::Click(row), self.shown.len(), height);
                return self.act(if self.is_checklist() { Action::Toggle } else { Action::Enter }, area);
            }
            (Action::Move(movement), _) => self.cursor.apply(movement, self.shown.len(), height),
            (Action::Toggle, Some(marked)) => *marked = &*marked ^ &BTreeSet::from([selected]),
            (Action::Enter, Some(marked)) if !marked.is_empty() => {
                return Some(marked.iter().copied().collect());
            }
            (Action::Enter, _) => return Some(vec![selected]),
            _ => {}
        }
        None
    }

    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if edit(&mut self.filter) {
            let labels: Vec<_> = self.items.iter().map(|item| &item.label).collect();
            let typed = self.filter.text();
            let named = self.names.iter().position(|name| *name == typed.trim());
            let others = fuzzy(&typed, &labels).into_iter().filter(|index| Some(*index) != named);
            self.shown = named.into_iter().chain(others).collect();
            self.cursor = ListCursor::default();
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        canvas.title(&text::escape(&self.title), Vec::new());
        let explanation = self.explanation(canvas.width().saturating_sub(2));
        let below = explanation.len().min(canvas.height())..canvas.height();
        for (row, line) in explanation.into_iter().enumerate() {
            canvas.line(row, vec![Span::styled(line, theme.warning)]);
        }
        let canvas = &mut canvas.rows(below);
        self.filter.draw_after("›", &mut canvas.rows(0..1), true, "type to narrow");
        let canvas = &mut canvas.rows(1..canvas.height());
        if self.shown.is_empty() {
            canvas.message("Nothing matches", theme.muted, "");
        }
        let visible = self.cursor.visible(self.shown.len(), canvas.height());
        for (row, index) in visible.clone().enumerate() {
            if index == self.cursor.index {
                canvas.select(row);
            }
            let item = &self.items[self.shown[index]];
            let mark = match &self.marked {
                Some(marked) if marked.contains(&self.shown[index]) => Span::styled("[x] ", theme.accent),
                Some(_) => Span::styled("[ ] ", theme.muted),
                None => Span::raw(" "),
            };
            // Those of named items are keys to press.
            let style = if self.names.is_empty() { theme.muted } else { theme.accent };
            let room = canvas.right(row, vec![Span::styled(text::escape(&item.note), style)]);
            let label = text::escape(&item.label);
            let spans = match self.colours.get(self.shown[index]) {
                Some(Some(colour)) => vec![Span::styled(format!(" {label} "), theme.badge(*colour))],
                _ => vec![mark, Span::raw(label)],
            };
            canvas.put(row, 1, room.saturating_sub(2), spans);
        }
        canvas.scrollbar(&visible, self.shown.len());
    }
}
