//! Something to find in bytes: a piece of text or a regular expression.

use std::cell::RefCell;
use std::ops::Range;

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexBuilder};

/// The most memory that one regular expression may compile to.
const MAX_REGEX_MEGABYTES: usize = 10;

/// The longest haystack that is copied to be searched in any case.
const MAX_FOLDED_BYTES: usize = 16 * 1024;
/// A shorter run of digits and signs is in too many records to rule any out.
const MIN_ANCHOR_BYTES: usize = 5;

thread_local! {
    static FOLDED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Debug)]
pub enum Needle {
    Exact(Box<Finder<'static>>),
    /// ASCII text in any case, in two forms that agree. On a record of ordinary size, lowering a
    /// copy and searching that is quicker than starting the regular expression.
    AnyCase(Box<Finder<'static>>, Regex),
    /// Text in any case, with a piece that has no case, such as the `-123456` of an id. Looking for
    /// that piece first is quicker still.
    Anchored(Box<Finder<'static>>, Box<Needle>),
    Pattern(Regex),
}

impl Needle {
    /// Text with no capital letter matches any case.
    pub fn text(text: &str) -> Result<Self, String> {
        let finder = |text: &str| Box::new(Finder::new(text).into_owned());
        if text.contains(char::is_uppercase) || !text.contains(char::is_lowercase) {
            return Ok(Self::Exact(finder(text)));
        }
        if !text.is_ascii() {
            return Self::pattern(&format!("(?i){}", regex::escape(text)));
        }
        let any_case = Self::AnyCase(finder(text), compile(&format!("(?i-u){}", regex::escape(text)))?);
        Ok(match text.split(char::is_alphabetic).max_by_key(|run| run.len()) {
            Some(run) if run.len() >= MIN_ANCHOR_BYTES => Self::Anchored(finder(run), Box::new(any_case)),
            _ => any_case,
        })
    }

    pub fn pattern(pattern: &str) -> Result<Self, String> {
        compile(pattern).map(Self::Pattern)
    }

    #[inline]
    pub fn is_in(&self, haystack: &[u8]) -> bool {
        match self {
            Self::Exact(finder) => holds(haystack, finder),
            Self::Anchored(anchor, needle) => holds(haystack, anchor) && needle.is_in(haystack),
            Self::AnyCase(finder, _) if haystack.len() <= MAX_FOLDED_BYTES => {
                FOLDED.with_borrow_mut(|folded| {
                    folded.clear();
                    folded.extend(haystack.iter().map(u8::to_ascii_lowercase));
                    finder.find(folded).is_some()
                })
            }
            Self::AnyCase(_, regex) | Self::Pattern(regex) => regex.is_match(haystack),
        }
    }

    pub fn find_all(&self, haystack: &[u8]) -> Vec<Range<usize>> {
        match self {
            Self::Anchored(_, needle) => needle.find_all(haystack),
            Self::Exact(finder) => {
                finder.find_iter(haystack).map(|at| at..at + finder.needle().len()).collect()
            }
            Self::AnyCase(_, regex) | Self::Pattern(regex) => {
                regex.find_iter(haystack).map(|found| found.range()).collect()
            }
        }
    }
}

/// Keys and headers are too short for the finder's vector search, and its fallback is slow.
#[inline]
fn holds(haystack: &[u8], finder: &Finder) -> bool {
    let needle = finder.needle();
    let Some(starts) = haystack.len().checked_sub(needle.len()) else { return false };
    match needle {
        [first, ..] if starts < 32 => {
            memchr::memchr_iter(*first, &haystack[..=starts]).any(|at| haystack[at..].starts_with(needle))
        }
        _ => finder.find(haystack).is_some(),
    }
}

fn compile(pattern: &str) -> Result<Regex, String> {
    RegexBuilder::new(pattern).size_limit(MAX_REGEX_MEGABYTES * 1_000_000).build().map_err(
        |error| match error {
            regex::Error::Syntax(report) => {
                // The lines before the last repeat the pattern.
                let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("expected a valid regular expression: {cause}")
            }
            _ => format!("a regular expression may compile to at most {MAX_REGEX_MEGABYTES} MB"),
        },
    )
}
