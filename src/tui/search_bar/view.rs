//! The bar's rows: the query, marks under it, a note, and the completions.

use std::borrow::Cow;

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use super::SearchBar;
use crate::query::{self, Kind, SyntaxError};
use crate::text;
use crate::tui::keys::{self, Action, Context};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, wrap_within};

const ADVICE: &str = "Text in a key, a value or a header; lower case matches any case.\n\
    Or tests: key = cust-42   .amount > 990   time >= -15m";

/// The column where the query starts.
const INDENT: usize = 3;

impl SearchBar {
    pub const HEIGHT: usize = 4;

    pub fn draw(&self, canvas: &mut Canvas) {
        let (theme, source) = (canvas.theme, self.text());
        let is_stale = source.trim() != self.running.trim();
        let state =
            is_stale.then(|| Span::styled("not run yet: the records below are from before", theme.muted));
        canvas.title(&text::escape(&self.title), state.into_iter().collect());
        let fault = self.fault(&source);
        self.draw_query(canvas, &source, fault);
        let (first_row, note, style) = match (fault, &self.problem, &self.error) {
            (Some(fault), ..) => (2, format!("✗ {}", fault.cause()), theme.bad),
            (_, Some(problem), _) => (1, format!("✗ {problem}"), theme.bad),
            (.., Some(error)) => (1, format!("… {}", error.cause()), theme.muted),
            _ => (1, reading(&source), theme.muted),
        };
        let lines = wrap_within(&note, canvas.width().saturating_sub(INDENT + 1), 2);
        let next_row = first_row + lines.len();
        for (row, line) in lines.into_iter().enumerate() {
            canvas.put(first_row + row, INDENT, canvas.width(), vec![Span::styled(line, style)]);
        }
        if next_row < Self::HEIGHT && canvas.focused {
            let offer =
                || vec![key(Action::SearchAsText, theme), Span::raw("searches for all of this as text")];
            let spans = if fault.is_some() { offer() } else { self.choices(canvas) };
            canvas.put(Self::HEIGHT - 1, INDENT, canvas.width().saturating_sub(INDENT + 1), spans);
        }
    }

    /// The byte of `source` from which it is shown in `room` cells.
    fn first_in_sight(&self, source: &str, room: usize) -> usize {
        let (cursor, mut used) = (self.field.cursor(), 0);
        let before = source[..cursor].grapheme_indices(true).rev().take_while(|(_, grapheme)| {
            used += text::width(&text::escape(grapheme)).max(1);
            used + 4 < room
        });
        before.last().map_or(cursor, |(at, _)| at)
    }

    /// Moves the cursor, or takes a completion.
    pub fn click(&mut self, at: Position, area: Rect) {
        let (source, width) = (self.text(), usize::from(area.width));
        let (row, column) = (usize::from(at.y - area.y), usize::from(at.x - area.x).saturating_sub(INDENT));
        if row == 0 {
            let hidden = &source[..self.first_in_sight(&source, width.saturating_sub(INDENT + 1))];
            let column = u16::try_from(text::width(hidden) + column).unwrap_or(u16::MAX);
            self.field.click(Position::new(column, 0), Position::ORIGIN);
            self.suggest();
        } else if row == Self::HEIGHT - 1 && self.fault(&source).is_none() {
            let mut end = key(Action::Next, &Theme::PLAIN).width();
            let is_under = |index: &usize| {
                let start = end;
                end += text::width(&self.choice(*index)) + 2;
                (start..end).contains(&column)
            };
            if let Some(index) = (self.first_choice(width)..self.completions.choices.len()).find(is_under) {
                self.take(index);
                self.suggest();
            }
        }
    }

    /// A query that is still being typed is not at fault for being unfinished.
    fn fault(&self, source: &str) -> Option<&SyntaxError> {
        let is_typing = self.field.cursor() == source.len() && !self.was_refused;
        self.error.as_ref().filter(|error| !(is_typing && error.is_unfinished(source)))
    }

