//! A token that a user's command prints.

use std::time::Duration;

use super::{Token, excerpt};
use crate::{process, time};

/// An error's text follows "the token command". The command is never shown: it can hold a secret.
pub(super) fn fetch(line: &str, timeout: Duration) -> Result<Token, String> {
    let output = process::run(process::shell(line), timeout).map_err(|error| error.to_string())?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        return Token::parse(&stdout, time::now()).map_err(|what| format!("printed {what}"));
    }
    let failed = format!("failed ({})", output.status);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let Some(last) = stderr.lines().rfind(|line| !line.trim().is_empty()) else { return Err(failed) };
    Err(format!("{failed}: {}", excerpt(last, stdout.lines().map(str::trim).chain(arguments(line)))))
}

/// The words of a command line that could be secrets, should its complaint repeat them.
fn arguments(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| c.is_whitespace() || "\"'=:;&".contains(c)).skip(1);
    words.filter(|word| word.len() >= 6 && !word.starts_with(['-', '/']))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn failure(line: &str) -> String {
        fetch(line, Duration::from_mins(1)).unwrap_err()
    }

    #[test]
    fn a_failure_is_explained_without_what_could_be_secret() {
        assert_eq!(failure("echo log in first >&2; exit 3"), "failed (exit status: 3): log in first");
        assert_eq!(failure("echo bad --key=hunter2 >&2; exit 1"), "failed (exit status: 1): bad --key=***");
        assert_eq!(failure("echo abc; echo got abc >&2; exit 1"), "failed (exit status: 1): got ***");
        assert_eq!(failure("printf 'got %040d' 7 >&2; exit 1"), "failed (exit status: 1): got ***");
        assert_eq!(failure("cat"), "printed no token");
        assert_eq!(failure("yes"), "printed over 1 MiB");
    }

    #[test]
    fn a_command_that_hangs_is_ended() {
        assert_eq!(fetch("sleep 600; true", Duration::from_secs(1)).unwrap_err(), "did not finish in 1s");
    }
}
