//! From JSON to a message's bytes, in the order and packing that Protobuf's own libraries use.

use std::collections::HashSet;

use super::known::Known;
use super::numbered;
use super::scalar::Scalar;
use super::types::{Field, Kind, Rule, Shape, Types};
use super::wire::{Wire, deeper};
use crate::codec::field_error::{FieldError, fault, in_field, in_item};
use crate::codec::input::Input;

type Done = Result<(), FieldError>;
type Member = (String, Input);

pub fn message(types: &Types, shape: usize, node: &Input, depth: usize, out: &mut Vec<u8>) -> Done {
    let (encoder, shape) = (Encoder { types, depth: deeper(depth)? }, &types.shapes[shape]);
    match (shape.known, node) {
        (Some(Known::Json), _) => {
            let (slot, node) = match node {
                Input::Null => (0, &Input::Number("0".into())),
                Input::Number(_) => (1, node),
                Input::String(_) => (2, node),
                Input::Bool(_) => (3, node),
                Input::Object(_) => (4, node),
                Input::Array(_) => (5, node),
            };
            encoder.field(&shape.fields[slot], node, out)
        }
        (Some(Known::Collection), _) => encoder.field(&shape.fields[0], node, out),
        (Some(Known::Any), Input::Object(members)) if members.iter().any(|(name, _)| name == "@type") => {
            encoder.any(members, out)
        }
        (_, Input::Object(members)) => encoder.members(shape, members.iter(), out),
        (Some(Known::Wrapper), _) => encoder.field(&shape.fields[0], node, out),
        (Some(Known::Plain(plain)), _) => {
            plain.read(node, out).ok_or_else(|| node.expected(plain.description()))
        }
        (None | Some(Known::Any), _) => Err(node.expected("an object")),
    }
}

struct Encoder<'a> {
    types: &'a Types,
    depth: usize,
}

