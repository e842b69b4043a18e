//! Options and errors that need no real broker.

use std::net::TcpListener;

use crate::support::Ottla;

/// A port of the test's own, where connections are accepted and never answered.
fn silent_broker() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn the_demo_can_be_listed_read_and_written() {
    let ottla = Ottla::demo().env("OTTLA_BROKERS", "not:an:address");
    assert!(ottla.run(&["topics", "-o", "json"]).exits(0).json().iter().any(|row| row["topic"] == "orders"));
    assert_eq!(ottla.run(&["read", "orders", "--last", "3", "-o", "json"]).exits(0).json().len(), 3);
    assert!(ottla.run(&["send", "orders", "-k", "a", "b"]).exits(0).text().starts_with("orders-"));
    ottla.run(&["send", "orders", "b", "--read-only"]).exits(2).says("read-only");
}

#[test]
fn the_explorer_says_that_it_needs_a_terminal() {
    let output = Ottla::demo().run(&[]).exits(2).says("needs a terminal");
    assert_eq!(output.text(), "");
}

#[test]
fn a_silent_broker_is_an_error_and_never_an_empty_answer() {
    let (_listener, address) = silent_broker();
    for command in [
        &["topics"][..],
        &["read", "t"],
        &["read", "t", "--count"],
        &["send", "t", "v"],
        &["topic", "create", "t"],
    ] {
        let output = Ottla::from_environment(&address).run(&[command, &["--timeout", "200ms"]].concat());
        assert_eq!(output.exits(2).says(&address).text(), "", "{command:?}");
    }
}

#[test]
fn no_error_prints_the_value_of_a_setting() {
    let (_listener, address) = silent_broker();
    let cases: [&[&str]; 9] = [
        &["-X", "hunter2"],
        &["-X", "=hunter2"],
        &["-X", "sasl.password", "hunter2"],
        &["-X", "sasl.password=", "hunter2"],
        &["-X", "sasl.pasword=hunter2"],
        &["-X", "security.protocol=hunter2"],
        &["-X", "sasl.jaas.config=PlainLoginModule required password=\"hunter2\";"],
        &["-X", "sasl.password:hunter2=="],
        &[
            "-X",
            "security.protocol=sasl_plaintext",
            "-X",
            "sasl.mechanism=PLAIN",
            "-X",
            "sasl.username=me",
            "-X",
            "sasl.password=hunter2",
        ],
    ];
    for settings in cases {
        let output = Ottla::at(&address)
            .run(&[&["topic", "create", "t", "--timeout", "200ms"], settings].concat())
            .exits(2);
        assert!(!output.stderr.contains("hunter2"), "{settings:?} gave {}", output.stderr);
    }
}

#[test]
fn settings_count_on_both_sides_of_the_command() {
    let (_listener, address) = silent_broker();
    Ottla::at(&address)
        .run(&["-X", "no.such.setting=1", "topics", "-X", "client.id=a"])
        .exits(2)
        .says("no.such.setting");
}

#[test]
fn bad_arguments_are_named_before_any_broker_is_asked() {
    let (_listener, address) = silent_broker();
    let cases: [(&[&str], &str); 13] = [
        (&["read", "t", "--from", "yesterdayish"], "--from: \"yesterdayish\" is not a position"),
        (&["read", "t", "--from", "9", "--to", "3"], "--from is later than --to"),
        (&["read", "t", "--value-format", "xml"], "possible values: text, json"),
        (&["read", "t", "--count", "--follow"], "cannot be used with"),
        (&["-q", "a", "read", "t"], "belong to the explorer"),
        (&["topics", "-o", "value"], "only for `ottla read`"),
        (&["topics", "--timeout", "soon"], "not a duration"),
        (&["topics", "-X", "bootstrap.servers=127.0.0.1:1"], "both name the brokers"),
        (&["send", "t", "v", "--tombstone"], "cannot be used with"),
        (&["send", "t", "v", "-H", "name: value"], "NAME=VALUE"),
        (&["send", "t", "v", "--timestamp", "@0"], "1970"),
        (&["send", "t", "--file", "missing.json"], "cannot read missing.json"),
        (&["send", "t"], "stdin is empty"),
    ];
    for (arguments, cause) in cases {
        Ottla::at(&address).run(arguments).exits(2).says(cause);
    }
}
