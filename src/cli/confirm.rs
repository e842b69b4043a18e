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
    ask(context, &format!("{question} [y/N]"), |answer| matches!(&*answer.to_lowercase(), "y" | "yes"))
}

/// As [`confirm`], for a change that destroys data: at the terminal, only `name` typed out agrees.
pub fn confirm_by_name(context: &Context, question: &str, name: &str) -> Result<()> {
    ask(context, &format!("{question} Type {name} to go ahead:"), |answer| answer == name)
}

/// Whether there is anybody to ask.
pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn ask(context: &Context, prompt: &str, agrees: impl Fn(&str) -> bool) -> Result<()> {
    if context.yes {
        return Ok(());
    }
    ensure!(
        has_terminal(),
        "nothing was changed: with no terminal to ask on, give --yes to go ahead or --dry-run to only look"
    );
    write!(io::stderr(), "{} ", text::escape(prompt))?;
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
    ensure!(answer.is_some_and(|answer| agrees(answer.trim())), "nothing was changed");
    Ok(())
}
