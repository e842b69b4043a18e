//! The text of a file of settings. Java's has escapes and continued lines; in librdkafka's, as kcat
//! reads it, a backslash is itself. Both clients ignore the spaces around a value.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Origin, Setting};
use crate::config::Secret;

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];
const JAVA_ONLY: [&str; 6] =
    ["sasl.jaas.", "ssl.truststore.", "ssl.keystore.type", "ssl.keystore.key", "key.", "value."];
const LIBRDKAFKA_ONLY: [&str; 11] = [
    "sasl.username",
    "sasl.password",
    "sasl.mechanisms",
    "sasl.oauthbearer.method",
    "sasl.oauthbearer.client.secret",
    "sasl.oauthbearer.token.command",
    "ssl.ca.",
    "ssl.certificate.",
    "ssl.key.location",
    "enable.ssl.",
    "metadata.broker.list",
];

pub fn parse(bytes: &[u8], path: &Arc<Path>) -> Result<Vec<Setting>> {
    ensure!(!bytes.contains(&0), "{} is not UTF-8 text; if it is UTF-16, save it as UTF-8", path.display());
    // Another encoding does no harm in a comment.
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = || text.split(['\n', '\r']).map(|line| line.trim_start_matches(BLANKS));
    let has = |names: &[&str]| lines().any(|line| names.iter().any(|name| line.starts_with(name)));
    let is_java = has(&JAVA_ONLY) || !has(&LIBRDKAFKA_ONLY);

    let mut settings = Vec::new();
    let mut lines = lines().zip(1..);
    while let Some((first, line)) = lines.next() {
        if matches!(first, "" | "\\") || first.starts_with(['#', '!']) {
            continue;
        }
        let place = || format!("{}, line {line}", path.display());
        let mut whole = first.to_owned();
        let mut last = first;
        // PEM takes many lines, so it is continued in either kind of file.
        while (is_java || first.contains("-----BEGIN ")) && is_continued(last) {
            whole.pop();
            last = lines.next().map_or("", |(next, _)| next);
            whole.push_str(last);
        }
        ensure!(!whole.contains('\u{fffd}'), "{}: this is not UTF-8; save the file as UTF-8", place());
        let (name, value) = split(&whole);
        let decode = |text: &str| if is_java { unescape(text) } else { Some(text.to_owned()) };
        let (name, value) = decode(name).zip(decode(value)).with_context(|| {
            format!("{}: \\u must start a character's code; write a backslash as \\\\", place())
        })?;
        let value = Secret::new(value.trim_matches(|c| c <= ' '));
        settings.push(Setting { name, value, origin: Origin::File { path: Arc::clone(path), line } });
    }
    Ok(settings)
}

fn is_continued(line: &str) -> bool {
    (line.len() - line.trim_end_matches('\\').len()) % 2 == 1
}

/// A name ends at the first `=`, `:` or blank that is not escaped.
fn split(line: &str) -> (&str, &str) {
    let mut escaped = false;
    let end = line.find(|c| {
        let ends = !escaped && (c == '=' || c == ':' || BLANKS.contains(&c));
        escaped = !escaped && c == '\\';
        ends
    });
    let (name, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start_matches(BLANKS);
    (name, rest.strip_prefix(['=', ':']).unwrap_or(rest))
}

/// It goes through UTF-16, since two `\u` escapes can make one character.
fn unescape(text: &str) -> Option<String> {
    let mut units = Vec::new();
    let mut characters = text.chars();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = match characters.next()? {
                'u' => {
                    let code =
                        (0..4).try_fold(0, |code, _| Some(code * 16 + characters.next()?.to_digit(16)?))?;
                    units.push(code as u16);
                    continue;
                }
                't' => '\t',
                'n' => '\n',
                'r' => '\r',
                'f' => '\x0c',
                other => other,
            };
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).ok()
}
