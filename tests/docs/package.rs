//! The `cargo package` archive holds what its code and its pages refer to.

use std::collections::BTreeSet;
use std::process::Command;

use regex::Regex;

use super::links::links;
use super::{pages, root};
use crate::layers::sources;
use crate::support::stdout_of;

#[test]
fn no_source_asset_or_linked_file_is_left_out() {
    let list = ["package", "--list", "--allow-dirty", "--locked", "--offline"];
    let list = stdout_of(Command::new(env!("CARGO")).args(list).current_dir(root()));
    let packed: BTreeSet<_> = list.lines().filter_map(|path| root().join(path).canonicalize().ok()).collect();

    let mut needed: Vec<_> = pages().iter().flat_map(|page| links(page)).map(|(file, _)| file).collect();
    let include = Regex::new(r#"include_(?:str|bytes)!\((?:concat!\()?"([^"]+)""#).unwrap();
    for (path, code) in sources() {
        let path = root().join("src").join(path);
        needed.extend(include.captures_iter(&code).map(|found| path.parent().unwrap().join(&found[1])));
        needed.push(path);
    }
    while let Some(path) = needed.pop() {
        // A macro may include any file of a folder.
        if path.is_dir() {
            needed.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let is_packed = path.canonicalize().is_ok_and(|path| packed.contains(&path));
            assert!(is_packed, "`include` in Cargo.toml leaves out {}", path.display());
        }
    }
}
