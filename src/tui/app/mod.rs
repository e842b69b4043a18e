//! The explorer's whole state, and what ties its panes together.
//!
//! `input` and `mouse` turn events into actions; `actions` carries those out; `asking` opens
//! dialogs and takes their answers; `replies` takes what jobs report; `layout` and `draw` show it.

mod actions;
mod asking;
mod clusters;
mod diffs;
mod draw;
mod input;
mod insights;
mod layout;
mod leads;
mod managing;
mod mouse;
mod offsets;
mod pages;
mod preferences;
mod replies;
mod schemas;
mod searching;
mod sending;
mod trail;
mod transfers;
mod unread;

use std::collections::BTreeSet;
use std::sync::Arc;

use crossterm::event::Event;
use ratatui::layout::Rect;

use self::asking::Purpose;
use self::clusters::Clusters;
use self::layout::Pane;
use self::mouse::Click;
use self::preferences::Switches;
use self::searching::Searches;
use self::trail::Place;
use super::Start;
use super::compose::Composer;
use super::detail::Detail;
use super::dialogs::Dialog;
use super::groups::{GroupsPane, GroupsTab};
use super::insights::Insights;
use super::keys::Tab;
use super::pages::Page;
use super::request::{Effects, Errand, Job, Keep, Reply, Request, SchemaJob, TopicJob};
use super::schemas::SchemasTab;
use super::stream::Stream;
use super::topics::TopicList;
use crate::config::Connection;
use crate::config::clusters::Colour;
use crate::engine::lag::Focus;
use crate::engine::{Decoding, Link, Source};
use crate::query::{Query, SyntaxError};
use crate::time::{Clock, Point};

pub enum Message {
    Input(Event),
    Reply(Reply),
}

/// What the header says about the cluster.
struct Cluster {
    name: Option<String>,
    colour: Option<Colour>,
    brokers: String,
    read_only: bool,
    link: Link,
}

pub struct App {
    cluster: Cluster,
    clusters: Clusters,
    area: Rect,
    effects: Effects,
    tab: Tab,
    /// The pane of the Topics tab that has the focus.
    focus: Pane,
    zoomed: bool,
    /// The composer is docked in the detail's place.
    composing: bool,
    topics: TopicList,
    /// The topic page or the Cluster tab, while it is in sight.
    page: Option<Page>,
    stream: Stream,
    detail: Detail,
    /// While it is open, it has the whole of the Topics tab.
    insights: Option<Insights>,
    /// The places to go back to, the latest last.
    trail: Vec<Place>,
    /// The topics that a header was last followed across.
    traced: Vec<String>,
    composer: Composer,
    topic_groups: GroupsPane,
    groups: GroupsTab,
    groups_in_sight: Focus,
    schemas: SchemasTab,
    /// Its decoder never waits for a schema.
    decoding: Decoding,
    /// Those deleted from here, which an undo can bring back.
    deleted_groups: Vec<Arc<str>>,
    /// The last is on top, and takes the keys.
    dialogs: Vec<(Dialog, Purpose)>,
    /// A query from the command line, waiting for the user to choose a topic.
    pending_query: Option<Query>,
    searches: Searches,
    switches: Switches,
    last_click: Option<Click>,
    has_quit: bool,
}

impl App {
    /// The first [`Self::update`] returns the requests that start everything.
    pub fn new(connection: &Connection, start: Start, clock: Clock) -> Result<Self, SyntaxError> {
        let query = start.query.as_ref().map(|text| Query::parse(text, &clock)).transpose()?;
        let switches = Switches::new(&start.preferences, &clock);
        let mut app = Self::blank(connection, Clusters::new(connection, &start), switches, clock);
        if let Some(why) = &start.preferences.unread {
            app.effects.problem(format!("Your settings are not used: {why}"));
        }
        app.pending_query = query;
        if !start.topics.is_empty() {
            let query = app.pending_query.take().unwrap_or_default();
            app.stream.open(
                Source { topics: start.topics, query, ..Source::default() },
                Point::End,
                &mut app.effects,
            );
            app.focus = Pane::Records;
        }
        Ok(app)
    }

