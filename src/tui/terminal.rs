//! The terminal: taking it over, reading it, painting it, and giving it back however Ottla ends.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::time::Duration;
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
    has_mouse: bool,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        // One write a frame, where standard output alone would make one a kilobyte.
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let terminal = std::mem::ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let screen = Self { terminal, painted: Buffer::default(), has_mouse: false };
        let (report, owner) = (panic::take_hook(), thread::current().id());
        // A panic on another thread is caught there, and reported on the screen.
        panic::set_hook(Box::new(move |panic| {
            if thread::current().id() == owner {
                restore();
                report(panic);
            }
        }));
        enter()?;
        Ok(screen)
    }

    /// Gives the terminal to another program while `work` runs. Nothing may be reading it.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        self.has_mouse = false;
        let outcome = work();
        enter()?;
        execute!(io::stdout(), terminal::Clear(terminal::ClearType::All))?;
        // This blanks the frame that the next is compared with.
        self.terminal.swap_buffers();
        self.forget();
        Ok(outcome)
    }

    /// While the terminal reports clicks, it does not select text.
    pub fn take_mouse(&mut self, is_wanted: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.has_mouse, is_wanted), is_wanted) {
            (false, true) if cfg!(windows) => execute!(io::stdout(), event::EnableMouseCapture),
            (false, true) => execute!(io::stdout(), Print(REPORT_CLICKS)),
            (true, false) => execute!(io::stdout(), DisableMouseCapture),
            _ => Ok(()),
        }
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

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)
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
pub struct Input {
    pub events: mpsc::Receiver<Event>,
    reader: thread::JoinHandle<()>,
}

impl Input {
    /// How soon the reader notices that it is to stop. A key wakes it at once.
    const GLANCE: Duration = Duration::from_millis(150);

    pub fn start() -> Self {
        let (sender, events) = mpsc::channel(256);
        let reader = thread::spawn(move || {
            while !sender.is_closed()
                && let Ok(is_ready) = event::poll(Self::GLANCE)
            {
                if is_ready && !event::read().is_ok_and(|event| sender.blocking_send(event).is_ok()) {
                    break;
                }
            }
        });
        Self { events, reader }
    }

    /// Returns once the terminal is no longer being read.
    pub fn stop(self) {
        drop(self.events);
        _ = self.reader.join();
    }
}

/// Starts listening for the signals that ask a program to end, and resolves at the first.
/// Those that keys send count only `with_keys`.
#[cfg(unix)]
pub fn stop_signal(with_keys: bool) -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let [terminate, interrupt, hangup, quit] =
        [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()]
            .map(signal);
    let (mut terminate, mut interrupt, mut hangup, mut quit) = (terminate?, interrupt?, hangup?, quit?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv(), if with_keys => {}
            _ = hangup.recv() => {}
            _ = quit.recv(), if with_keys => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal(_with_keys: bool) -> io::Result<impl Future<Output = ()>> {
    let mut close = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        close.recv().await;
    })
}
