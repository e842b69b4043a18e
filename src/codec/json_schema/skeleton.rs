//! A value to start typing from, with its properties in the schema's order.

use super::{References, unescape};
use crate::codec::input::Input;
use crate::codec::output::{close, write_float, write_integer};
use crate::json;

/// Limits that keep a schema's loops and lengths from making a huge skeleton.
const MAX_DEPTH: usize = 32;
const MAX_STEPS: usize = 5000;
const MAX_LENGTH: usize = 256;

/// A schema, and the document in which its `$ref`s count.
#[derive(Clone, Copy)]
struct Place<'a> {
    schema: &'a Input,
    document: &'a Input,
}

struct Skeleton<'a> {
    references: &'a References,
    documents: &'a [Input],
    with_optional: bool,
    /// The schemas being written.
    open: Vec<&'a Input>,
    steps: usize,
    out: Vec<u8>,
}

pub fn of(root: &Input, references: &References, with_optional: bool) -> String {
    let documents: Vec<_> =
        references.0.iter().map(|(_, text)| Input::parse(text).unwrap_or(Input::Null)).collect();
    let mut skeleton = Skeleton {
        references,
        documents: &documents,
        with_optional,
        open: Vec::new(),
        steps: 0,
        out: Vec::new(),
    };
    if skeleton.value(Place { schema: root, document: root }).is_none() {
        return "{}".into();
    }
    String::from_utf8_lossy(&skeleton.out).into_owned()
}

impl<'a> Place<'a> {
    fn at(self, schema: &'a Input) -> Self {
        Self { schema, ..self }
    }

    fn get(self, name: &str) -> Option<Self> {
        self.schema.object().ok()?.iter().find(|(key, _)| key == name).map(|(_, schema)| self.at(schema))
    }

    /// An array's items, or else the value itself.
    fn items(self) -> impl Iterator<Item = Self> {
        self.schema.array().unwrap_or(std::slice::from_ref(self.schema)).iter().map(move |item| self.at(item))
    }
}

/// The first value that any of `parts` has for a keyword.
fn keyword<'a>(parts: &[Place<'a>], name: &str) -> Option<Place<'a>> {
    parts.iter().find_map(|part| part.get(name))
}

