//! Which branch of a union a JSON value means.
//!
//! A value is shown bare, and [`Union::choose`] finds its branch again. Where it would find another,
//! the value is tagged as in Avro's own JSON encoding: `{"bytes":"AA=="}`.

use super::encode;
use super::plan::{self, Node, Record};
use crate::codec::input::Input;

#[derive(Debug)]
pub struct Union {
    pub branches: Vec<Branch>,
    /// The branches' indexes, in the order in which they are offered a value.
    order: Vec<usize>,
    /// False for an optional record or map, whose only key is data even if it names a branch.
    takes_tags: bool,
}

#[derive(Debug)]
pub struct Branch {
    pub name: String,
    /// `"name":`
    pub label: String,
    pub node: Node,
    pub tagging: Tagging,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tagging {
    Never,
    Always,
    /// It depends on the value: ask [`Union::needs_tag`].
    Sometimes,
}

impl Union {
    pub fn new(branches: Vec<(String, Node)>, records: &[Record]) -> Self {
        let branch = |(name, node): (String, Node)| Branch {
            label: plan::label(&name),
            name,
            node,
            tagging: Tagging::Never,
        };
        let branches: Vec<_> = branches.into_iter().map(branch).collect();
        let mut order: Vec<_> = (0..branches.len()).collect();
        order.sort_by_key(|&index| rank(&branches[index].node, records));
        let contested = branches.iter().filter(|branch| !matches!(branch.node, Node::Null)).count() > 1;
        let has_object = branches.iter().any(|branch| matches!(branch.node, Node::Record(_) | Node::Map(_)));
        let mut union = Self { branches, order, takes_tags: contested || !has_object };
        if contested {
            for index in 0..union.branches.len() {
                union.branches[index].tagging = union.tagging(index, records);
            }
        }
        union
    }

    fn tagging(&self, index: usize, records: &[Record]) -> Tagging {
        let takes_some_strings = |branch: &Branch| {
            matches!(branch.node, Node::Enum(_) | Node::Temporal(_) | Node::FixedUuid | Node::TextUuid)
        };
        match self.branches[index].node {
            Node::Null | Node::Boolean | Node::Array(_) => Tagging::Never,
            Node::Int | Node::Long if self.order[0] == index => Tagging::Never,
            Node::String if !self.branches.iter().any(takes_some_strings) => Tagging::Never,
            Node::Record(record) => {
                let members = records[record].fields.iter().map(|field| (field.name.clone(), Input::Null));
                let bare = self.is_bare(index, &Input::Object(members.collect()), records);
                if bare { Tagging::Never } else { Tagging::Always }
            }
            _ => Tagging::Sometimes,
        }
    }

    /// Whether `json`, a value of the branch `index`, would be taken for something else.
    pub fn needs_tag(&self, index: usize, json: &[u8], records: &[Record]) -> bool {
        let Ok(input) = Input::parse(&String::from_utf8_lossy(json)) else { return true };
        !self.is_bare(index, &input, records)
    }

    fn is_bare(&self, index: usize, input: &Input, records: &[Record]) -> bool {
        self.untag(input).is_none() && self.fitting(input, records) == Some(index)
    }

    /// The branch for `input` and the value to give it. If none fits, one whose error will help.
    pub fn choose<'a>(&self, input: &'a Input, records: &[Record]) -> Option<(usize, &'a Input)> {
        let bare = || self.fitting(input, records).or_else(|| self.nearest(input, records));
        self.untag(input).or_else(|| Some((bare()?, input)))
    }

    fn untag<'a>(&self, input: &'a Input) -> Option<(usize, &'a Input)> {
        let Input::Object(members) = input else { return None };
        let [(tag, value)] = &members[..] else { return None };
        let index = self.branches.iter().position(|branch| self.takes_tags && branch.name == *tag)?;
        Some((index, value))
    }

    /// Looks no deeper than an object's keys, so that nested unions cost no backtracking.
    fn fitting(&self, input: &Input, records: &[Record]) -> Option<usize> {
        self.order.iter().copied().find(|&index| match (&self.branches[index].node, input) {
            (Node::Array(_), Input::Array(_)) | (Node::Map(_), Input::Object(_)) => true,
            (Node::Record(record), Input::Object(members)) => {
                let record = &records[*record];
                let required = record.fields.iter().filter(|field| field.default.is_none()).count();
                let given = members.iter().try_fold(0, |given, (name, _)| {
                    Some(given + usize::from(record.fields[record.position(name)?].default.is_none()))
                });
                given == Some(required)
            }
            (node, _) => encode::scalar(node, input, &mut Vec::new()).is_ok(),
        })
    }

    /// The record that shares most keys with `input`, or the only branch that is not null.
    fn nearest(&self, input: &Input, records: &[Record]) -> Option<usize> {
        let others = || self.branches.iter().enumerate().filter(|(_, it)| !matches!(it.node, Node::Null));
        let shared = others().filter_map(|(index, branch)| match (&branch.node, input) {
            (Node::Record(record), Input::Object(members)) => {
                Some((index, members.iter().filter_map(|(name, _)| records[*record].position(name)).count()))
            }
            _ => (others().count() == 1).then_some((index, 0)),
        });
        shared.rev().max_by_key(|&(_, shared)| shared).map(|(index, _)| index)
    }
}

/// The `5` of `{"long":5}`. It is the same value in any branch, so a query must find it in all.
pub fn tagged_number(json: &[u8]) -> Option<&str> {
    let (tag, number) =
        str::from_utf8(json.strip_prefix(b"{\"")?.strip_suffix(b"}")?).ok()?.split_once("\":")?;
    let is_number = number.bytes().all(|byte| byte.is_ascii_digit() || b"-+.e".contains(&byte));
    (matches!(tag, "int" | "long" | "float" | "double") && is_number).then_some(number)
}

/// Exact and narrow types come before those that take anything, and small records before large.
fn rank(node: &Node, records: &[Record]) -> (u8, usize) {
    match node {
        Node::Int | Node::Long => (0, 0),
        Node::Decimal(_) | Node::BigDecimal => (1, 0),
        Node::Record(record) => (2, records[*record].fields.len()),
        Node::String | Node::TextUuid => (3, 0),
        Node::Double => (4, 0),
        Node::Float => (5, 0),
        Node::Temporal(_) | Node::Enum(_) | Node::FixedUuid => (2, 0),
        Node::Fixed(_) => (6, 0),
        _ => (7, 0),
    }
}
