//! Writes a part of a record in the query language. Whatever the record holds stays a name or an
//! operand.

use super::quote;
use crate::json::{Path, Step};
use crate::record::Header;
use crate::text;

pub fn key_test(key: Option<&[u8]>) -> String {
    bytes_test("key", key)
}

pub fn header_test(header: Header) -> Result<String, String> {
    Ok(bytes_test(&header_name(header)?, header.value))
}

pub fn header_name(header: Header) -> Result<String, String> {
    let text =
        str::from_utf8(header.name).map_err(|_| "A query cannot name this header: its name is not text")?;
    Ok(header_subject(text))
}

/// An element may be anywhere in another record's array. An object or array need only be there.
pub fn field_test(path: &Path, json: &str) -> String {
    let anywhere = |step: &Step| if let Step::Index(_) = step { Step::Each } else { step.clone() };
    let field = field_name(&Path { steps: path.steps.iter().map(anywhere).collect() });
    match json {
        "null" => format!("{field} is null"),
        _ if json.starts_with(['{', '[']) => format!("has {field}"),
        // A query writes strings, numbers and booleans as JSON does.
        _ => format!("{field} = {json}"),
    }
}

pub fn field_name(path: &Path) -> String {
    let mut name = String::new();
    for step in &path.steps {
        push_step(&mut name, step);
    }
    if name.is_empty() { ".".into() } else { name }
}

pub(super) fn push_step(path: &mut String, step: &Step) {
    if path.is_empty() || matches!(step, Step::Field(_)) {
        path.push('.');
    }
    match step {
        Step::Field(name) => path.push_str(&bare_or_quoted(name, "_-@$")),
        Step::Index(index) => path.extend(["[", &index.to_string(), "]"]),
        Step::Each => path.push_str("[*]"),
    }
}

pub(super) fn header_subject(name: &str) -> String {
    format!("header.{}", bare_or_quoted(name, "_-."))
}

pub(super) fn bare_or_quoted(text: &str, signs: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || signs.contains(c));
    if is_plain { text.into() } else { quote(text) }
}

pub(super) fn bytes_test(subject: &str, bytes: Option<&[u8]>) -> String {
    let Some(bytes) = bytes else { return format!("{subject} is null") };
    if let Ok(text) = str::from_utf8(bytes) {
        return format!("{subject} = {}", quote(text));
    }
    // Unquoted hex stands for the bytes and for its own letters too.
    let hex = text::hex(bytes);
    format!("{subject} = 0x{hex} and not ({subject} = \"0x{hex}\")")
}
