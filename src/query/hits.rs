//! Which values of a record passed a query's tests, to be highlighted where the record is shown.

use std::ops::Range;

use super::expr::Condition;
use super::matcher::{Tester, header_passes, value_passes};
use super::predicate::Predicate;
use super::{Query, merged};
use crate::codec::{Body, Decoded, Decoder, Part};
use crate::json;
use crate::record::RecordRef;

/// Looking through a larger record at every paint would hold up the screen.
const LARGEST_RECORD: usize = 256_000;

#[derive(Debug, Default)]
pub struct Hits {
    /// By part, whether a test of all of it passed.
    whole: [bool; 2],
    /// By part, the numbers of the JSON tokens that passed, which hold however it is laid out.
    tokens: [Vec<usize>; 2],
    /// Places among the record's headers.
    pub headers: Vec<usize>,
}

impl Query {
    /// Text and patterns are left to [`Self::highlights`], which marks just what they found.
    pub fn hits(&self, record: &RecordRef, decoder: &Decoder) -> Hits {
        let (mut hits, mut tester) = (Hits::default(), Tester::new(decoder.clone()));
        self.expr.visit_conditions(true, &mut |condition| match condition {
            _ if condition.needle().is_some() || record.size() > LARGEST_RECORD => {}
            Condition::Whole(part, _) => {
                hits.whole[*part as usize] |= tester.glance(condition, record) == Some(true);
            }
            Condition::Header(name, predicate) => {
                hits.headers.extend(passing_headers(record, name, predicate));
            }
            Condition::Field(test) => {
                let Decoded { body: Body::Json(document), format, .. } = decoder.decode(record, test.part)
                else {
                    return;
                };
                let mut tokens = json::tokens(&document).enumerate().peekable();
                json::select(&document, &test.path, |value| {
                    let passes = value_passes(value, format, &test.predicate, &mut Vec::new());
                    let span = value.as_bytes().as_ptr_range();
                    while let Some((number, (_, text))) =
                        tokens.next_if(|(_, (_, text))| text.as_ptr() < span.end)
                    {
                        hits.tokens[test.part as usize]
                            .extend((passes && text.as_ptr() >= span.start).then_some(number));
                    }
                });
            }
            _ => {}
        });
        hits.tokens.iter_mut().for_each(|numbers| numbers.sort_unstable());
        hits
    }
}

fn passing_headers(record: &RecordRef, name: &str, predicate: &Predicate) -> Vec<usize> {
    let named = record.headers.enumerate().filter(|(_, header)| header.name == name.as_bytes());
    named.filter(|(_, header)| header_passes(header.value, predicate)).map(|(at, _)| at).collect()
}

impl Hits {
    /// Where they are in `shown`, which is the part from its start, in any layout and perhaps cut short.
    pub fn within(&self, part: Part, shown: &str) -> Vec<Range<usize>> {
        if self.whole[part as usize] {
            return std::iter::once(0..shown.len()).collect();
        }
        let numbers = &self.tokens[part as usize];
        let tokens = json::tokens(shown).take(numbers.last().map_or(0, |last| last + 1)).enumerate();
        let ranges =
            tokens.filter(|(number, _)| numbers.binary_search(number).is_ok()).map(|(_, (_, text))| {
                let start = text.as_ptr().addr() - shown.as_ptr().addr();
                start..start + text.len()
            });
        merged(ranges.collect())
    }
}
