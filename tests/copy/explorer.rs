//! Replay and export in a terminal.

use super::{by_key, dead_letters};
use crate::support::Kafka;
use crate::terminal::pty::Pty;

#[test]
#[ignore = "needs Kafka"]
fn marked_dead_letters_go_back_to_their_source_and_all_are_exported() {
    let kafka = Kafka::shared();
    let (source, dead, ottla) = (kafka.topic(3), kafka.topic(1), kafka.ottla());
    let letters = dead_letters(&source);
    kafka.produce(&dead, letters.clone());
    let mut pty = Pty::spawn(&ottla, &["-t", &dead]);
    pty.shows("-0@19").shows("Topics · ").keys(" k k ").shows("3 marked");
    pty.keys("R").shows("name this topic").keys("\r").shows("Replay 3 records");
    assert_eq!(kafka.consume(&source), []);
    pty.keys("y").shows("✓ Copied 3 records").keys("\r");
    assert_eq!(by_key(kafka.consume(&source)), by_key(letters[17..].to_vec()));

    std::fs::write(ottla.home().join("out"), "old").unwrap();
    pty.keys(" j j E").shows("Export all records").keys("\rout\r").shows("out exists. Replace it?");
    pty.keys("y").shows("✓ Exported 20 records");
    assert_eq!(
        std::fs::read(ottla.home().join("out")).unwrap(),
        ottla.run(&["read", &dead, "-o", "exact"]).stdout
    );
}
