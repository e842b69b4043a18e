//! The columns of the list of all groups.

use ratatui::text::Span;

use super::cells;
use crate::engine::lag::{Board, GroupLag, Timeline};
use crate::text;
use crate::tui::widgets::{Canvas, Column, Table, sparkline};

fn trend_width(canvas: &Canvas) -> usize {
    if canvas.width() < 110 { 8 } else { Timeline::RECENT }
}

/// The widest cells of the whole board, so that typing a filter moves no column.
#[derive(Clone, Copy, Default)]
pub struct Widths {
    name: usize,
    lag: usize,
}

impl Widths {
    pub fn of(board: &Board) -> Self {
        Self {
            name: board.groups.keys().map(|name| text::width(&text::escape(name)) + 2).fold(12, usize::max),
            lag: cells::count_width(board.groups.values().map(|group| group.summary.lag), 6),
        }
    }
}

/// Names get the width first, then the rates, the trend, the members and the topics.
pub fn table(canvas: &Canvas, Widths { name, lag }: Widths) -> Table {
    let name = name.min(canvas.width() * 2 / 5);
    let mut spare = cells::Spare(canvas.width().saturating_sub(8 + name + cells::VERDICT_WIDTH + lag + 7));
    let (rates, trend) = (spare.take(11) > 0, spare.take(trend_width(canvas)));
    let (members, topics) = (spare.take(7), spare.take(8) > 0);
    let columns = [
        if topics { Column::left("  Group", name) } else { Column::fill("  Group") },
        Column::left("Verdict", cells::VERDICT_WIDTH),
        Column::right("Lag", lag),
        Column::left("", trend),
        Column::right("Time", 7),
        Column::right("In/s", if rates { 4 } else { 0 }),
        Column::right("Out/s", if rates { 5 } else { 0 }),
        Column::right("Members", members),
        if topics { Column::fill("Topics") } else { Column::left("Topics", 0) },
    ];
    Table::new(canvas, columns)
}

pub fn draw_row(canvas: &mut Canvas, table: &Table, line: usize, group: &GroupLag) {
    let (theme, summary) = (canvas.theme, &group.summary);
    let lags: Vec<_> = group.timeline.moments.iter().filter_map(|moment| Some(moment.lag? as f64)).collect();
    let topics: Vec<_> = group.topics().collect();
    let cells = [
        if group.is_denied() {
            Span::styled(group.verdict_label(), theme.bad)
        } else {
            cells::verdict(summary.verdict, summary.eta, summary.stale, theme)
        },
        cells::count(summary.lag, theme),
        Span::styled(sparkline(&lags, trend_width(canvas)), cells::fill(summary.verdict, theme)),
        cells::age(summary.time_lag, summary.estimated, theme),
        cells::rate(summary.rates.produced, theme),
        cells::rate(summary.rates.consumed, theme),
        cells::count(group.members().map(|members| members.len() as i64), theme),
        Span::styled(text::escape(&topics.join(", ")).into_owned(), theme.muted),
    ];
    let name = cells::named(&group.name, summary.verdict, theme);
    table.row(canvas, line, [name].into_iter().chain(cells.map(|cell| vec![cell])));
}
