//! From a message's bytes straight to JSON text, with no tree between.
//!
//! Fields may come in any order and more than once, so each message is first split into entries,
//! which are then written in the schema's order. One stack of entries serves all levels.

use std::ops::Range;

use super::known::{Known, Plain};
use super::scalar::{Scalar, not_utf8};
use super::types::{Field, Kind, Rule, Shape, Types};
use super::wire::{self, Wire, deeper};
use super::{check, numbered};
use crate::codec::field_error::{FieldError, fault, in_field, in_item};
use crate::codec::output::{close, write_base64, write_text};

/// Two bytes can stand for a message with hundreds of defaults, so the output needs its own limit.
const MAX_JSON: usize = 128 << 20;
const UNKNOWN: u32 = u32::MAX;

type Done = Result<(), FieldError>;

#[derive(Clone, Copy)]
struct Entry<'a> {
    /// The field's position in its shape, or [`UNKNOWN`].
    slot: u32,
    number: u32,
    wire: Wire<'a>,
}

struct Decoder<'a> {
    types: &'a Types,
    entries: Vec<Entry<'a>>,
    depth: usize,
    limit: usize,
    out: &'a mut Vec<u8>,
}

pub fn to_json(
    types: &Types,
    shape: usize,
    body: &[u8],
    names: Option<&[String]>,
    out: &mut Vec<u8>,
) -> Result<(), String> {
    let (shape, start) = (&types.shapes[shape], out.len());
    let mut decoder =
        Decoder { types, entries: Vec::with_capacity(32), depth: 1, limit: start + MAX_JSON, out };
    if names.is_some_and(|names| decoder.named_fields(shape, body, names).is_some()) {
        return Ok(());
    }
    decoder.out.truncate(start);
    decoder.entries.clear();
    decoder.entries.push(Entry { slot: 0, number: 1, wire: Wire::Bytes(body) });
    decoder.depth = 0;
    decoder.message(shape, 0..1).map_err(|error| {
        out.truncate(start);
        error.to_string()
    })
}

impl<'a> Decoder<'a> {
    /// Writes the outermost message with little more than the fields that are named. It gives up on
    /// anything doubtful in the others, and leaves every error for the whole to word.
    fn named_fields(&mut self, shape: &'a Shape, mut rest: &'a [u8], names: &[String]) -> Option<()> {
        shape.known.is_none().then_some(())?;
        // Whether a member of a oneof is set depends on its rivals.
        let is_shown =
            |slot: usize| shape.fields[slot].oneof.is_some() || names.contains(&shape.fields[slot].name);
        while !rest.is_empty() {
            let (number, wire) = wire::field(&mut rest).ok()?;
            match shape.accepting(number, wire) {
                Some(slot) if !is_shown(slot) => {
                    check::is_sound(self.types, &shape.fields[slot].kind, wire, self.depth).then_some(())?;
                }
                slot => {
                    self.entries.push(Entry { slot: slot.map_or(UNKNOWN, |slot| slot as u32), number, wire });
                }
            }
        }
        let own = self.arrange(shape, 0);
        self.out.push(b'{');
        self.members(shape, own, is_shown).ok()?;
        close(b'}', self.out);
        Some(())
    }

    /// Writes the one message that the entries at `pieces` merge into.
    fn message(&mut self, shape: &'a Shape, pieces: Range<usize>) -> Done {
        if self.out.len() > self.limit {
            return Err(fault(format!("the value is over {} MiB as JSON", MAX_JSON >> 20)));
        }
        self.depth = deeper(self.depth)?;
        let own = self.split(shape, pieces)?;
        let is_written = match shape.known {
            Some(known) => self.known(known, shape, own.clone())?,
            None => false,
        };
        if !is_written {
            self.out.push(b'{');
            self.members(shape, own.clone(), |_| true)?;
            close(b'}', self.out);
        }
        self.entries.truncate(own.start);
        self.depth -= 1;
        Ok(())
    }

