//! Each way in which connecting fails: `ottla doctor` names it, and a command says the same.

mod network;
mod permissions;
mod security;

use serde_json::Value;

use crate::support::Ottla;

/// It must appear in no output.
const PASSWORD: &str = "correct-horse-7319";

fn arguments<'a>(command: &[&'a str], settings: &'a [String]) -> Vec<&'a str> {
    command.iter().copied().chain(settings.iter().flat_map(|setting| ["-X", setting])).collect()
}

fn sasl(protocol: &str, mechanism: &str, user: &str, password: &str) -> Vec<String> {
    vec![
        format!("security.protocol={protocol}"),
        format!("sasl.mechanism={mechanism}"),
        format!("sasl.username={user}"),
        format!("sasl.password={password}"),
    ]
}

#[track_caller]
fn steps(ottla: &Ottla, settings: &[String], code: i32) -> Vec<Value> {
    let output = ottla.run(&arguments(&["doctor", "-o", "json"], settings));
    assert_eq!(output.code, code, "{}{}", output.text(), output.stderr);
    assert!(!output.text().contains(PASSWORD) && !output.stderr.contains(PASSWORD));
    output.json()
}

/// Asserts that the diagnosis ends at `step` with all of `words`, and that `command` fails alike.
#[track_caller]
fn fails_alike(ottla: &Ottla, command: &[&str], settings: &[String], step: &str, words: &[&str]) {
    let steps = steps(ottla, settings, 1);
    let last = steps.last().unwrap();
    assert_eq!((last["step"].as_str(), last["status"].as_str()), (Some(step), Some("failed")), "{steps:#?}");
    let said =
        format!("{}. {}", last["finding"].as_str().unwrap(), last["next"].as_str().unwrap_or_default());
    assert!(words.iter().all(|word| said.contains(word)), "{said}");
    let output = ottla.run(&arguments(command, settings)).exits(2).says(&said);
    assert!(!output.stderr.contains(PASSWORD));
}

#[track_caller]
fn fails(address: &str, settings: &[String], step: &str, words: &[&str]) {
    fails_alike(&Ottla::at(address), &["topics"], settings, step, words);
}
