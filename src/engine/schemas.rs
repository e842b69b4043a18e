//! The cluster's registry, and how a topic's records use it.

use std::ops::ControlFlow;

use super::{Cancel, Direction, Edge, Engine, PageSize, Source};
use crate::codec::{Decoder, Frame, Framing, MessageChoice, Part};
use crate::registry::Registry;
use crate::time::Point;

/// How many of a topic's newest records may show its framing.
const SAMPLE: PageSize = PageSize { records: 20, bytes: 4 << 20 };

impl Engine {
    pub fn registry(&self) -> Option<&Registry> {
        self.0.registry.as_ref()
    }

    /// A decoder that asks the registry, if there is one.
    pub fn decoder(&self) -> Decoder {
        self.registry()
            .map_or_else(Decoder::default, |registry| Decoder::default().with_schemas(registry.schemas()))
    }

    /// Where the newest framed record of a topic has its schema's id. With none to be read, it is
    /// the prefix, which every reader understands.
    pub fn framing(&self, topic: &str, part: Part, cancel: &Cancel) -> Framing {
        self.habit(topic, part, cancel).0
    }

    /// As [`Self::framing`], with the message that the record names if it is Protobuf.
    pub fn habit(&self, topic: &str, part: Part, cancel: &Cancel) -> (Framing, MessageChoice) {
        let source = Source { topics: vec![topic.into()], ..Source::default() };
        let mut found = None;
        if let Ok(plan) = self.plan(&source, &Edge::At(Point::Start), &Edge::At(Point::End), cancel) {
            self.merge(plan, Direction::Newest).page(SAMPLE, cancel, |step| {
                found = found.take().or_else(|| {
                    step.records.iter().find_map(|record| {
                        let frame = Frame::of(&record.view(), part)?;
                        let message = frame.message().map(|(indexes, _)| MessageChoice::At(indexes));
                        Some((frame.framing(), message.unwrap_or_default()))
                    })
                });
                ControlFlow::Continue(())
            });
        }
        found.unwrap_or_default()
    }
}
