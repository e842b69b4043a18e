//! Carries out requests, each on a thread of its own, and is the one place where a reply from a
//! cancelled job is dropped.

mod clipboard;
mod keep;
mod offsets;
mod stream;
mod topics;
mod write;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use std::{sync, thread};

use tokio::sync::{mpsc, watch};

use self::clipboard::Clipboard;
use super::request::{Job, Notice, Reply, Request, Slot};
use crate::config::store::Store;
use crate::engine::{Cancel, Engine, lag};

/// A reply holds about a mebibyte of records at most, so this bounds the bytes on their way.
const REPLIES_IN_FLIGHT: usize = 8;

/// A reply, with the number of the job that sent it; none if it is wanted whatever has happened.
type Envelope = (Option<u64>, Reply);

pub struct Jobs {
    engine: Engine,
    running: BTreeMap<Slot, Running>,
    started: u64,
    sender: mpsc::Sender<Envelope>,
    replies: mpsc::Receiver<Envelope>,
    clipboard: Clipboard,
    groups_in_sight: watch::Sender<lag::Focus>,
}

struct Running {
    number: u64,
    cancel: Cancel,
    next_page: sync::mpsc::Sender<()>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// What a job's thread works with.
struct Worker {
    engine: Engine,
    cancel: Cancel,
    number: Option<u64>,
    sender: mpsc::Sender<Envelope>,
}

impl Worker {
    /// Waits while the screen is behind, and breaks once nobody is listening.
    fn reply(&self, reply: Reply) -> ControlFlow<()> {
        if self.cancel.is_cancelled() || self.sender.blocking_send((self.number, reply)).is_err() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Breaks if the job is cancelled meanwhile.
    fn pause(&self, time: Duration) -> ControlFlow<()> {
        if self.cancel.sleep(time) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Jobs {
    pub fn new(engine: Engine) -> Self {
        let (sender, replies) = mpsc::channel(REPLIES_IN_FLIGHT);
        let (clipboard, groups_in_sight) = Default::default();
        Self { engine, running: BTreeMap::new(), started: 0, sender, replies, clipboard, groups_in_sight }
    }

    pub fn submit(&mut self, request: Request) -> std::io::Result<()> {
        match request {
            Request::Start(job) => self.start(job),
            Request::NextPage(slot) => {
                if let Some(running) = self.running.get(&slot) {
                    let _ = running.next_page.send(());
                }
            }
            Request::Stop(slot) => drop(self.running.remove(&slot)),
            Request::Write(write) => {
                self.spawn(None, Cancel::default(), |worker| worker.reply(write::run(&worker.engine, write)));
            }
            Request::Keep(keep) => self.spawn(None, Cancel::default(), |worker| {
                worker.reply(Reply::Kept(keep::run(&Store::from_environment(), keep)))
            }),
            Request::FocusGroups(groups) => drop(self.groups_in_sight.send_replace(groups)),
            Request::Copy(text) => self.clipboard.copy(text)?,
        }
        Ok(())
    }

    /// The next reply that is still wanted. Nothing is lost if the wait is abandoned.
    pub async fn reply(&mut self) -> Option<Reply> {
        loop {
            let (number, reply) = self.replies.recv().await?;
            if number.is_none_or(|number| self.running.values().any(|job| job.number == number)) {
                return Some(reply);
            }
        }
    }

    fn start(&mut self, job: Job) {
        self.started += 1;
        let cancel = Cancel::default();
        let (next_page, page_wanted) = sync::mpsc::channel();
        self.running.insert(job.slot(), Running { number: self.started, cancel: cancel.clone(), next_page });
        let groups_in_sight = self.groups_in_sight.subscribe();
        self.spawn(Some(self.started), cancel, move |worker| match job {
            Job::ListTopics => topics::list(worker),
            Job::Gauge(topics) => topics::gauge(worker, &topics),
            Job::WatchGroups => {
                lag::watch(&worker.engine, &groups_in_sight, &worker.cancel, |board| {
                    worker.reply(Reply::Groups(board))
                });
                ControlFlow::Break(())
            }
            Job::PlanOffsets(edit) => worker.reply(Reply::Offsets(offsets::plan(worker, &edit))),
            Job::AwaitEmpty(group) => worker.reply(Reply::Offsets(offsets::await_empty(worker, &group))),
            Job::Page(paging) => stream::page(worker, &paging, &page_wanted),
            Job::Tail { source, from, delay } => stream::tail(worker, &source, from, delay),
        });
    }

    fn spawn(
        &self,
        number: Option<u64>,
        cancel: Cancel,
        work: impl FnOnce(&Worker) -> ControlFlow<()> + Send + 'static,
    ) {
        let worker = Worker { engine: self.engine.clone(), cancel, number, sender: self.sender.clone() };
        thread::spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&worker))) {
                let cause = panic.downcast_ref::<String>().map(String::as_str);
                let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
                let notice = Notice::Problem(format!("A background job stopped on a bug in Ottla: {cause}"));
                let _ = worker.reply(Reply::Notice(notice));
            }
        });
    }
}
