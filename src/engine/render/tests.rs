use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use super::*;
use crate::record::{HeaderList, Partition};

fn render(layout: Layout, for_terminal: bool, key: &[u8], value: &[u8], headers: &HeaderList) -> Vec<u8> {
    let clock = Clock { now: 0, zone: jiff::tz::TimeZone::UTC };
    let record = RecordRef {
        partition: &Partition::new("orders", 1),
        offset: 42,
        timestamp: Some(1_790_000_000_000),
        key: Some(key),
        value: Some(value),
        headers: headers.view(),
    };
    let mut out = Vec::new();
    Renderer { layout, decoder: Decoder::default(), clock, for_terminal }.write(&record, &mut out);
    out
}

#[test]
fn each_layout_is_as_documented() {
    let mut headers = HeaderList::default();
    headers.push(b"trace-id", Some(b"ab12"));
    let line = |layout| String::from_utf8(render(layout, false, b"cust-42", b"{\"amount\": 1.10}", &headers));
    assert_eq!(
        line(Layout::Json).unwrap().trim_end(),
        r#"{"topic":"orders","partition":1,"offset":42,"timestamp":1790000000000,"key":"cust-42","value":{"amount":1.10},"value_format":"json","headers":[{"name":"trace-id","value":"ab12"}]}"#
    );
    assert_eq!(
        line(Layout::Text).unwrap(),
        "2026-09-21 14:13:20.000\torders-1@42\tcust-42\t{\"amount\":1.10}\ttrace-id=ab12\n"
    );
    assert_eq!(line(Layout::Value).unwrap(), "{\"amount\": 1.10}\n");
}

#[test]
fn the_shortcut_for_compact_json_agrees_with_minifying() {
    let documents = [r#"{|"a b"|:|[|1|,|"c \"d"|,|{|}|,|true|]|,|"e"|:|null|}"#, r#""a b""#, "1"];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..2000 {
        let tokens = random.choice(documents).unwrap().split('|');
        let mut spaced: Vec<_> = tokens.collect();
        for _ in 0..random.usize(..3) {
            spaced.insert(random.usize(..=spaced.len()), random.choice([" ", "   ", "\n", "\t"]).unwrap());
        }
        let (mut quick, mut plain) = (Vec::new(), Vec::new());
        compact_json(&spaced.concat(), &mut quick);
        json::minify(&spaced.concat(), &mut plain);
        assert_eq!(quick, plain, "{spaced:?}");
    }
}

#[test]
fn any_bytes_come_back_from_json_and_no_control_reaches_a_terminal() {
    const PIECES: [&[u8]; 12] = [
        b"a",
        b"\"",
        b"\\",
        b"\n",
        b"\t",
        b"\0",
        b"\x1b[2J",
        b"\x7f",
        b"\xff",
        "\u{9b}".as_bytes(),
        "\u{202e}".as_bytes(),
        "日🙂".as_bytes(),
    ];
    let bytes_of = |object: &Value, name: &str| match object.get(name) {
        Some(text) => text.as_str().unwrap().as_bytes().to_vec(),
        None => BASE64_STANDARD.decode(object[format!("{name}_base64")].as_str().unwrap()).unwrap(),
    };
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let parts: [Vec<u8>; 4] = std::array::from_fn(|_| {
            (0..random.usize(..5)).flat_map(|_| random.choice(PIECES).unwrap()).copied().collect()
        });
        let mut headers = HeaderList::default();
        headers.push(&parts[2], Some(&parts[3]));
        let line = |layout, for_terminal| render(layout, for_terminal, &parts[0], &parts[1], &headers);
        for for_terminal in [false, true] {
            let row: Value = serde_json::from_slice(&line(Layout::Json, for_terminal)).unwrap();
            let header = &row["headers"][0];
            let fields = [(&row, "key"), (&row, "value"), (header, "name"), (header, "value")];
            assert_eq!(fields.map(|(object, name)| bytes_of(object, name)), parts);
        }
        for (layout, controls) in [(Layout::Text, "\t\t\t\t\n"), (Layout::Json, "\n"), (Layout::Value, "\n")]
        {
            let mut shown = String::from_utf8(line(layout, true)).unwrap();
            shown.retain(|character| character.is_control() || character == '\u{202e}');
            assert_eq!(shown, controls);
        }
    }
}
