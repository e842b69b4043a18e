//! The well-known types, which read as a person would write them rather than as their fields.

use std::io::Write;

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp};

use super::scalar::Scalar;
use super::types::{Field, Kind, Rule};
use super::wire::Wire;
use crate::codec::decimal::{self, Number};
use crate::codec::input::Input;
use crate::json;

const NANOS: i32 = 1_000_000_000;
/// The start of the year 1, before which Protobuf has no timestamps.
const FIRST_SECOND: i64 = -62_135_596_800;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Any,
    /// `Value`.
    Json,
    /// `Struct` and `ListValue`.
    Collection,
    /// `StringValue` and its like.
    Wrapper,
    Plain(Plain),
}

/// A type whose few scalar fields read as one string or number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plain {
    Timestamp,
    Duration,
    Date,
    TimeOfDay,
    /// Confluent's.
    ScaledDecimal,
    /// Google's.
    TextDecimal,
}

impl Known {
    /// A schema may declare a type of its own under one of these names, so the fields must fit too.
    pub fn of(name: &str, fields: &[Field]) -> Option<Self> {
        use Scalar::{Bytes, Int32, Int64, String, Uint32};
        if !fields.iter().zip(1..).all(|(field, number)| field.number == number) {
            return None;
        }
        let are = |scalars: &[Scalar]| {
            let fits = |(field, scalar): (&Field, &Scalar)| {
                field.rule == Rule::Implicit && matches!(&field.kind, Kind::Scalar(own) if own == scalar)
            };
            fields.len() == scalars.len() && fields.iter().zip(scalars).all(fits)
        };
        Some(match name.rsplit_once('.')? {
            ("google.protobuf", "Any") if are(&[String, Bytes]) => Self::Any,
            ("google.protobuf", "Timestamp") if are(&[Int64, Int32]) => Self::Plain(Plain::Timestamp),
            ("google.protobuf", "Duration") if are(&[Int64, Int32]) => Self::Plain(Plain::Duration),
            ("google.protobuf", "Value") if fields.len() == 6 => Self::Json,
            ("google.protobuf", "Struct" | "ListValue") if fields.len() == 1 => Self::Collection,
            ("google.protobuf", name) if name.ends_with("Value") && fields.len() == 1 => Self::Wrapper,
            ("google.type", "Date") if are(&[Int32, Int32, Int32]) => Self::Plain(Plain::Date),
            ("google.type", "TimeOfDay") if are(&[Int32, Int32, Int32, Int32]) => {
                Self::Plain(Plain::TimeOfDay)
            }
            ("google.type", "Decimal") if are(&[String]) => Self::Plain(Plain::TextDecimal),
            ("confluent.type", "Decimal") if are(&[Bytes, Uint32, Int32]) => {
                Self::Plain(Plain::ScaledDecimal)
            }
            _ => return None,
        })
    }
}

impl Plain {
    pub const MAX_PARTS: usize = 4;

