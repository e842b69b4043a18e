//! Small pieces of styled text.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use crate::text;
use crate::tui::theme::Theme;

/// Cuts spans to `width` cells, ending in `…` if anything is lost.
pub fn fit(mut spans: Vec<Span>, width: usize) -> Vec<Span> {
    if spans.iter().map(Span::width).sum::<usize>() <= width {
        return spans;
    }
    let mut room = width;
    for (index, span) in spans.iter_mut().enumerate() {
        if span.width() >= room {
            // The added cell forces the mark where the cut falls exactly between two spans.
            span.content = text::truncate(&format!("{} ", span.content), room).into_owned().into();
            spans.truncate(index + 1);
            break;
        }
        room -= span.width();
    }
    spans
}

/// Puts ` · ` between the parts.
pub fn dotted<'a>(parts: impl IntoIterator<Item = Span<'a>>, theme: &Theme) -> Vec<Span<'a>> {
    parts.into_iter().flat_map(|part| [Span::styled(" · ", theme.muted), part]).skip(1).collect()
}

/// The bytes `part` of `text` in `style`, with what lies in `hits` in `hit`. Hits are in order.
pub fn highlight(
    text: &str,
    part: Range<usize>,
    style: Style,
    hits: &[Range<usize>],
    hit: Style,
) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    let mut done = part.start;
    let mut push_until = |end: usize, style| {
        let end = text.floor_char_boundary(end.min(part.end));
        if end > done {
            spans.push(Span::styled(text[done..end].to_owned(), style));
            done = end;
        }
    };
    for range in hits {
        push_until(range.start, style);
        push_until(range.end, hit);
    }
    push_until(part.end, style);
    spans
}

/// The last `width` values as bars, scaled from zero to the highest, the newest at the right.
pub fn sparkline(values: &[f64], width: usize) -> String {
    // With taller ones, the rows of a list would merge into a slab.
    const BARS: [char; 5] = ['▁', '▂', '▃', '▄', '▅'];
    let values = &values[values.len().saturating_sub(width)..];
    let highest = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let bars: String = values.iter().map(|value| BARS[(value / highest * 4.0).ceil() as usize]).collect();
    format!("{bars:>width$}")
}

pub fn progress_bar(fraction: f64, width: usize, theme: &Theme) -> [Span<'static>; 2] {
    let done = (fraction.clamp(0.0, 1.0) * width as f64) as usize;
    [Span::styled("━".repeat(done), theme.accent), Span::styled("─".repeat(width - done), theme.border)]
}

/// Breaks prose into escaped lines of at most `width` cells, between words where it can.
pub fn wrap(prose: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in prose.lines() {
        let mut line = String::new();
        for word in text::escape(paragraph).split_inclusive(' ') {
            let whole = text::width(word.trim_end()) <= width;
            let pieces = if whole { vec![word] } else { word.graphemes(true).collect() };
            for piece in pieces {
                if !line.is_empty() && text::width(&line) + text::width(piece.trim_end()) > width {
                    lines.push(std::mem::take(&mut line).trim_end().to_owned());
                }
                line.push_str(piece);
            }
        }
        lines.push(line);
    }
    lines
}

/// As [`wrap`], in at most `rows` lines; the last is cut if the prose goes on.
pub fn wrap_within(prose: &str, width: usize, rows: usize) -> Vec<String> {
    let mut lines = wrap(prose, width);
    if lines.len() > rows {
        let rest = lines.split_off(rows.saturating_sub(1)).join(" ");
        lines.push(text::truncate(&rest, width).into_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_between_two_spans_is_marked() {
        let cut = |width| fit(vec!["ab".into(), "日本".into()], width).iter().map(Span::to_string).collect();
        let cuts: [String; 4] = [2, 4, 5, 6].map(cut);
        assert_eq!(cuts, ["a…", "ab…", "ab日…", "ab日本"]);
    }

    #[test]
    fn prose_wraps_between_words_and_within_long_ones() {
        assert_eq!(wrap("no such topic\nabcdefghij", 7), ["no such", "topic", "abcdefg", "hij"]);
    }

    #[test]
    fn only_zero_gets_the_lowest_bar() {
        assert_eq!(sparkline(&[0.0, 0.1, 50.0, 100.0], 5), " ▁▂▃▅");
        assert_eq!(sparkline(&[9.0, 0.0, 0.0], 2), "▁▁");
    }
}
