//! Writes a part of a record in the query language. Whatever the record holds stays a name or an
//! operand.

use crate::json::{Path, Step};
use crate::query::quote;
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
    Ok(format!("header.{}", name(text)))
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
    let step = |step: &Step| match step {
        Step::Field(field) => format!(".{}", name(field)),
        Step::Index(index) => format!("[{index}]"),
        Step::Each => "[*]".into(),
    };
    let written: String = path.steps.iter().map(step).collect();
    if written.starts_with('.') { written } else { format!(".{written}") }
}

fn name(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_plain { name.into() } else { quote(name) }
}

fn bytes_test(subject: &str, bytes: Option<&[u8]>) -> String {
    let Some(bytes) = bytes else { return format!("{subject} is null") };
    if let Ok(text) = str::from_utf8(bytes) {
        return format!("{subject} = {}", quote(text));
    }
    // Unquoted hex stands for the bytes and for its own letters too.
    let hex = text::hex(bytes);
    format!("{subject} = 0x{hex} and not ({subject} = \"0x{hex}\")")
}
