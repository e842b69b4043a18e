//! What is typed for a schema, and what it becomes.

use ottla::codec::avro::Schema;

use super::server::Server;
use super::vector;
use crate::support::{Kafka, Message};
use crate::terminal::pty::Pty;

fn record(name: &str, field: &str, of_type: &str) -> String {
    format!(r#"{{"type":"record","name":"{name}","fields":[{{"name":"{field}","type":{of_type}}}]}}"#)
}

#[test]
fn the_schema_picks_a_unions_branch_and_what_is_shown_can_be_sent() {
    for branch in ["int", "long"] {
        let inner = record("Inner", "n", &format!(r#"["null","{branch}"]"#));
        let schema = Schema::parse(&record("Outer", "inner", &inner), &[]).unwrap();
        for (body, json) in [(&[2, 2][..], r#"{"inner":{"n":1}}"#), (&[0], r#"{"inner":{"n":null}}"#)] {
            let mut shown = Vec::new();
            schema.decode(body, None, &mut shown).unwrap();
            assert_eq!((&*shown, &*schema.encode(json).unwrap()), (json.as_bytes(), body));
        }
    }
}

#[test]
fn the_skeleton_of_a_record_with_an_array_of_itself_ends() {
    let schema =
        Schema::parse(&record("Node", "children", r#"{"type":"array","items":"Node"}"#), &[]).unwrap();
    assert_eq!(schema.skeleton(), r#"{"children":[]}"#);
}

#[test]
#[ignore = "needs Kafka"]
fn a_record_that_is_sent_again_keeps_the_header_that_names_its_schema() {
    let (kafka, server, original) = (Kafka::shared(), Server::start(), vector("avro_guid_header").0);
    let (topic, ottla) = (kafka.topic(1), kafka.ottla());
    kafka.produce(&topic, [original.clone()]);
    let mut pty = Pty::spawn(&ottla, &["--registry", server.url(), "-t", &topic]);
    pty.shows("\"customer\": ").keys("e").shows("avro · ").keys("\x13").shows(&format!("✓ {topic}-0@1"));
    let again = kafka.consume(&topic).remove(1);
    assert_eq!(Message { partition: None, offset: None, timestamp: None, ..again }, original);
}
