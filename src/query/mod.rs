//! The query language of the search bar and of `-q`.
//!
//! The lexer decides what each piece of a query is, the parser builds an expression of them, and
//! the matcher and the planner's limits are two readings of that expression.

mod decimal;
mod expr;
mod field;
mod lexer;
mod limits;
mod literal;
mod matcher;
mod needle;
mod operator;
mod parser;
mod predicate;
mod prefilter;
#[cfg(test)]
mod properties;
mod subject;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use field::{Field, FieldError, Row, Value};
pub use lexer::{Kind, Lexeme, lex};
pub use limits::Limits;
pub use literal::quote;
pub use matcher::Matcher;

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
        self.expr.visit_needles(true, &mut |needle| ranges.extend(needle.find_all(shown.as_bytes())));
        ranges.retain(|range| shown.get(range.clone()).is_some_and(|found| !found.is_empty()));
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

    pub fn limits(&self) -> Limits {
        Limits::of(&self.expr)
    }
}
