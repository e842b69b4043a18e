//! Records made from a pattern, such as `{"id":"{{uuid}}","n":{{seq}}}`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use uuid::Uuid;

use crate::config::templates::TemplateText;
use crate::engine::{Failure, FailureKind};
use crate::record::{HeaderList, Outgoing};
use crate::{text, time};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Sequence(i64),
    Uuid,
    Time,
    Milliseconds,
    Choice(Vec<String>),
    Integer(RangeInclusive<i64>),
}

type Pattern = Option<Vec<Piece>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordTemplate {
    key: Pattern,
    headers: Vec<(String, Pattern)>,
    value: Pattern,
}

/// One record of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filled {
    key: Option<String>,
    headers: HeaderList,
    value: Option<String>,
}

impl Filled {
    pub fn view(&self) -> Outgoing<'_> {
        let [key, value] = [&self.key, &self.value].map(|part| part.as_deref().map(str::as_bytes));
        Outgoing { key, value, headers: self.headers.view(), ..Outgoing::default() }
    }
}

impl RecordTemplate {
    pub const PLACEHOLDERS: &str = "{{seq}}, {{uuid}}, {{now}}, {{now_ms}}, {{choice a|b}} or {{int 1 100}}";

    pub fn parse(text: &TemplateText) -> Result<Self, Failure> {
        let pattern = |part: &str, text: &Option<String>| {
            (text.as_deref().map(pieces).transpose())
                .map_err(|why| Failure::new(FailureKind::Invalid, format!("in the template's {part}: {why}")))
        };
        let headers = text.headers.iter().map(|(name, value)| Ok((name.clone(), pattern("header", value)?)));
        Ok(Self {
            key: pattern("key", &text.key)?,
            headers: headers.collect::<Result<_, Failure>>()?,
            value: pattern("value", &text.value)?,
        })
    }

    /// The record of this number, counted from 0. Its parts share one UUID and one time.
    pub fn fill(&self, number: u64, random: &mut fastrand::Rng) -> Filled {
        let (mut uuid, now) = (None, time::now());
        let mut fill = |pattern: &Pattern| {
            let pieces = pattern.as_ref()?;
            let (mut out, mut digits) = (String::with_capacity(32 * pieces.len()), itoa::Buffer::new());
            for piece in pieces {
                match piece {
                    Piece::Text(text) => out += text,
                    Piece::Sequence(first) => out += digits.format(i128::from(*first) + i128::from(number)),
                    Piece::Uuid => {
                        let uuid = uuid.get_or_insert_with(|| new_uuid(random));
                        out += uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer());
                    }
                    Piece::Time => {
                        let time = jiff::Timestamp::from_millisecond(now).unwrap_or_default();
                        out.extend([format!("{time:.3}")]);
                    }
                    Piece::Milliseconds => out += digits.format(now),
                    Piece::Choice(choices) => out += &choices[random.usize(..choices.len())],
                    Piece::Integer(range) => out += digits.format(random.i64(range.clone())),
                }
            }
            Some(out)
        };
        let mut headers = HeaderList::default();
        for (name, value) in &self.headers {
            headers.push(name.as_bytes(), fill(value).as_deref().map(str::as_bytes));
        }
        Filled { key: fill(&self.key), headers, value: fill(&self.value) }
    }
}

/// Asking the system for each would take a third of a send's time. Its one draw keeps runs apart.
fn new_uuid(random: &mut fastrand::Rng) -> Uuid {
    static SALT: LazyLock<u128> = LazyLock::new(|| Uuid::new_v4().as_u128());
    uuid::Builder::from_random_bytes((random.u128(..) ^ *SALT).to_be_bytes()).into_uuid()
}

fn pieces(mut text: &str) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("{{") {
        pieces.push(Piece::Text(before.into()));
        if let Some(rest) = after.strip_prefix("{{") {
            pieces.push(Piece::Text("{{".into()));
            text = rest;
            continue;
        }
        let (inside, rest) = after.split_once("}}").ok_or("a {{ has no }}; {{{{ stands for two braces")?;
        pieces.push(placeholder(inside.trim()).ok_or_else(|| {
            let shown = text::escape(inside);
            format!("{{{{{}}}}} is none of {}", text::truncate(&shown, 40), RecordTemplate::PLACEHOLDERS)
        })?);
        text = rest;
    }
    pieces.push(Piece::Text(text.into()));
    Ok(pieces)
}

fn placeholder(inside: &str) -> Option<Piece> {
    let (name, arguments) = inside.split_once(' ').unwrap_or((inside, ""));
    if name == "choice" && !arguments.is_empty() {
        return Some(Piece::Choice(arguments.split('|').map(|choice| choice.trim().into()).collect()));
    }
    let numbers: Vec<i64> =
        arguments.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    Some(match (name, &numbers[..]) {
        ("seq", []) => Piece::Sequence(0),
        ("seq", &[first]) => Piece::Sequence(first),
        ("uuid", []) => Piece::Uuid,
        ("now", []) => Piece::Time,
        ("now_ms", []) => Piece::Milliseconds,
        ("int", &[least, most]) if least <= most => Piece::Integer(least..=most),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(key: &str, value: &str) -> Result<RecordTemplate, Failure> {
        let headers = vec![("n".into(), Some("{{seq 100}}".into())), ("null".into(), None)];
        RecordTemplate::parse(&TemplateText { key: Some(key.into()), headers, value: Some(value.into()) })
    }

    #[test]
    fn every_placeholder_is_filled_and_the_parts_agree() {
        let value = r#"{"id":"{{uuid}}","s":"{{choice a b | c}}","at":"{{now}}","ms":{{now_ms}},
            "b":"{{{{x}}","i":{{int -1 1}},"o":{"n":{{ seq }}}}"#;
        let (template, mut random) = (parse("{{uuid}}", value).unwrap(), fastrand::Rng::with_seed(1));
        let mut drawn = std::collections::BTreeSet::new();
        for number in 0..100 {
            let filled = template.fill(number, &mut random);
            let row: serde_json::Value = serde_json::from_str(filled.value.as_ref().unwrap()).unwrap();
            assert_eq!(row["id"].as_str(), filled.key.as_deref());
            assert_eq!((row["o"]["n"].as_u64(), row["b"].as_str()), (Some(number), Some("{{x}}")));
            let at: jiff::Timestamp = row["at"].as_str().unwrap().parse().unwrap();
            assert_eq!(row["ms"], at.as_millisecond());
            let headers: Vec<_> = filled.view().headers.map(|header| header.value).collect();
            assert_eq!(headers, [Some((100 + number).to_string().as_bytes()), None]);
            drawn.extend([row["s"].to_string(), row["i"].to_string()]);
        }
        assert_eq!(Vec::from_iter(drawn), ["\"a b\"", "\"c\"", "-1", "0", "1"]);
    }

    #[test]
    fn a_mistyped_placeholder_is_refused() {
        for value in ["{{sqe}}", "{{seq", "{{int 5 1}}", "{{choice}}", "{{uuid 1}}", "{{}}"] {
            assert!(parse("k", value).unwrap_err().message.starts_with("in the template's value"), "{value}");
        }
    }
}
