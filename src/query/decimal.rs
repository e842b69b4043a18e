//! Numbers compared exactly, as the decimal digits that they are written in.

use std::borrow::Cow;
use std::cmp::Ordering;

/// A query's numbers have exponents of at most this many digits. A record's may have any number:
/// they saturate far beyond a query's, so that comparing the two is still exact.
pub const MAX_EXPONENT_DIGITS: u32 = 18;

/// The number `sign × 0.digits × 10^exponent`.
#[derive(Clone, Debug)]
pub struct Decimal<'a> {
    sign: i8,
    exponent: i128,
    /// From the first digit that is not zero to the last; the decimal point may be among them.
    digits: Cow<'a, [u8]>,
}

impl<'a> Decimal<'a> {
    /// Reads JSON's numbers, and also `+5`, `.5` and `007`.
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let (sign, text) = split_sign(text);
        let whole = count_digits(text);
        let has_point = text.get(whole) == Some(&b'.');
        let fraction = if has_point { count_digits(&text[whole + 1..]) } else { 0 };
        if whole + fraction == 0 {
            return None;
        }
        let (mantissa, rest) = text.split_at(whole + usize::from(has_point) + fraction);
        let power = match rest {
            [] => 0,
            [b'e' | b'E', power @ ..] => parse_power(power)?,
            _ => return None,
        };
        let is_significant = |&byte: &u8| byte > b'0';
        let Some(first) = mantissa.iter().position(is_significant) else {
            return Some(Self { sign: 0, exponent: 0, digits: Cow::Borrowed(&[]) });
        };
        let last = mantissa.iter().rposition(is_significant)?;
        let exponent = power + whole as i128 - first as i128 + i128::from(first > whole);
        Some(Self { sign, exponent, digits: Cow::Borrowed(&mantissa[first..=last]) })
    }

    pub fn into_owned(self) -> Decimal<'static> {
        Decimal { sign: self.sign, exponent: self.exponent, digits: self.digits.into_owned().into() }
    }

    pub fn is_within_limit(&self) -> bool {
        self.exponent.abs() <= 10_i128.pow(MAX_EXPONENT_DIGITS)
    }

    pub fn compare(&self, other: &Decimal<'_>) -> Ordering {
        self.sign.cmp(&other.sign).then_with(|| {
            let magnitude =
                self.exponent.cmp(&other.exponent).then_with(|| self.digits().cmp(other.digits()));
            if self.sign < 0 { magnitude.reverse() } else { magnitude }
        })
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.digits.iter().copied().filter(|&byte| byte != b'.')
    }
}

fn split_sign(text: &[u8]) -> (i8, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, text),
    }
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn parse_power(text: &[u8]) -> Option<i128> {
    let (sign, digits) = split_sign(text);
    if digits.is_empty() || count_digits(digits) < digits.len() {
        return None;
    }
    let power =
        digits.iter().fold(0_u64, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
    Some(i128::from(sign) * i128::from(power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_ordered_exactly() {
        // Rising, with equal numbers in one row.
        let rows: [&[&str]; 12] = [
            &["-1e99999999999999999999999999999999999999999"],
            &["-10", "-1e1", "-10.0"],
            &["-9.99"],
            &["0", "-0", "0.000", "0e999999999999999999999999"],
            &["1e-999999999999999999"],
            &["0.05", ".05", "5E-2"],
            &["1.1", "1.10", "+001.1", "11e-1", "0.011e+2"],
            &["1.1000000000000000000000001"],
            &["100", "100.", "1e2"],
            &["9007199254740992"],
            &["9007199254740993"],
            &["1e999999999999999999"],
        ];
        let ranked =
            || rows.iter().enumerate().flat_map(|(rank, row)| row.iter().map(move |text| (rank, text)));
        let parse = |text: &'static str| Decimal::parse(text.as_bytes()).unwrap();
        for (rank, a) in ranked() {
            for (other_rank, b) in ranked() {
                assert_eq!(parse(a).compare(&parse(b)), rank.cmp(&other_rank), "{a} and {b}");
            }
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", "-", ".", "1e", "e5", "1e+", "1.2.3", "1e2x", "0x10", "1,000", " 1", "NaN"] {
            assert!(Decimal::parse(text.as_bytes()).is_none(), "{text}");
        }
    }
}
