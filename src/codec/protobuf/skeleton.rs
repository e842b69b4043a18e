//! A valid value to start typing from: every field, with one item in each list.

use super::known::Known;
use super::scalar::Scalar;
use super::types::{Field, Kind, Rule, Types};
use super::wire::Wire;
use crate::codec::output::close;

/// Past either limit, messages that may be left out are.
const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 32 << 10;

pub fn skeleton(types: &Types, shape: usize) -> String {
    let mut skeleton = Skeleton { types, open: Vec::new(), out: Vec::new() };
    skeleton.message(shape);
    String::from_utf8_lossy(&skeleton.out).into_owned()
}

struct Skeleton<'a> {
    types: &'a Types,
    /// The messages being written.
    open: Vec<usize>,
    out: Vec<u8>,
}

impl Skeleton<'_> {
    fn message(&mut self, id: usize) {
        let shape = &self.types.shapes[id];
        match (shape.known, shape.fields.first()) {
            (Some(Known::Plain(plain)), _) => return self.out.extend(plain.example().bytes()),
            (Some(Known::Any), _) => return self.out.extend(br#"{"@type":"","value":""}"#),
            (Some(Known::Json), _) => return self.out.extend(b"null"),
            (Some(Known::Wrapper | Known::Collection), Some(Field { kind: Kind::Scalar(scalar), .. })) => {
                return self.scalar(scalar);
            }
            (Some(_), Some(Field { rule: Rule::List { .. }, .. })) => return self.out.extend(b"[]"),
            (Some(_), _) => return self.out.extend(b"{}"),
            (None, _) => self.open.push(id),
        }
        self.out.push(b'{');
        let mut chosen = Vec::new();
        for field in &shape.fields {
            let fits = self.fits(field);
            if !chosen.contains(&field.oneof.as_ref())
                && (fits || !matches!(field.rule, Rule::Optional | Rule::Required))
            {
                chosen.extend(field.oneof.as_ref().map(Some));
                self.field(field, fits);
            }
        }
        close(b'}', &mut self.out);
        self.open.pop();
    }

    fn fits(&self, field: &Field) -> bool {
        let (Kind::Message(shape) | Kind::Group(shape)) = field.kind else { return true };
        let stretch = if field.rule == Rule::Required { 8 } else { 1 };
        !self.open.contains(&shape)
            && self.open.len() < MAX_DEPTH * stretch
            && self.out.len() < MAX_BYTES * stretch
    }

    fn field(&mut self, field: &Field, fits: bool) {
        self.out.extend(&field.label);
        match field.rule {
            Rule::Map(_) => self.out.extend(b"{}"),
            Rule::List { .. } => {
                self.out.push(b'[');
                if fits {
                    self.value(&field.kind);
                }
                self.out.push(b']');
            }
            _ => self.value(&field.kind),
        }
        self.out.push(b',');
    }

    fn value(&mut self, kind: &Kind) {
        match kind {
            Kind::Scalar(scalar) => self.scalar(scalar),
            Kind::Message(shape) | Kind::Group(shape) => self.message(*shape),
        }
    }

    fn scalar(&mut self, scalar: &Scalar) {
        let default = match scalar {
            Scalar::Enum(names) => Wire::Varint(names.default as u64),
            _ => scalar.zero(),
        };
        scalar.write(default, &mut self.out).expect("a default is valid");
    }
}