    /// Knows nothing of its cluster yet, and has asked for the topics and the groups.
    fn blank(connection: &Connection, clusters: Clusters, switches: Switches, clock: Clock) -> Self {
        let Connection { name, colour, brokers, read_only, .. } = connection.clone();
        let colour = colour.and_then(|name| name.parse().ok());
        let mut app = Self {
            cluster: Cluster { name, colour, brokers, read_only, link: Link::Connecting },
            clusters,
            area: Rect::ZERO,
            effects: Effects::new(clock),
            tab: Tab::Topics,
            focus: Pane::Topics,
            zoomed: false,
            composing: false,
            topics: TopicList::default(),
            page: None,
            stream: Stream::default(),
            detail: Detail::default(),
            insights: None,
            trail: Vec::new(),
            traced: Vec::new(),
            composer: Composer::new(connection),
            topic_groups: GroupsPane::default(),
            groups: GroupsTab::default(),
            groups_in_sight: Focus::default(),
            schemas: SchemasTab::new(connection.registry.is_some()),
            decoding: Decoding::default(),
            deleted_groups: Vec::new(),
            dialogs: Vec::new(),
            pending_query: None,
            searches: Searches::default(),
            switches,
            last_click: None,
            has_quit: false,
        };
        app.effects.start(Job::Schemas(SchemaJob::LoadDecoder));
        app.effects.start(Job::Admin(TopicJob::LoadPins));
        app.effects.start(Job::ListTopics);
        app.effects.start(Job::WatchGroups);
        app.effects.requests.push(Request::Errand(Errand::Restore));
        app.effects.requests.push(Request::Keep(Keep::Preload));
        app
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Whether the user is waiting to see what comes of `message`, so that its paint must not.
    pub fn is_awaited(&self, message: &Message) -> bool {
        match message {
            Message::Input(_)
            | Message::Reply(
                Reply::Sent(_)
                | Reply::Sending(_)
                | Reply::Offsets(_)
                | Reply::Admin(_)
                | Reply::Clusters(_)
                | Reply::Schemas(_),
            ) => true,
            Message::Reply(Reply::Topics(_)) => !self.topics.is_listed(),
            Message::Reply(Reply::Stream(_, flow)) => self.stream.is_awaited(flow),
            Message::Reply(_) => false,
        }
    }

    pub fn update(&mut self, message: Message, now: i64) -> Vec<Request> {
        self.effects.clock.now = now;
        match message {
            Message::Input(event) => {
                let before = self.topics.chosen();
                self.input(event);
                if self.topics.chosen() != before {
                    self.preview();
                }
            }
            Message::Reply(reply) => self.receive(reply),
        }
        self.settle();
        std::mem::take(&mut self.effects.requests)
    }

    /// Shows what is chosen in the topic list, unless it is showing already.
    fn preview(&mut self) {
        let (topics, shown) = (self.topics.chosen(), self.stream.source());
        if !topics.is_empty() && shown.topics != topics {
            self.trail.clear();
            let source = Source { topics, isolation: shown.isolation, ..Source::default() };
            self.stream.preview(source, &mut self.effects);
        }
    }

    /// That of the selected record, or else the first that is open.
    fn topic_at_hand(&self) -> Option<Arc<str>> {
        let selected = self.stream.selected().map(|record| record.partition.topic.clone());
        selected.or_else(|| self.stream.topics().into_iter().next())
    }

    /// Brings the panes that depend on others up to date.
    fn settle(&mut self) {
        self.settle_form();
        self.settle_page();
        let layout = self.layout();
        let is_reading = self.focus == Pane::Detail;
        self.stream.decode_with(&self.decoding.decoder, &mut self.effects);
        if let Some(insights) = &mut self.insights {
            insights.keep_up_with(self.stream.source(), &mut self.effects);
        }
        self.stream.hold(is_reading, &mut self.effects);
        self.detail.show(self.stream.selected(), &self.stream.source().decoder, layout.area(Pane::Detail));
        self.track_commit();
        self.stream.set_crumbs(self.crumbs());
        if let Some((topic, at)) = self.stream.last_write() {
            self.topics.set_last_write(topic, at);
        }
        let open = self.stream.topics();
        self.topics.measure(layout.area(Pane::Topics), &open, &mut self.effects);
        self.topic_groups.show_topics(&open);
        if self.composing
            && self.focus != Pane::Compose
            && let [topic] = &open[..]
        {
            self.composer.open(topic);
        }
        if self.composing {
            self.composer.settle(&mut self.effects);
        }
        self.schemas.fit(layout.body);
        let groups = match self.tab {
            Tab::Topics => {
                let mut groups = self.topic_groups.on_screen(layout.area(Pane::TopicGroups));
                groups.extend(self.stream.commit().map(|commit| commit.group.clone()));
                groups
            }
            Tab::Groups => self.groups.on_screen(layout.body),
            Tab::TopicPage | Tab::Cluster | Tab::Schemas => BTreeSet::new(),
        };
        let in_sight = Focus { groups, ranks_all: self.tab == Tab::Groups };
        if in_sight != self.groups_in_sight {
            self.groups_in_sight.clone_from(&in_sight);
            self.effects.requests.push(Request::FocusGroups(in_sight));
        }
    }
}
