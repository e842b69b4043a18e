//! A record laid out as lines, once, and those lines as the rows of a pane.

use std::collections::BTreeSet;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::codec::{self, Body, Decoded, Decoder, Part};
use crate::json::{self, Token};
use crate::record::RecordRef;
use crate::text;
use crate::time::Clock;

/// Laying out more than this would hold up the screen.
const MOST_TEXT: usize = 2 << 20;

/// More headers than this, as on a dead letter, would push the value out of sight. They follow it
/// instead, unless the record is so long that they would be hard to reach.
const FEW_HEADERS: usize = 3;
const SHORT_RECORD: usize = 32 << 10;

const LABEL_WIDTH: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Muted,
    Name,
    String,
    Number,
    Literal,
    Problem,
}

/// The part of the record that a line shows.
#[derive(Clone, Copy)]
pub enum Origin {
    Key,
    Header(usize),
    /// The JSON value that starts with the token of this number.
    Token(usize),
}

/// A label, such as a field's name, and then a value. The ranges are in the document's text.
pub struct Line {
    pub depth: usize,
    pub label: (Range<usize>, Role),
    pub value: (Range<usize>, Role),
    /// Past the value lies only a comma.
    pub end: usize,
    /// The line that closes the object or array which this one opens.
    pub closed_by: Option<usize>,
    pub origin: Option<Origin>,
}

impl Line {
    pub fn range(&self) -> Range<usize> {
        self.label.0.start..self.end
    }
}

/// As much of a line as fits across the pane.
pub struct Row {
    pub line: usize,
    pub indent: usize,
    pub range: Range<usize>,
}

#[derive(Default)]
pub struct Document {
    /// Escaped, with a line end after each line.
    pub text: String,
    pub lines: Vec<Line>,
    /// The value's, with the id of its schema.
    pub format: String,
    /// The key or the value did not decode.
    pub has_problem: bool,
}

impl Document {
    /// The first line is always the record's time.
    pub fn new(record: &RecordRef, decoder: &Decoder, clock: &Clock, width: usize) -> Self {
        let [key, value] = Part::ALL.map(|part| decoder.decode(record, part));
        let mut document = Self { format: format_name(&value), ..Self::default() };
        document.fact("Time", &record.timestamp.map_or("none".into(), |ms| clock.date_time(ms)), Role::Plain);
        match record.key {
            None => document.fact("Key", "∅ null", Role::Muted),
            Some([]) => document.fact("Key", "\"\" empty", Role::Muted),
            Some(_) => document.fact("Key", &codec::preview(decoder, record, Part::Key, 1 << 14), Role::Name),
        }
        document.trace(Some(Origin::Key));
        if key.problem.is_none() && !decoder.is_verbatim(record, Part::Key) {
            document.append(&format!(" · {}", format_name(&key)));
        }
        document.problem("Key: ", &key);
        let headers_last = record.headers.count() > FEW_HEADERS && record.size() < SHORT_RECORD;
        if !headers_last {
            document.headers(record);
        }
        document.problem("", &value);
        match value.body {
            Body::Null => document.fact("Value", "∅ null: a tombstone", Role::Muted),
            _ if record.value == Some(&[]) => document.fact("Value", "\"\" empty", Role::Muted),
            Body::Json(json) => document.json(&json),
            Body::Text(text) => document.prose(&text),
            Body::Bytes(bytes) => document.hex(bytes, if width >= 76 { 16 } else { 8 }),
        }
        if headers_last {
            document.headers(record);
        }
        if document.is_full() {
            document.push(
                0,
                ("", Role::Plain),
                "… The rest is not shown. Save or copy has it all.",
                Role::Problem,
            );
        }
        document
    }

    fn problem(&mut self, label: &str, decoded: &Decoded) {
        let Some(problem) = &decoded.problem else { return };
        self.has_problem = true;
        let mark = if decoded.is_pending { '○' } else { '✗' };
        self.push(0, ("", Role::Plain), &format!("{mark} {label}{problem}"), Role::Problem);
    }

    fn is_full(&self) -> bool {
        // A line costs more to hold than its text does.
        self.text.len() + 16 * self.lines.len() >= MOST_TEXT
    }

    fn headers(&mut self, record: &RecordRef) {
        for (index, header) in record.headers.enumerate() {
            if self.is_full() {
                break;
            }
            let value = codec::header_text(header.value.map(|value| &value[..value.len().min(MOST_TEXT)]));
            self.fact("Header", &format!("{} = {value}", text::escape_bytes(header.name)), Role::Plain);
            self.trace(Some(Origin::Header(index)));
        }
    }

    fn fact(&mut self, label: &str, value: &str, role: Role) {
        self.push(0, (&format!("{label:LABEL_WIDTH$}"), Role::Muted), value, role);
    }

