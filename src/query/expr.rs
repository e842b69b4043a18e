//! A query as a tree of conditions.

use std::ops::Range;

use super::needle::Needle;
use super::predicate::Predicate;
use super::prefilter::Prefilter;
use super::subject::Measure;
use crate::codec::Part;
use crate::json::Path;

#[derive(Clone, Debug)]
pub enum Expr {
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
    Is(Condition),
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// The range is wider than a measure, so that it can end past the greatest one.
    Within(Measure, Range<i128>),
    Topic(Predicate),
    Whole(Part, Predicate),
    Header(String, Predicate),
    /// Text anywhere in the key, the value or a header.
    Text(Needle),
    Field(Box<FieldTest>),
}

#[derive(Clone, Debug)]
pub struct FieldTest {
    pub part: Part,
    pub path: Path,
    pub predicate: Predicate,
    pub prefilter: Prefilter,
}

impl Default for Expr {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Expr {
    /// Joins `terms` with `All` or `Any`, the cheapest first.
    pub fn join(join: fn(Vec<Self>) -> Self, mut terms: Vec<Self>) -> Self {
        if terms.len() == 1 {
            return terms.remove(0);
        }
        terms.sort_by_cached_key(Self::cost);
        join(terms)
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    fn cost(&self) -> u32 {
        match self {
            Self::All(terms) | Self::Any(terms) => terms.iter().map(Self::cost).sum(),
            Self::Not(term) => term.cost(),
            Self::Is(Condition::Within(..) | Condition::Topic(_)) => 1,
            Self::Is(Condition::Whole(Part::Key, _) | Condition::Header(..)) => 4,
            Self::Is(Condition::Whole(Part::Value, _) | Condition::Text(_)) => 16,
            Self::Is(Condition::Field(_)) => 20,
        }
    }

    /// The expression's truth, given its conditions'. `None` is "not known".
    #[inline]
    pub fn judge(&self, truth: &mut impl FnMut(&Condition) -> Option<bool>) -> Option<bool> {
        let (terms, decisive) = match self {
            Self::Is(condition) => return truth(condition),
            Self::Not(term) => return term.judge(truth).map(|holds| !holds),
            Self::All(terms) => (terms, false),
            Self::Any(terms) => (terms, true),
        };
        let mut verdict = Some(!decisive);
        for term in terms {
            match term.judge(truth) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => verdict = None,
            }
        }
        verdict
    }

    /// Visits the conditions that the expression wants to hold, or with `wanted` false, to fail.
    pub fn visit_conditions(&self, wanted: bool, visit: &mut impl FnMut(&Condition)) {
        match self {
            Self::All(terms) | Self::Any(terms) => {
                for term in terms {
                    term.visit_conditions(wanted, visit);
                }
            }
            Self::Not(term) => term.visit_conditions(!wanted, visit),
            Self::Is(condition) if wanted => visit(condition),
            Self::Is(_) => {}
        }
    }
}

impl Condition {
    pub fn needle(&self) -> Option<&Needle> {
        let predicate = match self {
            Self::Text(needle) => return Some(needle),
            Self::Within(..) | Self::Topic(_) => return None,
            Self::Whole(_, predicate) | Self::Header(_, predicate) => predicate,
            Self::Field(test) => &test.predicate,
        };
        if let Predicate::Finds(needle) = predicate { Some(needle) } else { None }
    }
}
