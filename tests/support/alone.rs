//! Running a test in a process of its own.

use std::env;
use std::process::Command;

const MARK: &str = "OTTLA_TEST_ALONE";

/// For a test that takes a mock broker down; `body` must be a closure in the test's own function.
///
/// The mock then binds its port again, and aborts the process if it cannot. A child that another
/// test is starting holds the old listener until its `exec`.
pub fn alone<F: FnOnce()>(body: F) {
    if env::var_os(MARK).is_some() {
        return body();
    }
    let path = std::any::type_name::<F>().trim_end_matches("::{{closure}}");
    let (_crate, test) = path.split_once("::").unwrap();
    rerun(test, |command| command.env(MARK, "1"));
}

/// Runs one test of this program again, which must pass.
pub fn rerun(test: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test, "--include-ignored", "--nocapture"]);
    let output = prepare(&mut command).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    println!("{said}");
    assert!(output.status.success() && said.contains("1 passed"));
}
