//! Lays the user's keys over the table, and refuses those that would hide an action, take a key
//! from a text field, or answer a question unread.

use anyhow::Result;
use crokey::KeyCombination;
use crossterm::event::{KeyCode, KeyModifiers};

use super::spelling::{read, spell};
use super::{Action, Binding, Context as C, SECTIONS, Section, table};
use crate::config::clusters::nearest;
use crate::config::preferences::{Preferences, Remap};

/// The contexts that can be active at once, besides [`C::Anywhere`], while no text is typed.
const WITH_PANES: [&[C]; 6] = [
    &[C::Topics, C::Manage],
    &[C::Unread, C::Detail, C::Records],
    &[C::Insights],
    &[C::Partitions, C::Groups],
    &[C::Schemas],
    &[C::TopicPage, C::Pages, C::Manage],
];
const OF_EVERY_PANE: [C; 4] = [C::BulkSend, C::Offline, C::Panes, C::Lists];
const OTHERS: [&[C]; 9] = [
    &[C::BulkSend, C::Subjects, C::Compose],
    &[C::BulkSend, C::Typing],
    &[C::Checklist, C::Typing],
    &[C::SearchBar],
    &[C::ClusterForm],
    &[C::Confirm, C::Lists],
    &[C::Waiting, C::Lists],
    &[C::Outcome, C::Lists],
    &[C::Help, C::Lists],
];

/// Whether the check for conflicts knows that these can be active at once.
pub fn go_together(contexts: &[C]) -> bool {
    let hold = |own: &[C], shared: &[C]| {
        contexts.iter().all(|it| *it == C::Anywhere || own.contains(it) || shared.contains(it))
    };
    WITH_PANES.iter().any(|own| hold(own, &OF_EVERY_PANE)) || OTHERS.iter().any(|own| hold(own, &[]))
}

fn all(sections: &[Section]) -> impl Iterator<Item = &Binding> + Clone {
    sections.iter().flat_map(|section| &section.bindings)
}

pub fn remapped(preferences: &Preferences) -> Result<Vec<Section>> {
    let mut sections = table::sections();
    for remap in &preferences.keys {
        bind(&mut sections, remap).map_err(|problem| preferences.fault(remap.line, &problem))?;
    }
    // Only now, so that two actions can swap their keys.
    for remap in preferences.keys.iter().rev() {
        check(&sections, &remap.action).map_err(|problem| preferences.fault(remap.line, &problem))?;
    }
    Ok(sections)
}

fn bind(sections: &mut [Section], Remap { action, keys, .. }: &Remap) -> Result<(), String> {
    if !all(sections).any(|binding| binding.name == action) {
        return Err(match nearest(action, all(sections).map(|binding| binding.name)) {
            Some(meant) => format!("unknown action {action}; did you mean {meant}?"),
            None => "unknown action; write ACTION = \"KEY\", with a name from docs/keys.md".into(),
        });
    }
    let keys: Vec<_> = keys.iter().map(|key| read(key)).collect::<Result<_, _>>()?;
    for binding in sections.iter_mut().flat_map(|section| &mut section.bindings) {
        if binding.name == action {
            binding.keys.clone_from(&keys);
        }
    }
    Ok(())
}

fn check(sections: &[Section], name: &str) -> Result<(), String> {
    let rows = all(sections).zip(all(&SECTIONS));
    for (binding, default) in rows.clone().filter(|(binding, _)| binding.name == name) {
        if binding.keys.is_empty() && is_beyond_the_palette(binding) {
            return Err(format!("{name} needs a key, since the palette cannot run it; give it another"));
        }
        for key in &binding.keys {
            let shown = spell(key);
            if !default.keys.contains(key) && is_for_text(key, binding.context) {
                return Err(format!(
                    "{name} works while text is typed, where {shown} is needed; use Ctrl, Alt or an F key"
                ));
            }
            for (other, its_default) in rows.clone().filter(|(other, _)| other.keys.contains(key)) {
                // Where the defaults share a key, one action is meant to stand in for the other.
                if other.name == name || its_default.keys.iter().any(|key| default.keys.contains(key)) {
                    continue;
                }
                let rival = other.name;
                if is_yes(binding) || is_yes(other) {
                    return Err(format!(
                        "{shown} would be both {name} and {rival}, so pressing it twice could confirm a \
                         change unread; give yes a key of its own"
                    ));
                }
                if go_together(&[binding.context, other.context]) && other.action != binding.action {
                    let unbind = format!(", or unbind it with {rival} = []");
                    let unbind = if is_beyond_the_palette(other) { "" } else { &unbind };
                    return Err(format!(
                        "{shown} is both {name} and {rival}; give {rival} another key{unbind}"
                    ));
                }
            }
        }
    }
    Ok(())
}

