//! Settings' times and sizes, as people write them.

use crate::engine::{Failure, FailureKind};
use crate::{text, time};

const SIZES: [(&str, i64); 9] = [
    ("TiB", 1 << 40),
    ("GiB", 1 << 30),
    ("MiB", 1 << 20),
    ("KiB", 1 << 10),
    ("TB", 1_000_000_000_000),
    ("GB", 1_000_000_000),
    ("MB", 1_000_000),
    ("kB", 1_000),
    ("B", 1),
];
/// The settings for which -1 means no limit. Elsewhere it has other meanings.
const LIMITS: [&str; 2] = ["retention.ms", "retention.bytes"];

/// A time or a size in a fitting unit, such as `7d`, `1 GiB` or `unlimited`, where that adds something.
pub fn readable(name: &str, value: &str) -> Option<String> {
    let number: i64 = value.parse().ok()?;
    let is_time = is_time(name);
    if (number == i64::MAX && (is_time || is_size(name))) || (number == -1 && is_limit(name)) {
        Some("unlimited".into())
    } else if number < 1_000 {
        None
    } else if is_time {
        let span = time::span(number);
        let is_exact = time::parse_duration(&span).is_ok_and(|read| read.as_millis() == number as u128);
        Some(if is_exact { span } else { format!("~{span}") })
    } else if is_size(name) {
        let whole = SIZES.iter().find(|(_, bytes)| number % bytes == 0 && number / bytes < 1_024);
        Some(whole.map_or_else(
            || format!("~{}", text::size(number as u64)),
            |(unit, bytes)| format!("{} {unit}", number / bytes),
        ))
    } else {
        None
    }
}

/// The value as Kafka has it, followed by its readable form: `604800000 (7d)`.
pub fn with_units(name: &str, value: &str) -> String {
    readable(name, value).map_or_else(|| value.into(), |readable| format!("{value} ({readable})"))
}

/// The value as Kafka takes it.
pub(super) fn plain(name: &str, value: &str) -> Result<String, Failure> {
    let value = value.trim();
    let (number, forms) = if is_time(name) {
        let ms = time::parse_duration(value).ok().and_then(|time| i64::try_from(time.as_millis()).ok());
        (ms, "milliseconds, or a time such as 90m, 12h or 7d")
    } else if is_size(name) {
        (bytes(value), "bytes, or a size such as 500MB or 1GiB")
    } else {
        return Ok(value.into());
    };
    let unlimited =
        matches!(value, "unlimited" | "forever").then(|| if is_limit(name) { -1 } else { i64::MAX });
    let number = value.parse().ok().or_else(|| text::parse_count(value)).or(unlimited).or(number);
    number.map(|number| number.to_string()).ok_or_else(|| {
        Failure::new(
            FailureKind::Invalid,
            format!("{name} takes {forms}, not \"{}\"", text::truncate(value, 40)),
        )
    })
}

fn is_time(name: &str) -> bool {
    name.rsplit('.').next() == Some("ms")
}

fn is_size(name: &str) -> bool {
    name.rsplit('.').next() == Some("bytes")
}

fn is_limit(name: &str) -> bool {
    LIMITS.iter().any(|limit| name.ends_with(limit)) && !name.ends_with("delete.retention.ms")
}

fn bytes(value: &str) -> Option<i64> {
    let (number, unit) = value.split_at(value.find(|c: char| c.is_ascii_alphabetic())?);
    let (_, size) = SIZES.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    let (whole, fraction) = number.trim_end().split_once('.').unwrap_or((number.trim_end(), ""));
    let digits: u64 = format!("{whole}{fraction}").parse().ok()?;
    (i128::from(digits) * i128::from(*size) / 10_i128.checked_pow(fraction.len() as u32)?).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_become_plain_numbers() {
        for (name, typed, sent) in [
            ("retention.ms", "7d", "604800000"),
            ("retention.ms", " 1h30m", "5400000"),
            ("retention.ms", "604,800,000", "604800000"),
            ("retention.ms", "-1", "-1"),
            ("retention.ms", "forever", "-1"),
            ("max.compaction.lag.ms", "unlimited", "9223372036854775807"),
            ("retention.bytes", "1GiB", "1073741824"),
            ("segment.bytes", "1.5 gb", "1500000000"),
            ("cleanup.policy", "compact,delete", "compact,delete"),
        ] {
            assert_eq!(plain(name, typed).unwrap(), sent, "{typed}");
        }
    }

    #[test]
    fn a_doubtful_unit_is_refused() {
        for typed in ["1G", "7d", "", "-1GiB", "1,5GB", "99999999999TiB"] {
            assert!(plain("retention.bytes", typed).is_err(), "{typed}");
        }
        for typed in ["1GiB", "1 month", "-7d", "1.5"] {
            assert!(plain("retention.ms", typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_readable_form_is_exact_or_marked() {
        assert_eq!(with_units("retention.ms", "604800000"), "604800000 (7d)");
        assert_eq!(with_units("segment.bytes", "1073741824"), "1073741824 (1 GiB)");
        assert_eq!(with_units("min.insync.replicas", "2000"), "2000");
        for name in LIMITS {
            for number in (0..40).flat_map(|power| [1_i64 << power, 1_000 * 3_i64.pow(power / 2)]).chain([-1])
            {
                let value = number.to_string();
                if let Some(shown) = readable(name, &value).filter(|shown| !shown.starts_with('~')) {
                    assert_eq!(plain(name, &shown).unwrap(), value);
                }
            }
        }
    }
}
