//! Protobuf's wire format: numbered values, read in place. No length is trusted or allocated.

use prost_reflect::prost::encoding::{decode_varint, encode_varint};

use crate::codec::field_error::{FieldError, fault};

pub const MAX_NUMBER: u32 = (1 << 29) - 1;

const GROUP_START: u8 = 3;
const GROUP_END: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wire<'a> {
    Varint(u64),
    Fixed64(u64),
    Bytes(&'a [u8]),
    Group(&'a [u8]),
    Fixed32(u32),
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the bytes end in the middle of a field")]
    Short,
    #[error("a number is cut short or too long")]
    Varint,
    #[error("the bytes do not start a Protobuf field")]
    Tag,
}

impl From<Malformed> for FieldError {
    #[cold]
    fn from(problem: Malformed) -> Self {
        fault(problem.to_string())
    }
}

impl<'a> Wire<'a> {
    /// The wire type in its tag.
    #[inline]
    pub fn code(self) -> u8 {
        match self {
            Self::Varint(_) => 0,
            Self::Fixed64(_) => 1,
            Self::Bytes(_) => 2,
            Self::Group(_) => GROUP_START,
            Self::Fixed32(_) => 5,
        }
    }

    #[inline]
    pub fn bits(self) -> u64 {
        match self {
            Self::Varint(bits) | Self::Fixed64(bits) => bits,
            Self::Fixed32(bits) => bits.into(),
            Self::Bytes(_) | Self::Group(_) => 0,
        }
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        if let Self::Bytes(bytes) | Self::Group(bytes) = self { bytes } else { &[] }
    }

    /// Appends the value without a tag, as in a packed list.
    pub fn put_value(self, out: &mut Vec<u8>) {
        match self {
            Self::Varint(bits) => encode_varint(bits, out),
            Self::Fixed64(bits) => out.extend(bits.to_le_bytes()),
            Self::Fixed32(bits) => out.extend(bits.to_le_bytes()),
            Self::Bytes(bytes) => {
                encode_varint(bytes.len() as u64, out);
                out.extend_from_slice(bytes);
            }
            Self::Group(bytes) => out.extend_from_slice(bytes),
        }
    }

    pub fn put(self, number: u32, out: &mut Vec<u8>) {
        let tag = |code: u8| u64::from(number) << 3 | u64::from(code);
        encode_varint(tag(self.code()), out);
        self.put_value(out);
        if let Self::Group(_) = self {
            encode_varint(tag(GROUP_END), out);
        }
    }

    /// Like [`Self::put`], but leaves out a default.
    pub fn put_unless_zero(self, number: u32, out: &mut Vec<u8>) {
        if self.bits() != 0 || !self.bytes().is_empty() {
            self.put(number, out);
        }
    }
}

/// Takes a field off the front of `rest`.
#[inline]
pub fn field<'a>(rest: &mut &'a [u8]) -> Result<(u32, Wire<'a>), Malformed> {
    let (number, code) = tag(rest)?;
    Ok((number, if code == GROUP_START { group(number, rest)? } else { value(code, rest)? }))
}

/// Takes a value without a tag off the front of `rest`.
#[inline]
pub fn value<'a>(code: u8, rest: &mut &'a [u8]) -> Result<Wire<'a>, Malformed> {
    Ok(match code {
        0 => Wire::Varint(varint(rest)?),
        1 => Wire::Fixed64(u64::from_le_bytes(fixed(rest)?)),
        2 => {
            let length = usize::try_from(varint(rest)?).map_err(|_| Malformed::Short)?;
            Wire::Bytes(rest.split_off(..length).ok_or(Malformed::Short)?)
        }
        5 => Wire::Fixed32(u32::from_le_bytes(fixed(rest)?)),
        _ => return Err(Malformed::Tag),
    })
}

#[inline]
fn tag(rest: &mut &[u8]) -> Result<(u32, u8), Malformed> {
    match u32::try_from(varint(rest)?) {
        Ok(tag @ 8..) => Ok((tag >> 3, tag as u8 & 7)),
        _ => Err(Malformed::Tag),
    }
}

#[inline]
fn varint(rest: &mut &[u8]) -> Result<u64, Malformed> {
    decode_varint(rest).map_err(|_| Malformed::Varint)
}

fn fixed<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], Malformed> {
    let (bytes, after) = rest.split_first_chunk().ok_or(Malformed::Short)?;
    *rest = after;
    Ok(*bytes)
}

/// Inner groups are only counted here; their ends are matched when they are read in turn.
#[cold]
fn group<'a>(number: u32, rest: &mut &'a [u8]) -> Result<Wire<'a>, Malformed> {
    let (whole, mut open) = (*rest, 0_usize);
    loop {
        let body = &whole[..whole.len() - rest.len()];
        match tag(rest)? {
            (_, GROUP_START) => open += 1,
            (_, GROUP_END) if open > 0 => open -= 1,
            (ended, GROUP_END) if ended == number => return Ok(Wire::Group(body)),
            (_, code) => _ = value(code, rest)?,
        }
    }
}

/// The depth inside a message that lies at `depth`.
#[inline]
pub fn deeper(depth: usize) -> Result<usize, FieldError> {
    if depth < super::MAX_DEPTH {
        return Ok(depth + 1);
    }
    Err(fault(format!("messages nest more than {} deep", super::MAX_DEPTH)))
}
