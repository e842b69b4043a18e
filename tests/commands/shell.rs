//! How the commands fit into a shell: completions, the manual page, and pipes that close early.

use std::fs;
use std::process::Command;

use ottla::cli::manual;

use crate::support::{Kafka, Message, Ottla, stdout_of, unique};

/// A user with no cluster, whose config cannot be read.
fn broken() -> Ottla {
    let ottla = Ottla::from_environment("").env("OTTLA_CLUSTER", "missing");
    let folder = ottla.home().join("config/ottla");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("config.toml"), "[[not toml").unwrap();
    ottla.run(&["cluster", "list"]).exits(2);
    ottla
}

/// The exit code of a run whose stdout nobody reads.
fn unread(ottla: &Ottla, arguments: &[&str]) -> i32 {
    let (_, closed) = std::io::pipe().unwrap();
    ottla.command(arguments).stdout(closed).output().unwrap().status.code().unwrap()
}

#[test]
fn bash_completes_commands_options_and_values() {
    let script = broken().run(&["completions", "bash"]).exits(0);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &script.stdout).unwrap();
    let complete = |line: &str| {
        let program = r#". "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _ottla ottla "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
        stdout_of(Command::new("bash").args(["--norc", "-c", program]).arg(file.path()).args(line.split(' ')))
    };
    assert_eq!(complete("ottla gr"), "group\n");
    assert_eq!(complete("ottla topic truncate --be"), "--before\n");
    assert_eq!(complete("ottla read --value-format in"), "int32 int64\n");
}

#[test]
fn each_shell_gets_every_command_without_a_cluster_or_a_config() {
    let ottla = broken();
    for shell in ["bash", "zsh", "fish"] {
        let script = ottla.run(&["completions", shell]).exits(0);
        for leaf in manual::leaves() {
            assert!(script.text().contains(leaf.get_name()), "{shell} lacks {}", leaf.get_name());
        }
    }
}

#[test]
fn zsh_gets_nothing_that_it_would_misread() {
    assert!(!Ottla::demo().run(&["completions", "zsh"]).exits(0).text().contains("'*::"));
    // A colon would end the name, and the rest would be taken for a second value.
    for command in manual::leaves().into_iter().chain([ottla::cli::command()]) {
        let mut names = command.get_arguments().filter_map(clap::Arg::get_value_names).flatten();
        assert_eq!(names.find(|name| name.contains(':')), None);
    }
}

#[test]
fn the_manual_page_has_every_command_with_its_options() {
    let page = broken().run(&["man"]).exits(0).text().replace("\\-", "-");
    for leaf in manual::leaves() {
        let heading = format!(".SS \"{}\"\n", leaf.get_bin_name().unwrap());
        let section = page.split_once(&heading).unwrap().1.split("\n.S").next().unwrap();
        for long in leaf.get_arguments().filter_map(clap::Arg::get_long) {
            assert!(section.contains(&format!("--{long}")), "{heading} lacks --{long}");
        }
    }
    for part in ["--brokers", "\\fB-X", "EXIT STATUS", "OTTLA_CONFIG_DIR", "undo.json"] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_closed_pipe_does_not_pass_a_failed_check() {
    let ottla = Ottla::demo();
    assert_eq!(unread(&ottla, &["lag", "--max-lag", "0"]), 1);
    assert_eq!(unread(&ottla, &["lag", "--max-lag", "0", "--watch"]), 1);
    assert_eq!(unread(&ottla, &["lag", "--watch"]), 0);
    assert_eq!(unread(&ottla, &["man"]), 0);
}

#[test]
#[ignore = "needs Kafka"]
fn a_closed_pipe_does_not_skip_a_change() {
    let kafka = Kafka::shared();
    let (ottla, topic, group) = (kafka.ottla(), kafka.topic(1), unique("piped"));
    kafka.produce(&topic, [Message::new("a"), Message::new("b")]);
    kafka.commit(&group, &topic, &[(0, 0)]);
    assert_eq!(unread(&ottla, &["group", "reset", &group, "--to", "end", "--yes"]), 0);
    assert_eq!(kafka.committed(&group).values().sum::<i64>(), 2);
    assert_eq!(unread(&ottla, &["topic", "truncate", &topic, "--all", "--yes"]), 0);
    assert!(kafka.consume(&topic).is_empty());
}

#[test]
fn topics_and_subjects_are_found_by_a_part_in_any_case() {
    let ottla = Ottla::demo();
    assert!(ottla.run(&["topics", "SHIPM"]).exits(0).text().contains("shipments"));
    assert!(ottla.run(&["schema", "list", "SHIPM"]).exits(0).text().contains("shipments-value"));
}
