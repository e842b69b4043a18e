//! Opens the search bar, runs what is typed there, and keeps history and named queries.

use super::App;
use super::asking::Purpose;
use crate::config::queries::{History, NamedQueries};
use crate::query::{Query, Vocabulary};
use crate::record::Record;
use crate::text;
use crate::time::Point;
use crate::tui::dialogs::{Answer, Dialog, Item, Picker, Prompt};
use crate::tui::keys::{self, Action};
use crate::tui::request::{Keep, Kept, Notice, Request};
use crate::tui::search_bar::SearchBar;

/// The most cells of a name, and of the query shown beside it.
const NAME_CELLS: usize = 30;

/// What outlives one opening of the bar.
#[derive(Default)]
pub struct Searches {
    history: History,
    named: NamedQueries,
    /// What was seen in these topics, kept because a search may leave no record loaded.
    seen: (Vec<String>, Vocabulary),
}

/// A question about named queries.
pub enum Naming {
    Name(String),
    Replace {
        name: String,
        query: String,
    },
    /// One more item follows the queries, and leads to deleting.
    Pick(Vec<String>),
    PickToDelete(Vec<String>),
    Delete(String),
}

impl App {
    pub(super) fn ask_for_query(&mut self) {
        let source = self.stream.source();
        let records = self.stream.window().iter().rev().map(Record::view);
        let mut vocabulary = Vocabulary::of(records, &source.decoder);
        let (topics, earlier) = std::mem::take(&mut self.searches.seen);
        if topics == source.topics {
            vocabulary.absorb(earlier);
        }
        self.searches.seen = (source.topics.clone(), vocabulary.clone());
        let title = format!("Search {}", source.topics.join(", "));
        let history = self.searches.history.queries.clone();
        let bar =
            SearchBar::new(title, source.query.source(), vocabulary, history, self.effects.clock.clone());
        self.dialogs.push((Dialog::Search(Box::new(bar)), Purpose::Nothing));
        // Another Ottla may have added to them.
        self.keep(Keep::Load);
    }

    /// Says whether the bar is on top, and had a use for the action.
    pub(super) fn act_in_search_bar(&mut self, action: Action) -> bool {
        let Some((Dialog::Search(bar), _)) = self.dialogs.last_mut() else { return false };
        match action {
            Action::Back => return false,
            Action::Enter | Action::SearchAsText => {
                if action == Action::SearchAsText {
                    bar.quote();
                }
                if let Some(query) = bar.accept(&self.effects.clock) {
                    self.run_query(query);
                }
            }
            Action::NameQuery => match bar.accept(&self.effects.clock) {
                Some(query) if query.is_empty() => self.effects.hint("Type a query to save"),
                Some(query) => {
                    let prompt = Prompt::new("Save the query as", "", "A name to find it by, in any topic.");
                    self.ask(Dialog::Prompt(prompt), Naming::Name(query.source().into()));
                }
                None => {}
            },
            Action::PickQuery => self.pick_named(false),
            _ => bar.act(action),
        }
        true
    }

    fn run_query(&mut self, query: Query) {
        self.dialogs.clear();
        if !query.is_empty() {
            self.searches.history.remember(query.source());
            self.keep(Keep::Remember(query.source().into()));
        }
        self.refine(Point::End, |source| source.query = query);
    }

    fn keep(&mut self, keep: Keep) {
        self.effects.requests.push(Request::Keep(keep));
    }

    fn ask(&mut self, dialog: Dialog, naming: Naming) {
        self.dialogs.push((dialog, Purpose::Naming(naming)));
    }

    fn pick_named(&mut self, to_delete: bool) {
        let named = &self.searches.named.queries;
        if named.is_empty() {
            return self
                .effects
                .hint(format!("No named queries; {} saves this one", keys::label(Action::NameQuery)));
        }
        let item = |(name, query): (&String, &String)| Item {
            label: name.clone(),
            note: text::truncate(query, NAME_CELLS).into(),
        };
        let mut items: Vec<_> = named.iter().map(item).collect();
        let (title, naming) = if to_delete {
            ("Delete a named query", Naming::PickToDelete(named.keys().cloned().collect()))
        } else {
            items.push(Item { label: "Delete a named query…".into(), note: String::new() });
            ("Named queries", Naming::Pick(named.values().cloned().collect()))
        };
        self.ask(Dialog::Picker(Picker::new(title, items)), naming);
    }

    pub(super) fn take_naming_answer(&mut self, naming: &Naming, answer: Answer) -> Result<(), String> {
        match (naming, answer) {
            (Naming::Name(query), Answer::Text(name)) => {
                let (name, query) = (name.trim().to_owned(), query.clone());
                if !(1..=NAME_CELLS).contains(&text::width(&name)) {
                    return Err(format!("A name has 1 to {NAME_CELLS} characters."));
                }
                match self.searches.named.queries.get(&name).filter(|old| **old != query) {
                    Some(old) => {
                        let question = format!("{name} is now {}. Replace it?", text::truncate(old, 200));
                        self.ask(
                            Dialog::Confirm { title: "Replace the query", question },
                            Naming::Replace { name, query },
                        );
                    }
                    None => self.keep(Keep::Name { name, query }),
                }
            }
            (Naming::Replace { name, query }, Answer::Yes) => {
                self.keep(Keep::Name { name: name.clone(), query: query.clone() });
            }
            (Naming::Pick(queries), Answer::Items(chosen)) => match queries.get(chosen[0]) {
                // Through the bar, which points at an error in a file that was edited by hand.
                Some(query) => {
                    if let Some((Dialog::Search(bar), _)) = self.dialogs.last_mut() {
                        bar.show(query);
                    }
                    self.act_in_search_bar(Action::Enter);
                }
                None => self.pick_named(true),
            },
            (Naming::PickToDelete(names), Answer::Items(chosen)) => {
                let name = names[chosen[0]].clone();
                let question = format!("Delete the query named {name}?");
                self.ask(Dialog::Confirm { title: "Delete the query", question }, Naming::Delete(name));
            }
            (Naming::Delete(name), Answer::Yes) => self.keep(Keep::Forget(name.clone())),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn receive_kept(&mut self, Kept { history, named, notice }: Kept) {
        let searches = &mut self.searches;
        searches.history = history.unwrap_or_else(|| std::mem::take(&mut searches.history));
        searches.named = named.unwrap_or_else(|| std::mem::take(&mut searches.named));
        if let Some((Dialog::Search(bar), _)) = self.dialogs.last_mut() {
            bar.set_history(&searches.history.queries);
            // The bar has room for the file's path.
            if let Some(Notice::Problem(problem)) = notice {
                bar.problem = Some(problem);
                return;
            }
        }
        self.effects.notice = notice.or(self.effects.notice.take());
    }
}
