//! `ottla cluster`, and commands that use what it saved. Each run that connects names a mock cluster.

use std::fs;

use ottla::kafka::mock::MockCluster;

use crate::support::Ottla;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_saved_cluster_is_used_by_name_and_keeps_its_read_only() {
    let cluster = MockCluster::start(1).unwrap();
    cluster.create_topic("notes", 1).unwrap();
    let ottla = Ottla::from_environment(&cluster.brokers());
    let run = |line: &str| ottla.run(&words(line));
    fs::write(ottla.home().join("client.properties"), format!("bootstrap.servers={}", cluster.brokers()))
        .unwrap();
    run("cluster list").exits(0).says("No cluster is saved");
    run("cluster add rw -F client.properties --dry-run").exits(0).says("Would save");
    run("cluster add rw -F client.properties").exits(0);
    run(&format!("cluster add ro -b {} --read-only --colour red", cluster.brokers())).exits(0);
    run("cluster add ro -b other").exits(2).says("saved already");
    run("cluster add none").exits(2).says("-b or -F");
    run("cluster add slip -b other -X sasl.usernme=x").exits(2).says("sasl.username");

    run("-c rw send notes kept").exits(0);
    run("-c ro send notes refused").exits(2).says("read-only");
    assert_eq!(run("read notes -o value -c ro").exits(0).text(), "kept\n");

    run("cluster use ro").exits(0).says("OTTLA_BROKERS is set");
    let rows = run("cluster list -o json").json();
    assert!(rows[0]["default"] == true && rows[0]["colour"] == "red" && rows[1]["cluster"] == "rw");
    run("cluster remove ro").exits(0).says("No cluster is the default");
    run("cluster use ro").exits(2).says("no cluster is saved as");
}

#[test]
fn show_and_list_mask_secrets() {
    let ottla = Ottla::from_environment("127.0.0.1:1").env("KEY", "me:hunter2");
    let sasl =
        "-X security.protocol=SASL_SSL -X sasl.mechanism=PLAIN -X sasl.username=me -X sasl.password=hunter2";
    let add = format!(
        "cluster add a -b 127.0.0.1:1 --registry http://me:hunter2@127.0.0.1:2 {sasl} --from-env basic.auth.user.info=KEY"
    );
    ottla.run(&words(&add)).exits(0);
    for line in ["cluster show a", "cluster show a -o json", "cluster list -o json"] {
        let output = ottla.run(&words(line)).exits(0);
        let shown = ["http://***@127.0.0.1:2", "SASL_SSL", "from the variable KEY"]
            .map(|part| output.text().contains(part));
        assert!(shown == [true; 3] && !output.text().contains("hunter2"), "{}", output.text());
    }
}
