//! `read`, `send` and `schema`, with Java at the topic's other end.

use std::fs;

use serde_json::json;

use super::server::Server;
use super::{vector, vectors};
use crate::sign_in::endpoint::Endpoint;
use crate::support::{Kafka, Message, Ottla, Secure};

#[test]
fn subjects_are_listed_and_schemas_shown() {
    let (server, ottla) = (Server::start(), Ottla::at("127.0.0.1:1"));
    let run = |arguments: &[&str]| ottla.run(&[&["--registry", server.url(), "schema"], arguments].concat());
    assert_eq!(run(&["list", "money*"]).exits(0).lines(), ["money", "money.proto"]);
    assert_eq!(
        run(&["show", "notes-value"]).exits(0).says("version 1 · id 12 · avro").text(),
        "\"string\"\n"
    );
    let shown = run(&["show", "--id", "14", "-o", "json"]).exits(0).json().remove(0);
    assert_eq!([&shown["subject"], &shown["references"][0]["name"]], ["events-value", "money.proto"]);
    assert!(run(&["show", "orders-value", "--skeleton"]).exits(0).text().contains("\"customer\""));
    run(&["show", "nope"]).exits(2).says("subject nope is not in the registry");
    ottla.run(&["schema", "list"]).exits(2).says("--registry");
}

#[test]
#[ignore = "needs Kafka"]
fn a_registry_can_ask_for_a_client_certificate() {
    let secure = Secure::shared();
    let endpoint = Endpoint::start_mutual_tls(&secure, || (200, r#"["orders-value"]"#.into()));
    let store = |kind: &str, name| {
        let setting = format!("-Xschema.registry.ssl.{kind}");
        vec![format!("{setting}.location={}", secure.store(name)), format!("{setting}.password=changeit")]
    };
    let list = |settings: &[String]| {
        let mut arguments = vec!["--registry", &endpoint.url, "schema", "list"];
        arguments.extend(settings.iter().map(String::as_str));
        secure.kafka.ottla().run(&arguments)
    };
    let (trust, own) = (store("truststore", "trust.jks"), store("keystore", "client.p12"));
    list(&own).exits(2).says("certificate verify failed");
    list(&trust).exits(2).says("the registry failed");
    assert_eq!(list(&[trust, own].concat()).exits(0).lines(), ["orders-value"]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_bad_record_is_a_row_and_only_a_failed_registry_makes_a_search_incomplete() {
    let (kafka, server, down) = (Kafka::shared(), Server::start(), Server::answering(503, ""));
    let (topic, (order, expected)) = (kafka.topic(1), vector("avro_plain"));
    kafka.produce(&topic, [order, Message::new(b"\0\0\0\0\x01\xff"), vector("proto_guid_header").0]);
    let read = |server: &Server, more: &[&str]| {
        kafka.ottla().run(&[&["--registry", server.url(), "read", &topic], more].concat())
    };
    let rows = read(&server, &["-o", "json"]).exits(0).says("1 record that did not decode").json();
    assert_eq!(
        rows.iter().map(|row| &row["value_format"]).collect::<Vec<_>>(),
        ["avro", "bytes", "protobuf"]
    );
    assert_eq!((&rows[0]["value"], &rows[1]["value_base64"]), (&expected, &json!("AAAAAAH/")));
    assert!(rows[1]["value_error"].as_str().unwrap().starts_with("not avro of schema 1: "));
    let search = ["-q", ".id = 1001", "--columns", ".customer"];
    assert_eq!(read(&server, &search).exits(0).says("raw bytes: 1 record").lines(), ["Zoë 東京"]);
    let failed = read(&down, &search).exits(2).says("3 records").says("the registry failed: it answered 503");
    assert!(!failed.stderr.contains("No match"));
    assert_eq!(read(&down, &["-o", "exact"]).exits(0).lines().len(), 3);
}

#[test]
#[ignore = "needs Kafka"]
fn files_stand_in_for_a_registry() {
    let (kafka, schemas) = (Kafka::shared(), vectors("registry"));
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    fs::create_dir(ottla.home().join("common")).unwrap();
    for (name, index) in [("order.avsc", 0), ("common/money.proto", 12), ("events.proto", 13)] {
        let text = schemas[index]["schema"].as_str().unwrap().replace('\n', "\r\n");
        fs::write(ottla.home().join(name), format!("\u{feff}{text}")).unwrap();
    }
    let ((order, key), (payment, value)) = (vector("avro_plain"), vector("proto_imported_reference"));
    let (order, payment) = (order.value.unwrap(), payment.value.unwrap());
    kafka.produce(&topic, [Message::new(&payment).key(&order), Message::new(&payment[7..]).key(&order[5..])]);
    let read = |more: &str| {
        let line = format!("read {topic} -o json --key-schema order.avsc --value-schema events.proto {more}");
        ottla.run(&line.split_whitespace().collect::<Vec<_>>())
    };
    let rows = read("-I common --value-message shop.Payment").exits(0).json();
    assert_eq!(rows.iter().map(|row| [&row["key"], &row["value"]]).collect::<Vec<_>>(), [[&key, &value]; 2]);
    read("").exits(2).says("money.proto");
    read("-I common").exits(2).says("shop.Payment");
    let numbered = ottla.run(&["read", &topic, "--value-format", "protobuf", "-o", "value"]).exits(0);
    assert_eq!(numbered.json(), vec![json!({"1": "p-3", "3": {"1": "EUR", "2": 4058}}); 2]);
}

#[test]
#[ignore = "needs Kafka"]
fn sending_follows_the_topics_framing_and_plain_text_needs_a_choice() {
    let kafka = Kafka::shared();
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let subject = format!("{topic}-value");
    let server = Server::with_subjects(&[(&subject, "orders-value")]);
    let send = |more: &[&str], input: &str| {
        ottla.run_with_input(&[&["--registry", server.url(), "send", &topic], more].concat(), input)
    };
    let ((prefixed, json), in_header) = (vector("avro_plain"), vector("avro_guid_header").0);
    let json = json.to_string();
    send(&[&json], "").exits(2).says(&format!("--schema {subject}")).says("--raw");
    send(&["--input", "lines"], "plain\n").exits(2).says("line 1");
    send(&["--schema", &subject, &json.replace("-3", "true")], "").exits(2).says(".quantity: ");

    let key = ["--key-schema", "notes-value", "-k", "\"leave at the door\""];
    send(&[&["--schema", &subject, &json], &key[..]].concat(), "").exits(0);
    fs::write(ottla.home().join("framed"), prefixed.value.as_ref().unwrap()).unwrap();
    send(&["--file", "framed"], "").exits(0);
    send(&["--schema", &subject, "--framing", "header", &json], "").exits(0);
    send(&["--raw", "plain"], "").exits(0);
    send(&["--tombstone"], "").exits(0);
    send(&["--schema", &subject, "--input", "lines"], &format!("{json}\n{{}}\n")).exits(2).says("line 2");

    let keyed = prefixed.clone().key(vector("avro_top_level_string").0.value.unwrap());
    let bare = |message| Message { partition: None, offset: None, timestamp: None, ..message };
    assert_eq!(
        kafka.consume(&topic).into_iter().map(bare).collect::<Vec<_>>(),
        [keyed, prefixed, in_header.clone(), Message::new("plain"), Message::default(), in_header]
    );
    assert!(!server.paths().is_empty());
}
