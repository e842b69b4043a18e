//! Answers of a group's coordinator that a real cluster gives only for a moment, or only when old.

use ottla::kafka::mock::MockCluster;
use ottla::record::Partition;

use crate::support::Ottla;

fn cluster() -> (MockCluster, Ottla) {
    let mock = MockCluster::start(1).unwrap();
    mock.create_topic("orders", 1).unwrap();
    let ottla = Ottla::at(&mock.brokers());
    ottla.run_with_input(&["send", "orders", "--input", "lines"], "a\nb\nc\n").exits(0);
    (mock, ottla)
}

#[test]
fn a_coordinator_that_has_moved_is_found_again() {
    let (mock, ottla) = cluster();
    mock.commit("billing", &[(Partition::new("orders", 0), 1)]).unwrap();
    mock.disown_groups(2);
    assert_eq!(ottla.run(&["lag", "billing", "-o", "json"]).exits(0).json()[0]["lag"], 2);
}

#[test]
fn a_group_protocol_that_the_cluster_lacks_is_refused() {
    const GROUP_HEARTBEAT: i16 = 68;
    let (mock, ottla) = cluster();
    mock.withdraw(GROUP_HEARTBEAT).unwrap();
    let consume = ["consume", "orders", "-g", "new", "-y", "-X", "group.protocol=consumer"];
    ottla.run(&consume).exits(2).says("needs Kafka 4.0");
}
