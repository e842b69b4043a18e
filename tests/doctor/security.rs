//! TLS and sign-in, against the real broker's listeners and against certificates made here.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;

use super::{PASSWORD, fails, sasl, steps};
use crate::support::{Listener, Ottla, Secure, acceptor, wait_for};

fn serve(take: impl Fn(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || listener.incoming().flatten().for_each(take));
    address
}

/// A TLS server with a certificate for `ip` that lasts until `until`, and the settings that trust it.
fn tls_server(ip: &str, until: &str) -> (String, Vec<String>) {
    let (acceptor, pem) = acceptor(ip, until);
    let acceptor = acceptor.build();
    let settings = vec!["security.protocol=SSL".into(), format!("ssl.ca.pem={pem}")];
    (serve(move |stream| drop(acceptor.accept(stream))), settings)
}

fn trusting(secure: &Secure, mut settings: Vec<String>) -> Vec<String> {
    settings.push(format!("ssl.ca.location={}", secure.store("ca.pem")));
    settings
}

fn tls() -> Vec<String> {
    vec!["security.protocol=SSL".into()]
}

#[test]
fn an_expired_certificate() {
    let (address, settings) = tls_server("127.0.0.1", "20200102000000Z");
    fails(&address, &settings, "tls", &["expired on Jan  2 00:00:00 2020", "renewed"]);
}

#[test]
fn a_misnamed_certificate() {
    let (address, settings) = tls_server("127.0.0.7", "29990101000000Z");
    fails(&address, &settings, "tls", &["is for another name: 127.0.0.7"]);
}

#[test]
fn a_port_without_tls_is_sent_nothing_but_handshakes() {
    let (heard, openings) = mpsc::channel();
    let address = serve(move |mut stream| {
        let mut bytes = vec![0; 1 << 14];
        let length = stream.read(&mut bytes).unwrap_or(0);
        _ = heard.send(bytes[..length].to_vec());
    });
    fails(&address, &sasl("SASL_SSL", "PLAIN", "me", PASSWORD), "tls", &["did not answer in TLS"]);
    let openings: Vec<_> = openings.try_iter().filter(|bytes| !bytes.is_empty()).collect();
    assert!(!openings.is_empty() && openings.iter().all(|bytes| bytes.starts_with(&[0x16, 3])));
}

#[test]
#[ignore = "needs Kafka"]
fn the_wrong_protocol_for_a_port() {
    let secure = Secure::shared();
    let at = |listener| secure.address(listener);
    let plain = |protocol| trusting(&secure, sasl(protocol, "PLAIN", "admin", PASSWORD));
    fails(&at(Listener::Tls), &[], "tls", &["expects TLS", "security.protocol=SSL"]);
    fails(&at(Listener::SaslTls), &plain("SASL_PLAINTEXT"), "tls", &["security.protocol=SASL_SSL"]);
    fails(&secure.kafka.brokers, &trusting(&secure, tls()), "tls", &["a plaintext port"]);
    fails(&at(Listener::Sasl), &[], "sign-in", &["expects SASL", "security.protocol=SASL_PLAINTEXT"]);
    fails(&at(Listener::SaslTls), &trusting(&secure, tls()), "sign-in", &["security.protocol=SASL_SSL"]);
    fails(&at(Listener::Tls), &plain("SASL_SSL"), "sign-in", &["does not use SASL", "security.protocol=SSL"]);
}

#[test]
#[ignore = "needs Kafka"]
fn an_untrusted_certificate_and_a_missing_one() {
    let secure = Secure::shared();
    fails(&secure.address(Listener::Tls), &tls(), "tls", &["is not trusted", "ssl.truststore.location"]);
    let words = ["wants a client certificate", "ssl.keystore.location"];
    fails(&secure.address(Listener::MutualTls), &trusting(&secure, tls()), "tls", &words);
}

#[test]
#[ignore = "needs Kafka"]
fn a_wrong_password() {
    let address = Secure::shared().address(Listener::Sasl);
    for mechanism in ["PLAIN", "SCRAM-SHA-512"] {
        let settings = sasl("SASL_PLAINTEXT", mechanism, "admin", PASSWORD);
        fails(&address, &settings, "sign-in", &["refused the sign-in", "user name and password"]);
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_sound_connection_passes_every_step() {
    let secure = Secure::shared();
    secure.kafka.topic(1);
    let settings = trusting(&secure, sasl("SASL_SSL", "SCRAM-SHA-256", "admin", "admin-secret"));
    let ottla = Ottla::at(&secure.address(Listener::SaslTls));
    // A new broker cannot list its groups at first.
    let steps = wait_for("every step to pass", || {
        Some(steps(&ottla, &settings, 0)).filter(|steps| steps.iter().all(|step| step["status"] == "passed"))
    });
    let mut names: Vec<_> = steps.iter().map(|step| step["step"].as_str().unwrap()).collect();
    names.dedup();
    assert_eq!(
        names,
        ["settings", "lookup", "tcp", "tls", "sign-in", "metadata", "advertised", "permissions"]
    );
}

/// The test broker offers every mechanism, so this one speaks just enough Kafka to offer one.
#[test]
fn a_wrong_mechanism() {
    let address = serve(|mut stream| {
        let mut length = [0; 4];
        while stream.read_exact(&mut length).is_ok() {
            let mut request = vec![0; u32::from_be_bytes(length) as usize];
            stream.read_exact(&mut request).unwrap();
            let body: &[u8] = match request[1] {
                // ApiVersions: versions 0 and 1 of SaslHandshake and SaslAuthenticate.
                18 => &[0, 0, 3, 0, 17, 0, 0, 0, 1, 0, 0, 36, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0],
                // SaslHandshake: UNSUPPORTED_SASL_MECHANISM, and the list of one.
                _ => b"\0\x21\0\0\0\x01\0\x0dSCRAM-SHA-512",
            };
            _ = stream.write_all(&[&(body.len() as u32 + 4).to_be_bytes(), &request[4..8], body].concat());
        }
    });
    let words = ["does not offer the mechanism PLAIN", "one that it offers: SCRAM-SHA-512."];
    fails(&address, &sasl("SASL_PLAINTEXT", "PLAIN", "me", PASSWORD), "sign-in", &words);
}
