//! The names that the pages list are the ones that the code has.

use std::collections::BTreeSet;

use ottla::cli::manual::{ENVIRONMENT, EXIT_CODES, FILES, Glossary};
use ottla::codec::Format;
use ottla::config::properties::{Setting, connection};
use regex::Regex;

use super::{code, first_column, prose, read};
use crate::layers::sources;
use crate::support::Ottla;

fn terms(glossary: &Glossary) -> BTreeSet<String> {
    glossary.entries.iter().flat_map(|(term, _)| term.split(", ")).map(String::from).collect()
}

/// The first group of each match of `pattern` in `text`.
fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// All the code but the manual's own tables.
fn source() -> String {
    sources().into_iter().filter(|(path, _)| path != "cli/manual.rs").map(|(_, code)| code).collect()
}

#[test]
fn the_variables_are_those_that_the_code_reads() {
    let (source, listed) = (source(), terms(&ENVIRONMENT));
    // Ottla sets the first for an editor, and the time library reads the second.
    let (internal, indirect) = ("OTTLA_FILE", "TZ");
    for name in captures(r#""((?:OTTLA|XDG)_[A-Z_]+)""#, &source) {
        assert!(listed.contains(&name) || name == internal, "add {name} to ENVIRONMENT");
    }
    for name in listed {
        assert!(source.contains(&format!("\"{name}\"")) || name == indirect, "nothing reads {name}");
    }
}

#[test]
fn the_files_are_those_that_the_code_stores() {
    let source = source();
    assert_eq!(
        BTreeSet::from_iter(captures(r#"const \w*FILE: &(?:'static )?str = "(\w+\.\w+)""#, &source)),
        terms(&FILES)
    );
    let stored = Regex::new(r#"Folder::(\w+);\s+const FILE: &'static str = "(.+)""#).unwrap();
    for (_, [folder, file]) in stored.captures_iter(&source).map(|found| found.extract()) {
        let (_, meaning) = FILES.entries.iter().find(|(name, _)| *name == file).unwrap();
        assert!(meaning.contains(&format!("{} folder", folder.to_lowercase())), "{file}: {meaning}");
    }
}

#[test]
fn each_exit_code_comes_as_described() {
    let ottla = Ottla::demo();
    let runs = [["topics", "orders"], ["topics", "no-such-topic"], ["read", "no-such-topic"]];
    assert!(runs.iter().map(|run| ottla.run(run).code.to_string()).eq(terms(&EXIT_CODES)));
}

#[test]
fn the_outputs_are_those_of_the_option() {
    let (page, command) = (read("docs/reading.md"), ottla::cli::command());
    let listed = first_column(&page, "Output").into_iter().filter_map(|code| code.strip_prefix("-o "));
    let offered = command.get_arguments().find(|arg| arg.get_id() == "output").unwrap().get_possible_values();
    assert_eq!(
        listed.collect::<BTreeSet<_>>(),
        offered.iter().map(clap::builder::PossibleValue::get_name).collect()
    );
}

#[test]
fn the_formats_are_those_of_the_decoder() {
    assert_eq!(first_column(&read("docs/formats.md"), "Format"), Format::ALL.map(Format::name));
}

#[test]
fn the_verdicts_are_those_of_the_engine_from_worst_to_best() {
    let mut names = captures(r#"(?m)^ {12}Self::\w+ => "([a-z-]+)",$"#, &read("src/engine/lag/verdict.rs"));
    names.reverse();
    assert_eq!(first_column(&read("docs/lag.md"), "Verdict"), names);
}

#[test]
fn every_property_that_a_page_names_is_known() {
    let is_known = |name: &str| {
        connection(&[Setting::given(name, "1")]).err().is_none_or(|why| !why.to_string().contains("no such"))
    };
    assert!(!is_known("sasl.pasword") && !is_known("quite.another.thing"));
    // A broker's setting, and a file.
    let others = ["advertised.listeners", "client.properties"];
    let property = Regex::new(r"^([a-z]+(?:\.[a-z]+)+)(?:=|$)").unwrap();
    for page in ["docs/connecting.md", "docs/consuming.md"] {
        let prose = prose(&read(page));
        let names: Vec<_> =
            code(&prose).filter_map(|code| Some(property.captures(code)?.get(1)?.as_str())).collect();
        let unknown: Vec<_> = names.iter().filter(|name| !is_known(name) && !others.contains(name)).collect();
        assert!(!names.is_empty() && unknown.is_empty(), "{page}: {unknown:?}");
    }
}
