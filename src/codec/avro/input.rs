//! JSON to be encoded, as a tree that keeps every digit and the order of keys.

use crate::json;

#[derive(Debug)]
pub enum Input {
    Null,
    Boolean(bool),
    Number(String),
    String(String),
    Array(Vec<Input>),
    Object(Vec<(String, Input)>),
}

impl Input {
    pub fn parse(text: &str) -> Result<Self, String> {
        json::check(text).map_err(|error| format!("not JSON: {error}"))?;
        let tokens = json::tokens(text).map(|(_, token)| token);
        let mut tokens = tokens.filter(|token| !matches!(*token, "," | ":"));
        Ok(Self::next(&mut tokens).expect("checked JSON holds a value"))
    }

    /// The next value; `None` at the end of an array or object.
    fn next<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        Some(match tokens.next()? {
            "]" | "}" => return None,
            "null" => Self::Null,
            "true" => Self::Boolean(true),
            "false" => Self::Boolean(false),
            "[" => Self::Array(std::iter::from_fn(|| Self::next(tokens)).collect()),
            "{" => {
                let mut members = Vec::new();
                while let Some(Self::String(name)) = Self::next(tokens) {
                    members.push((name, Self::next(tokens)?));
                }
                Self::Object(members)
            }
            quoted if quoted.starts_with('"') => {
                let escaped = &quoted.as_bytes()[1..quoted.len() - 1];
                Self::String(String::from_utf8_lossy(json::unescape(escaped, &mut Vec::new())).into())
            }
            number => Self::Number(number.into()),
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Array(_) => "an array",
            Self::Object(_) => "an object",
        }
    }
}
