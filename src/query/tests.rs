//! The language by example.

use jiff::tz::TimeZone;

use super::*;
use crate::codec::{Format, Part};
use crate::record::{HeaderList, Partition, Record, RecordRef};

const NOW: i64 = 1_798_880_400_000; // 2027-01-02 09:00 UTC
const ORDER: &str = r#"{"orderId":"ORD-1001","status":"PAID","amount":990.10,"id":9007199254740993,
    "items":[{"sku":"SKU-7","qty":2},{"sku":"SKU-8","qty":1}],"tags":[ "red", 7 ],"coupon":null,
    "total":"1000.5","zip":"007","paid":true,"odd name":1,"note":"leave at the door"}"#;

pub fn clock() -> Clock {
    Clock { now: NOW, zone: TimeZone::UTC }
}

pub fn parse(text: &str) -> Query {
    Query::parse(text, &clock()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn record(key: Option<&[u8]>, value: Option<&[u8]>) -> Record {
    let mut headers = HeaderList::default();
    headers.push(b"trace-id", Some(b"ab12"));
    headers.push(b"trace-id", Some(b"cd34"));
    headers.push(b"dlt.partition", Some(&3_i32.to_be_bytes()));
    headers.push(b"nothing", None);
    let partition = &Partition::new("orders", 2);
    RecordRef { partition, offset: 1500, timestamp: Some(NOW - 60_000), key, value, headers: headers.view() }
        .to_record()
}

fn valued(value: &str) -> Record {
    record(Some(b"cust-42"), Some(value.as_bytes()))
}

/// Each list holds queries, with ` ; ` or a line end between them.
#[track_caller]
fn check(record: &Record, matching: &str, failing: &str) {
    for (queries, expected) in [(matching, true), (failing, false)] {
        for query in queries.lines().flat_map(|line| line.split(" ; ")) {
            assert_eq!(
                parse(query).matcher(&Decoder::default()).matches(&record.view()),
                expected,
                "{query}"
            );
        }
    }
}

#[test]
fn text_is_found_in_the_key_the_value_and_the_headers() {
    check(
        &valued(ORDER),
        r#"ORD-1001 ; ord-1001 ; ord-100 ; "at the door" ; 'at the door' ; “at the door” ; cust-4 ; cd34 ; trace-id
           door PAID ; door and PAID ; nowhere or door ; not (nowhere) ; "status":"PAID" ; "status": "PAID","#,
        r#"Ord-1001 ; sku-1001 ; "door the" ; door nowhere ; not(door) ; order not found ; has coupon ; "\bab12""#,
    );
}

#[test]
fn lower_case_matches_any_case_in_a_value_of_any_size() {
    for padding in [0, 100_000] {
        let value = format!("{} ZÜRICH Ord-7[A]\t<B>#", "-".repeat(padding));
        check(&valued(&value), r#"zürich ; ord-7[a] ; "]\t<b>#""#, "Zürich ; ord-7{a}");
    }
}

#[test]
fn escapes_are_undone_in_json_alone() {
    let escaped = r#"{"n\u0061me":"Z\u00fcrich \ud83d\ude42","url":"a\/b","say":["\"hi\"\n"]}"#;
    check(
        &valued(escaped),
        r#"zürich ; 🙂 ; a/b ; a\/b ; "\"hi\"\n" ; .name = "Zürich 🙂" ; value ~ /Zü/ ; .say contains '"hi"'"#,
        "zurich ; .url = a",
    );
    check(&valued(r"Z\u00fcrich C:\temp\new dir"), r#"u00fc ; "C:\temp\new dir""#, "zürich");
}

#[test]
fn fields_are_tested() {
    check(
        &valued(ORDER),
        r#".amount > 990 and .status in (PAID, REFUNDED) ; amount > 990 ; value.amount<=990.1 ; .amount = 990.1
           .items[*].sku = SKU-8 ; .items[0].qty >= 2 ; .items[*].qty != 2 ; ."odd name" = 1 ; .tags[*] = 7
           .id = 9007199254740993 ; .total > 999 ; .zip = 007 ; .paid = true ; .status == 'PAID' ; .status < Q
           .note contains DOOR or .note contains door ; .orderId ~ /^ord-\d+$/i ; .tags = ["red",7]
           .coupon is null ; has .coupon ; .status is not null ; not (.missing = 1) ; status not in (NEW)
           .amount>1&&.paid=true ; nowhere nowhere or door ; .tags contains red"#,
        r#".id = 9007199254740992 ; .amount = "990.10" ; .zip = 7 ; .paid = "true" ; .status = paid ; .status > 5
           .items[1].qty >= 2 ; .items[2].qty >= 0 ; .qty = 2 ; .items.qty = 2 ; .coupon contains nul
           .missing != 1 ; .missing is null ; .missing not in (1) ; has .missing ; status=PAID
           nowhere (nowhere or door) ; not (door) nowhere"#,
    );
    check(&record(Some(br#"{"id":7}"#), None), r#"key.id = 7 ; key = {"id":7}"#, ".id = 7");
    check(&valued("\u{feff}[1, [2]]\r\n"), ".[0] = 1 ; value[1][*] = 2", ".[0] = 2");
}

#[test]
fn the_last_repeated_field_wins_and_invalid_json_has_none() {
    check(&valued(r#"{"a":{"b":1},"a":{"c":2}}"#), ".a.c = 2", "has .a.b");
    for broken in [r#"{"a":1"#, r#"{"a":1} x"#, r#"{"a":1,}"#] {
        check(&valued(broken), "not (has .a)", ".a = 1");
    }
    let as_text = Decoder::default().with_format(Part::Value, Some(Format::Text));
    assert!(!parse("has .status").matcher(&as_text).matches(&valued(ORDER).view()));
}

#[test]
fn the_record_itself_is_tested() {
    check(
        &valued(ORDER),
        r#"key = cust-42 ; key=cust-42 ; header.trace-id = cd34 ; has header.nothing ; header.nothing is null
           header.dlt.partition = 3 ; header."dlt.partition" = 0x00000003 ; topic = orders ; topic ~ /^ord/
           partition in (0, 2) ; offset >= 1,500 ; offset != 7 ; size > 0.2kB ; size < 1 MiB ; time >= -15m
           time < "2027-01-02 09:00" ; time < 2027-01-02 09:00 ; time > 1h 30m ago ; time = 08:59"#,
        "key = cust-4 ; header.trace-id = ab ; header.other != 1 ; header.nothing != 1 ; topic != orders
         partition = 1 ; offset > 1500 ; offset < 1500 ; size > 1MB ; time >= -30s ; time is null",
    );
    check(&record(Some(b"\xff\0"), None), "key = 0xff00", "key = \"0xff00\"");
}

#[test]
fn null_empty_and_the_text_null_differ() {
    let queries = ["value is null", "value = \"\"", "value = \"null\""];
    for (index, value) in [None, Some(&b""[..]), Some(b"null")].into_iter().enumerate() {
        let others: Vec<_> = queries.into_iter().filter(|&query| query != queries[index]).collect();
        check(&record(None, value), queries[index], &others.join("\n"));
    }
}

#[test]
fn whatever_is_pasted_is_found_or_refused_with_an_offer() {
    let found = [
        "550e8400-e29b-41d4-a716-446655440000",
        "key.user+tag@example.com",
        "https://example.com/a_(b)?key=1&time=2#x",
        r#"{"note":"this or that","key":[1,2]}"#,
        "{\r\n  \"size\": 5,\r\n  \"note\": \"\"\r\n}",
        "at com.shop.Billing.charge(Billing.java:42)",
        "user=bob YWJj==",
        "<key>7</key>",
        "can't log in",
        "value is required",
        "./run 5\"",
    ];
    for text in found {
        let query = parse(&format!("\u{feff}{text}\r\n"));
        assert!(query.matcher(&Decoder::default()).matches(&valued(text).view()), "{text}");
        assert!(!query.matcher(&Decoder::default()).matches(&valued("other").view()), "{text}");
    }
    for text in ["Ann <ann@example.com>", ".NET", "smile :)", r#""cut sho"#, "and then", "1 + 1 = 2"] {
        let message = Query::parse(text, &clock()).unwrap_err().message;
        assert!(message.contains("to search for this as text"), "{message}");
        check(&valued(text), &quote(text), "");
    }
}

#[test]
fn an_error_points_at_its_place_and_says_what_was_expected() {
    for (query, place, expected) in [
        (".amount >", "", "expected a value after `>`"),
        (".amount 5", "5", "expected an operator"),
        (".items[x] = 1", "[x]", "expected an operator"),
        (".a = and .b = 1", "and", "expected a value"),
        (".a === 1", "=", "expected a value"),
        (".a = 1, .b = 2", ",", "expected `and` or `or`"),
        (".a in (1 2)", "2", "expected `,` or `)`"),
        (".a = \"b", "\"b", "expected a closing quote"),
        ("amount >990", ">", "expected a space on each side"),
        ("(a or b", "", "expected a closing `)`"),
        ("a or or b", "or", "expected text or a test"),
        ("value ~ /(/", "/(/", "unclosed group"),
        ("value ~ /a", "/a", "expected a closing `/`"),
        ("value = null", "null", "expected `is null`"),
        ("offset > ten", "ten", "expected a whole number"),
        ("size ~ /1/", "~", "expected =, !="),
        ("time > soon", "soon", "is not a time"),
        ("partition = \x1b[2J", "\x1b[2J", r"found `\x1b[2J`"),
    ] {
        let error = Query::parse(query, &clock()).unwrap_err();
        assert_eq!(&query[error.span], place, "{query}");
        assert!(error.message.contains(expected), "{query}: {}", error.message);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |depth| format!("{}a{}", "not (".repeat(depth), ")".repeat(depth));
    for (query, limit) in [
        ("a".repeat(8193), "at most 8,192 bytes"),
        (nested(33), "at most 32 deep"),
        ("key ~ /a/ ".repeat(17), "at most 16 regular"),
        ("key ~ /(a{1000}){1000}/".into(), "at most 10 MB"),
        (".a > 1e9999999999999999999".into(), "at most 18 digits"),
    ] {
        assert!(Query::parse(&query, &clock()).unwrap_err().message.contains(limit), "{limit}");
    }
    let longest = format!("a{}", "k".repeat(8191));
    check(&valued(&longest.to_uppercase()), &format!("{longest}\n{}", nested(32)), "");
    check(&valued(&format!("{{\"a\":1e{}}}", "9".repeat(100_000))), ".a > 1e999999999999999999", ".a < 1");
}

#[test]
fn lexemes_show_how_a_query_is_read() {
    use Kind::*;
    let kinds = |query| lex(query).into_iter().map(|lexeme| lexeme.kind).collect::<Vec<_>>();
    assert_eq!(kinds("user=bob not found"), [Text; 3]);
    assert_eq!(kinds("user = bob or key=bob"), [Subject, Operator, Operand, Or, Subject, Operator, Operand]);
    assert_eq!(kinds("not (has .a)"), [Not, Open, Has, Subject, Close]);
    assert!(parse(" \r\n").is_empty() && Query::default().is_empty() && !parse("a").is_empty());
}

#[test]
fn highlights_are_what_the_query_looks_for() {
    let shown = "É日🙂 door ORD-12 not";
    let ranges = parse(r"é日 日🙂 value ~ /D-\d+|x*/ not (door)").highlights(shown);
    assert_eq!(ranges.into_iter().map(|range| &shown[range]).collect::<Vec<_>>(), ["É日🙂", "D-12"]);
}

#[test]
fn limits_narrow_a_read() {
    let limits =
        parse("offset >= 100 offset < 200 time >= -1m key = a partition != 1 topic = orders x").limits();
    assert_eq!((&limits.offsets, limits.not_before), (&(100..200), Some(NOW - 60_000)));
    assert_eq!(limits.key.as_deref(), Some(&b"a"[..]));
    let allowed = [("orders", 0), ("orders", 1), ("other", 0)]
        .map(|(topic, id)| limits.allows(&Partition::new(topic, id)));
    assert_eq!(allowed, [true, false, false]);

    let open = parse("offset = 5 key = a time > -1m partition = 0 or x").limits();
    assert!(open.allows(&Partition::new("orders", 1)));
    assert_eq!((open.offsets, open.not_before, open.key), (0..i64::MAX, None, None));
    assert_eq!(parse("offset > 9 offset < 5").limits().offsets, 10..10);
}
