//! `ottla stats`, against kcat and jq.

use std::process::Command;

use serde_json::{Value, json};

use super::time_of;
use crate::support::{Kafka, Message, Ottla, stdout_of};

/// jq's account of kcat's records, in the shape of `stats`.
const REFERENCE: &str = "
def top: group_by(.) | map({value: .[0], count: length}) | sort_by(-.count, .value) | .[:10];
map(.payload | select(. != null) | fromjson? | .status | select(. != null)) as $statuses
| map(.key | select(. != null)) as $keys
| (map((.key // \"\") + (.payload // \"\") | utf8bytelength) | sort) as $sizes
| def rank(p): $sizes[(length * p / 100 | ceil) - 1];
{ records: length, top: ($statuses | top), missing: (length - ($statuses | length)),
  top_keys: ($keys | top), distinct_keys: ($keys | unique | length), null_keys: (length - ($keys | length)),
  tombstones: (map(select(.payload == null)) | length),
  size: {total: ($sizes | add), min: $sizes[0], max: $sizes[-1], p50: rank(50), p90: rank(90), p99: rank(99)},
  first_timestamp: (map(.ts) | min), last_timestamp: (map(.ts) | max),
  partitions: (group_by(.partition) | map({topic: .[0].topic, partition: .[0].partition, records: length})) }";

#[test]
#[ignore = "needs Kafka"]
fn stats_agree_with_kcat_and_jq() {
    let (kafka, mut random) = (Kafka::shared(), fastrand::Rng::with_seed(9));
    let (topic, ottla) = (kafka.topic(3), kafka.ottla());
    // Enough for several workers.
    let messages = (0..24_000).map(|n| {
        let status = ["PAID", "PAID", "NEW", "say \"hi\""][random.usize(..4)];
        let value = match random.u8(..20) {
            0 => None,
            1 => Some("plain text".into()),
            2 => Some(format!("{{ \"status\": {} }}", json!(status))),
            _ => Some(json!({"status": status, "note": "x".repeat(random.usize(..200))}).to_string()),
        };
        let key = (n % 50 > 0).then(|| format!("cust-{}", random.u32(..3000)).into_bytes());
        Message { key, value: value.map(String::into_bytes), ..Message::default() }.at(time_of(n))
    });
    kafka.produce(&topic, messages);
    let dump = ottla.home().join("kcat.json");
    std::fs::write(&dump, kafka.kcat(&["-C", "-t", &topic, "-e", "-J"])).unwrap();

    let from = format!("@{}", time_of(1000));
    let narrowed = format!(".partition == 1 and .ts >= {}", time_of(1000));
    for (options, chosen) in [(&[][..], "true"), (&["-q", "partition = 1", "--from", &from], &narrowed)] {
        let program = format!("map(select({chosen})) | {REFERENCE}");
        let expected: Value =
            serde_json::from_str(&stdout_of(Command::new("jq").args(["-s", &program]).arg(&dump))).unwrap();
        let line = [&["stats", &topic, "--by", ".status", "-o", "json"], options].concat();
        let stats = &ottla.run(&line).exits(0).json()[0];
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&stats[name], value, "{name} where {chosen}");
        }
        let bars = stats["timeline"].as_array().unwrap();
        assert_eq!(stats["records"], bars.iter().map(|bar| bar["count"].as_u64().unwrap()).sum::<u64>());
        assert_eq!((&stats["approximate"], &stats["complete"]), (&json!(["fields"]), &json!(true)));
    }
    let as_json = ottla.run(&["stats", &topic, "-q", "plain", "--value-format", "json", "-o", "json"]);
    let as_json = &as_json.exits(0).json()[0];
    assert!(as_json["records"].as_u64() > Some(0) && as_json["undecoded"] == as_json["records"]);
}

#[test]
fn stats_exit_by_what_they_find() {
    let ottla = Ottla::demo();
    let text = ottla.run(&["stats", "orders", "--by", ".status"]).exits(0);
    assert!(text.text().contains("\n.status (") && text.text().contains("distinct keys"), "{}", text.text());
    assert_eq!(ottla.run(&["stats", "orders", "-q", "no-such-text"]).exits(1).text(), "0 records\n");
    assert_eq!(
        ottla.run(&["stats", "orders", "--to", "start", "-o", "json"]).exits(0).json()[0]["records"],
        0
    );
    ottla.run(&["stats", "orders", "--by", ".a["]).exits(2).says("is not a field");
}
