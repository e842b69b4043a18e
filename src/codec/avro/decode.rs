//! Avro bytes straight to JSON text, with no tree between.

use super::plan::{Field, Node, Record};
use super::union::{Tagging, Union};
use super::wire::{Fault, Reader};
use super::{MAX_DEPTH, Schema, decimal};
use crate::codec::FieldError;
use crate::codec::output::{
    is_text, write_base64, write_float, write_integer, write_quoted, write_text, write_uuid,
};
use crate::text;

/// Names, nulls and empty records take no bytes, so a few bytes can stand for any amount of JSON.
/// A value may have this much of such text, and [`TEXT_A_BYTE`] more for each of its bytes.
const FREE_TEXT: usize = 1 << 20;
const TEXT_A_BYTE: usize = 128;
/// What an item of an array or map counts as: `null,`.
const ITEM_TEXT: usize = 5;

pub fn to_json(
    schema: &Schema,
    body: &[u8],
    names: Option<&[String]>,
    out: &mut Vec<u8>,
) -> Result<(), String> {
    let start = out.len();
    let allowance = body.len().saturating_mul(TEXT_A_BYTE).saturating_add(FREE_TEXT);
    let mut decoder = Decoder { records: &schema.records, reader: Reader(body), out, allowance };
    let done = match (&schema.root, names) {
        (Node::Record(record), Some(names)) => decoder.named_fields(&schema.records[*record], names),
        (root, _) => decoder.value::<true>(root, 0),
    };
    let done = done.and_then(|()| match decoder.reader.0.len() {
        0 => Ok(()),
        left => Err(Fault::new(format_args!("{} left over", text::counted(left as i64, "byte")))),
    });
    done.map_err(|Fault(error)| {
        out.truncate(start);
        FieldError { path: text::truncate(&error.path, 80).into(), message: error.message }.to_string()
    })
}

/// Without `SHOW`, its methods make the same checks and write nothing.
struct Decoder<'a> {
    records: &'a [Record],
    reader: Reader<'a>,
    out: &'a mut Vec<u8>,
    allowance: usize,
}

