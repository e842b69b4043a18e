//! The jobs that list, test, save and open clusters.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;

use super::{Mail, Session, Worker};
use crate::config::Connection;
use crate::config::clusters::{self, Config, Saved};
use crate::config::store::Store;
use crate::demo::Demo;
use crate::engine::{Engine, doctor};
use crate::tui::Everywhere;
use crate::tui::request::{ClusterJob, ClusterNews, Finding, Reply, Target};

pub fn run(worker: &Worker, job: ClusterJob) -> ControlFlow<()> {
    let store = Store::from_environment();
    let outcome = match job {
        ClusterJob::List => Config::load(&store).map(|config| tell(worker, ClusterNews::Listed(config))),
        ClusterJob::Diagnose => Ok(diagnose(worker, worker.engine.connection())),
        ClusterJob::Test(saved) => {
            resolve(&store, "new", saved).map(|(_, connection)| diagnose(worker, &connection))
        }
        ClusterJob::Save { name, saved, as_default, everywhere } => {
            resolve(&store, &name, saved).and_then(|(saved, connection)| {
                let session = session(connection, None, everywhere)?;
                worker.cancel.check()?;
                clusters::add(&store, &name, &saved, as_default)?;
                Ok(worker.post(Mail::Opened(session)))
            })
        }
        ClusterJob::Open(target, everywhere) => {
            open(&store, target, everywhere).map(|session| worker.post(Mail::Opened(session)))
        }
    };
    outcome.unwrap_or_else(|error| tell(worker, ClusterNews::Failed(format!("{error:#}"))))
}

fn tell(worker: &Worker, news: ClusterNews) -> ControlFlow<()> {
    worker.reply(Reply::Clusters(news))
}

fn resolve(store: &Store, name: &str, saved: Saved) -> Result<(Saved, Connection)> {
    let saved = saved.anchored()?;
    let connection = Config::load(store)?.connection_of(name, &saved)?;
    Ok((saved, connection))
}

fn diagnose(worker: &Worker, connection: &Connection) -> ControlFlow<()> {
    let is_well = doctor::diagnose(connection, &worker.cancel, |step| {
        _ = tell(worker, ClusterNews::Found(Finding::Step(step)));
    });
    tell(worker, ClusterNews::Found(Finding::Over { is_well }))
}

fn open(store: &Store, target: Target, everywhere: Everywhere) -> Result<Arc<Session>> {
    match target {
        Target::Saved(name) => session(Config::load(store)?.connection(&name)?, None, everywhere),
        Target::Given(connection) => session(*connection, None, everywhere),
        Target::Demo => {
            let demo = Demo::start()?;
            session(demo.connection(), Some(demo), everywhere)
        }
    }
}

fn session(mut connection: Connection, demo: Option<Demo>, everywhere: Everywhere) -> Result<Arc<Session>> {
    connection.read_only |= everywhere.read_only;
    connection.timeout = everywhere.timeout.unwrap_or(connection.timeout);
    Ok(Arc::new(Session { engine: Engine::new(connection)?, _demo: demo }))
}
