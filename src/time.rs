//! Times and durations, shown and typed. A time is milliseconds since the epoch.

use std::time::Duration;

use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime, civil};

use crate::text::{escape, parse_count, truncate};

const UNITS: [(&str, i64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
const TIME_FORMS: &str = "15m, 09:00, 2027-01-02 09:00, 2027-01-02T09:00Z or @EPOCH_MS";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TimeError(String);

impl TimeError {
    fn new(text: &str, what: &str, forms: &str) -> Self {
        Self(format!("\"{}\" is not {what}; try {forms}", truncate(&escape(text), 40)))
    }
}

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// The present moment and the user's time zone, passed in so that tests can fix them.
///
/// A producer can stamp a record with any number. One that is no date is shown as it is.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: i64,
    pub zone: TimeZone,
}

impl Clock {
    pub fn system() -> Self {
        Self { now: now(), zone: TimeZone::system() }
    }

    /// `09:14:02.120`.
    pub fn time_of_day(&self, ms: i64) -> String {
        self.format(ms, "%H:%M:%S%.3f")
    }

    /// `2027-01-02 09:14:02.120`.
    pub fn date_time(&self, ms: i64) -> String {
        // A dump does this for every record, and `strftime` would take a third of its time.
        let local = Timestamp::from_millisecond(ms).ok().map(|time| self.zone.to_datetime(time));
        let Some(time) = local.filter(|time| time.year() >= 0) else {
            return self.format(ms, "%Y-%m-%d %H:%M:%S%.3f");
        };
        let mut text = b"0000-00-00 00:00:00.000".to_vec();
        let [month, day, hour, minute, second] =
            [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i16::from);
        let numbers = [time.year(), month, day, hour, minute, second, time.millisecond()];
        for (digits, mut number) in text.split_mut(|&byte| byte != b'0').zip(numbers) {
            for digit in digits.iter_mut().rev() {
                *digit += (number % 10) as u8;
                number /= 10;
            }
        }
        String::from_utf8(text).expect("digits are text")
    }

    /// `2027-01-02T09:14:02.120+01:00`, as in RFC 3339.
    pub fn with_offset(&self, ms: i64) -> String {
        self.format(ms, "%Y-%m-%dT%H:%M:%S%.3f%:z")
    }

    /// With its date, unless that is today's.
    pub fn recent(&self, ms: i64) -> String {
        if self.is_today(ms) { self.time_of_day(ms) } else { self.date_time(ms) }
    }

    /// The zone as it stands now: `UTC`, `CET +01:00`, or `UTC-03:00` where it has no short name.
    pub fn zone_label(&self) -> String {
        match (self.format(self.now, "%Z"), self.format(self.now, "%:z")) {
            (name, _) if name == "UTC" => name,
            (name, offset) if name.starts_with(char::is_alphabetic) => format!("{name} {offset}"),
            (_, offset) => format!("UTC{offset}"),
        }
    }

    pub fn is_today(&self, ms: i64) -> bool {
        self.local(ms).zip(self.local(self.now)).is_some_and(|(then, now)| then.date() == now.date())
    }

    /// Reads `now`, a time ago (`15m`, `-2h`), `@EPOCH_MS`, a date with or without a time and a
    /// zone, or a time of day, which is its latest occurrence.
    pub fn parse(&self, text: &str) -> Result<i64, TimeError> {
        self.read(text.trim()).ok_or_else(|| TimeError::new(text, "a time", TIME_FORMS))
    }

    fn read(&self, text: &str) -> Option<i64> {
        if text.eq_ignore_ascii_case("now") {
            return Some(self.now);
        }
        if let Some(ms) = text.strip_prefix('@') {
            return ms.parse().ok();
        }
        if let Some(ago) = duration_ms(text.strip_prefix('-').unwrap_or(text)) {
            return self.now.checked_sub(ago);
        }
        match text.find(|c: char| !c.is_ascii_digit()).map(|at| (at, text.as_bytes()[at]))? {
            (1, b':') => self.latest(&format!("0{text}")),
            (2, b':') => self.latest(text),
            (4, b'-') => self.dated(text),
            _ => None,
        }
    }

    fn dated(&self, text: &str) -> Option<i64> {
        let pieces = Pieces::parse(text).ok()?;
        let zone = match pieces.to_numeric_offset() {
            Some(offset) => TimeZone::fixed(offset),
            None => pieces.to_time_zone().ok()?.unwrap_or_else(|| self.zone.clone()),
        };
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(civil::Time::midnight()));
        Some(zone.to_timestamp(local).ok()?.as_millisecond())
    }

    fn latest(&self, time_of_day: &str) -> Option<i64> {
        let today = self.local(self.now)?.date();
        // In the zone that the text names it may already be tomorrow, or still yesterday.
        std::iter::successors(today.tomorrow().ok(), |day| day.yesterday().ok())
            .take(4)
            .filter_map(|day| self.dated(&format!("{day}T{time_of_day}")))
            .find(|&ms| ms <= self.now)
    }

    fn local(&self, ms: i64) -> Option<ZonedDateTime> {
        Some(Timestamp::from_millisecond(ms).ok()?.to_zoned_datetime(self.zone.clone()))
    }

    fn format(&self, ms: i64, layout: &str) -> String {
        self.local(ms).map_or_else(|| ms.to_string(), |time| time.strftime(layout).to_string())
    }
}

/// A length of time in its two largest units: `4m 12s`, `2h`, `120ms`.
pub fn span(ms: i64) -> String {
    let (first, rest) = largest_unit(ms);
    match rest {
        Some((count, unit)) if count > 0 && unit != "ms" => format!("{first} {count}{unit}"),
        _ => first,
    }
}

