//! Which settings a request changes, and which of those changes cost records.

use std::collections::{BTreeMap, BTreeSet};

use super::{Edit, Setting, units};
use crate::engine::{Failure, FailureKind};

/// Lowering one of these lets the broker remove what it would have kept.
const KEEPERS: [(&str, &str); 4] = [
    ("retention.ms", "records older than the new limit"),
    ("retention.bytes", "each partition's oldest records beyond the new limit"),
    ("delete.retention.ms", "tombstones older than the new limit, if it compacts the topic"),
    ("min.compaction.lag.ms", "keys' earlier values sooner, if it compacts the topic"),
];

/// The values as Kafka takes them, by name.
pub(super) fn plain<'a>(
    wanted: impl Iterator<Item = (&'a String, Option<&'a String>)>,
) -> Result<BTreeMap<String, Option<String>>, Failure> {
    let mut values = BTreeMap::new();
    for (name, value) in wanted {
        let name = name.trim();
        let value = value.map(|value| units::plain(name, value)).transpose()?;
        if name.is_empty() {
            return Err(Failure::new(FailureKind::Invalid, "a setting needs a name"));
        } else if values.insert(name.to_owned(), value).is_some() {
            return Err(Failure::new(FailureKind::Invalid, format!("{name} is given twice")));
        }
    }
    Ok(values)
}

pub(super) fn edits(now: &[Setting], wanted: &[(String, Option<String>)]) -> Result<Vec<Edit>, Failure> {
    let mut edits = Vec::new();
    for (name, after) in plain(wanted.iter().map(|(name, value)| (name, value.as_ref())))? {
        let setting = now.iter().find(|setting| setting.name == name);
        // The broker judges a name that is set, since it takes some that it does not list.
        if setting.is_none() && after.is_none() {
            return Err(Failure::new(FailureKind::NotFound, format!("the topic has no setting {name}")));
        }
        let before = setting.and_then(|setting| setting.value.clone());
        let was_override = setting.is_some_and(|setting| setting.is_override);
        let stays = if was_override { after.is_some() && after == before } else { after.is_none() };
        if !stays {
            let default = setting.and_then(|setting| setting.default.clone());
            edits.push(Edit { name, before, was_override, after, default });
        }
    }
    Ok(edits)
}

/// What the edit may destroy, as a sentence. A value that is not known counts as the worst.
pub(super) fn loss(edit: &Edit) -> Option<String> {
    let (name, before, after) = (&*edit.name, edit.before.as_deref(), edit.result());
    if name == "cleanup.policy" {
        return (after.is_none() || before.map(words) != after.map(words)).then(|| {
            "Changing cleanup.policy changes what the broker removes: compact drops each key's earlier values, \
             and delete drops all that is past retention."
                .into()
        });
    }
    if name == "remote.storage.enable" && before == Some("true") && after != before {
        return Some("Turning off remote storage can delete the records that are kept there.".into());
    }
    let (_, lost) = KEEPERS.iter().find(|(keeper, _)| *keeper == name)?;
    // A negative limit is no limit.
    let limit =
        |value: Option<&str>| value?.parse::<i64>().ok().map(|n| u64::try_from(n).unwrap_or(u64::MAX));
    match limit(after) {
        None => Some(format!("The default of {name} may be lower. If it is, the broker will delete {lost}.")),
        Some(after) => (after < limit(before).unwrap_or(u64::MAX))
            .then(|| format!("With {name} lowered, the broker will delete {lost}.")),
    }
}

/// The parts of a value that is a list.
pub(super) fn words(list: &str) -> BTreeSet<&str> {
    list.split(',').map(str::trim).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_that_can_cost_records_is_a_loss() {
        for (name, before, after, is_loss) in [
            ("retention.ms", "1000", Some("999"), true),
            ("retention.ms", "-1", Some("9999999"), true),
            ("retention.ms", "1000", None, true),
            ("retention.ms", "1000", Some("-1"), false),
            ("retention.ms", "1000", Some("1000"), false),
            ("retention.bytes", "-1", Some("1"), true),
            ("cleanup.policy", "compact", Some("delete"), true),
            ("cleanup.policy", "compact,delete", Some("delete, compact"), false),
            ("max.message.bytes", "1000", Some("1"), false),
        ] {
            let (before, after) = (Some(before.into()), after.map(Into::into));
            let edit = Edit { name: name.into(), before, was_override: true, after, default: None };
            assert_eq!(loss(&edit).is_some(), is_loss, "{edit:?}");
        }
    }
}
