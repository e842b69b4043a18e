//! Decimals, exactly: between two's-complement bytes and JSON numbers.

use num_bigint::BigInt;

/// Converting between bases takes quadratic time, so size has a limit.
pub const MAX_BYTES: usize = 1600;
/// The digits that [`MAX_BYTES`] can hold.
pub const MAX_DIGITS: usize = 3853;
/// A value's own scale above this is an exponent, so that a few bytes cannot ask for endless zeros.
const MOST_PLACES: usize = 100;

/// A JSON number, taken apart.
pub struct Number {
    pub is_negative: bool,
    /// Without leading zeros.
    pub digits: String,
    /// How many digits follow the point.
    pub scale: i32,
}

impl Number {
    pub fn parse(number: &str) -> Result<Self, String> {
        let unsigned = number.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let scale = exponent.parse().ok().and_then(|exponent| (fraction.len() as i64).checked_sub(exponent));
        Ok(Self {
            is_negative: number.starts_with('-'),
            digits: [whole, fraction].concat().trim_start_matches('0').into(),
            scale: scale.and_then(|scale| scale.try_into().ok()).ok_or("the exponent is too large")?,
        })
    }

    /// The digits as one integer.
    pub fn unscaled(&self) -> Result<Vec<u8>, String> {
        let text = format!("{}0{}", if self.is_negative { "-" } else { "" }, self.digits);
        let integer = (self.digits.len() <= MAX_DIGITS).then(|| text.parse::<BigInt>().ok()).flatten();
        let bytes = integer.map(|integer| integer.to_signed_bytes_be());
        bytes.filter(|bytes| bytes.len() <= MAX_BYTES).ok_or_else(too_large)
    }
}

/// Writes an integer with `places` of its digits after the point, and says how many digits it has.
pub fn write(unscaled: &[u8], places: usize, out: &mut Vec<u8>) -> Result<usize, String> {
    let (mut small, large) = (itoa::Buffer::new(), &mut String::new());
    let integer = match unscaled.len() {
        length @ ..=16 => {
            let mut wide = [sign_byte(unscaled); 16];
            wide[16 - length..].copy_from_slice(unscaled);
            small.format(i128::from_be_bytes(wide))
        }
        ..=MAX_BYTES => {
            *large = BigInt::from_signed_bytes_be(unscaled).to_string();
            large
        }
        _ => return Err(too_large()),
    };
    let (sign, digits) = integer.as_bytes().split_at(usize::from(integer.starts_with('-')));
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.extend_from_slice(sign);
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if places > 0 {
        out.push(b'.');
        out.extend(std::iter::repeat_n(b'0', places - fraction.len()));
        out.extend_from_slice(fraction);
    }
    Ok(digits.len())
}

/// As [`write`], for a scale that comes with the value rather than from the schema.
pub fn write_scaled(unscaled: &[u8], scale: i32, out: &mut Vec<u8>) -> Result<usize, String> {
    if let Ok(places @ ..=MOST_PLACES) = usize::try_from(scale) {
        return write(unscaled, places, out);
    }
    write(unscaled, 0, out).inspect(|_| out.extend(format!("e{}", -i64::from(scale)).bytes()))
}

/// What an integer is padded with.
pub fn sign_byte(bytes: &[u8]) -> u8 {
    if matches!(bytes, [0x80..=0xff, ..]) { 0xff } else { 0 }
}

fn too_large() -> String {
    format!("a decimal is over the limit of {MAX_BYTES} bytes")
}
