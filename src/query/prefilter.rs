//! Rules a document out of a field test by its bytes alone, without checking or walking it.
//!
//! In valid JSON with no escapes, a field is its name in quotes, a colon and a value. So if no
//! value after that name passes the test, at whatever depth, the one at the path does not either.
//! Invalid JSON has no fields, and may be ruled out for any reason.

use memchr::memmem::Finder;

use super::predicate::{Found, Predicate};
use crate::json::{Path, Step, is_space, skip_space};

#[derive(Clone, Debug)]
pub struct Prefilter {
    /// The path's last name, in quotes.
    name: Option<Finder<'static>>,
    /// Whether the path goes on from that name into an array.
    enters_array: bool,
}

impl Prefilter {
    pub fn new(path: &Path) -> Self {
        let name = path.steps.iter().rev().find_map(|step| match step {
            Step::Field(name) => Some(Finder::new(&format!("\"{name}\"")).into_owned()),
            _ => None,
        });
        Self { name, enters_array: !matches!(path.steps.last(), Some(Step::Field(_))) }
    }

    /// False only if no value at the path can pass `predicate`.
    #[inline]
    pub fn may_pass(&self, document: &[u8], predicate: &Predicate) -> bool {
        let Some(name) = &self.name else {
            return self.value_may_pass(skip_mark(document), predicate) || has_escapes(document);
        };
        let mut rest = document;
        while let Some(at) = name.find(rest) {
            // The last quote stays: if the first one closed a string, it opens the next.
            rest = &rest[at + name.needle().len() - 1..];
            if let Some(value) = skip_space(&rest[1..]).strip_prefix(b":")
                && self.value_may_pass(value, predicate)
            {
                return true;
            }
        }
        has_escapes(document)
    }

    #[inline]
    fn value_may_pass(&self, value: &[u8], predicate: &Predicate) -> bool {
        if !self.enters_array {
            return split_scalar(value).is_none_or(|(found, _)| predicate.accepts(found));
        }
        let mut next = skip_space(value).strip_prefix(b"[");
        while let Some(element) = next {
            match split_scalar(element) {
                Some((found, rest)) if !predicate.accepts(found) => {
                    next = skip_space(rest).strip_prefix(b",");
                }
                _ => return true,
            }
        }
        false
    }
}

fn skip_mark(document: &[u8]) -> &[u8] {
    document.strip_prefix(crate::codec::BYTE_ORDER_MARK.as_bytes()).unwrap_or(document)
}

#[inline]
pub fn has_escapes(json: &[u8]) -> bool {
    memchr::memchr(b'\\', json).is_some()
}

/// The string, number or literal that `json` starts with, and what follows it.
#[inline]
fn split_scalar(json: &[u8]) -> Option<(Found<'_>, &[u8])> {
    match skip_space(json) {
        [b'{' | b'[', ..] => None,
        [b'"', rest @ ..] => {
            let end = memchr::memchr(b'"', rest)?;
            Some((Found::Text(&rest[..end]), &rest[end + 1..]))
        }
        bare => {
            // A quote ends it too, so that no byte of a broken document is passed over twice.
            let is_end = |&byte: &u8| matches!(byte, b',' | b'}' | b']' | b'"') || is_space(byte);
            let (scalar, rest) = bare.split_at(bare.iter().position(is_end)?);
            Some((Found::Json(scalar), rest))
        }
    }
}
