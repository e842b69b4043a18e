//! Bearer tokens: from an OIDC endpoint, a user's command or AWS credentials.
//!
//! No error holds a token or a secret.

mod cache;
mod command;
#[cfg(feature = "msk")]
mod msk;
mod oidc;
mod token;

use std::time::Duration;

pub use cache::Tokens;
pub use token::Token;

use crate::config::{Connection, TokenSource};

/// Why there is no token, as a whole sentence for users.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TokenError(String);

impl Tokens {
    /// The tokens for a cluster's brokers, if it signs in with any. None is fetched yet.
    pub fn of(connection: &Connection) -> Option<Self> {
        let (source, brokers) = (connection.token.clone()?, connection.brokers.clone());
        // A source that hangs must fail before the call that waits for it does, to be named as the cause.
        let timeout = connection.timeout.mul_f64(0.8);
        Some(Self::new(move || fetch(&source, &brokers, timeout).map_err(TokenError)))
    }
}

#[cfg_attr(not(feature = "msk"), expect(unused_variables, reason = "only MSK uses them"))]
fn fetch(source: &TokenSource, brokers: &str, timeout: Duration) -> Result<Token, String> {
    match source {
        TokenSource::Oidc(settings) => oidc::fetch(settings, timeout),
        TokenSource::Command { command, extensions } => {
            let token = command::fetch(command, timeout).map_err(|why| format!("the token command {why}"))?;
            Ok(Token { extensions: extensions.clone(), ..token })
        }
        #[cfg(feature = "msk")]
        TokenSource::MskIam { region, profile, role } => {
            let settings = msk::Settings {
                brokers,
                region: region.as_deref(),
                profile: profile.as_deref(),
                role: role.as_deref(),
            };
            msk::fetch(&settings, timeout).map_err(|why| format!("cannot sign in to Amazon MSK: {why}"))
        }
        #[cfg(not(feature = "msk"))]
        TokenSource::MskIam { .. } => Err(not_built("Amazon MSK IAM", "msk")),
    }
}

/// What to tell a user of a mechanism whose cargo feature is off.
pub fn not_built(mechanism: &str, feature: &str) -> String {
    format!(
        "this build lacks {mechanism}: in Ottla's source, run `cargo install --locked --path . --features {feature}`"
    )
}

/// One short, printable line of what a server or a command said, without `secrets` or anything
/// long enough to be a key.
fn excerpt<'a>(said: &str, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let secrets = secrets.into_iter().filter(|secret| !secret.is_empty());
    let said = secrets.fold(said.to_owned(), |said, secret| said.replace(secret, "***"));
    let keylike = |word: &str| word.len() >= 32 && word.contains(|c: char| c.is_ascii_digit());
    let words: Vec<_> =
        said.split_whitespace().map(|word| if keylike(word) { "***" } else { word }).collect();
    crate::text::truncate(&crate::text::escape(&words.join(" ")), 200).to_string()
}
