//! Decimals, exactly: between two's-complement bytes and JSON numbers.

use num_bigint::BigInt;

use super::wire::{self, Fault, Reader};

/// Converting between bases takes quadratic time, so size has a limit.
pub const MAX_BYTES: usize = 1600;
/// The digits that [`MAX_BYTES`] can hold.
pub const MAX_DIGITS: usize = 3853;

#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    pub precision: usize,
    pub scale: usize,
    /// `None` if the bytes have a length before them.
    pub size: Option<usize>,
}

impl Decimal {
    pub fn read(self, reader: &mut Reader, out: &mut Vec<u8>) -> Result<(), Fault> {
        let bytes = match self.size {
            Some(size) => reader.take(size)?,
            None => reader.bytes()?,
        };
        write_number(bytes, self.scale, out)
    }

    /// Encodes a JSON number, and never rounds it.
    pub fn encode(self, number: &str, out: &mut Vec<u8>) -> Result<(), String> {
        let Self { precision, scale, size } = self;
        let (sign, digits, given_scale) = split(number)?;
        let significant = digits.trim_end_matches('0');
        let zeros = if significant.is_empty() {
            0
        } else {
            (digits.len() - significant.len() + scale) as i128 - i128::from(given_scale)
        };
        if zeros < 0 {
            return Err(format!("has more than {scale} decimal places"));
        }
        let limit = precision.min(MAX_DIGITS);
        if significant.len() as i128 + zeros > limit as i128 {
            return Err(format!("has more than {} digits before the point", limit - scale));
        }
        let bytes = to_bytes(&format!("{sign}0{significant}{}", "0".repeat(zeros as usize)))?;
        let Some(size) = size else {
            wire::write_bytes(&bytes, out);
            return Ok(());
        };
        let padding = size.checked_sub(bytes.len()).ok_or_else(|| format!("does not fit in {size} bytes"))?;
        out.extend(std::iter::repeat_n(sign_byte(&bytes), padding));
        out.extend(bytes);
        Ok(())
    }
}

/// Reads a `big-decimal`, which carries its own scale.
pub fn read_big(reader: &mut Reader, out: &mut Vec<u8>) -> Result<(), Fault> {
    let mut parts = Reader(reader.bytes()?);
    let (bytes, scale) = (parts.bytes()?, parts.int()?);
    if let Ok(scale @ ..=100) = usize::try_from(scale) {
        return write_number(bytes, scale, out);
    }
    write_number(bytes, 0, out)?;
    out.extend(format!("e{}", -i64::from(scale)).bytes());
    Ok(())
}

pub fn encode_big(number: &str, out: &mut Vec<u8>) -> Result<(), String> {
    let (sign, digits, scale) = split(number)?;
    let mut parts = Vec::new();
    wire::write_bytes(&to_bytes(&format!("{sign}0{digits}"))?, &mut parts);
    wire::write_long(scale.into(), &mut parts);
    wire::write_bytes(&parts, out);
    Ok(())
}

fn write_number(bytes: &[u8], scale: usize, out: &mut Vec<u8>) -> Result<(), Fault> {
    let (mut small, large) = (itoa::Buffer::new(), &mut String::new());
    let unscaled = match bytes.len() {
        length @ ..=16 => {
            let mut wide = [sign_byte(bytes); 16];
            wide[16 - length..].copy_from_slice(bytes);
            small.format(i128::from_be_bytes(wide))
        }
        ..=MAX_BYTES => {
            *large = BigInt::from_signed_bytes_be(bytes).to_string();
            large
        }
        _ => return Err(Fault::new(too_large())),
    };
    let (sign, digits) = unscaled.as_bytes().split_at(usize::from(unscaled.starts_with('-')));
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    out.extend_from_slice(sign);
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if scale > 0 {
        out.push(b'.');
        out.extend(std::iter::repeat_n(b'0', scale - fraction.len()));
        out.extend_from_slice(fraction);
    }
    Ok(())
}

fn sign_byte(bytes: &[u8]) -> u8 {
    if matches!(bytes, [0x80..=0xff, ..]) { 0xff } else { 0 }
}

/// A JSON number's sign, its digits without leading zeros, and how many of them follow the point.
fn split(number: &str) -> Result<(&str, String, i32), String> {
    let (sign, number) = number.split_at(usize::from(number.starts_with('-')));
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let scale = exponent.parse().ok().and_then(|exponent| (fraction.len() as i64).checked_sub(exponent));
    let scale = scale.and_then(|scale| scale.try_into().ok()).ok_or("the exponent is too large")?;
    Ok((sign, [whole, fraction].concat().trim_start_matches('0').into(), scale))
}

/// `integer` is a sign, a zero and digits.
fn to_bytes(integer: &str) -> Result<Vec<u8>, String> {
    let parsed = (integer.len() <= MAX_DIGITS + 2).then(|| integer.parse::<BigInt>().ok()).flatten();
    let bytes = parsed.map(|integer| integer.to_signed_bytes_be());
    bytes.filter(|bytes| bytes.len() <= MAX_BYTES).ok_or_else(too_large)
}

fn too_large() -> String {
    format!("a decimal is over the limit of {MAX_BYTES} bytes")
}
