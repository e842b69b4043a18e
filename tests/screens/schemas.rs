//! Records in a schema: decoding them, sending them, and the Schemas tab.

use std::sync::{Arc, OnceLock};

use ottla::codec::{self, Decoder, Encoder, Framing, Kind, MessageChoice, Part, Problem, Schema, SchemaId};
use ottla::config::{Connection, Registry, Tls};
use ottla::engine::{Coverage, Decoding, Ending, Link, Progress, partition_for_key};
use ottla::record::Partition;
use ottla::tui::request::{
    Flow, Job, Reply, Request, SchemaJob, SchemaNews, SchemaPage, Side, Subject, SubjectEncoder, Wanted,
};

use super::driver::{Driver, NOW};

const ORDER: &str = r#"{"type":"record","name":"Order","fields":[{"name":"id","type":"string"},{"name":"qty","type":"int"}]}"#;
/// `{"id":"A-1","qty":2}` under schema 7.
const RECORD: &[u8] = b"\0\0\0\0\x07\x06A-1\x04";

fn schema() -> Schema {
    Schema::parse(Kind::Avro, ORDER, &[]).unwrap()
}

/// A registry that answers once it is filled.
#[derive(Default)]
struct Slow(OnceLock<Schema>);

impl codec::Schemas for Slow {
    fn find(&self, wanted: &codec::Wanted<'_>) -> Result<&Schema, Problem> {
        self.0.get().ok_or(Problem::Pending(wanted.id))
    }
}

fn tell(driver: &mut Driver, news: SchemaNews) -> &mut Driver {
    driver.reply(Reply::Schemas(news))
}

fn last_job(driver: &Driver) -> &SchemaJob {
    let job = driver.requests.iter().rev().find_map(|request| match request {
        Request::Start(Job::Schemas(job)) => Some(job),
        _ => None,
    });
    job.unwrap()
}

fn waiting(value: &[u8]) -> (Driver, Arc<Slow>) {
    let registry = Registry { urls: Vec::new(), sign_in: None, headers: Vec::new(), tls: Tls::default() };
    let connection = Connection { registry: Some(registry), ..Connection::new("kafka:9092") };
    let (mut driver, slow) = (Driver::new(&connection, &["orders"]), Arc::<Slow>::default());
    driver.cluster.create("orders", 12);
    driver.cluster.write(&Partition::new("orders", 0), NOW, Some(b"k"), Some(value), &[]);
    driver.frozen = false;
    driver.reply(Reply::Link(Link::Up)).list_topics();
    let decoding = Decoding { decoder: Decoder::default().with_schemas(slow.clone()), ..Decoding::default() };
    tell(&mut driver, SchemaNews::Decoding(decoding, None));
    (driver, slow)
}

fn showing(value: &[u8]) -> Driver {
    let (driver, slow) = waiting(value);
    slow.0.get_or_init(schema);
    driver
}

fn encoders(framings: [Option<Framing>; 2]) -> SchemaNews {
    let found = |part: Part| {
        let encoder = |framing| Encoder::new(schema(), &MessageChoice::First, SchemaId::Number(7), framing);
        let subject = format!("orders-{}", part.name());
        Ok(framings[part as usize].map(|at| SubjectEncoder {
            subject,
            version: 3,
            encoder: encoder(at).unwrap(),
        }))
    };
    SchemaNews::Encoders(Box::new(Part::ALL.map(found)))
}

fn copied(driver: &Driver) -> &str {
    let Some(Request::Copy(text)) = driver.requests.last() else { panic!("nothing was copied") };
    text
}

