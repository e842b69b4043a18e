//! The `ssl.` settings: whom to trust, and the client's own certificate.

use anyhow::{Result, bail};

use super::sheet::Sheet;
use super::{Setting, list};
use crate::config::{Connection, Identity, Tls, keystore};

const ROOTS: [&str; 4] =
    ["ssl.truststore.location", "ssl.truststore.certificates", "ssl.ca.location", "ssl.ca.pem"];
const KEYS: [&str; 4] = ["ssl.keystore.location", "ssl.keystore.key", "ssl.key.location", "ssl.key.pem"];
const CHAINS: [&str; 2] = ["ssl.certificate.location", "ssl.certificate.pem"];

/// Secures the connection to the brokers.
pub fn apply(sheet: &mut Sheet, connection: &mut Connection) -> Result<()> {
    match sheet.take_last("", &ROOTS)? {
        Some(source) if source.name == "ssl.ca.location" && source.path().is_dir() => {
            connection.set("ssl.ca.location", &source.path().to_string_lossy());
        }
        source => {
            if let Some(roots) = roots(sheet, "", source)? {
                connection.set("ssl.ca.pem", &roots);
            }
        }
    }
    if let Some(Identity { chain, key }) = identity(sheet, "")? {
        connection.set("ssl.certificate.pem", &chain);
        connection.set("ssl.key.pem", key.expose());
    }
    if skips_host_check(sheet, "")? {
        connection.set("ssl.endpoint.identification.algorithm", "none");
    }
    if let Some(suites) = sheet.take("ssl.cipher.suites")? {
        // librdkafka can limit only the suites of TLS 1.2, whose standard names have `_WITH_`.
        let older = list(suites.text()).filter(|name| !name.starts_with("TLS_") || name.contains("_WITH_"));
        match older.collect::<Vec<_>>().join(":").as_str() {
            "" => {
                bail!(suites.fault(
                    "Ottla cannot keep to TLS 1.3 suites alone; -X ssl.cipher.suites= lifts the limit"
                ))
            }
            older => connection.set("ssl.cipher.suites", older),
        }
    }
    Ok(())
}

/// The settings under `prefix`, for an HTTPS server.
pub fn read(sheet: &mut Sheet, prefix: &str) -> Result<Tls> {
    if let Some(suites) = sheet.take(&format!("{prefix}ssl.cipher.suites"))? {
        bail!(suites.fault("Ottla can limit the cipher suites only for brokers"));
    }
    let source = sheet.take_last(prefix, &ROOTS)?;
    Ok(Tls {
        roots: roots(sheet, prefix, source)?,
        identity: identity(sheet, prefix)?,
        skip_host_check: skips_host_check(sheet, prefix)?,
    })
}

fn contents(source: &Setting) -> Result<Vec<u8>> {
    if source.name.ends_with(".location") { source.read_file() } else { Ok(source.text().into()) }
}

/// A store's type shows in its content, but these types have no content to read.
fn check_type(sheet: &mut Sheet, name: &str) -> Result<()> {
    match sheet.take(name)? {
        Some(kind) if !["JKS", "JCEKS", "PKCS12", "PEM"].contains(&kind.text().to_uppercase().as_str()) => {
            Err(kind.fault("Ottla reads JKS, PKCS12 and PEM stores"))
        }
        _ => Ok(()),
    }
}

fn roots(sheet: &mut Sheet, prefix: &str, source: Option<Setting>) -> Result<Option<String>> {
    if source.as_ref().is_none_or(|source| source.name.contains("truststore")) {
        check_type(sheet, &format!("{prefix}ssl.truststore.type"))?;
    }
    // `probe` asks librdkafka for the system's roots, which are the default.
    let Some(source) = source.filter(|source| source.text() != "probe") else { return Ok(None) };
    let password = if source.name.ends_with("truststore.location") {
        sheet.take_text(&format!("{prefix}ssl.truststore.password"))?
    } else {
        None
    };
    let roots = keystore::certificates(&contents(&source)?, password.as_deref());
    roots.map(Some).map_err(|error| source.fault(error))
}

fn identity(sheet: &mut Sheet, prefix: &str) -> Result<Option<Identity>> {
    let source = sheet.take_last(prefix, &KEYS)?;
    if source.as_ref().is_none_or(|source| source.name.contains("keystore")) {
        check_type(sheet, &format!("{prefix}ssl.keystore.type"))?;
    }
    let Some(source) = source else {
        return match sheet.take_last(prefix, &CHAINS)? {
            Some(chain) => Err(chain.fault(format!("its key is missing; set {prefix}ssl.key.location"))),
            None => Ok(None),
        };
    };
    let mut store = contents(&source)?;
    let mut password = None;
    if source.name.ends_with("keystore.location") {
        password = sheet.take_text(&format!("{prefix}ssl.keystore.password"))?;
    } else if let Some(chain) = sheet.take_last(prefix, &CHAINS)? {
        let certificates =
            keystore::certificates(&contents(&chain)?, None).map_err(|error| chain.fault(error))?;
        store.extend(certificates.bytes());
    }
    let key_password = sheet.take_text(&format!("{prefix}ssl.key.password"))?;
    let identity = keystore::identity(&store, password.as_deref(), key_password.as_deref())
        .map_err(|error| source.fault(error))?;
    if identity.is_none() {
        sheet.drop_taken(source, "the store holds no key");
    }
    Ok(identity)
}

fn skips_host_check(sheet: &mut Sheet, prefix: &str) -> Result<bool> {
    let name = format!("{prefix}ssl.endpoint.identification.algorithm");
    let is_set = sheet.get(&name).is_some();
    match sheet.take(&name)? {
        // Java turns the check off with an empty value.
        None => Ok(is_set),
        Some(setting) => match setting.text().to_lowercase().as_str() {
            "https" => Ok(false),
            "none" => Ok(true),
            _ => Err(setting.fault("choose https, or none to accept a certificate for any host")),
        },
    }
}
