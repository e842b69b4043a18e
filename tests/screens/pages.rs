//! The order of the topic list, the topic page, changes to topics and the Cluster tab.

use crossterm::event::Event;
use ottla::config::Connection;
use ottla::demo::Demo;
use ottla::engine::admin::{
    Broker, ClusterDetails, Origin, PartitionDetails, Readers, ReadingGroup, Setting, TopicChange,
    TopicDetails, UnwellPartition,
};
use ottla::engine::{Bounds, Cancel, Engine, Failure, FailureKind, Link, PartitionInfo, TopicInfo};
use ottla::record::Partition;
use ottla::tui::request::{Figures, Job, Reply, Request, Slot, TopicJob, TopicNews, Write};

use super::driver::{Driver, NOW};

fn hear(driver: &mut Driver, news: TopicNews) -> &mut Driver {
    driver.reply(Reply::Admin(news))
}

fn last_job(driver: &Driver) -> &TopicJob {
    let mut jobs = driver.requests.iter().filter_map(|request| match request {
        Request::Start(Job::Admin(job)) => Some(job),
        _ => None,
    });
    jobs.next_back().unwrap()
}

fn writes(driver: &Driver) -> usize {
    driver.requests.iter().filter(|request| matches!(request, Request::Write(Write::Topic(_)))).count()
}

fn down() -> Failure {
    Failure::new(FailureKind::Unreachable, "no broker answers")
}

/// Partition 1 is under-replicated, and partition 2 offline.
fn info(id: i32) -> PartitionInfo {
    PartitionInfo {
        id,
        leader: (id < 2).then_some(1),
        replicas: vec![1, 2, 3],
        in_sync: (1..=3 - id).collect(),
    }
}

fn settings(set_by: Origin) -> Vec<Setting> {
    let setting = |(name, value, origin): (&str, &str, Origin)| Setting {
        name: name.into(),
        value: Some(value.into()),
        origin,
        is_override: origin == set_by,
        is_sensitive: false,
        default: Some("604800000".into()),
    };
    let defaults = [("cleanup.policy", "delete"), ("retention.bytes", "-1"), ("segment.bytes", "1073741824")];
    let defaults = defaults.map(|(name, value)| (name, value, Origin::Default));
    [("retention.ms", "172800000", set_by)].into_iter().chain(defaults).map(setting).collect()
}

fn on_topic_page() -> Driver {
    let partition = |id| {
        let bounds =
            info(id).leader.map(|_| Bounds { start: 1_200, stable: 833_121, end: 833_121 }).ok_or_else(down);
        PartitionDetails { info: info(id), last_write: bounds.clone().map(|_| Some(NOW - 240_000)), bounds }
    };
    let (partitions, settings) = ((0..3).map(partition).collect(), Ok(settings(Origin::Topic)));
    let mut driver = Driver::shop(&[]);
    driver.keys("d").shows("Loading…");
    hear(&mut driver, TopicNews::Topic(Ok(TopicDetails { name: "orders".into(), partitions, settings })));
    driver
}

fn cluster(brokers: &[i32]) -> TopicNews {
    let unwell = |id| vec![UnwellPartition { partition: Partition::new("orders", id), info: info(id) }];
    TopicNews::Cluster(Ok(ClusterDetails {
        id: Ok("shop".into()),
        brokers: brokers.iter().map(|&id| Broker { id, address: format!("kafka-{id}:9092") }).collect(),
        controller: Some(2),
        topics: vec![TopicInfo {
            name: "orders".into(),
            partitions: (0..3).map(info).collect(),
            failure: None,
        }],
        offline: unwell(2),
        under_replicated: unwell(1),
    }))
}

fn survives_every_size(driver: &mut Driver) {
    for (width, height) in [(0, 0), (40, 12), (41, 16), (72, 17), (130, 16), (300, 12), (80, 24)] {
        assert_eq!(
            driver.resize(width, height).keys("<down><pageup>").screen().lines().count(),
            usize::from(height)
        );
    }
}

#[test]
fn five_thousand_topics_are_sorted_and_pinned_under_a_cursor_that_stays() {
    let mut driver = Driver::shop(&[]);
    let name = |number: i64| format!("t{number:04}");
    (0..5_000).for_each(|number| driver.cluster.create(&name(number), 1));
    driver.list_topics();
    driver.keys("jjj").shows("▸t0001").keys("srecords<enter>").shows("↓ records…");
    assert_eq!(*last_job(&driver), TopicJob::Survey { with_times: false });
    let figures = |number| (name(number).into(), Figures { records: Some(number), ..Figures::default() });
    hear(&mut driver, TopicNews::Survey(Ok((0..5_000).map(figures).collect()))).shows("▸t0001");
    assert!(
        driver.find("t0002").1 < driver.find("t0000").1 && driver.find("t0000").1 < driver.find("payments").1
    );
    hear(&mut driver, TopicNews::Survey(Err(down()))).shows("! stale").keys("*").shows("▸★ t0001");
    assert_eq!(driver.find("t4999").1, driver.find("★").1 + 1);
    assert!(
        driver
            .requests
            .iter()
            .any(|it| matches!(it, Request::Pin { topic, is_pinned: true } if topic == "t0001"))
    );
    driver.keys("srecords<enter>");
    assert_eq!(driver.find("t0000").1, driver.find("★").1 + 1);
    driver.keys("spart<enter>").shows("3p").shows("▸★ t0001");
    assert!(driver.requests.iter().any(|request| matches!(request, Request::Stop(Slot::Survey))));
}