fn number(parts: &[Place<'_>], name: &str) -> Option<f64> {
    keyword(parts, name)?.schema.float().ok()
}

fn length(parts: &[Place<'_>], name: &str) -> usize {
    (number(parts, name).unwrap_or(0.0) as usize).min(MAX_LENGTH)
}

impl<'a> Skeleton<'a> {
    /// Writes nothing where the value would contain itself.
    fn value(&mut self, place: Place<'a>) -> Option<()> {
        self.joined(vec![place], &[])
    }

    /// Writes a value for all of `pending` and `settled`, whose choices have been made.
    fn joined(&mut self, pending: Vec<Place<'a>>, settled: &[Place<'a>]) -> Option<()> {
        let (open, length) = (self.open.len(), self.out.len());
        let written = self.gather(pending).and_then(|own| {
            let parts = [settled, &own].concat();
            let Some(choices) = keyword(&own, "oneOf").or_else(|| keyword(&own, "anyOf")) else {
                return self.typed(&parts);
            };
            let mut choices: Vec<_> = choices.items().collect();
            choices.sort_by_key(|choice| {
                choice.get("type").is_some_and(|kind| kind.schema.digits() == Some("null"))
            });
            choices.into_iter().find_map(|choice| self.joined(vec![choice], &parts))
        });
        self.open.truncate(open);
        if written.is_none() {
            self.out.truncate(length);
        }
        written
    }

    /// Follows `$ref` and `allOf`.
    fn gather(&mut self, mut parts: Vec<Place<'a>>) -> Option<Vec<Place<'a>>> {
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            self.steps += 1;
            let is_open = self.open.iter().any(|open| std::ptr::eq(*open, part.schema));
            if is_open
                || self.steps > MAX_STEPS
                || self.open.len() > MAX_DEPTH
                || matches!(part.schema, Input::Bool(false))
            {
                return None;
            }
            parts.extend(part.get("$ref").and_then(|address| self.resolve(address)));
            parts.extend(part.get("allOf").into_iter().flat_map(Place::items));
            next += 1;
        }
        self.open.extend(parts.iter().map(|part| part.schema));
        Some(parts)
    }

    fn resolve(&self, address: Place<'a>) -> Option<Place<'a>> {
        let text = address.schema.string().ok()?;
        let (name, pointer) = text.split_once('#').unwrap_or((text, ""));
        let document = self.references.position(name).map_or(address.document, |at| &self.documents[at]);
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        pointer.split('/').skip(1).try_fold(Place { schema: document, document }, |place, step| {
            place.get(&unescape(step)).or_else(|| place.items().nth(step.parse().ok()?))
        })
    }

    fn typed(&mut self, parts: &[Place<'a>]) -> Option<()> {
        let given = keyword(parts, "const").or_else(|| keyword(parts, "enum")?.items().next());
        let default = keyword(parts, "default").filter(|default| !matches!(default.schema, Input::Null));
        if let Some(value) = given.or(default).or_else(|| keyword(parts, "examples")?.items().next()) {
            copy(value.schema, &mut self.out);
            return Some(());
        }
        let kinds = keyword(parts, "type").into_iter().flat_map(Place::items);
        let mut kinds: Vec<_> = kinds.filter_map(|kind| kind.schema.digits()).collect();
        kinds.sort_by_key(|&kind| kind == "null");
        let is_object = keyword(parts, "properties").or_else(|| keyword(parts, "required")).is_some();
        match kinds.first().copied().unwrap_or(if is_object { "object" } else { "null" }) {
            "object" => return self.object(parts),
            "array" => return self.array(parts),
            "string" => json::write_string(&string(parts), &mut self.out),
            "boolean" => self.out.extend(b"false"),
            kind @ ("integer" | "number") => match within_bounds(parts, kind == "integer") {
                whole if whole.fract() == 0.0 => write_integer(whole as i128, &mut self.out),
                real => write_float(real, &mut self.out),
            },
            _ => self.out.extend(b"null"),
        }
        Some(())
    }

    fn object(&mut self, parts: &[Place<'a>]) -> Option<()> {
        let all = |name| parts.iter().filter_map(move |part| part.get(name));
        let required: Vec<_> =
            all("required").flat_map(Place::items).filter_map(|name| name.schema.digits()).collect();
        let declared = all("properties").filter_map(|properties| properties.schema.object().ok()).flatten();
        let mut seen = std::collections::HashSet::new();
        self.out.push(b'{');
        for name in declared.map(|(name, _)| name.as_str()).chain(required.iter().copied()) {
            let is_required = required.contains(&name);
            if !seen.insert(name) || !(is_required || self.with_optional) {
                continue;
            }
            let start = self.out.len();
            json::write_string(name, &mut self.out);
            self.out.push(b':');
            match self.joined(all("properties").filter_map(|properties| properties.get(name)).collect(), &[])
            {
                Some(()) => self.out.push(b','),
                None if is_required => return None,
                None => self.out.truncate(start),
            }
        }
        close(b'}', &mut self.out);
        Some(())
    }

    fn array(&mut self, parts: &[Place<'a>]) -> Option<()> {
        let items = keyword(parts, "prefixItems").or_else(|| keyword(parts, "items"));
        let items: Vec<_> = items.into_iter().flat_map(Place::items).collect();
        let least = length(parts, "minItems");
        self.out.push(b'[');
        for index in 0..least.max(if self.with_optional { items.len() } else { 0 }) {
            match self.joined(items.get(index).or(items.last()).copied().into_iter().collect(), &[]) {
                Some(()) => self.out.push(b','),
                None if index < least => return None,
                None => break,
            }
        }
        close(b']', &mut self.out);
        Some(())
    }
}

fn string(parts: &[Place<'_>]) -> String {
    match keyword(parts, "format").and_then(|format| format.schema.digits()) {
        Some("date-time") => "1970-01-01T00:00:00Z".into(),
        Some("date") => "1970-01-01".into(),
        Some("time") => "00:00:00Z".into(),
        Some("uuid") => uuid::Uuid::nil().to_string(),
        _ => "x".repeat(length(parts, "minLength")),
    }
}

/// Zero, or else a number near it that the bounds allow.
fn within_bounds(parts: &[Place<'_>], is_whole: bool) -> f64 {
    let [least, above, most, below] =
        ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"].map(|name| number(parts, name));
    let fits = |n: &f64| {
        least.is_none_or(|least| *n >= least)
            && above.is_none_or(|above| *n > above)
            && most.is_none_or(|most| *n <= most)
            && below.is_none_or(|below| *n < below)
    };
    let step = number(parts, "multipleOf").unwrap_or(1.0);
    let (low, high) = (least.or(above).unwrap_or(0.0), most.or(below).unwrap_or(0.0));
    let (up, down) = ((low / step).ceil() * step, (high / step).floor() * step);
    let between = (!is_whole).then_some(low.midpoint(high));
    [0.0, up, up + step, down, down - step].into_iter().chain(between).find(fits).unwrap_or(0.0)
}

fn copy(node: &Input, out: &mut Vec<u8>) {
    match node {
        Input::Null => out.extend(b"null"),
        Input::Bool(value) => out.extend(value.to_string().bytes()),
        Input::Number(digits) => out.extend(digits.bytes()),
        Input::String(text) => json::write_string(text, out),
        Input::Array(items) => {
            out.push(b'[');
            for item in items {
                copy(item, out);
                out.push(b',');
            }
            close(b']', out);
        }
        Input::Object(members) => {
            out.push(b'{');
            for (name, value) in members {
                json::write_string(name, out);
                out.push(b':');
                copy(value, out);
                out.push(b',');
            }
            close(b'}', out);
        }
    }
}