#[test]
fn a_row_shows_before_its_schema_comes_and_decodes_after() {
    let (mut driver, slow) = waiting(RECORD);
    driver.shows("0 k   …").shows("fetching schema 7…");
    slow.0.get_or_init(schema);
    tell(&mut driver, SchemaNews::LookedUp).shows(r#"{"id":"A-1","qty":2}"#).shows("avro · schema 7");
    driver.shows(r#""qty": 2"#).keys("x").shows("00 00 00 00 07 06 41 2d");
    assert_eq!(copied(driver.keys("y")), "000000000706412d3104");
    assert_eq!(copied(driver.keys("<ctrl-y>")), r#"{"id":"A-1","qty":2}"#);
    driver.keys("s").shows("orders-0-0.bin");
}

#[test]
fn a_key_in_a_schema_leads_to_its_history() {
    let mut driver = showing(b"other");
    driver.cluster.write(&Partition::new("orders", 0), NOW, Some(RECORD), Some(b"mine"), &[]);
    driver.settle().shows("· avro · schema 7").keys("K").shows("1 match").lacks("other");
}

#[test]
fn a_record_that_does_not_decode_says_why() {
    showing(&RECORD[..7])
        .shows("0x00000000070641")
        .shows("✗ not avro of schema 7")
        .keys("<ctrl-y>")
        .shows("Nothing was");
}

#[test]
fn a_search_counts_what_it_could_not_decode_and_is_incomplete_without_the_registry() {
    for (unresolved, verdict) in [(0, "✓ complete"), (1, "✗ the registry failed")] {
        let mut driver = showing(RECORD);
        let progress = Progress { scanned: 9, undecoded: 3, unresolved, ..Progress::default() };
        let end = Flow::PageEnd(Coverage { ending: Ending::Complete, progress, gaps: Vec::new() });
        driver.keys("/.qty = 2<enter>").shows("1 match").reply(Reply::Stream(Side::Older, end));
        driver.shows("3 not decoded").shows(verdict);
    }
}

#[test]
fn a_format_is_chosen_for_one_part_and_a_bad_file_is_refused() {
    let mut driver = showing(&42_i32.to_be_bytes());
    driver.keys("v<enter>int32").shows("42").keys("<enter>");
    let SchemaJob::Choose(decoding, wish) = last_job(&driver) else { panic!("no format was chosen") };
    let mut decoding = decoding.clone();
    decoding.choose(&wish.topic, wish.part, wish.choice.as_deref()).unwrap();
    tell(&mut driver, SchemaNews::Decoding(decoding, None)).shows("k   42").shows("· int32");
    driver.keys("v<enter>file<enter>none.avsc<enter>");
    tell(&mut driver, SchemaNews::BadFile("no such file".into())).shows("✗ no such file").shows("none.avsc");
}

#[test]
fn composing_starts_from_the_skeleton_and_names_the_wrong_field() {
    let mut driver = showing(RECORD);
    tell(driver.keys("p"), encoders([Some(Framing::Prefix), Some(Framing::Header)]));
    insta::assert_snapshot!("compose", driver.screen());
    let right = r#"{"id":"A-1","qty":2}"#;
    driver.keys(right).shows(&format!("→ partition {} ", partition_for_key(RECORD, 12)));
    driver.keys(r#"<tab><tab>{"id":"A-1","qty":"x"}"#).shows("! value .qty: ").keys("<ctrl-s>");
    assert!(driver.sent().is_empty());
    driver.keys("<ctrl-g>").keys(right).keys("<ctrl-s>");
    let draft = driver.sent()[0];
    assert_eq!((draft.key.as_deref(), draft.value.as_deref()), (Some(RECORD), Some(&RECORD[5..])));
    let headers: Vec<_> = draft.headers.view().map(|header| (header.name, header.value)).collect();
    assert_eq!(headers, [(&b"__value_schema_id"[..], Some(&RECORD[..5]))]);
}

#[test]
fn plain_text_needs_a_choice_which_holds_for_one_topic() {
    let mut driver = showing(RECORD);
    driver.keys("p<tab><tab>hello<ctrl-s>").shows("yet to answer");
    tell(&mut driver, encoders([None, Some(Framing::Prefix)])).keys("<ctrl-s>").shows("✗ value");
    let down = SchemaNews::Encoders(Box::new(Part::ALL.map(|_| Err("it is down".into()))));
    tell(&mut driver, down).shows("it is down").keys("<ctrl-s>");
    assert!(driver.sent().is_empty());
    driver.keys("<ctrl-o><down><enter><ctrl-s>");
    assert_eq!(driver.sent()[0].value.as_deref(), Some(&b"hello"[..]));
    driver.keys("<backtab><backtab><backtab><backtab>2<ctrl-s>");
    assert_eq!(driver.sent().len(), 1);
    let SchemaJob::FindEncoders { topic, subjects } = last_job(&driver) else { panic!("nothing was asked") };
    assert_eq!((&**topic, subjects), ("orders2", &[Subject::Topics, Subject::Topics]));
}

#[test]
fn a_record_leads_to_its_schema_and_escape_returns() {
    let page = SchemaPage {
        id: "id 7".into(),
        format: "avro",
        place: Some(("orders-value".into(), 3)),
        versions: vec![1, 3, 4],
        text: ORDER.into(),
        references: vec![(
            "money.proto".into(),
            "message Money {\r\n\tint64 cents = 1; // \x1b[2J\r\n}".into(),
        )],
    };
    let mut driver = showing(RECORD);
    tell(driver.keys("V"), SchemaNews::Page(Ok(page)));
    tell(
        &mut driver,
        SchemaNews::Subjects(Ok(["audit", "orders-key", "orders-value"].map(Into::into).into())),
    );
    insta::assert_snapshot!("tab", driver.screen());
    assert_eq!(driver.cell("message").fg, driver.theme.literal.fg.unwrap());
    assert_eq!(copied(driver.keys("y")), ORDER);
    driver.resize(40, 12).lacks("cents").keys("G").shows("cents").resize(80, 24);
    let asks = |driver: &Driver, subject: &str, version| matches!(last_job(driver), SchemaJob::Show(wanted) if *wanted == Wanted::Version(subject.into(), version));
    assert!(asks(driver.keys("["), "orders-value", Some(1)));
    driver.keys("<esc>").shows("orders-0@0");
    assert!(asks(driver.keys("4/aud").shows("1 of 3"), "audit", None));
}

#[test]
fn without_a_registry_the_tab_says_how_to_set_one() {
    Driver::shop(&["orders"]).keys("V").shows("names no schema").keys("4").shows("--registry URL");
}

#[test]
fn a_framed_record_is_edited_as_json_and_encoded_only_if_changed() {
    // Its last number is padded, as no encoder would write it.
    let padded = b"\0\0\0\0\x07\x06A-1\x84\0";
    let mut driver = showing(padded);
    driver.keys("e").shows("\"id\": \"A-1\"").keys("<ctrl-f><ctrl-s>");
    let SchemaJob::FindEncoders { subjects, .. } = last_job(&driver) else {
        panic!("no schema was asked for")
    };
    assert!(matches!(subjects, [Subject::None, Subject::Own { .. }]));
    tell(&mut driver, encoders([None, Some(Framing::Prefix)])).shows("id 7");
    driver.keys("<end><left><backspace>3<ctrl-s>");
    let values: Vec<_> = driver.sent().iter().map(|draft| draft.value.as_deref().unwrap()).collect();
    assert_eq!(values, [&padded[..], b"\0\0\0\0\x07\x06A-1\x06"]);
}

#[test]
fn the_form_chooses_among_a_protobuf_schemas_messages() {
    let text = "syntax = \"proto3\"; package shop; message Order { string id = 1; } message Refund { int32 cents = 1; }";
    let found = |message| {
        let schema = Schema::parse(Kind::Protobuf, text, &[]).unwrap();
        let encoder = Encoder::new(schema, &message, SchemaId::Number(7), Framing::Prefix).unwrap();
        let value = SubjectEncoder { subject: "orders-value".into(), version: 3, encoder };
        SchemaNews::Encoders(Box::new([Ok(None), Ok(Some(value))]))
    };
    let mut driver = showing(RECORD);
    tell(driver.keys("p<tab><tab>"), found(MessageChoice::First)).shows("v3 shop.Order");
    driver.keys("<ctrl-o>Refund<enter>");
    let chosen = Subject::Message { subject: "orders-value".into(), message: "shop.Refund".into() };
    assert!(matches!(last_job(&driver), SchemaJob::FindEncoders { subjects, .. } if subjects[1] == chosen));
    tell(&mut driver, found(MessageChoice::Named("shop.Refund".into()))).shows("\"cents\"").keys("<ctrl-s>");
    assert!(driver.sent()[0].value.as_ref().unwrap().starts_with(b"\0\0\0\0\x07\x02\x02"));
}

#[test]
fn a_click_chooses_a_subject() {
    let mut driver = showing(RECORD);
    tell(driver.keys("4"), SchemaNews::Subjects(Ok(["audit", "orders-key"].map(Into::into).into())));
    driver.click("orders-key").shows("▸orders-key");
    assert!(
        matches!(last_job(&driver), SchemaJob::Show(Wanted::Version(name, None)) if &**name == "orders-key")
    );
}

#[test]
fn a_schema_that_comes_while_a_record_is_set_aside_leaves_its_cursor_on_a_row() {
    let long = [b"\0\0\0\0\x07\x50".as_slice(), &[b'x'; 40], b"\x04"].concat();
    let (mut driver, slow) = waiting(&long);
    driver.keys("lG").shows("▸000028").keys("a");
    slow.0.get_or_init(schema);
    tell(&mut driver, SchemaNews::LookedUp).keys("<esc>j").shows("▸Key");
}

#[test]
fn a_bulk_send_whose_records_fit_only_at_times_never_starts_unasked() {
    let mut driver = showing(RECORD);
    tell(driver.keys("p<tab><tab>"), encoders([None, Some(Framing::Prefix)]));
    driver.keys(r#"{"id":"A","qty":{{choice 1|x}} }<ctrl-l>Fill<enter><ctrl-l>Count<enter>9<enter>"#);
    let mut questions = 0;
    for _ in 0..60 {
        if driver.keys("<ctrl-s>").screen().contains("Send 9 records") {
            questions += 1;
            driver.keys("n");
        }
    }
    assert!(questions > 0 && !driver.requests.iter().any(|request| matches!(request, Request::Write(_))));
}
