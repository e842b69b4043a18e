//! The topic page and the Cluster tab. Both are tables about one subject, beside its settings.

mod cluster;
mod partitions;
pub mod reviews;
mod settings;

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

pub use self::settings::Settings;
use super::keys::Action;
use super::request::{Effects, Job, TopicJob};
use super::widgets::{Canvas, ListCursor, Move, area_of, beside, inside, part_at, stacked};
use crate::engine::admin::{ClusterDetails, TopicDetails};
use crate::engine::{Failure, FailureKind};

/// From this width the settings stand beside the tables, and not under them.
const SIDE_BY_SIDE: u16 = 130;

/// The last good answer, which outlives a failure to refresh it.
pub struct Watched<T> {
    value: Option<T>,
    failure: Option<Failure>,
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self { value: None, failure: None }
    }
}

impl<T> Watched<T> {
    fn receive(&mut self, answer: Result<T, Failure>) {
        match answer {
            Ok(value) => (self.value, self.failure) = (Some(value), None),
            Err(failure) => self.failure = Some(failure),
        }
    }

    /// Draws the title, and then gives the value or says why there is none.
    fn head(&self, canvas: &mut Canvas, name: &str, mut details: Vec<Span>) -> Option<&T> {
        let theme = canvas.theme;
        match (&self.value, &self.failure) {
            (Some(_), _) if !canvas.online => details.insert(0, Span::styled("! stale", theme.warning)),
            (None, failure) if failure.is_none() || !canvas.online => canvas.loading("Loading…"),
            (None, Some(failure)) if failure.kind == FailureKind::Unsupported => {
                canvas.message("Not available", theme.text, &failure.message);
            }
            (None, Some(failure)) => {
                canvas.message(&format!("✗ {failure}"), theme.bad, "Ottla keeps trying.");
            }
            (Some(_), Some(failure)) => {
                details.insert(0, Span::styled("! stale", theme.warning));
                details.insert(
                    1,
                    Span::styled(crate::text::escape(&failure.message).into_owned(), theme.warning),
                );
            }
            (_, None) => {}
        }
        canvas.title(name, details);
        self.value.as_ref()
    }
}

enum Subject {
    Topic(String, Watched<TopicDetails>),
    Cluster(Box<Watched<ClusterDetails>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The partitions, or the brokers.
    Main,
    /// The cluster's offline and under-replicated partitions.
    Unwell,
    Settings,
}

/// What the cursor is on.
pub enum Selected<'a> {
    Partition(&'a str, i32),
    Unwell(&'a str),
    Setting,
}

pub struct Page {
    subject: Subject,
    pub settings: Settings,
    focus: Part,
    zoomed: bool,
    main: ListCursor,
    unwell: ListCursor,
    /// The broker whose settings are shown.
    broker: Option<i32>,
    /// By broker. Counting them visits every partition, which is too much for each frame.
    loads: Vec<(usize, usize)>,
}

impl Page {
    pub fn of_topic(name: &str, effects: &mut Effects) -> Self {
        effects.start(Job::Admin(TopicJob::WatchTopic(name.into())));
        Self::new(Subject::Topic(name.into(), Watched::default()))
    }

    pub fn of_cluster(effects: &mut Effects) -> Self {
        effects.start(Job::Admin(TopicJob::WatchCluster));
        Self::new(Subject::Cluster(Box::default()))
    }

    fn new(subject: Subject) -> Self {
        let (settings, main, unwell) = Default::default();
        Self {
            subject,
            settings,
            focus: Part::Main,
            zoomed: false,
            main,
            unwell,
            broker: None,
            loads: Vec::new(),
        }
    }

    pub fn topic(&self) -> Option<&str> {
        match &self.subject {
            Subject::Topic(name, _) => Some(name),
            Subject::Cluster(_) => None,
        }
    }

    fn cluster(&self) -> Option<&ClusterDetails> {
        match &self.subject {
            Subject::Topic(..) => None,
            Subject::Cluster(cluster) => cluster.value.as_ref(),
        }
    }

    pub fn selected(&self) -> Option<Selected<'_>> {
        match (self.focus, &self.subject) {
            (Part::Settings, _) => Some(Selected::Setting),
            (Part::Unwell, _) => {
                let unwell = cluster::unwell(self.cluster()?).nth(self.unwell.index)?;
                Some(Selected::Unwell(&unwell.partition.topic))
            }
            (Part::Main, Subject::Topic(name, topic)) => Some(Selected::Partition(
                name,
                topic.value.as_ref()?.partitions.get(self.main.index)?.info.id,
            )),
            (Part::Main, Subject::Cluster(_)) => None,
        }
    }

    /// Says whether they had the focus already.
    pub fn turn_to_settings(&mut self) -> bool {
        std::mem::replace(&mut self.focus, Part::Settings) == Part::Settings
    }

    pub fn receive_topic(&mut self, answer: Result<TopicDetails, Failure>) {
        let Subject::Topic(_, topic) = &mut self.subject else { return };
        self.settings
            .receive(answer.as_ref().map_err(Failure::clone).and_then(|topic| topic.settings.clone()));
        topic.receive(answer);
        self.main.index = self.main.index.min(self.rows(Part::Main).saturating_sub(1));
    }

    /// The cursor stays on its broker as others come and go.
    pub fn receive_cluster(&mut self, answer: Result<ClusterDetails, Failure>, effects: &mut Effects) {
        let Subject::Cluster(cluster) = &mut self.subject else { return };
        if let (Err(failure), None) = (&answer, self.broker) {
            self.settings.receive(Err(failure.clone()));
        }
        if let Ok(details) = &answer {
            self.loads = details.brokers.iter().map(|broker| details.load(broker.id)).collect();
        }
        cluster.receive(answer);
        let mut brokers = cluster.value.iter().flat_map(|cluster| &cluster.brokers);
        self.main.index = brokers.position(|broker| Some(broker.id) == self.broker).unwrap_or(0);
        self.unwell.index = self.unwell.index.min(self.rows(Part::Unwell).saturating_sub(1));
        self.watch_broker(effects);
    }

    fn watch_broker(&mut self, effects: &mut Effects) {
        let selected = self.cluster().and_then(|cluster| cluster.brokers.get(self.main.index));
        if let Some(id) = selected.map(|broker| broker.id).filter(|id| Some(*id) != self.broker) {
            self.broker = Some(id);
            self.settings.forget();
            effects.start(Job::Admin(TopicJob::WatchBroker(id)));
        }
    }

    fn rows(&self, part: Part) -> usize {
        match (&self.subject, part) {
            (Subject::Topic(_, topic), _) => topic.value.as_ref().map_or(0, |topic| topic.partitions.len()),
            (_, Part::Unwell) => self.cluster().map_or(0, |cluster| cluster::unwell(cluster).count()),
            _ => self.cluster().map_or(0, |cluster| cluster.brokers.len()),
        }
    }

    fn parts(&self) -> &'static [Part] {
        match self.subject {
            Subject::Topic(..) => &[Part::Main, Part::Settings],
            Subject::Cluster(_) => &[Part::Main, Part::Unwell, Part::Settings],
        }
    }

