//! The operators of a test, and how they are spelled.

use std::cmp::Ordering;

use super::literal::{keyword, trim_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal { negated: bool },
    In { negated: bool },
    IsNull { negated: bool },
    Order(Order),
    Contains,
    Matches,
}

/// One of `<`, `<=`, `>` and `>=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub side: Ordering,
    pub or_equal: bool,
}

impl Order {
    pub fn accepts(self, ordering: Ordering) -> bool {
        ordering == self.side || (self.or_equal && ordering.is_eq())
    }
}

/// Each comes before any that it starts with.
const SYMBOLS: [(&str, Operator); 10] = [
    ("==", Operator::Equal { negated: false }),
    ("=~", Operator::Matches),
    ("=", Operator::Equal { negated: false }),
    ("!=", Operator::Equal { negated: true }),
    ("<>", Operator::Equal { negated: true }),
    ("<=", Operator::Order(Order { side: Ordering::Less, or_equal: true })),
    ("<", Operator::Order(Order { side: Ordering::Less, or_equal: false })),
    (">=", Operator::Order(Order { side: Ordering::Greater, or_equal: true })),
    (">", Operator::Order(Order { side: Ordering::Greater, or_equal: false })),
    ("~", Operator::Matches),
];

const PHRASES: [(&str, Operator); 5] = [
    ("contains", Operator::Contains),
    ("in", Operator::In { negated: false }),
    ("not in", Operator::In { negated: true }),
    ("is null", Operator::IsNull { negated: false }),
    ("is not null", Operator::IsNull { negated: true }),
];

impl Operator {
    /// The operator that `text` starts with, and its length.
    pub fn read(text: &str) -> Option<(Self, usize)> {
        Self::read_symbol(text).or_else(|| {
            PHRASES.iter().find_map(|&(phrase, operator)| {
                let rest = phrase.split(' ').try_fold(text, |rest, word| keyword(trim_start(rest), word))?;
                Some((operator, text.len() - rest.len()))
            })
        })
    }

    /// Whether `text` is the beginning of an operator of words.
    pub fn is_begun(text: &str) -> bool {
        PHRASES.iter().any(|(phrase, _)| phrase.starts_with(&text.to_ascii_lowercase()))
    }

    pub fn read_symbol(text: &str) -> Option<(Self, usize)> {
        SYMBOLS
            .iter()
            .find(|(symbol, _)| text.starts_with(symbol))
            .map(|&(symbol, operator)| (operator, symbol.len()))
    }
}
