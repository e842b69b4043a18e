//! Opens the Insights page over the Topics tab, and follows what is chosen there to its records.

use super::App;
use super::asking::Purpose;
use super::leads::short;
use crate::engine::Source;
use crate::query::Field;
use crate::time::Point;
use crate::tui::dialogs::{Dialog, Prompt};
use crate::tui::insights::Insights;
use crate::tui::keys::{Action, Tab};
use crate::tui::request::Slot;

const FIELD_ADVICE: &str = "A field as in a query: .status, .items[*].sku, key.id, header.source, size.";

impl App {
    pub(super) fn shows_insights(&self) -> bool {
        self.tab == Tab::Topics && self.insights.is_some()
    }

    pub(super) fn open_insights(&mut self) {
        self.turn_to(self.focus);
        self.insights = Some(Insights::open(self.stream.source().clone(), &mut self.effects));
    }

    /// For a topic that was made anew: the figures are of the old one.
    pub(super) fn count_anew(&mut self) {
        if let Some(insights) = &mut self.insights {
            insights.show(self.stream.source().clone(), &mut self.effects);
        }
    }

    /// Takes the page away, and stops its scan.
    pub(super) fn close_insights(&mut self) -> Option<Insights> {
        self.insights.take().inspect(|_| self.effects.stop(Slot::Insights))
    }

    /// Says whether the page is showing, and had a use for the action.
    pub(super) fn act_on_insights(&mut self, action: Action) -> bool {
        let (body, is_showing) = (self.layout().body, self.shows_insights());
        let Some(insights) = self.insights.as_mut().filter(|_| is_showing) else { return false };
        match action {
            _ if insights.act(action, body, &mut self.effects) => {}
            Action::Enter => {
                let test = insights.test(body, &self.effects.clock).map_err(String::from);
                match test.and_then(|test| Ok((self.narrowed(&test)?, test))) {
                    Ok((query, test)) => {
                        self.step_to(
                            Source { query, ..self.stream.source().clone() },
                            Point::End,
                            short(&test),
                        );
                    }
                    Err(reason) => self.effects.hint(reason),
                }
            }
            Action::CountBy => {
                let prompt =
                    Prompt::new("Count the values of", insights.by().map_or("", Field::name), FIELD_ADVICE);
                self.dialogs.push((Dialog::Prompt(prompt), Purpose::CountBy));
            }
            Action::Back => drop(self.close_insights()),
            _ => return false,
        }
        true
    }

    pub(super) fn count_by(&mut self, typed: &str) -> Result<(), String> {
        let field = typed.parse::<Field>().map_err(|error| error.to_string())?;
        if let Some(insights) = &mut self.insights {
            insights.count_by(field, &mut self.effects);
        }
        Ok(())
    }
}
