//! Turning a request into a plan. Nothing here writes.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cut, Readers, Step, TopicChange, TopicPlan, settings};
use crate::engine::{Cancel, Engine, Failure, FailureKind, NewTopic, TopicInfo};
use crate::kafka::{check_topic_name, mock};
use crate::time::Point;

const KEYS_MOVE: &str = "Keys will move: a key's new records can go to another partition than its earlier \
                         ones, so their order is lost. Partitions cannot be removed again.";

impl Engine {
    pub fn plan_topic(
        &self,
        name: &str,
        change: &TopicChange,
        cancel: &Cancel,
    ) -> Result<TopicPlan, Failure> {
        check_topic_name(name)?;
        let found = self.topic(name, cancel);
        let mut warnings = Vec::new();
        let step = match change {
            TopicChange::Create { like, partitions, replicas, config } => {
                match &found {
                    Ok(_) => {
                        return Err(Failure::new(
                            FailureKind::Exists,
                            format!("topic {name} already exists"),
                        ));
                    }
                    Err(why) if why.kind == FailureKind::Unreachable => return Err(why.clone()),
                    Err(_) => {}
                }
                let (partitions, replicas, config) = (*partitions, *replicas, config.clone());
                let asked = NewTopic { name: name.into(), partitions, replicas, config };
                Step::Create(self.completed(asked, like.as_deref(), cancel)?)
            }
            TopicChange::Configure(wanted) => {
                found.clone()?;
                let edits = settings::edits(&self.topic_settings(name, cancel)?, wanted)?;
                warnings.extend(edits.iter().filter_map(settings::loss));
                Step::Configure(edits)
            }
            &TopicChange::Grow(after) => {
                let before = found.clone()?.partitions.len() as i32;
                if after < before {
                    let message = format!("{name} has {before} partitions, and Kafka cannot remove any");
                    return Err(Failure::new(FailureKind::Invalid, message));
                }
                warnings.extend((after > before).then(|| KEYS_MOVE.into()));
                Step::Grow { before, after }
            }
            TopicChange::Truncate { partitions, before } => {
                let cuts = self.cuts(found.clone()?, partitions.as_ref(), *before, cancel)?;
                if matches!(before, Point::Offset(offset) if cuts.iter().any(|cut| cut.end < *offset)) {
                    warnings
                        .push("The offset is past the end of a partition, which loses all it has.".into());
                }
                Step::Truncate(cuts)
            }
            TopicChange::Delete => {
                let bounds = self.bounds(&[found.clone()?], cancel);
                let records =
                    bounds.values().map(|log| log.as_ref().ok().map(|log| log.end - log.start)).sum();
                Step::Delete { partitions: bounds.len() as i32, records }
            }
        };
        let destroys_data = match &step {
            Step::Create(_) | Step::Grow { .. } => false,
            Step::Configure(edits) => edits.iter().any(|edit| settings::loss(edit).is_some()),
            Step::Truncate(cuts) => !cuts.is_empty(),
            Step::Delete { .. } => true,
        };
        let topic = found.ok();
        if topic.as_ref().is_some_and(TopicInfo::is_internal) {
            warnings.push("This is an internal topic: Kafka or a tool beside it depends on it.".into());
        }
        let touches_readers = destroys_data || matches!(step, Step::Grow { before, after } if after > before);
        let readers =
            topic.as_ref().filter(|_| touches_readers).map(|topic| Readers::of(self, topic, cancel));
        let topic_id = topic.map(|topic| self.topic_id(&topic, cancel)).transpose()?.flatten();
        cancel.check()?;
        let cluster = self.admin().cluster_id()?;
        Ok(TopicPlan { topic: name.into(), step, warnings, destroys_data, readers, cluster, topic_id })
    }

    /// `None` on a cluster whose topics have no ids.
    pub(super) fn topic_id(&self, topic: &TopicInfo, cancel: &Cancel) -> Result<Option<String>, Failure> {
        match self.admin().topic_ids(std::slice::from_ref(topic), cancel) {
            Err(failure) if failure.kind == FailureKind::Unsupported => Ok(None),
            ids => Ok(ids?.remove(&*topic.name)),
        }
    }

    fn completed(&self, mut new: NewTopic, like: Option<&str>, cancel: &Cancel) -> Result<NewTopic, Failure> {
        let mut config = BTreeMap::new();
        if let Some(like) = like {
            let model = self.topic(like, cancel)?.partitions;
            new.partitions = new.partitions.or(Some(model.len() as i32));
            // A partition that is being moved has extra replicas.
            new.replicas = new.replicas.or(model.iter().map(|info| info.replicas.len() as i32).min());
            // Throttles name the model's own partitions and brokers.
            let copied = (self.topic_settings(like, cancel)?.into_iter())
                .filter(|setting| setting.is_override && !setting.name.ends_with(".throttled.replicas"));
            config.extend(copied.map(|setting| (setting.name, setting.value)));
        }
        config.extend(settings::plain(new.config.iter().map(|(name, value)| (name, Some(value))))?);
        let known = |(name, value): (String, Option<String>)| match value {
            Some(value) => Ok((name, value)),
            None => Err(Failure::new(FailureKind::Invalid, format!("{name} is hidden, so give its value"))),
        };
        new.config = config.into_iter().map(known).collect::<Result<_, _>>()?;
        Ok(new)
    }

    fn cuts(
        &self,
        mut topic: TopicInfo,
        chosen: Option<&BTreeSet<i32>>,
        point: Point,
        cancel: &Cancel,
    ) -> Result<Vec<Cut>, Failure> {
        chosen.into_iter().flatten().try_for_each(|&id| topic.check_partition(id))?;
        topic.partitions.retain(|info| chosen.is_none_or(|chosen| chosen.contains(&info.id)));
        self.check_truncates(&topic.name, cancel)?;
        // The ends come first, so that a record which arrives meanwhile is not taken for an old one.
        let bounds = self.bounds(std::slice::from_ref(&topic), cancel);
        let mut at_time = match point {
            Point::Time(_) if mock::has_id(&self.admin().cluster_id()?) => {
                return Err(Failure::new(
                    FailureKind::Unsupported,
                    "this cluster cannot find offsets by time",
                ));
            }
            Point::Time(time) => self.admin().offsets_at(&topic.ids().collect::<Vec<_>>(), time, cancel),
            _ => BTreeMap::new(),
        };
        let mut cuts = Vec::new();
        for (partition, log) in bounds {
            let named = |why: Failure| why.at(&partition);
            let log = log.map_err(named)?;
            let before = match point {
                Point::Start => log.start,
                Point::End => log.end,
                Point::Offset(offset) => offset,
                Point::Time(_) => {
                    at_time.remove(&partition).unwrap_or(Ok(Some(0))).map_err(named)?.unwrap_or(log.end)
                }
            };
            if before.min(log.end) > log.start {
                cuts.push(Cut { partition, start: log.start, before: before.min(log.end), end: log.end });
            }
        }
        Ok(cuts)
    }

    /// Says early, and better, what the broker would. Without the settings, that is left to the broker.
    fn check_truncates(&self, topic: &str, cancel: &Cancel) -> Result<(), Failure> {
        let settings = self.topic_settings(topic, cancel).unwrap_or_default();
        let policy = settings.into_iter().find(|setting| setting.name == "cleanup.policy");
        if policy.and_then(|policy| policy.value).as_deref() == Some("compact") {
            let message =
                format!("Kafka does not truncate {topic}, since its cleanup.policy is only compact");
            return Err(Failure::new(FailureKind::Invalid, message));
        }
        Ok(())
    }
}
