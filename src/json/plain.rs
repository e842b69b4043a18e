//! Recognising the JSON that producers mostly write, in a fraction of a full parser's time.
//!
//! Each function takes the bytes from the start of its construct and gives those after it.

use std::ops::Range;

const MAX_DEPTH: u8 = 32;
const MAX_DIGITS: usize = 40;

/// Whether `bytes` are one shallow JSON value with no white space, `\u` escape or exponent. `false`
/// says nothing about validity, and UTF-8 is not checked.
#[inline]
pub fn is_plain(bytes: &[u8]) -> bool {
    value(bytes, MAX_DEPTH).is_some_and(<[u8]>::is_empty)
}

/// Visits the name of each member of a plain object, with the place of its value. `None` if `document`
/// proves to be anything else, or has an escape in one of those names.
#[inline]
pub fn members(document: &[u8], mut visit: impl FnMut(&[u8], Range<usize>)) -> Option<()> {
    let mut bytes = document.strip_prefix(b"{")?;
    loop {
        let name = bytes.strip_prefix(b"\"")?;
        let after_name = skip_unescaped(name);
        let start = after_name.strip_prefix(b"\":")?;
        let rest = value(start, MAX_DEPTH - 1)?;
        visit(
            &name[..name.len() - after_name.len()],
            document.len() - start.len()..document.len() - rest.len(),
        );
        match rest {
            [b',', rest @ ..] => bytes = rest,
            _ => return (rest == b"}").then_some(()),
        }
    }
}

#[inline(always)]
#[expect(clippy::inline_always, reason = "only containers should cost a call")]
fn value(bytes: &[u8], depth: u8) -> Option<&[u8]> {
    match bytes {
        [b'"', rest @ ..] => string(rest),
        [b'{', rest @ ..] => object(rest, depth.checked_sub(1)?),
        [b'[', rest @ ..] => array(rest, depth.checked_sub(1)?),
        [b't', b'r', b'u', b'e', rest @ ..]
        | [b'f', b'a', b'l', b's', b'e', rest @ ..]
        | [b'n', b'u', b'l', b'l', rest @ ..] => Some(rest),
        _ => number(bytes),
    }
}

fn object(mut bytes: &[u8], depth: u8) -> Option<&[u8]> {
    if let [b'}', rest @ ..] = bytes {
        return Some(rest);
    }
    loop {
        let after_name = string(bytes.strip_prefix(b"\"")?)?;
        match value(after_name.strip_prefix(b":")?, depth)? {
            [b',', rest @ ..] => bytes = rest,
            rest => return rest.strip_prefix(b"}"),
        }
    }
}

fn array(mut bytes: &[u8], depth: u8) -> Option<&[u8]> {
    if let [b']', rest @ ..] = bytes {
        return Some(rest);
    }
    loop {
        match value(bytes, depth)? {
            [b',', rest @ ..] => bytes = rest,
            rest => return rest.strip_prefix(b"]"),
        }
    }
}

#[inline(always)]
#[expect(clippy::inline_always, reason = "most strings end within a word or two")]
fn string(mut bytes: &[u8]) -> Option<&[u8]> {
    loop {
        match skip_unescaped(bytes) {
            [b'"', rest @ ..] => return Some(rest),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', rest @ ..] => bytes = rest,
            _ => return None,
        }
    }
}

#[inline]
fn number(bytes: &[u8]) -> Option<&[u8]> {
    let after_whole = match bytes.strip_prefix(b"-").unwrap_or(bytes) {
        [b'0', rest @ ..] => rest,
        whole => digits(whole)?,
    };
    after_whole.strip_prefix(b".").map_or(Some(after_whole), digits)
}

#[inline]
fn digits(bytes: &[u8]) -> Option<&[u8]> {
    let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (1..=MAX_DIGITS).contains(&count).then(|| &bytes[count..])
}

/// `bytes` from the first quote, backslash or control, found eight bytes at a time.
#[inline]
pub fn skip_unescaped(mut bytes: &[u8]) -> &[u8] {
    while let Some((word, rest)) = bytes.split_first_chunk() {
        let found = escapes_in(u64::from_le_bytes(*word));
        if found != 0 {
            return &bytes[found.trailing_zeros() as usize / 8..];
        }
        bytes = rest;
    }
    &bytes[bytes.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()..]
}

/// Zero if `word` holds no quote, backslash or control; otherwise its lowest bit is in the first.
#[inline]
pub fn escapes_in(word: u64) -> u64 {
    const ONES: u64 = u64::MAX / 0xff;
    // Flipping bit 1 puts the quote just above the controls. A byte below what is subtracted
    // from it gains its top bit, and a borrow only disturbs later bytes.
    let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
    let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    (low | backslash) & !word & (ONES * 0x80)
}
