//! `--skip`: the records of an input that are already written.
//!
//! Partitions acknowledge on their own, so what was written need not be the input's beginning.
//! `40,43-50` is the first 40 records, and those from the 43rd to the 50th.

use std::io::Write;

use anyhow::{Context, Result};

use crate::codec::BYTE_ORDER_MARK;
use crate::engine::Ranges;
use crate::limited;

/// A longer list is put in a file, since it could outgrow a command line.
const LONGEST_SHOWN: usize = 200;
const LARGEST_FILE: u64 = 64 << 20;

pub fn parse(text: &str) -> Result<Ranges> {
    let items = match text.strip_prefix('@') {
        Some(path) => String::from_utf8(limited::read_file(path.as_ref(), LARGEST_FILE)?)?,
        None => text.into(),
    };
    let number = |text: &str| text.parse::<u64>().ok().filter(|n| n.to_string() == text);
    let record = |text: &str| number(text).filter(|&n| n > 0);
    let run = |(index, item): (usize, &str)| match item.split_once('-') {
        Some((first, last)) => Some(record(first)?..=record(last)?).filter(|run| !run.is_empty()),
        None if index == 0 => Some(1..=number(item)?),
        None => Some(record(item)?..=record(item)?),
    };
    let mut skipped = Ranges::default();
    for item in items.trim_start_matches(BYTE_ORDER_MARK).trim().split(',').enumerate() {
        skipped
            .insert(run(item).context("give a count, or the list that a report printed, such as 40,43-50")?);
    }
    Ok(skipped)
}

/// The option that leaves these records out.
pub fn option(written: &Ranges) -> String {
    let first = written.runs().next().filter(|run| *run.start() <= 1).map_or(0, |run| *run.end());
    let mut rest = Ranges::default();
    rest.extend(written.runs().filter(|run| *run.start() > 1));
    let list = if rest.is_empty() { first.to_string() } else { format!("{first},{rest}") };
    let saved = || {
        let (mut file, path) = tempfile::NamedTempFile::with_prefix("ottla-skip-").ok()?.keep().ok()?;
        file.write_all(list.as_bytes()).ok().map(|()| format!("@{}", path.display()))
    };
    format!("--skip {}", (list.len() > LONGEST_SHOWN).then(saved).flatten().as_ref().unwrap_or(&list))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_option_is_read_back_as_the_same_records() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in 0..300 {
            let mut written = Ranges::default();
            written.extend((1..=count).filter(|_| random.bool()).map(|n| n..=n));
            let printed = option(&written).replace("--skip ", "");
            assert_eq!(parse(&printed).unwrap(), written, "{printed}");
            if let Some(path) = printed.strip_prefix('@') {
                std::fs::remove_file(path).unwrap();
            }
        }
        assert!(["", "x", "5-2", "1,000", "0-18446744073709551615"].iter().all(|text| parse(text).is_err()));
    }

    #[test]
    fn a_saved_list_may_have_been_through_an_editor_but_must_end() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all("\u{feff}4,7-9\r\n".as_bytes()).unwrap();
        assert_eq!(parse(&format!("@{}", file.path().display())).unwrap().to_string(), "1-4,7-9");
        assert_eq!(parse("@/dev/zero").unwrap_err().to_string(), "it is larger than 64 MiB");
    }
}
