//! Carries actions out. The dialog on top or the focused pane has the first chance at one; what it
//! has no use for means the same everywhere.

use ratatui::layout::Rect;

use super::clusters::Listing;
use super::{App, Pane};
use crate::codec::Part;
use crate::engine::{Isolation, Source};
use crate::query::Query;
use crate::record::Record;
use crate::text;
use crate::time::Point;
use crate::tui::keys::{Action, Tab};
use crate::tui::request::Request;
use crate::tui::widgets::Move;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        if action == Action::QuitNow {
            return self.quit_now();
        }
        if !self.dialogs.is_empty() {
            return self.act_in_dialog(action);
        }
        if self.act_on_insights(action) {
            return;
        }
        let layout = self.layout();
        let area = layout.area(self.focus);
        let taken = match (self.tab, self.focus) {
            _ if self.shows_insights() => false,
            (Tab::Groups, _) if action == Action::Enter && self.groups.partition().is_some() => {
                return self.show_unread();
            }
            (Tab::Groups, _) => self.groups.act(action, layout.body),
            (Tab::TopicPage | Tab::Cluster, _) => self.act_on_page(action),
            (Tab::Schemas, _) => self.schemas.act(action, layout.body, &mut self.effects),
            (_, Pane::Topics) => self.act_on_topics(action),
            (_, Pane::TopicGroups) => self.act_on_topic_groups(action),
            (_, Pane::Records) => self.act_on_records(action),
            (_, Pane::Detail) => self.act_on_detail(action, area),
            (_, Pane::Compose) => self.act_on_form(action),
        };
        if !taken {
            self.act_anywhere(action, area);
        }
    }

    pub(super) fn go(&mut self, pane: Pane, movement: Move, area: Rect) {
        match pane {
            Pane::Topics => self.topics.go(movement, area),
            Pane::TopicGroups => self.topic_groups.apply(movement, area),
            Pane::Records => self.stream.go(movement, area, &mut self.effects),
            Pane::Detail => _ = self.detail.act(Action::Move(movement), area, &mut self.effects),
            Pane::Compose => {}
        }
    }

    pub(super) fn turn_to(&mut self, pane: Pane) {
        self.close_insights();
        self.topics.set_filtering(false);
        self.zoomed &= pane == self.focus;
        self.composing = pane == Pane::Compose || self.composing && pane != Pane::Detail;
        (self.tab, self.focus) = (Tab::Topics, pane);
    }

    /// Reads the open topics anew, with something about the reading changed.
    pub(super) fn refine(&mut self, at: Point, change: impl FnOnce(&mut Source)) {
        let mut source = self.stream.source().clone();
        change(&mut source);
        let insights = self.insights.take();
        self.stream.open(source, at, &mut self.effects);
        self.turn_to(Pane::Records);
        if let Some(insights) = insights {
            self.insights.insert(insights).show(self.stream.source().clone(), &mut self.effects);
        }
    }

    fn act_on_topics(&mut self, action: Action) -> bool {
        match action {
            Action::Enter if !self.topics.chosen().is_empty() => {
                self.preview();
                match self.pending_query.take() {
                    Some(query) => self.refine(Point::End, |source| source.query = query),
                    None => self.turn_to(Pane::Records),
                }
            }
            Action::Find => self.topics.set_filtering(true),
            Action::Back if self.topics.has_filter_row() => self.topics.clear_filter(),
            Action::Back if self.topics.clear_marks() => {}
            Action::Toggle => self.topics.switch_mark(),
            Action::SortTopics => self.ask_how_to_sort(),
            Action::PinTopic => self.topics.switch_pin(&mut self.effects),
            Action::DescribeTopic => self.open_topic_page(self.topic_to_manage()),
            Action::ShowInternal => self.topics.switch_internal(),
            _ => return false,
        }
        true
    }

    fn act_on_topic_groups(&mut self, action: Action) -> bool {
        match (action, self.topic_groups.selected()) {
            (Action::Enter | Action::Right, Some(group)) => self.groups.open(group),
            (Action::Find, _) => _ = self.groups.act(action, self.layout().body),
            _ => return false,
        }
        self.tab = Tab::Groups;
        true
    }

    fn act_on_records(&mut self, action: Action) -> bool {
        match action {
            Action::Enter | Action::Right if self.stream.selected().is_some() => {
                self.turn_to(Pane::Detail);
                self.zoomed = action == Action::Enter;
            }
            Action::Left => self.turn_to(Pane::Topics),
            Action::Toggle => self.stream.switch_mark(&mut self.effects),
            Action::Back if self.stream.is_branch() && self.step_back() => {}
            Action::Back if self.stream.cancel(&mut self.effects) => {}
            Action::Back if !self.zoomed && self.stream.clear_marks() => {}
            Action::Back if self.stream.is_search() && !self.zoomed => {
                self.refine(Point::End, |source| source.query = Query::default());
            }
            Action::Back if self.stream.is_table() && !self.zoomed => {
                self.stream.switch_table(&mut self.effects);
            }
            Action::Back if !self.zoomed && self.step_back() => {}
            _ => return false,
        }
        true
    }

    fn act_on_detail(&mut self, action: Action, area: Rect) -> bool {
        match action {
            Action::Enter if self.zoomed => self.turn_to(Pane::Records),
            Action::Enter => self.zoomed = true,
            Action::Back if self.detail.forget_find() => {}
            Action::Find => self.ask_what_to_find(),
            Action::OlderRecord | Action::NewerRecord => {
                let movement = if action == Action::OlderRecord { Move::Up } else { Move::Down };
                // The list may be out of sight, and the body is never smaller than it.
                self.go(Pane::Records, movement, self.layout().body);
            }
            Action::Follow => {
                self.turn_to(Pane::Records);
                self.stream.follow(&mut self.effects);
            }
            _ => return self.detail.act(action, area, &mut self.effects),
        }
        true
    }

    fn act_anywhere(&mut self, action: Action, area: Rect) {
        let needs_topic = matches!(
            action,
            Action::Search
                | Action::Jump
                | Action::Follow
                | Action::ChoosePartitions
                | Action::SwitchIsolation
                | Action::Reload
                | Action::Replay
                | Action::Export
                | Action::Insights
        );
        match action {
            _ if needs_topic && !self.stream.is_open() => self.effects.hint("No topic is open"),
            Action::Move(movement) => self.go(self.focus, movement, area),
            Action::Back => self.back(),
            Action::Next => self.cycle(1),
            Action::Previous => self.cycle(-1),
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::ShowTab(tab) => self.show_tab(tab),
            Action::Palette => self.open_palette(),
            Action::Help => self.open_help(),
            Action::SwitchZone => self.switch_zone(),
            Action::SwitchMouse => self.switch_mouse(),
            Action::Quit if self.composer.is_sending() || self.clusters.sends_elsewhere > 0 => {
                self.ask_whether_to_quit();
            }
            Action::Quit => self.has_quit = true,
            Action::SwitchCluster => self.list_clusters(Listing::Pick),
            Action::AddCluster => self.list_clusters(Listing::Add),
            Action::Diagnose => self.diagnose(),
            Action::Search => self.ask_for_query(),
            Action::Insights => self.open_insights(),
            Action::Jump => self.ask_where_to_jump(),
            Action::ChoosePartitions => self.ask_which_partitions(),
            Action::Latest => {
                self.turn_to(Pane::Records);
                self.stream.switch_table(&mut self.effects);
            }
            Action::Diff => self.show_diff(),
            Action::Replay | Action::Export if self.stream.is_table() && self.stream.marked().is_empty() => {
                self.effects.hint("Mark some rows first; ottla latest --file exports a whole table");
            }
            Action::Follow if self.stream.is_table() => self.effects.hint("The table is always live"),
            Action::Replay => self.ask_where_to_replay(),
            Action::Export => self.ask_how_to_export(),
            Action::Save => self.ask_where_to_save(),
            Action::Follow if self.stream.is_following() => self.stream.pause(),
            Action::Follow => self.stream.follow(&mut self.effects),
            Action::Reload => self.refine(Point::End, |_| {}),
            Action::SwitchIsolation => self.refine(Point::End, |source| {
                let was_committed = source.isolation == Isolation::Committed;
                source.isolation = if was_committed { Isolation::Uncommitted } else { Isolation::Committed };
            }),
            Action::SameKey | Action::Trace | Action::Around | Action::Filter | Action::Column => {
                self.follow_lead(action);
            }
            Action::RemoveColumn => self.stream.remove_last_column(&mut self.effects),
            Action::Reset | Action::Skip | Action::Undo | Action::DeleteGroup => self.edit_group(action),
            Action::CreateTopic
            | Action::CreateLike
            | Action::EditSetting
            | Action::UnsetSetting
            | Action::GrowTopic
            | Action::TruncateTopic
            | Action::DeleteTopic => self.manage(action),
            Action::Hex => self.detail.switch_hex(),
            Action::CopyValue => self.copy(Part::Value),
            Action::CopyKey => self.copy(Part::Key),
            Action::CopyDecoded => self.copy_decoded(),
            Action::ChooseFormat => self.ask_which_format(),
            Action::ShowSchema => self.show_schema(),
            Action::ChooseSubject => self.ask_which_subject(),
            Action::EditRecord => self.edit_record(),
            Action::StopSending => self.composer.stop(),
            Action::Compose => {
                self.composer.open(self.topic_at_hand().as_deref().unwrap_or_default());
                self.composer.ask_again();
                self.turn_to(Pane::Compose);
            }
            _ => {}
        }
    }

    fn back(&mut self) {
        match (self.tab, self.focus) {
            (Tab::TopicPage | Tab::Groups | Tab::Cluster | Tab::Schemas, _) => self.tab = Tab::Topics,
            (_, Pane::Detail | Pane::Compose) => {
                self.turn_to(if self.stream.is_open() { Pane::Records } else { Pane::Topics });
                self.composing = false;
            }
            _ if self.stream.cancel(&mut self.effects) => {}
            _ if self.zoomed => self.zoomed = false,
            _ => self.turn_to(Pane::Topics),
        }
    }

    fn cycle(&mut self, step: isize) {
        let order = [Pane::Topics, Pane::Records, self.lower_pane(), Pane::TopicGroups];
        let index = order.iter().position(|pane| *pane == self.focus).unwrap_or(0) as isize;
        if self.stream.is_open() {
            self.turn_to(order[(index + step).rem_euclid(order.len() as isize) as usize]);
        }
    }

    /// Copies the record's own bytes; as hex only where a clipboard cannot hold them.
    fn copy(&mut self, part: Part) {
        let name = part.name();
        let Some(record) = self.stream.selected().map(Record::view) else {
            return self.effects.hint("No record is selected");
        };
        let Some(bytes) = part.of(&record) else {
            return self.effects.hint(format!("The {name} is null, so nothing was copied"));
        };
        let (copied, form) = match str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => (text.to_owned(), ""),
            _ => (text::hex(bytes), ", as hex"),
        };
        let size = text::size(bytes.len() as u64);
        self.effects.done(format!("Copied the {name} of {} ({size}{form})", record.position()));
        self.effects.requests.push(Request::Copy(copied));
    }
}
