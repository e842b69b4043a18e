//! The version of TLS that each setting leads to, as OpenSSL's server sees it.

use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use openssl::ssl::SslVersion;
use ottla::config::properties::{self, Setting};
use ottla::kafka::{Cancel, Cluster};
use ottla::record::Partition;
use ottla::registry::Registry;

use crate::support::acceptor;

/// The version that the first handshake agrees on with a server that has none past `newest`.
fn agreed(newest: SslVersion, prefix: &str, name: &str, value: &str) -> Option<&'static str> {
    let (mut server, certificate) = acceptor("127.0.0.1", "29990101000000Z");
    server.set_max_proto_version(Some(newest)).unwrap();
    server.set_cipher_list("ALL").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (report, version) = mpsc::channel();
    thread::spawn(move || {
        let stream = server.build().accept(listener.accept().unwrap().0);
        report.send(stream.ok().map(|stream| stream.ssl().version_str()))
    });
    let connection = properties::connection(&[
        Setting::given("bootstrap.servers", &address),
        Setting::given("security.protocol", "SSL"),
        Setting::given("schema.registry.url", format!("https://{address}")),
        Setting::given(format!("{prefix}ssl.ca.pem"), certificate),
        Setting::given(format!("{prefix}{name}"), value),
    ])
    .unwrap();
    let stop = Cancel::default();
    thread::scope(|scope| {
        scope.spawn(|| match prefix {
            "" => drop(Cluster::new(connection).admin().unwrap().bounds_of(&[Partition::new("t", 0)], &stop)),
            _ => drop(Registry::of(&connection).unwrap().catalog().subjects()),
        });
        let version = version.recv_timeout(Duration::from_mins(1));
        stop.cancel();
        version.unwrap()
    })
}

#[test]
fn a_rule_of_tls_1_3_alone_is_kept() {
    for prefix in ["", "schema.registry."] {
        let agreed = |newest, versions| agreed(newest, prefix, "ssl.enabled.protocols", versions);
        assert_eq!(agreed(SslVersion::TLS1_3, "TLSv1.3"), Some("TLSv1.3"), "{prefix}");
        assert_eq!(agreed(SslVersion::TLS1_2, "TLSv1.3"), None, "{prefix}");
        assert_eq!(agreed(SslVersion::TLS1_2, "TLSv1.3, TLSv1.2"), Some("TLSv1.2"), "{prefix}");
    }
}

#[test]
fn suites_of_tls_1_3_alone_rule_out_older_versions() {
    let suites = "TLS_AES_128_GCM_SHA256,TLS_AES_256_GCM_SHA384,TLS_CHACHA20_POLY1305_SHA256";
    let versions = [SslVersion::TLS1_3, SslVersion::TLS1_2];
    assert_eq!(
        versions.map(|newest| agreed(newest, "", "ssl.cipher.suites", suites)),
        [Some("TLSv1.3"), None]
    );
}
