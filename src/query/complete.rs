//! What could come next in a query that is being typed.

use super::lexer::{Kind, Lexeme, lex};
use super::literal::{Quoted, is_boundary};
use super::operator::Operator;
use super::subject::{self, Measure, Spelling, Subject};
use super::{MAX_LENGTH, Vocabulary};

const BUILT_IN: [&str; 7] = ["key", "value", "time", "partition", "offset", "size", "topic"];
const COMPARISONS: [&str; 8] = ["=", "!=", ">", ">=", "<", "<=", "in (", "not in ("];
const TEXT_OPERATORS: [&str; 4] = ["contains", "~", "is null", "is not null"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// A choice replaces the text from this byte to the cursor.
    pub start: usize,
    /// The best first.
    pub choices: Vec<String>,
}

pub fn complete(source: &str, cursor: usize, vocabulary: &Vocabulary) -> Completions {
    let (before, after) = source.split_at(cursor);
    if source.len() > MAX_LENGTH || !(is_boundary(after) || after.starts_with(',')) {
        return Completions::default();
    }
    let lexemes = lex(before);
    let start = word_start(before, &lexemes);
    let earlier = &lexemes[..lexemes.partition_point(|lexeme| lexeme.span.start < start)];
    let typed = &before[start..];
    // Quotes are left out of the comparison, since the user cannot know which choices need them.
    let plain = |text: &str| text.to_lowercase().replace(['"', '\''], "");
    let sought = plain(typed);
    let name = sought.strip_prefix("value.").or(sought.strip_prefix('.')).unwrap_or(&sought);
    let rank = |choice: &str| match plain(choice) {
        _ if choice == typed => None,
        choice if choice.starts_with(&sought) => Some(0),
        choice if choice.contains(&format!(".{name}")) => Some(1),
        choice => (name.len() > 2 && choice.contains(name)).then_some(2),
    };
    let mut ranked: Vec<_> = candidates(before, earlier, vocabulary)
        .into_iter()
        .filter_map(|choice| Some((rank(choice)?, choice)))
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    // Straight after a bracket or a sign, a choice could run into it.
    let is_joined = earlier.last().is_some_and(|last| {
        last.span.end == start && !matches!(last.kind, Kind::Open | Kind::Comma | Kind::Operator)
    });
    let gap = if is_joined { " " } else { "" };
    Completions { start, choices: ranked.into_iter().map(|(_, choice)| format!("{gap}{choice}")).collect() }
}

/// Where the word at the end of `text` starts. Half a path or an open quote is several lexemes.
fn word_start(text: &str, lexemes: &[Lexeme]) -> usize {
    let is_open = |rest| Quoted::opens(rest) && Quoted::read(rest).is_none();
    if let Some(open) = lexemes.iter().find(|lexeme| is_open(&text[lexeme.span.start..])) {
        return open.span.start;
    }
    let mut start = text.len();
    for Lexeme { kind, span } in lexemes.iter().rev() {
        let is_word = matches!(kind, Kind::Subject | Kind::Text | Kind::Operand)
            || text[span.clone()].starts_with(char::is_alphabetic);
        if span.end != start || !is_word {
            break;
        }
        start = span.start;
    }
    start
}

fn candidates<'a>(text: &str, earlier: &[Lexeme], vocabulary: &'a Vocabulary) -> Vec<&'a str> {
    let back = |n: usize| earlier.iter().rev().nth(n).map(|lexeme| (lexeme.kind, &text[lexeme.span.clone()]));
    let kind = |n| back(n).map(|(kind, _)| kind);
    let subject = |n| {
        let (kind, word) = back(n)?;
        // `key` is text until an operator follows it.
        let written = subject::read(word).filter(|written| written.length == word.len())?;
        (kind == Kind::Subject || kind == Kind::Text && written.spelling == Spelling::BuiltIn)
            .then_some(written.subject)
    };
    let operator =
        |n| back(n).filter(|(kind, _)| *kind == Kind::Operator).and_then(|(_, word)| Operator::read(word));
    let values = |n| match subject(n) {
        Some(Subject::Measure(Measure::Time)) => vec!["-15m", "-1h", "-1d"],
        subject => subject.map_or(Vec::new(), |subject| vocabulary.values(&subject)),
    };
    let listed = (0..).step_by(2).take_while(|&n| kind(n) == Some(Kind::Comma)).count() * 2;
    if kind(listed) == Some(Kind::Open) && matches!(operator(listed + 1), Some((Operator::In { .. }, _))) {
        return values(listed + 2);
    }
    match (operator(0), subject(0).filter(|_| kind(1) != Some(Kind::Has))) {
        (Some((Operator::Matches, _)), _) => Vec::new(),
        (Some((Operator::In { .. }, _)), _) => vec!["("],
        (Some((Operator::Equal { .. } | Operator::Order(_) | Operator::Contains, _)), _) => values(1),
        (_, Some(Subject::Measure(_))) => COMPARISONS.into(),
        (_, Some(_)) => [&COMPARISONS[..], &TEXT_OPERATORS].concat(),
        _ if back(0).is_some_and(|(_, word)| word == "has") => {
            vocabulary.subjects().filter(|name| !BUILT_IN.contains(name)).collect()
        }
        _ => {
            let follows_term = !matches!(kind(0), None | Some(Kind::Open | Kind::And | Kind::Or));
            let joiners = ["and", "or"].into_iter().filter(|_| follows_term);
            let seen = vocabulary.subjects().filter(|name| !BUILT_IN.contains(name));
            joiners.chain(seen).chain(BUILT_IN).chain(["has", "not ("]).collect()
        }
    }
}
