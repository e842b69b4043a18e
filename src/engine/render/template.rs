//! Templates in the manner of `kcat -f`.

use std::str::FromStr;

use super::{Renderer, escape_from, push_number};
use crate::codec::Part;
use crate::record::RecordRef;

const PLACEHOLDERS: &str = "%t topic, %p partition, %o offset, %T time, %k key, %s value, %h headers, \
                            %K and %S sizes, %% for %";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TemplateError {
    #[error("a % starts no placeholder; use {PLACEHOLDERS}")]
    Placeholder,
    #[error(r"a \ starts no escape; use \n, \r, \t, \0, \xHH or \\")]
    Escape,
    #[error("a template needs a placeholder ({PLACEHOLDERS}); -o chooses formats such as json")]
    Constant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template(Vec<Piece>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    Byte(u8),
    Topic,
    Partition,
    Offset,
    Time,
    Content(Part),
    Size(Part),
    Headers,
}

impl FromStr for Template {
    type Err = TemplateError;

    fn from_str(text: &str) -> Result<Self, TemplateError> {
        let (mut bytes, mut pieces) = (text.bytes(), Vec::new());
        while let Some(byte) = bytes.next() {
            pieces.push(match byte {
                b'%' => bytes.next().and_then(placeholder).ok_or(TemplateError::Placeholder)?,
                b'\\' => Piece::Byte(escaped(&mut bytes).ok_or(TemplateError::Escape)?),
                _ => Piece::Byte(byte),
            });
        }
        let is_constant = pieces.iter().all(|piece| matches!(piece, Piece::Byte(_)));
        if is_constant { Err(TemplateError::Constant) } else { Ok(Self(pieces)) }
    }
}

fn placeholder(letter: u8) -> Option<Piece> {
    Some(match letter {
        b'%' => Piece::Byte(b'%'),
        b't' => Piece::Topic,
        b'p' => Piece::Partition,
        b'o' => Piece::Offset,
        b'T' => Piece::Time,
        b'k' => Piece::Content(Part::Key),
        b's' => Piece::Content(Part::Value),
        b'K' => Piece::Size(Part::Key),
        b'S' => Piece::Size(Part::Value),
        b'h' => Piece::Headers,
        _ => return None,
    })
}

/// The byte that the escape after a backslash stands for.
fn escaped(bytes: &mut std::str::Bytes<'_>) -> Option<u8> {
    let digit = |bytes: &mut std::str::Bytes<'_>| char::from(bytes.next()?).to_digit(16);
    Some(match bytes.next()? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        // More digits would be octal to kcat.
        b'0' if !bytes.clone().next().is_some_and(|next| next.is_ascii_digit()) => 0,
        b'x' => (digit(bytes)? << 4 | digit(bytes)?) as u8,
        byte if byte.is_ascii_punctuation() => byte,
        _ => return None,
    })
}

impl Renderer {
    pub(super) fn template(
        &self,
        template: &Template,
        record: &RecordRef<'_>,
        out: &mut Vec<u8>,
    ) -> Option<String> {
        let mut problem = None;
        let number = |number: Option<i64>, out: &mut Vec<u8>| push_number(b"", number.or(Some(-1)), out);
        for &piece in &template.0 {
            let start = out.len();
            match piece {
                Piece::Byte(byte) => {
                    out.push(byte);
                    continue;
                }
                Piece::Topic => out.extend_from_slice(record.partition.topic.as_bytes()),
                Piece::Partition => number(Some(record.partition.id.into()), out),
                Piece::Offset => number(Some(record.offset), out),
                Piece::Time => number(record.timestamp, out),
                Piece::Content(part) => problem = problem.or(self.content(record, part, out)),
                Piece::Size(part) => number(part.of(record).map(|bytes| bytes.len() as i64), out),
                Piece::Headers => {
                    for (index, header) in record.headers.enumerate() {
                        out.extend((index > 0).then_some(b','));
                        out.extend_from_slice(header.name);
                        out.push(b'=');
                        out.extend_from_slice(header.value.unwrap_or(b"NULL"));
                    }
                }
            }
            if self.for_terminal {
                escape_from(start, out);
            }
        }
        problem
    }
}
