//! OAUTHBEARER through the library, where a test can hold its clients and let them idle.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use ottla::auth::Tokens;
use ottla::config::{Connection, Oidc, Secret, Tls, TokenSource};
use ottla::kafka::{Cancel, Cluster};

use super::endpoint::{Endpoint, grant};
use crate::support::{Listener, PATIENCE, Secure, wait_for, wait_until};

const SECRET: &str = "open-sesame";

fn oidc(endpoint: &Endpoint) -> Oidc {
    Oidc {
        endpoint: endpoint.url.clone(),
        client_id: "explorer".into(),
        client_secret: Secret::new(SECRET),
        scope: Some("kafka read&write".into()),
        extensions: vec![("logicalCluster".into(), "lkc-1".into())],
        tls: Tls::default(),
    }
}

fn connection(brokers: &str, oidc: Oidc) -> Connection {
    let properties = [("security.protocol", "sasl_plaintext"), ("sasl.mechanism", "OAUTHBEARER")];
    let properties = properties.map(|(name, value)| (name.into(), value.into())).into();
    Connection {
        properties,
        token: Some(TokenSource::Oidc(oidc)),
        timeout: PATIENCE,
        ..Connection::new(brokers)
    }
}

fn fetch(oidc: Oidc) -> Result<(), String> {
    let tokens = Tokens::of(&connection("127.0.0.1:1", oidc)).unwrap();
    tokens.get().map(drop).map_err(|error| error.to_string())
}

#[test]
fn the_grant_is_asked_for_as_the_standard_says() {
    let endpoint = Endpoint::start(|| grant(600));
    fetch(oidc(&endpoint)).unwrap();
    let request = endpoint.requests.lock().remove(0);
    assert!(request.starts_with("POST /token "), "{request}");
    assert!(request.contains(&format!("Basic {}\r\n", BASE64_STANDARD.encode("explorer:open-sesame"))));
    assert!(request.ends_with("\r\n\r\ngrant_type=client_credentials&scope=kafka+read%26write"), "{request}");
}

#[test]
fn an_endpoint_s_refusal_is_named_without_the_secret() {
    let refusal = r#"{"error":"invalid_client","error_description":"open-sesame is wrong"}"#;
    for (status, body, expected) in [
        (401, refusal, "the token endpoint answered 401 Unauthorized: invalid_client: *** is wrong"),
        (302, "", "the token endpoint answered 302 Found"),
        (200, "<html>", "the token endpoint gave something other than JSON"),
        (200, r#"{"id_token":"abc"}"#, "the token endpoint gave JSON without an access_token"),
    ] {
        let endpoint = Endpoint::start(move || (status, body.into()));
        assert_eq!(fetch(oidc(&endpoint)).unwrap_err(), expected);
    }
}

#[test]
#[ignore = "needs Kafka"]
fn an_endpoint_gets_the_secret_only_once_its_certificate_is_trusted() {
    let secure = Secure::shared();
    let endpoint = Endpoint::start_tls(&secure, || grant(600));
    let refused = fetch(oidc(&endpoint)).unwrap_err();
    assert!(refused.contains("certificate verify failed"), "{refused}");
    assert!(endpoint.requests.lock().is_empty());
    let roots = std::fs::read_to_string(secure.store("ca.pem")).ok();
    fetch(Oidc { tls: Tls { roots, ..Tls::default() }, ..oidc(&endpoint) }).unwrap();
}

#[test]
#[ignore = "needs Kafka"]
fn one_token_serves_every_client_and_carries_its_extensions() {
    let (broker, endpoint) = (Secure::shared().address(Listener::Sasl), Endpoint::start(|| grant(600)));
    // The first connections pass through a relay, which reports what the clients send.
    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let cluster = Cluster::new(connection(&relay.local_addr().unwrap().to_string(), oidc(&endpoint)));
    let (report, sent) = mpsc::channel();
    thread::spawn(move || {
        for mut client in relay.incoming().flatten() {
            let (mut server, report) = (TcpStream::connect(&broker).unwrap(), report.clone());
            let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            thread::spawn(move || std::io::copy(&mut from, &mut to));
            thread::spawn(move || {
                let mut bytes = [0; 4096];
                while let Ok(count @ 1..) = client.read(&mut bytes) {
                    _ = report.send(bytes[..count].to_vec());
                    _ = server.write_all(&bytes[..count]);
                }
            });
        }
    });
    for admin in [cluster.admin().unwrap(), cluster.admin().unwrap()] {
        admin.survey(None, &Cancel::default()).unwrap();
    }
    let sent: Vec<u8> = sent.try_iter().flatten().collect();
    assert!(String::from_utf8_lossy(&sent).contains("\u{1}logicalCluster=lkc-1\u{1}"));
    assert_eq!(endpoint.requests.lock().len(), 1);
}

#[test]
#[ignore = "needs Kafka"]
fn an_endpoint_that_is_down_is_the_cause_until_it_is_back() {
    let is_up = Arc::new(AtomicBool::new(false));
    let switch = Arc::clone(&is_up);
    let endpoint =
        Endpoint::start(move || if is_up.load(Ordering::Relaxed) { grant(4) } else { (503, String::new()) });
    let cluster = Cluster::new(connection(&Secure::shared().address(Listener::Sasl), oidc(&endpoint)));
    let admin = cluster.admin().unwrap();
    let ask = || admin.survey(None, &Cancel::default());
    // First there is no token, and then one that has expired.
    for _ in 0..2 {
        let failure = wait_for("a failure", || ask().err());
        assert_eq!(failure.message, "the token endpoint answered 503 Service Unavailable");
        switch.store(true, Ordering::Relaxed);
        wait_until("an answer", || ask().is_ok());
        switch.store(false, Ordering::Relaxed);
    }
}
