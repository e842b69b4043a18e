//! Builds an expression from a query's lexemes, or says where and why it cannot.

use std::ops::Range;

use super::decimal::MAX_EXPONENT_DIGITS;
use super::expr::{Condition, Expr, FieldTest};
use super::lexer::{Kind, Lexeme, lex};
use super::limits::EVERY_NUMBER;
use super::literal::{self, Quoted, is_space, quote};
use super::needle::Needle;
use super::operator::Operator;
use super::predicate::{Operand, Predicate};
use super::prefilter::Prefilter;
use super::subject::{self, Measure, Spelling, Subject, Written};
use super::{MAX_LENGTH, SyntaxError};
use crate::text::{self, escape, truncate};
use crate::time::Clock;

const MAX_DEPTH: usize = 32;
const MAX_REGEXES: usize = 16;
/// A longer query is not repeated in the offer to search for it as text.
const MAX_OFFER_CELLS: usize = 100;

pub const OFFER: &str = "; to search for this as text, ";

type Span = Range<usize>;
type Parsed<T> = Result<T, SyntaxError>;

pub fn parse(source: &str, clock: &Clock) -> Parsed<Expr> {
    if source.len() > MAX_LENGTH {
        let message = format!("a query may have at most {}", text::counted(MAX_LENGTH as i64, "byte"));
        return Err(fault(&(source.floor_char_boundary(MAX_LENGTH)..source.len()), message));
    }
    let lexemes = lex(source);
    let mut parser = Parser { source, clock, rest: &lexemes, regexes: 0 };
    parser.query().map_err(|error| {
        let message = format!("{}{OFFER}{}", error.message, offer(source));
        fault(&error.span, escape(&message))
    })
}

/// How to search for `source` itself, which may well have been pasted.
fn offer(source: &str) -> String {
    let source = source.trim_matches(is_space);
    if !source.contains(['"', '\\']) {
        "put it in \"quotes\"".into()
    } else if text::width(source) <= MAX_OFFER_CELLS {
        format!("type {}", quote(source))
    } else {
        r#"put it in "quotes", with \ before each " and \"#.into()
    }
}

fn fault(span: &Span, message: impl Into<String>) -> SyntaxError {
    SyntaxError { span: span.clone(), message: message.into() }
}

