//! Avro's integers and lengths, in both directions.

use crate::codec::field_error::{FieldError, fault};
use crate::record::put_varint;

/// It is boxed so that results fit in registers.
#[derive(Debug)]
pub struct Fault(pub Box<FieldError>);

impl Fault {
    #[cold]
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(Box::new(fault(message.to_string())))
    }

    /// Notes that the fault lies inside a step of a path, such as `.name` or `[0]`.
    #[cold]
    pub fn within(mut self, step: impl std::fmt::Display) -> Self {
        self.0.path.insert_str(0, &step.to_string());
        self
    }
}

const ENDS_EARLY: &str = "the data ends early";

/// The bytes that are still to be read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub fn long(&mut self) -> Result<i64, Fault> {
        let zigzag = match self.0 {
            [byte @ 0..0x80, rest @ ..] => {
                self.0 = rest;
                u64::from(*byte)
            }
            _ => self.varint()?,
        };
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    fn varint(&mut self) -> Result<u64, Fault> {
        let mut value = 0;
        for (at, &byte) in self.0.iter().enumerate() {
            if at == 9 && byte > 1 {
                return Err(Fault::new("an integer has more than 64 bits"));
            }
            value |= u64::from(byte & 0x7f) << (7 * at);
            if byte < 0x80 {
                self.0 = &self.0[at + 1..];
                return Ok(value);
            }
        }
        Err(Fault::new(ENDS_EARLY))
    }

    #[inline]
    pub fn int(&mut self) -> Result<i32, Fault> {
        i32::try_from(self.long()?).map_err(|_| Fault::new("an int has more than 32 bits"))
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        self.0.split_off(..length).ok_or_else(|| Fault::new(ENDS_EARLY))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    /// A length, and then that many bytes.
    #[inline]
    pub fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let length = usize::try_from(self.long()?).map_err(|_| Fault::new("a length is negative"))?;
        self.take(length)
    }

    /// An index, and the one of `choices` that it picks.
    #[inline]
    pub fn pick<'c, T>(&mut self, choices: &'c [T], what: &str) -> Result<(usize, &'c T), Fault> {
        let index = self.long()?;
        let chosen = usize::try_from(index).ok().and_then(|index| Some((index, choices.get(index)?)));
        chosen.ok_or_else(|| Fault::new(format_args!("the schema has no {what} {index}")))
    }
}

pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    put_varint(out, bytes.len() as i64);
    out.extend_from_slice(bytes);
}
