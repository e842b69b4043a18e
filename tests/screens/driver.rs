//! Feeds key strings and replies to the real app, and reads its screen.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use jiff::tz::TimeZone;
use ottla::config::Connection;
use ottla::engine::lag::Board;
use ottla::engine::{Link, PartitionInfo, TopicInfo};
use ottla::record::Partition;
use ottla::time::Clock;
use ottla::tui::Start;
use ottla::tui::app::{App, Message};
use ottla::tui::request::{Draft, Reading, Reply, Request, Side, Write};
use ottla::tui::theme::Theme;
use ratatui::buffer::{Buffer, Cell};

use super::cluster::Cluster;

/// 2027-01-15 08:00 UTC.
pub const NOW: i64 = 1_800_000_000_000;

pub fn clock() -> Clock {
    Clock { now: NOW, zone: TimeZone::UTC }
}

pub struct Driver {
    pub app: App,
    pub cluster: Cluster,
    pub theme: Theme,
    /// Those that the cluster did not take.
    pub requests: Vec<Request>,
    /// While set, the cluster answers nothing.
    pub frozen: bool,
}

impl Driver {
    /// An 80×24 explorer that has heard nothing yet.
    pub fn new(connection: &Connection, topics: &[&str]) -> Self {
        let start = Start { topics: topics.iter().map(ToString::to_string).collect(), ..Start::default() };
        let app = App::new(connection, start, clock()).unwrap();
        let mut driver =
            Self { app, cluster: Cluster::default(), theme: Theme::DARK, requests: Vec::new(), frozen: true };
        driver.resize(80, 24);
        driver
    }

    /// Connected to a shop with 40 orders and an empty `payments`.
    pub fn shop(topics: &[&str]) -> Self {
        let mut driver = Self::new(&Connection::new("kafka:9092"), topics);
        for (topic, partitions) in [("__consumer_offsets", 1), ("orders", 3), ("payments", 1)] {
            driver.cluster.create(topic, partitions);
        }
        (0..40).for_each(|number| driver.order(number));
        driver.frozen = false;
        driver.reply(Reply::Link(Link::Up));
        driver.list_topics();
        driver.reply(Reply::Groups(Board { listed: true, ..Board::default() }));
        for (second, end) in [(0, 5_000_000), (1, 5_000_400), (2, 5_001_600), (3, 5_003_600)] {
            let reading = |end| {
                Ok(Reading { at: second * 1000, span: end, end, held_back: 0, answered: 1, partial: false })
            };
            driver
                .reply(Reply::Gauges(vec![("orders".into(), reading(end)), ("payments".into(), reading(0))]));
        }
        driver
    }

    pub fn order(&mut self, number: i64) {
        let value = format!(
            r#"{{"orderId":"ORD-{}","id":9007199254740993,"amount":1.10,"items":[{{"sku":"A","gift":true}}],"tags":[]}}"#,
            1000 + number
        );
        let (partition, key) = (Partition::new("orders", number as i32 % 3), format!("cust-{}", number % 7));
        let at = NOW - 300_000 + number * 1_001;
        self.cluster.write(
            &partition,
            at,
            Some(key.as_bytes()),
            Some(value.as_bytes()),
            &[("trace", b"ab12")],
        );
    }

    pub fn list_topics(&mut self) {
        let partitions: Vec<_> = self.cluster.logs.keys().collect();
        let info = |partition: &&Partition| PartitionInfo {
            id: partition.id,
            leader: Some(1),
            replicas: vec![1],
            in_sync: vec![1],
        };
        let topic = |own: &[&Partition]| TopicInfo {
            name: own[0].topic.clone(),
            partitions: own.iter().map(info).collect(),
            failure: None,
        };
        self.reply(Reply::Topics(Ok(partitions.chunk_by(|a, b| a.topic == b.topic).map(topic).collect())));
    }

    fn update(&mut self, message: Message) {
        for request in self.app.update(message, NOW) {
            self.requests.extend(self.cluster.submit(request));
        }
    }

    /// Delivers one reply of the cluster's, if it has any.
    pub fn step(&mut self) -> bool {
        let next =
            [Side::Older, Side::Newer].into_iter().find_map(|side| Some((side, self.cluster.step(side)?)));
        next.map(|(side, flow)| self.update(Message::Reply(Reply::Stream(side, flow)))).is_some()
    }

    pub fn settle(&mut self) -> &mut Self {
        while !self.frozen && self.step() {}
        self
    }

    pub fn reply(&mut self, reply: Reply) -> &mut Self {
        self.update(Message::Reply(reply));
        self.settle()
    }

    pub fn event(&mut self, event: Event) -> &mut Self {
        self.update(Message::Input(event));
        self.settle()
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.event(Event::Resize(width, height))
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        self.event(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    /// Clicks on the first cell of `text`.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let at = self.find(text);
        self.mouse(MouseEventKind::Down(MouseButton::Left), at)
    }

    /// Types `keys`, where a name in angle brackets, such as `<ctrl-s>`, is one key.
    pub fn keys(&mut self, mut keys: &str) -> &mut Self {
        while let Some(first) = keys.chars().next() {
            let (key, rest) = match keys.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
                Some((name, rest)) => (crokey::parse(name).unwrap().into(), rest),
                None => (KeyEvent::from(KeyCode::Char(first)), &keys[first.len_utf8()..]),
            };
            self.event(Event::Key(key));
            keys = rest;
        }
        self
    }

    pub fn sent(&self) -> Vec<&Draft> {
        self.requests
            .iter()
            .filter_map(|request| match request {
                Request::Write(Write::Send(draft)) => Some(&**draft),
                _ => None,
            })
            .collect()
    }

    pub fn buffer(&self) -> Buffer {
        let mut buffer = Buffer::empty(self.app.area());
        self.app.draw(&mut buffer, &self.theme);
        buffer
    }

    pub fn screen(&self) -> String {
        let buffer = self.buffer();
        let rows = buffer.content.chunks(buffer.area.width.max(1).into());
        rows.map(|row| row.iter().map(Cell::symbol).collect::<String>().trim_end().to_owned() + "\n")
            .collect()
    }

    /// The column and row where `text` first starts.
    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let place =
            |(y, line): (usize, &str)| Some((line[..line.find(text)?].chars().count() as u16, y as u16));
        screen.lines().enumerate().find_map(place).unwrap_or_else(|| panic!("no {text:?} in\n{screen}"))
    }

    #[track_caller]
    pub fn cell(&self, text: &str) -> Cell {
        self.buffer()[self.find(text)].clone()
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.find(text);
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen().contains(text), "{text:?} is in\n{}", self.screen());
        self
    }
}