fn is_yes(binding: &Binding) -> bool {
    (binding.context, binding.action) == (C::Confirm, Action::Enter)
}

fn is_beyond_the_palette(binding: &Binding) -> bool {
    match binding.context {
        C::Anywhere => binding.action != Action::Help,
        C::BulkSend | C::SearchBar | C::ClusterForm | C::Typing | C::Checklist => true,
        context => matches!(context, C::Confirm | C::Waiting | C::Outcome | C::Help),
    }
}

/// Whether a field that can have the focus in `context` has its own use for `key`.
fn is_for_text(key: &KeyCombination, context: C) -> bool {
    let is_beside = |other| go_together(&[context, other]);
    let is_bare = !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
    is_bare
        && match key.codes.first() {
            KeyCode::Enter | KeyCode::Up | KeyCode::Down => is_beside(C::Compose),
            KeyCode::Char(_)
            | KeyCode::Backspace
            | KeyCode::Delete
            | KeyCode::Left
            | KeyCode::Right
            | KeyCode::Home
            | KeyCode::End => {
                [C::Compose, C::Typing, C::SearchBar, C::ClusterForm].into_iter().any(is_beside)
            }
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(keys: &[(&str, &[&str])]) -> Result<Vec<Section>, String> {
        let remap = |((action, keys), line): (&(&str, &[&str]), usize)| Remap {
            action: (*action).into(),
            keys: keys.iter().map(ToString::to_string).collect(),
            line,
        };
        let keys = keys.iter().zip(1..).map(remap).collect();
        remapped(&Preferences { keys, path: "config.toml".into(), ..Preferences::default() })
            .map_err(|error| error.to_string())
    }

    #[track_caller]
    fn refusal(keys: &[(&str, &[&str])]) -> String {
        with(keys).err().expect("a refusal")
    }

    #[test]
    fn the_defaults_pass_their_own_checks() {
        for binding in all(&SECTIONS) {
            assert_eq!(check(&SECTIONS, binding.name), Ok(()));
        }
    }

    #[test]
    fn keys_are_swapped_added_and_taken_away() {
        let sections = with(&[("jump", &["f", "F5"]), ("follow", &["t"]), ("quit", &[])]).unwrap();
        let keys = |name| all(&sections).filter(move |it| it.name == name).map(|it| it.labels().join(" "));
        assert_eq!(
            ["jump", "follow", "quit"].into_iter().flat_map(keys).collect::<Vec<_>>(),
            ["f F5", "f F5", "t", ""]
        );
    }

    #[test]
    fn a_refusal_gives_the_place_and_a_way_out() {
        assert_eq!(
            refusal(&[("quit", &["Q"]), ("serach", &["s"])]),
            "line 2: unknown action serach; did you mean search? (in config.toml)"
        );
        assert!(
            refusal(&[("follow", &["j"])]).contains("j is both follow and down; give down another key, or")
        );
        assert!(refusal(&[("skip", &["F"])]).contains("F is both skip and fold-all"));
        assert!(refusal(&[("cancel", &[])]).contains("cancel needs a key"));
        for (action, key) in [("send", "s"), ("send", "enter"), ("quit-now", "Q"), ("accept", "right")] {
            assert!(refusal(&[(action, &[key])]).contains("while text is typed"), "{action}");
        }
    }

    #[test]
    fn no_key_both_asks_and_answers() {
        for key in ["Enter", "D", "S", "Ctrl-S", "u"] {
            assert!(refusal(&[("yes", &[key])]).contains("give yes a key of its own"), "{key}");
        }
        assert!(refusal(&[("delete-group", &["y"])]).contains("give yes a key of its own"));
        assert!(with(&[("yes", &["Ctrl-W"]), ("delete-group", &["y"])]).is_ok());
    }
}
