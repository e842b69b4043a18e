//! Noticing that the reader of stdout has left, without writing to it.

use std::io;

use crate::engine::Cancel;

/// A quiet topic or a long search writes nothing, and so would never learn that `head` is done.
#[derive(Default)]
pub struct Pipe {
    closed: Cancel,
}

impl Pipe {
    /// Cancels `read` when the pipe closes.
    pub fn watch(read: &Cancel) -> Self {
        let (closed, read) = (Cancel::default(), read.clone());
        let pipe = Self { closed: closed.clone() };
        std::thread::spawn(move || {
            if wait_until_closed().is_ok() {
                closed.cancel();
                read.cancel();
            }
        });
        pipe
    }

    /// Fails as a write would.
    pub fn check(&self) -> io::Result<()> {
        if self.closed.is_cancelled() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }
}

/// Fails at once for what cannot be watched, such as a file.
#[cfg(unix)]
fn wait_until_closed() -> io::Result<()> {
    use std::os::fd::AsFd;

    use tokio::io::Interest;
    use tokio::net::unix::pipe::Receiver;

    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        // A sender would wake at every write, and the checked form would make stdout non-blocking.
        let stdout = Receiver::from_owned_fd_unchecked(io::stdout().as_fd().try_clone_to_owned()?)?;
        stdout.ready(Interest::ERROR).await.map(drop)
    })
}

#[cfg(not(unix))]
fn wait_until_closed() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
