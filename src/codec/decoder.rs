//! Decodes keys and values, by the user's choices or else by what their bytes look like.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::framing::id_header;
use super::{
    Body, Decoded, Format, Frame, Framing, LocalSchema, Part, Problem, SchemaId, Schemas, Wanted,
    checked_json, detect, msgpack, numbers, protobuf, utf8,
};
use crate::json;
use crate::record::RecordRef;

/// Compares by identity: schemas and registries are shared, never copied.
struct Shared<T: ?Sized>(Arc<T>);

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Shared<T> {}

impl<T: ?Sized> std::fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("…")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Choice {
    Format(Format),
    Schema(Shared<LocalSchema>),
}

/// By default it detects schema framing, then JSON objects and arrays, then UTF-8 text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decoder {
    /// For keys and values of every topic.
    choices: [Option<Choice>; 2],
    /// Where those leave the choice open.
    by_topic: Arc<BTreeMap<String, [Option<Choice>; 2]>>,
    schemas: Option<Shared<dyn Schemas>>,
    is_impatient: bool,
    /// The only top-level fields that are wanted of keys and of values, if not all are.
    fields: [Option<Arc<[String]>>; 2],
}

/// What was written as JSON.
pub(super) struct Transcoded {
    pub format: &'static str,
    schema: Option<SchemaId>,
}

impl Decoder {
    pub fn with_schemas(self, schemas: Arc<dyn Schemas>) -> Self {
        Self { schemas: Some(Shared(schemas)), ..self }
    }

    /// Whether to wait for a schema that must be fetched, as by default, or to call it pending.
    pub fn waiting(self, waits: bool) -> Self {
        Self { is_impatient: !waits, ..self }
    }

    /// Sets the format of one part in every topic; `None` leaves it to the topic's choice, or to detection.
    pub fn with_format(mut self, part: Part, format: Option<Format>) -> Self {
        self.choices[part as usize] = format.map(Choice::Format);
        self
    }

    /// Lets a binary format leave out a part's other top-level fields, which is quicker.
    pub fn needing_only(mut self, part: Part, fields: Option<Vec<String>>) -> Self {
        self.fields[part as usize] = fields.map(Arc::from);
        self
    }

    pub fn with_schema(mut self, part: Part, schema: Arc<LocalSchema>) -> Self {
        self.choices[part as usize] = Some(Choice::Schema(Shared(schema)));
        self
    }

    pub fn with_topic_format(self, topic: &str, part: Part, format: Option<Format>) -> Self {
        self.with_topic_choice(topic, part, format.map(Choice::Format))
    }

    pub fn with_topic_schema(self, topic: &str, part: Part, schema: Arc<LocalSchema>) -> Self {
        self.with_topic_choice(topic, part, Some(Choice::Schema(Shared(schema))))
    }

    fn with_topic_choice(mut self, topic: &str, part: Part, choice: Option<Choice>) -> Self {
        Arc::make_mut(&mut self.by_topic).entry(topic.into()).or_default()[part as usize] = choice;
        self
    }

    #[inline]
    fn choice(&self, topic: &str, part: Part) -> Option<&Choice> {
        self.choices[part as usize].as_ref().or_else(|| self.by_topic.get(topic)?[part as usize].as_ref())
    }

    /// The format that the user chose, unless by a schema.
    #[inline]
    pub fn format(&self, topic: &str, part: Part) -> Option<Format> {
        match self.choice(topic, part)? {
            Choice::Format(format) => Some(*format),
            Choice::Schema(_) => None,
        }
    }

    /// Whether a part's decoded text is sure to be its own bytes. This is all that plain records pay.
    #[inline]
    pub fn is_verbatim(&self, record: &RecordRef<'_>, part: Part) -> bool {
        let Some(bytes) = part.of(record) else { return true };
        match self.choice(&record.partition.topic, part) {
            Some(choice) => matches!(choice, Choice::Format(Format::Text | Format::Json | Format::Hex)),
            None => {
                !matches!(bytes, [0 | 1, ..]) && (self.schemas.is_none() || id_header(record, part).is_none())
            }
        }
    }

