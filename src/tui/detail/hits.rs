//! Where a query's tests passed, as places in a document's text.

use std::ops::Range;

use super::document::{Document, Line, Role};
use crate::codec::Part;
use crate::query::Hits;

pub fn places(document: &Document, hits: &Hits) -> Vec<Range<usize>> {
    let text = &document.text;
    let labelled =
        |label| document.lines.iter().filter(move |line| text[line.label.0.clone()].trim_end() == label);
    let within = |part, range: Range<usize>| {
        let start = range.start;
        hits.within(part, &text[range]).into_iter().map(move |hit| start + hit.start..start + hit.end)
    };
    let mut places: Vec<_> =
        labelled("Key").flat_map(|line| within(Part::Key, line.value.0.clone())).collect();
    let headers = labelled("Header").enumerate().filter(|(at, _)| hits.headers.contains(at));
    places.extend(headers.map(|(_, line)| line.value.0.clone()));
    let is_value = |line: &&Line| line.label.1 != Role::Muted && line.value.1 != Role::Problem;
    let mut value = document.lines.iter().filter(is_value);
    if let Some(first) = value.next() {
        places.extend(within(Part::Value, first.range().start..value.next_back().unwrap_or(first).end));
    }
    places
}
