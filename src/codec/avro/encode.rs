//! JSON to Avro bytes, guided by the schema, with errors that name the field.

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use uuid::Uuid;

use super::decode::deeper;
use super::plan::{Field, Node, Record};
use super::union::Union;
use super::wire::{Fault, write_bytes};
use super::{Schema, decimal};
use crate::codec::FieldError;
use crate::codec::input::Input;
use crate::record::put_varint;
use crate::text;

/// Defaults can hold defaults, so one small value could stand for any number of them.
const MAX_DEFAULT_VALUES: usize = 1 << 20;

pub fn from_json(schema: &Schema, json: &str) -> Result<Vec<u8>, FieldError> {
    let mut encoder = Encoder::new(&schema.records);
    encoder.value(&schema.root, &Input::parse(json)?, 0).map_err(|Fault(error)| *error)?;
    Ok(encoder.out)
}

pub struct Encoder<'a> {
    records: &'a [Record],
    pub out: Vec<u8>,
    /// Whether the input is a default, and so spelled as schemas spell values.
    in_default: bool,
    default_values: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(records: &'a [Record]) -> Self {
        Self { records, out: Vec::new(), in_default: false, default_values: 0 }
    }

    fn value(&mut self, node: &Node, input: &Input, depth: usize) -> Result<(), Fault> {
        if self.in_default {
            self.default_values += 1;
            if self.default_values > MAX_DEFAULT_VALUES {
                return Err(Fault::new("the defaults are too large"));
            }
            if let Input::String(text) = input
                && let Some(size) = self.raw_size(node)
            {
                let bytes: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
                return write_raw(&bytes.map_err(Fault::new)?, size, &mut self.out).map_err(Fault::new);
            }
        }
        match (node, input) {
            (Node::Union(union), _) => self.union(union, input, depth),
            (Node::Record(record), Input::Object(members)) => {
                self.record(&self.records[*record], members, deeper(depth)?)
            }
            (Node::Array(item), Input::Array(items)) => self.block(items, |this, index, input| {
                this.value(item, input, deeper(depth)?).map_err(|it| it.within(format_args!("[{index}]")))
            }),
            (Node::Map(item), Input::Object(members)) => self.block(members, |this, _, (key, input)| {
                write_bytes(key.as_bytes(), &mut this.out);
                this.value(item, input, deeper(depth)?).map_err(|fault| fault.within(step(key)))
            }),
            _ => scalar(node, input, &mut self.out).map_err(Fault::new),
        }
    }

    /// The size of a type whose default is a string with a character for each byte.
    fn raw_size(&self, node: &Node) -> Option<Size> {
        match node {
            Node::Bytes | Node::BigDecimal => Some(None),
            Node::Fixed(size) => Some(Some(*size)),
            Node::Decimal(decimal) => Some(decimal.size),
            Node::FixedUuid => Some(Some(16)),
            Node::Record(record) => {
                matches!(self.records[*record].fields.first()?.node, Node::DurationPart).then_some(Some(12))
            }
            _ => None,
        }
    }

    fn block<T>(
        &mut self,
        items: &[T],
        write: impl Fn(&mut Self, usize, &T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if !items.is_empty() {
            put_varint(&mut self.out, items.len() as i64);
        }
        items.iter().enumerate().try_for_each(|(index, item)| write(self, index, item))?;
        self.out.push(0);
        Ok(())
    }

    fn record(&mut self, record: &Record, members: &[(String, Input)], depth: usize) -> Result<(), Fault> {
        let mut given = vec![None; record.fields.len()];
        for (name, input) in members {
            let Some(position) = record.position(name) else {
                let known = listed(record.fields.iter().map(|field| &field.name));
                return Err(
                    Fault::new(format_args!("is not a field; the fields are {known}")).within(step(name))
                );
            };
            if given[position].replace(input).is_some() {
                return Err(Fault::new("is given twice").within(step(name)));
            }
        }
        record.fields.iter().zip(given).try_for_each(|(field, input)| {
            match input {
                Some(input) => self.value(&field.node, input, depth),
                None => self.default(field, depth),
            }
            .map_err(|fault| fault.within(step(&field.name)))
        })
    }

    pub fn default(&mut self, field: &Field, depth: usize) -> Result<(), Fault> {
        let default = field.default.as_ref().ok_or_else(|| Fault::new("is missing, and has no default"))?;
        let was_in_default = std::mem::replace(&mut self.in_default, true);
        let written = self.value(&field.node, default, depth);
        self.in_default = was_in_default;
        written.map_err(|fault| {
            if was_in_default {
                return fault;
            }
            Fault::new(format_args!("is missing, and its default is unfit: {}", fault.0.message))
        })
    }

    fn union(&mut self, union: &Union, input: &Input, depth: usize) -> Result<(), Fault> {
        let start = self.out.len();
        let write = |this: &mut Self, index: usize, input| {
            this.out.truncate(start);
            put_varint(&mut this.out, index as i64);
            this.value(&union.branches[index].node, input, depth)
        };
        if self.in_default {
            // A default belongs to the first branch that it fits.
            if (0..union.branches.len()).any(|index| write(self, index, input).is_ok()) {
                return Ok(());
            }
        } else if let Some((index, input)) = union.choose(input, self.records) {
            return write(self, index, input);
        }
        let names = listed(union.branches.iter().map(|branch| &branch.name));
        Err(Fault::new(format_args!("fits none of {names}")))
    }
}

