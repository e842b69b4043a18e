//! Against the real registry that `scripts/test` starts.

use std::time::Duration;

use ottla::config::Tls;
use ottla::http::{Http, Method};
use serde_json::{Value, json};

use super::{vector, vectors};
use crate::support::{Kafka, unique};

/// Registers the vectors' schemas, with `prefix` before each subject.
fn register(url: &str, prefix: &str) {
    let http = Http::new(&Tls::default(), Duration::from_mins(1)).unwrap();
    for schema in vectors("registry") {
        let own = |subject: &Value| format!("{prefix}{}", subject.as_str().unwrap());
        let mut references = schema["references"].clone();
        for reference in references.as_array_mut().unwrap() {
            reference["subject"] = own(&reference["subject"]).into();
        }
        let body =
            json!({"schemaType": schema["schemaType"], "schema": schema["schema"], "references": references});
        let address = format!("{url}/subjects/{}/versions", own(&schema["subject"]));
        let reply = http.send(Method::POST, &address, |request| request.json(&body)).unwrap();
        assert!(reply.status.is_success(), "{address}: {}", String::from_utf8_lossy(&reply.body));
    }
}

#[test]
#[ignore = "needs Kafka"]
fn each_kind_of_schema_is_sent_and_read_back_with_its_references() {
    let url = std::env::var("OTTLA_TEST_REGISTRY").expect("run this through scripts/test");
    let (kafka, prefix) = (Kafka::shared(), unique("real") + "-");
    register(&url, &prefix);
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    let run = |arguments: &[&str]| ottla.run(&[&["--registry", &url], arguments].concat());
    let sent = [
        ("avro_references_diamond", "invoices"),
        ("proto_first_message", "events"),
        ("json_plain", "customers"),
    ];
    for (name, subject) in sent {
        let subject = format!("{prefix}{subject}-value");
        run(&["send", &topic, "--schema", &subject, &vector(name).1.to_string()]).exits(0);
    }
    assert_eq!(run(&["read", &topic, "-o", "value"]).exits(0).json(), sent.map(|(name, _)| vector(name).1));
    // The topic has no subject, and sending gave it none.
    run(&["send", &topic, "plain"]).exits(0);
    assert_eq!(run(&["schema", "list", &prefix]).exits(0).lines().len(), 16);
    run(&["schema", "show", "--id", "999999"]).exits(2).says("not in the registry");
}
