//! What changed from one record to the next: field by field in JSON, and otherwise line by line.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use serde_json::value::RawValue;

use super::lines::{self, Cell, Mark, align};
use crate::codec::{self, Body, Decoder, Part};
use crate::json::{self, Path, Step};
use crate::query::terms;
use crate::record::RecordRef;
use crate::text;

/// The most changes that are listed for one record.
const MOST_CHANGES: usize = 500;
const NAME_CELLS: usize = 200;

struct Changes {
    cells: Vec<Cell>,
    unlisted: i64,
    path: Path,
    deadline: Instant,
}

/// With no `old`, all of `new` is added. Past `deadline`, changes are told in larger pieces.
pub fn between(old: Option<&RecordRef>, new: &RecordRef, decoder: &Decoder, deadline: Instant) -> Vec<Cell> {
    let mut changes = Changes { cells: Vec::new(), unlisted: 0, path: Path::default(), deadline };
    changes.values(old.filter(|old| old.value.is_some()), new, decoder);
    changes.headers(old, new);
    let Changes { mut cells, unlisted, .. } = changes;
    if unlisted > 0 {
        cells.push(Cell::note(&format!("and {}", text::counted(unlisted, "more change"))));
    } else if cells.is_empty() {
        cells.push(Cell::note("no change"));
    }
    cells
}

impl Changes {
    fn add(&mut self, label: impl FnOnce(&Path) -> String, old: Option<&str>, new: Option<&str>) {
        if old == new {
            return;
        } else if self.cells.len() >= MOST_CHANGES {
            self.unlisted += 1;
            return;
        }
        let (mark, text) = match (old, new) {
            (Some(old), Some(new)) => (Mark::Changed, lines::contrast(old, new).join(" → ")),
            (Some(old), None) => (Mark::Removed, lines::clip(old)),
            (None, new) => (Mark::Added, lines::clip(new.unwrap_or_default())),
        };
        self.cells.push(Cell { mark, label: lines::clip(&label(&self.path)), text });
    }

    fn values(&mut self, old: Option<&RecordRef>, new: &RecordRef, decoder: &Decoder) {
        if new.value.is_none() {
            let text = "∅ tombstone: the key is deleted".into();
            return self.cells.push(Cell { mark: Mark::Removed, label: "value".into(), text });
        } else if old.is_some_and(|old| old.value == new.value) {
            return;
        }
        match (old.map(|old| lines::body(old, Part::Value, decoder)), lines::body(new, Part::Value, decoder))
        {
            (Some(Ok(Body::Json(old))), Ok(Body::Json(new))) => {
                self.json(Some(&minified(&old)), Some(&minified(&new)));
            }
            (None, Ok(Body::Json(new))) => {
                let new = minified(&new);
                self.json(Some("{}").filter(|_| new.starts_with("{\"")), Some(&new));
            }
            (Some(Ok(Body::Text(old))), Ok(Body::Text(new))) => self.text(&old, &new),
            (_, body) => {
                let brief = |record| codec::preview(decoder, record, Part::Value, 60);
                let Some(old) = old else { return self.add(|_| "value".into(), None, Some(&brief(new))) };
                let size = |record: &RecordRef| text::size(record.value.unwrap_or_default().len() as u64);
                let text = format!("{} ({}) → {} ({})", brief(old), size(old), brief(new), size(new));
                self.cells.push(Cell { mark: Mark::Changed, label: "value".into(), text });
                self.cells.extend(body.err().as_deref().map(Cell::note));
            }
        }
        if self.cells.is_empty() {
            self.cells.push(Cell::note("the same fields, written differently"));
        }
    }

    fn json(&mut self, old: Option<&str>, new: Option<&str>) {
        if let (Some(old), Some(new)) = (old, new)
            && old != new
            && Instant::now() < self.deadline
        {
            if let [Ok(old), Ok(new)] = [old, new].map(serde_json::from_str::<BTreeMap<String, &RawValue>>) {
                for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                    let [old, new] = [&old, &new].map(|fields| fields.get(name).map(|value| value.get()));
                    self.within(Step::Field(text::truncate(name, NAME_CELLS).into_owned()), old, new);
                }
                return;
            } else if let [Ok(old), Ok(new)] = [old, new].map(serde_json::from_str::<Vec<&RawValue>>) {
                let [old, new] =
                    [old, new].map(|items| items.into_iter().map(RawValue::get).collect::<Vec<_>>());
                for (from, to) in align(&old, &new, self.deadline) {
                    let step = Step::Index(to.or(from).unwrap_or_default());
                    self.within(step, from.map(|at| old[at]), to.map(|at| new[at]));
                }
                return;
            }
        }
        self.add(terms::field_name, old, new);
    }

    fn within(&mut self, step: Step, old: Option<&str>, new: Option<&str>) {
        self.path.steps.push(step);
        self.json(old, new);
        self.path.steps.pop();
    }

    fn text(&mut self, old: &str, new: &str) {
        let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
        for (from, to) in align(&old, &new, self.deadline) {
            let label = |_: &Path| match old.len().max(new.len()) {
                1 => "value".into(),
                _ => format!("line {}", to.or(from).unwrap_or_default() + 1),
            };
            self.add(label, from.map(|at| old[at]), to.map(|at| new[at]));
        }
    }

    /// Repeats of a name are compared in their order.
    fn headers(&mut self, old: Option<&RecordRef>, new: &RecordRef) {
        let mut by_name = BTreeMap::<_, [Vec<_>; 2]>::new();
        for (side, record) in [old, Some(new)].into_iter().enumerate() {
            for header in record.into_iter().flat_map(|record| record.headers) {
                by_name.entry(header.name).or_default()[side].push(header.value);
            }
        }
        for (name, [old, new]) in by_name {
            for (from, to) in align(&old, &new, self.deadline) {
                let [old, new] =
                    [from.map(|at| old[at]), to.map(|at| new[at])].map(|value| value.map(codec::header_text));
                self.add(|_| format!("header.{}", text::escape_bytes(name)), old.as_deref(), new.as_deref());
            }
        }
    }
}

fn minified(json: &str) -> String {
    let mut bytes = Vec::new();
    json::minify(json, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}
