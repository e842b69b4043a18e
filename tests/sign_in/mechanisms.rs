//! The binary writes and reads a record through each mechanism.

use super::endpoint::{Endpoint, grant, token};
use crate::support::{Listener, Message, Ottla, Secure, wait_until};

const OAUTH: [&str; 2] = ["security.protocol=sasl_plaintext", "sasl.mechanism=OAUTHBEARER"];

fn with<'a>(settings: &[&'a str], command: &[&'a str]) -> Vec<&'a str> {
    settings.iter().flat_map(|&setting| ["-X", setting]).chain(command.iter().copied()).collect()
}

#[track_caller]
fn round_trip(ottla: &Ottla, settings: &[&str]) {
    let kafka = Secure::shared().kafka;
    let topic = kafka.topic(1);
    ottla.run_with_input(&with(settings, &["send", &topic]), "hello\n").exits(0);
    assert_eq!(kafka.consume(&topic)[0].text(), "hello");
    assert_eq!(ottla.run(&with(settings, &["read", &topic, "-o", "value"])).exits(0).text(), "hello\n");
}

#[track_caller]
fn refusal(ottla: &Ottla, settings: &[&str]) -> String {
    let output = ottla.run(&with(settings, &["topics"]));
    assert!(output.code != 0 && output.stdout.is_empty(), "it got in: {}", output.stderr);
    output.stderr
}

fn at(listener: Listener) -> Ottla {
    Ottla::at(&Secure::shared().address(listener))
}

fn store(setting: &str, name: &str) -> String {
    format!("{setting}={}", Secure::shared().store(name))
}

#[test]
#[ignore = "needs Kafka"]
fn tls_trusts_only_the_system_s_roots_or_the_given_ones() {
    let tls = "security.protocol=ssl";
    assert!(refusal(&at(Listener::Tls), &[tls]).contains("certificate"));
    round_trip(&at(Listener::Tls), &[tls, &store("ssl.ca.location", "ca.pem")]);
    round_trip(&at(Listener::Tls).env("SSL_CERT_FILE", &Secure::shared().store("ca.pem")), &[tls]);
}

#[test]
#[ignore = "needs Kafka"]
fn mutual_tls_takes_a_certificate_and_its_encrypted_key() {
    let (ottla, roots) = (at(Listener::MutualTls), store("ssl.ca.location", "ca.pem"));
    let (chain, key) =
        (store("ssl.certificate.location", "client.pem"), store("ssl.key.location", "client-encrypted.key"));
    assert!(refusal(&ottla, &["security.protocol=ssl", &roots]).contains("certificate"));
    round_trip(&ottla, &["security.protocol=ssl", &roots, &chain, &key, "ssl.key.password=changeit"]);
}

#[test]
#[ignore = "needs Kafka"]
fn passwords_work_by_plain_and_scram_with_and_without_tls() {
    let roots = store("ssl.ca.location", "ca.pem");
    for (listener, protocol) in [(Listener::Sasl, "sasl_plaintext"), (Listener::SaslTls, "sasl_ssl")] {
        for mechanism in ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] {
            let (protocol, mechanism) =
                (format!("security.protocol={protocol}"), format!("sasl.mechanism={mechanism}"));
            let settings =
                |password| [protocol.as_str(), &mechanism, &roots, "sasl.username=admin", password];
            round_trip(&at(listener), &settings("sasl.password=admin-secret"));
            let said = refusal(&at(listener), &settings("sasl.password=hunter2"));
            assert!(said.contains("password") && !said.contains("hunter2"), "{said}");
        }
    }
}

#[test]
#[ignore = "needs Kafka"]
fn a_command_gives_the_token_or_is_named_as_the_cause() {
    let ottla = at(Listener::Sasl).env("TOKEN", &token("admin", 600));
    round_trip(&ottla, &[OAUTH[0], OAUTH[1], "sasl.oauthbearer.token.command=echo $TOKEN"]);
    let said = refusal(
        &ottla,
        &[OAUTH[0], OAUTH[1], "sasl.oauthbearer.token.command=echo stale $TOKEN >&2; exit 4"],
    );
    assert!(said.contains("the token command failed (exit status: 4): stale ***"), "{said}");
    let said = refusal(&ottla, &[OAUTH[0], OAUTH[1], "sasl.oauthbearer.token.command=echo not-a-real-token"]);
    assert!(said.contains("token") && !said.contains("not-a-real-token"), "{said}");
}

