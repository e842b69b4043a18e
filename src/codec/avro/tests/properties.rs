//! Seeded schemas and values, checked against `apache-avro`, and arbitrary bytes.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::schema::{InnerDecimalSchema, UuidSchema};
use apache_avro::types::Value;
use apache_avro::writer::datum::GenericDatumWriter;
use apache_avro::{BigDecimal, Days, Duration, Millis, Months, Schema as Parsed};
use fastrand::Rng;
use num_bigint::BigInt;
use serde_json::json;

use super::{decode, logical, record, schema};

/// Texts that could be taken for a symbol, bytes, a time, a number or a tag.
const WORDS: [&str; 10] = ["", "a", "b", "A", "AA==", "NaN", "1970-01-01", "map", "string", "Zoë \"\\\n"];

/// A type of each family, since a union may hold only one.
fn any_type(rng: &mut Rng, family: u8, depth: u8) -> String {
    let name = format!("N{}", rng.u64(..));
    let one_of = |rng: &mut Rng, base: &str, names: &[&str]| logical(base, rng.choice(names).unwrap());
    let inner = |rng: &mut Rng| {
        let family = rng.u8(..if depth < 3 { 15 } else { 9 });
        any_type(rng, family, depth + 1)
    };
    let fixed = |size: u8, more: &str| format!(r#"{{"type":"fixed","name":"{name}","size":{size}{more}}}"#);
    match family {
        0 => format!("\"{}\"", rng.choice(["int", "long", "float", "double"]).unwrap()),
        1 => format!("\"{}\"", rng.choice(["null", "boolean"]).unwrap()),
        2 => one_of(rng, "string", &["uuid", "plain", "plain"]),
        3 => one_of(rng, "bytes", &["plain", "big-decimal", r#"decimal","precision":60,"scale":3,"doc":""#]),
        4 => format!(r#"{{"type":"enum","name":"{name}","symbols":["A","NaN"]}}"#),
        5 => match rng.u8(..4) {
            0 => fixed(16, r#","logicalType":"uuid""#),
            1 => fixed(12, r#","logicalType":"duration""#),
            2 => fixed(20, r#","logicalType":"decimal","precision":47,"scale":9"#),
            _ => fixed(1, ""),
        },
        6 => one_of(rng, "int", &["date", "time-millis"]),
        7 => one_of(
            rng,
            "long",
            &["time-micros", "timestamp-millis", "timestamp-nanos", "local-timestamp-micros"],
        ),
        8 => record(&name, &[]),
        9 => format!(r#"{{"type":"array","items":{}}}"#, inner(rng)),
        10 => format!(r#"{{"type":"map","values":{}}}"#, inner(rng)),
        11 | 12 => record(&name, &[("a", &*inner(rng)), ("b", &inner(rng))][..rng.usize(1..=2)]),
        _ => {
            let mut families = vec![1, 2, 3, 4, 5, 8, 9, 10, 11, 12];
            // Times are ints and longs, so a union cannot have both.
            let has_numbers = rng.bool();
            families.extend(if has_numbers { &[][..] } else { &[6, 7] });
            rng.shuffle(&mut families);
            let mut branches: Vec<_> = families[..4].iter().map(|&it| any_type(rng, it, depth + 1)).collect();
            let numbers = ["int", "long", "float", "double"].map(|name| format!("\"{name}\""));
            branches.extend(numbers.into_iter().filter(|_| has_numbers && rng.bool()));
            rng.shuffle(&mut branches);
            format!("[{}]", branches.join(","))
        }
    }
}

fn any_value(rng: &mut Rng, schema: &Parsed) -> Value {
    let (long, int) = (rng.i64(..) >> rng.u8(..64), rng.i32(..) >> rng.u8(..32));
    let word = rng.choice(WORDS).unwrap().to_owned();
    let bytes: Vec<u8> = (0..rng.usize(1..19)).map(|_| rng.u8(..)).collect();
    let float =
        rng.choice([f64::from_bits(rng.clone().u64(..)), 0.1, -0.0, f64::INFINITY, f64::NAN]).unwrap();
    let float = if float.is_nan() { f64::NAN } else { float };
    let big = BigInt::from_signed_bytes_be(&bytes);
    match schema {
        Parsed::Null => Value::Null,
        Parsed::Boolean => Value::Boolean(rng.bool()),
        Parsed::Int => Value::Int(int),
        Parsed::Long => Value::Long(long),
        Parsed::Float => Value::Float(float as f32),
        Parsed::Double => Value::Double(float),
        Parsed::Bytes => Value::Bytes(bytes),
        Parsed::String => Value::String(word),
        Parsed::Uuid(UuidSchema::String | UuidSchema::Fixed(_)) => {
            Value::Uuid(uuid::Uuid::from_u128(rng.u128(..)))
        }
        Parsed::Fixed(_) => Value::Fixed(1, vec![rng.u8(..2)]),
        Parsed::Enum(choice) => Value::Enum(int as u32 % 2, choice.symbols[int as usize % 2].clone()),
        Parsed::Decimal(decimal) => Value::Decimal(
            apache_avro::Decimal::new(match decimal.inner {
                InnerDecimalSchema::Bytes => big.to_signed_bytes_be(),
                InnerDecimalSchema::Fixed(_) => [vec![0; 20 - bytes.len()], bytes].concat(),
            })
            .unwrap(),
        ),
        Parsed::BigDecimal => Value::BigDecimal(BigDecimal::new(big, rng.i64(-200..200))),
        Parsed::Duration(_) => {
            Value::Duration(Duration::new(Months::new(int as u32), Days::new(1), Millis::new(long as u32)))
        }
        Parsed::Date => Value::Date(int),
        Parsed::TimeMillis => Value::TimeMillis(int),
        Parsed::TimeMicros => Value::TimeMicros(long),
        Parsed::TimestampMillis => Value::TimestampMillis(long),
        Parsed::TimestampNanos => Value::TimestampNanos(long),
        Parsed::LocalTimestampMicros => Value::LocalTimestampMicros(long),
        Parsed::Array(array) => {
            Value::Array((0..rng.u8(..3)).map(|_| any_value(rng, &array.items)).collect())
        }
        // One entry at most, since the library's maps have no order.
        Parsed::Map(map) => {
            Value::Map((0..rng.u8(..2)).map(|_| (word.clone(), any_value(rng, &map.types))).collect())
        }
        Parsed::Record(record) => Value::Record(
            record.fields.iter().map(|it| (it.name.clone(), any_value(rng, &it.schema))).collect(),
        ),
        Parsed::Union(union) => {
            let index = rng.usize(..union.variants().len());
            Value::Union(index as u32, any_value(rng, &union.variants()[index]).into())
        }
        other => unreachable!("{other} is never generated"),
    }
}

/// Calls `check` with a schema's text, and values with the bytes that `apache-avro` writes for them.
fn for_samples(mut check: impl FnMut(&str, &[(Value, Vec<u8>)], &mut Rng)) {
    for seed in 0..450 {
        let rng = &mut Rng::with_seed(seed);
        let text = any_type(rng, (seed % 15) as u8, 1);
        let parsed = Parsed::parse_str(&text).unwrap();
        let writer = GenericDatumWriter::builder(&parsed).build().unwrap();
        let values = (0..10).map(|_| any_value(rng, &parsed));
        let samples: Vec<_> =
            values.map(|value| (value.clone(), writer.write_value_to_vec(value).unwrap())).collect();
        check(&text, &samples, rng);
    }
}

/// The JSON that a value of a plain type must show as.
fn plain(value: &Value) -> Option<serde_json::Value> {
    Some(match value {
        Value::Null => json!(null),
        Value::Boolean(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Long(value) => json!(value),
        Value::String(text) | Value::Enum(_, text) => json!(text),
        Value::Uuid(uuid) => json!(uuid.to_string()),
        Value::Array(items) => items.iter().map(plain).collect::<Option<_>>()?,
        Value::Map(members) => {
            members.iter().map(|(key, it)| Some((key, plain(it)?))).collect::<Option<_>>()?
        }
        Value::Record(fields) => {
            fields.iter().map(|(key, it)| Some((key, plain(it)?))).collect::<Option<_>>()?
        }
        _ => return None,
    })
}

#[test]
fn what_apache_avro_writes_is_shown_and_encodes_to_the_same_bytes() {
    for_samples(|text, samples, _| {
        let schema = schema(text);
        for (value, body) in samples {
            let json = decode(&schema, body).unwrap();
            assert_eq!(schema.encode(&json).as_ref(), Ok(body), "{json} of {text}");
            if let Some(expected) = plain(value) {
                assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), expected);
            }
            if let Value::BigDecimal(expected) = value {
                assert_eq!(json.parse::<BigDecimal>().unwrap(), *expected);
            }
        }
    });
}

#[test]
fn apache_avro_reads_every_skeleton() {
    for_samples(|text, _, _| {
        let (schema, parsed) = (schema(text), Parsed::parse_str(text).unwrap());
        let mut body = &schema.encode(&schema.skeleton()).unwrap()[..];
        GenericDatumReader::builder(&parsed).build().unwrap().read_value(&mut body).unwrap();
        assert!(body.is_empty(), "{text}");
    });
}

#[test]
fn damaged_and_arbitrary_bytes_give_an_error_or_json_that_encodes_back() {
    for_samples(|text, samples, rng| {
        let schema = schema(text);
        for (_, body) in samples {
            let mut damaged = body.clone();
            let at = rng.usize(..=damaged.len());
            let end = rng.usize(at..=damaged.len().min(at + 2));
            damaged.splice(at..end, (0..rng.u8(..3)).map(|_| rng.u8(..)));
            let arbitrary = (0..rng.u8(..12)).map(|_| rng.u8(..) >> rng.u8(..8)).collect();
            for json in [damaged, arbitrary].iter().filter_map(|body| decode(&schema, body).ok()) {
                match schema.encode(&json) {
                    Ok(body) => assert_eq!(decode(&schema, &body).unwrap(), json, "{text}"),
                    // A decimal with more digits than its schema allows is shown, but never sent.
                    Err(error) => {
                        assert!(error.message.ends_with("before the point"), "{error}: {json} of {text}");
                    }
                }
            }
        }
    });
}

#[test]
fn chosen_fields_read_and_fail_as_they_do_in_the_whole() {
    for_samples(|text, samples, rng| {
        let whole = schema(&record("R", &[("skipped", text), ("kept", r#""int""#)]));
        for (_, body) in samples {
            let mut body = [&body[..], b"\x0e"].concat();
            for _ in 0..2 {
                let mut out = Vec::new();
                let chosen = whole.decode(&body, Some(&["kept".into()]), &mut out);
                let expected =
                    decode(&whole, &body).map(|it| format!("{{{}", &it[it.rfind("\"kept").unwrap()..]));
                assert_eq!(chosen.map(|()| String::from_utf8(out).unwrap()), expected, "{text}");
                let at = rng.usize(..body.len());
                body[at] = rng.u8(..);
            }
        }
    });
}
