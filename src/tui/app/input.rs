//! From keys and pastes to actions and text.

use crossterm::event::{Event, KeyEvent, KeyEventKind};
use ratatui::layout::Rect;

use super::{App, Pane};
use crate::engine::Link;
use crate::text;
use crate::tui::dialogs::Dialog;
use crate::tui::keys::{self, Action, Context, Tab};
use crate::tui::widgets::Field;

/// A text field lays all its text out again at every key.
const LONGEST_PASTE: usize = 2_000_000;

impl App {
    pub(super) fn input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.key(keys::without_implied_shift(key));
            }
            Event::Paste(_) if self.is_too_small() => {}
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::Resize(width, height) => self.area = Rect::new(0, 0, width, height),
            _ => {}
        }
    }

    /// The contexts whose keys work now, the one that has first claim first.
    pub fn contexts(&self) -> Vec<Context> {
        let own = self.dialogs.last().map_or_else(|| self.pane_contexts(), |(dialog, _)| dialog.contexts());
        let is_offline = matches!(self.cluster.link, Link::Down(_)) && own.contains(&Context::Panes);
        let is_sending = self.composer.is_running() && self.dialogs.is_empty();
        let contexts = [
            if is_sending { &[Context::BulkSend][..] } else { &[] },
            if is_offline { &[Context::Offline] } else { &[] },
            own,
            &[Context::Anywhere],
        ]
        .concat();
        debug_assert!(keys::go_together(&contexts), "tell keys::remap of {contexts:?}");
        contexts
    }

    pub(super) fn pane_contexts(&self) -> &'static [Context] {
        use Context::{
            Compose, Detail, Groups, Lists, Panes, Partitions, Records, Schemas, Subjects, Topics, Typing,
            Unread,
        };
        match (self.tab, self.focus) {
            _ if self.shows_insights() => &[Context::Insights, Panes, Lists],
            (Tab::Schemas, _) if self.schemas.is_typing() => &[Typing],
            (Tab::Schemas, _) if self.schemas.has_registry() => &[Schemas, Panes, Lists],
            (Tab::Schemas, _) => &[Panes],
            (Tab::TopicPage | Tab::Cluster, _) => self.page_contexts(),
            (Tab::Groups, _) if self.groups.is_typing() => &[Typing],
            (Tab::Groups, _) if self.groups.partition().is_some() => &[Partitions, Groups, Panes, Lists],
            (Tab::Groups, _) | (_, Pane::TopicGroups) => &[Groups, Panes, Lists],
            (_, Pane::Topics) if self.topics.is_filtering() => &[Typing],
            (_, Pane::Topics) => &[Topics, Context::Manage, Panes, Lists],
            (_, Pane::Records) if self.stream.commit().is_some() => &[Unread, Records, Panes, Lists],
            (_, Pane::Detail) if self.stream.commit().is_some() => &[Unread, Detail, Records, Panes, Lists],
            (_, Pane::Records) => &[Records, Panes, Lists],
            (_, Pane::Detail) => &[Detail, Records, Panes, Lists],
            (_, Pane::Compose) if self.schemas.has_registry() => &[Subjects, Compose],
            (_, Pane::Compose) => &[Compose],
        }
    }

    fn key(&mut self, key: KeyEvent) {
        (self.effects.notice, self.last_click) = (None, None);
        match keys::lookup(&self.contexts(), key) {
            Some(binding) if matches!(binding.action, Action::Quit | Action::QuitNow) => {
                self.act(binding.action);
            }
            // No question can be read, so none is answered.
            _ if self.is_too_small() => {}
            Some(binding) => self.act(binding.action),
            None if self.dialogs.is_empty() && (self.tab, self.focus) == (Tab::Topics, Pane::Compose) => {
                self.composer.key(key);
            }
            None => match self.dialogs.last_mut() {
                Some((Dialog::Cluster(form), _)) => form.key(key),
                _ => _ = self.edit(|field| field.key(key)),
            },
        }
    }

    /// Pasted text only ever goes into a field, so it cannot act as keys.
    fn paste(&mut self, pasted: &str) {
        if pasted.len() > LONGEST_PASTE {
            let most = text::size(LONGEST_PASTE as u64);
            self.effects.problem(format!("Not pasted: over {most}. The options take a value from a file"));
        } else if !self.edit(|field| field.paste(pasted)) {
            self.effects.hint("Nothing here takes pasted text");
        }
    }

    /// Says whether anything was there to edit.
    fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) -> bool {
        match (self.dialogs.last_mut(), self.tab, self.focus) {
            (Some((dialog, _)), ..) => dialog.edit(edit),
            (None, Tab::TopicPage | Tab::Cluster, _) => match &mut self.page {
                Some(page) if page.settings.filter.is_typing => page.settings.edit_filter(edit),
                _ => return false,
            },
            (None, Tab::Groups, _) if self.groups.is_typing() => self.groups.edit_filter(edit),
            (None, Tab::Schemas, _) if self.schemas.is_typing() => {
                self.schemas.edit_filter(edit, &mut self.effects);
            }
            (None, Tab::Topics, Pane::Compose) => self.composer.edit(edit),
            (None, Tab::Topics, Pane::Topics) if self.topics.is_filtering() => self.topics.edit_filter(edit),
            _ => return false,
        }
        true
    }
}
