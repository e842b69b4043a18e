//! Plays steps on the explorer and its jobs, as the event loop would, and draws after each.

use std::collections::BTreeSet;
use std::path::Component;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ottla::config::Connection;
use ottla::config::drafts::Blob;
use ottla::engine::{Engine, Failure, FailureKind, Link};
use ottla::time::{self, Clock};
use ottla::tui::app::{App, Message};
use ottla::tui::jobs::Jobs;
use ottla::tui::request::{ClusterJob, ClusterNews, Job, Reply, Request, SendJob, SendNews, Slot, Write};
use ottla::tui::theme::Theme;
use ottla::tui::transfer::TransferJob;
use ottla::tui::{Everywhere, Start};
use ratatui::buffer::{Buffer, Cell};
use tokio::runtime::Runtime;

use super::noise::TEXTS;
use super::oracle::{self, Moment};
use super::script::Step;
use crate::support::PATIENCE;

pub const USUAL_SIZE: Step = Step::Resize(100, 30);

/// How long to wait for a screen that noise may have put out of reach, until one has failed to come.
const A_WHILE: Duration = Duration::from_millis(1500);
const A_MOMENT: Duration = Duration::from_millis(5);

#[derive(Debug, Default)]
pub struct Reach {
    pub steps: usize,
    pub contexts: BTreeSet<String>,
    pub writes: BTreeSet<&'static str>,
}

impl Reach {
    pub fn add(&mut self, other: Self) {
        self.steps += other.steps;
        self.contexts.extend(other.contexts);
        self.writes.extend(other.writes);
    }
}

pub struct Player {
    pub app: App,
    pub frame: String,
    pub played: Vec<Step>,
    pub reach: Reach,
    connection: Connection,
    jobs: Jobs,
    runtime: Runtime,
    is_astray: bool,
    /// During a stall, the jobs and writes that have yet to start.
    stalled: Option<Vec<Request>>,
}

impl Player {
    pub fn new(connection: Connection, topic: &str) -> Self {
        let everywhere = Everywhere { read_only: connection.read_only, ..Everywhere::default() };
        let start = Start { topics: vec![topic.into()], everywhere, ..Start::default() };
        let mut player = Self {
            app: App::new(&connection, start, Clock::system()).unwrap(),
            frame: String::new(),
            played: Vec::new(),
            reach: Reach::default(),
            jobs: Jobs::new(Engine::new(connection.clone()).unwrap(), None),
            connection,
            runtime: tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(),
            is_astray: false,
            stalled: None,
        };
        player.play(USUAL_SIZE);
        player
    }

    pub fn play(&mut self, step: Step) {
        if self.app.has_quit() {
            return;
        }
        self.played.push(step.clone());
        self.reach.steps += 1;
        if let Some(event) = step.event() {
            return self.update(Message::Input(event));
        }
        match step {
            Step::Stall => _ = self.stalled.get_or_insert_default(),
            Step::Resume(turn) => match self.stalled.as_mut().filter(|stalled| !stalled.is_empty()) {
                Some(stalled) => self.jobs.submit(stalled.remove(turn % stalled.len())).unwrap(),
                None => self.stalled = None,
            },
            Step::Link(is_up) => {
                let down = Link::Down(Failure::new(FailureKind::Unreachable, TEXTS[0]));
                self.update(Message::Reply(Reply::Link(if is_up { Link::Up } else { down })));
            }
            Step::Await(text) => {
                self.is_astray = !self.wait_for(&text, if self.is_astray { A_MOMENT * 10 } else { A_WHILE });
            }
            _ => self.hear(),
        }
    }

    pub fn is_cramped(&self) -> bool {
        self.app.area().width < 40 || self.app.area().height < 12
    }

    #[track_caller]
    pub fn insist_on(&mut self, text: &str) {
        assert!(self.wait_for(text, PATIENCE), "gave up waiting for {text:?}");
    }

