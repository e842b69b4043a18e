//! A registry on loopback that serves the vectors' schemas, by GUID too.

use serde_json::{Value, json};

use super::vectors;
use crate::sign_in::endpoint::Endpoint;

pub struct Server(Endpoint);

impl Server {
    pub fn start() -> Self {
        Self::with_subjects(&[])
    }

    /// Adds subjects, each a copy of one of the vectors'.
    pub fn with_subjects(copies: &[(&str, &str)]) -> Self {
        let mut schemas = vectors("registry");
        for (subject, original) in copies {
            let mut copy = schemas.iter().find(|schema| schema["subject"] == *original).unwrap().clone();
            copy["subject"] = json!(subject);
            schemas.push(copy);
        }
        Self(Endpoint::routed(move |request| match answer(&schemas, path(request)) {
            Some(body) => (200, body.to_string()),
            None => (404, json!({"error_code": 40403}).to_string()),
        }))
    }

    pub fn answering(status: u16, body: &'static str) -> Self {
        Self(Endpoint::start(move || (status, body.into())))
    }

    pub fn url(&self) -> &str {
        self.0.url.trim_end_matches("/token")
    }

    pub fn requests(&self) -> Vec<String> {
        self.0.requests.lock().clone()
    }

    /// It panics on a request that could write.
    pub fn paths(&self) -> Vec<String> {
        self.requests().iter().map(|request| path(request).into()).collect()
    }
}

fn path(request: &str) -> &str {
    request.strip_prefix("GET ").unwrap().split([' ', '?']).next().unwrap()
}

fn answer(schemas: &[Value], path: &str) -> Option<Value> {
    let find = |field: &str, value: Value| schemas.iter().find(|schema| schema[field] == value).cloned();
    let subject =
        |name| find("subject", json!(percent_encoding::percent_decode_str(name).decode_utf8_lossy()));
    match path.split('/').collect::<Vec<_>>()[1..] {
        ["subjects"] => Some(schemas.iter().map(|schema| schema["subject"].clone()).collect()),
        ["subjects", name, "versions"] => subject(name).map(|_| json!([1])),
        ["subjects", name, "versions", "1" | "latest"] => subject(name),
        ["schemas", "ids", id] => find("id", id.parse().ok()?),
        ["schemas", "ids", id, "versions"] => find("id", id.parse().ok()?).map(|schema| json!([schema])),
        ["schemas", "guids", guid] => find("guid", json!(guid)),
        _ => None,
    }
}
