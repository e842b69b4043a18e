//! How verdicts and figures look. Zero, none and unknown each look different.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::engine::lag::Verdict;
use crate::tui::theme::Theme;
use crate::{text, time};

/// The width of the longest [`verdict`].
pub const VERDICT_WIDTH: usize = 14;

pub fn style(verdict: Verdict, theme: &Theme) -> Style {
    match verdict {
        Verdict::CaughtUp | Verdict::KeepingUp => theme.good,
        Verdict::CatchingUp => theme.accent,
        Verdict::NoCommit => theme.muted,
        Verdict::Behind => theme.text,
        Verdict::FallingBehind | Verdict::Blocked | Verdict::Unknown => theme.warning,
        Verdict::Ahead | Verdict::Stopped | Verdict::Stalled => theme.bad,
    }
}

/// For bars and charts, where only trouble stands out.
pub fn fill(verdict: Verdict, theme: &Theme) -> Style {
    match verdict {
        Verdict::CaughtUp
        | Verdict::KeepingUp
        | Verdict::CatchingUp
        | Verdict::NoCommit
        | Verdict::Behind => theme.chart,
        _ => style(verdict, theme),
    }
}

/// A name after its verdict's symbol.
pub fn named(name: &str, verdict: Verdict, theme: &Theme) -> Vec<Span<'static>> {
    let symbol = match verdict {
        Verdict::CaughtUp | Verdict::KeepingUp => "✓ ",
        Verdict::CatchingUp => "▼ ",
        Verdict::NoCommit => "· ",
        Verdict::Behind => "• ",
        Verdict::FallingBehind => "▲ ",
        Verdict::Blocked => "‖ ",
        Verdict::Unknown => "? ",
        Verdict::Ahead => "! ",
        Verdict::Stopped => "○ ",
        Verdict::Stalled => "■ ",
    };
    vec![Span::styled(symbol, style(verdict, theme)), Span::raw(text::escape(name).into_owned())]
}

pub fn verdict(verdict: Verdict, eta: Option<i64>, stale: bool, theme: &Theme) -> Span<'static> {
    match eta {
        _ if stale => Span::styled("stale", theme.warning),
        Some(eta) => Span::styled(format!("done in ~{}", time::short_span(eta.max(1000))), theme.accent),
        None => Span::styled(verdict.label(), style(verdict, theme)),
    }
}

fn figure(value: Option<i64>, show: impl Fn(i64) -> String, theme: &Theme) -> Span<'static> {
    match value {
        None => Span::styled("–", theme.muted),
        Some(0) => Span::styled("0", theme.muted),
        Some(value) => Span::raw(show(value)),
    }
}

pub fn count(count: Option<i64>, theme: &Theme) -> Span<'static> {
    figure(count, text::grouped, theme)
}

pub fn age(ms: Option<i64>, estimated: bool, theme: &Theme) -> Span<'static> {
    figure(ms, |ms| if estimated { format!("~{}", time::short_span(ms)) } else { time::span(ms) }, theme)
}

/// A bar for `part` of `whole`, of which any part above zero shows.
pub fn bar(part: i64, whole: i64, width: usize) -> String {
    let halves = (part.max(0) as f64 / whole.max(1) as f64 * 2.0 * width as f64).ceil() as usize;
    "━".repeat(halves / 2) + &"╸".repeat(halves % 2)
}

pub fn rate(per_second: Option<f64>, theme: &Theme) -> Span<'static> {
    match per_second {
        Some(rate) if rate > 0.0 => Span::raw(text::compact(rate)),
        _ => count(per_second.map(|_| 0), theme),
    }
}

/// The width of a column that holds these counts whole.
pub fn count_width(counts: impl Iterator<Item = Option<i64>>, least: usize) -> usize {
    let (lowest, highest) =
        counts.flatten().fold((0, 0), |(low, high), count| (count.min(low), count.max(high)));
    text::grouped(lowest).len().max(text::grouped(highest).len()).max(least)
}

/// The width that is left for a table's optional columns.
pub struct Spare(pub usize);

impl Spare {
    /// `width` if a column of it still fits with its gap, or else 0.
    pub fn take(&mut self, width: usize) -> usize {
        if width == 0 || self.0 < width + 2 {
            return 0;
        }
        self.0 -= width + 2;
        width
    }
}