    /// Draws as much of the query as fits around the cursor, with carets under a fault.
    fn draw_query(&self, canvas: &mut Canvas, source: &str, fault: Option<&SyntaxError>) {
        let (theme, cursor, selection) = (canvas.theme, self.field.cursor(), self.field.selection());
        let room = canvas.width().saturating_sub(INDENT + 1);
        let start = self.first_in_sight(source, room);
        let lexemes = query::lex(source);
        let (mut spans, mut carets) = (Vec::new(), String::new());
        let rest = source[start..].grapheme_indices(true).map(|(at, grapheme)| (start + at, grapheme));
        for (at, grapheme) in rest.chain([(source.len(), " ")]).take(room + 1) {
            let lexeme = lexemes.get(lexemes.partition_point(|lexeme| lexeme.span.end <= at));
            let mut style = lexeme
                .filter(|lexeme| lexeme.span.contains(&at))
                .map_or(theme.text, |lexeme| colour(lexeme.kind, theme));
            let is_at_fault = fault.is_some_and(|fault| fault.span.contains(&at) || fault.span.start == at);
            if is_at_fault {
                style = theme.bad;
            }
            if canvas.focused && ((at..at + grapheme.len()).contains(&cursor) || selection.contains(&at)) {
                style = style.reversed();
            }
            let span = Span::styled(text::escape(grapheme), style);
            carets.push_str(&if is_at_fault { "^" } else { " " }.repeat(span.width()));
            spans.push(span);
        }
        canvas.line(0, vec![Span::styled(if start > 0 { "/…" } else { "/" }, theme.accent)]);
        canvas.put(0, INDENT, room, spans);
        if fault.is_some_and(|fault| fault.span.start < start) {
            canvas.put(1, INDENT - 1, 1, vec![Span::styled("←", theme.bad)]);
        }
        canvas.put(1, INDENT, room, vec![Span::styled(carets.trim_end(), theme.bad)]);
    }

    fn choice(&self, at: usize) -> Cow<'_, str> {
        text::escape(self.completions.choices[at].trim_start())
    }

    /// The first completion to show, so that the chosen one is in sight.
    fn first_choice(&self, width: usize) -> usize {
        let (Some(chosen), mut room) = (self.chosen, width.saturating_sub(INDENT + 8)) else { return 0 };
        let fits = |&at: &usize| {
            room.checked_sub(text::width(&self.choice(at)) + 2).map(|left| room = left).is_some()
        };
        (0..=chosen).rev().take_while(fits).last().unwrap_or(chosen)
    }

    fn choices(&self, canvas: &Canvas) -> Vec<Span<'_>> {
        let (theme, choices) = (canvas.theme, &self.completions.choices);
        if choices.is_empty() {
            return Vec::new();
        }
        let mut spans = vec![key(Action::Next, theme)];
        for at in (self.first_choice(canvas.width())..choices.len()).take(canvas.width()) {
            let style = if self.chosen == Some(at) { theme.accent.reversed() } else { theme.text };
            spans.extend([Span::raw(" "), Span::styled(self.choice(at), style), Span::raw(" ")]);
        }
        spans
    }
}

fn key(action: Action, theme: &Theme) -> Span<'static> {
    Span::styled(keys::label_in(Context::SearchBar, action) + " ", theme.accent)
}

/// Without colour, a field is underlined, the language's own words are bold, and text is plain.
fn colour(kind: Kind, theme: &Theme) -> Style {
    match kind {
        Kind::Text => theme.string,
        Kind::Subject => theme.name.underlined(),
        Kind::Operand => theme.number,
        Kind::Operator | Kind::And | Kind::Or | Kind::Not | Kind::Has => theme.literal.bold(),
        Kind::Open | Kind::Close | Kind::Comma => theme.muted,
    }
}

/// How a valid query was read, in words.
fn reading(source: &str) -> String {
    let lexemes = query::lex(source);
    let list = |label, kind| {
        let words: Vec<_> = lexemes
            .iter()
            .filter(|lexeme| lexeme.kind == kind)
            .map(|lexeme| &source[lexeme.span.clone()])
            .collect();
        (!words.is_empty()).then(|| format!("{label} {}", words.join(", ")))
    };
    let parts: Vec<_> = [list("tests", Kind::Subject), list("looks for the text", Kind::Text)]
        .into_iter()
        .flatten()
        .collect();
    if parts.is_empty() { ADVICE.into() } else { parts.join(" · ") }
}