    /// Pushes the fields found in `pieces`, in the schema's order, and says where they are.
    fn split(&mut self, shape: &Shape, pieces: Range<usize>) -> Result<Range<usize>, FieldError> {
        let start = self.entries.len();
        for piece in pieces {
            let mut rest = self.entries[piece].wire.bytes();
            while !rest.is_empty() {
                let (number, wire) = wire::field(&mut rest)?;
                let slot = shape.accepting(number, wire).map_or(UNKNOWN, |slot| slot as u32);
                self.entries.push(Entry { slot, number, wire });
            }
        }
        Ok(self.arrange(shape, start))
    }

    /// Puts the entries from `start` on in the schema's order, and says where they are.
    #[inline]
    fn arrange(&mut self, shape: &Shape, start: usize) -> Range<usize> {
        if shape.has_oneof {
            self.settle_oneofs(shape, start);
        }
        if !self.entries[start..].is_sorted_by_key(|entry| entry.slot) {
            self.entries[start..].sort_by_key(|entry| entry.slot);
        }
        start..self.entries.len()
    }

    /// Setting one member of a oneof clears whatever came before it.
    fn settle_oneofs(&mut self, shape: &Shape, start: usize) {
        let oneof = |entry: &Entry<'_>| shape.fields.get(entry.slot as usize)?.oneof.as_deref();
        if self.entries[start..].iter().filter_map(oneof).nth(1).is_none() {
            return;
        }
        let mut winners: Vec<(&str, Option<u32>)> = Vec::new();
        let mut kept = self.entries.split_off(start);
        kept.reverse();
        kept.retain(|entry| {
            let Some(name) = oneof(entry) else { return true };
            let Some((_, winner)) = winners.iter_mut().find(|(seen, _)| *seen == name) else {
                winners.push((name, Some(entry.slot)));
                return true;
            };
            winner.take_if(|slot| *slot != entry.slot);
            winner.is_some()
        });
        self.entries.extend(kept.into_iter().rev());
    }

    /// Takes the entries of one field off the front of `rest`.
    #[inline]
    fn run(&self, slot: usize, rest: &mut Range<usize>) -> Range<usize> {
        let start = rest.start;
        rest.start +=
            self.entries[rest.clone()].iter().take_while(|entry| entry.slot as usize == slot).count();
        start..rest.start
    }

