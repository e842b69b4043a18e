//! A schema compiled for reading and writing: names resolved, and their JSON written in advance.

use std::collections::HashMap;
use std::sync::Arc;

use apache_avro::Schema as Parsed;
use apache_avro::schema::{DecimalSchema, InnerDecimalSchema, Name, RecordSchema, UuidSchema};
use serde_json::{Value, json};

use super::Schema;
use super::decimal::Decimal;
use super::temporal::Temporal;
use super::union::Union;
use crate::codec::input::Input;
use crate::codec::{decimal, without_mark};

/// Where a field's default waits while the parser runs. The parser refuses a whole schema for one
/// unfit default, though registries accept such schemas and reading needs no defaults.
const DEFAULT: &str = "ottla.default";

#[derive(Clone, Debug)]
pub enum Node {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed(usize),
    Enum(Arc<[String]>),
    Decimal(Decimal),
    BigDecimal,
    TextUuid,
    FixedUuid,
    Temporal(Temporal),
    /// One of the three little-endian counts of a duration.
    DurationPart,
    Array(Box<Node>),
    Map(Box<Node>),
    Union(Arc<Union>),
    /// An index into the schema's records.
    Record(usize),
}

#[derive(Debug, Default)]
pub struct Record {
    pub fields: Vec<Field>,
    positions: HashMap<String, usize>,
    /// The length of its JSON without the values.
    pub weight: usize,
}

impl Record {
    fn new(fields: Vec<Field>) -> Self {
        let positions = fields.iter().enumerate().map(|(at, field)| (field.name.clone(), at)).collect();
        let weight = 2 + fields.iter().map(|field| field.label.len() + 1).sum::<usize>();
        Self { fields, positions, weight }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    /// `"name":`
    pub label: String,
    pub node: Node,
    /// As the schema spells it, which for bytes and decimals is not as we show them.
    pub default: Option<Input>,
}

impl Field {
    fn new(name: &str, node: Node, default: Option<Input>) -> Self {
        Self { name: name.into(), label: label(name), node, default }
    }
}

/// The parser allows no name that needs an escape.
pub fn label(name: &str) -> String {
    format!("\"{name}\":")
}

pub fn compile(text: &str, references: &[(String, String)]) -> Result<Schema, String> {
    // As fields of one record the schemas are read in order, each seeing every name before it. The
    // parser's own list takes them in any order, and so misses names that are nested in one.
    let mut fields = Vec::new();
    let named = references.iter().map(|(name, text)| (format!("the reference {name}"), text.as_str()));
    for (at, (what, text)) in named.chain([("the schema".into(), text)]).enumerate() {
        let mut schema: Value = serde_json::from_str(without_mark(text))
            .map_err(|error| format!("{what} is not JSON: {error}"))?;
        hide_defaults(&mut schema);
        fields.push(json!({"name": format!("_{at}"), "type": schema}));
    }
    let all = json!({"type": "record", "name": "_OttlaSchemas", "fields": fields});
    let all = Parsed::parse(all).map_err(|error| format!("not an Avro schema: {error}"))?;
    let Parsed::Record(all) = all else { unreachable!("it was written as a record") };

    let (mut compiler, mut root) = (Compiler::default(), Node::Null);
    for field in &all.fields {
        root = compiler.node(&field.schema)?;
    }
    Ok(Schema { root, records: compiler.records })
}

fn hide_defaults(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(hide_defaults),
        Value::Object(members) => {
            if let Some(default) = members.remove("default") {
                members.insert(DEFAULT.into(), default);
            }
            for name in ["type", "fields", "items", "values"] {
                members.get_mut(name).into_iter().for_each(hide_defaults);
            }
        }
        _ => {}
    }
}

#[derive(Default)]
struct Compiler {
    named: HashMap<Name, Node>,
    records: Vec<Record>,
}