    fn wait_for(&mut self, text: &str, patience: Duration) -> bool {
        self.end_stall();
        let deadline = Instant::now() + patience;
        while !self.frame.contains(text) && Instant::now() < deadline {
            self.hear();
        }
        self.frame.contains(text)
    }

    fn end_stall(&mut self) {
        self.stalled.take().into_iter().flatten().for_each(|request| self.jobs.submit(request).unwrap());
    }

    fn hear(&mut self) {
        let reply = self.runtime.block_on(async { tokio::time::timeout(A_MOMENT, self.jobs.reply()).await });
        if let Ok(Some(reply)) = reply {
            oracle::check_reply(&reply, self.connection.read_only);
            self.update(Message::Reply(reply));
        }
    }

    fn update(&mut self, message: Message) {
        let event = if let Message::Input(event) = &message { Some(event.clone()) } else { None };
        let requests = self.app.update(message, time::now());
        let moment =
            Moment { frame: &self.frame, event: event.as_ref(), read_only: self.connection.read_only };
        self.reach.writes.extend(requests.iter().filter_map(|request| oracle::judge(request, &moment)));
        self.reach.contexts.extend(self.app.contexts().iter().map(|context| format!("{context:?}")));

        let mut buffer = Buffer::empty(self.app.area());
        self.app.draw(&mut buffer, &Theme::DARK);
        let rows = buffer.content.chunks(buffer.area.width.max(1).into());
        let frame = rows.flat_map(|row| row.iter().map(Cell::symbol).chain(["\n"])).collect();
        let before = std::mem::replace(&mut self.frame, frame);
        oracle::check_frame(&buffer);
        if let Some(Event::Paste(_)) = event {
            assert!(!self.app.has_quit(), "a paste quit");
            oracle::check_paste(&before, &self.frame);
        }
        let answers: Vec<_> = requests.into_iter().filter_map(|request| self.submit(request)).collect();
        for reply in answers {
            self.update(Message::Reply(reply));
        }
    }

    /// Answers by itself where a job would need the terminal, or reach beyond the test's own cluster.
    fn submit(&mut self, mut request: Request) -> Option<Reply> {
        keep_in_sandbox(&mut request);
        let slot = match &request {
            Request::Copy(_) => return None,
            Request::Edit(_) => {
                let edited = Blob::new(TEXTS[self.played.len() % TEXTS.len()].as_bytes());
                return Some(Reply::Sending(SendNews::Edited(Ok(Some(edited)))));
            }
            Request::Start(Job::Clusters(ClusterJob::Test(saved) | ClusterJob::Save { saved, .. }))
                if saved.brokers.as_ref() != Some(&self.connection.brokers)
                    || saved.properties.is_some()
                    || saved.registry.is_some()
                    || !saved.settings.is_empty() =>
            {
                self.submit(Request::Stop(Slot::Clusters));
                return Some(Reply::Clusters(ClusterNews::Failed("not the test's cluster".into())));
            }
            // What was asked of one cluster must not start on the next.
            Request::Start(Job::Clusters(ClusterJob::Open(..) | ClusterJob::Save { .. })) => {
                self.end_stall();
                None
            }
            Request::Start(job) => Some(job.slot()),
            Request::Stop(slot) => Some(*slot),
            _ => None,
        };
        if let Some(stalled) = &mut self.stalled {
            if let Some(slot) = slot {
                stalled.retain(|old| !matches!(old, Request::Start(job) if job.slot() == slot));
                self.jobs.submit(Request::Stop(slot)).unwrap();
            }
            if matches!(request, Request::Start(_) | Request::Write(_)) {
                stalled.push(request);
                return None;
            }
        }
        self.jobs.submit(request).unwrap();
        None
    }
}

/// Random keys can spell any path.
fn keep_in_sandbox(request: &mut Request) {
    let path = match request {
        Request::Write(Write::SaveValue { path, .. })
        | Request::Start(Job::Sending(SendJob::ReadFile(path))) => path,
        Request::Start(Job::Transfer(TransferJob::Export(export, _))) => &mut export.path,
        _ => return,
    };
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        *path = "elsewhere".into();
    }
}
