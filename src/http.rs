//! A blocking HTTP client with a time limit, a size limit and TLS that verifies.
//!
//! Its errors name the host and the cause, never the rest of a URL, which can hold a secret.

use std::error::Error;
use std::time::Duration;

use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use reqwest::tls::Version;
use reqwest::{Certificate, Identity};
pub use reqwest::{Method, StatusCode, Url};

use crate::config::Tls;
use crate::limited;

const LARGEST_REPLY: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HttpError(String);

/// An answer of any status.
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Clones share their connections. Make and use it outside async code.
#[derive(Clone)]
pub struct Http {
    client: reqwest::blocking::Client,
    timeout: Duration,
}

impl Http {
    pub fn new(tls: &Tls, timeout: Duration) -> Result<Self, HttpError> {
        let client = client(tls).map_err(|error| HttpError(format!("TLS settings: {}", cause(&*error))))?;
        Ok(Self { client, timeout })
    }

    /// Sends one request, to which `prepare` adds its headers and body.
    pub fn send(
        &self,
        method: Method,
        url: &str,
        prepare: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, HttpError> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| HttpError("its address is not an http:// or https:// URL".into()))?;
        let origin = url.origin().ascii_serialization();
        let failed =
            |error: &(dyn Error + 'static)| HttpError(format!("cannot reach {origin}: {}", cause(error)));
        // On the request, the limit covers the whole exchange; on the client, only each read.
        let request = prepare(self.client.request(method, url)).timeout(self.timeout);
        let response = request.send().map_err(|error| {
            if error.is_timeout() {
                let waited = crate::time::span(self.timeout.as_millis() as i64);
                return HttpError(format!("no answer from {origin} in {waited}"));
            }
            failed(&error.without_url())
        })?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = (limited::read(response, LARGEST_REPLY).map_err(|error| failed(&error))?)
            .ok_or_else(|| HttpError(format!("{origin} answered with over {} MiB", LARGEST_REPLY >> 20)))?;
        Ok(Reply { status, headers, body })
    }
}

fn client(tls: &Tls) -> Result<reqwest::blocking::Client, Box<dyn Error>> {
    let mut builder = reqwest::blocking::Client::builder()
        .user_agent(concat!("ottla/", env!("CARGO_PKG_VERSION")))
        // A redirect could carry a secret to a host that the user never named.
        .redirect(Policy::none())
        .tls_version_min(if tls.needs_tls_1_3 { Version::TLS_1_3 } else { Version::TLS_1_2 })
        .tls_danger_accept_invalid_hostnames(tls.skip_host_check);
    if let Some(roots) = &tls.roots {
        builder = builder.tls_certs_only(Certificate::from_pem_bundle(roots.as_bytes())?);
    }
    if let Some(own) = &tls.identity {
        builder =
            builder.identity(Identity::from_pkcs8_pem(own.chain.as_bytes(), own.key.expose().as_bytes())?);
    }
    Ok(builder.build()?)
}

/// The innermost error, since the outer ones say only that a request failed.
fn cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(source) = error.source() {
        // OpenSSL's own error lacks the reason that a certificate was refused.
        if error.to_string().contains("certificate verify failed") {
            break;
        }
        error = source;
    }
    error.to_string()
}