impl Encoder<'_> {
    fn members<'n>(
        &self,
        shape: &Shape,
        members: impl Iterator<Item = &'n Member>,
        out: &mut Vec<u8>,
    ) -> Done {
        let mut given: Vec<Option<&Input>> = vec![None; shape.fields.len()];
        let mut unknown = Vec::new();
        for (name, node) in members {
            let exact = shape.fields.iter().position(|field| field.name == *name);
            let slot = exact.or_else(|| shape.fields.iter().position(|field| field.json_name == *name));
            match (slot, numbered::number(name)) {
                (Some(slot), _) if given[slot].replace(node).is_some() => Err(fault("is given twice")),
                (Some(_), _) => Ok(()),
                (None, Some(number)) => self.unknown(shape, number, node, &mut unknown),
                (None, None) => Err(no_such_field(shape, name)),
            }
            .map_err(in_field(name))?;
        }
        let mut chosen: Vec<&Field> = Vec::new();
        for &slot in &shape.by_number {
            let field = &shape.fields[slot];
            let node = given[slot].filter(|node| !matches!(node, Input::Null) || self.holds_null(field));
            match (node, chosen.iter().find(|rival| rival.oneof == field.oneof)) {
                (None, _) if field.rule == Rule::Required => Err(fault("is required")),
                (None, _) => Ok(()),
                (Some(_), Some(rival)) => Err(fault(format!("cannot be set together with {}", rival.name))),
                (Some(node), None) => {
                    chosen.extend(field.oneof.is_some().then_some(field));
                    self.field(field, node, out)
                }
            }
            .map_err(in_field(&field.name))?;
        }
        out.append(&mut unknown);
        Ok(())
    }

    /// A number must not get a value past the checks of the field that has it.
    fn unknown(&self, shape: &Shape, number: u32, node: &Input, out: &mut Vec<u8>) -> Done {
        let start = out.len();
        numbered::put(number, node, self.depth, out)?;
        let mut written = &out[start..];
        while !written.is_empty() {
            if let Some(slot) = shape.accepting(number, super::wire::field(&mut written)?.1) {
                return Err(fault(format!("this field is named {}", shape.fields[slot].name)));
            }
        }
        Ok(())
    }

    /// Elsewhere, null leaves a field unset.
    fn holds_null(&self, field: &Field) -> bool {
        let is_json = |shape: usize| self.types.shapes[shape].known == Some(Known::Json);
        matches!((&field.kind, field.rule), (&Kind::Message(shape), Rule::Optional | Rule::Required) if is_json(shape))
    }

    fn field(&self, field: &Field, node: &Input, out: &mut Vec<u8>) -> Done {
        let mut scratch = Vec::new();
        match field.rule {
            Rule::Implicit => self.value(&field.kind, node, &mut scratch)?.put_unless_zero(field.number, out),
            Rule::Optional | Rule::Required => {
                self.value(&field.kind, node, &mut scratch)?.put(field.number, out);
            }
            Rule::List { packed } => {
                let mut pack = Vec::new();
                for (index, item) in node.array()?.iter().enumerate() {
                    let wire = self.value(&field.kind, item, &mut scratch).map_err(in_item(index))?;
                    if packed { wire.put_value(&mut pack) } else { wire.put(field.number, out) }
                }
                Wire::Bytes(&pack).put_unless_zero(field.number, out);
            }
            Rule::Map(entry) => {
                let mut keys = HashSet::new();
                for member in node.object()? {
                    let pair = self.pair(&self.types.shapes[entry], member, &mut keys);
                    Wire::Bytes(&pair.map_err(in_field(&member.0))?).put(field.number, out);
                }
            }
        }
        Ok(())
    }

    fn pair(
        &self,
        entry: &Shape,
        (name, node): &Member,
        keys: &mut HashSet<Vec<u8>>,
    ) -> Result<Vec<u8>, FieldError> {
        let key = match (&entry.fields[0].kind, name.parse()) {
            (Kind::Scalar(Scalar::Bool), Ok(value)) => Input::Bool(value),
            _ => Input::String(name.clone()),
        };
        let (mut pair, mut scratch) = (Vec::new(), Vec::new());
        self.value(&entry.fields[0].kind, &key, &mut scratch)?.put(1, &mut pair);
        if !keys.insert(pair.clone()) {
            return Err(fault("is given twice"));
        }
        self.value(&entry.fields[1].kind, node, &mut scratch)?.put(2, &mut pair);
        Ok(pair)
    }

    fn value<'a>(
        &self,
        kind: &Kind,
        node: &'a Input,
        scratch: &'a mut Vec<u8>,
    ) -> Result<Wire<'a>, FieldError> {
        scratch.clear();
        match *kind {
            Kind::Scalar(ref scalar) => scalar.read(node, scratch),
            Kind::Message(shape) => {
                message(self.types, shape, node, self.depth, scratch)?;
                Ok(Wire::Bytes(scratch))
            }
            Kind::Group(shape) => {
                message(self.types, shape, node, self.depth, scratch)?;
                Ok(Wire::Group(scratch))
            }
        }
    }

    fn any(&self, members: &[Member], out: &mut Vec<u8>) -> Done {
        let (urls, others): (Vec<_>, Vec<_>) = members.iter().partition(|(name, _)| name == "@type");
        let url = if let [(_, url)] = urls[..] { url.string() } else { Err(fault("is given twice")) };
        let url = url.map_err(in_field("@type"))?;
        let mut body = Vec::new();
        match (self.types.packed(url), others.as_slice()) {
            (Some(shape), _) if self.types.shapes[shape].known.is_none() => {
                self.members(&self.types.shapes[shape], others.into_iter(), &mut body)?;
            }
            (Some(shape), [(name, node)]) if name == "value" => {
                message(self.types, shape, node, self.depth, &mut body).map_err(in_field(name))?;
            }
            (None, [(name, node)]) if name == "value" => body = node.base64().map_err(in_field(name))?,
            (Some(_), _) => return Err(fault("this type takes only \"value\"")),
            (None, _) => {
                return Err(fault("the schema lacks this type, so give its bytes as \"value\", in base64"));
            }
        }
        Wire::Bytes(url.as_bytes()).put_unless_zero(1, out);
        Wire::Bytes(&body).put_unless_zero(2, out);
        Ok(())
    }
}

fn no_such_field(shape: &Shape, name: &str) -> FieldError {
    let distances =
        shape.fields.iter().map(|field| (strsim::damerau_levenshtein(&field.name, name), &field.name));
    let hint = distances.min().filter(|&(distance, _)| distance <= 2);
    let hint = hint.map(|(_, near)| format!("; did you mean {near}?")).unwrap_or_default();
    fault(format!("{} has no such field{hint}", shape.name))
}
