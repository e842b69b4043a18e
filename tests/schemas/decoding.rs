//! The decoder and the registry's client, with no broker.

use std::sync::mpsc;

use ottla::codec::{Body, Decoder, Format, Framing, MessageChoice, Part, Problem};
use ottla::config::{self, Connection, Oidc, RegistrySignIn, Secret, Tls};
use ottla::query::Query;
use ottla::record::{HeaderList, Partition, Record, RecordRef};
use ottla::registry::Registry;
use ottla::time::Clock;
use serde_json::Value;

use super::server::Server;
use super::{message_of, vector, vectors};
use crate::sign_in::endpoint::Endpoint;
use crate::support::{Message, PATIENCE};

fn signed_in(servers: &[&Server], sign_in: Option<RegistrySignIn>) -> Registry {
    let urls = servers.iter().map(|server| server.url().into()).collect();
    let registry = Some(config::Registry { urls, sign_in, headers: Vec::new(), tls: Tls::default() });
    Registry::of(&Connection { registry, ..Connection::new("") }).unwrap()
}

fn decoder(server: &Server) -> Decoder {
    Decoder::default().with_schemas(signed_in(&[server], None).schemas())
}

fn record(topic: &str, message: &Message) -> Record {
    let mut list = HeaderList::default();
    for (name, value) in &message.headers {
        list.push(name.as_bytes(), value.as_deref());
    }
    let (partition, key, value) =
        (&Partition::new(topic, 0), message.key.as_deref(), message.value.as_deref());
    RecordRef { partition, offset: 0, timestamp: None, key, value, headers: list.view() }.to_record()
}

fn decode(decoder: &Decoder, message: &Message) -> Result<String, String> {
    let record = record("t", message);
    let shown = decoder.decode(&record.view(), Part::Value);
    match shown.body {
        Body::Json(json) => Ok(json.into()),
        Body::Bytes(_) => Err(shown.problem.unwrap()),
        other => panic!("{other:?}"),
    }
}

/// `0` and `0.00` are the same decimal. Exact digits are checked apart.
fn parsed(json: &str) -> Value {
    fn level(value: Value) -> Value {
        match value {
            Value::Number(number) => number.as_f64().into(),
            Value::Array(items) => items.into_iter().map(level).collect(),
            Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, level(value))).collect(),
            other => other,
        }
    }
    level(serde_json::from_str(json).unwrap())
}

