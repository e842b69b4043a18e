//! Both views, drawn from a scripted board.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::{GroupsPane, GroupsTab};
use crate::engine::lag::{
    Assessment, Board, GroupDescription, GroupLag, GroupState, Member, Moment, Next, PartitionLag, Rates,
    Sample, Verdict,
};
use crate::engine::{Bounds, Failure, FailureKind};
use crate::record::Partition;
use crate::time::Clock;
use crate::tui::keys::Action;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Move, inside};

const BODY: Rect = Rect::new(0, 0, 80, 22);

fn group(name: &str, topic: &str, verdict: Verdict, lag: i64) -> GroupLag {
    let partitions = (0..3).map(|id| Partition::new(topic, id));
    let row = |partition| {
        let bounds = Bounds { start: 0, stable: 833_120, end: 833_120 };
        let next = Next::Record { timestamp: Some(0) };
        let sample = Sample { at: 0, committed: bounds.end - lag, bounds, next, attended: true };
        let rates = Rates {
            produced: Some(400.0),
            consumed: Some(match verdict {
                Verdict::Stalled => 0.0,
                Verdict::FallingBehind => 350.0,
                _ => 450.0,
            }),
        };
        let assessment =
            Assessment { verdict, rates, eta: (verdict == Verdict::CatchingUp).then_some(180_000) };
        PartitionLag { member: Some(0), ..PartitionLag::sampled(partition, &sample, assessment, 252_000) }
    };
    let member = Member {
        id: format!("{name}-1-5e1f09c2"),
        client: format!("{name}-1"),
        host: "10.0.4.17".into(),
        assignment: partitions.clone().collect(),
    };
    let description =
        GroupDescription { state: GroupState::Stable, protocol: Some("classic"), members: vec![member] };
    GroupLag::new(name.into(), Some(description), partitions.map(row).collect(), None)
}

fn board(groups: impl IntoIterator<Item = GroupLag>) -> Board {
    let groups: std::collections::BTreeMap<_, _> =
        groups.into_iter().map(|group| (group.name.clone(), Arc::new(group))).collect();
    Board { listed: true, groups, ..Board::default() }
}

fn shop() -> Board {
    board([
        group("billing", "orders", Verdict::CaughtUp, 0),
        group("shipping", "orders", Verdict::Stalled, 4_100),
        group("analytics", "orders", Verdict::CatchingUp, 9_000),
        group("search", "orders", Verdict::FallingBehind, 700),
        group("ledger\x1b[2J", "payments", Verdict::KeepingUp, 12),
        GroupLag::new("audit".into(), None, Vec::new(), Some(Failure::new(FailureKind::Denied, "denied"))),
    ])
}

fn drawn(area: Rect, draw: impl FnOnce(&mut Canvas)) -> String {
    let mut buffer = Buffer::empty(area);
    draw(&mut Canvas {
        buffer: &mut buffer,
        area,
        theme: &Theme::DARK,
        clock: &Clock { now: 0, zone: jiff::tz::TimeZone::UTC },
        online: true,
        focused: true,
    });
    let line = |y| (0..area.width).map(|x| buffer[(x, y)].symbol()).collect::<String>() + "\n";
    (0..area.height).map(line).collect()
}

fn tab_of(board: Board) -> GroupsTab {
    let mut tab = GroupsTab::default();
    tab.update(board);
    tab
}

fn screen(tab: &GroupsTab) -> String {
    drawn(BODY, |canvas| tab.draw(canvas))
}

fn pane_screen(board: Board, area: Rect) -> String {
    let mut pane = GroupsPane::default();
    pane.show_topics(&["orders".into()]);
    pane.update(board);
    drawn(area, |canvas| {
        let mut canvas = canvas.part(inside(area), false);
        canvas.frame();
        pane.draw(&mut canvas);
    })
}

#[test]
fn the_worst_group_comes_first() {
    let tab = tab_of(shop());
    insta::assert_snapshot!("tab", screen(&tab));
    insta::assert_snapshot!("wide_tab", drawn(Rect::new(0, 0, 140, 20), |canvas| tab.draw(canvas)));
    insta::assert_snapshot!(
        "pane",
        [28, 40].map(|width| pane_screen(shop(), Rect::new(0, 0, width, 6))).concat()
    );
}

