//! A value to start from: zeros and defaults, with one item in each array and map to show its shape.
//!
//! It is built as bytes and decoded, so it is spelled as every other value is.

use super::encode::Encoder;
use super::plan::{Field, Node};
use super::wire::write_bytes;
use super::{MAX_DEPTH, Schema};
use crate::codec::input::Input;
use crate::record::put_varint;

/// After this many values, whatever can be null or empty is.
const GENEROUS_VALUES: usize = 2000;
const MAX_VALUES: usize = 100_000;
const MAX_BYTES: usize = 1 << 20;

pub fn of(schema: &Schema) -> String {
    let mut builder = Builder { schema, out: Vec::new(), open: Vec::new(), values: 0 };
    let mut json = Vec::new();
    match builder.value(&schema.root, 0).and_then(|()| schema.decode(&builder.out, None, &mut json).ok()) {
        Some(()) => String::from_utf8_lossy(&json).into(),
        // The schema has no value of a sensible size, as when a record must contain itself.
        None => "{}".into(),
    }
}

struct Builder<'a> {
    schema: &'a Schema,
    out: Vec<u8>,
    /// The records that are being written.
    open: Vec<usize>,
    values: usize,
}

impl Builder<'_> {
    /// `None` if the value would hold a record that is already open, or pass a limit.
    fn value(&mut self, node: &Node, depth: usize) -> Option<()> {
        self.values += 1;
        if self.values > MAX_VALUES || depth > MAX_DEPTH {
            return None;
        }
        let generous = self.values < GENEROUS_VALUES;
        match node {
            Node::Null => {}
            Node::Float | Node::DurationPart => self.zeros(4)?,
            Node::Double => self.zeros(8)?,
            Node::FixedUuid => self.zeros(16)?,
            Node::Fixed(size) => self.zeros(*size)?,
            Node::Decimal(decimal) => decimal.encode("0", &mut self.out).ok()?,
            Node::BigDecimal => super::decimal::encode_big("0", &mut self.out).ok()?,
            Node::TextUuid => write_bytes(uuid::Uuid::nil().to_string().as_bytes(), &mut self.out),
            Node::Array(item) | Node::Map(item) => {
                let one_item: &[u8] = if matches!(node, Node::Map(_)) { b"\x02\x06key" } else { b"\x02" };
                if generous {
                    self.attempt(one_item, item, depth);
                }
                self.out.push(0);
            }
            Node::Union(union) => {
                let mut branches: Vec<_> = union.branches.iter().enumerate().collect();
                branches.sort_by_key(|(_, branch)| matches!(branch.node, Node::Null) == generous);
                branches.into_iter().find(|(index, branch)| {
                    let mut prefix = Vec::new();
                    put_varint(&mut prefix, *index as i64);
                    self.attempt(&prefix, &branch.node, depth)
                })?;
            }
            Node::Record(record) if self.open.contains(record) => return None,
            Node::Record(record) => {
                self.open.push(*record);
                let written =
                    self.schema.records[*record].fields.iter().try_for_each(|it| self.field(it, depth));
                self.open.pop();
                written?;
            }
            _ => self.zeros(1)?,
        }
        Some(())
    }

    /// A default of null, `[]` or `{}` would hide the field's shape, so only plain ones are used.
    fn field(&mut self, field: &Field, depth: usize) -> Option<()> {
        let mut encoder = Encoder::new(&self.schema.records);
        let is_plain = matches!(field.default, Some(Input::Bool(_) | Input::Number(_) | Input::String(_)));
        if is_plain && encoder.default(field, depth).is_ok() {
            self.values += 1;
            self.out.append(&mut encoder.out);
            return Some(());
        }
        self.value(&field.node, depth + 1)
    }

    /// Writes `prefix` and a value, or neither.
    fn attempt(&mut self, prefix: &[u8], node: &Node, depth: usize) -> bool {
        let start = self.out.len();
        self.out.extend_from_slice(prefix);
        let written = self.value(node, depth + 1).is_some();
        if !written {
            self.out.truncate(start);
        }
        written
    }

    fn zeros(&mut self, count: usize) -> Option<()> {
        let length = self.out.len().checked_add(count).filter(|length| *length <= MAX_BYTES)?;
        self.out.resize(length, 0);
        Some(())
    }
}
