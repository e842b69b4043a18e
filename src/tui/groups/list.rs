//! Groups in order, worst first, with a selection that stays on its group as the order changes.

use std::ops::Range;
use std::sync::Arc;

use ratatui::text::Span;

use crate::engine::lag::{Board, GroupLag, Summary};
use crate::tui::widgets::{Canvas, ListCursor, Move};

pub struct Row {
    pub group: Arc<GroupLag>,
    pub summary: Summary,
}

#[derive(Default)]
pub struct GroupList {
    pub rows: Vec<Row>,
    pub cursor: ListCursor,
    /// Until the user chooses a group, the selection is on the worst.
    chosen: Option<Arc<str>>,
}

impl GroupList {
    /// Lists the groups that `summarise` has a summary for.
    pub fn fill(&mut self, board: &Board, summarise: impl Fn(&GroupLag) -> Option<Summary>) {
        let row = |group: &Arc<GroupLag>| Some(Row { summary: summarise(group)?, group: group.clone() });
        self.rows = board.groups.values().filter_map(row).collect();
        self.rows.sort_by_key(|row| row.summary.rank());
        let chosen = self.rows.iter().position(|row| Some(&row.group.name) == self.chosen.as_ref());
        let index = chosen.unwrap_or(0);
        // The rows above stay in view where there is room for them.
        self.cursor =
            ListCursor { index, above: self.cursor.above + index.saturating_sub(self.cursor.index) };
    }

    pub fn choose(&mut self, name: Option<Arc<str>>) {
        self.chosen = name;
    }

    pub fn apply(&mut self, movement: Move, height: usize) {
        self.cursor.apply(movement, self.rows.len(), height);
        self.hold();
    }

    /// Keeps the selection on the group that it is on.
    pub fn hold(&mut self) {
        self.chosen = self.selected().map(|group| group.name.clone());
    }

    pub fn selected(&self) -> Option<&GroupLag> {
        self.rows.get(self.cursor.index).map(|row| &*row.group)
    }

    pub fn visible(&self, height: usize) -> Range<usize> {
        self.cursor.visible(self.rows.len(), height)
    }

    pub fn names(&self, height: usize) -> impl Iterator<Item = Arc<str>> {
        self.rows[self.visible(height)].iter().map(|row| row.group.name.clone())
    }
}

/// Says why a list is empty. It never claims that there are no groups while some are unread.
pub fn draw_empty(canvas: &mut Canvas, board: &Board, none: &str, advice: &str) {
    let theme = canvas.theme;
    let mut unread = board.groups.values().filter(|group| group.partitions.is_empty());
    match board.failure.as_ref().or_else(|| unread.find_map(|group| group.failure.as_ref())) {
        _ if board.is_loading() || !canvas.online && !board.listed => canvas.loading("Loading groups…"),
        Some(failure) if board.groups.is_empty() => {
            canvas.message("Cannot list groups", theme.warning, &failure.message);
        }
        Some(_) => canvas.message(none, theme.muted, "Some could not be read"),
        None => canvas.message(none, theme.muted, advice),
    }
}

/// The title's note on a board that is not whole and current.
pub fn board_state(canvas: &Canvas, board: &Board) -> Option<Span<'static>> {
    let (read, awaited) = (board.groups.len(), board.awaited.len());
    if board.listed && board.failure.is_some() {
        Some(Span::styled("list incomplete", canvas.theme.warning))
    } else if read > 0 && awaited > 0 {
        Some(Span::styled(format!("loading {}%", read * 100 / (read + awaited)), canvas.theme.muted))
    } else {
        None
    }
}
