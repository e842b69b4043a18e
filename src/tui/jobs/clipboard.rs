//! Copies through the terminal (OSC 52, which works over SSH) and through the desktop, if there is
//! one. Neither says whether the other worked, so both are always used.

use std::sync::mpsc;
use std::{io, thread};

use crossterm::clipboard::CopyToClipboard;

#[derive(Default)]
pub struct Clipboard {
    desktop: Option<mpsc::Sender<String>>,
}

impl Clipboard {
    pub fn copy(&mut self, text: String) -> io::Result<()> {
        crossterm::execute!(io::stdout(), CopyToClipboard::to_clipboard_from(&text))?;
        let _ = self.desktop.get_or_insert_with(serve_desktop).send(text);
        Ok(())
    }
}

/// The thread lives on, because on Linux what was copied vanishes with its owner.
fn serve_desktop() -> mpsc::Sender<String> {
    let (sender, texts) = mpsc::channel::<String>();
    thread::spawn(move || {
        if let Ok(mut clipboard) = arboard::Clipboard::new() {
            for text in texts {
                let _ = clipboard.set_text(text);
            }
        }
    });
    sender
}
