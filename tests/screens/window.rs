//! Whatever the user and the cluster do, in whatever order, the stream's window holds exactly the
//! matches between its boundaries, and scrolling reaches every match.

use std::collections::BTreeSet;

use ottla::engine::{Edge, Source};
use ottla::query::Query;
use ottla::record::{Partition, Position, Record};
use ottla::time::Point;
use ottla::tui::request::{Effects, Side};
use ottla::tui::stream::{Capacity, Stream};
use ottla::tui::widgets::Move;
use ratatui::layout::Rect;

use super::cluster::Cluster;
use super::driver::clock;

const AREA: Rect = Rect::new(0, 0, 60, 8);
const CAPACITY: Capacity = Capacity { rows: 16, bytes: 4_000 };

struct World {
    cluster: Cluster,
    stream: Stream,
    effects: Effects,
    random: fastrand::Rng,
}

impl World {
    fn write(&mut self) {
        let value =
            ["hit", "miss"][self.random.usize(..2)].repeat(if self.random.u8(..20) == 0 { 900 } else { 1 });
        let partition = Partition::new("t", self.random.i32(0..3));
        self.cluster.write(&partition, self.random.i64(0..1000), None, Some(value.as_bytes()), &[]);
    }

    fn step(&mut self, side: Side) -> bool {
        for request in self.effects.requests.drain(..) {
            assert!(self.cluster.submit(request).is_none());
        }
        let Some(flow) = self.cluster.step(side) else { return false };
        self.stream.receive(side, flow, &mut self.effects);
        true
    }

    fn settle(&mut self) {
        assert!(
            (0..10_000).any(|_| !self.step(Side::Older) && !self.step(Side::Newer)),
            "paging never rests"
        );
    }

    fn selected(&self) -> Option<Position> {
        self.stream.selected().map(Record::position)
    }

    fn check(&self) {
        let window = self.stream.window();
        let rows: Vec<_> = window.iter().collect();
        for (index, row) in rows.iter().enumerate() {
            assert!(
                rows[..index]
                    .iter()
                    .all(|above| above.partition != row.partition || above.offset < row.offset)
            );
        }
        let (older, newer) = (window.boundary(Side::Older), window.boundary(Side::Newer));
        let is_within = |row: &&&Record| (older[&row.partition]..newer[&row.partition]).contains(&row.offset);
        let settled: Vec<_> = rows.iter().filter(is_within).copied().collect();
        assert_eq!(
            positions(settled.iter().copied()),
            positions(&self.cluster.between(self.stream.source(), older, newer))
        );
        assert!(rows.len() <= settled.len() + 2, "at most one early row a side");
        let bytes: usize = settled.iter().map(|row| row.footprint()).sum();
        assert!(settled.len() <= CAPACITY.rows && (bytes <= CAPACITY.bytes || settled.len() <= 3));
    }

    /// Every record that is selected on the way to one end.
    fn walk(&mut self, movement: Move) -> BTreeSet<Position> {
        let mut seen = BTreeSet::new();
        let mut still = 0;
        while still < 2 {
            self.settle();
            seen.extend(self.stream.window().iter().map(Record::position));
            let before = self.selected();
            self.stream.go(movement, AREA, &mut self.effects);
            still = if self.selected() == before { still + 1 } else { 0 };
        }
        seen
    }
}

fn positions<'a>(records: impl IntoIterator<Item = &'a Record>) -> BTreeSet<Position> {
    records.into_iter().map(Record::position).collect()
}

#[test]
fn the_window_holds_exactly_the_matches_between_its_boundaries() {
    for seed in 0..60 {
        println!("seed {seed}");
        let (stream, random) = (Stream::with_capacity(CAPACITY), fastrand::Rng::with_seed(seed));
        let mut world = World { cluster: Cluster::default(), stream, effects: Effects::new(clock()), random };
        world.cluster.create("t", 3);
        (0..seed).for_each(|_| world.write());
        let query = Query::parse(if seed % 2 == 0 { "" } else { "hit" }, &clock()).unwrap();
        let source = Source { topics: vec!["t".into()], query, ..Source::default() };
        world.stream.open(source.clone(), Point::End, &mut world.effects);
        for _ in 0..300 {
            let movements =
                [Move::Up, Move::Down, Move::PageUp, Move::PageDown, Move::Scroll(-3), Move::Click(2)];
            match world.random.u8(..40) {
                0 => world.stream.go(Move::Top, AREA, &mut world.effects),
                1 => world.stream.go(Move::Bottom, AREA, &mut world.effects),
                2 => world.stream.reopen(Point::Offset(world.random.i64(0..40)), &mut world.effects),
                3 => _ = world.stream.cancel(&mut world.effects),
                4..10 => world.write(),
                10..22 => world.stream.go(world.random.choice(movements).unwrap(), AREA, &mut world.effects),
                _ => {
                    let side = if world.random.bool() { Side::Older } else { Side::Newer };
                    let is_settled = |at: &Position| {
                        let boundary = |side| world.stream.window().boundary(side)[&at.partition];
                        (boundary(Side::Older)..boundary(Side::Newer)).contains(&at.offset)
                    };
                    let before = world.selected().filter(is_settled).filter(|_| world.stream.is_paused());
                    world.step(side);
                    assert!(before.is_none() || world.selected() == before, "a reply moved the selection");
                }
            }
            world.check();
        }
        let [start, end] = [Edge::START, Edge::END].map(|edge| world.cluster.cursors(&source, &edge));
        let all = positions(&world.cluster.between(&source, &start, &end));
        world.walk(Move::Up);
        assert_eq!(world.walk(Move::Down), all);
        assert!(world.stream.is_following(), "the end of the topic re-attaches");
        assert_eq!(world.walk(Move::Up), all);
    }
}
