//! The lines of a diff, and two records lined up side by side.

use std::hash::Hash;
use std::time::Instant;

use similar::Algorithm;

use crate::codec::{self, Body, Decoder, Part};
use crate::json::{self, Token};
use crate::record::RecordRef;
use crate::text;

/// A larger key or value is not taken apart.
pub const MOST_BYTES: usize = 1_000_000;
/// Nor is one of more lines set side by side.
const MOST_LINES: usize = 20_000;
const LINE_CELLS: usize = 240;
/// How much of what two long lines share is shown before they differ.
const LEAD_BYTES: usize = 40;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Same,
    Added,
    Removed,
    Changed,
    Heading,
    Note,
}

/// A line, or one side of it. Its texts are escaped.
#[derive(Default)]
pub struct Cell {
    pub mark: Mark,
    pub label: String,
    pub text: String,
}

impl Cell {
    pub fn note(words: &str) -> Self {
        Self { mark: Mark::Note, label: String::new(), text: clip(words) }
    }
}

pub fn clip(line: &str) -> String {
    text::escape(&text::truncate(line, LINE_CELLS)).into_owned()
}

/// Clips two lines so that their first difference is in sight.
pub fn contrast(old: &str, new: &str) -> [String; 2] {
    let shared = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    if shared < LINE_CELLS / 2 {
        return [old, new].map(clip);
    }
    let start = old.floor_char_boundary(shared - LEAD_BYTES);
    [old, new].map(|line| format!("…{}", clip(&line[start..])))
}

/// Pairs the places of equal items, and of those that replace each other. The rest stand alone.
pub fn align<T: Eq + Hash>(old: &[T], new: &[T], deadline: Instant) -> Vec<(Option<usize>, Option<usize>)> {
    let mut pairs = Vec::new();
    for step in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline)) {
        let (mut from, mut to) = (step.old_range(), step.new_range());
        pairs.extend((0..from.len().max(to.len())).map(|_| (from.next(), to.next())));
    }
    pairs
}

/// Fails with the reason why the part cannot be taken apart.
pub fn body<'a>(record: &RecordRef<'a>, part: Part, decoder: &Decoder) -> Result<Body<'a>, String> {
    let too_large = || format!("over {}, so not compared in detail", text::size(MOST_BYTES as u64));
    if part.of(record).is_some_and(|bytes| bytes.len() > MOST_BYTES) {
        return Err(too_large());
    }
    let read = decoder.decode(record, part);
    match read.body {
        Body::Json(text) | Body::Text(text) if text.len() > MOST_BYTES => Err(too_large()),
        body => read.problem.map_or(Ok(body), Err),
    }
}

/// The key, the headers and the value, each under a heading that says whether its bytes differ.
pub fn side_by_side(records: [&RecordRef; 2], decoder: &Decoder, deadline: Instant) -> Vec<Vec<Cell>> {
    let part = |part: Part| {
        (
            part.name(),
            part.of(records[0]) == part.of(records[1]),
            records.map(|record| lines(record, part, decoder)),
        )
    };
    let headers = records.map(|record| {
        let headers = record.headers.take(MOST_LINES);
        headers
            .map(|header| {
                format!("{}: {}", text::escape_bytes(header.name), codec::header_text(header.value))
            })
            .collect()
    });
    let headers = ("headers", records[0].headers == records[1].headers, headers);
    let mut rows = Vec::new();
    for (name, is_same, [old, new]) in [part(Part::Key), headers, part(Part::Value)] {
        if old.is_empty() && new.is_empty() {
            continue;
        }
        let text = if is_same { "same" } else { "different" }.into();
        rows.push(vec![Cell { mark: Mark::Heading, label: name.into(), text }]);
        for (from, to) in align(&old, &new, deadline) {
            let cell = |mark, text| Cell { mark, label: String::new(), text };
            rows.push(match (from.map(|at| &old[at]), to.map(|at| &new[at])) {
                (Some(old), Some(new)) if old == new => {
                    vec![cell(Mark::Same, clip(old)), cell(Mark::Same, clip(new))]
                }
                (Some(old), Some(new)) => contrast(old, new).map(|text| cell(Mark::Changed, text)).into(),
                (old, new) => [(Mark::Removed, old), (Mark::Added, new)]
                    .map(|(mark, line)| line.map_or_else(Cell::default, |line| cell(mark, clip(line))))
                    .into(),
            });
        }
    }
    rows
}

fn lines(record: &RecordRef, part: Part, decoder: &Decoder) -> Vec<String> {
    let brief = |why| vec![codec::preview(decoder, record, part, 60), why];
    let lines: Vec<_> = match body(record, part, decoder) {
        Err(why) => return brief(why),
        Ok(Body::Null) => vec![if part == Part::Value { "∅ tombstone" } else { "∅" }.into()],
        Ok(Body::Json(json)) => indented(&json),
        Ok(Body::Text(text)) => text.split('\n').take(MOST_LINES + 1).map(String::from).collect(),
        Ok(Body::Bytes(bytes)) => bytes.chunks(16).take(MOST_LINES + 1).map(text::hex).collect(),
    };
    if lines.len() > MOST_LINES {
        return brief(format!(
            "over {}, so not compared in detail",
            text::counted(MOST_LINES as i64, "line")
        ));
    }
    lines
}

/// A line for each field, with no commas, which would make the line before a new field differ.
fn indented(json: &str) -> Vec<String> {
    let (mut lines, mut depth, mut before) = (Vec::<String>::new(), 0_usize, Token::Comma);
    for (token, text) in json::tokens(json) {
        depth = depth.saturating_sub(usize::from(token == Token::Close));
        let goes_on = matches!((before, token), (Token::Colon, _) | (Token::Open, Token::Close));
        match lines.last_mut() {
            _ if token == Token::Comma => {}
            Some(line) if token == Token::Colon => line.push_str(": "),
            Some(line) if goes_on => line.push_str(text),
            _ => lines.push("  ".repeat(depth) + text),
        }
        if lines.len() > MOST_LINES {
            break;
        }
        (depth, before) = (depth + usize::from(token == Token::Open), token);
    }
    lines
}
