//! The detail's title and its visible rows.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use super::document::{Document, Role, Row};
use super::{Detail, hits};
use crate::query::{self, Query};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, highlight};
use crate::{text, time};

/// How far beyond a row, in bytes, a hit that touches it is looked for.
const HIT_REACH: usize = 256;

impl Detail {
    /// What `query` matched is highlighted, unless the user is looking for something else.
    pub fn draw(&self, canvas: &mut Canvas, query: &Query) {
        let theme = canvas.theme;
        let (Some(record), Some((document, rows))) = (&self.record, self.laid_out(canvas.clock)) else {
            return canvas.title("Record", Vec::new());
        };
        let record = record.view();
        let headers = record.headers.count() as i64;
        let facts = [
            Some(document.format.clone()),
            record.value.map(|value| text::size(value.len() as u64)),
            (headers > 0).then(|| text::counted(headers, "header")),
        ];
        let facts = facts.into_iter().flatten().map(|fact| Span::styled(fact, theme.muted)).collect();
        canvas.title(&text::escape(&record.position().to_string()), facts);

        let tested = hits::places(document, &query.hits(&record, &self.decoder));
        let visible = self.cursor.visible(rows.len(), canvas.height());
        for (y, index) in visible.clone().enumerate() {
            let row = &rows[index];
            if canvas.focused && index == self.cursor.index {
                canvas.select(y);
            }
            let mut spans = self.spans(document, row, query, &tested, theme);
            if let Some(timestamp) = record.timestamp.filter(|_| row.line == 0) {
                spans.push(Span::styled(format!(" · {}", age(canvas.clock.now, timestamp)), theme.muted));
            }
            canvas.line(y, spans);
        }
        canvas.scrollbar(&visible, rows.len());
    }

    fn spans(
        &self,
        document: &Document,
        row: &Row,
        query: &Query,
        tested: &[Range<usize>],
        theme: &Theme,
    ) -> Vec<Span<'static>> {
        let (text, line) = (&document.text, &document.lines[row.line]);
        let start =
            text.floor_char_boundary(row.range.start.saturating_sub(HIT_REACH)).max(line.range().start);
        let around = &text[start..text.floor_char_boundary(row.range.end + HIT_REACH).min(line.end)];
        let hits: Vec<Range<usize>> = match &self.sought {
            Some(sought) => sought.find_iter(around).map(|hit| hit.range()).collect(),
            None if row.line == 0 => Vec::new(),
            None => query.highlights(around),
        };
        let found = hits.iter().map(|hit| start + hit.start..start + hit.end);
        let is_shown = |hit: &&Range<usize>| {
            self.sought.is_none() && hit.start < row.range.end && hit.end > row.range.start
        };
        let hits = query::merged(found.chain(tested.iter().filter(is_shown).cloned()).collect());
        let mut spans = vec![Span::raw(" ".repeat(row.indent))];
        for (part, role) in
            [line.label.clone(), line.value.clone(), (line.value.0.end..line.end, Role::Muted)]
        {
            let part = part.start.max(row.range.start)..part.end.min(row.range.end);
            spans.extend(highlight(text, part, style(role, theme), &hits, theme.hit));
        }
        if let Some(end) =
            line.closed_by.filter(|_| self.folded.contains(&row.line) && row.range.end == line.end)
        {
            let closing = &text[document.lines[end].range()];
            let lines = text::counted((end - row.line - 1) as i64, "line");
            spans.push(Span::styled(format!("…{closing} {lines}"), theme.muted));
        }
        spans
    }
}

fn style(role: Role, theme: &Theme) -> Style {
    match role {
        Role::Plain => theme.text,
        Role::Muted => theme.muted,
        Role::Name => theme.name,
        Role::String => theme.string,
        Role::Number => theme.number,
        Role::Literal => theme.literal,
        Role::Problem => theme.warning,
    }
}

/// Seconds are not counted, so that a quiet screen stays still.
fn age(now: i64, timestamp: i64) -> String {
    match now.saturating_sub(timestamp) {
        age @ 60_000.. => format!("{} ago", time::short_span(age)),
        age @ ..=-60_000 => format!("{} ahead", time::short_span(age.saturating_neg())),
        _ => "just now".into(),
    }
}
