//! Changing a group's offsets. The plans are the engine's own, made on a mock cluster, and each test
//! says what becomes of them.

use std::sync::Arc;

use crossterm::event::Event;
use crossterm::event::{MouseButton, MouseEventKind};
use ottla::config::Connection;
use ottla::config::store::Store;
use ottla::engine::lag::{Board, Sampler, Times};
use ottla::engine::offsets::{Change, LiveGroup, OffsetPlan, Refusal, Target};
use ottla::engine::{Cancel, Engine};
use ottla::kafka::mock::MockCluster;
use ottla::record::{Outgoing, Partition};
use ottla::time::Point;
use ottla::tui::request::{GroupEdit, Job, OffsetNews, Reply, Request, Slot, Write};
use tempfile::TempDir;

use super::driver::{Driver, NOW};

/// The driver's shop, where `shipping` is stuck at offset 5 of `orders-1`.
struct Incident {
    driver: Driver,
    engine: Engine,
    home: TempDir,
    _cluster: MockCluster,
}

impl Incident {
    fn new() -> Self {
        let cluster = MockCluster::start(1).unwrap();
        cluster.create_topic("orders", 3).unwrap();
        let engine = Engine::new(Connection::new(cluster.brokers())).unwrap();
        let writer = engine.writer().unwrap();
        for number in 0..39 {
            let record =
                Outgoing { partition: Some(number % 3), value: Some(b"order"), ..Outgoing::default() };
            writer.send("orders", &record).unwrap();
        }
        let commits = [(0, 13), (1, 5), (2, 13)].map(|(id, offset)| (Partition::new("orders", id), offset));
        cluster.commit("shipping", &commits).unwrap();
        let sampled =
            Sampler::new(engine.clone()).sample(&["shipping".into()], Times::Never, &Cancel::default());
        let groups = [(Arc::from("shipping"), sampled.unwrap().remove(0))].into();
        let mut driver = Driver::shop(&[]);
        driver.reply(Reply::Groups(Board { listed: true, groups, ..Board::default() })).keys("2<enter>");
        Self { driver, engine, home: TempDir::new().unwrap(), _cluster: cluster }
    }

    fn store(&self) -> Store {
        Store::at(self.home.path(), self.home.path())
    }

    fn asked(&self) -> &GroupEdit {
        let mut edits = self.driver.requests.iter().filter_map(|request| match request {
            Request::Start(Job::PlanOffsets(edit)) => Some(edit),
            _ => None,
        });
        edits.next_back().unwrap()
    }

    fn writes(&self) -> Vec<&OffsetPlan> {
        let writes = self.driver.requests.iter().filter_map(|request| match request {
            Request::Write(Write::Offsets(plan)) => Some(&**plan),
            _ => None,
        });
        writes.collect()
    }

    fn news(&mut self, news: OffsetNews) -> &mut Driver {
        self.driver.reply(Reply::Offsets(news))
    }

    fn plan(&mut self, is_live: bool) -> &mut Driver {
        let edit = self.asked();
        let mut plan = self.engine.plan_offsets(&edit.group, &edit.change, &self.store(), &Cancel::default());
        if let Ok(plan) = &mut plan {
            plan.live = is_live.then(live);
        }
        self.news(OffsetNews::Planned(plan.map(Box::new)))
    }

    fn apply(&mut self) -> &mut Driver {
        let applied =
            self.engine.writer().unwrap().apply_offsets(self.writes().last().unwrap(), &self.store());
        self.news(OffsetNews::Applied(applied))
    }
}

fn live() -> LiveGroup {
    LiveGroup { group: "shipping".into(), members: Vec::new() }
}

#[test]
fn a_record_is_found_skipped_and_restored() {
    let mut incident = Incident::new();
    let mut screens = incident.driver.keys("<enter>j").screen();
    incident.driver.keys("S");
    screens += &incident.plan(false).shows("shipping will never see 4 records").screen();
    assert!(incident.writes().is_empty());
    incident.driver.keys("y<esc>y").shows("Applying…");
    assert_eq!(incident.writes().len(), 1);
    screens += &incident.apply().screen();
    insta::assert_snapshot!("skip", screens);
    incident.driver.keys("<enter>").shows("100% of lag on orders-1").keys("u");
    incident.plan(false).shows("4 records will be read again").keys("y");
    incident.apply().shows("✓ Applied");
    assert_eq!(incident.writes()[1].moves[0].after, Some(5));
}

