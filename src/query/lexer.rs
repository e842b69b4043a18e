//! Splits a query into pieces and decides what each is.
//!
//! What a piece is depends on its neighbours: `not` is a keyword only before `(`, and `user=bob`
//! is text while `key=bob` is a test. Those rules are all here, so that colouring a query by its
//! lexemes shows how it is read.

use std::ops::Range;

use super::MAX_LENGTH;
use super::literal::{self, Place, is_boundary, is_space, keyword, trim_start, word_length};
use super::operator::Operator;
use super::subject::{self, Measure, Spelling, Subject, Written};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Open,
    Close,
    Comma,
    And,
    Or,
    Not,
    Has,
    /// What a test is about: `.amount`, `key`, `header.trace-id`.
    Subject,
    Operator,
    /// What a subject is compared with.
    Operand,
    /// Text to search for.
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The pieces of any text, valid query or not, as far as a query's greatest length. Only white
/// space lies between them.
pub fn lex(source: &str) -> Vec<Lexeme> {
    let source = &source[..source.floor_char_boundary(MAX_LENGTH)];
    let mut lexer = Lexer { length: source.len(), rest: trim_start(source), lexemes: Vec::new() };
    while !lexer.rest.is_empty() {
        lexer.term();
    }
    lexer.lexemes
}

struct Lexer<'a> {
    length: usize,
    /// What is left, from its first character that is not white space.
    rest: &'a str,
    lexemes: Vec<Lexeme>,
}

impl Lexer<'_> {
    fn take(&mut self, kind: Kind, length: usize) {
        let start = self.length - self.rest.len();
        self.lexemes.push(Lexeme { kind, span: start..start + length });
        self.rest = trim_start(&self.rest[length..]);
    }

    fn term(&mut self) {
        let rest = self.rest;
        if let Some((kind, length)) = connective(rest) {
            self.take(kind, length);
        } else if let Some(path) = keyword(rest, "has").map(trim_start).and_then(path_length) {
            self.take(Kind::Has, "has".len());
            self.take(Kind::Subject, path);
        } else if let Some(written) = subject::read(rest).filter(|written| starts_test(written, rest)) {
            self.take(Kind::Subject, written.length);
            self.test(&written.subject);
        } else {
            let length = word_length(rest, Place::Term);
            let is_operator = Operator::read_symbol(rest).is_some_and(|(_, symbol)| symbol == length);
            self.take(if is_operator { Kind::Operator } else { Kind::Text }, length);
        }
    }

    /// The operator and operands after a subject, as far as they are there.
    fn test(&mut self, subject: &Subject) {
        let Some((operator, length)) = Operator::read(self.rest) else { return };
        self.take(Kind::Operator, length);
        match operator {
            Operator::IsNull { .. } => {}
            Operator::In { .. } => self.list(subject),
            Operator::Matches if self.rest.starts_with('/') => {
                let length = literal::read_regex(self.rest).map_or(self.rest.len(), |(_, length)| length);
                self.take(Kind::Operand, length);
            }
            _ => self.operand(subject, Place::Operand),
        }
    }

    fn list(&mut self, subject: &Subject) {
        if !self.rest.starts_with('(') {
            return;
        }
        self.take(Kind::Open, 1);
        self.operand(subject, Place::List);
        while self.rest.starts_with(',') {
            self.take(Kind::Comma, 1);
            self.operand(subject, Place::List);
        }
    }

    fn operand(&mut self, subject: &Subject, place: Place) {
        let mut length = word_length(self.rest, place);
        if length == 0 || ["and", "or"].contains(&&self.rest[..length]) {
            return;
        }
        loop {
            let after = trim_start(&self.rest[length..]);
            let next = &after[..word_length(after, place)];
            if next.is_empty() || !continues_operand(subject, next) {
                return self.take(Kind::Operand, length);
            }
            length = self.rest.len() - after.len() + next.len();
        }
    }
}

fn connective(text: &str) -> Option<(Kind, usize)> {
    let symbols = [("(", Kind::Open), (")", Kind::Close), ("&&", Kind::And), ("||", Kind::Or)];
    let words = [("and", Kind::And), ("or", Kind::Or), ("not", Kind::Not)];
    let is_word = |&(word, kind): &(&str, Kind)| {
        keyword(text, word).is_some_and(|rest| kind != Kind::Not || trim_start(rest).starts_with('('))
    };
    let symbol = symbols.into_iter().find(|(symbol, _)| text.starts_with(symbol));
    symbol.or_else(|| words.into_iter().find(is_word)).map(|(spelling, kind)| (kind, spelling.len()))
}

/// The length of the field or header that `text` starts with, if nothing else could be meant.
fn path_length(text: &str) -> Option<usize> {
    let Written { subject, spelling, length } = subject::read(text)?;
    let is_path = matches!(subject, Subject::Field(..) | Subject::Header(_)) && spelling != Spelling::Bare;
    (is_path && is_boundary(&text[length..])).then_some(length)
}

fn starts_test(written: &Written, text: &str) -> bool {
    if written.spelling == Spelling::Dotted {
        return true;
    }
    let after_subject = &text[written.length..];
    let from_operator = trim_start(after_subject);
    let Some((operator, length)) = Operator::read(from_operator) else { return false };
    let after_operator = &from_operator[length..];
    let operand = trim_start(after_operator);
    match operator {
        Operator::In { .. } => operand.starts_with('('),
        _ if written.spelling == Spelling::BuiltIn => true,
        // A space on one side only is taken for a test, which the parser then refuses as unclear.
        _ => {
            after_subject.starts_with(is_space)
                || (after_operator.starts_with(is_space) && !operand.is_empty())
        }
    }
}

/// Whether `word` is the rest of `2027-01-02 09:00`, `1h 30m ago` or `1 MB`. As a text term it
/// would quietly change the answer.
fn continues_operand(subject: &Subject, word: &str) -> bool {
    match subject {
        Subject::Measure(Measure::Time) => {
            let is_time_of_day = word.split_once(':').is_some_and(|(hour, _)| hour.parse::<u8>().is_ok());
            is_time_of_day || word == "ago" || crate::time::parse_duration(word).is_ok()
        }
        Subject::Measure(Measure::Size) => literal::size_unit(word).is_some(),
        _ => false,
    }
}
