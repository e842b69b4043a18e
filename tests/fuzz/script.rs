//! The steps of an episode, as data that can be saved and played again.

use std::fs;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use serde::{Deserialize, Serialize};

pub const POINTINGS: [MouseEventKind; 8] = [
    MouseEventKind::Down(MouseButton::Left),
    MouseEventKind::ScrollUp,
    MouseEventKind::ScrollDown,
    MouseEventKind::Up(MouseButton::Left),
    MouseEventKind::Drag(MouseButton::Left),
    MouseEventKind::Down(MouseButton::Right),
    MouseEventKind::ScrollLeft,
    MouseEventKind::Moved,
];

#[derive(Serialize, Deserialize)]
pub struct Script {
    pub seed: u64,
    pub read_only: bool,
    pub steps: Vec<Step>,
}

/// A key is one character, or a name such as `ctrl-s`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Press(String),
    Repeat(String),
    Release(String),
    /// A text, so many times over.
    Paste(String, usize),
    /// One of [`POINTINGS`], a column and a row.
    Mouse(usize, u16, u16),
    Resize(u16, u16),
    /// Jobs that are asked for from now on do not start.
    Stall,
    /// Starts one of the stalled jobs, whatever its turn.
    Resume(usize),
    /// Delivers a reply, if one comes within a moment.
    Reply,
    /// The link goes down, or comes back.
    Link(bool),
    /// Ends a stall, and delivers replies for a while or until the screen shows this.
    Await(String),
}

impl Step {
    pub fn event(&self) -> Option<Event> {
        let key = |name: &str, kind| {
            let key = name.parse().map_or_else(
                |_| crokey::parse(name).unwrap().into(),
                |character| KeyEvent::from(KeyCode::Char(character)),
            );
            Event::Key(KeyEvent { kind, ..key })
        };
        Some(match *self {
            Self::Press(ref name) => key(name, KeyEventKind::Press),
            Self::Repeat(ref name) => key(name, KeyEventKind::Repeat),
            Self::Release(ref name) => key(name, KeyEventKind::Release),
            Self::Paste(ref text, times) => Event::Paste(text.repeat(times)),
            Self::Mouse(kind, column, row) => {
                Event::Mouse(MouseEvent { kind: POINTINGS[kind], column, row, modifiers: KeyModifiers::NONE })
            }
            Self::Resize(width, height) => Event::Resize(width, height),
            _ => return None,
        })
    }
}

/// Those for `ground`, which is `demo` or `kafka`.
pub fn routes(ground: &str) -> Vec<String> {
    let text = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/routes.txt")).unwrap();
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    lines.filter(|(only, _)| [ground, "both"].contains(only)).map(|(_, route)| route.trim().into()).collect()
}

pub fn steps(route: &str) -> Vec<Step> {
    let step = |token: regex::Match| match token.as_str() {
        "<stall>" => Step::Stall,
        "<outage>" => Step::Link(false),
        text if text.starts_with('«') => Step::Await(text.trim_matches(['«', '»']).into()),
        key => Step::Press(key.trim_matches(['<', '>']).into()),
    };
    regex::Regex::new("«.*?»|<.*?>|.").unwrap().find_iter(route).map(step).collect()
}
