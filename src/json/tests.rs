use serde_json::Value;

use super::*;

fn minified(json: &str) -> String {
    let mut out = Vec::new();
    minify(json, &mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn tokens_keep_their_text() {
    use Token::*;
    let json = " {\"a \\\"\" :\r\n[1.10, \"b\\\\\", null]} ";
    let (kinds, texts): (Vec<_>, Vec<_>) = tokens(json).unzip();
    assert_eq!(kinds, [Open, Key, Colon, Open, Number, Comma, String, Comma, Literal, Close, Close]);
    assert_eq!(texts.concat(), r#"{"a \"":[1.10,"b\\",null]}"#);
    assert_eq!(minified(json), texts.concat());
}

#[test]
fn nesting_past_the_limit_is_not_json() {
    let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat();
    assert_eq!([200, 202, 1_000_000].map(|depth| is_json(nested(depth).as_bytes())), [true, false, false]);
}

/// jq refuses it too, so embedding it in JSON output would break the rest of a pipeline.
#[test]
fn half_a_surrogate_pair_is_not_json() {
    assert!(!is_json(br#"{"a":"cut \ud83d"}"#));
    assert_eq!(unescape(br"\ud83d\u0041\q\u12", &mut Vec::new()), "\u{fffd}A\\q\\u12".as_bytes());
}

#[test]
fn any_text_is_read_as_serde_json_reads_it() {
    let pieces: Vec<_> = r#"{ } [ [ ] ] , : " \ "a" {"a": "\u00e9\n\ud83d\ude42" 1 0 - . e é null"#.split(' ').chain([" ", "\n"]).collect();
    let mut random = fastrand::Rng::with_seed(2);
    let mut valid = 0;
    for _ in 0..50_000 {
        let text: String = (0..random.u8(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let joined: String = tokens(&text).map(|(_, text)| text).collect();
        assert_eq!(joined.replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
        let mut elements = Vec::new();
        select(&text, &Path { steps: vec![Step::Each] }, |element| elements.push(element));
        assert_eq!(
            is_json(text.as_bytes()),
            serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok(),
            "{text}"
        );

        let Ok(value) = serde_json::from_str::<Value>(&text) else { continue };
        valid += 1;
        assert_eq!(minified(&text), joined);
        let elements: Vec<Value> =
            elements.iter().map(|element| serde_json::from_str(element).unwrap()).collect();
        assert_eq!(elements, value.as_array().cloned().unwrap_or_default());
        if let Some(string) = value.as_str() {
            assert_eq!(unescape(&joined.as_bytes()[1..joined.len() - 1], &mut Vec::new()), string.as_bytes());
        }
    }
    assert!(valid > 1000, "{valid}");
}

#[test]
fn what_is_taken_for_plain_is_valid() {
    let document = r#"{"id":"a long \"é\" text\n","n":[-0.5,10,0,true,false,null,[],{}],"o":{"k":""}}"#;
    assert!(plain::is_plain(document.as_bytes()));
    let mut random = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for _ in 0..50_000 {
        let mut bytes = document.as_bytes().to_vec();
        for _ in 0..random.u8(1..3) {
            let at = random.usize(..bytes.len());
            let byte = if random.bool() { random.u8(..128) } else { bytes[random.usize(..bytes.len())] };
            match random.u8(..3) {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => drop(bytes.remove(at)),
            }
        }
        let Ok(text) = str::from_utf8(&bytes) else { continue };
        if plain::is_plain(&bytes) {
            accepted += 1;
            assert!(serde_json::from_str::<Value>(text).is_ok(), "{text}");
        }
        let (part, mut written) = (text.get(random.usize(..60)..).unwrap_or(""), Vec::new());
        let part = &part[..part.floor_char_boundary(random.usize(..20))];
        write_string(part, &mut written);
        assert_eq!(written, serde_json::to_vec(part).unwrap());
    }
    assert!(accepted > 2000, "{accepted}");
}
