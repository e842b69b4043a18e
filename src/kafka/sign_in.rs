//! Signing in: which mechanisms this build has, and keeping each client's token current.

use std::sync::Arc;
use std::time::Duration;

use rdkafka::ClientContext;
use rdkafka::client::Client;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

use super::{Failure, FailureKind, Route, ffi};
use crate::auth::{Token, Tokens, not_built};
use crate::config::Connection;

/// Without its feature, librdkafka's own refusal of Kerberos would ask the user to recompile librdkafka.
pub(super) fn check(connection: &Connection) -> Result<(), Failure> {
    if !cfg!(feature = "kerberos") && Route::of(connection).mechanism.as_deref() == Some("GSSAPI") {
        return Err(Failure::new(FailureKind::Invalid, not_built("Kerberos", "kerberos")));
    }
    Ok(())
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