    /// The inside of each part's frame. A table is as tall as its rows, up to an even share.
    fn areas(&self, body: Rect) -> Vec<(Part, Rect)> {
        if self.zoomed || body.height < 14 {
            return vec![(self.focus, inside(body))];
        }
        let (mut column, mut rest, mut areas) = (self.parts(), body, Vec::new());
        if body.width >= SIDE_BY_SIDE {
            let side;
            (rest, side) = beside(body, body.width / 2);
            areas.push((Part::Settings, inside(side)));
            column = &column[..column.len() - 1];
        }
        for (index, &part) in column.iter().enumerate() {
            let share = usize::from(body.height) / column.len();
            let is_last = index + 1 == column.len();
            let height = if is_last { rest.height } else { (self.rows(part) + 3).min(share) as u16 };
            let frame;
            (frame, rest) = stacked(rest, height);
            areas.push((part, inside(frame)));
        }
        areas
    }

    /// Says whether it had a use for the action.
    pub fn act(&mut self, action: Action, body: Rect, effects: &mut Effects) -> bool {
        let parts = self.parts();
        let place = parts.iter().position(|part| *part == self.focus).unwrap_or(0);
        match action {
            Action::Move(movement) => self.go(self.focus, movement, body, effects),
            Action::Next => self.focus = parts[(place + 1) % parts.len()],
            Action::Previous => self.focus = parts[(place + parts.len() - 1) % parts.len()],
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Find => (self.focus, self.settings.filter.is_typing) = (Part::Settings, true),
            Action::Enter if self.settings.filter.is_typing => self.settings.filter.is_typing = false,
            Action::Back if self.settings.clear_filter() => {}
            Action::Back if self.zoomed => self.zoomed = false,
            _ => return false,
        }
        true
    }

    fn go(&mut self, part: Part, movement: Move, body: Rect, effects: &mut Effects) {
        let (height, rows) = (usize::from(area_of(&self.areas(body), part).height), self.rows(part));
        let cursor = match part {
            Part::Settings => return self.settings.go(movement, height),
            Part::Main => &mut self.main,
            Part::Unwell => &mut self.unwell,
        };
        // The first row is the headings.
        match movement {
            Move::Click(0) => {}
            Move::Click(row) => cursor.apply(Move::Click(row - 1), rows, height.saturating_sub(1)),
            other => cursor.apply(other, rows, height.saturating_sub(1)),
        }
        self.watch_broker(effects);
    }

    /// A click, or the wheel. Says whether the pointer is on a row.
    pub fn point(&mut self, at: Position, scroll: Option<isize>, body: Rect, effects: &mut Effects) -> bool {
        let Some((part, area)) = part_at(&self.areas(body), at) else { return false };
        let row = usize::from(at.y - area.y);
        let is_on_row = match part {
            Part::Settings => self.settings.has_row(row, area.height.into()),
            _ => (1..=self.rows(part)).contains(&row),
        };
        self.focus = part;
        self.settings.filter.is_typing &= part == Part::Settings;
        self.go(part, scroll.map_or(Move::Click(row), Move::Scroll), body, effects);
        is_on_row
    }

    pub fn draw(&self, body: &mut Canvas) {
        body.panes(self.areas(body.area), self.focus, |part, canvas| match (part, &self.subject) {
            (Part::Settings, _) => self.settings.draw(canvas, self.broker),
            (_, Subject::Topic(name, topic)) => partitions::draw(canvas, name, topic, self.main),
            (Part::Main, Subject::Cluster(cluster)) => {
                cluster::draw_brokers(canvas, cluster, &self.loads, self.main);
            }
            (Part::Unwell, Subject::Cluster(cluster)) => {
                cluster::draw_unwell(canvas, cluster, self.unwell);
            }
        });
    }
}
