//! The `ssl.` settings: whom to trust, the client's own certificate, and the versions and suites.

use anyhow::{Result, bail};

use super::sheet::Sheet;
use super::{Setting, list};
use crate::config::{Connection, Identity, Tls, keystore};

const ROOTS: [&str; 4] =
    ["ssl.truststore.location", "ssl.truststore.certificates", "ssl.ca.location", "ssl.ca.pem"];
const KEYS: [&str; 4] = ["ssl.keystore.location", "ssl.keystore.key", "ssl.key.location", "ssl.key.pem"];
const CHAINS: [&str; 2] = ["ssl.certificate.location", "ssl.certificate.pem"];
const VERSIONS: [&str; 6] = ["TLSv1.3", "TLSv1.2", "TLSv1.1", "TLSv1", "SSLv3", "SSLv2Hello"];
/// What OpenSSL offers for TLS 1.3.
const NEWER_SUITES: [&str; 3] =
    ["TLS_AES_256_GCM_SHA384", "TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256"];
/// librdkafka has no setting for versions, and refuses an empty list of suites. OpenSSL never offers
/// this one without a pre-shared key, which leaves only TLS 1.3.
const NO_OLDER_SUITE: &str = "PSK-AES256-GCM-SHA384";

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
    if let Some(suites) = older_suites(sheet)? {
        connection.set("ssl.cipher.suites", &suites);
    }
    if needs_tls_1_3(sheet, "")? {
        connection.set("ssl.cipher.suites", NO_OLDER_SUITE);
    }
    check_managers(sheet, "")
}

/// The suites that TLS 1.2 may use, which are all that librdkafka can limit.
fn older_suites(sheet: &mut Sheet) -> Result<Option<String>> {
    let Some(setting) = sheet.take("ssl.cipher.suites")? else { return Ok(None) };
    let (newer, older): (Vec<_>, Vec<_>) = list(setting.text())
        .flat_map(|names| names.split(':'))
        .partition(|name| name.starts_with("TLS_") && !name.contains("_WITH_"));
    if let Some(offered) = NEWER_SUITES.iter().find(|suite| !newer.is_empty() && !newer.contains(suite)) {
        bail!(setting.fault(format!(
            "Ottla cannot keep TLS 1.3 from using {offered}; add it, or lift the limit with -X ssl.cipher.suites="
        )));
    }
    Ok(Some(if older.is_empty() { NO_OLDER_SUITE.into() } else { older.join(":") }))
}

/// The oldest version that is listed is a floor. A newer one than any listed is no less safe.
fn needs_tls_1_3(sheet: &mut Sheet, prefix: &str) -> Result<bool> {
    let Some(setting) = sheet.take(&format!("{prefix}ssl.enabled.protocols"))? else { return Ok(false) };
    let versions: Vec<_> = list(setting.text()).collect();
    if versions.is_empty() || !versions.iter().all(|version| VERSIONS.contains(version)) {
        bail!(setting.fault("list TLSv1.3, TLSv1.2 or both, with a comma between them"));
    }
    Ok(versions.iter().all(|version| *version == "TLSv1.3"))
}

/// An algorithm that Java does not come with has its own idea of whom to trust, or whom to sign in as.
fn check_managers(sheet: &Sheet, prefix: &str) -> Result<()> {
    let is_standard =
        |name: &str| name.is_empty() || name.ends_with("PKIX") || name.ends_with("X509") || name == "X.509";
    let managers = ["trust", "key"].map(|kind| sheet.get(&format!("{prefix}ssl.{kind}manager.algorithm")));
    match managers.into_iter().flatten().find(|setting| !is_standard(&setting.text().to_uppercase())) {
        Some(setting) => Err(setting.fault("Ottla checks certificates only as PKIX and SunX509 do")),
        None => Ok(()),
    }
}

/// The settings under `prefix`, for an HTTPS server.
pub fn read(sheet: &mut Sheet, prefix: &str) -> Result<Tls> {
    if let Some(suites) = sheet.take(&format!("{prefix}ssl.cipher.suites"))? {
        bail!(suites.fault("Ottla can limit the cipher suites only for brokers"));
    }
    check_managers(sheet, prefix)?;
    let source = sheet.take_last(prefix, &ROOTS)?;
    Ok(Tls {
        roots: roots(sheet, prefix, source)?,
        identity: identity(sheet, prefix)?,
        skip_host_check: skips_host_check(sheet, prefix)?,
        needs_tls_1_3: needs_tls_1_3(sheet, prefix)?,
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