#[test]
fn every_vector_decodes_and_each_schema_is_fetched_once() {
    let (server, records) = (Server::start(), vectors("records"));
    let decoder = decoder(&server);
    assert_eq!(records.len(), 32);
    for vector in &records {
        let json = decode(&decoder, &message_of(vector)).unwrap();
        assert_eq!(parsed(&json), parsed(&vector["expected"].to_string()), "{}", vector["name"]);
    }
    for (name, exact) in [
        ("proto_int64_above_2_53", ":9007199254740993,"),
        ("avro_decimal_38_digits", ":123456789012345678901234567890123456.78}"),
        ("avro_unions_null", r#"{"note":null,"floor":null,"code":null,"retry":null}"#),
    ] {
        assert!(decode(&decoder, &vector(name).0).unwrap().contains(exact), "{name}");
    }
    let mut paths = server.paths();
    assert!(paths.contains(&"/subjects/money/versions/1".into()));
    paths.sort();
    assert!(paths.is_sorted_by(|path, next| path != next), "{paths:?}");
}

#[test]
fn encoding_gives_the_bytes_that_confluents_serializers_wrote() {
    let registry = signed_in(&[&Server::start()], None);
    for (name, subject, message, framing) in [
        ("avro_plain", "orders-value", None, Framing::Prefix),
        ("avro_guid_header", "orders-value", None, Framing::Header),
        ("avro_references_diamond", "invoices-value", None, Framing::Prefix),
        ("proto_first_message", "events-value", None, Framing::Prefix),
        ("proto_guid_header", "events-value", Some("shop.Payment"), Framing::Header),
        ("proto_guid_header_defaults", "events-value", None, Framing::Header),
        ("json_plain", "customers-value", None, Framing::Prefix),
    ] {
        let written = vector(name).0;
        let json = decode(&Decoder::default().with_schemas(registry.schemas()), &written).unwrap();
        let message = message.map_or(MessageChoice::First, |name| MessageChoice::Named(name.into()));
        let encoder =
            registry.encoder(&registry.catalog().version(subject, None).unwrap(), &message, framing).unwrap();
        assert_eq!(encoder.encode(&json).ok(), written.value, "{name}");
        assert_eq!(encoder.header(), written.headers.first().and_then(|(_, id)| id.as_deref()), "{name}");
    }
}

/// Python's client counts the entry of a `map<…>` field, where Java's finds no message.
#[test]
fn a_message_gets_javas_indexes_unless_it_takes_a_records_own() {
    let registry = signed_in(&[&Server::start()], None);
    let version = registry.catalog().version("events-value", None).unwrap();
    let encode = |message: MessageChoice| {
        let encoder = registry.encoder(&version, &message, Framing::Prefix).unwrap();
        encoder.encode(r#"{"weight_grams":250}"#).unwrap()
    };
    assert_eq!(encode(MessageChoice::Named("Parcel".into()))[5..8], [4, 4, 0]);
    assert_eq!(Some(encode(MessageChoice::At(vec![2, 1]))), vector("proto_nested_after_map").0.value);
}

#[test]
fn the_last_header_beats_a_prefix_unless_it_is_null_and_either_magic_byte_works_anywhere() {
    let (decoder, name) = (decoder(&Server::start()), "__value_schema_id");
    // This body starts as a prefix with id 1 would.
    let order = Message::new([&[0, 0, 0][..], &[0, 1, 0, 0, 0, 0, 0, 0], &[0; 4], &[1]].concat());
    let order = order.header(name, Some(b"\0\0\0\0\x06")).header(name, Some(b"\0\0\0\0\x01"));
    assert!(decode(&decoder, &order).unwrap().starts_with(r#"{"id":0,"customer":"""#));

    let (prefixed, in_header) = (vector("avro_plain").0, vector("avro_guid_header").0);
    let expected = decode(&decoder, &prefixed).unwrap();
    assert_eq!(decode(&decoder, &prefixed.header(name, None)).unwrap(), expected);
    let guid_first = [in_header.headers[0].1.clone().unwrap(), in_header.value.unwrap()].concat();
    assert_eq!(decode(&decoder, &Message::new(guid_first)).unwrap(), expected);
}

#[test]
fn a_bad_protobuf_index_gives_the_fields_by_number() {
    let decoder = decoder(&Server::start());
    for indexes in [&b"\x02\x12"[..], b"\x02\x01", b"\x04\0\x0a"] {
        let why =
            decode(&decoder, &Message::new([b"\0\0\0\0\x0e", indexes, b"\x08\x07"].concat())).unwrap_err();
        assert!(why.starts_with("not protobuf of schema 14: ") && why.ends_with(r#"{"1":7}"#), "{why}");
        assert!(decode(&decoder, &vector("proto_first_message").0).is_ok(), "the next record is not spoilt");
    }
}

#[test]
fn binary_data_costs_few_look_ups_and_leaves_real_schemas_theirs() {
    let (server, mut random) = (Server::start(), fastrand::Rng::with_seed(7));
    let decoder = decoder(&server);
    for _ in 0..2000 {
        let noise = [&[random.u8(..2), 1][..], &random.u128(..).to_be_bytes()].concat();
        assert!(decode(&decoder, &Message::new(noise)).is_err());
        assert_eq!(
            decode(&decoder, &Message::new(b"\0\0\0\0\x63")).unwrap_err(),
            "schema 99 is not in the registry"
        );
    }
    assert_eq!(server.paths().len(), 17);
    assert!(decode(&decoder, &vector("avro_plain").0).is_ok());
}

#[test]
fn integers_that_look_like_frames_never_make_an_answer_incomplete() {
    let server = Server::start();
    let registry = signed_in(&[&server], None);
    let decoder = Decoder::default().with_schemas(registry.schemas());
    for number in 100..400_i64 {
        assert!(decode(&decoder, &Message::new((number << 24).to_be_bytes())).is_err());
    }
    assert_eq!((server.paths().len(), registry.last_failure()), (16, None));
}

#[test]
fn without_a_registry_a_frame_is_named_and_its_json_is_shown() {
    let why = decode(&Decoder::default(), &vector("avro_plain").0).unwrap_err();
    assert_eq!(why, "it seems to need schema 1, and no registry is set");
    let (customer, expected) = vector("json_plain");
    assert_eq!(parsed(&decode(&Decoder::default(), &customer).unwrap()), parsed(&expected.to_string()));
}

#[test]
fn a_decoder_that_does_not_wait_is_told_when_to_try_again() {
    let (registry, (tell, told)) = (signed_in(&[&Server::start()], None), mpsc::channel());
    registry.on_look_up(move || _ = tell.send(()));
    let decoder = Decoder::default().with_schemas(registry.schemas()).waiting(false);
    let record = record("t", &vector("avro_plain").0);
    assert!(decoder.decode(&record.view(), Part::Value).is_pending);
    told.recv_timeout(PATIENCE).unwrap();
    assert_eq!(decoder.decode(&record.view(), Part::Value).format, "avro");
}

#[test]
fn a_failing_registry_is_asked_once_and_is_not_taken_for_a_miss() {
    for (status, body) in [(500, ""), (401, ""), (403, ""), (404, r#"{"error_code":404}"#), (200, "<html>")] {
        let (server, record) = (Server::answering(status, body), record("t", &vector("avro_plain").0));
        let mut matcher = Query::parse(".id = 1001", &Clock::system()).unwrap().matcher(&decoder(&server));
        for _ in 0..3 {
            assert!(!matcher.matches(&record.view()));
            assert!(matches!(matcher.take_problem(), Some(Problem::Unavailable(_))), "{status}");
        }
        assert_eq!(server.paths().len(), 1);
    }
}

#[test]
fn queries_see_decoded_keys_and_values_by_each_topics_choice() {
    let decoder = decoder(&Server::start()).with_topic_format("counts", Part::Key, Some(Format::Int64));
    let order = record("t", &vector("avro_plain").0.key(vector("avro_top_level_string").0.value.unwrap()));
    let [count, other] =
        ["counts", "t"].map(|topic| record(topic, &vector("proto_defaults").0.key(42_i64.to_be_bytes())));
    for (query, expected) in [
        (".quantity < 0 and 東京", [true, false, false]),
        (r#"key = "leave at the door""#, [true, false, false]),
        (".is_paid = false and .status = NEW", [false, true, true]),
        ("key = 42", [false, true, false]),
    ] {
        let mut matcher = Query::parse(query, &Clock::system()).unwrap().matcher(&decoder);
        assert_eq!(
            [&order, &count, &other].map(|record| matcher.matches(&record.view())),
            expected,
            "{query}"
        );
    }
}

#[test]
fn each_sign_in_reaches_the_address_that_works_with_its_subject_escaped() {
    let issuer = Endpoint::start(|| (200, r#"{"access_token":"granted","expires_in":600}"#.into()));
    let oidc = Oidc {
        endpoint: issuer.url.clone(),
        client_id: "me".into(),
        client_secret: Secret::new("pw"),
        scope: None,
        extensions: Vec::new(),
        tls: Tls::default(),
    };
    for (sign_in, header) in [
        (RegistrySignIn::Basic { user: "me".into(), password: Secret::new("pw") }, "Basic bWU6cHc="),
        (RegistrySignIn::Bearer(Secret::new("fixed")), "Bearer fixed"),
        (RegistrySignIn::Oidc(oidc), "Bearer granted"),
    ] {
        let (down, up) = (Server::answering(503, ""), Server::with_subjects(&[("a/b c?", "money")]));
        let registry = signed_in(&[&down, &up], Some(sign_in));
        assert_eq!(registry.catalog().version("a/b c?", None).unwrap().id, 8);
        assert_eq!(registry.catalog().versions("money").unwrap(), [1]);
        assert_eq!((down.paths().len(), &*up.paths()[0]), (1, "/subjects/a%2Fb%20c%3F/versions/latest"));
        assert!(up.requests()[0].contains(&format!("authorization: {header}\r\n")));
    }
}
