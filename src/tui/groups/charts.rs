//! A group's lag and rates over the time watched.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas as Plot, Line};

use super::cells;
use crate::engine::lag::{GroupLag, Moment};
use crate::tui::widgets::Canvas;
use crate::{text, time};

/// The cells left of the plot, for the scale.
const SCALE: u16 = 7;
/// The scale goes this far above the highest value, so that a level lag is not a wall.
const HEADROOM: f64 = 1.2;

struct Series {
    value: fn(&Moment) -> Option<f64>,
    style: Style,
    stroke: Stroke,
}

/// Series can be told apart without colour.
#[derive(Clone, Copy)]
enum Stroke {
    Area,
    Solid,
    Dotted,
}

pub fn draw_lag(canvas: &mut Canvas, group: &GroupLag) {
    let (theme, summary) = (canvas.theme, &group.summary);
    let late = summary.time_lag.filter(|ms| *ms > 0);
    let late = late.map(|_| format!("{} late", cells::age(late, summary.estimated, theme)));
    canvas.title("Lag", [cells::count(summary.lag, theme)].into_iter().chain(late.map(Span::raw)).collect());
    let style = cells::fill(summary.verdict, theme);
    let lag = Series { value: |moment| moment.lag.map(|lag| lag as f64), style, stroke: Stroke::Area };
    draw(canvas, &group.timeline.moments, &[lag]);
}

pub fn draw_rates(canvas: &mut Canvas, group: &GroupLag) {
    let (theme, rates) = (canvas.theme, group.summary.rates);
    let legend = |name, rate, style| Span::styled(format!("{name} {}/s", cells::rate(rate, theme)), style);
    let legends = [("⠒⠒ in", rates.produced, theme.literal), ("⠂⠂ out", rates.consumed, theme.accent)];
    canvas.title("Rates", legends.map(|(name, rate, style)| legend(name, rate, style)).into());
    let series = [
        Series { value: |moment| moment.rates.consumed, style: theme.accent, stroke: Stroke::Dotted },
        Series { value: |moment| moment.rates.produced, style: theme.literal, stroke: Stroke::Solid },
    ];
    draw(canvas, &group.timeline.moments, &series);
}

fn draw(canvas: &mut Canvas, moments: &[Moment], all: &[Series]) {
    let muted = |words| vec![Span::styled(words, canvas.theme.muted)];
    let highest = all.iter().flat_map(|series| moments.iter().filter_map(series.value)).reduce(f64::max);
    let ([first, .., last], Some(highest)) = (moments, highest) else {
        return canvas.message("Watching…", canvas.theme.muted, "");
    };
    let (top, rows) = ((highest * HEADROOM).ceil().max(1.0), canvas.height().saturating_sub(1));
    canvas.line(0, muted(format!("{:>5}", text::compact(top))));
    canvas.line(rows.saturating_sub(1), muted(format!("{:>5}", 0)));
    let watched = time::span(((last.at - first.at) / 1000).max(1) * 1000);
    canvas.put(rows, SCALE.into(), canvas.width(), muted(format!("{watched} ago")));
    canvas.right(rows, muted("now".into()));

    let width = canvas.area.width.saturating_sub(SCALE + 1);
    let area = Rect { x: canvas.area.x + SCALE, width, height: rows as u16, ..canvas.area };
    if area.is_empty() {
        return;
    }
    let last_dot = i64::from(width) * 2 - 1;
    let plot = Plot::default().marker(Marker::Braille).x_bounds([0.0, last_dot as f64]).y_bounds([0.0, top]);
    let plot = plot.paint(|context| {
        for series in all {
            let mut before = None;
            for dot in 0..=last_dot {
                let value = value_at(moments, first.at + (last.at - first.at) * dot / last_dot, series);
                if let Some(y) = value.filter(|_| !matches!(series.stroke, Stroke::Dotted) || dot % 2 == 0) {
                    let from = match series.stroke {
                        Stroke::Area => 0.0,
                        Stroke::Solid => before.unwrap_or(y),
                        Stroke::Dotted => y,
                    };
                    let colour = series.style.fg.unwrap_or_default();
                    context.draw(&Line::new(dot as f64, from, dot as f64, y, colour));
                }
                before = value;
            }
        }
    });
    plot.render(area, canvas.buffer);
}

/// On the straight line between the moments on either side, unless one of them is unknown.
fn value_at(moments: &[Moment], at: i64, series: &Series) -> Option<f64> {
    let next = moments.partition_point(|moment| moment.at < at).clamp(1, moments.len() - 1);
    let (from, to) = (&moments[next - 1], &moments[next]);
    let (start, end) = ((series.value)(from)?, (series.value)(to)?);
    Some(start + (end - start) * (at - from.at) as f64 / (to.at - from.at).max(1) as f64)
}
