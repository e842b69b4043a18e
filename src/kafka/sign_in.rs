//! Signing in: which mechanisms this build has, and keeping each client's token current.

use std::sync::Arc;
use std::time::Duration;

use rdkafka::ClientContext;
use rdkafka::client::Client;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

use super::{Failure, FailureKind, Route, ffi};
use crate::auth::{Token, Tokens, not_built};
use crate::config::Connection;

/// Refuses the settings with which librdkafka would wait for ever, or ask to be recompiled.
pub(super) fn check(connection: &Connection) -> Result<(), Failure> {
    let is_set = |name| connection.properties.contains_key(name);
    let message = match Route::of(connection).mechanism.as_deref() {
        Some("GSSAPI") if !cfg!(feature = "kerberos") => {
            let lacking = not_built("Kerberos", "kerberos");
            if is_set("sasl.mechanism") || is_set("sasl.mechanisms") {
                lacking
            } else {
                format!(
                    "set sasl.mechanism, such as to PLAIN or SCRAM-SHA-512. Unset, it means Kerberos, and {lacking}"
                )
            }
        }
        Some("OAUTHBEARER")
            if connection.token.is_none() && !is_set("enable.sasl.oauthbearer.unsecure.jwt") =>
        {
            "OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url or sasl.oauthbearer.token.command".into()
        }
        _ => return Ok(()),
    };
    Err(Failure::new(FailureKind::Invalid, message))
}

/// Passes the cluster's tokens to one client, as each is made.
pub(super) struct TokenFeed {
    tokens: Tokens,
    given: Option<Arc<Token>>,
}

impl TokenFeed {
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, given: None }
    }

    /// Returns `false` if a token is still on its way after `patience`. A failure goes where the
    /// client's own errors do.
    pub fn serve<C: ClientContext>(&mut self, client: &Client<C>, patience: Duration) -> bool {
        let Some(answer) = self.tokens.within(patience) else { return false };
        let outcome = answer.map_err(|error| error.to_string()).and_then(|token| {
            if self.given.as_ref().is_none_or(|given| !Arc::ptr_eq(given, &token)) {
                ffi::token::set(client, &token).map_err(|failure| failure.message)?;
                self.given = Some(token);
            }
            Ok(())
        });
        if let Err(cause) = outcome {
            client.context().error(KafkaError::Global(Code::Authentication), &cause);
        }
        true
    }
}
