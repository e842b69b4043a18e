//! The places in a JSON document, named as a query names them.

use super::terms::push_step;
use crate::codec::Part;
use crate::json::{self, Step, Token};

/// Visits each name and the first token of each value, with the field that it belongs to. One
/// element stands for all of an array: `.items[*].sku`.
pub fn outline(part: Part, document: &str, mut visit: impl FnMut(&str, Token, &str)) {
    let (mut path, mut scratch) = (root(part).to_owned(), Vec::new());
    // The length of the path to each object or array that is open.
    let mut open = Vec::new();
    for (token, text) in json::tokens(document) {
        match token {
            Token::Open => {
                visit(&path, token, text);
                open.push(path.len());
                if text == "[" {
                    push_step(&mut path, &Step::Each);
                }
            }
            Token::Close => path.truncate(open.pop().unwrap_or(0)),
            Token::Key => {
                path.truncate(open.last().copied().unwrap_or(0));
                let name = String::from_utf8_lossy(json::unescape(inside(text), &mut scratch));
                push_step(&mut path, &Step::Field(name.into()));
                visit(&path, token, text);
            }
            Token::String | Token::Number | Token::Literal => visit(&path, token, text),
            Token::Comma | Token::Colon => {}
        }
    }
}

/// A JSON string as it is written, less its quotes.
pub(super) fn inside(string: &str) -> &[u8] {
    super::literal::Quoted::whole(string).map_or("", |quoted| quoted.written).as_bytes()
}

pub(super) fn root(part: Part) -> &'static str {
    if part == Part::Key { "key" } else { "" }
}
