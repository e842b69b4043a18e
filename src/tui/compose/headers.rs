//! Headers on one line: `source=manual, note=one\, two, id=\x00\xff, gone=\null`.

use std::fmt::Write;

use super::content::unhex;
use crate::record::{HeaderList, Headers};
use crate::text;

const NULL: &str = r"\null";

pub fn parse(line: &str) -> Result<HeaderList, String> {
    let mut is_escaped = false;
    let pairs = line.split(|character| {
        let parts = character == ',' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        parts
    });
    let mut headers = HeaderList::default();
    for pair in pairs.map(str::trim).filter(|pair| !pair.is_empty()) {
        let Some((name, value)) = pair.split_once('=') else {
            return Err(format!("The header \"{pair}\" is not name=value. For a comma in a value, type \\,"));
        };
        let value = Some(value.trim_start()).filter(|value| *value != NULL).map(unescape);
        headers.push(&unescape(name.trim_end()), value.as_deref());
    }
    Ok(headers)
}

/// A backslash that starts no escape stands for itself.
fn unescape(mut typed: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((before, after)) = typed.split_once('\\') {
        let digits = after.strip_prefix('x').and_then(|rest| unhex(rest.get(..2)?).ok()?.pop());
        let (byte, length) = match (after.bytes().next(), digits) {
            (_, Some(byte)) => (byte, 3),
            (Some(byte @ (b',' | b'\\')), _) => (byte, 1),
            _ => (b'\\', 0),
        };
        bytes.extend(before.bytes().chain([byte]));
        typed = &after[length..];
    }
    bytes.extend(typed.bytes());
    bytes
}

/// The line that [`parse`] turns back into these headers.
pub fn line(headers: Headers) -> String {
    let pairs = headers.map(|header| {
        let value = header.value.map_or(NULL.into(), escape);
        format!("{}={value}", escape(header.name).replace('=', r"\x3d"))
    });
    pairs.collect::<Vec<_>>().join(", ")
}

fn escape(bytes: &[u8]) -> String {
    let as_hex =
        |out: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(out, "\\x{byte:02x}"));
    let mut out = String::new();
    let Ok(whole) = str::from_utf8(bytes) else {
        as_hex(&mut out, bytes);
        return out;
    };
    for (at, character) in whole.char_indices() {
        let own = &whole[at..at + character.len_utf8()];
        let is_trimmed = character.is_whitespace() && (at == 0 || at + own.len() == whole.len());
        match character {
            ',' | '\\' => out.extend(['\\', character]),
            _ if is_trimmed || character == '\u{feff}' || text::escape(own) != own => {
                as_hex(&mut out, own.as_bytes());
            }
            _ => out.push(character),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_repeats_and_escapes_are_kept() {
        let headers = parse(r"a=1, b = x\, y=z,a=, c=C:\new\x00, d=\null").unwrap();
        let values: Vec<_> = headers.view().map(|header| header.value).collect();
        assert_eq!(values, [Some(&b"1"[..]), Some(b"x, y=z"), Some(b""), Some(b"C:\\new\0"), None]);
        assert!(parse("a=1, 2").unwrap_err().contains("\"2\""));
    }

    #[test]
    fn any_headers_come_back_from_their_line() {
        let pieces: [&[u8]; 11] = [
            b"a",
            b" ",
            b",",
            b"\\",
            b"=",
            b"null",
            b"x41",
            b"\n",
            b"\xff",
            "\u{a0}".as_bytes(),
            "\u{feff}".as_bytes(),
        ];
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..3_000 {
            let mut headers = HeaderList::default();
            for _ in 0..random.usize(..4) {
                let [name, value] = [(); 2].map(|()| {
                    (0..random.usize(..4))
                        .flat_map(|_| pieces[random.usize(..11)])
                        .copied()
                        .collect::<Vec<_>>()
                });
                headers.push(&name, random.bool().then_some(&value));
            }
            assert_eq!(parse(&line(headers.view())), Ok(headers));
        }
    }
}