#[test]
fn the_topic_page_shows_partitions_and_settings_and_goes_stale() {
    let mut driver = on_topic_page();
    insta::assert_snapshot!("topic", driver.screen());
    insta::assert_snapshot!("topic_wide", driver.resize(140, 40).screen());
    survives_every_size(&mut driver);
    driver
        .keys("/segm<enter>")
        .shows("▸segment.bytes")
        .lacks("cleanup.policy")
        .keys("<esc>")
        .shows("▸segment.bytes");
    hear(&mut driver, TopicNews::Topic(Err(down()))).shows("orders · ! stale").shows("833,121");
    driver.keys("<esc>").shows("▸orders");
    assert!(driver.requests.iter().any(|request| matches!(request, Request::Stop(Slot::Details))));
}

#[test]
fn one_setting_is_changed_or_unset() {
    let mut driver = on_topic_page();
    let change = |value: Option<&str>| {
        TopicJob::Plan(
            "orders".into(),
            TopicChange::Configure(vec![("retention.ms".into(), value.map(Into::into))]),
        )
    };
    assert_eq!(*last_job(driver.keys("<tab>e3d<enter>")), change(Some("3d")));
    assert_eq!(*last_job(driver.keys("<esc>u")), change(None));
    driver.keys("<esc>ju").shows("cleanup.policy has its default already");
    assert_eq!(writes(&driver), 0);
}

#[test]
fn deleting_needs_the_name_and_a_paste_does_not_submit() {
    let demo = Demo::start().unwrap();
    let engine = Engine::new(demo.connection()).unwrap();
    let mut plan = engine.plan_topic("orders", &TopicChange::Delete, &Cancel::default()).unwrap();
    plan.readers =
        Some(Readers { groups: vec![ReadingGroup { name: "billing".into(), members: 2 }], failure: None });
    plan.step = ottla::engine::admin::Step::Delete { partitions: 3, records: Some(40) };
    let mut driver = Driver::shop(&[]);
    hear(driver.keys("Dy<enter>"), TopicNews::Planned(Ok(Box::new(plan))))
        .keys("<enter>y<enter><backspace>ord");
    insta::assert_snapshot!("delete", driver.screen());
    survives_every_size(&mut driver);
    driver.keys("<enter>").event(Event::Paste("ers\n".into()));
    assert_eq!(writes(&driver), 0);
    assert_eq!(writes(driver.keys("<enter><esc>").shows("Applying…")), 1);
    let unconfirmed = Failure::new(FailureKind::Unconfirmed, "no answer");
    hear(&mut driver, TopicNews::Applied(Err(unconfirmed), None))
        .shows("Not confirmed")
        .lacks("Nothing was changed");
}

#[test]
fn read_only_says_so_at_the_key() {
    let mut driver = Driver::new(&Connection { read_only: true, ..Connection::new("kafka:9092") }, &[]);
    for key in ["n", "N", "+", "X", "D"] {
        driver.keys(key).shows("read-only, so no topic can be changed");
    }
}

#[test]
fn the_cluster_tab_follows_its_broker_and_goes_stale() {
    let mut driver = Driver::shop(&[]);
    hear(driver.keys("3"), cluster(&[1, 2, 3])).keys("j");
    assert_eq!(*last_job(&driver), TopicJob::WatchBroker(2));
    hear(&mut driver, TopicNews::Broker(Ok(settings(Origin::File))));
    insta::assert_snapshot!("cluster", driver.screen());
    insta::assert_snapshot!("cluster_wide", driver.resize(140, 40).screen());
    hear(&mut driver, cluster(&[2, 3])).shows("Configuration of broker 2").shows("retention.ms");
    hear(&mut driver, TopicNews::Cluster(Err(down()))).shows("Brokers · ! stale").shows("kafka-3");
    survives_every_size(&mut driver);
    assert_eq!(*last_job(driver.keys("<tab><enter>")), TopicJob::WatchTopic("orders".into()));
}

#[test]
fn the_mouse_chooses_and_opens_a_setting_and_a_partition() {
    let mut driver = on_topic_page();
    driver.click("segment.bytes").shows("▸segment.bytes").click("segment.bytes").shows("Source:");
    driver
        .click("Enter close")
        .lacks("Source:")
        .click("! 1,2")
        .shows("▸1 ")
        .click("! 1,2")
        .shows("partition 1");
}

#[test]
fn a_double_click_opens_a_setting_but_not_a_heading() {
    let mut driver = on_topic_page();
    driver.click("Defaults").click("Defaults").lacks("Source: ");
    driver.click("Leader").click("Leader").shows("Defaults");
    driver.click("cleanup.policy").click("cleanup.policy").shows("Source: ");
}

#[test]
fn a_page_is_stale_as_soon_as_the_cluster_is_out_of_reach() {
    on_topic_page().lacks("stale").reply(Reply::Link(Link::Down(down()))).shows("! stale");
}