impl Compiler {
    fn node(&mut self, parsed: &Parsed) -> Result<Node, String> {
        let node = match parsed {
            Parsed::Null => Node::Null,
            Parsed::Boolean => Node::Boolean,
            Parsed::Int => Node::Int,
            Parsed::Long => Node::Long,
            Parsed::Float => Node::Float,
            Parsed::Double => Node::Double,
            // Avro defines no UUID on bytes, so they may have any length.
            Parsed::Bytes | Parsed::Uuid(UuidSchema::Bytes) => Node::Bytes,
            Parsed::String => Node::String,
            Parsed::Fixed(fixed) => Node::Fixed(fixed.size),
            Parsed::Enum(choice) => Node::Enum(choice.symbols.as_slice().into()),
            Parsed::Decimal(decimal) => Node::Decimal(compile_decimal(decimal)?),
            Parsed::BigDecimal => Node::BigDecimal,
            Parsed::Uuid(UuidSchema::String) => Node::TextUuid,
            Parsed::Uuid(UuidSchema::Fixed(_)) => Node::FixedUuid,
            Parsed::Date => Node::Temporal(Temporal::Date),
            Parsed::TimeMillis => Node::Temporal(Temporal::Time(3)),
            Parsed::TimeMicros => Node::Temporal(Temporal::Time(6)),
            Parsed::TimestampMillis => Node::Temporal(Temporal::Instant(3)),
            Parsed::TimestampMicros => Node::Temporal(Temporal::Instant(6)),
            Parsed::TimestampNanos => Node::Temporal(Temporal::Instant(9)),
            Parsed::LocalTimestampMillis => Node::Temporal(Temporal::Local(3)),
            Parsed::LocalTimestampMicros => Node::Temporal(Temporal::Local(6)),
            Parsed::LocalTimestampNanos => Node::Temporal(Temporal::Local(9)),
            Parsed::Duration(_) => {
                let parts = ["months", "days", "milliseconds"];
                self.add(Record::new(parts.map(|name| Field::new(name, Node::DurationPart, None)).into()))
            }
            Parsed::Array(array) => Node::Array(self.node(&array.items)?.into()),
            Parsed::Map(map) => Node::Map(self.node(&map.types)?.into()),
            Parsed::Union(union) => {
                let branches = union.variants().iter().map(|it| Ok((branch_name(it), self.node(it)?)));
                let branches = branches.collect::<Result<_, String>>()?;
                Node::Union(Union::new(branches, &self.records).into())
            }
            Parsed::Record(record) => self.record(record)?,
            Parsed::Ref { name } => {
                self.named.get(name).cloned().ok_or_else(|| format!("the type {name} is not defined"))?
            }
        };
        if let Some(name) = parsed.name() {
            self.named.insert(name.clone(), node.clone());
        }
        Ok(node)
    }

    fn add(&mut self, record: Record) -> Node {
        self.records.push(record);
        Node::Record(self.records.len() - 1)
    }

    /// Lists the fields before compiling their types, since a union among those may hold this record.
    fn record(&mut self, parsed: &RecordSchema) -> Result<Node, String> {
        let fields = parsed.fields.iter().map(|field| {
            let default = field.custom_attributes.get(DEFAULT).map(|value| Input::parse(&value.to_string()));
            Ok(Field::new(&field.name, Node::Null, default.transpose().map_err(|error| error.message)?))
        });
        let index = self.records.len();
        let node = self.add(Record::new(fields.collect::<Result<_, String>>()?));
        self.named.insert(parsed.name.clone(), node.clone());
        for (at, field) in parsed.fields.iter().enumerate() {
            self.records[index].fields[at].node = self.node(&field.schema)?;
        }
        Ok(node)
    }
}

fn compile_decimal(parsed: &DecimalSchema) -> Result<Decimal, String> {
    if parsed.scale > decimal::MAX_DIGITS {
        return Err(format!("a decimal's scale is over the limit of {}", decimal::MAX_DIGITS));
    }
    let size = match &parsed.inner {
        InnerDecimalSchema::Bytes => None,
        InnerDecimalSchema::Fixed(fixed) => Some(fixed.size),
    };
    if size.is_some_and(|size| size > decimal::MAX_BYTES) {
        return Err(format!("a decimal's size is over the limit of {} bytes", decimal::MAX_BYTES));
    }
    Ok(Decimal { precision: parsed.precision.get(), scale: parsed.scale, size })
}

/// The name that Avro's own JSON encoding gives a union's branch.
fn branch_name(parsed: &Parsed) -> String {
    if let Some(name) = parsed.name() {
        return name.fullname(None);
    }
    let name = match parsed {
        Parsed::Null => "null",
        Parsed::Boolean => "boolean",
        Parsed::Int | Parsed::Date | Parsed::TimeMillis => "int",
        Parsed::Float => "float",
        Parsed::Double => "double",
        Parsed::String | Parsed::Uuid(UuidSchema::String) => "string",
        Parsed::Bytes | Parsed::Decimal(_) | Parsed::BigDecimal | Parsed::Uuid(_) => "bytes",
        Parsed::Array(_) => "array",
        Parsed::Map(_) => "map",
        _ => "long",
    };
    name.into()
}
