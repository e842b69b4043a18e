//! The terminal: taking it over, reading it, painting it, and giving it back however Ottla ends.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::{panic, thread};

use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, Event};
use crossterm::style::Print;
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use tokio::sync::mpsc;

/// Presses and the wheel only. crossterm's own command also asks for every movement of the pointer.
const REPORT_CLICKS: &str = "\x1b[?1000h\x1b[?1006h";

/// Holds the terminal until it is dropped.
pub struct Screen {
    /// Never dropped: its own drop prints a complaint, and panics, if the terminal is gone.
    terminal: std::mem::ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    painted: Buffer,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        // One write a frame, where standard output alone would make one a kilobyte.
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let terminal = std::mem::ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let screen = Self { terminal, painted: Buffer::default() };
        let (report, owner) = (panic::take_hook(), thread::current().id());
        // A panic on another thread is caught there, and reported on the screen.
        panic::set_hook(Box::new(move |panic| {
            if thread::current().id() == owner {
                restore();
                report(panic);
            }
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        if cfg!(windows) {
            execute!(io::stdout(), event::EnableMouseCapture)?;
        } else {
            execute!(io::stdout(), Print(REPORT_CLICKS))?;
        }
        Ok(screen)
    }

    /// Writes nothing at all if the frame is the one on screen.
    pub fn paint(&mut self, frame: Buffer) -> io::Result<()> {
        if frame == self.painted {
            return Ok(());
        }
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(|target| {
            // After a resize that is not yet reported, the sizes differ; its event brings a new frame.
            for position in frame.area.intersection(target.area()).positions() {
                target.buffer_mut()[position] = frame[position].clone();
            }
        })?;
        self.painted = frame;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next paint happen, since a terminal that was resized may have lost what it showed.
    pub fn forget(&mut self) {
        self.painted = Buffer::default();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // A panic's hook has restored it already, and doing so twice moves the cursor over the report.
        if !thread::panicking() {
            restore();
        }
    }
}

fn restore() {
    let _ = execute!(
        io::stdout(),
        EndSynchronizedUpdate,
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

/// False after a hang-up too, which crossterm's reader never reports.
pub fn is_present() -> bool {
    io::stdout().is_terminal()
}

/// Reads keys, clicks, pastes and resizes on a thread.
pub fn input() -> mpsc::Receiver<Event> {
    let (sender, events) = mpsc::channel(256);
    thread::spawn(move || while event::read().is_ok_and(|event| sender.blocking_send(event).is_ok()) {});
    events
}

/// Starts listening for the signals that ask a program to end, and resolves at the first.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let [terminate, interrupt, hangup, quit] =
        [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()]
            .map(signal);
    let (mut terminate, mut interrupt, mut hangup, mut quit) = (terminate?, interrupt?, hangup?, quit?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
            _ = quit.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut close = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        close.recv().await;
    })
}
