//! Users with few rights, under the real authorizer.

use super::{PASSWORD, arguments, sasl, steps};
use crate::support::{Listener, Message, Ottla, Secure, unique, wait_until};
use crate::terminal::pty::Pty;

/// Three topics with a record each, on which `reader` has Read, only Write, and no right.
struct Scene {
    secure: Secure,
    ottla: Ottla,
    settings: Vec<String>,
    prefix: String,
    topics: [String; 3],
}

impl Scene {
    fn new() -> Self {
        let (secure, prefix) = (Secure::shared(), unique("acl"));
        let topics = ["read", "write", "none"].map(|right| format!("{prefix}-{right}"));
        for topic in &topics {
            secure.kafka.create_topic(topic, 1, &[]);
            secure.kafka.produce(topic, [Message::new("the-value")]);
        }
        secure.kafka.allow("reader", &["READ"], "TOPIC", &topics[0]);
        secure.kafka.allow("reader", &["WRITE"], "TOPIC", &topics[1]);
        let ottla = Ottla::at(&secure.address(Listener::Sasl));
        let settings = sasl("SASL_PLAINTEXT", "SCRAM-SHA-256", "reader", "reader-secret");
        let scene = Self { secure, ottla, settings, prefix, topics };
        wait_until("the ACLs", || scene.ottla.run(&scene.line(&["topics", &scene.topics[1]])).code != 1);
        scene
    }

    fn line<'a>(&'a self, command: &[&'a str]) -> Vec<&'a str> {
        arguments(command, &self.settings)
    }
}

#[test]
#[ignore = "needs Kafka"]
fn read_alone_is_enough_to_browse_and_a_denial_is_never_an_empty_topic() {
    let scene = Scene::new();
    let [readable, writable, hidden] = &scene.topics;
    let run = |command: &[&str]| scene.ottla.run(&scene.line(command));
    for options in [&[][..], &["--last", "1"], &["-q", "value"]] {
        let read = |topic| run(&[&["read", topic, "-o", "value"], options].concat());
        assert_eq!(read(readable).exits(0).text(), "the-value\n");
        assert_eq!(read(writable).exits(2).says(&format!("Read is denied on topic {writable}")).text(), "");
        read(hidden).exits(2).says(&format!("access to topic {hidden} is denied"));
    }
    run(&["read", writable, "--count"]).exits(2).says("Read is denied");
    run(&["read", writable, "--follow"]).exits(2).says("Read is denied");
    let both = run(&["read", readable, writable, "-o", "value"]).exits(2).says("Read is denied");
    assert_eq!(both.text(), "the-value\n");
    run(&["send", readable, "value"]).exits(2).says("Write is denied");

    let rows = run(&["topics", &scene.prefix, "-o", "json"]).exits(0).json();
    let rows: Vec<_> = rows.iter().map(|row| (row["topic"].as_str(), row["read_denied"].as_bool())).collect();
    assert_eq!(rows, [(Some(&**readable), Some(false)), (Some(&**writable), Some(true))]);
    let table = run(&["topics", &scene.prefix]).exits(0);
    assert!(table.lines()[2].ends_with("Read is denied") && !table.lines()[1].contains("denied"));

    let steps = steps(&scene.ottla, &scene.settings, 0);
    let rights = steps.iter().find(|step| step["step"] == "permissions").unwrap();
    assert!(rights["status"] == "warning" && rights["finding"].to_string().contains("Read is denied on"));
}

#[test]
#[ignore = "needs Kafka"]
fn lag_says_what_is_denied_and_shows_the_rest() {
    let scene = Scene::new();
    let ([readable, writable, _], kafka) = (&scene.topics, &scene.secure.kafka);
    let (allowed, denied) = (unique("allowed"), unique("denied"));
    for group in [&allowed, &denied] {
        kafka.commit(group, readable, &[(0, 0)]);
        kafka.commit(group, writable, &[(0, 0)]);
    }
    kafka.allow("reader", &["DESCRIBE"], "GROUP", &allowed);
    let lag = |groups: &[&str]| scene.ottla.run(&scene.line(&[&["lag"], groups].concat()));
    wait_until("the ACL", || lag(&[&allowed]).code == 0);
    let own = lag(&[&allowed]).says(&format!("Read is denied on topic {writable}"));
    assert!(own.text().contains(readable) && own.text().contains(writable), "{}", own.text());
    let both =
        lag(&[&allowed, &denied]).exits(2).says(&format!("group {denied}: access to the group is denied"));
    let is_marked = |row: &&str| row.split_whitespace().take(2).eq([&denied, "denied"]);
    assert!(both.lines().iter().any(is_marked), "{}", both.text());
    assert!(both.text().contains(&allowed));
}

#[test]
#[ignore = "needs Kafka"]
fn the_explorer_browses_with_read_alone_and_says_what_is_denied() {
    let scene = Scene::new();
    let [readable, writable, hidden] = &scene.topics;
    let open = |topic| Pty::spawn(&scene.ottla, &scene.line(&["-t", topic]));
    let screen = open(readable).shows("the-value").screen();
    assert!(!screen.contains('✗'), "{screen}");
    let mut list = Pty::spawn(&scene.ottla, &scene.line(&[]));
    list.shows("Topics").keys(&format!("/{}\r", scene.prefix));
    wait_until("one denied row of two", || {
        let screen = list.screen();
        let rows = |word| screen.lines().filter(|row| row.contains("acl-") && row.contains(word)).count();
        (rows(" denied"), rows(" ~1 ")) == (1, 1)
    });
    for topic in [writable, hidden] {
        let screen = open(topic).shows("is denied").screen();
        assert!(!screen.contains("No records"), "{screen}");
    }
}

#[test]
#[ignore = "needs Kafka"]
fn the_explorer_names_a_wrong_password_and_never_shows_it() {
    let ottla = Ottla::at(&Secure::shared().address(Listener::Sasl));
    let settings = sasl("SASL_PLAINTEXT", "SCRAM-SHA-512", "reader", PASSWORD);
    let mut pty = Pty::spawn(&ottla, &arguments(&[], &settings));
    let screen = pty.shows("refused the sign-in").shows("password for").screen();
    assert!(!screen.contains(PASSWORD) && !screen.contains("No topics"), "{screen}");
}
