//! Names, ports and advertised addresses, on mocks.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use ottla::kafka::mock::MockCluster;
use tokio::net::TcpSocket;

use super::{PASSWORD, fails, fails_alike, steps};
use crate::support::{Ottla, alone};

/// A port that refuses connections for as long as the socket is kept.
fn closed_port() -> (TcpSocket, u16) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

fn cluster(brokers: i32) -> MockCluster {
    let mock = MockCluster::start(brokers).unwrap();
    mock.create_topic("events", 6).unwrap();
    mock
}

#[test]
fn nothing_listening() {
    let (_socket, port) = closed_port();
    let address = format!("127.0.0.1:{port}");
    fails(&address, &[], "tcp", &[&address, "Connection refused", "Nothing listens there"]);
}

#[test]
fn an_unknown_name() {
    // No query can carry so long a label, so none leaves the machine.
    let address = format!("{}.invalid:9092", "a".repeat(64));
    fails(&address, &[], "lookup", &[&address, "Check the host's name"]);
}

#[test]
fn an_unreachable_advertised_address() {
    let (mock, (_socket, port)) = (cluster(1), closed_port());
    mock.advertise(1, port);
    let words = [&format!("broker 1 at 127.0.0.1:{port}"), &mock.brokers(), "advertised.listeners"];
    for command in [&["topics"][..], &["read", "events"], &["send", "events", "value"]] {
        fails_alike(
            &Ottla::at(&mock.brokers()),
            &[command, &["--timeout", "2s"]].concat(),
            &[],
            "advertised",
            &words,
        );
    }
}

#[test]
fn localhost_reaches_a_broker_that_listens_on_ipv4_only() {
    let mock = cluster(1);
    let ottla = Ottla::at(&mock.brokers().replace("127.0.0.1", "localhost"));
    assert!(ottla.run(&["topics"]).exits(0).text().contains("events"));
    let report = ottla.run(&["doctor"]).exits(0);
    for line in ["✓ tcp          connected to 127.0.0.1:", "✓ metadata     1 broker, 1 topic"] {
        assert!(report.text().contains(line), "{}", report.text());
    }
}

#[test]
fn one_of_three_brokers_down_is_named_and_the_others_are_read() {
    alone(|| {
        let mock = cluster(3);
        let ottla = Ottla::at(&mock.brokers());
        for partition in ["0", "1", "2", "3", "4", "5"] {
            ottla.run(&["send", "events", "-p", partition, partition]).exits(0);
        }
        let engine = ottla::engine::Engine::new(ottla::config::Connection::new(mock.brokers())).unwrap();
        let partitions = engine.topic("events", &ottla::engine::Cancel::default()).unwrap().partitions;
        let dead = partitions[0].leader.unwrap();
        mock.set_reachable(dead, false).unwrap();

        let steps = steps(&ottla, &[], 1);
        let address = mock.brokers().split(',').nth(dead as usize - 1).unwrap().to_owned();
        let mut failed = steps.iter().filter(|step| step["status"] == "failed");
        assert!(failed.all(|step| step["finding"].as_str().unwrap().contains(&address)), "{steps:#?}");
        assert!(steps.iter().any(|step| step["step"] == "metadata" && step["status"] == "passed"));

        let read = ottla.run(&["read", "events", "-o", "value", "--timeout", "2s"]).exits(2).says("events-0");
        let mut values = read.lines();
        values.sort_unstable();
        let alive = partitions.iter().filter(|partition| partition.leader != Some(dead));
        assert_eq!(values, alive.map(|partition| partition.id.to_string()).collect::<Vec<_>>());
        let topics = ottla.run(&["topics", "-o", "json", "--timeout", "2s"]).exits(2).json();
        assert!(topics[0]["records_estimate"].is_null() && topics[0]["error"].is_string());
    });
}

#[test]
fn the_registry_is_asked_with_its_credentials() {
    let (mock, listener) = (cluster(1), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        for mut stream in listener.incoming().take(2).map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            // The base64 of "me:right".
            let is_known = head.iter().any(|line| line.ends_with("Basic bWU6cmlnaHQ="));
            let status = if is_known { "200 OK" } else { "401 Unauthorized" };
            write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 9\r\nConnection: close\r\n\r\n[\"a\",\"b\"]"
            )
            .unwrap();
        }
    });
    for (password, code, finding) in [("right", 0, "2 subjects"), (PASSWORD, 1, "401 Unauthorized")] {
        let settings = [
            format!("schema.registry.url={url}"),
            "basic.auth.credentials.source=USER_INFO".into(),
            format!("basic.auth.user.info=me:{password}"),
        ];
        let last = steps(&Ottla::at(&mock.brokers()), &settings, code).pop().unwrap();
        assert!(last["step"] == "registry" && last["finding"].as_str().unwrap().contains(finding), "{last}");
    }
    server.join().unwrap();
}
