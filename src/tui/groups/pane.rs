//! The compact list of the groups that read the topics on show.

use std::collections::BTreeSet;
use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::cells;
use super::list::{GroupList, board_state, draw_empty};
use crate::engine::lag::{Board, Summary, Verdict};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Move};
use crate::{text, time};

/// A name is cut to no less than this to make room for figures.
const NAME_WIDTH: usize = 12;

#[derive(Default)]
pub struct GroupsPane {
    board: Board,
    topics: Vec<Arc<str>>,
    list: GroupList,
}

impl GroupsPane {
    pub fn update(&mut self, board: Board) {
        self.board = board;
        self.refill();
    }

    pub fn show_topics(&mut self, topics: &[Arc<str>]) {
        if self.topics != topics {
            self.topics = topics.to_vec();
            self.list = GroupList::default();
            self.refill();
        }
    }

    fn refill(&mut self) {
        self.list.fill(&self.board, |group| group.summary_on(&self.topics));
    }

    /// How many rows it has to show.
    pub fn rows(&self) -> usize {
        self.list.rows.len()
    }

    pub fn selected(&self) -> Option<Arc<str>> {
        self.list.selected().map(|group| group.name.clone())
    }

    pub fn apply(&mut self, movement: Move, area: Rect) {
        self.list.apply(movement, area.height.into());
    }

    pub fn on_screen(&self, area: Rect) -> BTreeSet<Arc<str>> {
        self.list.names(area.height.into()).collect()
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let title = match &self.topics[..] {
            [] => "Groups".to_owned(),
            [topic] => format!("Groups on {}", text::escape(topic)),
            topics => format!("Groups on {} topics", topics.len()),
        };
        canvas.title(&title, board_state(canvas, &self.board).into_iter().collect());
        if self.list.rows.is_empty() {
            if !self.topics.is_empty() {
                draw_empty(canvas, &self.board, "No group reads it", "");
            }
            return;
        }
        let visible = self.list.visible(canvas.height());
        for (line, index) in visible.clone().enumerate() {
            let row = &self.list.rows[index];
            if canvas.focused && index == self.list.cursor.index {
                canvas.select(line);
            }
            let name = cells::named(&row.group.name, row.summary.verdict, canvas.theme);
            let room = canvas.width().saturating_sub(5 + name[1].width().min(NAME_WIDTH));
            let left = canvas.right(line, status(&row.summary, room, canvas.theme));
            canvas.put(line, 1, left.saturating_sub(2), name);
        }
        canvas.scrollbar(&visible, self.list.rows.len());
    }
}

/// The verdict, then the lag in records and in time, for as long as they fit in `room`.
fn status(summary: &Summary, room: usize, theme: &Theme) -> Vec<Span<'static>> {
    let mut spans = vec![cells::verdict(summary.verdict, summary.eta, summary.stale, theme)];
    if summary.verdict == Verdict::FallingBehind && !summary.stale && room < cells::VERDICT_WIDTH {
        // Its symbol still tells it from plain `behind`.
        spans[0].content = "behind".into();
    }
    let behind = |figure: &i64| *figure > 0 && summary.verdict != Verdict::CaughtUp;
    let lag = summary.lag.filter(behind).map(|lag| text::compact(lag as f64));
    let age = summary.time_lag.filter(behind).map(|age| time::short_span(age.max(1000)));
    // Where nothing moves, how long matters more than how many.
    let figures = if summary.verdict >= Verdict::Stopped { [age, lag] } else { [lag, age] };
    for figure in figures.into_iter().flatten() {
        let (gap, style) = if spans.len() == 1 { (" ", theme.text) } else { (" · ", theme.muted) };
        let figure = format!("{gap}{figure}");
        if spans.iter().map(Span::width).sum::<usize>() + text::width(&figure) <= room {
            spans.push(Span::styled(figure, style));
        }
    }
    spans
}
