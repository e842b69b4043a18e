//! Opening and leaving the topic page and the Cluster tab, and the order of the topic list.

use super::App;
use super::asking::Purpose;
use crate::engine::Source;
use crate::engine::admin::{Setting, with_units};
use crate::time::Point;
use crate::tui::dialogs::{Dialog, Item, Picker};
use crate::tui::keys::{Action, Context, Tab};
use crate::tui::pages::{Page, Selected};
use crate::tui::request::{Slot, TopicNews};
use crate::tui::topics::SortBy;

impl App {
    /// A page is refreshed only while it is in sight.
    pub(super) fn settle_page(&mut self) {
        let is_of_cluster = self.page.as_ref().map(|page| page.topic().is_none());
        match (self.tab, is_of_cluster) {
            (Tab::Cluster, Some(true)) | (Tab::TopicPage, Some(false)) => {}
            (Tab::Cluster, _) => self.page = Some(Page::of_cluster(&mut self.effects)),
            (Tab::TopicPage, _) => self.tab = Tab::Topics,
            (_, Some(_)) => {
                self.page = None;
                self.effects.stop(Slot::Details);
                self.effects.stop(Slot::Broker);
            }
            (_, None) => {}
        }
    }

    /// That of the page, or else the one that is selected in the list.
    pub(super) fn topic_to_manage(&self) -> Option<String> {
        let selected = || self.topics.selected().map(|topic| &*topic.name);
        self.page.as_ref().and_then(Page::topic).or_else(selected).map(Into::into)
    }

    pub(super) fn open_topic_page(&mut self, topic: Option<String>) {
        let Some(topic) = topic else { return self.effects.hint("No topic is selected") };
        self.effects.stop(Slot::Broker);
        (self.tab, self.page) = (Tab::TopicPage, Some(Page::of_topic(&topic, &mut self.effects)));
    }

    pub(super) fn page_contexts(&self) -> &'static [Context] {
        use Context::{Lists, Manage, Pages, Panes, TopicPage, Typing};
        match self.tab {
            _ if self.page.as_ref().is_some_and(|page| page.settings.filter.is_typing) => &[Typing],
            Tab::TopicPage => &[TopicPage, Manage, Pages, Panes, Lists],
            _ => &[Pages, Panes, Lists],
        }
    }

    pub(super) fn act_on_page(&mut self, action: Action) -> bool {
        let body = self.layout().body;
        let Some(page) = &mut self.page else { return false };
        if page.act(action, body, &mut self.effects) {
            return true;
        }
        match page.selected().filter(|_| action == Action::Enter) {
            Some(Selected::Partition(topic, id)) => {
                let (topics, isolation) = (vec![topic.to_owned()], self.stream.source().isolation);
                self.topics.select(topic);
                self.refine(Point::End, |source| {
                    *source =
                        Source { topics, isolation, partitions: Some([id].into()), ..Source::default() };
                });
            }
            Some(Selected::Unwell(topic)) => {
                let topic = topic.to_owned();
                self.open_topic_page(Some(topic));
            }
            Some(Selected::Setting) => {
                let note = |setting| Dialog::Note { title: "Setting", text: in_full(setting) };
                self.dialogs
                    .extend(page.settings.selected().map(|setting| (note(setting), Purpose::Nothing)));
            }
            None => return false,
        }
        true
    }

    pub(super) fn ask_how_to_sort(&mut self) {
        let items = SortBy::ALL.map(|by| Item {
            label: by.name().into(),
            note: if by == self.topics.sorted_by() { "reverse" } else { "" }.into(),
        });
        self.dialogs.push((Dialog::Picker(Picker::new("Sort the topics by", items.into())), Purpose::Sort));
    }

    pub(super) fn receive_topic_news(&mut self, news: TopicNews) {
        match (news, &mut self.page) {
            (TopicNews::Pins(pins), _) => self.topics.receive_pins(pins),
            (TopicNews::Survey(survey), _) => self.topics.receive_survey(survey),
            (TopicNews::Topic(topic), Some(page)) => page.receive_topic(topic),
            (TopicNews::Cluster(cluster), Some(page)) => page.receive_cluster(cluster, &mut self.effects),
            (TopicNews::Broker(settings), Some(page)) => page.settings.receive(settings),
            (TopicNews::Planned(plan), _) => self.receive_topic_plan(plan),
            (TopicNews::Applied(outcome, topics), _) => self.receive_topic_outcome(outcome, topics),
            (TopicNews::Topic(_) | TopicNews::Cluster(_) | TopicNews::Broker(_), None) => {}
        }
    }
}

fn in_full(setting: &Setting) -> String {
    let Setting { name, value, origin, is_sensitive, .. } = setting;
    let missing = if *is_sensitive { "hidden" } else { "none" };
    let value = value.as_ref().map_or(missing.into(), |value| with_units(name, value));
    format!("{name}\n{value}\nSource: {}", origin.name())
}
