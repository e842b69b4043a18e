//! Confluent's decimal, exactly: digits in two's complement, a precision and a scale.

use num_bigint::BigInt;

use super::wire::Wire;

/// Converting between bases takes quadratic time, so longer ones stay as their fields.
const MAX_DIGITS: usize = 1000;

/// Writes nothing if the number is too long, or has more digits than its precision keeps.
pub fn write(bytes: &[u8], precision: u32, scale: i32, out: &mut Vec<u8>) -> Option<()> {
    let unscaled =
        (bytes.len() <= MAX_DIGITS / 3).then(|| BigInt::from_signed_bytes_be(bytes).to_string())?;
    let (sign, digits) = unscaled.split_at(usize::from(unscaled.starts_with('-')));
    (precision == 0 || digits.len() <= precision as usize).then_some(())?;
    let text = if let Ok(places @ 1..=100) = usize::try_from(scale) {
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
        format!("{sign}{whole:0>1}.{fraction:0>places$}")
    } else if scale == 0 {
        unscaled
    } else {
        format!("{unscaled}e{}", -i64::from(scale))
    };
    out.extend(text.bytes());
    Some(())
}

/// Appends the fields for a JSON number.
pub fn read(number: &str, out: &mut Vec<u8>) -> Option<()> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let scale = i32::try_from((fraction.len() as i64).checked_sub(exponent.parse().ok()?)?).ok()?;
    let digits = (mantissa.len() <= MAX_DIGITS).then(|| [whole, fraction].concat())?;
    let precision = digits.trim_start_matches(['-', '0']).len().max(1);
    Wire::Bytes(&digits.parse::<BigInt>().ok()?.to_signed_bytes_be()).put(1, out);
    Wire::Varint(precision as u64).put(2, out);
    Wire::Varint(i64::from(scale) as u64).put_unless_zero(3, out);
    Some(())
}
