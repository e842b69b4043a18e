//! Keys, values and headers as single safe lines.

use super::{Body, Decoded, Decoder, Format, Part, opens_container, without_mark};
use crate::record::RecordRef;
use crate::{json, text};

/// A preview looks at no more of a part than this, so that a huge one costs no more to list.
const PREVIEW_BYTES: usize = 16 * 1024;

/// One safe line of at most `cells` for a list: JSON without its white space, escaped text, or
/// hex. A null part is `∅` and an empty one is `""`, so that neither looks like the text `null`.
pub fn preview(decoder: &Decoder, record: &RecordRef<'_>, part: Part, cells: usize) -> String {
    let line = match part.of(record) {
        Some(bytes) if bytes.len() > PREVIEW_BYTES && decoder.is_verbatim(record, part) => {
            head_line(&bytes[..PREVIEW_BYTES], decoder.format(&record.partition.topic, part), cells) + "…"
        }
        _ => match body_to_list(decoder, record, part) {
            Body::Null => "∅".into(),
            Body::Json(json) => json_line(&json, cells),
            Body::Text(text) => text_line(&text, cells),
            Body::Bytes(bytes) => hex_line(bytes, cells),
        },
    };
    text::truncate(&line, cells).into_owned()
}

fn body_to_list<'a>(decoder: &Decoder, record: &RecordRef<'a>, part: Part) -> Body<'a> {
    let Decoded { body, is_pending, .. } = decoder.decode(record, part);
    // Hex that turned into JSON a moment later would flicker.
    if is_pending { Body::Text("…".into()) } else { body }
}

/// Judges a large part by its beginning.
fn head_line(head: &[u8], format: Option<Format>, cells: usize) -> String {
    let text = head.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    // The cut may have split one character.
    if format == Some(Format::Hex) || head.len() - text.len() >= char::MAX_LEN_UTF8 {
        hex_line(head, cells)
    } else if format != Some(Format::Text) && starts_as_json(without_mark(text)) {
        json_line(without_mark(text), cells)
    } else {
        text_line(text, cells)
    }
}

fn starts_as_json(head: &str) -> bool {
    use jiter::JsonErrorType::{
        EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
    };
    let is_cut_short = |error: jiter::JiterError| {
        matches!(
            error.error_type,
            jiter::JiterErrorType::JsonError(
                EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue
            )
        )
    };
    opens_container(head) && json::check(head).err().is_none_or(is_cut_short)
}

fn json_line(json: &str, cells: usize) -> String {
    let mut minified = Vec::with_capacity(json.len());
    json::minify(json, &mut minified);
    text_line(&String::from_utf8_lossy(&minified), cells)
}

fn text_line(text: &str, cells: usize) -> String {
    if text.is_empty() {
        return "\"\"".into();
    }
    text::escape(&text::truncate(text, cells)).into_owned()
}

fn hex_line(bytes: &[u8], cells: usize) -> String {
    if bytes.is_empty() {
        return text_line("", cells);
    }
    format!("0x{}", text::hex(&bytes[..bytes.len().min(cells)]))
}

/// A header's value as one safe line: text, or else hex with any integer reading.
pub fn header_text(value: Option<&[u8]>) -> String {
    let Some(bytes) = value else { return "∅".into() };
    match (header_as_text(bytes), header_integer(bytes)) {
        (Some(text), _) => text_line(text, usize::MAX),
        (None, Some(integer)) => format!("{} ({integer})", hex_line(bytes, usize::MAX)),
        (None, None) => hex_line(bytes, usize::MAX),
    }
}

/// A binary header of 4 or 8 bytes as a big-endian integer, which is how frameworks write
/// partitions, offsets and times.
pub fn header_integer(bytes: &[u8]) -> Option<i64> {
    let integer = match bytes.len() {
        4 => i32::from_be_bytes(bytes.try_into().ok()?).into(),
        _ => i64::from_be_bytes(bytes.try_into().ok()?),
    };
    header_as_text(bytes).is_none().then_some(integer)
}

fn header_as_text(bytes: &[u8]) -> Option<&str> {
    // A small integer is valid UTF-8 too, but text seldom holds such controls.
    let is_binary = |c: char| c.is_ascii_control() && !"\t\r\n\x1b".contains(c);
    str::from_utf8(bytes).ok().filter(|text| !text.contains(is_binary))
}
