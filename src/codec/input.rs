//! The JSON that an encoder is given, as a tree that keeps digits and order.

use std::fmt::Display;
use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::field_error::{FieldError, fault};
use crate::json::{self, Token};

#[derive(Debug)]
pub enum Input {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    Array(Vec<Self>),
    Object(Vec<(String, Self)>),
}

impl Input {
    pub fn parse(text: &str) -> Result<Self, FieldError> {
        let text = super::without_mark(text);
        json::check(text).map_err(|error| {
            fault(format!("not JSON: {}", error.description(&jiter::Jiter::new(text.as_bytes()))))
        })?;
        let mut tokens =
            json::tokens(text).filter(|(token, _)| !matches!(token, Token::Comma | Token::Colon));
        Self::next(&mut tokens).ok_or_else(|| fault("not JSON"))
    }

    /// `None` at the end of an array or object.
    fn next<'a>(tokens: &mut impl Iterator<Item = (Token, &'a str)>) -> Option<Self> {
        Some(match tokens.next()? {
            (Token::Open, "[") => Self::Array(std::iter::from_fn(|| Self::next(tokens)).collect()),
            (Token::Open, _) => {
                let mut members = Vec::new();
                while let Some(Self::String(name)) = Self::next(tokens) {
                    members.push((name, Self::next(tokens)?));
                }
                Self::Object(members)
            }
            (Token::Key | Token::String, text) => Self::String(serde_json::from_str(text).ok()?),
            (Token::Number, digits) => Self::Number(digits.into()),
            (Token::Literal, "null") => Self::Null,
            (Token::Literal, word) => Self::Bool(word == "true"),
            (Token::Close | Token::Comma | Token::Colon, _) => return None,
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Array(_) => "an array",
            Self::Object(_) => "an object",
        }
    }

    pub fn expected(&self, wanted: impl Display) -> FieldError {
        let found = match self {
            Self::Bool(value) => value.to_string(),
            Self::Number(digits) => crate::text::truncate(digits, 40).into(),
            Self::String(text) => format!("\"{}\"", crate::text::truncate(&crate::text::escape(text), 40)),
            _ => self.kind().into(),
        };
        fault(format!("expected {wanted}, found {found}"))
    }

    pub fn string(&self) -> Result<&str, FieldError> {
        if let Self::String(text) = self { Ok(text) } else { Err(self.expected("a string")) }
    }

    pub fn array(&self) -> Result<&[Self], FieldError> {
        if let Self::Array(items) = self { Ok(items) } else { Err(self.expected("an array")) }
    }

    pub fn object(&self) -> Result<&[(String, Self)], FieldError> {
        if let Self::Object(members) = self { Ok(members) } else { Err(self.expected("an object")) }
    }

    pub fn base64(&self) -> Result<Vec<u8>, FieldError> {
        let bytes = self.string().ok().and_then(|text| BASE64_STANDARD.decode(text).ok());
        bytes.ok_or_else(|| self.expected("bytes in base64"))
    }

    /// A number's text, with or without quotes.
    pub fn digits(&self) -> Option<&str> {
        match self {
            Self::Number(text) | Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn integer<T: FromStr + Display + Copy>(&self, least: T, most: T) -> Result<T, FieldError> {
        let number = self.digits().and_then(|digits| digits.parse().ok());
        number.ok_or_else(|| self.expected(format_args!("a whole number from {least} to {most}")))
    }

    /// Takes what [`super::output::write_float`] writes, and refuses a number that would become infinite.
    pub fn float<T: FromStr + Into<f64> + Copy>(&self) -> Result<T, FieldError> {
        let digits = self.digits().unwrap_or_default();
        match digits.parse::<T>() {
            Ok(number) if number.into().is_finite() => Ok(number),
            Ok(number) if matches!(digits, "NaN" | "Infinity" | "-Infinity") => Ok(number),
            Ok(_) => Err(self.expected(format_args!("a number that fits in {} bits", size_of::<T>() * 8))),
            Err(_) => Err(self.expected("a number")),
        }
    }
}