#[test]
fn escape_returns_from_the_records_and_a_read_record_cannot_be_skipped() {
    let mut incident = Incident::new();
    incident.driver.keys("<enter>").shows("6  next").shows("4  read").keys("kS");
    incident.plan(false).shows("already past").keys("y<enter><esc>").shows("100% of lag on orders-1");
    assert!(incident.writes().is_empty());
}

#[test]
fn only_its_own_key_confirms_and_only_once_the_plan_is_shown() {
    let mut incident = Incident::new();
    incident.driver.keys("rend<enter>y");
    incident.plan(false).event(Event::Paste("y".into())).event(Event::Paste("y\n".into())).keys("<enter>Y ");
    incident.driver.shows("8 records will be skipped. Apply?").keys("n").shows("nothing was changed");
    assert!(incident.writes().is_empty());
}

#[test]
fn a_reset_reads_its_target_and_keeps_to_the_marks() {
    let mut incident = Incident::new();
    incident.driver.keys(" rsoon<enter>").shows("1 marked partition of shipping").shows("✗").keys("<esc>");
    let targets = [
        ("start", Target::To(Point::Start)),
        ("1,200", Target::To(Point::Offset(1200))),
        ("+10", Target::By(10)),
        ("-100", Target::By(-100)),
        ("-15m", Target::To(Point::Time(NOW - 900_000))),
    ];
    for (typed, target) in targets {
        incident.driver.keys(&format!("r{typed}<enter><esc>"));
        let change = Change::Reset { topics: vec!["orders".into()], partitions: Some([1].into()), target };
        assert_eq!(incident.asked().change, change);
    }
    incident.driver.keys("t").shows("3 marked").keys("<esc>r").shows("all partitions of shipping");
}

#[test]
fn a_live_group_is_waited_for_and_moved_commits_are_asked_about_again() {
    let mut incident = Incident::new();
    incident.driver.keys("rend<enter>");
    incident.plan(true).shows("Not possible now").keys("y").shows("Waiting for shipping to be empty");
    assert!(incident.writes().is_empty());
    incident.news(OffsetNews::Emptied(Ok(())));
    incident.news(OffsetNews::Applied(Err(Refusal::Live(live())))).shows("Waiting for shipping");
    incident.news(OffsetNews::Emptied(Ok(())));
    incident.news(OffsetNews::Applied(Err(Refusal::Moved)));
    incident.plan(false).shows("have moved since you agreed");
    assert_eq!(incident.writes().len(), 2);
    incident.driver.keys("y");
    incident.apply().shows("✓ Applied");
}

#[test]
fn a_cancelled_wait_writes_nothing() {
    let mut incident = Incident::new();
    incident.driver.keys("D");
    incident.plan(true).shows("3 commits will be deleted").keys("y<esc>").shows("nothing was changed");
    assert!(matches!(incident.driver.requests.last(), Some(Request::Stop(Slot::Offsets))));
    incident.news(OffsetNews::Emptied(Ok(())));
    assert!(incident.writes().is_empty());
}

#[test]
fn the_question_fits_at_any_size() {
    let mut incident = Incident::new();
    incident.driver.keys("rstart<enter>");
    let driver = incident.plan(true);
    for (width, height) in [(40, 12), (60, 14), (80, 24), (140, 40)] {
        driver.resize(width, height).keys("Gk<pagedown>").shows("empty?").shows("y yes");
    }
}

#[test]
fn read_only_says_so_before_asking_anything() {
    let mut driver = Driver::new(&Connection { read_only: true, ..Connection::new("kafka:9092") }, &[]);
    for key in ["r", "D", "u"] {
        driver.keys("2").keys(key).shows("read-only, so no group can be changed");
    }
}

#[test]
fn the_mouse_leads_from_a_group_to_a_review_and_cannot_confirm_it() {
    let mut incident = Incident::new();
    let (column, row) = incident.driver.click("orders-2").find("▸✓ orders-2");
    let (click, above) = (MouseEventKind::Down(MouseButton::Left), (column, row - 1));
    incident.driver.mouse(click, above).mouse(click, above).shows("partition 1").click("skip past");
    incident.plan(false).click("y yes").shows("press y").click("ottla").shows("Apply?");
    incident.driver.click("n no").lacks("Apply?");
    assert!(incident.writes().is_empty());
}
