//! Asking before a change that destroys data or moves offsets.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Context;
use super::console::notice;
use crate::text;

const GLANCE: Duration = Duration::from_millis(50);

/// Returns once the user has agreed, by `--yes` or at the terminal. The caller has shown what will
/// happen, and does not come here on a dry run.
pub fn confirm(context: &Context, question: &str) -> Result<()> {
    if context.yes {
        return Ok(());
    }
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "nothing was changed: with no terminal to ask on, give --yes to go ahead or --dry-run to only look"
    );
    write!(io::stderr(), "{} [y/N] ", text::escape(question))?;
    // Ctrl-C does not interrupt a read, so the read gets a thread that can be left behind.
    let (reply, replies) = mpsc::channel();
    std::thread::spawn(move || reply.send(io::stdin().lines().next()));
    let answer = loop {
        match replies.recv_timeout(GLANCE) {
            Err(_) if !context.cancel.is_cancelled() => {}
            answer => break answer.ok().flatten().transpose()?,
        }
    };
    if answer.is_none() {
        notice("");
    }
    let agrees = |answer: String| matches!(&*answer.trim().to_lowercase(), "y" | "yes");
    ensure!(answer.is_some_and(agrees), "nothing was changed");
    Ok(())
}