#[test]
fn a_verdict_does_not_hide_why_times_are_missing() {
    let mut stopped = group("shipping", "orders", Verdict::Stopped, 40);
    stopped.partitions[0].time_failure = Some(Failure::new(FailureKind::Denied, "Read is denied"));
    let tab = tab_of(board([stopped]));
    let shown = drawn(Rect::new(0, 0, 140, 20), |canvas| tab.draw(canvas));
    assert!(shown.contains("no member is reading them. No time lag: Read is denied"), "{shown}");
}

#[test]
fn a_page_has_charts_skew_rebalances_and_warnings() {
    let mut stuck = group("shipping", "orders", Verdict::KeepingUp, 40);
    stuck.partitions[2] = PartitionLag {
        estimated: true,
        expires_in: Some(600_000),
        ..group("shipping", "orders", Verdict::Stalled, 4_100).partitions.remove(2)
    };
    let mut stuck = GroupLag::new(stuck.name, stuck.description, stuck.partitions, None);
    for step in 0..=60 {
        let rates = Rates { produced: Some(1200.0), consumed: Some(if step < 20 { 1150.0 } else { 600.0 }) };
        stuck.timeline.push(Moment { at: step * 2000, lag: Some(80 + (step - 19).max(0) * 100), rates });
    }
    let now = stuck.description.clone().unwrap();
    let empty = GroupDescription { state: GroupState::Empty, members: Vec::new(), ..now.clone() };
    stuck.timeline.compare(&now, &empty, 60_000);
    stuck.timeline.compare(&empty, &now, 64_000);
    let mut tab = tab_of(board([stuck, group("billing", "orders", Verdict::CaughtUp, 0)]));
    tab.act(Action::Enter, BODY);
    insta::assert_snapshot!(
        "page",
        screen(&tab) + &drawn(Rect::new(0, 0, 140, 38), |canvas| tab.draw(canvas))
    );
}

#[test]
fn the_selection_stays_on_its_group_when_the_order_changes() {
    let mut tab = tab_of(shop());
    tab.open("billing".into());
    tab.update(board([
        group("billing", "orders", Verdict::Stopped, 5),
        group("a", "t", Verdict::Stalled, 9),
    ]));
    tab.act(Action::Back, BODY);
    assert!(screen(&tab).contains("▸○ billing"), "{}", screen(&tab));
    tab.point(Position::new(5, 2), None, BODY);
    assert!(screen(&tab).contains("▸■ a "), "{}", screen(&tab));
}

#[test]
fn the_filter_finds_topics_too_and_narrows_what_is_sampled() {
    let mut tab = tab_of(shop());
    tab.act(Action::Find, BODY);
    tab.edit_filter(|field| field.paste("PAY"));
    assert_eq!(tab.on_screen(BODY), ["ledger\x1b[2J".into()].into());
    tab.edit_filter(|field| field.paste("x"));
    assert!(screen(&tab).contains("No group matches"));
    assert!(tab.act(Action::Back, BODY));
    assert_eq!(tab.on_screen(BODY).len(), 6);
    assert!(!tab.act(Action::Back, BODY));
}

#[test]
fn loading_failing_and_having_no_groups_look_different() {
    let shown = |board| pane_screen(board, Rect::new(0, 0, 30, 6));
    let failure = Some(Failure::new(FailureKind::Unreachable, "no answer"));
    assert!(shown(Board::default()).contains("Loading"));
    assert!(shown(Board { failure: failure.clone(), ..Board::default() }).contains("no answer"));
    assert!(shown(board([])).contains("No group reads it"));
    let earlier = group("billing", "orders", Verdict::Behind, 5);
    assert!(
        shown(board([GroupLag::new(earlier.name, None, earlier.partitions, failure)])).contains("stale 15")
    );
}

#[test]
fn any_size_and_any_keys_leave_a_screen() {
    use Action::{Back, Enter, Find, Next, Previous, Zoom};
    let actions =
        [Back, Enter, Find, Next, Previous, Zoom, Action::Move(Move::Down), Action::Move(Move::Bottom)];
    let mut random = fastrand::Rng::with_seed(1);
    let mut tab = tab_of(shop());
    for _ in 0..500 {
        let body = Rect::new(0, 0, random.u16(3..150), random.u16(3..45));
        tab.act(actions[random.usize(..actions.len())], body);
        tab.update(if random.u8(..9) == 0 { board([]) } else { shop() });
        assert!(drawn(body, |canvas| tab.draw(canvas)).starts_with('╭'));
    }
}
