//! The manual, held to the code. `docs/keys.md` and `docs/queries.md` are tested beside theirs.

mod commands;
mod examples;
mod links;
mod names;
mod package;
mod tutorial;

use std::fs;
use std::path::Path;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file of the project, by its path from the root.
fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

/// The path of every page.
fn pages() -> Vec<String> {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages = names.filter(|name| Path::new(name).extension().is_some_and(|extension| extension == "md"));
    let pages = pages.map(|name| format!("docs/{}", name.display()));
    pages.chain(["README.md", "CHANGELOG.md"].map(String::from)).collect()
}

/// A page less its code blocks.
fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// What stands between backticks.
fn code(prose: &str) -> impl Iterator<Item = &str> {
    prose.split('`').skip(1).step_by(2)
}

/// The code in the first column of the table whose first heading is `heading`.
fn first_column<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let start = format!("| {heading} |");
    let rows = page.lines().skip_while(|line| !line.starts_with(&start)).skip(2);
    rows.map_while(|row| row.strip_prefix("| ")?.split(" | ").next()).flat_map(code).collect()
}
