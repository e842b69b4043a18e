//! Noticing that a topic was deleted and created again under its reader. The client does not say, and
//! goes on at the same offsets of the new log.
//!
//! The broker that is asked may hang, so no reader waits long for it.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Cancel, Engine, TopicInfo};

/// A topic is not made anew and filled again in less time than this, so a quick read asks only once.
const MOMENT: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(1);

/// By the topic's name.
type Ids = BTreeMap<String, String>;

/// Which topics a reader's offsets belong to.
pub(super) struct Identity {
    topics: Vec<TopicInfo>,
    ids: Mutex<Ids>,
    since: Instant,
}

impl Identity {
    /// Returns at once, and learns the ids meanwhile.
    pub fn of(topics: Vec<TopicInfo>, engine: &Engine) -> Arc<Self> {
        let identity = Arc::new(Self { topics, ids: Mutex::default(), since: Instant::now() });
        identity.ask(engine);
        identity
    }

    /// The topics that are now others, with their new ids.
    pub fn renewed(self: &Arc<Self>, engine: &Engine) -> Ids {
        if self.since.elapsed() < MOMENT {
            return Ids::new();
        }
        self.ask(engine).recv_timeout(PATIENCE).unwrap_or_default()
    }

    /// Notes that the reader has moved to the new topics.
    pub fn adopt(&self, renewed: Ids) {
        self.ids.lock().extend(renewed);
    }

    fn ask(self: &Arc<Self>, engine: &Engine) -> mpsc::Receiver<Ids> {
        let (identity, admin, (reply, replies)) = (Arc::clone(self), engine.admin(), mpsc::channel());
        thread::spawn(move || {
            let mut ids = admin.topic_ids(&identity.topics, &Cancel::default()).unwrap_or_default();
            let mut known = identity.ids.lock();
            ids.retain(|topic, id| known.entry(topic.clone()).or_insert_with(|| id.clone()) != id);
            _ = reply.send(ids);
        });
        replies
    }
}
