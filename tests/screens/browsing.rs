//! Topics, the stream, search and the detail, as a user drives them.

use crossterm::event::{MouseButton, MouseEventKind};
use ottla::config::Connection;
use ottla::engine::{Coverage, Ending, Failure, FailureKind, Gap, Link, Progress};
use ottla::record::Partition;
use ottla::tui::request::{Flow, Job, Reply, Request, Side};

use super::driver::Driver;

fn ended_with_gap(kind: FailureKind, topic: &str) -> Reply {
    let gap =
        Gap { partition: Partition::new(topic, 0), offsets: None, failure: Failure::new(kind, "the cause") };
    let coverage = Coverage { ending: Ending::Failed, progress: Progress::default(), gaps: vec![gap] };
    Reply::Stream(Side::Older, Flow::PageEnd(coverage))
}

#[test]
fn the_cursor_previews_and_internal_topics_wait_to_be_asked_for() {
    let mut driver = Driver::shop(&[]);
    driver
        .shows("ORD-1039")
        .lacks("__consumer")
        .keys("j")
        .shows("No records yet")
        .keys("i")
        .shows("__consumer");
    driver.keys("/ord<enter>").lacks("payments").shows("ORD-1039");
}

#[test]
fn of_5000_topics_only_those_in_sight_are_measured() {
    let mut driver = Driver::shop(&[]);
    (0..5_000).for_each(|number| driver.cluster.create(&format!("t{number:04}"), 1));
    driver.list_topics();
    driver.keys("G").shows("▸t4999");
    let sizes = driver.requests.iter().filter_map(|request| match request {
        Request::Start(Job::Gauge(topics)) => Some(topics.len()),
        _ => None,
    });
    assert!((10..24).contains(&sizes.max().unwrap()));
}

#[test]
fn new_records_never_move_a_paused_selection() {
    let mut driver = Driver::shop(&["orders"]);
    let place = driver.keys("kk").shows("paused").find("▸07:55:37");
    (40..70).for_each(|number| driver.order(number));
    assert_eq!(driver.settle().shows("32 newer").find("▸07:55:37"), place);
    driver.keys("G").shows("● live").shows("ORD-1069");
}

#[test]
fn reading_a_record_holds_it_until_the_user_leaves() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("<enter>").order(40);
    driver.settle().shows("ORD-1039").keys("<esc>").shows("● live").shows("ORD-1040");
}

#[test]
fn jumps_select_the_first_record_at_the_place() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("t07:55:20<enter>").shows("▸07:55:20").shows("07:55:19");
    driver.keys("g").shows("▸07:55:00");
    driver.keys("torders-2@6<enter>").shows("orders-2@6").shows("partition 2");
    driver.keys("t7@1<enter>").shows("is not a partition").keys("<esc>P<enter>").lacks("partition 2");
}

#[test]
fn a_search_shows_hits_as_it_runs_and_says_how_it_ended() {
    let mut driver = Driver::shop(&["orders"]);
    driver.frozen = true;
    driver.keys("/ORD-101<enter>").shows("Searching…");
    assert!(driver.step() && driver.step());
    driver.shows("4 matches so far").shows("30%").keys("<esc>").shows("cancelled at 30%");
    assert!(!driver.step());
    driver.frozen = false;
    driver.keys("kkkk").shows("10 matches ·").shows("✓ complete").keys("<esc>").shows("ORD-1039");
}

#[test]
fn a_search_from_the_start_is_complete_and_one_from_the_middle_is_not() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("/ORD-101<enter>t10<enter>").shows("paused; scroll for more");
    driver.keys("g").shows("▸07:55:10").shows("✓ complete");
}

#[test]
fn a_denied_topic_does_not_look_empty() {
    let mut driver = Driver::shop(&["payments"]);
    driver
        .reply(ended_with_gap(FailureKind::Denied, "payments"))
        .shows("denied")
        .shows("the cause")
        .shows("your rights")
        .lacks("No records");
}

#[test]
fn an_outage_keeps_the_data_and_mends_itself() {
    let mut driver = Driver::shop(&["orders"]);
    let failure = Failure::new(FailureKind::Unreachable, "connection refused");
    driver.reply(ended_with_gap(FailureKind::Unreachable, "orders")).shows("Not read: orders-0");
    driver.reply(Reply::Link(Link::Down(failure.clone()))).reply(Reply::Topics(Err(failure)));
    insta::assert_snapshot!("outage", driver.screen());
    driver.reply(Reply::Link(Link::Up)).list_topics();
    driver.lacks("stale").lacks("Not read").shows("ORD-1039");
}

#[test]
fn a_cluster_that_never_answered_says_why() {
    let mut driver = Driver::new(&Connection::new("kafka:9092"), &[]);
    driver.shows("connecting to kafka:9092").keys("jg<enter><tab>tp<esc>");
    driver
        .reply(Reply::Topics(Err(Failure::new(FailureKind::Unreachable, "no such host"))))
        .shows("no such host");
}

#[test]
fn folds_hide_fields_and_a_find_opens_them() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("<enter>F").shows("\"items\": […], 4 lines").lacks("gift");
    driver
        .keys("/GIFT<enter>")
        .shows("Not found")
        .keys("/gift<enter>")
        .shows("▸      \"gift\": true")
        .shows("1 of 1");
    driver.keys("<space>").shows("▸    {…} 2 lines").keys("x").shows("000000 7b 22");
}

#[test]
fn the_palette_runs_another_panes_action() {
    Driver::shop(&[]).keys(":search whole<enter>").shows("Search orders");
}

#[test]
fn the_mouse_selects_scrolls_and_changes_tab() {
    let click = MouseEventKind::Down(MouseButton::Left);
    let mut driver = Driver::shop(&[]);
    let row = driver.find("07:55:35");
    driver.mouse(click, row).shows("▸07:55:35").mouse(MouseEventKind::ScrollUp, row).shows("▸07:55:32");
    let (topic, tab) = (driver.find("payments"), driver.find("2 Groups"));
    driver.mouse(click, topic).shows("No records yet").mouse(click, tab).shows("No consumer groups");
}
