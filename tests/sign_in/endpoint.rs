//! A token endpoint on loopback, and the unsigned tokens that the test broker takes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use openssl::ssl::{SslAcceptor, SslFiletype, SslMethod, SslVerifyMode};
use parking_lot::Mutex;
use serde_json::json;

use crate::support::Secure;

pub fn token(user: &str, life_seconds: i64) -> String {
    let now = ottla::time::now() as f64 / 1000.0;
    let claims = json!({"sub": user, "iat": now - 1.0, "exp": now + life_seconds as f64});
    let [header, claims] =
        [json!({"alg": "none"}), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    format!("{header}.{claims}.")
}

/// The status and body of a reply that grants a token.
pub fn grant(life_seconds: i64) -> (u16, String) {
    (200, json!({"access_token": token("admin", life_seconds), "expires_in": life_seconds}).to_string())
}

pub struct Endpoint {
    pub url: String,
    /// Each as it came, head and body.
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl Endpoint {
    pub fn start(reply: impl Fn() -> (u16, String) + Send + 'static) -> Self {
        Self::routed(move |_| reply())
    }

    /// Its reply depends on the request.
    pub fn routed(reply: impl Fn(&str) -> (u16, String) + Send + 'static) -> Self {
        Self::serve(None, reply)
    }

    /// With the broker's certificate.
    pub fn start_tls(secure: &Secure, reply: impl Fn() -> (u16, String) + Send + 'static) -> Self {
        Self::serve_tls(secure, SslVerifyMode::NONE, reply)
    }

    /// The same, for clients with a certificate alone.
    pub fn start_mutual_tls(secure: &Secure, reply: impl Fn() -> (u16, String) + Send + 'static) -> Self {
        Self::serve_tls(secure, SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT, reply)
    }

    fn serve_tls(
        secure: &Secure,
        verify: SslVerifyMode,
        reply: impl Fn() -> (u16, String) + Send + 'static,
    ) -> Self {
        let mut tls = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls()).unwrap();
        tls.set_ca_file(secure.store("ca.pem")).unwrap();
        tls.set_verify(verify);
        tls.set_certificate_chain_file(secure.store("broker.pem")).unwrap();
        tls.set_private_key_file(secure.store("broker.key"), SslFiletype::PEM).unwrap();
        Self::serve(Some(tls.build()), move |_| reply())
    }

    fn serve(tls: Option<SslAcceptor>, reply: impl Fn(&str) -> (u16, String) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}/token", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            let reply = |request: String| {
                log.lock().push(request.clone());
                reply(&request)
            };
            for stream in listener.incoming().flatten() {
                match &tls {
                    Some(tls) => _ = tls.accept(stream).map(|stream| answer(stream, reply)),
                    None => _ = answer(stream, reply),
                }
            }
        });
        Self { url, requests }
    }
}

fn answer(stream: impl Read + Write, reply: impl Fn(String) -> (u16, String)) -> Option<()> {
    let (mut stream, mut request) = (BufReader::new(stream), String::new());
    while !request.ends_with("\r\n\r\n") {
        stream.read_line(&mut request).ok().filter(|&count| count > 0)?;
    }
    let length =
        request.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap_or("0").parse().ok()?;
    stream.by_ref().take(length).read_to_string(&mut request).ok()?;
    let (status, body) = reply(request);
    write!(
        stream.get_mut(),
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
    .ok()
}
