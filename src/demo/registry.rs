//! The demo's schema registry: a few fixed schemas, served read-only on a loopback port.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::codec::{Encoder, Framing, Kind, MessageChoice, Schema, SchemaId};
use crate::config::{Registry, Tls};
use crate::engine::Cancel;

const LONGEST_REQUEST: u64 = 16 << 10;
const PATIENCE: Duration = Duration::from_secs(2);

/// One version of a subject.
pub(super) struct Entry {
    id: i32,
    subject: &'static str,
    version: u32,
    kind: Kind,
    text: &'static str,
    /// Each under the name of its subject.
    references: &'static [Entry],
}

impl Entry {
    pub fn encoder(&self) -> Result<Encoder, String> {
        let references: Vec<_> =
            self.references.iter().map(|to| (to.subject.into(), to.text.into())).collect();
        let schema = Schema::parse(self.kind, self.text, &references)?;
        Encoder::new(schema, &MessageChoice::First, SchemaId::Number(self.id), Framing::Prefix)
    }

    fn place(&self) -> Value {
        json!({"subject": self.subject, "version": self.version})
    }

    fn whole(&self) -> Value {
        let reference = |to: &Self| json!({"name": to.subject, "subject": to.subject, "version": to.version});
        let references: Vec<_> = self.references.iter().map(reference).collect();
        json!({
            "subject": self.subject, "version": self.version, "id": self.id,
            "schemaType": self.kind.name().to_uppercase(), "schema": self.text, "references": references,
        })
    }
}

const ADDRESS: Entry = Entry {
    id: 1,
    subject: "shop.Address",
    version: 1,
    kind: Kind::Avro,
    text: include_str!("../../assets/demo/address.avsc"),
    references: &[],
};
pub(super) const SHIPMENT: Entry = Entry {
    id: 3,
    subject: "shipments-value",
    version: 2,
    kind: Kind::Avro,
    text: include_str!("../../assets/demo/shipment-2.avsc"),
    references: &[ADDRESS],
};
const FIRST_SHIPMENT: Entry =
    Entry { id: 2, version: 1, text: include_str!("../../assets/demo/shipment-1.avsc"), ..SHIPMENT };
pub(super) const STOCK: Entry = Entry {
    id: 4,
    subject: "stock-value",
    version: 1,
    kind: Kind::Protobuf,
    text: include_str!("../../assets/demo/stock.proto"),
    references: &[],
};
/// By subject, then by version.
const ENTRIES: &[Entry] = &[FIRST_SHIPMENT, SHIPMENT, ADDRESS, STOCK];

/// Dropping it stops the server.
pub struct DemoRegistry {
    address: SocketAddr,
    stop: Cancel,
}

impl DemoRegistry {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (address, stop) = (listener.local_addr()?, Cancel::default());
        let stopped = stop.clone();
        thread::Builder::new().name("demo registry".into()).spawn(move || {
            for client in listener.incoming().take_while(|_| !stopped.is_cancelled()).flatten() {
                // A client that has gone needs no answer.
                _ = serve(&client);
            }
        })?;
        Ok(Self { address, stop })
    }

    pub fn settings(&self) -> Registry {
        let urls = vec![format!("http://{}", self.address)];
        Registry { urls, sign_in: None, headers: Vec::new(), tls: Tls::default() }
    }
}

impl Drop for DemoRegistry {
    fn drop(&mut self) {
        self.stop.cancel();
        // The server looks up only when someone calls.
        _ = TcpStream::connect_timeout(&self.address, PATIENCE);
    }
}

fn serve(mut client: &TcpStream) -> io::Result<()> {
    client.set_read_timeout(Some(PATIENCE))?;
    let lines = BufReader::new(client.take(LONGEST_REQUEST)).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|line| line.strip_prefix("GET /")?.split([' ', '?']).next());
    let (status, body) = match target.map(answer) {
        Some(Ok(body)) => ("200 OK", body),
        Some(Err((code, message))) => ("404 Not Found", json!({"error_code": code, "message": message})),
        None => {
            ("405 Method Not Allowed", json!({"error_code": 405, "message": "The demo's schemas are fixed"}))
        }
    };
    let body = body.to_string();
    let head =
        format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", body.len());
    client.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes())
}

fn answer(path: &str) -> Result<Value, (u32, &'static str)> {
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let with_id =
        |id: &str| ENTRIES.iter().find(|entry| id.parse() == Ok(entry.id)).ok_or((40403, "Schema not found"));
    let subjects = || ENTRIES.chunk_by(|a, b| a.subject == b.subject);
    let versions = |name: &str| {
        subjects().find(|versions| versions[0].subject == name).ok_or((40401, "Subject not found"))
    };
    match path.split('/').collect::<Vec<_>>()[..] {
        ["subjects"] => Ok(subjects().map(|versions| versions[0].subject).collect()),
        ["subjects", subject, "versions"] => {
            Ok(versions(subject)?.iter().map(|entry| entry.version).collect())
        }
        ["subjects", subject, "versions", version] => {
            let is_it = |entry: &&Entry| version == "latest" || version.parse() == Ok(entry.version);
            versions(subject)?.iter().rfind(is_it).map(Entry::whole).ok_or((40402, "Version not found"))
        }
        ["schemas", "ids", id] => with_id(id).map(Entry::whole),
        ["schemas", "ids", id, "versions"] => Ok(json!([with_id(id)?.place()])),
        _ => Err((40403, "Schema not found")),
    }
}
