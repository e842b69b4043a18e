//! A consumer group's place in the stream: what it has read, and what it reads next.

use std::sync::Arc;

use ratatui::text::Span;

use super::Stream;
use crate::record::{Position, Record};
use crate::text;
use crate::tui::theme::Theme;
use crate::tui::widgets::Canvas;

/// The first offset that a group has yet to read.
#[derive(Clone)]
pub struct Commit {
    pub group: Arc<str>,
    pub next: Position,
}

impl Stream {
    pub fn commit(&self) -> Option<&Commit> {
        self.commit.as_ref()
    }

    pub fn set_commit(&mut self, commit: Commit) {
        self.commit = Some(commit);
    }

    /// The word beside the record in the window's row `index`.
    pub(super) fn commit_mark(&self, index: usize, theme: &Theme) -> Option<Span<'static>> {
        let (next, record) = (&self.commit.as_ref()?.next, self.window.get(index)?);
        let is_read = |record: &Record| record.partition == next.partition && record.offset < next.offset;
        // The commit's own offset may hold a transaction marker, or have been compacted away.
        let before = index.checked_sub(1).and_then(|index| self.window.get(index));
        let follows_read = !self.is_search() && before.is_some_and(is_read);
        if is_read(record) {
            Some(Span::styled("read", theme.muted))
        } else {
            (record.partition == next.partition && (record.offset == next.offset || follows_read))
                .then(|| Span::styled("next", theme.warning.bold()))
        }
    }

    /// One row.
    pub(super) fn draw_commit(&self, canvas: &mut Canvas) {
        let Some(Commit { group, next }) = &self.commit else { return };
        let (group, offset) = (text::escape(group), text::grouped(next.offset));
        let words = format!("First uncommitted by {group}: offset {offset}");
        canvas.line(0, vec![Span::styled(words, canvas.theme.warning)]);
    }
}
