//! A schema's messages as plain tables, made once so that a record costs no descriptor look-ups.

use std::collections::HashMap;

use prost_reflect::{Cardinality, DescriptorPool, FieldDescriptor, MessageDescriptor};

use super::known::Known;
use super::scalar::{Names, Scalar};
use super::wire::Wire;
use crate::json;

#[derive(Debug)]
pub struct Types {
    pub shapes: Vec<Shape>,
    pub by_name: HashMap<String, usize>,
}

/// A message type.
#[derive(Debug)]
pub struct Shape {
    pub name: String,
    pub nested: Vec<usize>,
    pub is_map_entry: bool,
    pub known: Option<Known>,
    /// As declared.
    pub fields: Vec<Field>,
    /// Positions in `fields`, by ascending field number.
    pub by_number: Vec<usize>,
    pub has_oneof: bool,
}

#[derive(Debug)]
pub struct Field {
    pub number: u32,
    pub name: String,
    pub json_name: String,
    /// `"name":`.
    pub label: Vec<u8>,
    pub kind: Kind,
    pub rule: Rule,
    /// Set only where it has rivals.
    pub oneof: Option<String>,
    /// A bit for each wire type that it accepts.
    codes: u8,
}

#[derive(Debug)]
pub enum Kind {
    Scalar(Scalar),
    Message(usize),
    Group(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Its default is not written, so absence means the default.
    Implicit,
    Optional,
    Required,
    List {
        packed: bool,
    },
    /// With the shape of its entries.
    Map(usize),
}

impl Types {
    pub fn new(pool: &DescriptorPool) -> Self {
        let by_name = pool.all_messages().map(|message| message.full_name().into()).zip(0..).collect();
        let shapes = pool.all_messages().map(|message| Shape::new(&message, &by_name)).collect();
        Self { shapes, by_name }
    }

    /// The type that an `Any`'s URL names.
    pub fn packed(&self, url: &str) -> Option<usize> {
        self.by_name.get(url.rsplit('/').next()?).copied()
    }
}

impl Shape {
    fn new(message: &MessageDescriptor, by_name: &HashMap<String, usize>) -> Self {
        let mut declared: Vec<_> = message.fields().collect();
        if !message.is_map_entry() {
            declared.sort_by_key(|field| field.path().last().copied());
        }
        let fields: Vec<_> = declared.iter().map(|field| Field::new(field, by_name)).collect();
        let mut by_number: Vec<_> = (0..fields.len()).collect();
        by_number.sort_by_key(|&slot| fields[slot].number);
        Self {
            name: message.full_name().into(),
            nested: message.child_messages().map(|child| by_name[child.full_name()]).collect(),
            is_map_entry: message.is_map_entry(),
            known: Known::of(message.full_name(), &fields),
            has_oneof: fields.iter().any(|field| field.oneof.is_some()),
            fields,
            by_number,
        }
    }

    /// The position of the field with this number.
    #[inline]
    fn slot(&self, number: u32) -> Option<usize> {
        let usual = number as usize - 1;
        if self.fields.get(usual).is_some_and(|field| field.number == number) {
            return Some(usual);
        }
        let found = self.by_number.binary_search_by_key(&number, |&slot| self.fields[slot].number);
        found.ok().map(|at| self.by_number[at])
    }

    /// The position of the field that can have been written so. If none, Protobuf counts it as unknown.
    #[inline]
    pub fn accepting(&self, number: u32, wire: Wire<'_>) -> Option<usize> {
        self.slot(number).filter(|&slot| self.fields[slot].codes >> wire.code() & 1 == 1)
    }
}

impl Field {
    fn new(field: &FieldDescriptor, by_name: &HashMap<String, usize>) -> Self {
        let kind = Kind::new(field, by_name);
        let rule = match (field.cardinality(), &kind) {
            (_, &Kind::Message(entry)) if is_sound_map(field) => Rule::Map(entry),
            (Cardinality::Repeated, _) => Rule::List { packed: field.is_packed() },
            (Cardinality::Required, _) => Rule::Required,
            (_, Kind::Scalar(_)) if !field.supports_presence() => Rule::Implicit,
            _ => Rule::Optional,
        };
        let may_be_packed = matches!((&kind, rule), (Kind::Scalar(_), Rule::List { .. }));
        let codes = 1 << kind.zero().code() | u8::from(may_be_packed) << Wire::Bytes(&[]).code();
        let mut label = Vec::new();
        json::write_string(field.name(), &mut label);
        label.push(b':');
        let oneof = field.containing_oneof().filter(|oneof| oneof.fields().len() > 1);
        Self {
            number: field.number(),
            name: field.name().into(),
            json_name: field.json_name().into(),
            label,
            kind,
            rule,
            codes,
            oneof: oneof.map(|oneof| oneof.name().into()),
        }
    }
}

/// A descriptor can mark any message as a map's entry, whatever its fields.
fn is_sound_map(field: &FieldDescriptor) -> bool {
    let is_pair = |entry: &MessageDescriptor| entry.fields().map(|field| field.number()).eq([1, 2]);
    let has_plain_key = |entry: &MessageDescriptor| entry.map_entry_key_field().kind().as_message().is_none();
    field.is_map() && field.kind().as_message().is_some_and(|entry| is_pair(entry) && has_plain_key(entry))
}

impl Kind {
    fn new(field: &FieldDescriptor, by_name: &HashMap<String, usize>) -> Self {
        use prost_reflect::Kind as Declared;
        Self::Scalar(match field.kind() {
            Declared::Message(message) if field.is_group() => {
                return Self::Group(by_name[message.full_name()]);
            }
            Declared::Message(message) => return Self::Message(by_name[message.full_name()]),
            Declared::Enum(names) => Scalar::Enum(Names::new(&names)),
            Declared::Double => Scalar::Double,
            Declared::Float => Scalar::Float,
            Declared::Int32 => Scalar::Int32,
            Declared::Int64 => Scalar::Int64,
            Declared::Uint32 => Scalar::Uint32,
            Declared::Uint64 => Scalar::Uint64,
            Declared::Sint32 => Scalar::Sint32,
            Declared::Sint64 => Scalar::Sint64,
            Declared::Fixed32 => Scalar::Fixed32,
            Declared::Fixed64 => Scalar::Fixed64,
            Declared::Sfixed32 => Scalar::Sfixed32,
            Declared::Sfixed64 => Scalar::Sfixed64,
            Declared::Bool => Scalar::Bool,
            Declared::String => Scalar::String,
            Declared::Bytes => Scalar::Bytes,
        })
    }

    /// How its default would be written.
    pub fn zero(&self) -> Wire<'static> {
        match self {
            Self::Scalar(scalar) => scalar.zero(),
            Self::Message(_) => Wire::Bytes(&[]),
            Self::Group(_) => Wire::Group(&[]),
        }
    }
}