/// Encodes a value that holds no others.
pub fn scalar(node: &Node, input: &Input, out: &mut Vec<u8>) -> Result<(), String> {
    match (node, input) {
        (Node::Null, Input::Null) => {}
        (Node::Boolean, Input::Bool(value)) => out.push((*value).into()),
        (Node::Int | Node::Long | Node::Temporal(_), Input::Number(number)) => {
            let is_int = matches!(node, Node::Int) || matches!(node, Node::Temporal(it) if it.is_int());
            let (min, max) = if is_int { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
            put_varint(out, integer(number, min, max)?);
        }
        (Node::DurationPart, Input::Number(number)) => {
            out.extend((integer(number, 0, u32::MAX.into())? as u32).to_le_bytes());
        }
        (Node::Float, _) => out.extend(float::<f32>(input)?.to_le_bytes()),
        (Node::Double, _) => out.extend(float::<f64>(input)?.to_le_bytes()),
        (Node::String | Node::TextUuid, Input::String(text)) => write_bytes(text.as_bytes(), out),
        (Node::Bytes, Input::String(text)) => write_raw(&base64(text)?, None, out)?,
        (Node::Fixed(size), Input::String(text)) => write_raw(&base64(text)?, Some(*size), out)?,
        (Node::FixedUuid, Input::String(text)) => {
            out.extend(Uuid::try_parse(text).map_err(|_| "expected a UUID")?.as_bytes());
        }
        (Node::Enum(symbols), Input::String(text)) => {
            let index = symbols.iter().position(|symbol| symbol == text);
            put_varint(out, index.ok_or_else(|| format!("expected {}", expected(node)))? as i64);
        }
        (Node::Decimal(decimal), Input::Number(number)) => decimal.encode(number, out)?,
        (Node::BigDecimal, Input::Number(number)) => decimal::encode_big(number, out)?,
        (Node::Temporal(temporal), Input::String(text)) => put_varint(out, temporal.parse(text)?),
        _ => return Err(format!("expected {}, not {}", expected(node), input.kind())),
    }
    Ok(())
}

fn expected(node: &Node) -> String {
    let noun = match node {
        Node::Enum(symbols) => return format!("one of {}", listed(symbols.iter())),
        Node::Temporal(temporal) => return temporal.expected(),
        Node::Null => "null",
        Node::Boolean => "true or false",
        Node::Int | Node::Long | Node::DurationPart => "a whole number",
        Node::Float | Node::Double | Node::Decimal(_) | Node::BigDecimal => "a number",
        Node::String => "a string",
        Node::Bytes | Node::Fixed(_) => "a string of base64",
        Node::TextUuid | Node::FixedUuid => "a UUID",
        Node::Array(_) => "an array",
        Node::Map(_) | Node::Record(_) | Node::Union(_) => "an object",
    };
    noun.into()
}

fn integer(number: &str, min: i64, max: i64) -> Result<i64, String> {
    let value = number.parse().ok().filter(|value| (min..=max).contains(value));
    value.ok_or_else(|| format!("expected a whole number from {min} to {max}"))
}

fn float<F: FromStr + Into<f64> + Copy>(input: &Input) -> Result<F, String> {
    let value = match input {
        Input::Number(number) => number.parse().ok().filter(|value: &F| (*value).into().is_finite()),
        Input::String(name) if matches!(name.as_str(), "NaN" | "Infinity" | "-Infinity") => name.parse().ok(),
        _ => return Err(format!("expected a number, not {}", input.kind())),
    };
    value.ok_or_else(|| "is too large for this type".into())
}

fn base64(text: &str) -> Result<Vec<u8>, &'static str> {
    BASE64_STANDARD.decode(text).map_err(|_| "expected bytes in base64")
}

/// A fixed number of bytes, or `None` for any number with a length before them.
type Size = Option<usize>;

fn write_raw(bytes: &[u8], size: Size, out: &mut Vec<u8>) -> Result<(), String> {
    match size {
        None => write_bytes(bytes, out),
        Some(size) if size == bytes.len() => out.extend_from_slice(bytes),
        Some(size) => return Err(format!("expected {size} bytes, not {}", bytes.len())),
    }
    Ok(())
}

/// The step of a path that leads to a key.
fn step(key: &str) -> String {
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word { format!(".{key}") } else { format!(".\"{}\"", text::escape(key)) }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    text::truncate(&names.take(60).map(String::as_str).collect::<Vec<_>>().join(", "), 120).into()
}
