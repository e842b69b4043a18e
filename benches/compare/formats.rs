//! A field query over the usual orders in Avro and Protobuf, beside the same query over their JSON.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use ottla::codec::{Encoder, Framing, Kind, MessageChoice, Schema, SchemaId};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use serde_json::json;

use crate::bench::{Bench, Goal};
use crate::data::Data;
use crate::explorer::search_all;
use crate::screen::{AN_ORDER, Screen};
use crate::search::{FIELD_QUERY, count};

const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
  {"name": "orderId", "type": "string"},
  {"name": "customer", "type": {"type": "record", "name": "Customer", "fields": [
    {"name": "id", "type": "string"}, {"name": "city", "type": "string"}]}},
  {"name": "status", "type": "string"},
  {"name": "amount", "type": "double"},
  {"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
    {"name": "sku", "type": "string"}, {"name": "qty", "type": "int"}]}}},
  {"name": "session", "type": "string"},
  {"name": "note", "type": "string"}]}"#;

const PROTOBUF: &str = r#"syntax = "proto3";
message Order {
  message Customer { string id = 1; string city = 2; }
  message Item { string sku = 1; int32 qty = 2; }
  string orderId = 1;
  Customer customer = 2;
  string status = 3;
  double amount = 4;
  repeated Item items = 5;
  string session = 6;
  string note = 7;
}"#;

const PATIENCE: Duration = Duration::from_mins(1);

pub fn run(bench: &Bench) {
    for (name, kind, text) in [("Avro", Kind::Avro, AVRO), ("Protobuf", Kind::Protobuf, PROTOBUF)] {
        let data = bench.orders("lz4");
        let registry = serve(&json!({"schemaType": name.to_uppercase(), "schema": text}).to_string());
        let topic = || transcoded_topic(bench, data, kind, text);
        let command = || {
            bench.time(&format!("ottla read {} --registry {registry} -q '{FIELD_QUERY}' --count", topic()))
        };
        bench.compare("Formats", &format!("Field, {name}"), "Ottla on JSON", Goal::Within(2.0), || {
            [command(), count(bench, data, FIELD_QUERY)]
        });
        bench.compare(
            "Formats",
            &format!("Field, {name}, explorer"),
            "the command",
            Goal::Within(1.2),
            || {
                let search = || {
                    let mut screen = Screen::open(bench, &["--registry", &registry, "-t", &topic()]);
                    screen.until_shown(AN_ORDER);
                    search_all(screen, FIELD_QUERY)
                };
                [search(), command()]
            },
        );
    }
}

/// Starts a registry on loopback that knows one schema, and gives its URL.
fn serve(schema: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let reply =
        format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{schema}", schema.len());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
    url
}

/// A copy of the topic of `data` in which only the values' format differs.
fn transcoded_topic(bench: &Bench, data: Data, kind: Kind, text: &str) -> String {
    let source = bench.topic(data);
    let topic = source.replacen("bench", &format!("bench-{}", kind.name()), 1);
    bench.provide(&topic, data.records, || {
        let schema = Schema::parse(kind, text, &[]).unwrap();
        let encoder =
            Encoder::new(schema, &MessageChoice::First, SchemaId::Number(1), Framing::Prefix).unwrap();
        bench.shell(&format!("ottla topic create {topic} --partitions {} 2>&1", data.partitions));
        copy(&bench.brokers, data, [&source, &topic], &encoder);
    });
    topic
}

fn copy(brokers: &str, data: Data, [source, target]: [&str; 2], encoder: &Encoder) {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", brokers);
    let consumer: BaseConsumer = config
        .clone()
        .set("group.id", target)
        .set("enable.auto.commit", "false")
        .set("fetch.queue.backoff.ms", "10")
        .create()
        .unwrap();
    config.set("compression.type", data.codec).set("batch.size", data.batch_bytes.to_string());
    let producer: BaseProducer =
        config.set("linger.ms", "200").set("enable.idempotence", "true").create().unwrap();
    let mut partitions = TopicPartitionList::new();
    partitions.add_partition_range(source, 0, data.partitions as i32 - 1);
    partitions.set_all_offsets(Offset::Beginning).unwrap();
    consumer.assign(&partitions).unwrap();

    for _ in 0..data.records {
        let order = consumer.poll(PATIENCE).unwrap().unwrap();
        let value = encoder.encode(order.payload_view().unwrap().unwrap()).unwrap();
        let mut record = BaseRecord::to(target)
            .partition(order.partition())
            .timestamp(order.timestamp().to_millis().unwrap())
            .headers(order.headers().unwrap().detach())
            .key(order.key().unwrap())
            .payload(&value);
        while let Err((error, unsent)) = producer.send(record) {
            assert_eq!(error, KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull));
            producer.poll(Duration::from_millis(10));
            record = unsent;
        }
        producer.poll(Duration::ZERO);
    }
    producer.flush(PATIENCE).unwrap();
}
