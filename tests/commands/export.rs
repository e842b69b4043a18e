//! `read --file`.

use std::fs;

use ottla::kafka::mock::MockCluster;

use crate::support::Ottla;

fn two_records() -> (MockCluster, Ottla) {
    let cluster = MockCluster::start(1).unwrap();
    cluster.create_topic("notes", 1).unwrap();
    let ottla = Ottla::at(&cluster.brokers());
    fs::write(ottla.home().join("value"), b"#\0\xff\xc3\xa9").unwrap();
    ottla.run(&["send", "notes", "--file", "value"]).exits(0);
    ottla.run(&["send", "notes", "=1+1"]).exits(0);
    fs::remove_file(ottla.home().join("value")).unwrap();
    (cluster, ottla)
}

fn files(ottla: &Ottla) -> Vec<String> {
    let paths = fs::read_dir(ottla.home()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).map(|path| path.file_name().unwrap().display().to_string()).collect()
}

#[test]
fn a_file_holds_what_stdout_would_and_is_replaced_only_when_agreed() {
    let (_cluster, ottla) = two_records();
    let held = || fs::read(ottla.home().join("out")).unwrap();
    for layout in ["json", "exact", "csv", "value"] {
        let output = ottla.run(&["read", "notes", "-o", layout, "--file", "out", "--yes"]).exits(0);
        assert_eq!(output.says("Exported 2 records").text(), "");
        assert_eq!(held(), ottla.run(&["read", "notes", "-o", layout]).stdout);
    }
    ottla.run(&["read", "notes", "--file", "out"]).exits(2).says("out exists");
    ottla.run(&["read", "notes", "--file", "out", "--dry-run"]).exits(0).says("Would export 2 records");
    ottla.run(&["read", "notes", "--file", "."]).exits(2).says("not a plain file");
    ottla.run(&["read", "notes", "--file", "nowhere/out"]).exits(2).says("no such folder");
    assert_eq!(held(), b"#\0\xff\xc3\xa9\n=1+1\n");
    assert_eq!(files(&ottla), ["out"]);
}

#[test]
fn an_incomplete_read_leaves_no_file() {
    let (cluster, ottla) = two_records();
    cluster.deny_fetches(100);
    ottla.run(&["read", "notes", "-o", "csv", "--file", "out"]).exits(2).says("No file was written");
    assert_eq!(files(&ottla), [""; 0]);
}
