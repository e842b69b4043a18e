//! A token, and how to read one from what an endpoint or a command gives.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

use crate::config::Secret;

/// For a token that does not say how long it lasts.
const ASSUMED_LIFE_MS: i64 = 5 * 60 * 1000;
/// Beyond any session, and far from overflowing librdkafka's microseconds.
const LONGEST_LIFE_MS: i64 = 365 * 24 * 3600 * 1000;

#[derive(Debug)]
pub struct Token {
    pub value: Secret,
    /// In milliseconds since 1970.
    pub expires: i64,
    /// SASL extensions, to send with it.
    pub extensions: Vec<(String, String)>,
}

impl Token {
    /// Reads a bare token or OAuth's JSON reply. An error describes what came instead.
    pub(super) fn parse(text: &str, now: i64) -> Result<Self, &'static str> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if !text.starts_with('{') {
            return Self::new(text, None, now);
        }
        Self::from_reply(text.as_bytes(), now)
    }

    pub(super) fn from_reply(json: &[u8], now: i64) -> Result<Self, &'static str> {
        let reply: Value = serde_json::from_slice(json).map_err(|_| "something other than JSON")?;
        let value = reply["access_token"].as_str().ok_or("JSON without an access_token")?;
        Self::new(value, milliseconds(&reply["expires_in"]), now)
    }

    fn new(value: &str, life: Option<i64>, now: i64) -> Result<Self, &'static str> {
        if value.is_empty() {
            return Err("no token");
        }
        if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("more than a token, which is one word of ASCII");
        }
        let claimed = claimed_expiry(value).map(|expiry| expiry.saturating_sub(now));
        let life = match (life, claimed) {
            (Some(life), Some(claimed @ 1..)) => life.min(claimed),
            // A stated life holds even where this machine's clock is ahead of the issuer's.
            _ => life.or(claimed).unwrap_or(ASSUMED_LIFE_MS),
        };
        if life <= 0 {
            return Err("a token that has expired");
        }
        Ok(Self {
            value: Secret::new(value),
            expires: now + life.min(LONGEST_LIFE_MS),
            extensions: Vec::new(),
        })
    }
}

/// The `exp` of a token that is a JWT.
fn claimed_expiry(token: &str) -> Option<i64> {
    let claims = URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    milliseconds(&serde_json::from_slice::<Value>(&claims).ok()?["exp"])
}

/// Some issuers write their seconds as a string.
fn milliseconds(seconds: &Value) -> Option<i64> {
    let seconds = seconds.as_f64().or_else(|| seconds.as_str()?.parse().ok())?;
    Some((seconds * 1000.0) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 1_000_000;

    fn jwt(expiry: &str) -> String {
        format!("e30.{}.", URL_SAFE_NO_PAD.encode(format!(r#"{{"exp":{expiry}}}"#)))
    }

    fn life(text: &str) -> Result<i64, &'static str> {
        Token::parse(text, NOW).map(|token| token.expires - NOW)
    }

    #[test]
    fn a_token_lasts_until_the_earlier_of_its_two_expiries() {
        let reply = |token: &str, life: &str| format!(r#"{{"access_token":"{token}","expires_in":{life}}}"#);
        assert_eq!(life("opaque"), Ok(ASSUMED_LIFE_MS));
        assert_eq!(life(&jwt("1060")), Ok(60_000));
        assert_eq!(life(&jwt("1e300")), Ok(LONGEST_LIFE_MS));
        assert_eq!(life(&reply("opaque", "\"30\"")), Ok(30_000));
        assert_eq!(life(&reply(&jwt("1060"), "3600")), Ok(60_000));
        assert_eq!(life(&reply(&jwt("1060"), "10")), Ok(10_000));
        assert_eq!(life(&reply(&jwt("900"), "10")), Ok(10_000));
        assert_eq!(life(&jwt("900")), Err("a token that has expired"));
    }

    #[test]
    fn a_token_is_one_word_however_its_file_was_saved() {
        assert_eq!(Token::parse("\u{feff}abc\r\n\r\n", NOW).unwrap().value.expose(), "abc");
        for text in ["", "Bearer abc", "welcome\nabc", "a\0b", "{", "{}"] {
            assert!(life(text).is_err(), "{text:?}");
        }
    }
}
