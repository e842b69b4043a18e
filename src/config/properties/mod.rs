//! Client settings by Java's or librdkafka's names, from a file or given one by one, and the
//! connection that they describe. No error here repeats a value that could be a secret.

mod jaas;
mod names;
mod registry;
mod sasl;
mod sheet;
mod syntax;
#[cfg(test)]
mod tests;
mod tls;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Application, Connection, Secret, is_secret};
use crate::limited;
use names::Kind;
use sheet::Sheet;

pub use names::canonical;
#[cfg(test)]
pub use names::passed_on;

/// Of a file of settings, or of a store that it names.
const LARGEST_FILE: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub value: Secret,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Written for some other client, so only what Ottla needs is taken.
    File { path: Arc<Path>, line: usize },
    /// Meant for Ottla, so every name must be known.
    Given,
}

impl Setting {
    pub fn given(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: Secret::new(value), origin: Origin::Given }
    }

    fn text(&self) -> &str {
        self.value.expose()
    }

    fn is_given(&self) -> bool {
        self.origin == Origin::Given
    }

    /// A stray line of a file, such as half of a password, reads as a name too.
    fn shown_name(&self) -> Option<&str> {
        let is_plain = self.name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-' | '_'));
        let is_like_a_name = is_plain && self.name.contains('.') && !self.text().is_empty();
        (self.is_given() || is_like_a_name || names::kind(&self.name).is_some()).then_some(&self.name)
    }

    fn fault(&self, problem: impl Display) -> anyhow::Error {
        let name = self.shown_name().map(|name| format!("{name}: ")).unwrap_or_default();
        let is_quoted = self.text().starts_with(['"', '\'']);
        let problem =
            format!("{problem}{}", if is_quoted { " (quotes count as part of a value)" } else { "" });
        match &self.origin {
            Origin::File { path, line } => anyhow!("{}, line {line}: {name}{problem}", path.display()),
            Origin::Given => anyhow!("client setting {name}{problem}"),
        }
    }

    /// The path in the value. A relative one starts at the working folder, as for other clients,
    /// or else beside the file of settings.
    fn path(&self) -> PathBuf {
        if let Some((rest, home)) = self.text().strip_prefix("~/").zip(std::env::home_dir()) {
            return home.join(rest);
        }
        let written = PathBuf::from(self.text());
        match &self.origin {
            Origin::File { path, .. } if !written.exists() => path.with_file_name("").join(written),
            _ => written,
        }
    }

    fn read_file(&self) -> Result<Vec<u8>> {
        let path = self.path();
        // A stray backslash joins the next line, which is often the password, to the path.
        let is_path = !self.text().contains(['=', '\n']) && !self.text().contains("-----");
        let shown = if is_path { path.display().to_string() } else { "the file".to_owned() };
        limited::read_file(&path, LARGEST_FILE)
            .map_err(|error| self.fault(format!("cannot read {shown}: {error}")))
    }
}

/// The settings of a Java or librdkafka file, in order.
pub fn read(path: &Path) -> Result<Vec<Setting>> {
    let bytes =
        limited::read_file(path, LARGEST_FILE).with_context(|| format!("cannot read {}", path.display()))?;
    let settings = syntax::parse(&bytes, &path.into())?;
    ensure!(
        settings.is_empty() || settings.iter().any(|it| names::kind(canonical(&it.name)).is_some()),
        "{} has no Kafka client setting, such as bootstrap.servers=HOST:PORT",
        path.display()
    );
    Ok(settings)
}

/// What `settings` describe, where the later of two wins. Its brokers are as written, or empty.
pub fn connection(settings: &[Setting]) -> Result<Connection> {
    let mut sheet = Sheet::new(settings)?;
    let mut connection = Connection::new(brokers(&mut sheet)?);
    connection.application = application(&mut sheet);
    let protocol = protocol(&mut sheet)?;
    if protocol.ends_with("SSL") {
        tls::apply(&mut sheet, &mut connection)?;
    } else {
        sheet.drop_all(names::is_tls, "security.protocol does not use TLS");
    }
    if protocol.starts_with("SASL") {
        sasl::apply(&mut sheet, &mut connection)?;
    } else {
        sheet.drop_all(names::is_sasl, "security.protocol does not use SASL");
    }
    if protocol != "PLAINTEXT" {
        connection.set("security.protocol", protocol);
    }
    connection.registry = registry::read(&mut sheet, &connection)?;
    for name in sheet.names() {
        pass_on(&name, &mut sheet, &mut connection)?;
    }
    (connection.dropped, connection.notices) = sheet.into_dropped();
    Ok(connection)
}

