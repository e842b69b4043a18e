//! The binary: it joins the two fronts, which do not know each other.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ottla::cli::run(|_, _| anyhow::bail!("the explorer is not built yet"))
}
