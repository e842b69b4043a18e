//! Avro bytes straight to JSON text, with no tree between.

use base64::prelude::{BASE64_STANDARD, Engine};
use uuid::Uuid;

use super::plan::{Node, Record};
use super::union::{Tagging, Union};
use super::wire::{Fault, Reader, Reason};
use super::{MAX_DEPTH, Schema, decimal};
use crate::json;

/// Names, nulls and empty records take no bytes, so a few bytes can stand for any amount of JSON.
/// A value may have this much of such text, and [`TEXT_A_BYTE`] more for each of its bytes.
const FREE_TEXT: usize = 1 << 20;
const TEXT_A_BYTE: usize = 128;
/// What an item of an array or map counts as: `null,`.
const ITEM_TEXT: usize = 5;

pub fn to_json(schema: &Schema, body: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
    let start = out.len();
    let allowance = body.len().saturating_mul(TEXT_A_BYTE).saturating_add(FREE_TEXT);
    let mut decoder = Decoder { records: &schema.records, reader: Reader(body), out, allowance };
    let done = decoder.value(&schema.root, 0).and_then(|()| match decoder.reader.0.len() {
        0 => Ok(()),
        left => Err(Fault::new(format_args!("{} left over", crate::text::counted(left as i64, "byte")))),
    });
    done.map_err(|Fault(reason)| {
        out.truncate(start);
        let Reason { path, message } = *reason;
        if path.is_empty() { message } else { format!("{}: {message}", crate::text::truncate(&path, 80)) }
    })
}

struct Decoder<'a> {
    records: &'a [Record],
    reader: Reader<'a>,
    out: &'a mut Vec<u8>,
    allowance: usize,
}

impl Decoder<'_> {
    fn value(&mut self, node: &Node, depth: usize) -> Result<(), Fault> {
        match node {
            Node::Null => self.put("null"),
            Node::Boolean => match self.reader.array()? {
                [0] => self.put("false"),
                [1] => self.put("true"),
                _ => return Err(Fault::new("a boolean is neither 0 nor 1")),
            },
            Node::Int => write_integer(self.reader.int()?.into(), self.out),
            Node::Long => write_integer(self.reader.long()?, self.out),
            Node::DurationPart => write_integer(u32::from_le_bytes(self.reader.array()?).into(), self.out),
            Node::Float => write_float(f32::from_le_bytes(self.reader.array()?), self.out),
            Node::Double => write_float(f64::from_le_bytes(self.reader.array()?), self.out),
            Node::String | Node::TextUuid => self.string()?,
            Node::Bytes => write_base64(self.reader.bytes()?, self.out),
            Node::Fixed(size) => write_base64(self.reader.take(*size)?, self.out),
            Node::FixedUuid => {
                let uuid = Uuid::from_bytes(self.reader.array()?).hyphenated();
                json::write_string(uuid.encode_lower(&mut Uuid::encode_buffer()), self.out);
            }
            Node::Enum(symbols) => {
                let (_, symbol) = self.reader.pick(symbols, "enum symbol")?;
                self.spend(symbol.len())?;
                json::write_string(symbol, self.out);
            }
            Node::Decimal(decimal) => {
                self.spend(decimal.scale)?;
                decimal.read(&mut self.reader, self.out)?;
            }
            Node::BigDecimal => decimal::read_big(&mut self.reader, self.out)?,
            Node::Temporal(temporal) => {
                let count = if temporal.is_int() { self.reader.int()?.into() } else { self.reader.long()? };
                temporal.write(count, self.out);
            }
            Node::Array(item) => return self.items(item, *b"[]", deeper(depth)?),
            Node::Map(item) => return self.items(item, *b"{}", deeper(depth)?),
            Node::Union(union) => return self.union(union, depth),
            Node::Record(record) => return self.record(&self.records[*record], deeper(depth)?),
        }
        Ok(())
    }

    #[inline]
    fn string(&mut self) -> Result<(), Fault> {
        let text = str::from_utf8(self.reader.bytes()?).map_err(|_| Fault::new("a string is not UTF-8"))?;
        json::write_string(text, self.out);
        Ok(())
    }

    fn record(&mut self, record: &Record, depth: usize) -> Result<(), Fault> {
        self.spend(record.weight)?;
        self.out.push(b'{');
        for field in &record.fields {
            self.put(&field.label);
            self.value(&field.node, depth).map_err(|fault| fault.within(format_args!(".{}", field.name)))?;
            self.out.push(b',');
        }
        self.close(b'}');
        Ok(())
    }

    /// The blocks of an array or, between braces, of a map.
    fn items(&mut self, item: &Node, [open, close]: [u8; 2], depth: usize) -> Result<(), Fault> {
        self.out.push(open);
        let mut index = 0_usize;
        loop {
            let count = self.reader.long()?;
            if count == 0 {
                self.close(close);
                return Ok(());
            }
            if count < 0 {
                // The block's size in bytes, for readers that skip it.
                self.reader.long()?;
            }
            let count = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
            self.spend(count.saturating_mul(ITEM_TEXT))?;
            for _ in 0..count {
                if open == b'{' {
                    self.string()?;
                    self.out.push(b':');
                }
                self.value(item, depth).map_err(|fault| fault.within(format_args!("[{index}]")))?;
                self.out.push(b',');
                index += 1;
            }
        }
    }

    fn union(&mut self, union: &Union, depth: usize) -> Result<(), Fault> {
        let (index, branch) = self.reader.pick(&union.branches, "union branch")?;
        if branch.tagging == Tagging::Never {
            return self.value(&branch.node, depth);
        }
        let start = self.out.len();
        self.value(&branch.node, deeper(depth)?)?;
        if branch.tagging == Tagging::Always || union.needs_tag(index, &self.out[start..], self.records) {
            self.spend(branch.label.len())?;
            self.out.splice(start..start, "{".bytes().chain(branch.label.bytes()));
            self.out.push(b'}');
        }
        Ok(())
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Ends an array or object, in place of the comma after its last member.
    #[inline]
    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }

    #[inline]
    fn spend(&mut self, text: usize) -> Result<(), Fault> {
        let left = self.allowance.checked_sub(text);
        self.allowance =
            left.ok_or_else(|| Fault::new("it claims far more items than its bytes can hold"))?;
        Ok(())
    }
}

#[inline]
pub fn deeper(depth: usize) -> Result<usize, Fault> {
    if depth < MAX_DEPTH {
        Ok(depth + 1)
    } else {
        Err(Fault::new(format_args!("nested more than {MAX_DEPTH} deep")))
    }
}

fn write_integer(value: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The shortest digits that read back as `value`. JSON has no number for NaN or the infinities.
fn write_float(value: impl Into<f64> + serde::Serialize + Copy, out: &mut Vec<u8>) {
    match value.into() {
        f64::INFINITY => out.extend_from_slice(b"\"Infinity\""),
        f64::NEG_INFINITY => out.extend_from_slice(b"\"-Infinity\""),
        wide if wide.is_nan() => out.extend_from_slice(b"\"NaN\""),
        _ => serde_json::to_writer(out, &value).expect("a number always fits in a vector"),
    }
}

fn write_base64(bytes: &[u8], out: &mut Vec<u8>) {
    json::write_string(&BASE64_STANDARD.encode(bytes), out);
}