    pub fn decode<'a>(&self, record: &RecordRef<'a>, part: Part) -> Decoded<'a> {
        let Some(bytes) = part.of(record) else { return Decoded::new(Body::Null) };
        if !self.is_verbatim(record, part) {
            let mut out = Vec::with_capacity(2 * bytes.len());
            match self.transcode(record, part, &mut out) {
                Ok(None) => {}
                Ok(Some(Transcoded { format, schema })) => {
                    let json = String::from_utf8(out).expect("every format writes valid JSON");
                    return Decoded { format, schema, ..Decoded::new(Body::Json(json.into())) };
                }
                Err(problem) => return Decoded::failed(bytes, &problem),
            }
        }
        let body = match self.format(&record.partition.topic, part) {
            Some(Format::Hex) => Ok(Body::Bytes(bytes)),
            Some(Format::Text) => utf8(bytes).map(|text| Body::Text(text.into())),
            Some(Format::Json) => checked_json(bytes).map(|text| Body::Json(text.into())),
            _ => Ok(detect(bytes)),
        };
        body.map_or_else(|why| Decoded::failed(bytes, &Problem::Undecodable(why)), Decoded::new)
    }

    /// Writes a binary part as JSON into the empty `out`. `None` if it is in no such format after all.
    pub(super) fn transcode(
        &self,
        record: &RecordRef<'_>,
        part: Part,
        out: &mut Vec<u8>,
    ) -> Result<Option<Transcoded>, Problem> {
        let (bytes, frame) = (part.of(record).unwrap_or_default(), Frame::of(record, part));
        let chosen = match self.choice(&record.partition.topic, part) {
            None => return frame.map_or(Ok(None), |frame| self.framed(&frame, record, part, out)),
            Some(Choice::Format(format)) => *format,
            Some(Choice::Schema(Shared(schema))) => {
                let fields = self.fields[part as usize].as_deref();
                return finish(schema.kind().name(), None, schema.decode(bytes, frame, fields, out));
            }
        };
        let written = match (chosen, frame) {
            (Format::Text | Format::Json | Format::Hex, _) => return Ok(None),
            (Format::Avro | Format::Protobuf, Some(frame)) if self.schemas.is_some() => {
                return self.framed(&frame, record, part, out);
            }
            (Format::Avro, _) => Err("it needs a schema, from a registry or a file".into()),
            (Format::Protobuf, _) => {
                protobuf::decode_raw(frame.map_or(bytes, |frame| frame.message_bytes()), out)
            }
            (Format::Msgpack, _) => msgpack::decode(bytes, out),
            (Format::Int32, _) => numbers::decode_int32(bytes, out),
            (Format::Int64, _) => numbers::decode_int64(bytes, out),
            (Format::Double, _) => numbers::decode_double(bytes, out),
            (Format::Uuid, _) => numbers::decode_uuid(bytes, out),
        };
        finish(chosen.name(), None, written)
    }

    fn framed(
        &self,
        frame: &Frame<'_>,
        record: &RecordRef<'_>,
        part: Part,
        out: &mut Vec<u8>,
    ) -> Result<Option<Transcoded>, Problem> {
        // Eight bytes with a small id are far more often a big-endian integer.
        let is_integer =
            frame.framing() == Framing::Prefix && part.of(record).is_some_and(|bytes| bytes.len() == 8);
        let (id, is_likely) = (frame.id, frame.is_likely() && !is_integer);
        let Some(Shared(schemas)) = &self.schemas else {
            return match detect(frame.body) {
                Body::Json(json) => {
                    json::minify(&json, out);
                    finish(Format::Json.name(), Some(id), Ok(()))
                }
                _ if !is_likely => Ok(None),
                _ => {
                    Err(Problem::Undecodable(format!("it seems to need schema {id}, and no registry is set")))
                }
            };
        };
        let wanted =
            Wanted { id, topic: &record.partition.topic, part, is_likely, waits: !self.is_impatient };
        let schema = schemas.find(&wanted)?;
        finish(
            schema.kind().name(),
            Some(id),
            schema.decode(frame, self.fields[part as usize].as_deref(), out),
        )
    }
}

fn finish(
    format: &'static str,
    schema: Option<SchemaId>,
    written: Result<(), String>,
) -> Result<Option<Transcoded>, Problem> {
    written.map(|()| Some(Transcoded { format, schema })).map_err(|why| {
        let under = schema.map(|id| format!(" of schema {id}")).unwrap_or_default();
        Problem::Undecodable(format!("not {format}{under}: {why}"))
    })
}
