//! The query language of the search bar and of `-q`.
//!
//! The lexer decides what each piece of a query is, the parser builds an expression of them, and
//! the matcher and the planner's limits are two readings of that expression.

#[cfg(test)]
mod binary;
mod complete;
mod decimal;
mod expr;
mod field;
mod hits;
mod lexer;
mod limits;
mod literal;
#[cfg(test)]
mod manual;
mod matcher;
mod needle;
mod operator;
mod outline;
mod parser;
mod predicate;
mod prefilter;
#[cfg(test)]
mod properties;
mod subject;
pub mod terms;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::ops::Range;
use std::sync::Arc;

pub use complete::{Completions, complete};
pub use field::{Field, FieldError, Row, Value};
pub use hits::Hits;
pub use lexer::{Kind, Lexeme, lex};
pub use limits::Limits;
pub use literal::quote;
pub use matcher::Matcher;
pub use outline::outline;
pub use vocabulary::Vocabulary;

use self::expr::Expr;
use crate::codec::Decoder;
use crate::time::Clock;

/// The longest query, in bytes.
const MAX_LENGTH: usize = 8192;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The bytes of the query that are at fault; empty at its end if something is missing there.
    pub span: Range<usize>,
    /// One line that is safe to show.
    pub message: String,
}

impl SyntaxError {
    /// The message without its advice on quoting, for where a key does that.
    pub fn cause(&self) -> &str {
        self.message.split_once(parser::OFFER).map_or(&self.message, |(cause, _)| cause)
    }

    /// Whether typing on at the end of `source` could mend it.
    pub fn is_unfinished(&self, source: &str) -> bool {
        let rest = source.get(self.span.start..).unwrap_or_default();
        let is_open_quote = literal::Quoted::opens(rest) && literal::Quoted::read(rest).is_none();
        self.message.starts_with("expected") && (is_open_quote || operator::Operator::is_begun(rest))
            || self.span.end == source.len() && !rest.ends_with(')') && !self.message.contains(" at most ")
    }
}

/// Puts ranges in order, and joins those that touch.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// A parsed query. The default one matches every record.
#[derive(Clone, Debug, Default)]
pub struct Query {
    source: Arc<str>,
    expr: Arc<Expr>,
}

impl Query {
    /// Times such as `-15m` are fixed now, by `clock`.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, SyntaxError> {
        Ok(Self { expr: Arc::new(parser::parse(text, clock)?), source: text.into() })
    }

    /// The same tests, under another text that means the same.
    #[must_use]
    pub fn respelled(&self, text: &str) -> Self {
        Self { source: text.into(), expr: self.expr.clone() }
    }

    /// Whether the query asks for nothing, and so matches every record.
    pub fn is_empty(&self) -> bool {
        matches!(&*self.expr, Expr::All(terms) if terms.is_empty())
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// A matcher for one thread. It has its own copy of the regular expressions, since threads
    /// that share one contend for its scratch space.
    pub fn matcher(&self, decoder: &Decoder) -> Matcher {
        Matcher::new(Expr::clone(&self.expr), decoder.clone())
    }

    /// Where `shown` holds text or a pattern that the query looks for: in order, apart from each
    /// other, and on character boundaries.
    pub fn highlights(&self, shown: &str) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        self.expr.visit_conditions(true, &mut |condition| {
            ranges
                .extend(condition.needle().into_iter().flat_map(|needle| needle.find_all(shown.as_bytes())));
        });
        ranges.retain(|range| shown.get(range.clone()).is_some_and(|found| !found.is_empty()));
        merged(ranges)
    }

    pub fn limits(&self) -> Limits {
        Limits::of(&self.expr)
    }
}
