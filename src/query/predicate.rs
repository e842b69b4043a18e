//! What a test asks of one value, wherever that value was found.

use std::cmp::Ordering;

use super::decimal::Decimal;
use super::needle::Needle;
use super::operator::Order;

/// A value in a record.
#[derive(Clone, Copy, Debug)]
pub enum Found<'a> {
    /// A null key, value or header.
    Absent,
    /// A JSON string with its escapes undone, or the bytes of a key, value, header or topic name.
    Text(&'a [u8]),
    /// Any other JSON value, without white space.
    Json(&'a [u8]),
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub text: Vec<u8>,
    /// A quoted operand is compared with text alone.
    pub is_quoted: bool,
    pub number: Option<Decimal<'static>>,
}

impl Operand {
    pub fn quoted(text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), is_quoted: true, number: None }
    }

    pub fn word(word: &str) -> Self {
        let number = Decimal::parse(word.as_bytes()).map(Decimal::into_owned);
        Self { text: word.into(), is_quoted: false, number }
    }

    #[inline]
    fn equals(&self, found: Found<'_>) -> bool {
        match found {
            Found::Text(text) => text == self.text,
            Found::Json(_) if self.number.is_some() => self.place(found) == Some(Ordering::Equal),
            Found::Json(json) => !self.is_quoted && json == self.text,
            Found::Absent => false,
        }
    }

    /// How `found` compares with this. Against a number, text counts as the number that it spells,
    /// since amounts and 64-bit ids often travel as strings.
    #[inline]
    fn place(&self, found: Found<'_>) -> Option<Ordering> {
        match (found, &self.number) {
            (Found::Text(text) | Found::Json(text), Some(number)) => {
                Some(Decimal::parse(text)?.compare(number))
            }
            (Found::Text(text), None) => Some(text.cmp(&self.text)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Predicate {
    Exists,
    IsNull { negated: bool },
    OneOf { operands: Vec<Operand>, negated: bool },
    Order(Order, Operand),
    Finds(Needle),
}

impl Predicate {
    #[inline]
    pub fn accepts(&self, found: Found<'_>) -> bool {
        match (self, found) {
            (Self::Exists, _) => true,
            (Self::IsNull { negated }, _) => {
                matches!(found, Found::Absent | Found::Json(b"null")) != *negated
            }
            (_, Found::Absent) | (Self::Finds(_), Found::Json(b"null")) => false,
            (Self::OneOf { operands, negated }, _) => {
                operands.iter().any(|operand| operand.equals(found)) != *negated
            }
            (Self::Order(order, operand), _) => {
                operand.place(found).is_some_and(|place| order.accepts(place))
            }
            (Self::Finds(needle), Found::Text(text) | Found::Json(text)) => needle.is_in(text),
        }
    }

    /// Whether this compares with numbers alone.
    pub fn is_numeric(&self) -> bool {
        match self {
            Self::OneOf { operands, .. } => operands.iter().all(|operand| operand.number.is_some()),
            Self::Order(_, operand) => operand.number.is_some(),
            _ => false,
        }
    }
}
