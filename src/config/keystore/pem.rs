//! PEM as settings hold it: a value's line breaks may be gone, or written as `\n`.

use anyhow::{Context, Result};
use openssl::pkey::PKey;
use openssl::x509::X509;

use super::{Key, WRONG_KEY_PASSWORD, with_old_ciphers};

const BEGIN: &str = "-----BEGIN ";

pub fn is_pem(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, BEGIN.as_bytes()).is_some()
}

pub fn certificates(bytes: &[u8]) -> Result<Vec<X509>> {
    let parse =
        |block: &String| X509::from_pem(block.as_bytes()).ok().context("a certificate in it is damaged");
    blocks(bytes, "CERTIFICATE").iter().map(parse).collect()
}

pub fn key(bytes: &[u8], password: Option<&str>) -> Result<Key> {
    let keys = blocks(bytes, "PRIVATE KEY");
    super::one_key(keys.len())?;
    let block = keys.first().context("it holds no private key")?;
    // With no password at all, OpenSSL would ask for one on the terminal.
    let password = password.unwrap_or_default().as_bytes();
    let key = with_old_ciphers(|| PKey::private_key_from_pem_passphrase(block.as_bytes(), password));
    key.ok().context(if block.contains("ENCRYPTED") { WRONG_KEY_PASSWORD } else { "its key is damaged" })
}

/// The blocks whose label ends in `kind`, laid out as OpenSSL needs them.
fn blocks(bytes: &[u8], kind: &str) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).replace("\\n", "\n");
    let block = |block: &str| {
        let (label, rest) = block.split_once("-----").filter(|(label, _)| label.ends_with(kind))?;
        let body = rest.split("-----END").next()?;
        // An old encrypted key starts with headers, whose lines matter.
        let lines: Vec<_> = if body.contains(':') {
            body.trim().lines().collect()
        } else {
            body.split_whitespace().collect()
        };
        Some(format!("{BEGIN}{label}-----\n{}\n-----END {label}-----\n", lines.join("\n")))
    };
    text.split(BEGIN).skip(1).filter_map(block).collect()
}
