//! Carries out requests, each on a thread of its own, and is the one place where a reply from a
//! cancelled job, or from a cluster that was left, is dropped.

mod admin;
mod clipboard;
mod clusters;
mod insights;
mod keep;
mod keeper;
mod offsets;
mod schemas;
mod sending;
mod stream;
mod table;
mod topics;
mod transfer;
mod write;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;
use std::{sync, thread};

use tokio::sync::{mpsc, watch};

use self::clipboard::Clipboard;
use self::keeper::{Errands, Keeper};
use super::request::{ClusterNews, Errand, Job, Notice, Reply, Request, Slot};
use crate::demo::Demo;
use crate::engine::{Cancel, Engine, Link, lag};

/// A reply holds about a mebibyte of records at most, so this bounds the bytes on their way.
const REPLIES_IN_FLIGHT: usize = 8;

struct Envelope {
    /// The number of the job that sent it; none if it is wanted whatever has happened.
    number: Option<u64>,
    from: Arc<Session>,
    mail: Mail,
}

enum Mail {
    Reply(Box<Reply>),
    /// The cluster to switch to.
    Opened(Arc<Session>),
}

/// One cluster. A job holds on to the one that it was started for, so no switch can redirect it.
struct Session {
    engine: Engine,
    _demo: Option<Demo>,
}

pub struct Jobs {
    session: Arc<Session>,
    link: watch::Receiver<Link>,
    running: BTreeMap<Slot, Running>,
    started: u64,
    sender: mpsc::Sender<Envelope>,
    replies: mpsc::Receiver<Envelope>,
    /// After the replies, so that it cannot be waiting to give one when it is dropped.
    keeper: Keeper,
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
#[derive(Clone)]
struct Worker {
    errands: Errands,
    session: Arc<Session>,
    engine: Engine,
    cancel: Cancel,
    number: Option<u64>,
    sender: mpsc::Sender<Envelope>,
}

impl Worker {
    /// Waits while the screen is behind, and breaks once nobody is listening.
    fn reply(&self, reply: Reply) -> ControlFlow<()> {
        self.post(Mail::Reply(Box::new(reply)))
    }

    fn post(&self, mail: Mail) -> ControlFlow<()> {
        let envelope = Envelope { number: self.number, from: self.session.clone(), mail };
        if self.cancel.is_cancelled() || self.sender.blocking_send(envelope).is_err() {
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
    pub fn new(engine: Engine, demo: Option<Demo>) -> Self {
        let link = fresh_link(&engine);
        let session = Arc::new(Session { engine, _demo: demo });
        let (sender, replies) = mpsc::channel(REPLIES_IN_FLIGHT);
        let (clipboard, groups_in_sight) = Default::default();
        Self {
            session,
            link,
            running: BTreeMap::new(),
            started: 0,
            sender,
            replies,
            keeper: Keeper::start(),
            clipboard,
            groups_in_sight,
        }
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
                self.spawn(None, Cancel::default(), |worker| worker.reply(write::run(worker, write)));
            }
            Request::Keep(keep) => return self.submit(Request::Errand(Errand::Queries(keep))),
            Request::Pin { topic, is_pinned } => {
                self.spawn(None, Cancel::default(), move |worker| admin::pin(worker, topic, is_pinned));
            }
            Request::FocusGroups(groups) => drop(self.groups_in_sight.send_replace(groups)),
            Request::Errand(errand) => {
                _ = self.keeper.errands.send(Some((self.worker(None, Cancel::default()), errand)));
            }
            Request::Edit(_) => unreachable!("the loop, which has the terminal, runs the editor"),
            Request::Copy(text) => self.clipboard.copy(text)?,
        }
        Ok(())
    }

    /// The next reply that is still wanted. Nothing is lost if the wait is abandoned.
    pub async fn reply(&mut self) -> Option<Reply> {
        loop {
            let Envelope { number, from, mail } = tokio::select! {
                biased;
                Ok(()) = self.link.changed() => return Some(Reply::Link(self.link.borrow_and_update().clone())),
                envelope = self.replies.recv() => envelope?,
            };
            let is_wanted = number.is_none_or(|number| self.running.values().any(|job| job.number == number));
            match mail {
                Mail::Reply(reply) if is_wanted && Arc::ptr_eq(&from, &self.session) => return Some(*reply),
                Mail::Reply(reply) if is_wanted => {
                    let reply = write::from_elsewhere(from.engine.connection(), *reply);
                    discard(from);
                    return Some(reply);
                }
                Mail::Opened(session) if is_wanted => {
                    discard(from);
                    return Some(self.switch_to(session));
                }
                unwanted @ Mail::Opened(_) => discard((from, unwanted)),
                Mail::Reply(_) if Arc::ptr_eq(&from, &self.session) => {}
                Mail::Reply(_) => discard(from),
            }
        }
    }

    /// Cancels every job, so that only the outcomes of writes are still heard of.
    fn switch_to(&mut self, session: Arc<Session>) -> Reply {
        self.running.clear();
        self.groups_in_sight = watch::Sender::default();
        self.link = fresh_link(&session.engine);
        discard(std::mem::replace(&mut self.session, session));
        Reply::Clusters(ClusterNews::Switched(Box::new(self.session.engine.connection().clone())))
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
            Job::Admin(job) => admin::run(worker, job),
            Job::WatchGroups => {
                lag::watch(&worker.engine, &groups_in_sight, &worker.cancel, |board| {
                    worker.reply(Reply::Groups(board))
                });
                ControlFlow::Break(())
            }
            Job::PlanOffsets(edit) => worker.reply(Reply::Offsets(offsets::plan(worker, &edit))),
            Job::AwaitEmpty(group) => worker.reply(Reply::Offsets(offsets::await_empty(worker, &group))),
            Job::Clusters(job) => clusters::run(worker, job),
            Job::Schemas(job) => schemas::run(worker, job),
            Job::Transfer(job) => transfer::run(worker, job),
            Job::Insights(job) => insights::run(worker, &job.0, &job.1),
            Job::Sending(job) => sending::run(worker, job),
            Job::Page(paging) => stream::page(worker, &paging, &page_wanted),
            Job::Table { source, wish } => table::run(worker, &source, &wish),
            Job::Tail { source, from, delay } => stream::tail(worker, &source, from, delay),
        });
    }

    fn worker(&self, number: Option<u64>, cancel: Cancel) -> Worker {
        let (session, engine) = (self.session.clone(), self.session.engine.clone());
        Worker {
            errands: self.keeper.errands.clone(),
            session,
            engine,
            cancel,
            number,
            sender: self.sender.clone(),
        }
    }

    fn spawn(
        &self,
        number: Option<u64>,
        cancel: Cancel,
        work: impl FnOnce(&Worker) -> ControlFlow<()> + Send + 'static,
    ) {
        let worker = self.worker(number, cancel);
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

/// Reports its present state first.
fn fresh_link(engine: &Engine) -> watch::Receiver<Link> {
    let mut link = engine.link();
    link.mark_changed();
    link
}

/// Stopping a demo takes a moment, and the screen does not wait for it.
fn discard(session: impl Send + 'static) {
    thread::spawn(move || drop(session));
}
