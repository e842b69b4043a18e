//! The files, network, commands and hashes that AWS's credential chain uses. Every call blocks.

use std::future::{Future, ready};
use std::process::Command;
use std::time::Duration;

use bytes::Bytes;
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{CommandExecute, CommandOutput, Context, Error, FileRead, HttpSend, OsEnv, Result};

use crate::config::Tls;
use crate::http::Http;
use crate::process;

/// A metadata service answers at once, or this is not a machine that has one.
const METADATA_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn context(timeout: Duration) -> Context {
    let system = System { timeout };
    let context = Context::new().with_env(OsEnv).with_crypto(OpenSsl);
    context.with_file_read(system).with_http_send(system).with_command_execute(system)
}

#[derive(Clone, Copy, Debug)]
struct System {
    timeout: Duration,
}

impl FileRead for System {
    fn file_read(&self, path: &str) -> impl Future<Output = Result<Vec<u8>>> {
        ready(
            std::fs::read(path)
                .map_err(|error| Error::unexpected(format!("cannot read {path}")).with_source(error)),
        )
    }
}

impl HttpSend for System {
    fn http_send(
        &self,
        request: http::Request<Bytes>,
    ) -> impl Future<Output = Result<http::Response<Bytes>>> {
        let (head, body) = request.into_parts();
        let timeout = if head.uri.scheme_str() == Some("http") { METADATA_TIMEOUT } else { self.timeout };
        let reply = Http::new(&Tls::default(), timeout).and_then(|http| {
            http.send(head.method, &head.uri.to_string(), |request| request.headers(head.headers).body(body))
        });
        ready(reply.map_err(|error| Error::unexpected(error.to_string())).map(|reply| {
            let mut response = http::Response::new(Bytes::from(reply.body));
            (*response.status_mut(), *response.headers_mut()) = (reply.status, reply.headers);
            response
        }))
    }
}

impl CommandExecute for System {
    fn command_execute<'a>(
        &'a self,
        program: &'a str,
        arguments: &'a [&'a str],
    ) -> impl Future<Output = Result<CommandOutput>> + 'a {
        let mut command = Command::new(program);
        command.args(arguments);
        let output = process::run(command, self.timeout)
            .map_err(|error| Error::unexpected(format!("credential_process {error}")));
        ready(output.map(|output| CommandOutput {
            status: output.status.code().unwrap_or(-1),
            stdout: output.stdout,
            stderr: output.stderr,
        }))
    }
}

/// It is linked already, which spares a second library of ciphers.
#[derive(Debug)]
pub(super) struct OpenSsl;

impl CryptoProvider for OpenSsl {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20]> {
        Ok(openssl::sha::sha1(input))
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32]> {
        Ok(openssl::sha::sha256(input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20]> {
        hmac(MessageDigest::sha1(), key, input)
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32]> {
        hmac(MessageDigest::sha256(), key, input)
    }
}

fn hmac<const SIZE: usize>(digest: MessageDigest, key: &[u8], input: &[u8]) -> Result<[u8; SIZE]> {
    let failed = |error: ErrorStack| Error::unexpected(error.to_string());
    let (key, mut code) = (PKey::hmac(key).map_err(failed)?, [0; SIZE]);
    openssl::sign::Signer::new(digest, &key)
        .and_then(|mut signer| signer.sign_oneshot(&mut code, input))
        .map_err(failed)?;
    Ok(code)
}