    /// As JSON.
    pub fn example(self) -> &'static str {
        match self {
            Self::Timestamp => "\"1970-01-01T00:00:00Z\"",
            Self::Duration => "\"0s\"",
            Self::Date => "\"1970-01-01\"",
            Self::TimeOfDay => "\"00:00:00\"",
            Self::ScaledDecimal | Self::TextDecimal => "0",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Timestamp => "a time such as \"2024-02-29T12:34:56Z\"",
            Self::Duration => "a duration such as \"1.5s\"",
            Self::Date => "a date such as \"2024-02-29\"",
            Self::TimeOfDay => "a time of day such as \"12:34:56\"",
            Self::ScaledDecimal | Self::TextDecimal => "a decimal number",
        }
    }

    /// Writes nothing if the fields are out of range.
    pub fn write(self, parts: [Wire<'_>; Self::MAX_PARTS], out: &mut Vec<u8>) -> Option<()> {
        let int = |at: usize| parts[at].bits() as i32;
        let small = |at: usize| i8::try_from(int(at)).ok();
        let (seconds, nanos) = (parts[0].bits() as i64, int(1));
        match self {
            Self::Timestamp => {
                (seconds >= FIRST_SECOND && (0..NANOS).contains(&nanos)).then_some(())?;
                write!(out, "\"{:.*}\"", places(nanos), Timestamp::new(seconds, nanos).ok()?).ok()
            }
            Self::Duration => {
                (nanos.unsigned_abs() < NANOS as u32 && seconds.signum() * i64::from(nanos) >= 0)
                    .then_some(())?;
                let sign = if seconds < 0 || nanos < 0 { "-" } else { "" };
                let digits = format!("{sign}{}.{:09}", seconds.unsigned_abs(), nanos.abs());
                write!(out, "\"{}s\"", digits.trim_end_matches('0').trim_end_matches('.')).ok()
            }
            Self::Date => {
                let year = i16::try_from(int(0)).ok().filter(|&year| year > 0)?;
                write!(out, "\"{}\"", Date::new(year, small(1)?, small(2)?).ok()?).ok()
            }
            Self::TimeOfDay => {
                let time = Time::new(small(0)?, small(1)?, small(2)?, int(3)).ok()?;
                write!(out, "\"{time:.*}\"", places(int(3))).ok()
            }
            Self::TextDecimal => is_number(parts[0].bytes()).then(|| out.extend_from_slice(parts[0].bytes())),
            Self::ScaledDecimal => {
                let (start, precision) = (out.len(), int(1) as u32 as usize);
                let digits = decimal::write_scaled(parts[0].bytes(), int(2), out).ok()?;
                // Java would round it to its precision.
                if precision != 0 && digits > precision {
                    out.truncate(start);
                    return None;
                }
                Some(())
            }
        }
    }

    /// Appends the message's fields.
    pub fn read(self, node: &Input, out: &mut Vec<u8>) -> Option<()> {
        let text = node.digits()?;
        let parts: &[i64] = match self {
            Self::Timestamp => {
                let nanos = text.parse::<Timestamp>().ok()?.as_nanosecond();
                let seconds = nanos.div_euclid(NANOS.into()) as i64;
                (seconds >= FIRST_SECOND).then_some(())?;
                &[seconds, nanos.rem_euclid(NANOS.into()) as i64]
            }
            Self::Duration => {
                let duration: SignedDuration = text.parse().ok()?;
                &[duration.as_secs(), duration.subsec_nanos().into()]
            }
            Self::Date => {
                // The parser would drop a time of day.
                let date =
                    text.parse::<Date>().ok().filter(|date| date.year() > 0 && date.to_string() == text)?;
                &[date.year().into(), date.month().into(), date.day().into()]
            }
            Self::TimeOfDay => {
                text.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte)).then_some(())?;
                let time: Time = text.parse().ok()?;
                &[
                    time.hour().into(),
                    time.minute().into(),
                    time.second().into(),
                    time.subsec_nanosecond().into(),
                ]
            }
            Self::TextDecimal => {
                return is_number(text.as_bytes()).then(|| Wire::Bytes(text.as_bytes()).put(1, out));
            }
            Self::ScaledDecimal => {
                let number = is_number(text.as_bytes()).then(|| Number::parse(text).ok())??;
                Wire::Bytes(&number.unscaled().ok()?).put(1, out);
                // The first field is written already.
                &[0, number.digits.len().max(1) as i64, number.scale.into()]
            }
        };
        for (&part, number) in parts.iter().zip(1..) {
            Wire::Varint(part as u64).put_unless_zero(number, out);
        }
        Some(())
    }
}

/// Fractions of a second show as milliseconds, microseconds or nanoseconds.
fn places(nanos: i32) -> usize {
    [(NANOS, 0), (1_000_000, 3), (1_000, 6)]
        .into_iter()
        .find(|(unit, _)| nanos % unit == 0)
        .map_or(9, |unit| unit.1)
}

fn is_number(text: &[u8]) -> bool {
    matches!(text, [b'-' | b'0'..=b'9', ..])
        && text.last().is_some_and(u8::is_ascii_digit)
        && json::is_json(text)
}
