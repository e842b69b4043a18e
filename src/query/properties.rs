//! Seeded random queries and records. Each query comes with a plain reference test, which parses
//! the whole value with `serde_json` and shares no code with the matcher.

use fastrand::Rng;
use serde_json::Value;

use super::tests::{clock, parse};
use super::*;
use crate::record::{HeaderList, Partition, Record, RecordRef};

const NAMES: [&str; 5] = ["a", "b", ",", "é", "q\""];
const STRINGS: [&str; 9] = ["a", "b", "A", "é", "1", "1.0", ",", "", "\"a\":1"];
/// All exact as floats, which the reference uses.
const NUMBERS: [&str; 7] = ["0", "1", "1.0", "10e-1", "-2", "1.5", "1E2"];

type Reference = Box<dyn Fn(&RecordRef<'_>) -> bool>;
type Comparison<T> = fn(&T, &T) -> bool;
type ValueTest = Box<dyn Fn(&Value) -> bool>;

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn json_string(random: &mut Rng, choices: &[&str]) -> String {
    let text = pick(random, choices);
    match text.chars().next() {
        Some(c) if random.u8(..12) == 0 => {
            format!("\"\\u{:04x}{}", u32::from(c), &quote(&text[c.len_utf8()..])[1..])
        }
        _ => quote(text),
    }
}

fn json(random: &mut Rng, depth: u8) -> String {
    let space = pick(random, &["", "", "", " ", "\r\n\t"]);
    let text = match if depth == 0 { random.u8(3..8) } else { random.u8(..if depth < 3 { 6 } else { 3 }) } {
        0 => json_string(random, &STRINGS),
        1 => pick(random, &NUMBERS).into(),
        2 => pick(random, &["null", "true", "1", "\"a\""]).into(),
        3 => format!(
            "[{}]",
            (0..random.u8(..4)).map(|_| json(random, depth + 1)).collect::<Vec<_>>().join(",")
        ),
        _ => {
            let fields = (0..random.u8(..5)).map(|_| {
                let names = &NAMES[..random.usize(2..=NAMES.len())];
                format!("{}{space}:{}", json_string(random, names), json(random, depth + 1))
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
    };
    format!("{space}{text}{space}")
}

fn record(random: &mut Rng) -> Record {
    let mut value = json(random, 0).into_bytes();
    match random.u8(..12) {
        0 => value.truncate(random.usize(..value.len())),
        1 => value.insert(random.usize(..value.len()), pick(random, b"\xff\"\\,")),
        2 => value = ["\u{feff}".as_bytes(), &value].concat(),
        _ => {}
    }
    let mut headers = HeaderList::default();
    for _ in 0..random.u8(..3) {
        headers.push(pick(random, &[b"h", b"i"]), random.bool().then_some(pick(random, &STRINGS).as_bytes()));
    }
    RecordRef {
        partition: &Partition::new(pick(random, &["a", "b"]), random.i32(0..4)),
        offset: random.i64(0..4),
        timestamp: random.bool().then_some(random.i64(-1..4)),
        key: random.bool().then_some(pick(random, &STRINGS[..3]).as_bytes()),
        value: (random.u8(..20) > 0).then_some(&value),
        headers: headers.view(),
    }
    .to_record()
}

fn document(record: &RecordRef<'_>) -> Option<Value> {
    serde_json::from_str(str::from_utf8(record.value?).ok()?.trim_start_matches('\u{feff}')).ok()
}

/// Every name and string of valid JSON, those of repeated fields too.
fn strings(json: &[u8]) -> Vec<String> {
    let mut found = Vec::new();
    let mut rest = json;
    while let Some(start) = rest.iter().position(|&byte| byte == b'"') {
        let mut stream = serde_json::Deserializer::from_slice(&rest[start..]).into_iter();
        found.push(stream.next().unwrap().unwrap());
        rest = &rest[start + stream.byte_offset()..];
    }
    found
}

fn text_term(random: &mut Rng) -> (String, Reference) {
    let word = pick(random, &["a", "A", "é", "É", "1.0", "h", "u00", "true"]);
    let holds = move |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        text.contains(word) || text.to_lowercase().contains(word)
    };
    let reference = move |record: &RecordRef<'_>| {
        let headers = record.headers.flat_map(|header| [Some(header.name), header.value]);
        headers.chain([record.key, record.value]).flatten().any(holds)
            || (document(record).is_some()
                && strings(record.value.unwrap()).iter().any(|text| holds(text.as_bytes())))
    };
    (word.into(), Box::new(reference))
}

fn comparison<T: PartialOrd>(random: &mut Rng) -> (&'static str, Comparison<T>) {
    let all: [(_, Comparison<T>); 6] =
        [("<", T::lt), ("<=", T::le), (">", T::gt), (">=", T::ge), ("=", T::eq), ("!=", T::ne)];
    pick(random, &all)
}

fn value_test(random: &mut Rng) -> (String, ValueTest) {
    let (number, string) = (pick(random, &NUMBERS), pick(random, &STRINGS));
    let float: f64 = number.parse().unwrap();
    let equals = move |value: &Value| value.as_f64() == Some(float) || value == number;
    match (random.u8(..5), comparison::<f64>(random)) {
        (0, _) => ("is null".into(), Box::new(Value::is_null)),
        (1, _) => {
            (format!("in ({}, true)", quote(string)), Box::new(move |value| value == string || value == true))
        }
        (2, _) => (format!("!= {}", quote(string)), Box::new(move |value| value != string)),
        (_, ("=", _)) => (format!("= {number}"), Box::new(equals)),
        (_, ("!=", _)) => (format!("!= {number}"), Box::new(move |value| !equals(value))),
        (_, (symbol, holds)) => {
            let read = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
            (
                format!("{symbol} {number}"),
                Box::new(move |value| read(value).is_some_and(|n| holds(&n, &float))),
            )
        }
    }
}

fn field_test(random: &mut Rng) -> (String, Reference) {
    let steps: Vec<_> = (0..random.u8(1..3))
        .map(|_| pick(random, &["a", "a", "b", "b", ",", "é", "q\"", "[*]", "[*]", "[1]"]))
        .collect();
    let written: Vec<_> =
        steps.iter().map(|&step| if step.starts_with('[') { step.into() } else { quote(step) }).collect();
    let path = written.join(".");
    let (source, test) = match (random.u8(..6), value_test(random)) {
        (0, _) => (format!("has .{path}"), Box::new(|_: &Value| true) as ValueTest),
        (_, (source, test)) => (format!(".{path} {source}"), test),
    };
    let reference = move |record: &RecordRef<'_>| {
        let descend = |values: Vec<Value>, step: &&str| {
            let children = values.iter().flat_map(|value| match *step {
                "[*]" => value.as_array().cloned().unwrap_or_default(),
                "[1]" => value.get(1).cloned().into_iter().collect(),
                name => value.get(name).cloned().into_iter().collect(),
            });
            children.collect()
        };
        steps.iter().fold(document(record).into_iter().collect(), descend).iter().any(&test)
    };
    (source, Box::new(reference))
}

fn record_test(random: &mut Rng) -> (String, Reference) {
    let (n, word) = (random.i64(0..4), pick(random, &["a", "b"]));
    let (symbol, holds) = comparison::<i64>(random);
    let bytes = Some(word.as_bytes());
    match random.u8(..6) {
        0 => (format!("offset {symbol} {n}"), Box::new(move |record| holds(&record.offset, &n))),
        1 => {
            (format!("partition{symbol}{n}"), Box::new(move |record| holds(&record.partition.id.into(), &n)))
        }
        2 => (
            format!("time {symbol} @{n}"),
            Box::new(move |record| record.timestamp.is_some_and(|ms| holds(&ms, &n))),
        ),
        3 => (format!("topic = {word}"), Box::new(move |record| &*record.partition.topic == word)),
        4 => (format!("key = {word}"), Box::new(move |record| record.key == bytes)),
        _ => (
            format!("header.h = {word}"),
            Box::new(move |record| {
                { record.headers }.any(|header| header.name == b"h" && header.value == bytes)
            }),
        ),
    }
}

fn query(random: &mut Rng, depth: u8) -> (String, Reference) {
    match random.u8(..if depth < 3 { 9 } else { 6 }) {
        0 => text_term(random),
        1..=3 => field_test(random),
        4 | 5 => record_test(random),
        joiner => {
            let ((left, a), (right, b)) = (query(random, depth + 1), query(random, depth + 1));
            match joiner {
                6 => (format!("not ({left})"), Box::new(move |record| !a(record))),
                7 => (format!("{left} {right}"), Box::new(move |record| a(record) && b(record))),
                _ => (format!("({left} or {right})"), Box::new(move |record| a(record) || b(record))),
            }
        }
    }
}

#[test]
fn the_matcher_agrees_with_the_reference_and_stays_within_the_limits() {
    let random = &mut Rng::with_seed(3);
    let records: Vec<_> = (0..150).map(|_| record(random)).collect();
    let mut hits = 0;
    for _ in 0..600 {
        let (source, reference) = query(random, 0);
        let query = parse(&source);
        let (mut matcher, limits) = (query.matcher(&Decoder::default()), query.limits());
        for record in records.iter().map(Record::view) {
            let is_match = matcher.matches(&record);
            let value = record.value.map(String::from_utf8_lossy);
            assert_eq!(is_match, reference(&record), "{source} on {value:?}");
            let parts =
                [record.key.unwrap_or_default(), record.value.unwrap_or_default(), record.headers.haystack()];
            assert!(!(is_match && matcher.rules_out(&record, &parts.concat())), "{source} on {record:?}");
            let is_within = limits.allows(record.partition)
                && limits.offsets.contains(&record.offset)
                && limits.not_before <= record.timestamp
                && limits.key.as_deref().is_none_or(|key| record.key == Some(key));
            assert!(is_within || !is_match, "{source} on {record:?}");
            hits += usize::from(is_match);
        }
    }
    assert!((9000..45_000).contains(&hits), "the cases should fall on both sides: {hits}");
}

#[test]
fn any_text_parses_or_is_refused_and_is_found_once_quoted() {
    let pieces: Vec<_> =
        r#"( ) " ' “ ” \ / , . [ ] * = != < ~ && a é 🙂 1 e - : 0x .a key value header. time size
        offset has not and or in is null contains ago MB"#
            .split_whitespace()
            .chain([" "; 14])
            .chain(["\n", "\x1b", "\u{feff}"])
            .collect();
    let random = &mut Rng::with_seed(4);
    let base = record(random);
    for round in 0..4000 {
        let text: String = (0..random.u8(1..10)).map(|_| pick(random, &pieces)).collect();
        let visible = |text: &str| text.replace(literal::is_space, "");
        let lexed: String = lex(&text).into_iter().map(|lexeme| &text[lexeme.span]).collect();
        assert_eq!(visible(&lexed), visible(&text));
        let record = RecordRef { value: Some(text.as_bytes()), ..base.view() };
        match Query::parse(&text, &clock()) {
            Ok(query) => {
                let is_match = query.matcher(&Decoder::default()).matches(&record);
                assert!(!is_match || query.limits().allows(record.partition), "{text:?}");
                assert!(
                    query.highlights(&text).into_iter().all(|range| text.get(range).is_some()),
                    "{text:?}"
                );
            }
            Err(error) => {
                assert!(text.get(error.span).is_some() && !error.message.contains(char::is_control));
            }
        }
        if round % 10 == 0 {
            assert!(parse(&quote(&text)).matcher(&Decoder::default()).matches(&record), "{text:?}");
        }
    }
}
