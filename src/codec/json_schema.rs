//! JSON Schema: the bytes are plain JSON, which is checked against the schema before it is sent.

mod skeleton;

use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, Retrieve, Uri, ValidationError, Validator};
use serde_json::Value;

use super::field_error::{FieldError, fault};
use super::input::Input;
use super::without_mark;
use crate::{json, text};

const MAX_MESSAGE_CELLS: usize = 200;

#[derive(Debug)]
pub struct Schema {
    validator: Validator,
    text: String,
    references: References,
}

impl Schema {
    /// A `$ref` reaches only `references`: never the network or a file.
    pub fn parse(text: &str, references: &[(String, String)]) -> Result<Self, String> {
        let schema = document(text).map_err(|error| format!("the schema is not JSON: {error}"))?;
        let references = References(references.into());
        // Formats are advice: not all producers check them, and what they wrote must be sendable.
        let mut options = jsonschema::options()
            .with_retriever(references.clone())
            .with_base_uri("schema:///")
            .should_validate_formats(false);
        if schema.get("$schema").is_none() {
            // As registries assume.
            options = options.with_draft(Draft::Draft7);
        }
        let validator =
            options.build(&schema).map_err(|error| format!("not a usable JSON Schema: {error}"))?;
        Ok(Self { validator, text: text.into(), references })
    }

    /// The text as it was typed, less its white space.
    pub fn encode(&self, json: &str) -> Result<Vec<u8>, FieldError> {
        let value = document(json).map_err(|error| fault(format!("not JSON: {error}")))?;
        self.validator.validate(&value).map_err(|error| explain(&error, &value))?;
        let mut out = Vec::new();
        json::minify(without_mark(json), &mut out);
        Ok(out)
    }

    /// Has every property or, if that is not valid, the required ones. A `pattern` is left for the
    /// user to meet.
    pub fn skeleton(&self) -> String {
        let Ok(root) = Input::parse(&self.text) else { return "{}".into() };
        let [full, least] = [true, false].map(|optional| skeleton::of(&root, &self.references, optional));
        if self.encode(&full).is_err() && self.encode(&least).is_ok() { least } else { full }
    }
}

fn document(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(without_mark(text))
}

fn explain(error: &ValidationError<'_>, root: &Value) -> FieldError {
    // A value that may also be null has one real choice, whose error says more than "none fits".
    if let ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } =
        error.kind()
    {
        let is_other_type = |inner: &ValidationError<'_>| {
            matches!(inner.kind(), ValidationErrorKind::Type { .. })
                && inner.instance_path() == error.instance_path()
        };
        let mut near = context.iter().filter(|errors| !errors.iter().any(is_other_type));
        if let (Some([inner, ..]), None) = (near.next().map(Vec::as_slice), near.next()) {
            return explain(inner, root);
        }
    }
    // A pointer does not say whether `0` is an index or a name, but the value does.
    let (mut path, mut value) = (String::new(), root);
    for step in error.instance_path().as_str().split('/').skip(1) {
        let name = unescape(step);
        path.extend(if value.is_array() { ["[", step, "]"] } else { [".", &name, ""] });
        value = value.pointer(&format!("/{step}")).unwrap_or(&Value::Null);
    }
    let (name, message) = match error.kind() {
        ValidationErrorKind::Required { property } => (property.as_str(), "is required".into()),
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            (unexpected.first().map(String::as_str), "the schema has no such field".into())
        }
        _ if value.is_object() || value.is_array() => (None, error.masked_with("the value").to_string()),
        _ => (None, error.to_string()),
    };
    path.extend(name.map(|name| format!(".{name}")));
    FieldError { path, message: text::truncate(&message, MAX_MESSAGE_CELLS).into() }
}

/// One step of a JSON pointer.
fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// Names and texts.
#[derive(Clone, Debug)]
struct References(Arc<[(String, String)]>);

impl References {
    /// A name is what a `$ref` says, so it may lack the base that `address` has been given.
    fn position(&self, address: &str) -> Option<usize> {
        let address = format!("/{}", percent_encoding::percent_decode_str(address).decode_utf8_lossy());
        let endings = self
            .0
            .iter()
            .map(|(name, _)| format!("/{}", name.trim_start_matches(['.', '/']).trim_end_matches('#')));
        let fitting = endings.enumerate().filter(|(_, ending)| address.ends_with(ending));
        fitting.max_by_key(|(_, ending)| ending.len()).map(|(position, _)| position)
    }
}

impl Retrieve for References {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let position = self.position(uri.as_str()).ok_or("it is not among the schema's references")?;
        Ok(document(&self.0[position].1)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORDER: &str = r##"{"type":"object","required":["sum"],"additionalProperties":false,"properties":{
        "sum":{"type":"number","exclusiveMinimum":0}, "parent":{"$ref":"#"}, "kind":{"enum":["a","b"]},
        "lines":{"oneOf":[{"type":"null"},{"type":"array","items":{"$ref":"common/line.json"}}]}}}"##;
    const LINE: &str =
        r##"{"properties":{"qty":{"$ref":"#/definitions/n"}},"definitions":{"n":{"type":"integer"}}}"##;

    fn order() -> Schema {
        Schema::parse(ORDER, &[("common/line.json".into(), LINE.into())]).unwrap()
    }

    #[test]
    fn digits_and_order_are_kept() {
        let bytes = order().encode("{ \"sum\": 9007199254740993.10,\r\n\"kind\": \"a\" }").unwrap();
        assert_eq!(bytes, br#"{"sum":9007199254740993.10,"kind":"a"}"#);
    }

    #[test]
    fn errors_name_the_field() {
        let path = |json| order().encode(json).unwrap_err().path;
        assert_eq!(path(r#"{"sum":1,"lines":[{"qty":"x"}]}"#), ".lines[0].qty");
        assert_eq!(path(r#"{"sum":1,"parent":{}}"#), ".parent.sum");
        assert_eq!(path(r#"{"sum":1,"other":1}"#), ".other");
    }

    #[test]
    fn the_skeleton_follows_references_and_stops_at_cycles() {
        assert_eq!(order().skeleton(), r#"{"sum":1,"kind":"a","lines":[{"qty":0}]}"#);
    }

    #[test]
    fn a_missing_reference_is_named() {
        assert!(Schema::parse(ORDER, &[]).unwrap_err().contains("common/line.json"));
    }
}
