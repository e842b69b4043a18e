//! Signed-in requests to a registry. All are `GET`s, so nothing is ever registered.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::RegistryError;
use crate::auth::Tokens;
use crate::config::{self, Connection, RegistrySignIn, TokenSource};
use crate::http::{Http, Method, Reply, StatusCode};

const MEDIA_TYPES: &str = "application/vnd.schemaregistry.v1+json, application/json";

pub struct Client {
    settings: config::Registry,
    timeout: Duration,
    tokens: Option<Tokens>,
    /// Made at the first request, since loading the system's certificates would slow every start.
    http: OnceLock<Result<Http, String>>,
    /// The address that answered last.
    favourite: AtomicUsize,
}

impl Client {
    pub fn new(connection: &Connection, settings: &config::Registry, timeout: Duration) -> Self {
        let token = match &settings.sign_in {
            Some(RegistrySignIn::Oidc(oidc)) => Some(TokenSource::Oidc(oidc.clone())),
            _ => None,
        };
        let tokens = Tokens::of(&Connection { token, ..connection.clone() });
        Self { settings: settings.clone(), timeout, tokens, http: OnceLock::new(), favourite: 0.into() }
    }

    /// An answer of any status from one address.
    pub fn request(&self, url: &str) -> Result<Reply, String> {
        let http = self
            .http
            .get_or_init(|| Http::new(&self.settings.tls, self.timeout).map_err(|why| why.to_string()));
        let token = self.tokens.as_ref().map(Tokens::get).transpose().map_err(|why| why.to_string())?;
        let reply = http.as_ref()?.send(Method::GET, url, |mut request| {
            request = request.header("accept", MEDIA_TYPES);
            for (name, value) in &self.settings.headers {
                request = request.header(name, value.expose());
            }
            match (&self.settings.sign_in, token) {
                (Some(RegistrySignIn::Basic { user, password }), _) => {
                    request.basic_auth(user, Some(password.expose()))
                }
                (Some(RegistrySignIn::Bearer(token)), _) => request.bearer_auth(token.expose()),
                (_, Some(token)) => request.bearer_auth(token.value.expose()),
                _ => request,
            }
        });
        reply.map_err(|why| why.to_string())
    }

    /// Asks each address in turn until one answers. `what` names the thing in errors.
    pub(super) fn get<T: DeserializeOwned>(&self, path: &str, what: &str) -> Result<T, RegistryError> {
        let (urls, first) = (&self.settings.urls, self.favourite.load(Ordering::Relaxed));
        let mut outcome = Err(RegistryError::Failed("it has no address".into()));
        for index in (first..urls.len()).chain(0..first) {
            let reply = self.request(&format!("{}{path}", urls[index])).map_err(RegistryError::Failed);
            outcome = reply.and_then(|reply| read(&reply, path, what));
            if !matches!(outcome, Err(RegistryError::Failed(_))) {
                self.favourite.store(index, Ordering::Relaxed);
                break;
            }
        }
        outcome
    }
}

/// No error repeats the body, which could repeat the credentials.
fn read<T: DeserializeOwned>(reply: &Reply, path: &str, what: &str) -> Result<T, RegistryError> {
    let failed = |advice: &str| RegistryError::Failed(format!("it answered {}{advice}", reply.status));
    // A wrong base address gives a 404 too, but without a registry's own code. So do the GUIDs
    // of a registry that has none.
    let is_unknown = || {
        let error: serde_json::Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        error["error_code"].as_i64().is_some_and(|code| code / 100 == 404)
            || path.starts_with("/schemas/guids/")
    };
    match reply.status {
        StatusCode::OK => {
            serde_json::from_slice(&reply.body).map_err(|_| failed(&format!(", but not with {what}")))
        }
        StatusCode::NOT_FOUND if is_unknown() => Err(RegistryError::NotFound(what.into())),
        StatusCode::NOT_FOUND => Err(failed("; check its base address")),
        StatusCode::UNAUTHORIZED => Err(failed("; check its credentials")),
        StatusCode::FORBIDDEN => Err(RegistryError::Denied(what.into())),
        _ => Err(failed("")),
    }
}
