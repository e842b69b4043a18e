//! Single values, between the wire and JSON.

use prost_reflect::EnumDescriptor;

use super::wire::Wire;
use crate::codec::field_error::{FieldError, fault};
use crate::codec::input::Input;
use crate::codec::output::{write_base64, write_float, write_integer, write_text};
use crate::json;

#[derive(Debug, PartialEq, Eq)]
pub enum Scalar {
    Double,
    Float,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    Fixed32,
    Fixed64,
    Sfixed32,
    Sfixed64,
    Bool,
    String,
    Bytes,
    Enum(Names),
}

/// An enum's values. Asking its descriptor would touch a reference count that all workers share.
#[derive(Debug, PartialEq, Eq)]
pub struct Names {
    /// By ascending number, and aliases as declared.
    values: Vec<(i32, String)>,
    pub default: i32,
}

impl Names {
    pub fn new(declared: &EnumDescriptor) -> Self {
        let mut values: Vec<_> =
            declared.values().map(|value| (value.number(), value.name().to_owned())).collect();
        values.sort_by_key(|(number, _)| *number);
        Self { values, default: declared.default_value().number() }
    }

    fn name(&self, number: i32) -> Option<&str> {
        let (found, name) = self.values.get(self.values.partition_point(|(other, _)| *other < number))?;
        (*found == number).then_some(name)
    }

    fn number(&self, node: &Input) -> Result<i32, FieldError> {
        let found = node.string().ok().and_then(|text| self.values.iter().find(|(_, name)| name == text));
        found.map(|(number, _)| *number).or_else(|| node.integer(i32::MIN, i32::MAX).ok()).ok_or_else(|| {
            let names: Vec<_> = self.values.iter().map(|(_, name)| name.as_str()).collect();
            node.expected(format_args!("one of {}", names.join(", ")))
        })
    }
}

impl Scalar {
    /// How its default would be written.
    #[inline]
    pub fn zero(&self) -> Wire<'static> {
        match self {
            Self::Double | Self::Fixed64 | Self::Sfixed64 => Wire::Fixed64(0),
            Self::Float | Self::Fixed32 | Self::Sfixed32 => Wire::Fixed32(0),
            Self::String | Self::Bytes => Wire::Bytes(&[]),
            _ => Wire::Varint(0),
        }
    }

    #[inline]
    pub fn write(&self, wire: Wire<'_>, out: &mut Vec<u8>) -> Result<(), FieldError> {
        let bits = wire.bits();
        match self {
            Self::Double => write_float(f64::from_bits(bits), out),
            Self::Float => write_float(f32::from_bits(bits as u32), out),
            Self::Int32 | Self::Sfixed32 => write_integer(bits as i32, out),
            Self::Int64 | Self::Sfixed64 => write_integer(bits as i64, out),
            Self::Uint32 | Self::Fixed32 => write_integer(bits as u32, out),
            Self::Uint64 | Self::Fixed64 => write_integer(bits, out),
            Self::Sint32 => write_integer(from_zigzag((bits as u32).into()), out),
            Self::Sint64 => write_integer(from_zigzag(bits), out),
            Self::Bool => out.extend_from_slice(if bits == 0 { b"false" } else { b"true" }),
            Self::String => write_text(wire.bytes(), out).ok_or_else(not_utf8)?,
            Self::Bytes => write_base64(wire.bytes(), out),
            Self::Enum(names) => match names.name(bits as i32) {
                Some(name) => json::write_string(name, out),
                None => write_integer(bits as i32, out),
            },
        }
        Ok(())
    }

    /// `scratch` holds the result's bytes where `node` does not.
    pub fn read<'a>(&self, node: &'a Input, scratch: &'a mut Vec<u8>) -> Result<Wire<'a>, FieldError> {
        let int32 = || node.integer(i32::MIN, i32::MAX).map(i64::from);
        let int64 = || node.integer(i64::MIN, i64::MAX);
        Ok(match self {
            Self::Double => Wire::Fixed64(node.float::<f64>()?.to_bits()),
            Self::Float => Wire::Fixed32(node.float::<f32>()?.to_bits()),
            Self::Int32 => Wire::Varint(int32()? as u64),
            Self::Int64 => Wire::Varint(int64()? as u64),
            Self::Uint32 => Wire::Varint(node.integer(0, u32::MAX)?.into()),
            Self::Uint64 => Wire::Varint(node.integer(0, u64::MAX)?),
            Self::Sint32 => Wire::Varint(to_zigzag(int32()?)),
            Self::Sint64 => Wire::Varint(to_zigzag(int64()?)),
            Self::Fixed32 => Wire::Fixed32(node.integer(0, u32::MAX)?),
            Self::Fixed64 => Wire::Fixed64(node.integer(0, u64::MAX)?),
            Self::Sfixed32 => Wire::Fixed32(int32()? as u32),
            Self::Sfixed64 => Wire::Fixed64(int64()? as u64),
            Self::Bool => match node {
                Input::Bool(value) => Wire::Varint((*value).into()),
                _ => return Err(node.expected("true or false")),
            },
            Self::String => Wire::Bytes(node.string()?.as_bytes()),
            Self::Bytes => {
                *scratch = node.base64()?;
                Wire::Bytes(scratch)
            }
            Self::Enum(names) => Wire::Varint(i64::from(names.number(node)?) as u64),
        })
    }
}

#[cold]
pub fn not_utf8() -> FieldError {
    fault("the string is not UTF-8")
}

fn from_zigzag(bits: u64) -> i64 {
    (bits >> 1) as i64 ^ -((bits & 1) as i64)
}

fn to_zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}
