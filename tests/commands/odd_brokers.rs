//! Brokers that offer little, or hand out what no client can read.

use std::net::TcpStream;

use crate::support::wire::{exchange, int, string};
use crate::terminal::notes;
use crate::terminal::pty::Pty;

#[test]
fn metadata_offsets_and_fetch_are_enough_to_browse() {
    // Produce is never used, but librdkafka tells the format of records by its being offered.
    const NEEDED: [i16; 5] = [0, 1, 2, 3, 18];
    let (cluster, ottla) = notes(&[b"first", b"second"]);
    for request in (0..70).filter(|request| !NEEDED.contains(request)) {
        cluster.withdraw(request).unwrap();
    }
    assert_eq!(ottla.run(&["topics", "-o", "json"]).exits(0).json()[0]["records_estimate"], 2);
    assert_eq!(ottla.run(&["read", "notes", "-o", "value"]).exits(0).lines(), ["first", "second"]);
    let mut pty = Pty::spawn(&ottla, &[]);
    pty.shows("second").shows("● live").keys("\r/first\r").shows("1 match").shows("✓ complete");
    pty.keys("\x03").exits();
}

#[test]
fn a_batch_that_does_not_decompress_is_an_error_and_no_empty_topic() {
    // gzip, snappy, lz4 and zstd.
    for codec in 1..=4 {
        let (cluster, ottla) = notes(&[]);
        let (time, none) = (ottla::time::now().to_be_bytes().to_vec(), vec![0xff; 14]);
        let batch = [int(-1), vec![2], int(0), vec![0, codec], int(0), time.clone(), time, none, int(1)];
        let batch = [batch.concat(), b"this was never compressed".into()].concat();
        let batch = [vec![0; 8], int(batch.len() as i32), batch].concat();
        let to = [vec![0xff, 0xff, 0, 1], int(1000), int(1), string(b"notes"), int(1), int(0)].concat();
        exchange(
            &mut TcpStream::connect(cluster.brokers()).unwrap(),
            0,
            7,
            &[to, int(batch.len() as i32), batch],
        );

        let output = ottla.run(&["read", "notes", "--timeout", "3s"]).exits(2).says("Not read: notes-0");
        assert!(output.stderr.to_lowercase().contains("compress"), "{}", output.stderr);
        let screen = Pty::spawn(&ottla, &[]).shows("Could not read").screen();
        assert!(!screen.contains("No records"), "{screen}");
    }
}
