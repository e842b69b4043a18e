//! The binary: it joins the two fronts, which do not know each other.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ottla::cli::run(|engine, start| {
        ottla::tui::run(engine, ottla::tui::Start { topics: start.topics, query: start.query })
    })
}
