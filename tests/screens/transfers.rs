//! Marks, replay and export. The plans are the engine's own, made on a mock cluster.

use ottla::config::Connection;
use ottla::engine::copy::{CopyOptions, Count};
use ottla::engine::{Chosen, Control, Engine, Failure, FailureKind, Progress};
use ottla::kafka::mock::MockCluster;
use ottla::record::Partition;
use ottla::tui::request::{Job, Reply, Request};
use ottla::tui::transfer::{Scope, TransferJob, TransferNews};

use super::driver::Driver;

impl Driver {
    fn transfer(&mut self) -> Option<TransferJob> {
        let is_transfer = |request: &mut Request| matches!(request, Request::Start(Job::Transfer(_)));
        match self.requests.extract_if(.., is_transfer).last()? {
            Request::Start(Job::Transfer(job)) => Some(job),
            _ => None,
        }
    }

    fn hears(&mut self, news: TransferNews) -> &mut Self {
        self.reply(Reply::Transfer(news))
    }
}

#[test]
fn marks_outlast_a_search_and_escape_clears_them() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys(" k k  ").shows("2 marked").shows("✓ cust-4").keys("/ORD-1001<enter>").shows("2 marked");
    driver.keys("E").shows("Export 2 marked records as").keys("<esc><esc>").lacks("marked");
    driver
        .keys("R")
        .shows("Replay all matches in orders to")
        .keys("nowhere<enter>")
        .shows("no topic nowhere");
    assert!(driver.transfer().is_none());
}

#[test]
fn a_replay_offers_the_source_asks_about_times_and_writes_only_after_yes() {
    let cluster = MockCluster::start(1).unwrap();
    cluster.create_topic("orders", 3).unwrap();
    let engine = Engine::new(Connection::new(cluster.brokers())).unwrap();
    let mut driver = Driver::shop(&["payments"]);
    let headers = [("__connect.errors.topic", &b"orders"[..])];
    driver.cluster.write(&Partition::new("payments", 0), 0, Some(b"k"), Some(b"v"), &headers);
    driver.settle().keys(" R").shows("name this topic").keys("<enter>").shows("nothing is written yet");
    let Some(TransferJob::Plan { scope: Scope::Marks(marks), cluster: None, topic, .. }) = driver.transfer()
    else {
        panic!("no plan was asked for")
    };
    let (options, control) = (CopyOptions::default(), Control::default());
    let plan = engine.plan_copy(Chosen::Held(marks), engine.clone(), &topic, options, Count::Exact, &control);
    driver.hears(TransferNews::Planned(plan.map(Box::new))).shows("a timestamp of 0").lacks("keep their");
    driver
        .keys("<enter>")
        .shows("replaced by the time of sending")
        .shows("Replay 1 record (")
        .shows("to orders?");
    assert!(driver.keys("<enter>").transfer().is_none());
    let Some(TransferJob::Replay(plan, _)) = driver.keys("y").transfer() else { panic!("no replay") };
    driver
        .hears(TransferNews::Replayed(plan.run(&control).map(Box::new)))
        .shows("✓ Copied 1 record to orders.");
}

#[test]
fn an_export_shows_progress_and_neither_escape_nor_ctrl_c_hides_its_outcome() {
    for key in ["<esc>", "<ctrl-c>"] {
        let mut driver = Driver::shop(&["orders"]);
        driver.keys("Ecsv<enter>").shows("orders.csv").keys("<enter>");
        let Some(TransferJob::Export(export, stop)) = driver.transfer() else { panic!("no export") };
        assert!(!export.replace);
        let progress = Progress { matched: 1_500, covered: 1, total: 4, ..Progress::default() };
        driver.hears(TransferNews::Progress(progress)).shows("25%  1,500 records");
        driver.keys(key).hears(TransferNews::Progress(progress)).shows("Stopping");
        assert!(stop.is_cancelled() && !driver.app.has_quit());
        let cancelled = Failure::new(FailureKind::Cancelled, "cancelled");
        driver.hears(TransferNews::Exported(Err(cancelled))).shows("no file was written");
    }
}