/// A length of time in its largest unit: `4m`.
pub fn short_span(ms: i64) -> String {
    largest_unit(ms).0
}

/// The whole count of the largest unit that fits, and what remains in the next unit.
fn largest_unit(ms: i64) -> (String, Option<(i64, &'static str)>) {
    let Some(index) = UNITS.iter().position(|(_, length)| ms / length != 0) else {
        return ("0s".into(), None);
    };
    let (unit, length) = UNITS[index];
    let rest = UNITS.get(index + 1).map(|&(next, next_length)| ((ms % length).abs() / next_length, next));
    (format!("{}{unit}", ms / length), rest)
}

/// Reads `500ms`, `10s`, `1.5h`, `1h30m`, `2 days` or `1w`. A day is 24 hours.
pub fn parse_duration(text: &str) -> Result<Duration, TimeError> {
    duration_ms(text.trim())
        .map(|ms| Duration::from_millis(ms as u64))
        .ok_or_else(|| TimeError::new(text, "a duration", "500ms, 10s, 15m, 1h30m or 7d"))
}

fn duration_ms(text: &str) -> Option<i64> {
    // jiff also reads `09:00` as nine hours, which here is a time of day.
    if !text.starts_with(|c: char| c.is_ascii_digit()) || text.contains(':') {
        return None;
    }
    let span: jiff::Span = text.parse().ok()?;
    let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    i64::try_from(duration.as_millis().abs()).ok()
}

/// A place in a partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Start,
    End,
    Offset(i64),
    Time(i64),
}

impl Point {
    /// Reads `start`, `end`, an offset (with commas too, as offsets are shown) or a time.
    pub fn parse(text: &str, clock: &Clock) -> Result<Self, TimeError> {
        let word = text.trim();
        let point = match word.to_ascii_lowercase().as_str() {
            "start" => Some(Self::Start),
            "end" => Some(Self::End),
            _ => parse_count(word).map(Self::Offset).or_else(|| clock.read(word).map(Self::Time)),
        };
        point.ok_or_else(|| {
            TimeError::new(text, "a position", &format!("start, end, an offset, {TIME_FORMS}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utc(text: &str) -> i64 {
        text.parse::<Timestamp>().unwrap().as_millisecond()
    }

    fn berlin() -> Clock {
        Clock { now: utc("2027-01-02T08:14:02.120Z"), zone: TimeZone::get("Europe/Berlin").unwrap() }
    }

    #[test]
    fn times_are_shown_in_the_zone_and_read_back() {
        let clock = berlin();
        let shown =
            [Clock::time_of_day, Clock::date_time, Clock::with_offset].map(|show| show(&clock, clock.now));
        assert_eq!(shown, ["09:14:02.120", "2027-01-02 09:14:02.120", "2027-01-02T09:14:02.120+01:00"]);
        assert_eq!(shown.map(|text| clock.parse(&text).unwrap()), [clock.now; 3]);
        assert!(clock.is_today(utc("2027-01-01T23:00Z")) && !clock.is_today(utc("2027-01-01T22:59Z")));
    }

    #[test]
    fn a_zone_is_named_with_its_offset() {
        let label = |name| Clock { zone: TimeZone::get(name).unwrap(), ..berlin() }.zone_label();
        assert_eq!(
            ["Etc/UTC", "Europe/Berlin", "America/Sao_Paulo"].map(label),
            ["UTC", "CET +01:00", "UTC-03:00"]
        );
    }

    #[test]
    fn a_timestamp_that_is_no_date_is_shown_raw() {
        for ms in [i64::MIN, i64::MAX, 1_790_000_000_000_000] {
            assert_eq!(berlin().date_time(ms), ms.to_string());
            assert!(!berlin().is_today(ms) && span(ms).contains('d'));
        }
    }

    #[test]
    fn points_are_read() {
        let parse = |text| Point::parse(text, &berlin());
        for (text, time) in [
            ("2027-01-02T09:00Z", "2027-01-02T09:00Z"),
            ("2027-01-02 09:00", "2027-01-02T08:00Z"),
            ("2026-07-02", "2026-07-01T22:00Z"),
            (" 9:00\r\n", "2027-01-02T08:00Z"),
            ("09:30", "2027-01-01T08:30Z"),
            ("08:00Z", "2027-01-02T08:00Z"),
            ("15m", "2027-01-02T07:59:02.120Z"),
            ("-1d2h", "2027-01-01T06:14:02.120Z"),
            ("@1000", "1970-01-01T00:00:01Z"),
        ] {
            assert_eq!(parse(text), Ok(Point::Time(utc(time))), "{text}");
        }
        assert_eq!(
            ["start", "END", "20270102", "833,120"].map(|text| parse(text).unwrap()),
            [Point::Start, Point::End, Point::Offset(20_270_102), Point::Offset(833_120)]
        );
        for text in ["", "-5", "1,2", "25:00", "2027-02-30", "3mo", "99999999999999999999", "é"] {
            assert!(parse(text).unwrap_err().to_string().contains("is not a position"), "{text}");
        }
    }

    #[test]
    fn durations_are_shown_and_read() {
        assert_eq!(
            [0, 120, 4200, 252_000, 7_200_000, -90_000].map(span),
            ["0s", "120ms", "4s", "4m 12s", "2h", "-1m 30s"]
        );
        assert_eq!(short_span(252_000), "4m");
        assert_eq!(
            ["500ms", "1.5s", "4m 12s", "1w"].map(|text| parse_duration(text).unwrap().as_millis()),
            [500, 1500, 252_000, 604_800_000]
        );
        assert!(["10", "-1s", "soon"].iter().all(|text| parse_duration(text).is_err()));
    }
}