struct Parser<'a> {
    source: &'a str,
    clock: &'a Clock,
    rest: &'a [Lexeme],
    regexes: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<Kind> {
        self.rest.first().map(|lexeme| lexeme.kind)
    }

    fn take(&mut self, kind: Kind) -> Option<Span> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| first.kind == kind)?;
        self.rest = rest;
        Some(first.span.clone())
    }

    fn require(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        self.take(kind).ok_or_else(|| self.expected(what))
    }

    /// The error for finding the next lexeme, or the end, in place of `what`.
    fn expected(&self, what: &str) -> SyntaxError {
        let end = self.source.len();
        match self.rest.first() {
            Some(found) => self.mismatch(&found.span, what),
            None => fault(&(end..end), format!("expected {what}")),
        }
    }

    fn mismatch(&self, span: &Span, what: &str) -> SyntaxError {
        fault(span, format!("expected {what}, found `{}`", truncate(self.text(span), 24)))
    }

    fn text(&self, span: &Span) -> &'a str {
        &self.source[span.clone()]
    }

    fn query(&mut self) -> Parsed<Expr> {
        if self.rest.is_empty() {
            return Ok(Expr::default());
        }
        let expr = self.alternatives(0)?;
        if self.rest.is_empty() { Ok(expr) } else { Err(self.expected("text, a test or the end")) }
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<Expr> {
        let mut terms = vec![self.conjunction(depth)?];
        while self.take(Kind::Or).is_some() {
            terms.push(self.conjunction(depth)?);
        }
        Ok(Expr::join(Expr::Any, terms))
    }

    fn conjunction(&mut self, depth: usize) -> Parsed<Expr> {
        let mut terms = vec![self.term(depth)?];
        while !matches!(self.peek(), None | Some(Kind::Or | Kind::Close)) {
            self.take(Kind::And);
            terms.push(self.term(depth)?);
        }
        Ok(Expr::join(Expr::All, terms))
    }

    fn term(&mut self, depth: usize) -> Parsed<Expr> {
        if self.take(Kind::Not).is_some() {
            Ok(self.term(depth)?.negated())
        } else if let Some(open) = self.take(Kind::Open) {
            if depth == MAX_DEPTH {
                return Err(fault(&open, format!("brackets may nest at most {MAX_DEPTH} deep")));
            }
            let inner = self.alternatives(depth + 1)?;
            self.require(Kind::Close, "a closing `)`")?;
            Ok(inner)
        } else if self.take(Kind::Has).is_some() {
            Ok(condition(self.subject()?.subject, Predicate::Exists))
        } else if let Some(span) = self.take(Kind::Text) {
            self.text_term(&span)
        } else {
            self.test()
        }
    }

    fn text_term(&self, span: &Span) -> Parsed<Expr> {
        let word = self.text(span);
        let mut spellings = match Quoted::whole(word) {
            // The backslashes in a pasted "C:\temp\new" are not meant as escapes.
            Some(quoted) => vec![quoted.text(), quoted.written.into()],
            None if word.starts_with(['"', '“']) && Quoted::read(word).is_none() => {
                return Err(fault(span, "expected a closing quote"));
            }
            None => vec![word.into()],
        };
        spellings.dedup();
        let terms = spellings.iter().map(|text| match text.as_str() {
            "" => Ok(Expr::default()),
            _ => Needle::text(text).map(|needle| Expr::Is(Condition::Text(needle))),
        });
        Ok(Expr::join(Expr::Any, terms.collect::<Result<_, _>>().map_err(|cause| fault(span, cause))?))
    }

    fn subject(&mut self) -> Parsed<Written> {
        let span = self.require(Kind::Subject, "text or a test")?;
        subject::read(self.text(&span)).ok_or_else(|| self.mismatch(&span, "a field"))
    }

    fn test(&mut self) -> Parsed<Expr> {
        const OPERATORS: &str = "an operator (= != < > ~ in contains, is null)";
        let Written { subject, spelling, .. } = self.subject()?;
        let span = self.require(Kind::Operator, OPERATORS)?;
        let (operator, _) =
            Operator::read(self.text(&span)).ok_or_else(|| self.mismatch(&span, OPERATORS))?;
        let operands = match operator {
            Operator::IsNull { .. } => Vec::new(),
            Operator::In { .. } => self.list()?,
            _ => vec![self.require(Kind::Operand, &format!("a value after `{}`", self.text(&span)))?],
        };
        let is_spaced =
            self.source[..span.start].ends_with(is_space) && self.source[span.end..].starts_with(is_space);
        if spelling == Spelling::Bare && !is_spaced && Operator::read_symbol(self.text(&span)).is_some() {
            return Err(fault(&span, format!("expected a space on each side of `{}`", self.text(&span))));
        }
        match subject {
            Subject::Measure(measure) => self.measure_test(measure, operator, &span, &operands),
            _ => self.predicate(&subject, operator, &operands).map(|predicate| condition(subject, predicate)),
        }
    }

    fn list(&mut self) -> Parsed<Vec<Span>> {
        self.require(Kind::Open, "a list such as (A, B)")?;
        let mut operands = vec![self.require(Kind::Operand, "a value")?];
        while self.take(Kind::Comma).is_some() {
            operands.push(self.require(Kind::Operand, "a value")?);
        }
        self.require(Kind::Close, "`,` or `)`")?;
        Ok(operands)
    }

    fn predicate(&mut self, subject: &Subject, operator: Operator, spans: &[Span]) -> Parsed<Predicate> {
        Ok(match operator {
            Operator::IsNull { negated } => Predicate::IsNull { negated },
            Operator::Equal { negated } | Operator::In { negated } => {
                let operands =
                    spans.iter().map(|span| self.equals(subject, span)).collect::<Parsed<Vec<_>>>()?;
                Predicate::OneOf { operands: operands.concat(), negated }
            }
            Operator::Order(order) => Predicate::Order(order, self.operand(&spans[0])?),
            Operator::Contains => {
                let needle = Needle::text(&self.operand_text(&spans[0])?);
                Predicate::Finds(needle.map_err(|cause| fault(&spans[0], cause))?)
            }
            Operator::Matches => Predicate::Finds(self.regex(&spans[0])?),
        })
    }

    /// The operands that `subject` may equal for the one written at `span`.
    fn equals(&self, subject: &Subject, span: &Span) -> Parsed<Vec<Operand>> {
        let mut operands = vec![self.operand(span)?];
        if matches!(subject, Subject::Whole(_) | Subject::Header(_)) {
            if self.text(span) == "null" {
                return Err(fault(span, "expected `is null` for a null, or \"null\" for those four letters"));
            }
            operands.extend(literal::parse_hex(self.text(span)).map(Operand::quoted));
        }
        Ok(operands)
    }

    fn operand(&self, span: &Span) -> Parsed<Operand> {
        let text = self.operand_text(span)?;
        let operand =
            if Quoted::opens(self.text(span)) { Operand::quoted(text) } else { Operand::word(&text) };
        if operand.number.as_ref().is_some_and(|number| !number.is_within_limit()) {
            return Err(fault(span, format!("an exponent may have at most {MAX_EXPONENT_DIGITS} digits")));
        }
        Ok(operand)
    }

    fn operand_text(&self, span: &Span) -> Parsed<String> {
        let word = self.text(span);
        match Quoted::read(word) {
            Some(quoted) if quoted.length == word.len() => Ok(quoted.text()),
            Some(quoted) => {
                Err(self.mismatch(&(span.start + quoted.length..span.end), "a space after the quote"))
            }
            None if Quoted::opens(word) => Err(fault(span, "expected a closing quote")),
            None if word.starts_with(['=', '<', '>', '~', '(']) => Err(self.mismatch(span, "a value")),
            None if word.ends_with(',') => Err(self.mismatch(&(span.end - 1..span.end), "`and` or `or`")),
            None => Ok(word.into()),
        }
    }

    fn regex(&mut self, span: &Span) -> Parsed<Needle> {
        self.regexes += 1;
        if self.regexes > MAX_REGEXES {
            return Err(fault(span, format!("a query may have at most {MAX_REGEXES} regular expressions")));
        }
        let word = self.text(span);
        let pattern = match (literal::read_regex(word), Quoted::whole(word)) {
            (Some((pattern, _)), _) => pattern,
            // A pattern has escapes of its own: `\b` is no backspace.
            (None, Some(quoted)) => quoted.written.into(),
            (None, None) if word.starts_with('/') => {
                return Err(fault(span, "expected a closing `/` or `/i`"));
            }
            (None, None) => return Err(self.mismatch(span, "a /regular expression/")),
        };
        Needle::pattern(&pattern).map_err(|cause| fault(span, cause))
    }

    fn measure_test(&self, measure: Measure, operator: Operator, at: &Span, spans: &[Span]) -> Parsed<Expr> {
        let within = |range| Expr::Is(Condition::Within(measure, range));
        let numbers = || spans.iter().map(|span| self.number(measure, span)).collect::<Parsed<Vec<_>>>();
        Ok(match operator {
            Operator::IsNull { negated: true } => within(EVERY_NUMBER),
            Operator::IsNull { negated: false } => within(EVERY_NUMBER).negated(),
            Operator::Equal { negated } | Operator::In { negated } => {
                let any = Expr::join(Expr::Any, numbers()?.into_iter().map(|n| within(n..n + 1)).collect());
                // A record may have no timestamp, and then fails `!=` too.
                if negated { Expr::All(vec![any.negated(), within(EVERY_NUMBER)]) } else { any }
            }
            Operator::Order(order) if order.side.is_lt() => {
                within(EVERY_NUMBER.start..numbers()?[0] + i128::from(order.or_equal))
            }
            Operator::Order(order) => within(numbers()?[0] + i128::from(!order.or_equal)..EVERY_NUMBER.end),
            Operator::Contains | Operator::Matches => return Err(self.mismatch(at, "=, !=, <, > or in")),
        })
    }

    fn number(&self, measure: Measure, span: &Span) -> Parsed<i128> {
        let text = self.operand_text(span)?;
        let number = match measure {
            Measure::Time => self.clock.parse(&text).map_err(|error| fault(span, error.to_string())),
            Measure::Size => {
                literal::parse_size(&text).ok_or_else(|| self.mismatch(span, "a size such as 1MB"))
            }
            _ => text::parse_count(&text).ok_or_else(|| self.mismatch(span, "a whole number")),
        };
        number.map(i128::from)
    }
}

fn condition(subject: Subject, predicate: Predicate) -> Expr {
    Expr::Is(match subject {
        Subject::Whole(part) => Condition::Whole(part, predicate),
        Subject::Header(name) => Condition::Header(name, predicate),
        Subject::Topic => Condition::Topic(predicate),
        Subject::Field(part, path) => {
            Condition::Field(Box::new(FieldTest { part, prefilter: Prefilter::new(&path), path, predicate }))
        }
        Subject::Measure(_) => unreachable!("a measure is tested by ranges, and is no path for `has`"),
    })
}
