//! Confluent's wire format: which schema a key or value names, in a header or before its body.

use std::fmt;

use uuid::Uuid;

use super::Part;
use crate::record::{RecordRef, put_varint, take_varint};

/// Registries count up from 1, or from 100,001. Binary data that starts with a zero is mostly above this.
const LIKELY_IDS: i32 = 1 << 20;
const DEEPEST_MESSAGE: i64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SchemaId {
    Number(i32),
    Guid(Uuid),
}

impl SchemaId {
    /// Takes a magic byte and an id off the front of `bytes`.
    #[inline]
    fn split(bytes: &[u8]) -> Option<(Self, &[u8])> {
        match bytes.split_first()? {
            (0, rest) => {
                let (id, rest) = rest.split_first_chunk()?;
                let id = i32::from_be_bytes(*id);
                (id > 0).then_some((Self::Number(id), rest))
            }
            (1, rest) => rest.split_first_chunk().map(|(id, rest)| (Self::Guid(Uuid::from_bytes(*id)), rest)),
            _ => None,
        }
    }

    /// The magic byte, the id, and the path to a Protobuf message if there is one.
    pub(super) fn to_bytes(self, indexes: Option<&[usize]>) -> Vec<u8> {
        let mut bytes = match self {
            Self::Number(id) => [&[0][..], &id.to_be_bytes()].concat(),
            Self::Guid(id) => [&[1][..], id.as_bytes()].concat(),
        };
        match indexes {
            None => {}
            Some([0]) => bytes.push(0),
            Some(path) => {
                for &number in [path.len()].iter().chain(path) {
                    put_varint(&mut bytes, number as i64);
                }
            }
        }
        bytes
    }
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(id) => id.fmt(f),
            Self::Guid(id) => id.fmt(f),
        }
    }
}

/// Where a schema's id goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Framing {
    #[default]
    Prefix,
    Header,
}

/// A key or value that seems to name a schema. Only a registry can tell whether it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    pub id: SchemaId,
    /// What follows the id, if that is in a header.
    in_header: Option<&'a [u8]>,
    /// After a prefix, this starts with any Protobuf indexes.
    pub(super) body: &'a [u8],
}

impl<'a> Frame<'a> {
    /// A header wins, since a body can start with any byte. A tombstone has no frame.
    #[inline]
    pub fn of(record: &RecordRef<'a>, part: Part) -> Option<Self> {
        let body = part.of(record)?;
        match id_header(record, part).and_then(SchemaId::split) {
            Some((id, rest)) => Some(Self { id, in_header: Some(rest), body }),
            None => Self::of_prefixed(body),
        }
    }

    #[inline]
    pub fn of_prefixed(bytes: &'a [u8]) -> Option<Self> {
        SchemaId::split(bytes).map(|(id, body)| Self { id, in_header: None, body })
    }

    pub fn framing(&self) -> Framing {
        if self.in_header.is_some() { Framing::Header } else { Framing::Prefix }
    }

    /// Whether this is more probably a frame than other binary data.
    pub fn is_likely(&self) -> bool {
        self.in_header.is_some() || matches!(self.id, SchemaId::Number(..LIKELY_IDS))
    }

    /// For Protobuf: the path to the message in its file, and the message's bytes.
    pub fn message(&self) -> Result<(Vec<usize>, &'a [u8]), String> {
        let (path, body) = self.signed_path().ok_or("the Protobuf message indexes are malformed")?;
        let indexes: Option<_> = path.clone().map(|index| usize::try_from(index).ok()).collect();
        let unknown = || format!("no message has the indexes {:?}", path.collect::<Vec<_>>());
        Ok((indexes.ok_or_else(unknown)?, body))
    }

    /// The bytes after the indexes, be those valid or not.
    pub(super) fn message_bytes(&self) -> &'a [u8] {
        self.signed_path().map_or(self.body, |(_, body)| body)
    }

    fn signed_path(&self) -> Option<(impl Iterator<Item = i64> + Clone, &'a [u8])> {
        let counted = self.in_header.unwrap_or(self.body);
        let mut rest = counted;
        let count = take_varint(&mut rest).filter(|count| (0..=DEEPEST_MESSAGE).contains(count))?;
        // A count of 0 is short for the one index 0.
        let start = if count == 0 { counted } else { rest };
        for _ in 0..count {
            take_varint(&mut rest)?;
        }
        let mut varints = &start[..start.len() - rest.len()];
        let path = std::iter::from_fn(move || take_varint(&mut varints));
        Some((path, if self.in_header.is_some() { self.body } else { rest }))
    }
}

#[inline]
pub(super) fn id_header<'a>(record: &RecordRef<'a>, part: Part) -> Option<&'a [u8]> {
    let name = part.id_header().as_bytes();
    record.headers.filter(|header| header.name == name).last()?.value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(indexes: &[u8]) -> Result<Vec<usize>, String> {
        let bytes = [b"\0\0\0\0\x07", indexes].concat();
        Frame::of_prefixed(&bytes).unwrap().message().map(|(path, _)| path)
    }

    #[test]
    fn message_indexes_are_zigzag_varints() {
        for (bytes, indexes) in [(&[0][..], &[0][..]), (&[2, 2], &[1]), (&[4, 0, 2], &[0, 1])] {
            assert_eq!(path(bytes).unwrap(), indexes);
            assert_eq!(&SchemaId::Number(7).to_bytes(Some(indexes))[5..], bytes);
        }
        assert_eq!(path(&[2, 1]).unwrap_err(), "no message has the indexes [-1]");
        for bytes in [&[][..], &[1], &[4, 0], &[0xfe, 0xff, 0xff, 0xff, 0x0f]] {
            assert!(path(bytes).unwrap_err().ends_with("malformed"));
        }
    }

    #[test]
    fn small_integers_are_no_frames() {
        assert_eq!(Frame::of_prefixed(&42_i64.to_be_bytes()), None);
        assert_eq!(Frame::of_prefixed(&42_i32.to_be_bytes()), None);
    }
}
