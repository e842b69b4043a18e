//! Finding the values at a path, without building a tree.

use jiter::{Jiter, JiterResult, Peek};

/// The way from the top of a document to some of its values. With no steps it is the document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// `.name`. Where a name repeats, the last one counts, as in jq.
    Field(String),
    /// `[2]`.
    Index(usize),
    /// `[*]`: each element of an array.
    Each,
}

/// Visits the original text of each value at `path` in the valid JSON `document`, in order.
pub fn select<'a>(document: &'a str, path: &Path, mut visit: impl FnMut(&'a str)) {
    // An error means that the document is not valid, and so has nothing more to visit.
    let _ = walk(document.trim_ascii(), &path.steps, &mut visit);
}

/// As [`select`] at `name` and then `deeper`, for a document that the same walk checks. Returns
/// `false`, having visited nothing, unless it is an object in the plain form that producers mostly write.
#[inline]
pub fn select_plain<'a>(
    document: &'a str,
    name: &str,
    deeper: &[Step],
    mut visit: impl FnMut(&'a str),
) -> bool {
    let mut last = None;
    let is_plain = super::plain::members(document.as_bytes(), |found, value| {
        if found == name.as_bytes() {
            last = Some(value);
        }
    });
    if let Some(value) = last.filter(|_| is_plain.is_some()) {
        let _ = walk(&document[value], deeper, &mut visit);
    }
    is_plain.is_some()
}

fn walk<'a>(value: &'a str, steps: &[Step], visit: &mut impl FnMut(&'a str)) -> JiterResult<()> {
    let Some((step, deeper)) = steps.split_first() else {
        visit(value);
        return Ok(());
    };
    let mut parser = Jiter::new(value.as_bytes());
    match (step, parser.peek()?) {
        (Step::Field(name), Peek::Object) => {
            let mut last = None;
            let mut next = parser.known_object()?.map(|key| key == name);
            while let Some(is_wanted) = next {
                let field = take_value(&mut parser, value)?;
                if is_wanted {
                    last = Some(field);
                }
                next = parser.next_key()?.map(|key| key == name);
            }
            last.map_or(Ok(()), |field| walk(field, deeper, visit))
        }
        (Step::Index(_) | Step::Each, Peek::Array) => {
            let (mut next, mut index) = (parser.known_array()?, 0);
            while next.is_some() {
                let element = take_value(&mut parser, value)?;
                match step {
                    Step::Index(wanted) if *wanted == index => return walk(element, deeper, visit),
                    Step::Each => walk(element, deeper, visit)?,
                    _ => {}
                }
                (next, index) = (parser.array_step()?, index + 1);
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Passes over the next value of `source`, and gives its text.
fn take_value<'a>(parser: &mut Jiter<'_>, source: &'a str) -> JiterResult<&'a str> {
    let kind = parser.peek()?;
    let start = parser.current_index();
    parser.known_skip(kind)?;
    Ok(&source[start..parser.current_index()])
}
