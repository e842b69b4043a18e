//! Something to find in bytes: a piece of text or a regular expression.

use std::ops::Range;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};

/// The most memory that one regular expression may compile to.
const MAX_REGEX_MEGABYTES: usize = 10;

#[derive(Clone, Debug)]
pub enum Needle {
    Exact(Box<Finder<'static>>),
    Pattern(Regex),
}

impl Needle {
    /// Text with no capital letter matches any case.
    pub fn text(text: &str) -> Result<Self, String> {
        if text.contains(char::is_lowercase) && !text.contains(char::is_uppercase) {
            Self::pattern(&format!("(?i){}", regex::escape(text)))
        } else {
            Ok(Self::Exact(Box::new(Finder::new(text).into_owned())))
        }
    }

    pub fn pattern(pattern: &str) -> Result<Self, String> {
        match RegexBuilder::new(pattern).size_limit(MAX_REGEX_MEGABYTES * 1_000_000).build() {
            Ok(regex) => Ok(Self::Pattern(regex)),
            Err(regex::Error::Syntax(report)) => {
                // The lines before the last repeat the pattern.
                let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Err(format!("expected a valid regular expression: {cause}"))
            }
            Err(_) => Err(format!("a regular expression may compile to at most {MAX_REGEX_MEGABYTES} MB")),
        }
    }

    #[inline]
    pub fn is_in(&self, haystack: &[u8]) -> bool {
        match self {
            Self::Exact(finder) => finder.find(haystack).is_some(),
            Self::Pattern(regex) => regex.is_match(haystack),
        }
    }

    pub fn find_all(&self, haystack: &[u8]) -> Vec<Range<usize>> {
        match self {
            Self::Exact(finder) => {
                finder.find_iter(haystack).map(|at| at..at + finder.needle().len()).collect()
            }
            Self::Pattern(regex) => regex.find_iter(haystack).map(|found| found.range()).collect(),
        }
    }
}