impl Decoder<'_> {
    /// The commonest types, which are too cheap to be worth a call.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the compiler does not inline into a recursion by itself")]
    fn value<const SHOW: bool>(&mut self, node: &Node, depth: usize) -> Result<(), Fault> {
        match node {
            Node::String | Node::TextUuid => self.string::<SHOW>(),
            Node::Int => self.reader.int().map(|it| self.show::<SHOW, _>(it, write_integer)),
            Node::Long => self.reader.long().map(|it| self.show::<SHOW, _>(it, write_integer)),
            Node::Record(record) => self.record::<SHOW>(&self.records[*record], deeper(depth)?),
            _ => self.other::<SHOW>(node, depth),
        }
    }

    fn other<const SHOW: bool>(&mut self, node: &Node, depth: usize) -> Result<(), Fault> {
        let (reader, start) = (&mut self.reader, self.out.len());
        match node {
            Node::Null => self.put::<SHOW>("null"),
            Node::Boolean => match reader.array()? {
                [0] => self.put::<SHOW>("false"),
                [1] => self.put::<SHOW>("true"),
                _ => return Err(Fault::new("a boolean is neither 0 nor 1")),
            },
            Node::DurationPart => write_integer(u32::from_le_bytes(reader.array()?), self.out),
            Node::Float => {
                reader.array().map(|it| self.show::<SHOW, _>(f32::from_le_bytes(it), write_float))?;
            }
            Node::Double => {
                reader.array().map(|it| self.show::<SHOW, _>(f64::from_le_bytes(it), write_float))?;
            }
            Node::Bytes => reader.bytes().map(|it| self.show::<SHOW, _>(it, write_base64))?,
            Node::Fixed(size) => reader.take(*size).map(|it| self.show::<SHOW, _>(it, write_base64))?,
            Node::FixedUuid => reader.array().map(|it| self.show::<SHOW, _>(it, write_uuid))?,
            Node::Enum(symbols) => {
                let (_, symbol) = reader.pick(symbols, "enum symbol")?;
                self.spend(symbol.len())?;
                self.show::<SHOW, _>(symbol.as_bytes(), write_quoted);
            }
            Node::Decimal(decimal) => {
                self.spend(decimal.scale)?;
                decimal.read::<SHOW>(&mut self.reader, self.out)?;
            }
            Node::BigDecimal => decimal::read_big(reader, self.out)?,
            Node::Temporal(temporal) => {
                let count = if temporal.is_int() { reader.int()?.into() } else { reader.long()? };
                self.show::<SHOW, _>(count, |count, out| temporal.write(count, out));
            }
            Node::Array(item) => self.items::<SHOW>(item, false, deeper(depth)?)?,
            Node::Map(item) => self.items::<SHOW>(item, true, deeper(depth)?)?,
            Node::Union(union) => self.union::<SHOW>(union, depth)?,
            Node::String | Node::TextUuid | Node::Int | Node::Long | Node::Record(_) => {
                unreachable!("`value` reads these")
            }
        }
        if !SHOW {
            // Big decimals and durations are checked by writing them.
            self.out.truncate(start);
        }
        Ok(())
    }

    #[inline]
    fn string<const SHOW: bool>(&mut self) -> Result<(), Fault> {
        let bytes = self.reader.bytes()?;
        let is_valid = if SHOW { write_text(bytes, self.out).is_some() } else { is_text(bytes) };
        if is_valid { Ok(()) } else { Err(Fault::new("a string is not UTF-8")) }
    }

    fn record<const SHOW: bool>(&mut self, record: &Record, depth: usize) -> Result<(), Fault> {
        self.spend(record.weight)?;
        self.put::<SHOW>("{");
        for field in &record.fields {
            self.field::<SHOW>(field, depth)?;
        }
        self.close::<SHOW>("}");
        Ok(())
    }

    fn named_fields(&mut self, record: &Record, names: &[String]) -> Result<(), Fault> {
        self.spend(record.weight)?;
        self.put::<true>("{");
        for field in &record.fields {
            if names.contains(&field.name) {
                self.field::<true>(field, 1)
            } else {
                self.field::<false>(field, 1)
            }?;
        }
        self.close::<true>("}");
        Ok(())
    }

    #[inline]
    fn field<const SHOW: bool>(&mut self, field: &Field, depth: usize) -> Result<(), Fault> {
        self.put::<SHOW>(&field.label);
        self.value::<SHOW>(&field.node, depth).map_err(|it| it.within(format_args!(".{}", field.name)))?;
        self.put::<SHOW>(",");
        Ok(())
    }

    /// The blocks of an array or a map.
    fn items<const SHOW: bool>(&mut self, item: &Node, is_map: bool, depth: usize) -> Result<(), Fault> {
        self.put::<SHOW>(if is_map { "{" } else { "[" });
        let mut index = 0_usize;
        loop {
            let count = self.reader.long()?;
            if count == 0 {
                self.close::<SHOW>(if is_map { "}" } else { "]" });
                return Ok(());
            }
            if count < 0 {
                // The block's size in bytes, for readers that skip it.
                self.reader.long()?;
            }
            let count = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
            self.spend(count.saturating_mul(ITEM_TEXT))?;
            for _ in 0..count {
                if is_map {
                    self.string::<SHOW>()?;
                    self.put::<SHOW>(":");
                }
                self.value::<SHOW>(item, depth).map_err(|fault| fault.within(format_args!("[{index}]")))?;
                self.put::<SHOW>(",");
                index += 1;
            }
        }
    }

    fn union<const SHOW: bool>(&mut self, union: &Union, depth: usize) -> Result<(), Fault> {
        let (index, branch) = self.reader.pick(&union.branches, "union branch")?;
        if branch.tagging == Tagging::Never {
            return self.value::<SHOW>(&branch.node, depth);
        }
        let start = self.out.len();
        self.spend(branch.label.len())?;
        self.value::<SHOW>(&branch.node, deeper(depth)?)?;
        if SHOW
            && (branch.tagging == Tagging::Always || union.needs_tag(index, &self.out[start..], self.records))
        {
            self.out.splice(start..start, "{".bytes().chain(branch.label.bytes()));
            self.out.push(b'}');
        }
        Ok(())
    }

    #[inline]
    fn show<const SHOW: bool, T>(&mut self, value: T, write: impl FnOnce(T, &mut Vec<u8>)) {
        if SHOW {
            write(value, self.out);
        }
    }

    #[inline]
    fn put<const SHOW: bool>(&mut self, text: &str) {
        self.show::<SHOW, _>(text, |text, out| out.extend_from_slice(text.as_bytes()));
    }

    /// Ends an array or object, in place of the comma after its last member.
    #[inline]
    fn close<const SHOW: bool>(&mut self, bracket: &str) {
        self.out.pop_if(|last| SHOW && *last == b',');
        self.put::<SHOW>(bracket);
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
