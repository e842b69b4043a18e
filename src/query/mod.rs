//! The query language of the search bar and of `-q`.

mod limits;

use std::ops::Range;

pub use limits::Limits;
use regex::bytes::{Regex, RegexBuilder};

use crate::codec::{Decoder, Part};
use crate::record::RecordRef;
use crate::time::Clock;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The bytes of the query that are at fault.
    pub span: Range<usize>,
    pub message: String,
}

/// A parsed query. The default one matches every record.
#[derive(Clone, Debug, Default)]
pub struct Query {
    source: String,
    terms: Vec<Regex>,
}

impl Query {
    pub fn parse(text: &str, _clock: &Clock) -> Result<Self, SyntaxError> {
        let terms = text
            .split_whitespace()
            .map(|word| {
                RegexBuilder::new(&regex::escape(word))
                    .case_insensitive(!word.contains(char::is_uppercase))
                    .build()
            })
            .collect::<Result<_, _>>()
            .map_err(|error| SyntaxError { span: 0..text.len(), message: error.to_string() })?;
        Ok(Self { source: text.into(), terms })
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn matcher(&self, decoder: &Decoder) -> Matcher {
        Matcher { terms: self.terms.clone(), decoder: decoder.clone() }
    }

    pub fn highlights(&self, shown: &str) -> Vec<Range<usize>> {
        self.terms
            .iter()
            .flat_map(|term| term.find_iter(shown.as_bytes()))
            .map(|found| found.range())
            .collect()
    }

    pub fn limits(&self) -> Limits {
        Limits::default()
    }
}

pub struct Matcher {
    terms: Vec<Regex>,
    decoder: Decoder,
}

impl Matcher {
    pub fn matches(&mut self, record: &RecordRef<'_>) -> bool {
        self.terms.iter().all(|term| {
            [Part::Key, Part::Value]
                .into_iter()
                .filter_map(|part| self.decoder.searchable(record, part))
                .any(|bytes| term.is_match(&bytes))
                || record
                    .headers
                    .flat_map(|header| [Some(header.name), header.value])
                    .flatten()
                    .any(|bytes| term.is_match(bytes))
        })
    }
}
