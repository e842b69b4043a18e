//! The jobs of a replay or an export.

use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use super::Worker;
use crate::config::store::Store;
use crate::engine::copy::{CopyOptions, CopyPlan, Count};
use crate::engine::{Cancel, Chosen, Control, Edge, Engine, ExportFile, Exported, Failure, Purpose, Source};
use crate::tui::Everywhere;
use crate::tui::request::Reply;
use crate::tui::transfer::{Export, Scope, TransferJob, TransferNews};

const TICK: Duration = Duration::from_millis(100);

pub fn run(worker: &Worker, job: TransferJob) -> ControlFlow<()> {
    let news = match job {
        TransferJob::Plan { scope, cluster, topic, everywhere } => {
            TransferNews::Planned(plan(worker, scope, cluster.as_deref(), &topic, everywhere).map(Box::new))
        }
        TransferJob::Replay(plan, stop) => {
            TransferNews::Replayed(metered(worker, stop, |control| plan.run(control)).map(Box::new))
        }
        TransferJob::Export(wanted, stop) => {
            TransferNews::Exported(metered(worker, stop, |control| export(&worker.engine, *wanted, control)))
        }
    };
    worker.reply(Reply::Transfer(news))
}

/// Reports progress for as long as `work` runs.
fn metered<R>(worker: &Worker, stop: Cancel, work: impl FnOnce(&Control) -> R) -> R {
    let (control, done) = (&Control::new(stop), &Cancel::default());
    thread::scope(|scope| {
        let _done = done.clone().on_drop();
        scope.spawn(move || {
            while done.sleep(TICK) {
                let progress = control.progress();
                if progress.total > 0 {
                    _ = worker.reply(Reply::Transfer(TransferNews::Progress(progress)));
                }
            }
        });
        work(control)
    })
}

fn choose(engine: &Engine, scope: Scope, purpose: Purpose, cancel: &Cancel) -> Result<Chosen, Failure> {
    Ok(match scope {
        Scope::Marks(records) => Chosen::Held(records),
        Scope::Results(source) => Chosen::Planned(
            engine.plan(&Source { purpose, ..*source }, &Edge::START, &Edge::END, cancel)?.into(),
        ),
    })
}

fn plan(
    worker: &Worker,
    scope: Scope,
    cluster: Option<&str>,
    topic: &str,
    Everywhere { read_only, timeout }: Everywhere,
) -> Result<CopyPlan, Failure> {
    let destination = match cluster {
        Some(name) => Engine::saved(&Store::from_environment(), name, read_only, timeout)?,
        None => worker.engine.clone(),
    };
    destination.writer()?;
    let chosen = choose(&worker.engine, scope, Purpose::Copy, &worker.cancel)?;
    metered(worker, worker.cancel.clone(), |control| {
        worker.engine.plan_copy(chosen, destination, topic, CopyOptions::default(), Count::Exact, control)
    })
}

fn export(engine: &Engine, wanted: Export, control: &Control) -> Result<Exported, Failure> {
    let file = ExportFile::create(&wanted.path, wanted.replace)?;
    engine.export(
        &choose(engine, wanted.scope, Purpose::Any, &control.cancel)?,
        &wanted.renderer,
        file,
        control,
    )
}
