//! What the cursor in the detail is on, in the record's own terms.

use super::Detail;
use super::document::Origin;
use crate::codec::{Body, Part};
use crate::json::{self, Path, Step, Token};
use crate::time::Clock;

pub enum Spot {
    Key,
    /// By its place among the record's headers.
    Header(usize),
    /// A field of the value, with its JSON.
    Field(Path, String),
}

impl Detail {
    pub fn spot(&self, clock: &Clock) -> Option<Spot> {
        let (document, rows) = self.laid_out(clock)?;
        let token = match document.lines[rows[self.cursor.index].line].origin? {
            Origin::Key => return Some(Spot::Key),
            Origin::Header(index) => return Some(Spot::Header(index)),
            Origin::Token(token) => token,
        };
        let Body::Json(value) = self.decoder.decode(&self.record.as_ref()?.view(), Part::Value).body else {
            return None;
        };
        let path = Some(path_to(&value, token)).filter(|path| !path.steps.is_empty())?;
        let mut found = None;
        json::select(&value, &path, |json| found = Some(json.to_owned()));
        Some(Spot::Field(path, found?))
    }
}

/// The way to the value that starts with token number `token`.
fn path_to(document: &str, token: usize) -> Path {
    let (mut steps, mut scratch) = (Vec::new(), Vec::new());
    for (token, text) in json::tokens(document).take(token) {
        match (token, steps.last_mut()) {
            // An object's first name replaces the index.
            (Token::Open, _) => steps.push(Step::Index(0)),
            (Token::Close, _) => _ = steps.pop(),
            (Token::Comma, Some(Step::Index(index))) => *index += 1,
            (Token::Key, Some(step)) => {
                let name = json::unescape(&text.as_bytes()[1..text.len() - 1], &mut scratch);
                *step = Step::Field(String::from_utf8_lossy(name).into_owned());
            }
            _ => {}
        }
    }
    Path { steps }
}
