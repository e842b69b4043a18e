//! Vouching for a field that is not shown, in a fraction of the time that decoding it takes.

use super::MAX_DEPTH;
use super::known::Known;
use super::scalar::Scalar;
use super::types::{Kind, Shape, Types};
use super::wire::{self, Wire};
use crate::codec::output::is_text;

/// Whether a value in a message at `depth` is sure to decode. `false` only says that it is not
/// plain: the decoder alone judges such a value, so that the two cannot disagree.
#[inline]
pub fn is_sound(types: &Types, kind: &Kind, wire: Wire<'_>, depth: usize) -> bool {
    match (kind, wire) {
        (Kind::Scalar(Scalar::String), _) => is_text(wire.bytes()),
        (Kind::Message(shape) | Kind::Group(shape), _) => {
            message(types, &types.shapes[*shape], wire.bytes(), depth + 1)
        }
        (Kind::Scalar(scalar), Wire::Bytes(packed)) if !matches!(scalar, Scalar::Bytes) => {
            pack(scalar, packed)
        }
        (Kind::Scalar(_), _) => true,
    }
}

fn message(types: &Types, shape: &Shape, mut rest: &[u8], depth: usize) -> bool {
    if depth > MAX_DEPTH || matches!(shape.known, Some(Known::Any)) {
        return false;
    }
    while !rest.is_empty() {
        let Ok((number, wire)) = wire::field(&mut rest) else { return false };
        let Some(slot) = shape.accepting(number, wire) else { return false };
        if !is_sound(types, &shape.fields[slot].kind, wire, depth) {
            return false;
        }
    }
    true
}

fn pack(scalar: &Scalar, mut rest: &[u8]) -> bool {
    let code = scalar.zero().code();
    std::iter::from_fn(|| (!rest.is_empty()).then(|| wire::value(code, &mut rest))).all(|value| value.is_ok())
}
