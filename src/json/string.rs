//! Putting escapes into JSON strings, and undoing them.

/// Appends `text` as a JSON string, quotes included.
#[inline]
pub fn write_string(text: &str, out: &mut Vec<u8>) {
    if super::plain::skip_unescaped(text.as_bytes()).is_empty() {
        out.push(b'"');
        out.extend_from_slice(text.as_bytes());
        return out.push(b'"');
    }
    serde_json::to_writer(out, text).expect("a string always fits in a vector");
}

/// `escaped` with its JSON escapes undone, in `scratch` if it has any.
///
/// Unlike a parser it refuses nothing, so it also serves text that has not been checked: a
/// backslash that starts no escape stays.
pub fn unescape<'a>(escaped: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let mut rest = escaped;
    scratch.clear();
    while let Some(at) = memchr::memchr(b'\\', rest) {
        let (c, length) = first_escape(&rest[at..]).unwrap_or(('\\', 1));
        scratch.extend_from_slice(&rest[..at]);
        scratch.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        rest = &rest[at + length..];
    }
    if scratch.is_empty() {
        return escaped;
    }
    scratch.extend_from_slice(rest);
    scratch
}

/// The character that the escape at the front of `bytes` stands for, and the escape's length.
fn first_escape(bytes: &[u8]) -> Option<(char, usize)> {
    let c = match *bytes.get(1)? {
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let units = bytes.chunks_exact(6).map_while(code_unit);
            let c = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((c, 6 * c.len_utf16()));
        }
    };
    Some((c, 2))
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.strip_prefix(b"\\u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
