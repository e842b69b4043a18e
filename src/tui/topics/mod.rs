//! The topic list, with a filter. Only the topics in sight are measured, so a cluster with
//! thousands costs no more to show than one with ten, until it is sorted by a measured column.

mod gauge;
mod order;
mod view;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ratatui::layout::Rect;

use self::gauge::Gauge;
use self::order::Order;
pub use self::order::SortBy;
use super::request::{Effects, Job, Reading, Request, Slot, Survey, TopicJob};
use super::widgets::{Field, Filter, ListCursor, Move, fuzzy};
use crate::engine::{Failure, TopicInfo, is_glob, topic_glob};
use crate::record::Partition;

#[derive(Default)]
pub struct TopicList {
    /// By name; `None` until the first listing.
    all: Option<Vec<TopicInfo>>,
    /// Why the last refresh failed.
    failure: Option<Failure>,
    /// The rows, as places in `all`.
    shown: Vec<usize>,
    order: Order,
    cursor: ListCursor,
    filter: Filter,
    shows_internal: bool,
    marked: BTreeSet<Arc<str>>,
    gauges: HashMap<Arc<str>, Gauge>,
    /// The topics being sampled, with their partitions and leaders as the job knows them.
    measured: Vec<TopicInfo>,
}

impl TopicList {
    pub fn is_listed(&self) -> bool {
        self.all.is_some()
    }

    pub fn get(&self, name: &str) -> Option<&TopicInfo> {
        let all = self.all();
        all.binary_search_by(|topic| (*topic.name).cmp(name)).ok().map(|index| &all[index])
    }

    pub fn selected(&self) -> Option<&TopicInfo> {
        self.shown.get(self.cursor.index).map(|&index| &self.all()[index])
    }

    /// What the list would open: the marked topics, or the filter if it is a glob, or the selected one.
    pub fn chosen(&self) -> Vec<String> {
        let filter = self.filter.text();
        match self.selected() {
            _ if !self.marked.is_empty() => self.marked.iter().map(ToString::to_string).collect(),
            Some(_) if is_glob(&filter) => vec![filter.trim().into()],
            selected => selected.iter().map(|topic| topic.name.to_string()).collect(),
        }
    }

    /// The topics that are not internal, and not known to fail.
    pub fn readable(&self) -> impl Iterator<Item = &TopicInfo> {
        self.all().iter().filter(|topic| !topic.is_internal() && topic.failure.is_none())
    }

    pub fn switch_mark(&mut self) {
        if let Some(name) = self.selected().map(|topic| topic.name.clone())
            && !self.marked.remove(&name)
        {
            self.marked.insert(name);
        }
    }

    /// Says whether there were any.
    pub fn clear_marks(&mut self) -> bool {
        !std::mem::take(&mut self.marked).is_empty()
    }

    pub fn set_last_write(&mut self, name: &str, at: i64) {
        if let Some(gauge) = self.gauges.get_mut(name) {
            gauge.last_write = Some(at);
        }
    }

    pub fn rate(&self, name: &str) -> Option<f64> {
        self.gauges.get(name)?.rate()
    }

    /// Whether a partition has a leader, and every leader of its topic answered the last sample.
    pub fn answers(&self, partition: &Partition) -> bool {
        let (Some(topic), Some(gauge)) = (self.get(&partition.topic), self.gauges.get(&partition.topic))
        else {
            return false;
        };
        let mut led = topic.partitions.iter().filter(|info| info.leader.is_some());
        let answered = gauge.reading.filter(|_| gauge.failure.is_none()).map(|reading| reading.answered);
        answered == Some(led.clone().count()) && led.any(|info| info.id == partition.id)
    }

    fn all(&self) -> &[TopicInfo] {
        self.all.as_deref().unwrap_or_default()
    }

    pub fn receive_listing(&mut self, listing: Result<Vec<TopicInfo>, Failure>) {
        self.failure = listing.as_ref().err().cloned();
        if let Ok(topics) = listing {
            let selected = self.selected().map(|topic| topic.name.clone());
            self.marked.retain(|name| topics.binary_search_by(|topic| topic.name.cmp(name)).is_ok());
            self.all = Some(topics);
            self.refilter(selected.as_deref());
        }
    }

    pub fn receive_readings(&mut self, readings: Vec<(Arc<str>, Result<Reading, Failure>)>) {
        for (name, reading) in readings {
            self.gauges.entry(name).or_default().record(reading);
        }
    }

    /// Samples the topics in sight in `area`, and those that are `open` elsewhere.
    pub fn measure(&mut self, area: Rect, open: &[Arc<str>], effects: &mut Effects) {
        let rows = &self.shown[self.cursor.visible(self.shown.len(), self.list_height(area))];
        let in_sight = rows.iter().map(|&index| &self.all()[index]);
        let mut topics: Vec<_> = in_sight.chain(open.iter().filter_map(|name| self.get(name))).collect();
        topics.sort_by_key(|topic| &topic.name);
        topics.dedup_by_key(|topic| topic.name.clone());
        if topics.iter().copied().eq(&self.measured) {
            return;
        }
        self.measured = topics.into_iter().cloned().collect();
        if self.measured.is_empty() {
            effects.stop(Slot::Gauges);
        } else {
            effects.start(Job::Gauge(self.measured.clone()));
        }
    }

