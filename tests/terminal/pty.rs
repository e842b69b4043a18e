//! The binary in a pseudo-terminal, with an emulator reading what it writes.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{Ottla, stdout_of, wait_for, wait_until};

#[derive(Default)]
pub struct Seen {
    /// In base 64.
    pub clipboard: Vec<u8>,
    pub bytes: usize,
    /// Makes the reader let go of the terminal after its next read.
    hanging_up: bool,
}

impl vt100::Callbacks for Seen {
    fn copy_to_clipboard(&mut self, _: &mut vt100::Screen, _: &[u8], data: &[u8]) {
        self.clipboard = data.into();
    }
}

pub struct Pty {
    pub emulator: Arc<Mutex<vt100::Parser<Seen>>>,
    master: Option<(Box<dyn MasterPty + Send>, Box<dyn Write + Send>)>,
    child: Box<dyn Child + Send + Sync>,
    /// The line settings before the binary started.
    cooked: String,
}

impl Pty {
    pub fn spawn(ottla: &Ottla, arguments: &[&str]) -> Self {
        Self::run(ottla.pty_command(arguments))
    }

    pub fn run(mut command: CommandBuilder) -> Self {
        command.env("OTTLA_THEME", "dark");
        // As under nohup, closing the terminal then sends no signal.
        command.set_controlling_tty(false);
        let pair =
            native_pty_system().openpty(PtySize { rows: 30, cols: 120, ..PtySize::default() }).unwrap();
        let cooked = format!("{:?}", pair.master.get_termios());
        let child = pair.slave.spawn_command(command).unwrap();
        let [rows, columns] = [30, 120].map(|cells| NonZeroU16::new(cells).unwrap());
        let emulator =
            Arc::new(Mutex::new(vt100::Parser::new_with_callbacks(rows, columns, 0, Seen::default())));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), Arc::clone(&emulator));
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let mut emulator = shared.lock();
                emulator.process(&bytes[..count]);
                emulator.callbacks_mut().bytes += count;
                if emulator.callbacks().hanging_up {
                    break;
                }
            }
        });
        let writer = pair.master.take_writer().unwrap();
        Self { emulator, master: Some((pair.master, writer)), child, cooked }
    }

    pub fn keys(&mut self, keys: &str) -> &mut Self {
        self.master.as_mut().unwrap().1.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.master.as_ref().unwrap().0.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self.signal("WINCH")
    }

    pub fn screen(&self) -> String {
        self.emulator.lock().screen().contents()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        wait_until(text, || self.screen().contains(text));
        self
    }

    pub fn reports_clicks(&self) -> bool {
        self.emulator.lock().screen().mouse_protocol_mode() != vt100::MouseProtocolMode::None
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        stdout_of(Command::new("sh").args(["-c", &kill]));
        self
    }

    /// Closes the terminal's side. The key causes the paint that the reader is waiting for.
    pub fn hang_up(&mut self) -> &mut Self {
        self.emulator.lock().callbacks_mut().hanging_up = true;
        self.keys("?").master = None;
        self
    }

    #[track_caller]
    pub fn exits(&mut self) -> &mut Self {
        self.exits_with(0)
    }

    #[track_caller]
    pub fn exits_with(&mut self, code: u32) -> &mut Self {
        assert_eq!(wait_for("the exit", || self.child.try_wait().unwrap()).exit_code(), code);
        self
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn is_restored(&self) {
        wait_until("the terminal to be restored", || {
            let has_mouse = self.reports_clicks();
            let emulator = self.emulator.lock();
            let screen = emulator.screen();
            !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
        });
        assert_eq!(format!("{:?}", self.master.as_ref().unwrap().0.get_termios()), self.cooked);
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if thread::panicking() {
            println!("{}", self.screen());
        }
        if self.is_running() {
            let _ = self.child.kill();
        }
    }
}
