//! Text that must reach no screen, log or error.

use std::fmt;

use secrecy::{ExposeSecret, SecretString};

const MASK: &str = "***";

#[derive(Clone)]
pub struct Secret(SecretString);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into().into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(MASK)
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl Eq for Secret {}

/// Whether the value of a setting, by its Java or librdkafka name, is or holds a secret.
pub fn is_secret(name: &str) -> bool {
    let endings =
        ["password", "passphrase", "secret", "token", "user.info", ".key", ".key.pem", "jaas.config"];
    endings.iter().any(|ending| name.ends_with(ending)) || name.contains("request.header.")
}

/// Hides each of `secrets` where it stands as a whole, so that the password `a` spares other words.
pub(super) fn mask(text: &str, mut secrets: Vec<&str>) -> String {
    secrets.retain(|secret| !secret.is_empty());
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.iter().fold(text.to_owned(), |text, secret| {
        let (mut masked, mut copied) = (String::new(), 0);
        for (start, _) in text.match_indices(secret) {
            let end = start + secret.len();
            let in_word = text[..start].ends_with(char::is_alphanumeric)
                || text[end..].starts_with(char::is_alphanumeric);
            if secret.len() >= 8 || !in_word {
                masked.extend([&text[copied..start], MASK]);
                copied = end;
            }
        }
        masked + &text[copied..]
    })
}
