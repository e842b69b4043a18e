//! A schema's text as coloured rows of a given width.

use std::sync::LazyLock;

use ratatui::style::Style;
use ratatui::text::Span;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use crate::json::{self, Token};
use crate::text;
use crate::tui::theme::Theme;

/// Laying out more would hold up the screen.
const MOST_ROWS: usize = 20_000;

type Ink = fn(&Theme) -> Style;

/// Its groups are in the order of [`PROTO_INKS`].
static PROTO_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "syntax|edition|package|import|option|message|enum|oneof|repeated|optional|required|\
        map|reserved|service|rpc|returns|extend";
    Regex::new(&format!(r#"(//.*)|("[^"]*")|(\b\d+\b)|([\w.]+\s*=)|\b({keywords})\b"#)).expect("a pattern")
});
const PROTO_INKS: [Ink; 5] = [
    |theme| theme.muted,
    |theme| theme.string,
    |theme| theme.number,
    |theme| theme.name,
    |theme| theme.literal,
];

#[derive(Default)]
pub struct Listing {
    rows: Vec<Vec<(String, Ink)>>,
    width: usize,
    /// The cells taken in the last row.
    used: usize,
}

impl Listing {
    /// The schema, then each reference under its name.
    pub fn new(schema: &str, references: &[(String, String)], width: usize) -> Self {
        let mut listing = Self { width, ..Self::default() };
        listing.schema(schema);
        for (name, schema) in references.iter().rev() {
            listing.start_row(0);
            listing.start_row(0);
            listing.push("Reference ", |theme| theme.muted);
            listing.push(name, |theme| theme.strong);
            listing.schema(schema);
        }
        if listing.rows.len() > MOST_ROWS {
            listing.rows[MOST_ROWS] = vec![("… The rest is not shown.".into(), |theme| theme.warning)];
        }
        listing
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn spans(&self, row: usize, theme: &Theme) -> Vec<Span<'_>> {
        self.rows[row].iter().map(|(text, ink)| Span::styled(text, ink(theme))).collect()
    }

    fn schema(&mut self, schema: &str) {
        if json::is_json(schema.as_bytes()) { self.json(schema) } else { self.proto(schema) }
    }

    fn start_row(&mut self, indent: usize) {
        self.used = indent.min(self.width / 2);
        if self.rows.len() <= MOST_ROWS {
            self.rows.push(vec![(" ".repeat(self.used), |theme| theme.text)]);
        }
    }

    /// Goes on in the next row, between words where it can.
    fn push(&mut self, words: &str, ink: Ink) {
        for word in text::escape(words).split_inclusive(' ') {
            let is_long = text::width(word) > self.width / 2;
            for piece in if is_long { word.graphemes(true).collect() } else { vec![word] } {
                if self.used + text::width(piece.trim_end()) > self.width {
                    self.start_row(self.width / 8);
                }
                self.used += text::width(piece);
                let has_room = self.rows.len() <= MOST_ROWS;
                let Some(row) = self.rows.last_mut().filter(|_| has_room) else { return };
                row.push((piece.into(), ink));
            }
        }
    }

    /// An object or array stays on one row if it fits there, as most fields do.
    fn json(&mut self, schema: &str) {
        let tokens: Vec<_> = json::tokens(schema).collect();
        let (mut extents, mut open, mut cells) = (vec![0; tokens.len()], Vec::new(), 0);
        for (index, &(token, text)) in tokens.iter().enumerate() {
            open.extend((token == Token::Open).then_some((index, cells)));
            cells += text::width(text) + usize::from(matches!(token, Token::Comma | Token::Colon));
            if let Some((opener, start)) = open.pop_if(|_| token == Token::Close) {
                extents[opener] = cells - start;
            }
        }
        // For each one that is open, whether it is spread over rows.
        let mut spread = Vec::new();
        self.start_row(0);
        for ((token, text), extent) in tokens.into_iter().zip(extents) {
            if token == Token::Close && spread.pop() == Some(true) {
                self.start_row(spread.len() * 2);
            }
            spread.extend((token == Token::Open).then_some(extent > 2 && self.used + extent >= self.width));
            self.push(
                text,
                match token {
                    Token::Key => |theme| theme.name,
                    Token::String => |theme| theme.string,
                    Token::Number => |theme| theme.number,
                    Token::Literal => |theme| theme.literal,
                    _ => |theme| theme.muted,
                },
            );
            match token {
                Token::Open | Token::Comma if spread.last() == Some(&true) => {
                    self.start_row(spread.len() * 2);
                }
                Token::Comma | Token::Colon => self.push(" ", |theme| theme.text),
                _ => {}
            }
        }
    }

    fn proto(&mut self, schema: &str) {
        for line in schema.trim_end().lines().take(MOST_ROWS + 1) {
            self.start_row(0);
            let (line, mut done) = (line.replace('\t', "  "), 0);
            for groups in PROTO_WORD.captures_iter(&line) {
                for (word, ink) in groups.iter().skip(1).zip(PROTO_INKS) {
                    let Some(word) = word else { continue };
                    self.push(&line[done..word.start()], |theme| theme.text);
                    self.push(word.as_str(), ink);
                    done = word.end();
                }
            }
            self.push(&line[done..], |theme| theme.text);
        }
    }
}