    pub fn go(&mut self, movement: Move, area: Rect) {
        let movement = match movement {
            Move::Click(0) if self.filter.is_shown() => return self.filter.is_typing = true,
            Move::Click(row) => Move::Click(row - self.filter.height()),
            other => other,
        };
        self.cursor.apply(movement, self.shown.len(), self.list_height(area));
    }

    /// Whether this row of the pane shows a topic.
    pub fn has_row(&self, row: usize) -> bool {
        row.checked_sub(self.filter.height()).is_some_and(|row| row < self.shown.len())
    }

    /// Puts the cursor on a topic, if it is shown.
    pub fn select(&mut self, name: &str) {
        if let Some(index) = self.shown.iter().position(|&index| *self.all()[index].name == *name) {
            self.cursor = ListCursor { index, above: self.cursor.above.max(index.min(3)) };
        }
    }

    pub fn switch_internal(&mut self) {
        self.shows_internal = !self.shows_internal;
        self.rearrange();
    }

    pub fn sorted_by(&self) -> SortBy {
        self.order.by
    }

    /// The column that the list is sorted by already turns it round.
    pub fn sort(&mut self, by: SortBy, effects: &mut Effects) {
        let order = &mut self.order;
        order.is_reversed = order.by == by && !order.is_reversed;
        if order.by != by {
            (order.by, order.survey, order.failure) = (by, None, None);
            if by.is_measured() {
                effects.start(Job::Admin(TopicJob::Survey { with_times: by == SortBy::LastWrite }));
            } else {
                effects.stop(Slot::Survey);
            }
        }
        self.rearrange();
    }

    pub fn receive_survey(&mut self, survey: Result<Survey, Failure>) {
        self.order.failure = survey.as_ref().err().cloned();
        self.order.survey = survey.ok().or(self.order.survey.take());
        self.rearrange();
    }

    pub fn switch_pin(&mut self, effects: &mut Effects) {
        let Some(topic) = self.selected().map(|topic| topic.name.to_string()) else { return };
        let is_pinned = !self.order.pinned.remove(&topic) && self.order.pinned.insert(topic.clone());
        effects.requests.push(Request::Pin { topic, is_pinned });
        self.rearrange();
    }

    pub fn receive_pins(&mut self, pins: BTreeSet<String>) {
        self.order.pinned.extend(pins);
        self.rearrange();
    }

    /// The cursor stays on its topic.
    fn rearrange(&mut self) {
        self.refilter(self.selected().map(|topic| topic.name.clone()).as_deref());
    }

    /// Whether keys type into the filter.
    pub fn is_filtering(&self) -> bool {
        self.filter.is_typing
    }

    pub fn set_filtering(&mut self, is_filtering: bool) {
        self.filter.is_typing = is_filtering;
    }

    /// `edit` says whether it changed the text.
    pub fn edit_filter(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if edit(&mut self.filter.field) {
            self.cursor = ListCursor::default();
            self.refilter(None);
        }
    }

    pub fn clear_filter(&mut self) {
        self.filter = Filter::default();
        self.rearrange();
    }

    fn refilter(&mut self, keep_selected: Option<&str>) {
        let (all, filter) = (self.all(), self.filter.text());
        // Typing an internal topic's underscore is asking for it.
        let shows_internal = self.shows_internal || filter.starts_with('_');
        let names: Vec<&str> = all.iter().map(|topic| &*topic.name).collect();
        let mut shown = match is_glob(&filter).then(|| topic_glob(filter.trim())) {
            None => fuzzy(&filter, &names),
            Some(Ok(is_wanted)) => (0..all.len()).filter(|&index| is_wanted(&all[index])).collect(),
            Some(Err(_)) => Vec::new(),
        };
        shown.retain(|&index| shows_internal || !all[index].is_internal());
        // Someone typing a name wants its best match first, unless they have asked for an order.
        if filter.trim().is_empty() || is_glob(&filter) || self.order.label().is_some() {
            self.order.sort(&mut shown, all);
        }
        self.cursor.index = self.cursor.index.min(shown.len().saturating_sub(1));
        self.shown = shown;
        if let Some(name) = keep_selected.filter(|name| self.selected().is_none_or(|now| *now.name != **name))
        {
            self.select(name);
        }
    }

    pub fn has_filter_row(&self) -> bool {
        self.filter.is_shown()
    }

    fn list_height(&self, area: Rect) -> usize {
        usize::from(area.height).saturating_sub(self.filter.height())
    }
}
