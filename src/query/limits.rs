//! What every match of a query satisfies, so that a read can leave the rest out.

use std::ops::Range;
use std::sync::Arc;

use super::expr::{Condition, Expr};
use super::predicate::{Found, Predicate};
use super::subject::Measure;
use crate::codec::Part;
use crate::record::Partition;

pub const EVERY_NUMBER: Range<i128> = i64::MIN as i128..i64::MAX as i128 + 1;

#[derive(Clone, Debug)]
pub struct Limits {
    /// Never reversed; empty if no offset can match.
    pub offsets: Range<i64>,
    /// Every match has a timestamp, and none is earlier than this.
    pub not_before: Option<i64>,
    /// Every match has exactly this key.
    pub key: Option<Vec<u8>>,
    expr: Arc<Expr>,
}

impl Default for Limits {
    fn default() -> Self {
        Self::of(&Arc::default())
    }
}

impl Limits {
    pub(super) fn of(expr: &Arc<Expr>) -> Self {
        let clamp = |bound: i128| bound.clamp(0, i64::MAX.into()) as i64;
        let offsets = bounds(expr, Measure::Offset);
        let earliest = bounds(expr, Measure::Time).start;
        Self {
            offsets: clamp(offsets.start)..clamp(offsets.end.max(offsets.start)),
            // Kafka's time index takes a negative time for "the start" or "the end".
            not_before: (earliest > 0).then(|| clamp(earliest)),
            key: only_key(expr).map(<[u8]>::to_vec),
            expr: Arc::clone(expr),
        }
    }

    /// Whether a record of this partition can match.
    pub fn allows(&self, partition: &Partition) -> bool {
        let verdict = self.expr.judge(&mut |condition| match condition {
            Condition::Within(Measure::Partition, ids) => Some(ids.contains(&partition.id.into())),
            Condition::Topic(predicate) => Some(predicate.accepts(Found::Text(partition.topic.as_bytes()))),
            _ => None,
        });
        verdict != Some(false)
    }
}

/// A range that holds this measure of every match.
fn bounds(expr: &Expr, measure: Measure) -> Range<i128> {
    let each =
        |terms: &[Expr]| terms.iter().map(|term| bounds(term, measure)).collect::<Vec<_>>().into_iter();
    let bounds = match expr {
        Expr::Is(Condition::Within(tested, range)) if *tested == measure => Some(range.clone()),
        Expr::All(terms) => each(terms).reduce(|a, b| a.start.max(b.start)..a.end.min(b.end)),
        Expr::Any(terms) => each(terms).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)),
        _ => None,
    };
    bounds.unwrap_or(EVERY_NUMBER)
}

fn only_key(expr: &Expr) -> Option<&[u8]> {
    let terms = if let Expr::All(terms) = expr { terms } else { std::slice::from_ref(expr) };
    // Hex stands for bytes and for its own letters, of which another term may rule one out.
    let is_ruled_out = |key: &[u8]| {
        terms.iter().any(|term| matches!(term, Expr::Not(test) if keys(test).any(|other| other == key)))
    };
    terms.iter().find_map(|term| {
        if let Expr::All(_) = term {
            return only_key(term);
        }
        let mut left = keys(term).filter(|key| !is_ruled_out(key));
        left.next().filter(|_| left.next().is_none())
    })
}

/// The keys that `expr` accepts, if it is a test of the whole key for equality.
fn keys(expr: &Expr) -> impl Iterator<Item = &[u8]> {
    let operands = match expr {
        Expr::Is(Condition::Whole(Part::Key, Predicate::OneOf { operands, negated: false })) => &operands[..],
        _ => &[],
    };
    operands.iter().map(|operand| &operand.text[..])
}
