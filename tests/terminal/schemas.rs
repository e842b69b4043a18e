//! The demo's Avro and Protobuf topics, through its registry.

use super::pty::Pty;
use crate::support::{Ottla, stdout_of};

#[test]
fn the_demo_decodes_searches_and_takes_records_and_a_format_is_remembered() {
    let ottla = Ottla::demo();
    let mut pty = Pty::spawn(&ottla, &["-t", "stock", "-q", ".warehouse = CENTRAL"]);
    pty.shows("✓ complete").shows("protobuf · schema 4").keys("V").shows("message StockChange");
    pty.shows("Subjects · 3")
        .keys("/shipments\r")
        .shows("id 3 · 1 reference")
        .keys("[")
        .shows("the latest is 2");
    pty.keys("\x03").exits();

    let mut pty = Pty::spawn(&ottla, &["-t", "shipments"]);
    pty.shows("avro · schema 3").keys("p").shows("shipments-value v2").keys("mine\x13").shows("✓ shipments-");
    pty.keys("\x1b").shows("/ search").keys("/key = mine .carrier = POST\r").shows("1 match ·");
    pty.keys("v\rhex\r").shows("are read as hex").shows("No record matches").keys("\x03").exits();

    let newest = |topic| stdout_of(&mut ottla.command(&["read", topic, "--last", "1", "-o", "json"]));
    assert!(
        newest("shipments").contains(r#""value_format":"hex""#) && newest("stock").contains(r#""sku":"SKU-"#)
    );
}
