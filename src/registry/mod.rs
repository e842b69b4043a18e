//! Schemas from a Confluent-compatible registry, which is only ever read, and from files.

mod cache;
mod catalog;
mod client;
mod local;

use std::sync::Arc;

use cache::Cache;
pub use catalog::{Catalog, Document, Reference, Usage, Version};
pub use client::Client;
pub use local::SchemaFile;

use crate::codec::{Encoder, Framing, MessageChoice, Part, SchemaId, Schemas};
use crate::config::Connection;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("{0} is not in the registry")]
    NotFound(String),
    #[error("the registry denies access to {0}")]
    Denied(String),
    /// The registry gave a schema that cannot be parsed.
    #[error("{0}")]
    Unusable(String),
    #[error("the registry failed: {0}")]
    Failed(String),
}

/// Clones share their connections and what they have fetched.
#[derive(Clone)]
pub struct Registry {
    catalog: Arc<Catalog>,
    cache: Arc<Cache>,
}

impl Registry {
    /// A cluster's registry, if it has one. Nothing is asked yet.
    pub fn of(connection: &Connection) -> Option<Self> {
        let client = Client::new(connection, connection.registry.as_ref()?, connection.timeout);
        let catalog = Arc::new(Catalog::new(client));
        let source = Arc::clone(&catalog);
        let cache = Cache::new(move |id| source.compile(&source.document(id)?, &format!("schema {id}")));
        Some(Self { catalog, cache: Arc::new(cache) })
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// What a decoder asks.
    pub fn schemas(&self) -> Arc<dyn Schemas> {
        self.cache.clone()
    }

    /// Sets what to call, on another thread, when a decoder's look-up ends: what was pending may now decode.
    pub fn on_look_up(&self, listener: impl Fn() + Send + Sync + 'static) {
        self.cache.listen(listener);
    }

    /// Why a decoder last went without a schema that may exist.
    pub fn last_failure(&self) -> Option<String> {
        self.cache.last_failure()
    }

    /// The latest version of the subject that is named after a topic, if there is one.
    pub fn subject_of(&self, topic: &str, part: Part) -> Result<Option<Version>, RegistryError> {
        match self.catalog.version(&format!("{topic}-{}", part.name()), None) {
            Err(RegistryError::NotFound(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    pub fn encoder(
        &self,
        version: &Version,
        message: &MessageChoice,
        framing: Framing,
    ) -> Result<Encoder, RegistryError> {
        let guid =
            version.guid.as_ref().filter(|_| framing == Framing::Header).and_then(|guid| guid.parse().ok());
        let schema = self.catalog.compile(&version.document, &version.subject)?;
        Encoder::new(schema, message, guid.map_or(SchemaId::Number(version.id), SchemaId::Guid), framing)
            .map_err(|why| RegistryError::Unusable(format!("{}: {why}", version.subject)))
    }

    /// For the schema that a record names.
    pub fn encoder_of(
        &self,
        id: SchemaId,
        message: &MessageChoice,
        framing: Framing,
    ) -> Result<Encoder, RegistryError> {
        let name = format!("schema {id}");
        let schema = self.catalog.compile(&self.catalog.document(id)?, &name)?;
        Encoder::new(schema, message, id, framing)
            .map_err(|why| RegistryError::Unusable(format!("{name}: {why}")))
    }
}
