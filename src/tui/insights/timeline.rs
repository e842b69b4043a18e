//! The timeline's bars, and the stretch of them that is selected.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::Insights;
use crate::engine::stats::Chart;
use crate::text::{self, counted};
use crate::time::{self, Clock};
use crate::tui::widgets::{Canvas, Move};

/// The cells left of the bars, for the scale.
const SCALE: usize = 6;
const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const WIDEST_BAR: usize = 8;
const PAGE: isize = 10;

/// Held as times, since the bars change as the scan goes on.
#[derive(Default)]
pub struct Selection {
    /// `None` is the newest bar.
    cursor: Option<i64>,
    /// The other end of a stretch.
    anchor: Option<i64>,
}

fn index_of(time: Option<i64>, chart: &Chart) -> usize {
    let passed = chart.bars.partition_point(|bar| time.is_none_or(|time| bar.first <= time));
    passed.saturating_sub(1)
}

impl Selection {
    pub fn range(&self, chart: &Chart) -> Range<usize> {
        let [cursor, anchor] = [self.cursor, self.anchor.or(self.cursor)].map(|time| index_of(time, chart));
        cursor.min(anchor)..chart.bars.len().min(cursor.max(anchor) + 1)
    }

    pub fn go(&mut self, movement: Move, chart: &Chart) {
        let index = match movement {
            Move::Up | Move::Down => return,
            Move::Click(index) => index,
            _ => index_of(self.cursor, chart).saturating_add_signed(movement.rows(PAGE)),
        };
        self.cursor = chart.bars.get(index).or(chart.bars.last()).map(|bar| bar.first);
    }

    pub fn switch_anchor(&mut self, chart: &Chart) {
        if !self.drop_anchor() {
            self.anchor = chart.bars.get(index_of(self.cursor, chart)).map(|bar| bar.first);
        }
    }

    /// Says whether there was one.
    pub fn drop_anchor(&mut self) -> bool {
        self.anchor.take().is_some()
    }
}

fn room(area: Rect) -> usize {
    usize::from(area.width).saturating_sub(SCALE + 1)
}

/// Where a bar starts. The bars share out the whole width, so some are a cell wider than others.
fn bar_column(index: usize, area: Rect, chart: &Chart) -> usize {
    let bars = chart.bars.len().max(1);
    SCALE + index * room(area).min(bars * WIDEST_BAR) / bars
}

pub fn bar_at(at: Position, area: Rect, chart: &Chart) -> usize {
    (1..chart.bars.len())
        .take_while(|&index| bar_column(index, area, chart) <= (at.x - area.x).into())
        .count()
}

/// A time with no more digits than bars of `step` need, and no date if it is that of `beside`.
fn label(ms: i64, step: i64, beside: i64, clock: &Clock) -> String {
    let (full, other) = (clock.date_time(ms), clock.date_time(beside));
    let Some((date, time)) = full.split_once(' ') else { return full };
    let digits = match step {
        ..1000 => time.len(),
        1000..60_000 => "00:00:00".len(),
        _ => "00:00".len(),
    };
    let time = &time[..digits];
    if other.starts_with(date) { time.into() } else { format!("{date} {time}") }
}

impl Insights {
    pub(super) fn chart(&self, area: Rect) -> Chart {
        self.stats.timeline.chart(room(area))
    }

    pub(super) fn draw_timeline(&self, canvas: &mut Canvas) {
        let (theme, clock, chart) = (canvas.theme, canvas.clock, self.chart(canvas.area));
        let (selected, untimed) = (self.selection.range(&chart), self.stats.timeline.untimed);
        let chosen = &chart.bars[selected.clone()];
        let (Some(first), Some(last)) = (chosen.first(), chosen.last()) else {
            canvas.title("Timeline", Vec::new());
            return canvas.message("No record has a timestamp", theme.muted, "");
        };
        let from = label(first.first, chart.step, clock.now, clock);
        let to = label(last.last.saturating_add(1), chart.step, first.first, clock);
        let count = counted(chosen.iter().map(|bar| bar.count).sum::<u64>() as i64, "record");
        let mut details = vec![Span::raw(format!("{count} in {from} – {to}"))];
        details.extend(self.selection.anchor.map(|_| Span::styled("selecting", theme.accent)));
        details.push(Span::styled(format!("{} a bar", time::span(chart.step)), theme.muted));
        let without = format!("{} with no time", text::grouped(untimed as i64));
        details.extend((untimed > 0).then(|| Span::styled(without, theme.muted)));
        canvas.title("Timeline", details);

        let (rows, area) = (canvas.height().saturating_sub(2).max(1), canvas.area);
        let edge = |index| bar_column(index, area, &chart);
        let gap = usize::from(edge(1) - edge(0) > 2);
        let to_scale: Vec<_> = chart.bars.iter().filter(|bar| !bar.is_outlier).collect();
        let most = to_scale.iter().map(|bar| bar.count).fold(1, u64::max);
        canvas.line(0, vec![Span::styled(format!("{:>4}", text::compact(most as f64)), theme.muted)]);
        for (index, bar) in chart.bars.iter().enumerate() {
            let (column, is_selected) = (edge(index), selected.contains(&index));
            let width = edge(index + 1) - column;
            let style = match () {
                () if is_selected => theme.accent,
                () if bar.is_outlier => theme.warning,
                () => theme.chart,
            };
            let (eighths, filled) = ((bar.count * rows as u64 * 8).div_ceil(most) as usize, width - gap);
            for row in 0..rows {
                let block = EIGHTHS[eighths.saturating_sub((rows - 1 - row) * 8).min(8)];
                canvas.put(row, column, width, vec![Span::styled(block.repeat(filled), style)]);
            }
            let axis = match () {
                () if is_selected => Span::styled("▲".repeat(filled), theme.accent),
                () if bar.is_outlier => Span::styled(if index == 0 { "«" } else { "»" }, style),
                () => Span::styled("─".repeat(width), theme.border),
            };
            canvas.put(rows, column, width, vec![axis]);
        }
        if let (Some(first), Some(last)) = (to_scale.first(), to_scale.last()) {
            let from = label(first.first, chart.step, clock.now, clock);
            let to = label(last.last.saturating_add(1), chart.step, first.first, clock);
            let column = edge(chart.bars.len()).saturating_sub(to.len()).max(SCALE + from.len() + 2);
            for (column, time) in [(SCALE, from), (column, to)] {
                canvas.put(rows + 1, column, time.len(), vec![Span::styled(time, theme.muted)]);
            }
        }
    }
}