impl Connection {
    fn set(&mut self, name: &str, value: &str) {
        if is_secret(name) {
            self.secrets.insert(name.to_owned(), Secret::new(value));
        } else {
            self.properties.insert(name.to_owned(), value.to_owned());
        }
    }
}

fn brokers(sheet: &mut Sheet) -> Result<String> {
    match sheet.take("bootstrap.servers")? {
        Some(list) if list.text().contains('=') => Err(list.fault("it is not a list of HOST:PORT")),
        Some(list) => Ok(list.text().to_owned()),
        // Ottla would go to its default cluster, which is not the one that the file means.
        None => match sheet
            .find(|it| it.name.to_lowercase().contains("bootstrap") && it.name.contains("server"))
        {
            Some(other) => Err(other.fault("Ottla reads the brokers only from bootstrap.servers")),
            None => Ok(String::new()),
        },
    }
}

fn application(sheet: &mut Sheet) -> Application {
    let usable = |setting: &Setting| !sheet::is_unfilled(setting) && !setting.text().contains('=');
    let value = |name| sheet.get(name).filter(|it| usable(it)).map(|it| it.text().to_owned());
    let topics = value("topic").or_else(|| value("topics")).unwrap_or_default();
    let application = Application {
        topics: list(&topics).map(str::to_owned).collect(),
        group: value("group.id"),
        offset_reset: value("auto.offset.reset"),
        protocol: value("group.protocol"),
        assignors: value("partition.assignment.strategy"),
    };
    if !application.topics.is_empty() {
        sheet.forget(|it| !it.is_given() && matches!(it.name.as_str(), "topic" | "topics"));
    }
    application
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// Other clients take a missing protocol as PLAINTEXT and ignore the credentials. Nobody means that.
fn protocol(sheet: &mut Sheet) -> Result<&'static str> {
    const PROTOCOLS: [&str; 4] = ["SASL_SSL", "SSL", "SASL_PLAINTEXT", "PLAINTEXT"];
    if let Some(setting) = sheet.take("security.protocol")? {
        let known = PROTOCOLS.into_iter().find(|name| name.eq_ignore_ascii_case(setting.text().trim()));
        return known.ok_or_else(|| setting.fault(format!("choose one of {}", PROTOCOLS.join(", "))));
    }
    let asks_for_security = |it: &Setting| {
        let is_nested =
            it.name.ends_with("security.protocol") && !it.text().eq_ignore_ascii_case("plaintext");
        !it.text().is_empty() && (is_nested || names::is_credential(&it.name))
    };
    if let Some(setting) = sheet.find(asks_for_security) {
        bail!(setting.fault(
            "without security.protocol this is unused, and the connection is plaintext; \
             set security.protocol to SASL_SSL, SSL or SASL_PLAINTEXT, or to PLAINTEXT if you mean that"
        ));
    }
    Ok("PLAINTEXT")
}

/// Hands a setting that nothing else has taken to librdkafka, or drops it.
fn pass_on(name: &str, sheet: &mut Sheet, connection: &mut Connection) -> Result<()> {
    let is_given = sheet.get(name).is_some_and(Setting::is_given);
    let reason = match names::kind(name) {
        None => "it is not a setting that Ottla knows",
        Some(Kind::Ignored(reason)) => reason,
        Some(Kind::Read) => "the other settings leave it unused",
        Some(Kind::Tuning) if !is_given => "it tunes the application; -X sets it for Ottla",
        Some(kind) => {
            let Some(setting) = sheet.take(name)? else { return Ok(()) };
            match (name, setting.text()) {
                _ if kind == Kind::Unsupported => bail!(setting.fault("Ottla cannot honour this setting")),
                ("client.dns.lookup", "default") => {}
                ("partitioner.class", class) if class.ends_with(".internals.DefaultPartitioner") => {}
                ("partitioner.ignore.keys", value) if value.eq_ignore_ascii_case("false") => {}
                ("socket.send.buffer.bytes" | "socket.receive.buffer.bytes", "-1") => {
                    connection.set(name, "0");
                }
                ("ssl.crl.location" | "sasl.kerberos.keytab", _) => {
                    connection.set(name, &setting.path().to_string_lossy());
                }
                (_, value) => connection.set(name, value),
            }
            return Ok(());
        }
    };
    sheet.drop(name, reason);
    Ok(())
}
