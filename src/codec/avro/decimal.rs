//! Avro's two kinds of decimal: with the scale in the schema, or in the value.

use super::wire::{self, Fault, Reader};
use crate::codec::decimal::{self, MAX_BYTES, MAX_DIGITS, Number, sign_byte};
use crate::record::put_varint;

#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    pub precision: usize,
    pub scale: usize,
    /// `None` if the bytes have a length before them.
    pub size: Option<usize>,
}

impl Decimal {
    pub fn read<const SHOW: bool>(self, reader: &mut Reader, out: &mut Vec<u8>) -> Result<(), Fault> {
        let bytes = match self.size {
            Some(size) => reader.take(size)?,
            None => reader.bytes()?,
        };
        // Only its length can be at fault.
        if SHOW || bytes.len() > MAX_BYTES {
            decimal::write(bytes, self.scale, out).map_err(Fault::new)?;
        }
        Ok(())
    }

    /// Encodes a JSON number, and never rounds it.
    pub fn encode(self, number: &str, out: &mut Vec<u8>) -> Result<(), String> {
        let Self { precision, scale, size } = self;
        let Number { is_negative, digits, scale: given_scale } = Number::parse(number)?;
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
        let digits = significant.to_owned() + &"0".repeat(zeros as usize);
        let bytes = Number { is_negative, digits, scale: scale as i32 }.unscaled()?;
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
    decimal::write_scaled(bytes, scale, out).map(drop).map_err(Fault::new)
}

pub fn encode_big(number: &str, out: &mut Vec<u8>) -> Result<(), String> {
    let (number, mut parts) = (Number::parse(number)?, Vec::new());
    wire::write_bytes(&number.unscaled()?, &mut parts);
    put_varint(&mut parts, number.scale.into());
    wire::write_bytes(&parts, out);
    Ok(())
}
