//! Noticing that a topic was deleted and created again under a read. The client does not say, and
//! goes on at the same offsets of the new log.
//!
//! The broker that is asked may hang, so no read waits long for it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::{Gap, Range};
use crate::engine::{Cancel, Engine, Failure, FailureKind, TopicInfo};

/// A topic is not made anew and filled again in less time than this, so a quick read asks only once.
const MOMENT: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(1);

type Ids = BTreeMap<String, String>;

/// Which topics a plan was made for.
pub(super) struct Identity {
    topics: Vec<TopicInfo>,
    ids: OnceLock<Ids>,
    since: Instant,
}

impl Identity {
    /// Returns at once, and learns the ids meanwhile.
    pub fn of(topics: Vec<TopicInfo>, engine: &Engine) -> Arc<Self> {
        let identity = Arc::new(Self { topics, ids: OnceLock::new(), since: Instant::now() });
        identity.ask(engine, |identity, ids| _ = identity.ids.set(ids));
        identity
    }

    fn ask(self: &Arc<Self>, engine: &Engine, take: impl FnOnce(&Self, Ids) + Send + 'static) {
        let (identity, admin) = (Arc::clone(self), engine.admin());
        thread::spawn(move || {
            admin.topic_ids(&identity.topics, &Cancel::default()).map(|ids| take(&identity, ids))
        });
    }

    /// A gap for each of `ranges` whose topic is now another.
    pub fn gaps(self: &Arc<Self>, ranges: &[Range], engine: &Engine) -> Vec<Gap> {
        let Some(then) = self.ids.get().filter(|_| self.since.elapsed() > MOMENT) else { return Vec::new() };
        let (reply, replies) = mpsc::channel();
        self.ask(engine, move |_, ids| _ = reply.send(ids));
        let now = replies.recv_timeout(PATIENCE).unwrap_or_default();
        let is_renewed = |topic: &str| then.get(topic).zip(now.get(topic)).is_some_and(|(a, b)| a != b);
        let message = "the topic was deleted and created again meanwhile, so records may be of either";
        let gap = |range: &Range| Gap {
            partition: range.partition.clone(),
            offsets: Some(range.start..range.end),
            failure: Failure::new(FailureKind::NotFound, message),
        };
        ranges.iter().filter(|range| is_renewed(&range.partition.topic)).map(gap).collect()
    }
}
