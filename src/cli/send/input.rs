//! Files and stdin, as one value or as lines.
//!
//! A line loses its LF or CRLF, the first one also its byte-order mark, and blank lines are skipped.

use std::io::{self, Read};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use memchr::memmem::Finder;

use crate::engine::Cancel;
use crate::record::Outgoing;
use crate::text;

/// A broker takes no larger request unless its `socket.request.max.bytes` is raised.
const MAX_RECORD_BYTES: usize = 100_000_000;
const CHUNK_BYTES: usize = 256 << 10;

/// What parts a line's key from its value.
#[derive(Clone)]
pub struct Separator(Finder<'static>);

impl FromStr for Separator {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(!text.is_empty(), "a separator cannot be empty");
        Ok(Self(Finder::new(&text.replace("\\t", "\t")).into_owned()))
    }
}

/// `template` with `bytes` as its value, or as its key and value.
pub fn record<'a>(
    template: Outgoing<'a>,
    bytes: &'a [u8],
    separator: Option<&Separator>,
) -> Result<Outgoing<'a>> {
    let Some(Separator(finder)) = separator else { return Ok(Outgoing { value: Some(bytes), ..template }) };
    let at = finder.find(bytes).with_context(|| {
        format!("no \"{}\" between a key and a value", text::escape_bytes(finder.needle()))
    })?;
    Ok(Outgoing { key: Some(&bytes[..at]), value: Some(&bytes[at + finder.needle().len()..]), ..template })
}

/// Input that is read on another thread, so that a silent pipe holds up neither Ctrl-C nor receipts.
struct Chunks(Receiver<io::Result<Vec<u8>>>);

impl Chunks {
    fn start(mut input: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(4);
        std::thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            loop {
                let chunk = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|length| buffer[..length].to_vec()),
                };
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        });
        Self(receiver)
    }

    /// Appends what arrives within a moment, and returns whether more may come.
    fn append_to(&self, bytes: &mut Vec<u8>, cancel: &Cancel) -> Result<bool> {
        ensure!(
            bytes.len() <= MAX_RECORD_BYTES,
            "a record is larger than {}",
            text::size(MAX_RECORD_BYTES as u64)
        );
        let received = self.0.recv_timeout(Duration::from_millis(20));
        // Ctrl-C also ends the program that feeds the pipe, and what that cuts short is no record.
        ensure!(!cancel.is_cancelled(), "interrupted");
        match received {
            Ok(chunk) => bytes.extend_from_slice(&chunk?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
        }
        Ok(true)
    }
}

pub fn whole(input: impl Read + Send + 'static, cancel: &Cancel) -> Result<Vec<u8>> {
    let (chunks, mut bytes) = (Chunks::start(input), Vec::new());
    while chunks.append_to(&mut bytes, cancel)? {}
    Ok(bytes)
}

pub fn only_line(input: impl Read + Send + 'static, cancel: &Cancel) -> Result<Vec<u8>> {
    let (mut lines, mut only) = (Lines::new(input), None);
    let mut keep = |_, line: &[u8]| {
        ensure!(
            only.replace(line.to_vec()).is_none(),
            "stdin has more than one line, so nothing was sent; \
             --input lines sends a record for each, and --input whole sends them as one"
        );
        Ok(())
    };
    while lines.advance(cancel, &mut keep)? {}
    only.context(
        "stdin is empty, so nothing was sent; '' as the VALUE is an empty value, and --tombstone a null one",
    )
}

pub struct Lines {
    chunks: Chunks,
    /// A line whose end has not arrived.
    pending: Vec<u8>,
    /// How many lines have been passed, blank ones included.
    passed: u64,
}

impl Lines {
    pub fn new(input: impl Read + Send + 'static) -> Self {
        Self { chunks: Chunks::start(input), pending: Vec::new(), passed: 0 }
    }

    /// The first line that `visit` has not accepted.
    pub fn next_number(&self) -> u64 {
        self.passed + 1
    }

    /// Visits the lines that arrive within a moment, with their numbers, and returns whether more may come.
    pub fn advance(
        &mut self,
        cancel: &Cancel,
        mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
    ) -> Result<bool> {
        let searched = self.pending.len();
        let is_open = self.chunks.append_to(&mut self.pending, cancel)?;
        if !is_open && !self.pending.is_empty() {
            self.pending.push(b'\n');
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &self.pending[searched..]).map(|at| searched + at) {
            let mut line = &self.pending[start..end];
            if self.passed == 0 {
                line = first_line(line)?;
            }
            if !line.trim_ascii().is_empty() {
                visit(self.next_number(), line.strip_suffix(b"\r").unwrap_or(line))?;
            }
            self.passed += 1;
            start = end + 1;
        }
        self.pending.drain(..start);
        Ok(is_open)
    }
}

fn first_line(line: &[u8]) -> Result<&[u8]> {
    match line {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            bail!("the input is UTF-16; save it as UTF-8, or send its bytes with --input whole")
        }
        _ if line.trim_ascii_end().contains(&b'\r') => {
            bail!("the input's lines end in CR alone; save it with LF, or send its bytes with --input whole")
        }
        [0xef, 0xbb, 0xbf, rest @ ..] => Ok(rest),
        _ => Ok(line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Delivers its bytes a few at a time.
    struct Trickle(io::Cursor<Vec<u8>>, fastrand::Rng);

    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..self.1.usize(1..6)])
        }
    }

    #[test]
    fn lines_are_the_same_however_they_are_saved_and_cut() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let typed: Vec<_> =
                (0..random.usize(..6)).map(|_| random.choice(["a", " é:b ", "", " \t"]).unwrap()).collect();
            let ending = random.choice(["\n", "\r\n"]).unwrap();
            let saved = [
                random.choice(["", "\u{feff}"]).unwrap(),
                &typed.join(ending),
                random.choice(["", ending]).unwrap(),
            ];
            let mut lines = Lines::new(Trickle(io::Cursor::new(saved.concat().into()), random.fork()));
            let mut found = Vec::new();
            let mut keep = |number, line: &[u8]| {
                found.push((number, String::from_utf8(line.into())?));
                Ok(())
            };
            while lines.advance(&Cancel::default(), &mut keep).unwrap() {}
            let expected = (1..).zip(typed).filter(|(_, line)| !line.trim().is_empty());
            assert_eq!(found, expected.map(|(number, line)| (number, line.to_owned())).collect::<Vec<_>>());
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = only_line(io::repeat(b'x'), &Cancel::default()).unwrap_err();
        assert_eq!(error.to_string(), "a record is larger than 100 MB");
    }
}
