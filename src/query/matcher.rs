//! Tests records against a query, on their borrowed bytes.
//!
//! Nearly every record of a search fails, so failing is what must be cheap. A first pass answers
//! what it can without checking any JSON; only a record that it leaves open is decoded.

use std::cell::OnceCell;

use super::expr::{Condition, Expr, FieldTest};
use super::needle::Needle;
use super::predicate::{Found, Predicate};
use super::prefilter::has_escapes;
use crate::codec::{self, Body, Decoder, Format, Memo, Part, Problem};
use crate::json::{self, Step};
use crate::record::RecordRef;

pub struct Matcher {
    expr: Expr,
    tester: Tester,
    /// Text that every match holds.
    required: Option<Needle>,
}

impl Matcher {
    pub(super) fn new(expr: Expr, decoder: Decoder) -> Self {
        let narrow = |decoder: Decoder, part| decoder.needing_only(part, tested_fields(&expr, part));
        let decoder = Part::ALL.into_iter().fold(decoder, narrow);
        let terms = if let Expr::All(terms) = &expr { terms } else { std::slice::from_ref(&expr) };
        let required = terms.iter().find_map(|term| match term {
            // A pattern's anchors would mean something else in a longer stretch.
            Expr::Is(Condition::Text(needle)) if !matches!(needle, Needle::Pattern(_)) => {
                Some(needle.clone())
            }
            _ => None,
        });
        Self { expr, tester: Tester::new(decoder), required }
    }

    /// Whether `bytes`, which contain the record's key, value and headers, show that it cannot match.
    /// One search of them takes half the time of a search of each part.
    #[inline]
    pub fn rules_out(&self, record: &RecordRef<'_>, bytes: &[u8]) -> bool {
        let is_verbatim = |part| self.tester.decoder.is_verbatim(record, part);
        self.required.as_ref().is_some_and(|needle| !needle.is_in(bytes))
            && !has_escapes(bytes)
            && is_verbatim(Part::Value)
            && is_verbatim(Part::Key)
    }

    #[inline]
    pub fn matches(&mut self, record: &RecordRef<'_>) -> bool {
        self.tester.memo.forget();
        let verdict = self.expr.judge(&mut |condition| self.tester.glance(condition, record));
        verdict.unwrap_or_else(|| self.matches_decoded(record))
    }

    /// Why a part that the last test needed did not decode, so that only its raw bytes were tested.
    #[inline]
    pub fn take_problem(&mut self) -> Option<Problem> {
        self.tester.memo.take_problem()
    }

    #[inline(never)]
    fn matches_decoded(&mut self, record: &RecordRef<'_>) -> bool {
        let bodies = [OnceCell::new(), OnceCell::new()];
        let tester = &mut self.tester;
        let verdict = self.expr.judge(&mut |condition| {
            let Condition::Field(test) = condition else { return tester.glance(condition, record) };
            if let Some((format, json)) = tester.memo.decoded(&tester.decoder, record, test.part) {
                let document = simdutf8::basic::from_utf8(json);
                return Some(
                    document.is_ok_and(|json| field_passes(test, json, format, &mut tester.scratch)),
                );
            }
            match bodies[test.part as usize].get_or_init(|| tester.decoder.decode(record, test.part).body) {
                Body::Json(document) => {
                    Some(field_passes(test, document, Format::Json.name(), &mut tester.scratch))
                }
                _ => Some(false),
            }
        });
        verdict == Some(true)
    }
}

/// The top-level fields of `part` that `expr` looks into; `None` if it looks at the whole.
fn tested_fields(expr: &Expr, part: Part) -> Option<Vec<String>> {
    let (mut names, mut needs_all) = (Vec::new(), false);
    for wanted in [true, false] {
        expr.visit_conditions(wanted, &mut |condition| match condition {
            Condition::Field(test) if test.part == part => match test.path.steps.first() {
                Some(Step::Field(name)) => names.push(name.clone()),
                _ => needs_all = true,
            },
            Condition::Whole(tested, _) => needs_all |= *tested == part,
            Condition::Text(_) => needs_all = true,
            Condition::Field(_) | Condition::Within(..) | Condition::Topic(_) | Condition::Header(..) => {}
        });
    }
    (!needs_all).then_some(names)
}

pub(super) struct Tester {
    decoder: Decoder,
    memo: Memo,
    /// Holds text with its escapes undone.
    scratch: Vec<u8>,
}