    /// The value that counts: the last, or the default.
    #[inline]
    fn last(&self, kind: &Kind, run: Range<usize>) -> Wire<'a> {
        self.entries[run].last().map_or_else(|| kind.zero(), |entry| entry.wire)
    }

    /// Each member is followed by a comma.
    fn members(
        &mut self,
        shape: &'a Shape,
        mut rest: Range<usize>,
        is_shown: impl Fn(usize) -> bool,
    ) -> Done {
        for (slot, field) in shape.fields.iter().enumerate().filter(|(slot, _)| is_shown(*slot)) {
            let run = self.run(slot, &mut rest);
            if run.is_empty() && matches!(field.rule, Rule::Optional | Rule::Required) {
                continue;
            }
            self.out.extend_from_slice(&field.label);
            self.field(field, run).map_err(in_field(&field.name))?;
            self.out.push(b',');
        }
        if rest.is_empty() {
            return Ok(());
        }
        let unknown = self.entries[rest].iter().map(|entry| (entry.number, entry.wire)).collect();
        numbered::write_members(unknown, self.depth, self.out)
    }

    #[inline]
    fn field(&mut self, field: &'a Field, run: Range<usize>) -> Done {
        match field.rule {
            Rule::List { .. } => self.list(&field.kind, run),
            Rule::Map(entry) => self.map(&self.types.shapes[entry], run),
            _ => self.single(&field.kind, run),
        }
    }

    #[inline]
    fn single(&mut self, kind: &'a Kind, run: Range<usize>) -> Done {
        match kind {
            Kind::Scalar(scalar) => scalar.write(self.last(kind, run), self.out),
            Kind::Message(shape) | Kind::Group(shape) => self.message(&self.types.shapes[*shape], run),
        }
    }

    fn list(&mut self, kind: &'a Kind, run: Range<usize>) -> Done {
        self.out.push(b'[');
        let code = kind.zero().code();
        for (index, at) in run.enumerate() {
            let wire = self.entries[at].wire;
            if let Kind::Scalar(scalar) = kind
                && wire.code() != code
            {
                let mut packed = wire.bytes();
                while !packed.is_empty() {
                    scalar.write(wire::value(code, &mut packed)?, self.out)?;
                    self.out.push(b',');
                }
            } else {
                self.single(kind, at..at + 1).map_err(in_item(index))?;
                self.out.push(b',');
            }
        }
        close(b']', self.out);
        Ok(())
    }

    fn map(&mut self, entry: &'a Shape, run: Range<usize>) -> Done {
        let (key, value) = (&entry.fields[0].kind, &entry.fields[1].kind);
        let mut pairs = Vec::with_capacity(run.len());
        let start = self.entries.len();
        for at in run {
            let mut rest = self.split(entry, at..at + 1)?;
            let (keys, values) = (self.run(0, &mut rest), self.run(1, &mut rest));
            if !rest.is_empty() {
                return Err(fault("a map's entry does not match the schema"));
            }
            pairs.push((self.last(key, keys.clone()), keys, values));
        }
        // Where a key repeats, its last value counts.
        pairs.sort_unstable_by_key(|(key, keys, _)| (*key, std::cmp::Reverse((keys.start, keys.end))));
        pairs.dedup_by_key(|(key, ..)| *key);
        pairs.sort_unstable_by_key(|(_, keys, _)| keys.start);
        self.out.push(b'{');
        for (_, keys, values) in pairs {
            let name = self.out.len();
            self.single(key, keys)?;
            if self.out[name] != b'"' {
                self.out.insert(name, b'"');
                self.out.push(b'"');
            }
            let name = name + 1..self.out.len() - 1;
            self.out.push(b':');
            self.single(value, values)
                .map_err(|error| in_field(String::from_utf8_lossy(&self.out[name]))(error))?;
            self.out.push(b',');
        }
        close(b'}', self.out);
        self.entries.truncate(start);
        Ok(())
    }

    /// Writes a well-known type in its own form, unless that form cannot hold this value.
    fn known(&mut self, known: Known, shape: &'a Shape, mut own: Range<usize>) -> Result<bool, FieldError> {
        let last = self.entries[own.clone()].last().map(|entry| entry.slot);
        match (known, last) {
            (Known::Json | Known::Collection, Some(UNKNOWN)) => {
                return Err(fault(format!("not a {}", shape.name)));
            }
            (_, Some(UNKNOWN)) => return Ok(false),
            (Known::Json, None | Some(0)) => self.out.extend_from_slice(b"null"),
            (Known::Json, Some(slot)) => self.field(&shape.fields[slot as usize], own)?,
            (Known::Wrapper | Known::Collection, _) => self.field(&shape.fields[0], own)?,
            (Known::Any, _) => {
                let urls = self.run(0, &mut own);
                self.any(self.last(&Kind::Scalar(Scalar::String), urls).bytes(), own)?;
            }
            (Known::Plain(plain), _) => {
                let mut parts = [Wire::Varint(0); Plain::MAX_PARTS];
                for entry in &self.entries[own] {
                    parts[entry.slot as usize] = entry.wire;
                }
                return Ok(plain.write(parts, self.out).is_some());
            }
        }
        Ok(true)
    }

    fn any(&mut self, url: &[u8], values: Range<usize>) -> Done {
        let value = values.end.saturating_sub(1).max(values.start)..values.end;
        self.out.extend_from_slice(b"{\"@type\":");
        write_text(url, self.out).ok_or_else(not_utf8)?;
        self.out.push(b',');
        match str::from_utf8(url)
            .ok()
            .and_then(|url| self.types.packed(url))
            .map(|shape| &self.types.shapes[shape])
        {
            Some(shape) if shape.known.is_none() => {
                let own = self.split(shape, value)?;
                self.members(shape, own, |_| true)?;
            }
            Some(shape) => {
                self.out.extend_from_slice(b"\"value\":");
                self.message(shape, value).map_err(in_field("value"))?;
            }
            None => {
                self.out.extend_from_slice(b"\"value\":");
                write_base64(self.last(&Kind::Scalar(Scalar::Bytes), value).bytes(), self.out);
            }
        }
        close(b'}', self.out);
        Ok(())
    }
}
