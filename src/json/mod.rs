//! JSON without a tree: checking, tokens and field lookup on the original text, so that digits,
//! order and repeated keys stay as they were written.

mod path;
mod plain;
mod string;
#[cfg(test)]
mod tests;
mod tokens;

pub use path::{Path, Step, select, select_plain};
pub use plain::escapes_in;
pub use string::{unescape, write_string};
pub use tokens::{Token, minify, tokens};

/// Whether `bytes` are exactly one JSON value, in UTF-8 and nested at most 200 deep.
pub fn is_json(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok_and(|text| check(text).is_ok())
}

/// Says what keeps `text` from being exactly one JSON value, and at which byte.
pub fn check(text: &str) -> Result<(), jiter::JiterError> {
    if plain::is_plain(text.as_bytes()) {
        return Ok(());
    }
    let mut parser = jiter::Jiter::new(text.as_bytes());
    parser.next_skip()?;
    parser.finish()
}

/// Whether JSON counts this byte as white space.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// `bytes` from the first that is not white space.
#[inline]
pub fn skip_space(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| is_space(byte)).count()..]
}
