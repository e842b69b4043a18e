//! Grouping records by a field: its values one by one, and the test that selects a group.

use super::{Field, Row, Value};
use crate::codec::{Format, Part};
use crate::json::{self, Step};
use crate::query::subject::Subject;
use crate::query::{quote, terms};

impl Field {
    /// The whole key.
    pub fn key() -> Self {
        Self { name: Part::Key.name().into(), subject: Subject::Whole(Part::Key) }
    }

    /// Visits each value that a test of this field would try. A plain record costs no allocation,
    /// and one walk of its document.
    #[inline]
    pub fn each(&self, row: &Row<'_>, mut visit: impl FnMut(Value<'_>)) {
        match &self.subject {
            // A test of the whole compares bytes, so JSON that is spaced otherwise is another value.
            Subject::Whole(part) if row.is_plain(*part) => {
                return visit(part.of(&row.record).map_or(Value::Null, |bytes| {
                    str::from_utf8(bytes).map_or(Value::Bytes(bytes), |text| Value::Text(text.into()))
                }));
            }
            Subject::Field(part, path) if row.is_plain(*part) => {
                if let [Step::Field(name), deeper @ ..] = &path.steps[..]
                    && let Some(Ok(document)) = part.of(&row.record).map(simdutf8::basic::from_utf8)
                    && json::select_plain(document, name, deeper, |json| visit(Value::of_json(json)))
                {
                    return;
                }
            }
            _ => {}
        }
        match self.value(row) {
            Some(Value::List(values)) => values.into_iter().for_each(visit),
            value => value.into_iter().for_each(visit),
        }
    }

    /// The query for records that have `value` here; `None` for an object or array in a document.
    pub fn test(&self, value: &Value<'_>) -> Option<String> {
        Some(match value {
            Value::Null => terms::bytes_test(&self.name, None),
            Value::Bytes(bytes) => terms::bytes_test(&self.name, Some(bytes)),
            Value::Text(text) => terms::bytes_test(&self.name, Some(text.as_bytes())),
            Value::Integer(number) => format!("{self} = {number}"),
            Value::Time(ms) => format!("{self} = @{ms}"),
            Value::Json(json) if matches!(self.subject, Subject::Whole(_)) => {
                format!("{self} = {}", quote(json))
            }
            Value::Json("null") => format!("{self} is null"),
            Value::Json(json) if !json.starts_with(['{', '[']) => format!("{self} = {json}"),
            Value::Json(_) | Value::List(_) => return None,
        })
    }
}

impl Row<'_> {
    /// Whether a part is left to detection and has no framing, so that it cannot fail to decode.
    #[inline]
    fn is_plain(&self, part: Part) -> bool {
        self.format(part).is_none() && self.decoder.is_verbatim(&self.record, part)
    }

    #[inline]
    fn format(&self, part: Part) -> Option<Format> {
        self.decoder.format(&self.record.partition.topic, part)
    }

    /// Whether the key and the value both decode.
    #[inline]
    pub fn decodes(&self) -> bool {
        Part::ALL.into_iter().all(|part| self.is_plain(part) || self.decoded(part).problem.is_none())
    }
}
