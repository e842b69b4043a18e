//! Dates and times: between counts since 1970, or since midnight, and RFC 3339 text.

use std::io::Write;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use jiff::fmt::temporal::Pieces;

/// Counting on civil time reaches 9999-12-31, a common "never" that a `Timestamp` stops short of.
const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const NANOS_A_SECOND: i128 = 1_000_000_000;
const NANOS_A_DAY: i128 = 86_400 * NANOS_A_SECOND;

/// The numbers are the decimal places of a second that a type counts.
#[derive(Clone, Copy, Debug)]
pub enum Temporal {
    Date,
    Time(u8),
    Instant(u8),
    Local(u8),
}

impl Temporal {
    pub fn is_int(self) -> bool {
        matches!(self, Self::Date | Self::Time(3))
    }

    fn unit_nanos(self) -> i128 {
        match self {
            Self::Date => NANOS_A_DAY,
            Self::Time(places) | Self::Instant(places) | Self::Local(places) => {
                10_i128.pow((9 - places).into())
            }
        }
    }

    /// Writes a JSON string, or the bare count if it is no time in the years 0 to 9999.
    pub fn write(self, count: i64, out: &mut Vec<u8>) {
        let written = match (self, self.civil(count)) {
            (_, None) => write!(out, "{count}"),
            (Self::Date, Some(at)) => write!(out, "\"{}\"", at.date()),
            (Self::Time(places), Some(at)) => write!(out, "\"{:.*}\"", places.into(), at.time()),
            (Self::Instant(places), Some(at)) => write!(out, "\"{at:.*}Z\"", places.into()),
            (Self::Local(places), Some(at)) => write!(out, "\"{at:.*}\"", places.into()),
        };
        written.expect("a time always fits in a vector");
    }

    fn civil(self, count: i64) -> Option<DateTime> {
        let nanos = i128::from(count) * self.unit_nanos();
        if matches!(self, Self::Time(_)) && !(0..NANOS_A_DAY).contains(&nanos) {
            return None;
        }
        let since = SignedDuration::new((nanos / NANOS_A_SECOND) as i64, (nanos % NANOS_A_SECOND) as i32);
        EPOCH.checked_add(since).ok().filter(|at| at.year() >= 0)
    }

    pub fn parse(self, text: &str) -> Result<i64, String> {
        let nanos = self.nanos(text).ok_or_else(|| format!("expected {}", self.expected()))?;
        if nanos % self.unit_nanos() != 0 {
            return Err(format!("is too precise; expected {}", self.expected()));
        }
        (nanos / self.unit_nanos()).try_into().map_err(|_| "is too far from 1970 for this type".into())
    }

    fn nanos(self, text: &str) -> Option<i128> {
        if let Self::Time(_) = self {
            // The parser would drop a date or an offset without a word.
            let time: Time = text.parse().ok().filter(|_| !text.contains(['-', '+', '[']))?;
            return Some(time.duration_since(Time::midnight()).as_nanos());
        }
        let pieces = Pieces::parse(text).ok()?;
        let offset = match (self, pieces.time(), pieces.to_numeric_offset()) {
            (Self::Instant(_), _, Some(offset)) => offset.seconds(),
            (Self::Date, None, None) | (Self::Local(_), _, None) => 0,
            _ => return None,
        };
        let at = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        Some(at.duration_since(EPOCH).as_nanos() - i128::from(offset) * NANOS_A_SECOND)
    }

    pub fn expected(self) -> String {
        let fraction = |places: u8| &"789012345"[..places.into()];
        match self {
            Self::Date => "a date such as \"2024-02-29\"".into(),
            Self::Time(places) => format!("a time of day such as \"12:34:56.{}\"", fraction(places)),
            Self::Instant(places) => format!("a time such as \"2024-02-29T12:34:56.{}Z\"", fraction(places)),
            Self::Local(places) => {
                format!("a local time such as \"2024-02-29T12:34:56.{}\"", fraction(places))
            }
        }
    }
}
