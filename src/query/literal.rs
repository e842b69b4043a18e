//! The words, quoted strings, patterns and sizes of a query: where each ends and what it says.

use crate::json;

/// Curly quotes come with a query that was pasted from a chat or a document.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
const REGEX_FLAGS: [char; 4] = ['i', 'm', 's', 'x'];

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

pub fn trim_start(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

/// Whether a word may end just before `rest`.
pub fn is_boundary(rest: &str) -> bool {
    rest.chars().next().is_none_or(|c| is_space(c) || c == ')') || starts_with_joiner(rest)
}

fn starts_with_joiner(text: &str) -> bool {
    text.starts_with("&&") || text.starts_with("||")
}

/// What follows `word` in any case, if `text` starts with it as a whole word.
pub fn keyword<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(word.len())?;
    (head.eq_ignore_ascii_case(word) && (is_boundary(rest) || rest.starts_with('('))).then_some(rest)
}

/// `text` as a term or operand that stands for exactly that text.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A string in quotes.
pub struct Quoted<'a> {
    /// What stands between the quotes.
    pub written: &'a str,
    /// With the quotes.
    pub length: usize,
    has_escapes: bool,
}

impl<'a> Quoted<'a> {
    /// The closed string that `text` starts with. Straight double quotes take JSON's escapes.
    pub fn read(text: &'a str) -> Option<Self> {
        let &(open, close) = QUOTES.iter().find(|(open, _)| text.starts_with(*open))?;
        let (inside, has_escapes) = (&text[open.len_utf8()..], open == '"');
        let end = if has_escapes { unescaped(inside, close).next()? } else { inside.find(close)? };
        Some(Self { written: &inside[..end], length: open.len_utf8() + end + close.len_utf8(), has_escapes })
    }

    /// `text`, if it is all one string.
    pub fn whole(text: &'a str) -> Option<Self> {
        Self::read(text).filter(|quoted| quoted.length == text.len())
    }

    pub fn opens(text: &str) -> bool {
        text.starts_with(QUOTES.map(|(open, _)| open))
    }

    pub fn text(&self) -> String {
        if self.has_escapes {
            String::from_utf8_lossy(json::unescape(self.written.as_bytes(), &mut Vec::new())).into_owned()
        } else {
            self.written.into()
        }
    }
}

/// The places of `wanted` in `text` with no backslash to escape them.
fn unescaped(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(at, c)| {
        let counts = c == wanted && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        counts.then_some(at)
    })
}

/// Where a word stands, which decides what ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Term,
    Operand,
    List,
}

/// The length of the word that `text` starts with. Its own brackets and quoted strings belong to
/// it, so that `f(x)` and `{"note":"this or that"}` are one word each.
pub fn word_length(text: &str, place: Place) -> usize {
    let (mut at, mut depth) = (0, 0);
    while let Some(c) = text[at..].chars().next() {
        match c {
            _ if is_space(c) => break,
            ')' if depth == 0 => break,
            ',' if depth == 0 && place == Place::List => break,
            '&' | '|' if place == Place::Operand && starts_with_joiner(&text[at..]) => break,
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        // Within a word, a single quote is an apostrophe.
        let quoted = if c == '"' || at == 0 { Quoted::read(&text[at..]) } else { None };
        at += quoted.map_or(c.len_utf8(), |quoted| quoted.length);
    }
    at
}

/// The `/pattern/flags` that `text` starts with, as the regex crate writes it, and its length.
pub fn read_regex(text: &str) -> Option<(String, usize)> {
    let inside = text.strip_prefix('/')?;
    unescaped(inside, '/').find_map(|end| {
        let (pattern, after) = (&inside[..end], &inside[end + 1..]);
        let rest = after.trim_start_matches(REGEX_FLAGS);
        is_boundary(rest).then(|| {
            let flags = &after[..after.len() - rest.len()];
            let pattern = if flags.is_empty() { pattern.into() } else { format!("(?{flags}){pattern}") };
            (pattern, text.len() - rest.len())
        })
    })
}

/// The bytes in a unit of size: `kB` is 1,000, as sizes are shown, and `KiB` is 1,024.
pub fn size_unit(unit: &str) -> Option<i64> {
    Some(match unit.to_ascii_lowercase().as_str() {
        "" | "b" => 1,
        "k" | "kb" => 1000,
        "m" | "mb" => 1_000_000,
        "g" | "gb" => 1_000_000_000,
        "kib" => 1 << 10,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        _ => return None,
    })
}

/// Reads `512`, `1.5kB` or `1 MiB` as bytes, less any fraction of one.
pub fn parse_size(text: &str) -> Option<i64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = size_unit(&text[number.len()..])?;
    let number = number.trim_end();
    let Some((whole, fraction)) = number.split_once('.') else {
        return crate::text::parse_count(number)?.checked_mul(unit);
    };
    let scaled = crate::text::parse_count(&format!("{whole}{fraction}"))?.checked_mul(unit)?;
    Some(scaled / 10_i64.checked_pow(fraction.len() as u32)?)
}

/// Reads `0x00ff`, which is how bytes that are not text are shown.
pub fn parse_hex(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_prefix("0x").filter(|digits| !digits.is_empty())?;
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    digits
        .as_bytes()
        .chunks(2)
        .map(|pair| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8))
        .collect()
}
