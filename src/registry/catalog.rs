//! What a registry holds: subjects, their versions, and the schemas that those refer to.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Client, RegistryError};
use crate::codec::{Kind, Schema, SchemaId};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const MOST_REFERENCES: usize = 1000;
const DEEPEST_REFERENCE: usize = 100;

/// A schema as it was registered.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Document {
    #[serde(rename = "schemaType", default = "avro", deserialize_with = "kind")]
    pub kind: Kind,
    #[serde(rename = "schema")]
    pub text: String,
    #[serde(default, deserialize_with = "list")]
    pub references: Vec<Reference>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Reference {
    pub name: String,
    pub subject: String,
    pub version: i32,
}

/// One version of a subject.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Version {
    pub subject: String,
    pub version: i32,
    pub id: i32,
    /// Only newer registries have one.
    pub guid: Option<String>,
    #[serde(flatten)]
    pub document: Document,
}

/// Where a schema is registered.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Usage {
    pub subject: String,
    pub version: i32,
}

fn avro() -> Kind {
    Kind::Avro
}

fn kind<'de, D: Deserializer<'de>>(field: D) -> Result<Kind, D::Error> {
    match Option::<String>::deserialize(field)?.as_deref() {
        None | Some("AVRO") => Ok(Kind::Avro),
        Some("PROTOBUF") => Ok(Kind::Protobuf),
        Some("JSON") => Ok(Kind::Json),
        Some(_) => Err(serde::de::Error::custom("an unknown type of schema")),
    }
}

fn list<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<Reference>, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}

/// Its calls block.
pub struct Catalog {
    client: Client,
    /// What references have pointed to, by subject and version.
    pinned: Mutex<HashMap<(String, i32), Document>>,
}

impl Catalog {
    pub(super) fn new(client: Client) -> Self {
        Self { client, pinned: Mutex::default() }
    }

    pub fn subjects(&self) -> Result<Vec<String>, RegistryError> {
        let mut subjects: Vec<String> = self.client.get("/subjects", "the list of subjects")?;
        subjects.sort_unstable();
        Ok(subjects)
    }

    pub fn versions(&self, subject: &str) -> Result<Vec<i32>, RegistryError> {
        let mut versions: Vec<i32> =
            self.client.get(&versions_path(subject), &format!("subject {subject}"))?;
        versions.sort_unstable();
        Ok(versions)
    }

    /// `None` is the latest.
    pub fn version(&self, subject: &str, version: Option<i32>) -> Result<Version, RegistryError> {
        let path = versions_path(subject);
        match version {
            None => self.client.get(&format!("{path}/latest"), &format!("subject {subject}")),
            // A version that was soft-deleted still serves those that refer to it.
            Some(number) => self
                .client
                .get(&format!("{path}/{number}?deleted=true"), &format!("version {number} of {subject}")),
        }
    }

    pub fn document(&self, id: SchemaId) -> Result<Document, RegistryError> {
        self.client.get(&id_path(id), &format!("schema {id}"))
    }

    /// The subjects and versions that have a schema.
    pub fn usages(&self, id: SchemaId) -> Result<Vec<Usage>, RegistryError> {
        #[derive(Deserialize)]
        struct InContext {
            id: i32,
        }
        let what = format!("schema {id}");
        let id = match id {
            SchemaId::Number(_) => id,
            SchemaId::Guid(_) => {
                let ids: Vec<InContext> = self.client.get(&format!("{}/ids", id_path(id)), &what)?;
                let Some(first) = ids.first() else { return Ok(Vec::new()) };
                SchemaId::Number(first.id)
            }
        };
        self.client.get(&format!("{}/versions", id_path(id)), &what)
    }

    /// The names and texts of all that a document refers to, with dependencies first.
    pub fn references(&self, document: &Document) -> Result<Vec<(String, String)>, RegistryError> {
        let mut texts = Vec::new();
        self.gather(document, 0, &mut HashSet::new(), &mut texts).map(|()| texts)
    }

    /// Parses a document with all that it refers to. `what` names it in errors.
    pub(super) fn compile(&self, document: &Document, what: &str) -> Result<Schema, RegistryError> {
        let unusable = |why| RegistryError::Unusable(format!("{what} cannot be used: {why}"));
        let texts = self.references(document).map_err(|error| match error {
            RegistryError::NotFound(_) | RegistryError::Unusable(_) => unusable(error.to_string()),
            _ => error,
        })?;
        Schema::parse(document.kind, &document.text, &texts).map_err(unusable)
    }

    /// Appends the name and text of each reference, after those that it needs itself.
    fn gather(
        &self,
        document: &Document,
        depth: usize,
        seen: &mut HashSet<String>,
        texts: &mut Vec<(String, String)>,
    ) -> Result<(), RegistryError> {
        if depth > DEEPEST_REFERENCE || seen.len() > MOST_REFERENCES {
            let why = format!(
                "it has over {MOST_REFERENCES} references, or nests them over {DEEPEST_REFERENCE} deep"
            );
            return Err(RegistryError::Unusable(why));
        }
        for Reference { name, subject, version } in &document.references {
            if !seen.insert(name.clone()) {
                continue;
            }
            let key = (subject.clone(), *version);
            let held = self.pinned.lock().get(&key).cloned();
            let referred = held.map_or_else(|| Ok(self.version(subject, Some(*version))?.document), Ok)?;
            // Version -1 is whichever is the latest.
            if *version > 0 {
                self.pinned.lock().insert(key, referred.clone());
            }
            self.gather(&referred, depth + 1, seen, texts)?;
            texts.push((name.clone(), referred.text));
        }
        Ok(())
    }
}

fn versions_path(subject: &str) -> String {
    format!("/subjects/{}/versions", utf8_percent_encode(subject, ESCAPED))
}

fn id_path(id: SchemaId) -> String {
    match id {
        SchemaId::Number(id) => format!("/schemas/ids/{id}"),
        SchemaId::Guid(id) => format!("/schemas/guids/{id}"),
    }
}
