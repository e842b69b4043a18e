//! The binary: it joins the two fronts, which do not know each other.

use std::process::ExitCode;

use ottla::cli::Opened;
use ottla::tui::{Everywhere, Origin, Start};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ottla::cli::run(|Opened { engine, demo, is_guess, read_only, timeout }, start| {
        let start = Start {
            topics: start.topics,
            query: start.query,
            origin: if is_guess { Origin::Guessed } else { Origin::Named },
            everywhere: Everywhere { read_only, timeout },
            preferences: start.preferences,
        };
        ottla::tui::run(engine, demo, start)
    })
}
