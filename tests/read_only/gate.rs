//! Only a `Writer` can reach the calls that change a cluster, checked on the source text.

use std::collections::BTreeSet;

use regex::Regex;

use crate::layers::sources;

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// What the last match of `header` before `at` captures.
fn enclosing<'a>(header: &str, code: &'a str, at: usize) -> &'a str {
    pattern(header).captures_iter(&code[..at]).last().map_or("", |found| found.get(1).unwrap().as_str())
}

/// The functions of `kafka` that make a request which is not a list or a description, and those
/// that make a producer or a group member.
fn mutators() -> BTreeSet<String> {
    let mut names = BTreeSet::from(["producer".to_owned(), "group_member".to_owned()]);
    for (_, code) in sources().iter().filter(|(path, _)| path.starts_with("kafka/")) {
        assert!(
            !code.contains("rdkafka::admin"),
            "admin calls go through kafka/ffi, where this test sees them"
        );
        for call in pattern(r"\brd_kafka_([A-Z][A-Za-z]+|commit\w*)\(").captures_iter(code) {
            if !call[1].starts_with("List") && !call[1].starts_with("Describe") {
                names.insert(enclosing(r"\bpub\S* fn (\w+)", code, call.get(0).unwrap().start()).to_owned());
            }
        }
    }
    names
}

/// Asserts that each match of `call` is in `impl Writer`, or in a private function of which that holds.
fn assert_gated(path: &str, code: &str, call: &Regex) {
    for found in call.find_iter(code).filter(|found| !found.as_str().starts_with("writer.")) {
        let item = enclosing(r"(?m)^((?:impl|fn|pub)\b.*)", code, found.start());
        let function = enclosing(r"\bfn (\w+)", code, found.start());
        if item.starts_with("fn ") {
            assert_gated(path, code, &pattern(&format!(r"(?:[^n.] |[(!&]){function}\(")));
        } else {
            // The pool's `producer` passes one on, and its callers are checked under the same name.
            let is_gated = item == "impl Writer {" || (path, function) == ("engine/pool.rs", "producer");
            assert!(is_gated, "src/{path}: `{function}` changes the cluster, so it belongs in `impl Writer`");
        }
    }
}

fn mutating_call() -> Regex {
    pattern(&format!(r"\w*\.({})\(", Vec::from_iter(mutators()).join("|")))
}

#[test]
fn only_the_writer_makes_the_calls_that_change_a_cluster() {
    let known = ["set_commits", "create_topic", "delete_group", "remove_commits"];
    assert!(known.iter().all(|name| mutators().contains(*name)), "{:?}", mutators());
    let call = mutating_call();
    for (path, code) in sources().iter().filter(|(path, _)| path.starts_with("engine/")) {
        assert_gated(path, code, &call);
    }
}

#[test]
#[should_panic(expected = "`tidy` changes the cluster")]
fn a_write_through_a_helper_is_found() {
    let code =
        "impl Engine {\n    fn tidy(&self) { let _ = wipe(a); }\n}\nfn wipe(a: A) { a.delete_group(g) }";
    assert_gated("engine/tidy.rs", code, &mutating_call());
}

#[test]
fn the_fronts_have_no_client_and_one_place_makes_a_writer() {
    let mut makers = Vec::new();
    for (path, code) in sources() {
        let is_front = path.starts_with("cli/") || path.starts_with("tui/");
        assert!(!(is_front && pattern(r"\bkafka::").is_match(&code)), "src/{path} goes around the engine");
        let made = pattern(r"(struct )?\bWriter\(");
        let made = made.captures_iter(&code).filter(|found| found.get(1).is_none());
        makers.extend(
            made.map(|found| enclosing(r"\bfn (\w+)", &code, found.get(0).unwrap().start()).to_owned()),
        );
    }
    assert_eq!(makers, ["writer"]);
}
