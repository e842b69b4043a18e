//! Any bytes as text that can be typed in, and back again without a change.

use crate::codec::BYTE_ORDER_MARK;
use crate::config::drafts::{Blob, Notation};
use crate::json::{self, Token};
use crate::text;

/// A field lays all its text out again at every key.
const LARGEST_TYPED: usize = 64_000;

/// As text where that loses nothing, and otherwise as hex.
pub fn show(bytes: &[u8]) -> (String, Notation) {
    let Some(whole) = str::from_utf8(bytes).ok().filter(|_| bytes.len() <= LARGEST_TYPED) else {
        return show_hex(bytes);
    };
    let (bom, crlf) = (whole.starts_with(BYTE_ORDER_MARK), whole.contains("\r\n"));
    let typed = whole.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
    let notation = if bom || crlf { Notation::Dressed { bom, crlf } } else { Notation::Text };
    let is_hidden = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if typed.contains(is_hidden) || read(&typed, &notation).as_deref() != Ok(bytes) {
        return show_hex(bytes);
    }
    (typed, notation)
}

pub fn show_hex(bytes: &[u8]) -> (String, Notation) {
    if bytes.len() > LARGEST_TYPED {
        return (String::new(), Notation::Held(Blob::new(bytes)));
    }
    (bytes.chunks(4).map(text::hex).collect::<Vec<_>>().join(" "), Notation::Hex)
}

pub fn read(typed: &str, notation: &Notation) -> Result<Blob, String> {
    Ok(match *notation {
        Notation::Text => Blob::new(typed),
        Notation::Dressed { bom, crlf } => {
            let mark = if bom { BYTE_ORDER_MARK } else { "" };
            Blob::new(mark.to_owned() + &typed.replace('\n', if crlf { "\r\n" } else { "\n" }))
        }
        Notation::Hex => Blob::new(unhex(typed)?),
        Notation::Held(ref bytes) => bytes.clone(),
    })
}

pub fn unhex(typed: &str) -> Result<Vec<u8>, String> {
    let digits = typed.split_whitespace().flat_map(|word| word.strip_prefix("0x").unwrap_or(word).chars());
    let value = |digit: char| digit.to_digit(16).ok_or_else(|| format!("{digit:?} is not a hex digit"));
    match digits.map(value).collect::<Result<Vec<_>, _>>()?.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|[high, low]| (high * 16 + low) as u8).collect()),
        _ => Err("hex takes two digits a byte".into()),
    }
}

/// Says what keeps `text` from being JSON, and where.
pub fn check_json(text: &str) -> Result<(), String> {
    json::check(text).map_err(|error| {
        let before = &text[..text.floor_char_boundary(error.index)];
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        format!(
            "Not JSON at line {}, column {column}: {}",
            before.matches('\n').count() + 1,
            error.error_type
        )
    })
}

/// Changes only the white space between the tokens of valid JSON.
pub fn lay_out(json: &str, is_indented: bool) -> String {
    let (mut out, mut depth, mut last) = (String::new(), 0, None);
    for (token, text) in json::tokens(json) {
        depth -= usize::from(token == Token::Close);
        let breaks = matches!(last, Some(Token::Open | Token::Comma)) != (token == Token::Close);
        if is_indented && breaks {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth));
        } else if is_indented && last == Some(Token::Colon) {
            out.push(' ');
        }
        out.push_str(text);
        depth += usize::from(token == Token::Open);
        last = Some(token);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::widgets::Field;

    #[test]
    fn any_bytes_come_back_from_a_field() {
        let pieces: [&[u8]; 9] =
            [b"a", b"\r", b"\n", b"\r\n", b"\t", b"\0", b"\xff", b" ", BYTE_ORDER_MARK.as_bytes()];
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..3_000 {
            let bytes: Vec<_> =
                (0..random.usize(..6)).flat_map(|_| pieces[random.usize(..9)]).copied().collect();
            let ((typed, notation), mut field) = (show(&bytes), Field::multiline());
            field.paste(&typed);
            assert_eq!(*read(&field.text(), &notation).unwrap(), *bytes);
        }
    }
}
