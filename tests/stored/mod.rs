//! What users keep. The samples beside this file are as Ottla once wrote them: add one for each new
//! format or version, and never edit one, since each must open whole in every later release.

mod clusters;
mod drafts;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use ottla::codec::{Format, Part};
use ottla::config::Connection;
use ottla::config::pins::Pins;
use ottla::config::queries::{History, NamedQueries};
use ottla::config::store::Store;
use ottla::engine::Engine;
use tempfile::TempDir;

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1");

fn empty_store() -> (TempDir, Store) {
    let home = TempDir::new().unwrap();
    let store = Store::at(home.path().join("config"), home.path().join("state"));
    (home, store)
}

fn remember(store: &Store, query: &str) -> Result<History, String> {
    store.update(|history: &mut History| history.remember(query)).map_err(|error| error.to_string())
}

#[test]
fn version_1_opens_whole() {
    let store = Store::at(V1, V1);
    assert_eq!(store.load::<History>().unwrap().queries, ["ORD-1001", r#".note contains "at the door""#]);
    let named = [("Zürich", r#".city = "Zürich""#), ("large orders", ".amount > 990")];
    assert_eq!(
        store.load::<NamedQueries>().unwrap().queries,
        named.map(|(a, b)| (a.into(), b.into())).into()
    );
}

#[test]
fn formats_hold_for_their_cluster_and_a_missing_schema_file_spoils_no_other() {
    let cluster = ottla::demo::Demo::start().unwrap();
    let of = |name: &str| {
        let engine = Engine::new(Connection { name: Some(name.into()), ..cluster.connection() }).unwrap();
        let (decoding, problems) = engine.decoding(&Store::at(V1, V1), |_| true);
        (decoding.decoder.format("orders", Part::Key), problems.concat())
    };
    let (format, problem) = of("prod");
    assert_eq!(format, Some(Format::Int64));
    assert!(problem.contains("value format of orders") && problem.contains("order.proto: "), "{problem}");
    assert_eq!(of("test"), (None, String::new()));
}

#[test]
fn pins_hold_for_their_cluster() {
    let mut pins = Store::at(V1, V1).load::<Pins>().unwrap();
    let named = |name: &str| Connection { name: Some(name.into()), ..Connection::new("kafka:9092") };
    assert_eq!(*pins.of(&named("prod")), ["orders", "payments"].map(String::from).into());
    assert!(pins.of(&named("test")).is_empty());
}

#[test]
fn a_file_from_a_windows_editor_reads_the_same() {
    let (home, sample) = (TempDir::new().unwrap(), Path::new(V1).join("queries.json"));
    let edited = format!("\u{feff}{}", fs::read_to_string(sample).unwrap().replace('\n', "\r\n"));
    fs::write(home.path().join("queries.json"), edited).unwrap();
    let load = |folder: &Path| Store::at(folder, folder).load::<NamedQueries>().unwrap();
    assert_eq!(load(home.path()), load(Path::new(V1)));
}

#[test]
fn loading_creates_nothing_and_writing_is_for_the_owner_alone() {
    let (home, store) = empty_store();
    assert_eq!(store.load::<History>().unwrap(), History::default());
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
    remember(&store, "a").unwrap();
    let mode = |path| fs::metadata(home.path().join(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("state"), mode("state/history.json")], [0o700, 0o600]);
}

#[test]
fn an_unreadable_or_newer_file_is_reported_and_kept() {
    let (_home, store) = empty_store();
    remember(&store, "a").unwrap();
    let path = store.path::<History>().unwrap();
    for (content, cause) in [
        (&b"{\n\"version\": 1, hunter2"[..], "line 2"),
        (br#"{"version":1,"content":{"queries":"hunter2"}}"#, "line 1"),
        (br#"{"version":1,"content":{"queries":[],"hunter2":1}}"#, "line 1"),
        (br#"{"version":2,"other":[]}"#, "newer Ottla"),
        (b"\xff\xfe{\0", "UTF-8"),
    ] {
        fs::write(&path, content).unwrap();
        let error = remember(&store, "b").unwrap_err();
        assert!(
            error.contains(cause) && error.contains("history.json") && !error.contains("hunter2"),
            "{error}"
        );
        assert_eq!(fs::read(&path).unwrap(), content);
    }
}

#[test]
fn writers_at_once_lose_nothing() {
    let (_home, store) = empty_store();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let store = &store;
            scope.spawn(move || {
                (0..10).for_each(|n| drop(remember(store, &format!("{writer} {n}")).unwrap()));
            });
        }
    });
    assert_eq!(store.load::<History>().unwrap().queries.len(), 40);
}

#[test]
fn a_linked_file_stays_linked() {
    let home = TempDir::new().unwrap();
    let (link, target) = (home.path().join("history.json"), home.path().join("dotfile"));
    fs::write(&target, "").unwrap();
    symlink(&target, &link).unwrap();
    remember(&Store::at(home.path(), home.path()), "ORD-7").unwrap();
    assert!(link.is_symlink() && fs::read_to_string(target).unwrap().contains("ORD-7"));
}

#[test]
fn our_variables_come_before_xdg() {
    let store = Store::from_variables(|name| match name {
        "OTTLA_CONFIG_DIR" => Some("/ours".into()),
        "OTTLA_STATE_DIR" => Some("".into()),
        _ => Some("/xdg".into()),
    });
    assert_eq!(store.path::<NamedQueries>().unwrap(), Path::new("/ours/queries.json"));
    assert_eq!(store.path::<History>().unwrap(), Path::new("/xdg/ottla/history.json"));
}

#[test]
fn history_keeps_the_newest_once_each() {
    let mut history = History::default();
    (0..600).chain([300]).for_each(|n| history.remember(&n.to_string()));
    assert_eq!((history.queries.len(), &*history.queries[0], &*history.queries[499]), (500, "100", "300"));
}
