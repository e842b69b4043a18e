//! Text that is safe to show in a terminal, and figures as people read them.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The most bytes that one cell of a cut text may cost. A long joined emoji takes about 18.
pub const MAX_BYTES_PER_CELL: usize = 32;

/// Whether a terminal would act on this character, or reorder or break the line at it.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line in which control characters are visible: `\n`, `\x1b`, `\u{202e}`.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            _ if !is_unsafe(c) => out.push(c),
            _ if c.is_ascii() => push_byte(&mut out, "\\x", c as u8),
            _ => out.extend(c.escape_unicode()),
        }
    }
    Cow::Owned(out)
}

/// As [`escape`], with bytes that are not UTF-8 as `\xff`.
pub fn escape_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return escape(text);
    }
    let mut out = String::with_capacity(bytes.len() + 8);
    for chunk in bytes.utf8_chunks() {
        out.push_str(&escape(chunk.valid()));
        for &byte in chunk.invalid() {
            push_byte(&mut out, "\\x", byte);
        }
    }
    Cow::Owned(out)
}

fn push_byte(out: &mut String, prefix: &str, byte: u8) {
    // Writing to a `String` cannot fail.
    let _ = write!(out, "{prefix}{byte:02x}");
}

/// The terminal cells that escaped text takes, drawn grapheme by grapheme.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(UnicodeWidthStr::width).sum() }
}

/// Escaped text cut to `cells` between graphemes, ending in `…` if anything is left out. The cost
/// depends on `cells` alone, even for an endless run of combining marks.
pub fn truncate(text: &str, cells: usize) -> Cow<'_, str> {
    if cells == 0 {
        return Cow::Borrowed("");
    }
    let head = &text[..text.floor_char_boundary(cells.saturating_mul(MAX_BYTES_PER_CELL))];
    let (mut used, mut cut) = (0, 0);
    for (start, grapheme) in head.grapheme_indices(true) {
        if used < cells {
            cut = start;
        }
        used += grapheme.width();
        if used > cells {
            break;
        }
    }
    if used <= cells && head.len() == text.len() {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("{}…", &text[..cut]))
    }
}

/// Two lower-case digits a byte, with nothing between them.
pub fn hex(bytes: &[u8]) -> String {
    let mut out = String::with_capacity(bytes.len() * 2);
    for &byte in bytes {
        push_byte(&mut out, "", byte);
    }
    out
}

/// `833,120`.
pub fn grouped(n: i64) -> String {
    let digits = n.unsigned_abs().to_string();
    let mut out = String::from(if n < 0 { "-" } else { "" });
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
    out
}

/// Reads `833120` or `833,120`.
pub fn parse_count(text: &str) -> Option<i64> {
    let count = text.replace(',', "").parse().ok().filter(|&count| count >= 0)?;
    (text.bytes().all(|byte| byte.is_ascii_digit()) || grouped(count) == text).then_some(count)
}

/// `0.4`, `37`, `1.2k`, `12k`, `5.0M`: at most four cells and a sign.
pub fn compact(n: f64) -> String {
    let (number, prefix) = scaled(n);
    format!("{number}{prefix}")
}

/// `231 B`, `1.2 kB`, in powers of 1,000.
pub fn size(bytes: u64) -> String {
    let (number, prefix) = scaled(bytes as f64);
    format!("{number} {prefix}B")
}

/// A number below 1,000 and its metric prefix.
fn scaled(mut n: f64) -> (String, &'static str) {
    let mut prefix = "";
    for larger in ["k", "M", "G", "T", "P", "E"] {
        if n.abs() < 999.5 {
            break;
        }
        (n, prefix) = (n / 1000.0, larger);
    }
    let is_whole = prefix.is_empty() && n.fract() == 0.0;
    let decimals = usize::from(n.abs() < 9.95 && !is_whole);
    (format!("{n:.decimals$}"), prefix)
}

/// `1 header`, `1,200 records`, `2 matches`.
pub fn counted(n: i64, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(n))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        assert_eq!(escape("a\tb\r\n\x1b[2J\x7f\u{9b}\u{202e}é"), r"a\tb\r\n\x1b[2J\x7f\u{9b}\u{202e}é");
        assert_eq!(escape_bytes(b"\xff\xfe\0ok\xc3"), r"\xff\xfe\x00ok\xc3");
    }

    #[test]
    fn text_is_cut_between_graphemes() {
        let cuts: Vec<_> = (0..=6).map(|cells| truncate("e\u{301}日👩‍👩‍👧z", cells)).collect();
        assert_eq!(cuts, ["", "…", "e\u{301}…", "e\u{301}…", "e\u{301}日…", "e\u{301}日…", "e\u{301}日👩‍👩‍👧z"]);
        assert_eq!(truncate(&format!("ab{}", "\u{301}".repeat(100_000)), 5), "a…");
    }

    #[test]
    fn any_bytes_give_a_safe_line_that_fits() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces: [&[u8]; 8] =
            [b"a", b"\x1b", b"\xc2", b"\x9b", "日".as_bytes(), "\u{301}".as_bytes(), "🙂".as_bytes(), b"\n"];
        for _ in 0..2000 {
            let bytes: Vec<u8> =
                (0..random.usize(..12)).flat_map(|_| pieces[random.usize(..8)]).copied().collect();
            let (line, cells) = (escape_bytes(&bytes), random.usize(1..20));
            let cut = truncate(&line, cells);
            assert!(!line.contains(is_unsafe) && width(&cut) <= cells, "{bytes:?}");
            assert_eq!(cut == line, width(&line) <= cells, "{bytes:?}");
        }
    }

    #[test]
    fn figures_read_well() {
        assert_eq!([0, -999, 833_120].map(grouped), ["0", "-999", "833,120"]);
        assert_eq!(grouped(i64::MIN), "-9,223,372,036,854,775,808");
        assert_eq!(
            [0.0, 0.42, 37.0, 999.6, 1234.0, 9990.0, 999_999.0, 5e6].map(compact),
            ["0", "0.4", "37", "1.0k", "1.2k", "10k", "1.0M", "5.0M"]
        );
        assert_eq!([5, 231, 1200, 18_000_000].map(size), ["5 B", "231 B", "1.2 kB", "18 MB"]);
        assert_eq!([counted(1, "header"), counted(1200, "match")], ["1 header", "1,200 matches"]);
    }
}