impl Tester {
    pub fn new(decoder: Decoder) -> Self {
        Self { decoder, memo: Memo::default(), scratch: Vec::new() }
    }

    /// Whether `condition` holds; `None` for a field test that the prefilter lets through.
    #[inline]
    pub fn glance(&mut self, condition: &Condition, record: &RecordRef<'_>) -> Option<bool> {
        Some(match condition {
            Condition::Within(measure, range) => {
                measure.of(record).is_some_and(|n| range.contains(&n.into()))
            }
            Condition::Topic(predicate) => predicate.accepts(Found::Text(record.partition.topic.as_bytes())),
            Condition::Text(needle) => {
                self.part_holds(needle, record, Part::Value)
                    || self.part_holds(needle, record, Part::Key)
                    || headers_hold(needle, record)
            }
            Condition::Whole(part, Predicate::Finds(needle)) => self.part_holds(needle, record, *part),
            Condition::Whole(part, predicate) => {
                let text = match self.memo.decoded(&self.decoder, record, *part) {
                    // A key that decodes to a string is that string, without its quotes.
                    Some((_, [b'"', escaped @ .., b'"'])) => Some(json::unescape(escaped, &mut self.scratch)),
                    Some((format, json)) => {
                        Some(codec::tagged_number(format, json).map_or(json, str::as_bytes))
                    }
                    None => part.of(record),
                };
                predicate.accepts(text.map_or(Found::Absent, Found::Text))
            }
            Condition::Header(name, predicate) => {
                let mut named = record.headers.filter(|header| header.name == name.as_bytes());
                named.any(|header| header_passes(header.value, predicate))
            }
            Condition::Field(test) => {
                let document = self.memo.searchable(&self.decoder, record, test.part);
                if document.is_some_and(|document| test.prefilter.may_pass(document, &test.predicate)) {
                    return None;
                }
                false
            }
        })
    }

    /// Searches a part as it is written and, if it is JSON, with its escapes undone.
    #[inline]
    fn part_holds(&mut self, needle: &Needle, record: &RecordRef<'_>, part: Part) -> bool {
        let Some(bytes) = self.memo.searchable(&self.decoder, record, part) else { return false };
        // Most keys are no JSON, and their last byte shows it sooner than a search for escapes.
        let may_be_json = matches!(bytes.last(), Some(b'}' | b']' | b'"' | ..=b' '));
        needle.is_in(bytes)
            || (may_be_json
                && has_escapes(bytes)
                && needle.is_in(json::unescape(bytes, &mut self.scratch))
                && matches!(self.decoder.decode(record, part).body, Body::Json(_)))
    }
}

fn field_passes(test: &FieldTest, document: &str, format: &str, scratch: &mut Vec<u8>) -> bool {
    let mut passes = false;
    json::select(document, &test.path, |value| {
        passes = passes || value_passes(value, format, &test.predicate, scratch);
    });
    passes
}

/// `value` is from a document that was decoded from `format`.
pub(super) fn value_passes(value: &str, format: &str, predicate: &Predicate, scratch: &mut Vec<u8>) -> bool {
    match codec::tagged_number(format, value.as_bytes()).unwrap_or(value).as_bytes() {
        [b'"', escaped @ .., b'"'] => predicate.accepts(Found::Text(json::unescape(escaped, scratch))),
        [b'{' | b'[', ..] => {
            scratch.clear();
            json::minify(value, scratch);
            predicate.accepts(Found::Json(scratch))
                || matches!(predicate, Predicate::Finds(needle)
                    if needle.is_in(json::unescape(value.as_bytes(), scratch)))
        }
        scalar => predicate.accepts(Found::Json(scalar)),
    }
}

#[inline]
fn headers_hold(needle: &Needle, record: &RecordRef<'_>) -> bool {
    let mut headers = record.headers;
    // A hit in the block may straddle two headers, or take in the length between them.
    needle.is_in(headers.haystack())
        && headers
            .any(|header| needle.is_in(header.name) || header.value.is_some_and(|value| needle.is_in(value)))
}

/// A binary header that is shown with an integer reading is compared with numbers by that reading.
pub(super) fn header_passes(value: Option<&[u8]>, predicate: &Predicate) -> bool {
    match value.filter(|_| predicate.is_numeric()).and_then(codec::header_integer) {
        Some(integer) => predicate.accepts(Found::Json(itoa::Buffer::new().format(integer).as_bytes())),
        None => predicate.accepts(value.map_or(Found::Absent, Found::Text)),
    }
}
