//! The jobs behind the topic page, the Cluster tab, the list's order and changes to topics.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Worker;
use super::topics::reading;
use crate::config::pins::Pins;
use crate::config::store::Store;
use crate::engine::admin::{TopicChange, TopicPlan};
use crate::engine::{Cancel, Engine, Failure};
use crate::time;
use crate::tui::request::{Figures, Notice, Reading, Reply, Survey, TopicJob, TopicNews};

const SHORTEST_REST: Duration = Duration::from_secs(2);
const LONGEST_REST: Duration = Duration::from_mins(1);

pub fn run(worker: &Worker, job: TopicJob) -> ControlFlow<()> {
    let Worker { engine, cancel, .. } = worker;
    match job {
        TopicJob::LoadPins => worker.reply(match Store::from_environment().load::<Pins>() {
            Ok(mut pins) => Reply::Admin(TopicNews::Pins(std::mem::take(pins.of(engine.connection())))),
            Err(error) => Reply::Notice(Notice::Problem(format!("Pins not loaded: {error}"))),
        }),
        TopicJob::Survey { with_times } => {
            let mut seen = HashMap::new();
            watch(worker, || TopicNews::Survey(survey(worker, with_times, &mut seen)))
        }
        TopicJob::WatchTopic(name) => watch(worker, || TopicNews::Topic(engine.topic_details(&name, cancel))),
        TopicJob::WatchCluster => watch(worker, || TopicNews::Cluster(engine.cluster_details(cancel))),
        TopicJob::WatchBroker(id) => watch(worker, || TopicNews::Broker(engine.broker_settings(id, cancel))),
        TopicJob::Plan(name, change) => {
            worker.reply(Reply::Admin(TopicNews::Planned(plan(worker, &name, &change))))
        }
    }
}

/// Rests ten times as long as a round took, so that a large cluster is asked less often. The first
/// rest is short, since a rate needs two rounds.
fn watch(worker: &Worker, mut look: impl FnMut() -> TopicNews) -> ControlFlow<()> {
    let mut longest = SHORTEST_REST;
    loop {
        let began = Instant::now();
        let news = look();
        let has_failed = matches!(
            news,
            TopicNews::Survey(Err(_))
                | TopicNews::Topic(Err(_))
                | TopicNews::Cluster(Err(_))
                | TopicNews::Broker(Err(_))
        );
        let rest =
            if has_failed { SHORTEST_REST } else { (began.elapsed() * 10).clamp(SHORTEST_REST, longest) };
        worker.reply(Reply::Admin(news))?;
        worker.pause(rest)?;
        longest = LONGEST_REST;
    }
}

/// `seen` has each topic's previous reading and last write.
fn survey(
    worker: &Worker,
    with_times: bool,
    seen: &mut HashMap<Arc<str>, (Reading, Option<i64>)>,
) -> Result<Survey, Failure> {
    let Worker { engine, cancel, .. } = worker;
    let topics = engine.topics(cancel)?;
    let (bounds, at) = (engine.bounds(&topics, cancel), time::now());
    let before = std::mem::take(seen);
    let mut survey = Survey::new();
    for topic in &topics {
        let Ok(now) = reading(topic, &bounds, at) else { continue };
        // Sums over other partitions, or over a topic made anew, cannot be compared.
        let then =
            before.get(&topic.name).filter(|(then, _)| then.answered == now.answered && then.end <= now.end);
        let rate = then.map(|(then, _)| (now.end - then.end) as f64 * 1000.0 / (at - then.at).max(1) as f64);
        let last_write =
            then.and_then(|(then, written)| if then.end < now.end { Some(at) } else { *written });
        survey.insert(topic.name.clone(), Figures { records: Some(now.span), rate, last_write });
        seen.insert(topic.name.clone(), (now, last_write));
    }
    if with_times {
        let mut unknown = bounds;
        unknown.retain(|partition, _| {
            survey.get(&partition.topic).is_some_and(|figures| figures.rate.is_none())
        });
        for (partition, written) in engine.last_writes(&unknown, cancel) {
            let topic = &partition.topic;
            if let (Some(figures), Some((_, kept))) = (survey.get_mut(topic), seen.get_mut(topic)) {
                *kept = (*kept).max(written.ok().flatten());
                figures.last_write = *kept;
            }
        }
    }
    Ok(survey)
}

/// The broker checks the plan too, so that nobody agrees to what it would refuse.
fn plan(worker: &Worker, name: &str, change: &TopicChange) -> Result<Box<TopicPlan>, Failure> {
    let plan = worker.engine.plan_topic(name, change, &worker.cancel)?;
    worker.engine.writer()?.check_topic_plan(&plan)?;
    Ok(Box::new(plan))
}

pub fn apply(engine: &Engine, plan: &TopicPlan) -> TopicNews {
    let outcome = engine.writer().and_then(|writer| writer.apply_topic(plan));
    let topics = outcome.as_ref().ok().and_then(|_| engine.topics(&Cancel::default()).ok());
    TopicNews::Applied(outcome, topics)
}

pub fn pin(worker: &Worker, topic: String, is_pinned: bool) -> ControlFlow<()> {
    let saved = Store::from_environment().update(|pins: &mut Pins| {
        let pins = pins.of(worker.engine.connection());
        if is_pinned {
            pins.insert(topic)
        } else {
            pins.remove(&topic)
        };
    });
    match saved {
        Ok(_) => ControlFlow::Continue(()),
        Err(error) => worker.reply(Reply::Notice(Notice::Problem(format!("Pin not saved: {error}")))),
    }
}