    fn push(&mut self, depth: usize, label: (&str, Role), value: &str, role: Role) {
        let mut append = |piece: &str| {
            let start = self.text.len();
            self.text.push_str(&text::escape(&piece[..piece.floor_char_boundary(MOST_TEXT)]));
            start..self.text.len()
        };
        let (label, value) = ((append(label.0), label.1), (append(value), role));
        self.lines.push(Line { depth, label, value, end: self.text.len(), closed_by: None, origin: None });
        self.text.push('\n');
    }

    /// Says where the last line came from.
    fn trace(&mut self, origin: Option<Origin>) {
        if let Some(line) = self.lines.last_mut() {
            line.origin = origin;
        }
    }

    /// Adds to the last line.
    fn append(&mut self, punctuation: &str) {
        self.text.insert_str(self.text.len() - 1, punctuation);
        if let Some(line) = self.lines.last_mut() {
            line.end += punctuation.len();
        }
    }

    fn json(&mut self, json: &str) {
        let mut open: Vec<usize> = Vec::new();
        let mut name = String::new();
        for (number, (token, text)) in json::tokens(json).enumerate() {
            if self.is_full() {
                break;
            }
            match token {
                Token::Key => name = format!("{text}: "),
                Token::Colon => {}
                Token::Comma => self.append(text),
                Token::Close => match open.pop() {
                    Some(opener) if opener + 1 < self.lines.len() => {
                        self.lines[opener].closed_by = Some(self.lines.len());
                        self.push(open.len(), ("", Role::Plain), text, Role::Muted);
                        self.trace(self.lines[opener].origin);
                    }
                    _ => self.append(text),
                },
                Token::Open | Token::String | Token::Number | Token::Literal => {
                    let role = match token {
                        Token::String => Role::String,
                        Token::Number => Role::Number,
                        Token::Literal => Role::Literal,
                        _ => Role::Muted,
                    };
                    self.push(open.len(), (&std::mem::take(&mut name), Role::Name), text, role);
                    self.trace(Some(Origin::Token(number)));
                    open.extend((token == Token::Open).then_some(self.lines.len() - 1));
                }
            }
        }
    }

    fn prose(&mut self, prose: &str) {
        for line in prose[..prose.floor_char_boundary(MOST_TEXT)].lines() {
            if self.is_full() {
                break;
            }
            self.push(0, ("", Role::Plain), &line.replace('\t', "    "), Role::Plain);
        }
    }

    fn hex(&mut self, bytes: &[u8], across: usize) {
        for (index, chunk) in bytes.chunks(across).enumerate() {
            if self.is_full() {
                break;
            }
            let digits: String = chunk.chunks(1).map(|byte| text::hex(byte) + " ").collect();
            let letter =
                |&byte: &u8| if byte == b' ' || byte.is_ascii_graphic() { byte.into() } else { '·' };
            let line = format!("{digits:0$} {1}", across * 3, chunk.iter().map(letter).collect::<String>());
            self.push(0, (&format!("{:06x} ", index * across), Role::Muted), &line, Role::Plain);
        }
    }

    /// The lines that hold line `index` within them, the nearest first.
    pub fn enclosing(&self, index: usize) -> impl Iterator<Item = usize> {
        (0..index).rev().filter(move |&line| self.lines[line].closed_by.is_some_and(|end| end >= index))
    }

    /// Wraps the lines that no fold hides.
    pub fn rows(&self, folded: &BTreeSet<usize>, width: usize) -> Vec<Row> {
        let mut rows = Vec::with_capacity(self.lines.len());
        let mut index = 0;
        while let Some(line) = self.lines.get(index) {
            let mut indent = (line.depth * 2).min(width / 2);
            let hanging = indent + if line.label.1 == Role::Muted { LABEL_WIDTH } else { 2 };
            let mut range = line.range();
            loop {
                let end = range.start + fitting(&self.text[range.clone()], width.saturating_sub(indent));
                rows.push(Row { line: index, indent, range: range.start..end });
                (range.start, indent) = (end, hanging);
                if range.is_empty() {
                    break;
                }
            }
            index = line.closed_by.filter(|_| folded.contains(&index)).unwrap_or(index) + 1;
        }
        rows
    }
}

fn format_name(decoded: &Decoded) -> String {
    decoded.schema.map_or_else(|| decoded.format.into(), |id| format!("{} · schema {id}", decoded.format))
}

/// How many bytes of `text` fit in `cells`; always some, unless it is empty.
fn fitting(text: &str, cells: usize) -> usize {
    let cells = cells.max(1);
    if text.as_bytes()[..text.len().min(cells + 1)].is_ascii() {
        return text.len().min(cells);
    }
    // A run of combining marks can be endless.
    let head = &text[..text.floor_char_boundary(cells * text::MAX_BYTES_PER_CELL)];
    let mut used = 0;
    let overflows = |&(start, grapheme): &(usize, &str)| {
        used += text::width(grapheme);
        used > cells && start > 0
    };
    head.grapheme_indices(true).find(overflows).map_or(head.len(), |(start, _)| start)
}