#[test]
#[ignore = "needs Kafka"]
fn a_development_broker_takes_an_unsecured_token() {
    let unsecured = ["enable.sasl.oauthbearer.unsecure.jwt=true", "sasl.oauthbearer.config=principal=admin"];
    round_trip(&at(Listener::Sasl), &[OAUTH, unsecured].concat());
}

#[test]
#[ignore = "needs Kafka"]
fn readers_and_producers_idle_past_their_first_token() {
    const LIFE_SECONDS: i64 = 6;
    let (kafka, endpoint) = (Secure::shared().kafka, Endpoint::start(|| grant(LIFE_SECONDS)));
    let (ottla, topic) = (at(Listener::Sasl), kafka.topic(1));
    let url = format!("sasl.oauthbearer.token.endpoint.url={}", endpoint.url);
    let client = [
        "sasl.oauthbearer.method=oidc",
        "sasl.oauthbearer.client.id=a",
        "sasl.oauthbearer.client.secret=open-sesame",
    ];
    let settings = [&OAUTH[..], &client, &[&url]].concat();
    let following = ottla.spawn(&with(&settings, &["read", &topic, "-f", "-o", "value"]));
    let mut sending = ottla.spawn(&with(&settings, &["send", &topic, "--input", "lines"]));
    sending.write("before\n");
    following.wait_for_stdout("before\n");
    // Each of the two renews at half a life, so by now one has outlived its token twice over.
    let asked = endpoint.requests.lock().len();
    wait_until("renewals", || endpoint.requests.lock().len() >= asked + 8);
    sending.write("after\n");
    following.wait_for_stdout("after\n");
    sending.finish().exits(0);
    assert_eq!(following.interrupt().exits(0).lines(), ["before", "after"]);
    assert_eq!(kafka.consume(&topic).iter().map(Message::text).collect::<Vec<_>>(), ["before", "after"]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_user_reads_what_an_acl_allows() {
    let kafka = Secure::shared().kafka;
    let (ottla, topic) = (at(Listener::Sasl).env("TOKEN", &token("reader", 600)), kafka.topic(1));
    kafka.produce(&topic, [Message::new("hello")]);
    let read = with(
        &[OAUTH[0], OAUTH[1], "sasl.oauthbearer.token.command=echo $TOKEN"],
        &["read", &topic, "-o", "value"],
    );
    ottla.run(&read).says("denied");
    kafka.allow("reader", &["READ"], "TOPIC", &topic);
    assert_eq!(ottla.run(&read).exits(0).text(), "hello\n");
}

#[test]
#[cfg(unix)]
fn a_token_command_cannot_reach_the_terminal() {
    let command = "sasl.oauthbearer.token.command=if (: >/dev/tty) 2>&-; then exit 7; else exit 8; fi";
    let ottla = Ottla::at("127.0.0.1:1");
    let terminal = portable_pty::native_pty_system().openpty(portable_pty::PtySize::default()).unwrap();
    let command = ottla.pty_command(&with(&[OAUTH[0], OAUTH[1], command], &["topics"]));
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);
    let shown = std::io::read_to_string(terminal.master.try_clone_reader().unwrap()).unwrap();
    child.wait().unwrap();
    assert!(shown.contains("exit status: 8"), "{shown}");
}

#[test]
fn a_mechanism_that_cannot_work_says_what_it_needs() {
    let ottla = Ottla::at("127.0.0.1:1");
    assert!(refusal(&ottla, &OAUTH).contains("sasl.oauthbearer.token.command"));
    if !cfg!(feature = "kerberos") {
        assert!(refusal(&ottla, &[OAUTH[0], "sasl.mechanism=GSSAPI"]).contains("--features kerberos"));
        assert!(refusal(&ottla, &[OAUTH[0]]).contains("sasl.mechanism"));
    }
}

/// With the feature, this would run AWS's credential chain, which no test may.
#[test]
#[cfg(not(feature = "msk"))]
fn msk_says_how_to_get_it() {
    let said =
        refusal(&Ottla::at("127.0.0.1:1"), &["security.protocol=sasl_ssl", "sasl.mechanism=AWS_MSK_IAM"]);
    assert!(said.contains("--features msk"), "{said}");
}
