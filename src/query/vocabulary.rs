//! The fields, headers and values seen in some records, spelled as a query would have them.

use std::collections::BTreeMap;

use super::decimal::Decimal;
use super::field::{Field, Row, Value};
use super::literal::quote;
use super::outline::{inside, outline, root};
use super::subject::Subject;
use super::terms::{bare_or_quoted, header_subject, push_step};
use crate::codec::{self, Body, Decoder, Part};
use crate::json::{self, Step, Token};
use crate::record::RecordRef;

const MOST_RECORDS: usize = 300;
const MOST_BYTES: usize = 1 << 20;
const MOST_SUBJECTS: usize = 500;
const MOST_VALUES: usize = 100;
/// In bytes, of a subject or a value.
const LONGEST: usize = 120;

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// How often each subject had each value.
    seen: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Vocabulary {
    /// Reads the first of `records`, within a fixed budget.
    pub fn of<'a>(records: impl Iterator<Item = RecordRef<'a>>, decoder: &Decoder) -> Self {
        let (mut vocabulary, mut budget) = (Self::default(), MOST_BYTES);
        for record in records.take(MOST_RECORDS) {
            if let Some(left) = budget.checked_sub(record.size()) {
                budget = left;
                vocabulary.learn(&record, decoder);
            }
        }
        vocabulary
    }

    /// Fills what room is left from an earlier vocabulary.
    pub fn absorb(&mut self, earlier: Self) {
        for (subject, values) in earlier.seen {
            self.note(&subject, None);
            for value in values.into_keys() {
                self.note(&subject, Some(value));
            }
        }
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = &str> {
        self.seen.keys().map(String::as_str)
    }

    /// The commonest first.
    pub(super) fn values(&self, subject: &Subject) -> Vec<&str> {
        let mut values: Vec<_> =
            spell(subject).and_then(|name| self.seen.get(&name)).into_iter().flatten().collect();
        values.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        values.into_iter().map(|(value, _)| value.as_str()).collect()
    }

    fn learn(&mut self, record: &RecordRef, decoder: &Decoder) {
        self.note("topic", string_operand(record.partition.topic.as_bytes()));
        let row = Row::new(record, decoder);
        Field::key().each(&row, |key| {
            let operand = match key {
                Value::Text(text) => string_operand(text.as_bytes()),
                Value::Json(json) => string_operand(json.as_bytes()),
                _ => None,
            };
            self.note("key", operand);
        });
        for header in record.headers {
            let Ok(name) = str::from_utf8(header.name) else { continue };
            let operand =
                |value| codec::header_integer(value).map(|n| n.to_string()).or_else(|| string_operand(value));
            self.note(&header_subject(name), header.value.and_then(operand));
        }
        for part in Part::ALL {
            if let Body::Json(document) = &row.decoded(part).body {
                self.learn_fields(part, document);
            }
        }
    }

    fn learn_fields(&mut self, part: Part, document: &str) {
        let mut scratch = Vec::new();
        outline(part, document, |path, token, text| match token {
            Token::Key => self.note(path, None),
            Token::String => self.note(path, string_operand(json::unescape(inside(text), &mut scratch))),
            Token::Number | Token::Literal => {
                let is_usable = Decimal::parse(text.as_bytes()).is_none_or(|n| n.is_within_limit());
                self.note(path, is_usable.then(|| text.into()));
            }
            _ => {}
        });
    }

    fn note(&mut self, subject: &str, value: Option<String>) {
        let has_room = self.seen.len() < MOST_SUBJECTS && (1..=LONGEST).contains(&subject.len());
        if has_room && !self.seen.contains_key(subject) {
            self.seen.insert(subject.into(), BTreeMap::new());
        }
        if let (Some(values), Some(value)) = (self.seen.get_mut(subject), value)
            && value.len() <= LONGEST
            && (values.len() < MOST_VALUES || values.contains_key(&value))
        {
            *values.entry(value).or_default() += 1;
        }
    }
}

/// The name under which a subject's values are kept: one element stands for them all.
fn spell(subject: &Subject) -> Option<String> {
    Some(match subject {
        Subject::Whole(Part::Key) => "key".into(),
        Subject::Topic => "topic".into(),
        Subject::Header(name) => header_subject(name),
        Subject::Field(part, path) => path.steps.iter().fold(root(*part).into(), |mut path, step| {
            push_step(&mut path, if let Step::Index(_) = step { &Step::Each } else { step });
            path
        }),
        Subject::Whole(Part::Value) | Subject::Measure(_) => return None,
    })
}

/// An operand that equals this string and nothing else.
fn string_operand(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= LONGEST)?;
    let is_word =
        text.starts_with(char::is_alphabetic) && !["and", "or", "null", "true", "false"].contains(&text);
    Some(if is_word { bare_or_quoted(text, "_-.@") } else { quote(text) })
}
