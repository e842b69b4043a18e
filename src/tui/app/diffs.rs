//! Opening a diff: of the two marked records or, with none marked, of a key's history.

use super::App;
use super::asking::Purpose;
use crate::codec::{self, Part};
use crate::tui::dialogs::Dialog;
use crate::tui::diff::Diff;
use crate::tui::keys::{self, Action};

impl App {
    pub(super) fn show_diff(&mut self) {
        let (decoder, clock) = (&self.stream.source().decoder, &self.effects.clock);
        // Any further test would hide some of the key's records.
        let key_test = self.stream.selected().and_then(|record| self.key_test(&record.view()).ok());
        let is_history =
            !self.stream.is_table() && key_test.as_deref() == Some(self.stream.source().query.source());
        let diff = match (&*self.stream.marked(), is_history.then(|| self.stream.up_to_selected())) {
            ([left, right], _) => Diff::pair([left, right], decoder, clock),
            ([], Some((records, is_whole))) => {
                let name = codec::preview(decoder, &records[0].view(), Part::Key, 40);
                Diff::history(&name, &records, is_whole, decoder, clock)
            }
            _ => {
                let (mark, key) = (keys::label(Action::Toggle), keys::label(Action::SameKey));
                return self
                    .effects
                    .hint(format!("Mark two records with {mark}, or open a key's history with {key}"));
            }
        };
        self.dialogs.push((Dialog::Diff(diff), Purpose::Nothing));
    }
}
