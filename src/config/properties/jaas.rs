//! The value of `sasl.jaas.config`: `MODULE required name="value" …;`.

use anyhow::{Context, Result, bail, ensure};

const FORM: &str =
    "write it as MODULE required name=\"value\" …; and end each line but its last with a backslash";

/// The options of the login module, in order.
pub fn options(text: &str) -> Result<Vec<(String, String)>> {
    use Token::{End, Equals, Text};
    let tokens = tokens(text)?;
    let [Text(_module), Text(flag), rest @ ..] = tokens.as_slice() else { bail!(FORM) };
    ensure!(
        ["required", "requisite", "sufficient", "optional"].contains(&flag.to_lowercase().as_str()),
        FORM
    );
    let (mut rest, mut options) = (rest, Vec::new());
    loop {
        match rest {
            [Text(name), Equals, Text(value), more @ ..] => {
                options.push((name.clone(), value.clone()));
                rest = more;
            }
            [End] => return Ok(options),
            [End, ..] => bail!("something follows its semicolon, where Kafka allows one login module"),
            [] => bail!("it does not end in a semicolon; {FORM}"),
            _ => bail!(FORM),
        }
    }
}

enum Token {
    Text(String),
    Equals,
    End,
}

fn tokens(mut text: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return Ok(tokens) };
        let (token, rest) = match first {
            '=' => (Some(Token::Equals), &text[1..]),
            ';' => (Some(Token::End), &text[1..]),
            '"' | '\'' => {
                let (value, rest) = quoted(&text[1..], first).context("a quote in it is not closed")?;
                (Some(Token::Text(value)), rest)
            }
            '“' | '”' | '‘' | '’' => bail!("it has curly quotes; use straight ones"),
            _ if text.starts_with("/*") => (None, text[2..].split_once("*/").map_or("", |(_, rest)| rest)),
            _ if text.starts_with("//") => (None, text.split_once('\n').map_or("", |(_, rest)| rest)),
            _ => {
                let end = text.find(|c: char| c.is_whitespace() || "=;\"'".contains(c));
                let (word, rest) = text.split_at(end.unwrap_or(text.len()));
                (Some(Token::Text(word.to_owned())), rest)
            }
        };
        tokens.extend(token);
        text = rest;
    }
}

/// The text up to the closing quote, with the escapes of Java's `StreamTokenizer`, and what follows.
fn quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut characters = text.chars();
    loop {
        value.push(match characters.next()? {
            '\\' => match characters.next()? {
                first @ '0'..='7' => {
                    let mut code = first.to_digit(8)?;
                    for _ in 0..if first <= '3' { 2 } else { 1 } {
                        let Some(digit) = characters.clone().next().and_then(|c| c.to_digit(8)) else {
                            break;
                        };
                        code = code * 8 + digit;
                        characters.next();
                    }
                    char::from_u32(code)?
                }
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                other => other,
            },
            end if end == quote => return Some((value, characters.as_str())),
            other => other,
        });
    }
}
