//! What a test is about: a field, a header, or a fact of the record.

use super::literal::{Quoted, is_space};
use crate::codec::Part;
use crate::json::{Path, Step};
use crate::record::RecordRef;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Whole(Part),
    Field(Part, Path),
    Header(String),
    Topic,
    Measure(Measure),
}

/// A whole number that a record has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Partition,
    Offset,
    Time,
    Size,
}

impl Measure {
    pub fn of(self, record: &RecordRef<'_>) -> Option<i64> {
        match self {
            Self::Partition => Some(record.partition.id.into()),
            Self::Offset => Some(record.offset),
            Self::Time => record.timestamp,
            Self::Size => Some(record.size() as i64),
        }
    }
}

/// How a subject is written, which decides how readily it is taken for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `.amount`: always a subject.
    Dotted,
    /// `key`, `value.amount`: a subject before an operator.
    BuiltIn,
    /// `amount`: a subject before an operator that stands between spaces.
    Bare,
}

pub struct Written {
    pub subject: Subject,
    pub spelling: Spelling,
    pub length: usize,
}

/// The longest subject that `text` starts with.
pub fn read(text: &str) -> Option<Written> {
    let (name, after_name) = split_name(text);
    let (mut steps, mut rest) = read_steps(after_name);
    let built_in = |subject| (subject, Spelling::BuiltIn);
    let (subject, spelling) = match (name, steps.is_empty()) {
        ("", false) if text.starts_with('.') => {
            (Subject::Field(Part::Value, Path { steps }), Spelling::Dotted)
        }
        ("", _) => return None,
        ("key", true) => built_in(Subject::Whole(Part::Key)),
        ("value", true) => built_in(Subject::Whole(Part::Value)),
        ("key", false) => built_in(Subject::Field(Part::Key, Path { steps })),
        ("value", false) => built_in(Subject::Field(Part::Value, Path { steps })),
        ("topic", true) => built_in(Subject::Topic),
        ("partition", true) => built_in(Subject::Measure(Measure::Partition)),
        ("offset", true) => built_in(Subject::Measure(Measure::Offset)),
        ("time", true) => built_in(Subject::Measure(Measure::Time)),
        ("size", true) => built_in(Subject::Measure(Measure::Size)),
        ("header", _) if after_name.starts_with('.') => {
            let header;
            (header, rest) = read_header_name(&after_name[1..])?;
            built_in(Subject::Header(header))
        }
        _ if name.starts_with(|c: char| c.is_ascii_digit() || c == '-') => return None,
        _ => {
            steps.insert(0, Step::Field(name.into()));
            (Subject::Field(Part::Value, Path { steps }), Spelling::Bare)
        }
    };
    Some(Written { subject, spelling, length: text.len() - rest.len() })
}

fn split_name(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_-@$".contains(c));
    text.split_at(text.len() - rest.len())
}

fn read_quoted_name(text: &str) -> Option<(String, &str)> {
    Quoted::read(text).map(|quoted| (quoted.text(), &text[quoted.length..]))
}

/// A header has no fields, so dots are part of its name.
fn read_header_name(text: &str) -> Option<(String, &str)> {
    read_quoted_name(text).or_else(|| {
        let end = text.find(|c: char| is_space(c) || "=!<>~()\"&|".contains(c)).unwrap_or(text.len());
        (end > 0).then(|| (text[..end].into(), &text[end..]))
    })
}

fn read_steps(mut text: &str) -> (Vec<Step>, &str) {
    let mut steps = Vec::new();
    while let Some((step, rest)) = read_step(text) {
        steps.push(step);
        text = rest;
    }
    (steps, text)
}

fn read_step(text: &str) -> Option<(Step, &str)> {
    let after_dot = text.strip_prefix('.');
    if let Some(inside) = after_dot.unwrap_or(text).strip_prefix('[') {
        let (index, rest) = inside.split_once(']')?;
        let step = match index {
            "*" | "" => Step::Each,
            _ => Step::Index(index.parse().ok()?),
        };
        return Some((step, rest));
    }
    let (name, rest) = read_quoted_name(after_dot?).or_else(|| {
        let (name, rest) = split_name(after_dot?);
        (!name.is_empty()).then(|| (name.into(), rest))
    })?;
    Some((Step::Field(name), rest))
}
