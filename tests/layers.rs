//! The architecture's rules, checked on the source text.

use std::fs;
use std::path::Path;

use regex::Regex;

/// A module may import from its own line and those above it, but the two fronts not from each other.
const LAYERS: &[&[&str]] = &[
    &["text", "time", "json", "record", "process", "limited"],
    &["codec", "query"],
    &["config"],
    &["http", "auth"],
    &["registry"],
    &["kafka"],
    &["engine", "demo"],
    &["cli", "tui"],
];

/// Each file under `src`, by its path from there, with its code less the comment lines.
pub fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut pending = vec![root.clone()];
    let mut sources = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            sources.push((path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned(), code.join("\n")));
        }
    }
    sources
}

fn layer(module: &str) -> usize {
    let layer = LAYERS.iter().position(|modules| modules.contains(&module));
    layer.unwrap_or_else(|| panic!("give the module `{module}` a place in LAYERS"))
}

/// The top-level modules that `code` names after `crate::`, alone or in a braced list.
fn imports(code: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut starts = vec![usize::from(path.starts_with('{'))];
        let mut depth = 0;
        for (at, character) in path.char_indices() {
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' if depth == 1 => starts.push(at + 1),
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
        let name = |start: usize| {
            path[start..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()
        };
        modules.extend(starts.into_iter().filter_map(name).filter(|name| !name.is_empty()));
    }
    modules
}

#[track_caller]
fn assert_only_in(folder: &str, pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut strays = sources();
    strays.retain(|(path, code)| !path.starts_with(folder) && pattern.is_match(code));
    let strays: Vec<_> = strays.into_iter().map(|(path, _)| path).collect();
    assert!(strays.is_empty(), "{pattern} belongs in src/{folder}, not in {strays:?}");
}

#[test]
fn imports_are_found_in_paths_and_lists() {
    let code = "use crate::{a::{x, y},\n b, }; fn f() { crate::c::g(1, 2) }";
    assert_eq!(imports(code), ["a", "b", "c"]);
}

#[test]
fn modules_import_only_from_lower_layers() {
    for (path, code) in sources() {
        let module = path.split(['/', '.']).next().unwrap();
        if matches!(module, "lib" | "main") {
            continue;
        }
        for import in imports(&code) {
            let other_front = import != module && layer(import) == LAYERS.len() - 1;
            assert!(layer(import) <= layer(module) && !other_front, "src/{path} imports {import}");
        }
    }
}

#[test]
fn only_the_kafka_module_uses_rdkafka() {
    assert_only_in("kafka/", r"\brdkafka(_sys)?\s*(::|;|as\b)");
}

#[test]
fn unsafe_code_stays_in_the_ffi_module() {
    assert_only_in("kafka/ffi/", r"\bunsafe\s*(\{|\(|fn\b|impl\b|extern\b|trait\b)");
}
