//! Running a user's command for its output, away from the terminal and within a time limit.

use std::io::{self, Read};
use std::process::{Command, Output, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

const LARGEST_OUTPUT: u64 = 1 << 20;
const GLANCE: Duration = Duration::from_millis(2);

/// `line`, as the system's shell reads it.
pub fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
}

/// An error's text follows the command's name, as in "the command did not finish in 8s".
pub fn run(mut command: Command, timeout: Duration) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    // In a session of its own it cannot open /dev/tty, and its children end with it.
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    let mut child =
        command.spawn().map_err(|error| io::Error::new(error.kind(), format!("cannot start: {error}")))?;
    let (stdout, stderr) = (collect(child.stdout().take()), collect(child.stderr().take()));
    let started = Instant::now();
    while started.elapsed() < timeout {
        if stdout.is_finished()
            && stderr.is_finished()
            && let Some(status) = child.try_wait()?
        {
            let bytes = |reader: JoinHandle<_>| reader.join().expect("reading a pipe does not panic");
            return Ok(Output { status, stdout: bytes(stdout)?, stderr: bytes(stderr)? });
        }
        thread::sleep(GLANCE);
    }
    _ = child.kill();
    let waited = crate::time::span(timeout.as_millis() as i64);
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("did not finish in {waited}")))
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<io::Result<Vec<u8>>> {
    thread::spawn(move || {
        let too_large = || io::Error::other(format!("printed over {} MiB", LARGEST_OUTPUT >> 20));
        crate::limited::read(pipe.expect("it was piped"), LARGEST_OUTPUT)?.ok_or_else(too_large)
    })
}
