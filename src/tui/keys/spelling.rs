//! How a key is written. Whatever the screen calls a key, `config.toml` can call it too.

use crokey::KeyCombination;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::config::clusters::nearest;

const MODIFIERS: [(&str, KeyModifiers); 3] =
    [("Ctrl", KeyModifiers::CONTROL), ("Alt", KeyModifiers::ALT), ("Shift", KeyModifiers::SHIFT)];

/// Each key that is no character, with its names. The first is the one shown.
const NAMED: [(KeyCode, &[&str]); 15] = [
    (KeyCode::Char(' '), &["Space"]),
    (KeyCode::Enter, &["Enter", "Return"]),
    (KeyCode::Esc, &["Esc", "Escape"]),
    (KeyCode::Tab, &["Tab"]),
    (KeyCode::Backspace, &["Backspace"]),
    (KeyCode::Delete, &["Delete", "Del"]),
    (KeyCode::Insert, &["Insert", "Ins"]),
    (KeyCode::Home, &["Home"]),
    (KeyCode::End, &["End"]),
    (KeyCode::PageUp, &["PgUp", "PageUp"]),
    (KeyCode::PageDown, &["PgDn", "PageDown"]),
    (KeyCode::Up, &["↑", "Up"]),
    (KeyCode::Down, &["↓", "Down"]),
    (KeyCode::Left, &["←", "Left"]),
    (KeyCode::Right, &["→", "Right"]),
];

pub fn spell(key: &KeyCombination) -> String {
    let (code, mut modifiers) = (*key.codes.first(), key.modifiers);
    let name = match code {
        _ if let Some((_, names)) = NAMED.iter().find(|(named, _)| *named == code) => names[0].into(),
        KeyCode::Char(letter) if modifiers.contains(KeyModifiers::CONTROL) => letter.to_uppercase().collect(),
        KeyCode::Char(letter) => {
            modifiers.remove(KeyModifiers::SHIFT);
            letter.into()
        }
        KeyCode::BackTab => "Tab".into(),
        other => other.to_string(),
    };
    let held = MODIFIERS.iter().filter(|(_, modifier)| modifiers.contains(*modifier));
    held.map(|(word, _)| *word).chain([&*name]).collect::<Vec<_>>().join("-")
}

/// The error says what to write instead.
pub fn read(text: &str) -> Result<KeyCombination, String> {
    let (mut rest, mut modifiers) = (text, KeyModifiers::NONE);
    while let Some((word, after)) = rest.split_once(['-', '+'])
        && let Some((_, modifier)) = MODIFIERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))
    {
        (rest, modifiers) = (after, modifiers | *modifier);
    }
    let is_shifted = modifiers.contains(KeyModifiers::SHIFT);
    let code = match code(rest).ok_or_else(|| unknown(text, rest))? {
        KeyCode::Tab if is_shifted => KeyCode::BackTab,
        KeyCode::Char(letter) if modifiers.contains(KeyModifiers::CONTROL) => {
            KeyCode::Char(letter.to_ascii_lowercase())
        }
        KeyCode::Char(letter) if letter.is_uppercase() || is_shifted => {
            modifiers |= KeyModifiers::SHIFT;
            KeyCode::Char(letter.to_uppercase().next().unwrap_or(letter))
        }
        other => other,
    };
    match obstacle(code, modifiers) {
        Some(obstacle) => Err(format!("terminals cannot send {text}: {obstacle}")),
        None => Ok(KeyEvent::new(code, modifiers).into()),
    }
}

fn code(name: &str) -> Option<KeyCode> {
    let named = NAMED.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
    let character = || name.parse().ok().filter(|it: &char| !it.is_control()).map(KeyCode::Char);
    let function = || name.strip_prefix(['f', 'F'])?.parse().ok().filter(|it| (1..=12).contains(it));
    named.map(|(code, _)| *code).or_else(character).or_else(|| function().map(KeyCode::F))
}

fn unknown(text: &str, name: &str) -> String {
    let text = crate::text::escape(text);
    match nearest(name, NAMED.iter().flat_map(|(_, names)| names.iter().copied())) {
        Some(meant) => format!("\"{text}\" is not a key; did you mean {meant}?"),
        None => format!("\"{text}\" is not a key; write one such as x, X, Ctrl-X, Alt-x, F5, Enter or PgDn"),
    }
}

/// Why the key would arrive as another, or not at all.
fn obstacle(code: KeyCode, modifiers: KeyModifiers) -> Option<&'static str> {
    let [control, shift] = [KeyModifiers::CONTROL, KeyModifiers::SHIFT].map(|held| modifiers.contains(held));
    Some(match code {
        KeyCode::Char('i') if control => "it arrives as Tab; choose another letter",
        KeyCode::Char('j' | 'm') if control => "it may arrive as Enter; choose another letter",
        KeyCode::Char('h') if control => "it may arrive as Backspace; choose another letter",
        KeyCode::Char(_) if control && shift => "Shift is lost beside Ctrl; leave it out, or use Alt",
        KeyCode::Char('a'..='z' | ' ') if control => return None,
        KeyCode::Char(_) if control => "of the characters, Ctrl works with a to z and Space; try Alt",
        KeyCode::Char(symbol) if shift && !symbol.is_uppercase() => "write the character that it types",
        KeyCode::Char('[' | 'O') if modifiers.contains(KeyModifiers::ALT) => {
            "it starts the codes of other keys; choose another character"
        }
        KeyCode::Enter | KeyCode::Backspace if control || shift => "it arrives as the bare key; try Alt",
        KeyCode::Esc | KeyCode::Tab if !modifiers.is_empty() => "it arrives as the bare key; choose another",
        KeyCode::BackTab if modifiers != KeyModifiers::SHIFT => "it arrives as Shift-Tab; choose another",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::keys::SECTIONS;

    #[test]
    fn every_default_key_is_read_as_it_is_shown() {
        for key in SECTIONS.iter().flat_map(|section| &section.bindings).flat_map(|binding| &binding.keys) {
            assert_eq!(read(&spell(key)), Ok(*key));
        }
    }

    #[test]
    fn keys_are_read_as_people_write_them() {
        let typed = ["K", "shift-k", "ctrl+s", "ALT-X", "alt--", "+", "f5", "ctrl-up", "shift-tab", "Ö", " "];
        let shown = ["K", "K", "Ctrl-S", "Alt-X", "Alt--", "+", "F5", "Ctrl-↑", "Shift-Tab", "Ö", "Space"];
        assert_eq!(typed.map(|text| spell(&read(text).unwrap())), shown);
    }

    #[test]
    fn what_no_terminal_sends_is_refused() {
        for text in
            ["ctrl-i", "Ctrl-M", "ctrl-[", "ctrl-1", "ctrl-enter", "ctrl-shift-a", "shift-1", "ctrl-tab"]
        {
            assert!(read(text).unwrap_err().starts_with("terminals cannot send"), "{text}");
        }
        for text in ["", "gg", "cmd-k", "ctrl-", "f13", "\n"] {
            assert!(read(text).unwrap_err().contains("is not a key"), "{text}");
        }
        assert!(read("entre").unwrap_err().ends_with("did you mean Enter?"));
    }
}
