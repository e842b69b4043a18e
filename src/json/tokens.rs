//! JSON as a lazy run of tokens, each with its original text.

use super::{is_space, skip_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// `{` or `[`.
    Open,
    /// `}` or `]`.
    Close,
    Comma,
    Colon,
    /// A field's name, with its quotes and escapes.
    Key,
    /// With its quotes and escapes.
    String,
    Number,
    /// `true`, `false` or `null`.
    Literal,
}

/// The tokens of `json`, without the white space between them. Nothing is checked: text that is
/// cut short or is not JSON still comes out whole.
pub fn tokens(json: &str) -> impl Iterator<Item = (Token, &str)> {
    let mut rest = json;
    std::iter::from_fn(move || {
        let bytes = skip_space(rest.as_bytes());
        let (token, length) = first_token(bytes)?;
        let text;
        (text, rest) = rest[rest.len() - bytes.len()..].split_at(length);
        Some((token, text))
    })
}

fn first_token(bytes: &[u8]) -> Option<(Token, usize)> {
    let bare_length =
        || bytes.iter().take_while(|&&byte| !is_space(byte) && !b"{}[],:\"".contains(&byte)).count();
    Some(match bytes.first()? {
        b'{' | b'[' => (Token::Open, 1),
        b'}' | b']' => (Token::Close, 1),
        b',' => (Token::Comma, 1),
        b':' => (Token::Colon, 1),
        b'"' => {
            let length = string_length(bytes);
            let is_key = skip_space(&bytes[length..]).starts_with(b":");
            (if is_key { Token::Key } else { Token::String }, length)
        }
        b'-' | b'0'..=b'9' => (Token::Number, bare_length()),
        _ => (Token::Literal, bare_length()),
    })
}

/// The length of the string that opens `bytes`, quotes included; all of them if it never closes.
fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found + 1;
        if bytes[at - 1] == b'"' {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

/// Appends valid `json` without its white space.
pub fn minify(json: &str, out: &mut Vec<u8>) {
    let bytes = json.as_bytes();
    let (mut copied, mut in_string, mut at) = (0, false, 0);
    while let Some(&byte) = bytes.get(at) {
        // Most bytes are above the quote, and most documents are copied in one piece.
        if byte == b'\\' {
            at += 1;
        } else if byte <= b'"' {
            in_string ^= byte == b'"';
            if byte <= b' ' && !in_string {
                out.extend_from_slice(&bytes[copied..at]);
                copied = at + 1;
            }
        }
        at += 1;
    }
    out.extend_from_slice(&bytes[copied..]);
}
