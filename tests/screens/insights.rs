//! The Insights page, with figures that the real engine finds on a mock cluster.

use crossterm::event::{MouseButton, MouseEventKind};
use ottla::config::Connection;
use ottla::engine::stats::Stats;
use ottla::engine::{Cancel, Control, Coverage, Edge, Engine, Live, Progress};
use ottla::kafka::mock::MockCluster;
use ottla::record::{Outgoing, Partition};
use ottla::tui::insights::News;
use ottla::tui::request::{Flow, Job, Reply, Request, Side, Slot};

use super::driver::{Driver, NOW};

/// The shop's 40 orders, with a tombstone from 1970 and an awkward key, on the screen and on a mock.
struct Shop {
    driver: Driver,
    engine: Engine,
    mock: MockCluster,
}

impl Shop {
    fn new() -> Self {
        let (mut driver, mock) = (Driver::shop(&["orders"]), MockCluster::start(1).unwrap());
        let first = Partition::new("orders", 0);
        driver.cluster.write(&first, 5, Some(b"cust-1"), None, &[]);
        driver.cluster.write(&first, NOW - 270_000, Some(b"a\" or \x1b[2J"), Some(br#"{"amount":"1"}"#), &[]);
        mock.create_topic("orders", 3).unwrap();
        let engine = Engine::new(Connection::new(mock.brokers())).unwrap();
        let writer = engine.writer().unwrap();
        for record in driver.cluster.logs.values().flatten().map(|record| record.view()) {
            let (partition, timestamp) = (Some(record.partition.id), record.timestamp);
            let (key, value, headers) = (record.key, record.value, record.headers);
            writer.send("orders", &Outgoing { partition, timestamp, key, value, headers }).unwrap();
        }
        Self { driver, engine, mock }
    }

    /// Types `keys`, and runs the scan that they ask for.
    fn figures(&mut self, keys: &str) -> (Box<Stats>, Coverage) {
        let job = self.driver.keys(keys).requests.drain(..).rev().find_map(|request| match request {
            Request::Start(Job::Insights(job)) => Some(job),
            _ => None,
        });
        let (source, question) = *job.expect("a scan");
        let plan = self.engine.plan(&source, &Edge::START, &Edge::END, &Cancel::default()).unwrap();
        let (stats, coverage) = self.engine.stats(&plan, &question, &Control::default(), None);
        (Box::new(stats), coverage)
    }

    fn scan(&mut self, keys: &str) -> &mut Driver {
        let (stats, coverage) = self.figures(keys);
        self.driver.reply(Reply::Insights(News::Ended { stats, coverage, held_back: 0 }))
    }
}

#[test]
fn insights_show_a_topic_at_any_size() {
    let mut shop = Shop::new();
    insta::assert_snapshot!("opened", shop.scan("I").screen());
    let driver = shop.scan("<backtab><enter>");
    insta::assert_snapshot!("wide", driver.resize(140, 40).screen());
    insta::assert_snapshot!("small", driver.resize(40, 12).screen());
    for (width, height) in [(40, 12), (72, 20), (72, 21), (300, 13), (41, 90)] {
        for keys in ["G", "z", "g<tab>", "<tab>", "<tab>", "<tab>", "<tab>z"] {
            driver.resize(width, height).keys(keys).shows("42 records");
        }
    }
}

#[test]
fn insights_lead_to_the_records_that_they_counted_and_back() {
    let mut shop = Shop::new();
    let driver = shop.scan("I");
    driver.keys("g").shows("1 record in 1970-01-01").keys("<enter>").shows("1 match").keys("<esc>");
    driver.keys("l<space>lll").shows("4 records in 07:55:00 – 07:55:04").keys("<enter>").shows("4 matches");
    driver
        .keys("<esc><tab>")
        .shows("✓ complete")
        .keys("<enter>")
        .shows(r#"/ key = "cust-1""#)
        .shows("7 matches");
    driver.keys("<esc>G").shows(r#"a" or \x1b"#).keys("<enter>").shows("1 match").keys("<esc>");
    let (column, row) = driver.find("Partitions");
    driver.mouse(MouseEventKind::Down(MouseButton::Left), (column, row + 2));
    driver.keys("<enter>").shows("/ partition = 1").shows("13 matches").keys("<esc>");
    driver.keys("b.a[<enter>").shows("is not a field").keys("<esc>");

    shop.scan("/partition = 0<enter>").shows("Insights on orders").shows("16 matches");
    let driver = shop.scan("b.amount<enter>").shows(".amount · 2 values");
    driver.keys("<enter>").shows("/ .amount = 1.1 and partition = 0").shows("14 matches");
    driver.keys("<esc><esc>").lacks("Insights on");
}

#[test]
fn insights_count_anew_when_their_topic_is_made_anew() {
    let mut shop = Shop::new();
    let renewed = Reply::Stream(Side::Newer, Flow::Live(Live::Renewed("orders".into())));
    shop.scan("I").shows("✓ complete").reply(renewed).lacks("✓ complete").lacks("42 records");
    shop.scan("").shows("42 records");
}

#[test]
fn insights_say_how_their_scan_stands() {
    let mut shop = Shop::new();
    let (mut stats, _) = shop.figures("I");
    (stats.keys.is_approximate, stats.keys.ranked[0].at_most, stats.fields.sampled) = (true, 9, 20);
    let progress = Progress { scanned: 42, covered: 42, total: 100, ..Progress::default() };
    let driver = shop.driver.shows("Reading…").reply(Reply::Insights(News::SoFar(stats, progress)));
    insta::assert_snapshot!("running", driver.screen());
    driver.keys("<esc>").shows("■ cancelled at 42%").shows("42 records so far");
    assert!(driver.requests.iter().any(|request| matches!(request, Request::Stop(Slot::Insights))));

    shop.scan("/nowhere<enter>").shows("No record matches");
    shop.mock.deny_fetches(1000);
    shop.scan("r").shows("✗ incomplete").shows("Not read: ").lacks("No record matches");
}
