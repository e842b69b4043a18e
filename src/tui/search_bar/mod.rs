//! The search bar: a query as it is typed, with how it reads, what could come next, and history.

mod view;

use super::keys::Action;
use super::widgets::{Field, Move};
use crate::query::{self, Completions, Query, SyntaxError, Vocabulary};
use crate::time::Clock;

pub struct SearchBar {
    title: String,
    /// The query whose results are on the screen.
    running: String,
    field: Field,
    clock: Clock,
    vocabulary: Vocabulary,
    error: Option<SyntaxError>,
    /// The user tried to use the query, so being unfinished is now a fault.
    was_refused: bool,
    completions: Completions,
    /// The completion that is in the text, while the user steps through them.
    chosen: Option<usize>,
    /// The oldest first.
    history: Vec<String>,
    /// While an earlier query is shown: its place in the history, and what was typed before.
    recalled: Option<(usize, String)>,
    /// Why history or named queries could not be read or written.
    pub problem: Option<String>,
}

impl SearchBar {
    pub fn new(
        title: String,
        running: &str,
        vocabulary: Vocabulary,
        history: Vec<String>,
        clock: Clock,
    ) -> Self {
        let mut bar = Self {
            title,
            running: running.into(),
            field: Field::suggesting(running),
            clock,
            vocabulary,
            error: None,
            was_refused: false,
            completions: Completions::default(),
            chosen: None,
            history,
            recalled: None,
            problem: None,
        };
        bar.review();
        bar
    }

    pub fn text(&self) -> String {
        self.field.text()
    }

    pub fn set_history(&mut self, history: &[String]) {
        if self.recalled.is_none() {
            self.history = history.into();
        }
    }

    /// The query, unless it has an error, which is then pointed at.
    pub fn accept(&mut self, clock: &Clock) -> Option<Query> {
        self.was_refused = true;
        let parsed = Query::parse(self.text().trim_end(), clock);
        self.error = parsed.as_ref().err().cloned();
        parsed.ok()
    }

    /// Makes all that is typed one piece of text to look for.
    pub fn quote(&mut self) {
        let text = self.text();
        if !text.trim().is_empty() {
            self.show(&query::quote(text.trim()));
        }
    }

    /// `edit` says whether it changed the text.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if edit(&mut self.field) {
            (self.recalled, self.problem) = (None, None);
            self.review();
        } else {
            self.suggest();
        }
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::Next | Action::Previous => self.complete(action == Action::Next),
            Action::Move(Move::Up) => self.recall_older(),
            Action::Move(Move::Down) => self.recall_newer(),
            _ => {}
        }
    }

    pub fn show(&mut self, text: &str) {
        self.field = Field::line(text);
        self.review();
    }

    fn review(&mut self) {
        self.check();
        self.suggest();
    }

    fn check(&mut self) {
        self.error = Query::parse(&self.text(), &self.clock).err();
        self.was_refused = false;
    }

    fn suggest(&mut self) {
        self.completions = query::complete(&self.text(), self.field.cursor(), &self.vocabulary);
        self.chosen = None;
    }

    fn complete(&mut self, forwards: bool) {
        let count = self.completions.choices.len();
        let Some(last) = count.checked_sub(1) else { return };
        let chosen = match (self.chosen, forwards) {
            (None, true) => 0,
            (None, false) => last,
            (Some(chosen), _) => (chosen + if forwards { 1 } else { last }) % count,
        };
        self.take(chosen);
        if count == 1 {
            // There is nothing to step through, so the next key can go on from here.
            self.suggest();
        }
    }

    fn take(&mut self, chosen: usize) {
        self.field.replace_to_cursor(self.completions.start, &self.completions.choices[chosen]);
        (self.chosen, self.recalled) = (Some(chosen), None);
        self.check();
    }

    fn recall_older(&mut self) {
        let shown = self.text();
        let end = self.recalled.as_ref().map_or(self.history.len(), |(at, _)| *at);
        if let Some(at) = self.history[..end].iter().rposition(|query| *query != shown) {
            self.recalled = Some((at, self.recalled.take().map_or(shown, |(_, typed)| typed)));
            self.show(&self.history[at].clone());
        }
    }

    fn recall_newer(&mut self) {
        let Some((at, typed)) = self.recalled.take() else { return };
        match self.history[at + 1..].iter().position(|query| *query != typed) {
            Some(skipped) => {
                self.recalled = Some((at + 1 + skipped, typed));
                self.show(&self.history[at + 1 + skipped].clone());
            }
            None => self.show(&typed),
        }
    }
}
