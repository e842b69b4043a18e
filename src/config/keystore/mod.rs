//! Certificates and keys from JKS, PKCS#12 and PEM, told apart by content, as PEM in memory.

mod jks;
mod pem;

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use openssl::error::ErrorStack;
use openssl::pkcs12::{ParsedPkcs12_2, Pkcs12};
use openssl::pkey::{PKey, Private};
use openssl::provider::Provider;
use openssl::x509::{X509, X509VerifyResult};

use super::{Identity, Secret};

type Key = PKey<Private>;

const UNKNOWN: &str = "it is not JKS, PKCS#12 or PEM, or it is damaged";
const WRONG_KEY_PASSWORD: &str = "its key's password (ssl.key.password) is missing or wrong";
/// The DER of the object identifier that starts each encrypted key in PKCS#12.
const KEY_BAG: &[u8] = b"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02";

/// The certificates of a store, as PEM.
pub fn certificates(store: &[u8], password: Option<&str>) -> Result<String> {
    let certificates = if jks::is_jks(store) {
        // Of a key's chain, Java trusts only the key's own certificate.
        jks::read(store, password)?.into_iter().filter_map(|entry| entry.chain.into_iter().next()).collect()
    } else if let Ok(store) = Pkcs12::from_der(store) {
        let ParsedPkcs12_2 { cert, ca, .. } = open_pkcs12(&store, password)?;
        cert.into_iter().chain(ca.into_iter().flatten()).collect()
    } else {
        ensure!(pem::is_pem(store), UNKNOWN);
        pem::certificates(store)?
    };
    ensure!(!certificates.is_empty(), "it holds no certificate");
    to_pem(&certificates)
}

/// The key of a store with its certificates, unless it holds no key.
pub fn identity(
    store: &[u8],
    password: Option<&str>,
    key_password: Option<&str>,
) -> Result<Option<Identity>> {
    let key_password = key_password.or(password);
    let (key, certificates) = if jks::is_jks(store) {
        let mut entries = jks::read(store, password)?;
        entries.retain(|entry| entry.key.is_some());
        one_key(entries.len())?;
        let Some(jks::Entry { key: Some(key), chain }) = entries.pop() else { return Ok(None) };
        (jks::unlock(key, key_password.unwrap_or_default())?, chain)
    } else if let Ok(parsed) = Pkcs12::from_der(store) {
        one_key(memchr::memmem::find_iter(store, KEY_BAG).count())?;
        let ParsedPkcs12_2 { pkey, cert, ca } = open_pkcs12(&parsed, password.or(key_password))?;
        let Some(key) = pkey else { return Ok(None) };
        (key, cert.into_iter().chain(ca.into_iter().flatten()).collect())
    } else {
        ensure!(pem::is_pem(store), UNKNOWN);
        (pem::key(store, key_password)?, pem::certificates(store)?)
    };
    let chain = to_pem(&chain(&key, certificates)?)?;
    Ok(Some(Identity { chain, key: Secret::new(String::from_utf8(key.private_key_to_pem_pkcs8()?)?) }))
}

/// Java picks among keys by what each broker asks for. A guess could sign in as someone else.
fn one_key(count: usize) -> Result<()> {
    ensure!(count <= 1, "it holds {count} keys; copy one out with keytool -importkeystore -srcalias NAME");
    Ok(())
}

fn open_pkcs12(store: &Pkcs12, password: Option<&str>) -> Result<ParsedPkcs12_2> {
    // A store that has no password opens with none, whatever the settings say.
    match with_old_ciphers(|| store.parse2(password.unwrap_or_default())).or_else(|_| store.parse2("")) {
        Ok(contents) => Ok(contents),
        Err(_) if password.is_none() => bail!("it is PKCS#12, which cannot be read without its password"),
        Err(_) => bail!("its password is wrong, or its key has another, which PKCS#12 does not allow here"),
    }
}

/// Java 8 and OpenSSL 1 encrypt with RC2 or DES, which OpenSSL 3 loads only on request.
fn with_old_ciphers<T>(decrypt: impl Fn() -> Result<T, ErrorStack>) -> Result<T, ErrorStack> {
    static LEGACY: LazyLock<Option<Provider>> =
        LazyLock::new(|| Provider::try_load(None, "legacy", true).ok());
    decrypt().or_else(|error| if LEGACY.is_some() { decrypt() } else { Err(error) })
}

/// The key's certificate and then its issuers, in the order that TLS needs.
fn chain(key: &Key, mut certificates: Vec<X509>) -> Result<Vec<X509>> {
    let own = certificates.iter().position(|it| it.public_key().is_ok_and(|public| public.public_eq(key)));
    // Comparing keys of two kinds leaves an error, which this thread's next TLS call would report.
    drop(ErrorStack::get());
    let mut chain = vec![certificates.remove(own.context("no certificate belongs to its key")?)];
    while let Some(issuer) =
        certificates.iter().position(|it| it.issued(&chain[chain.len() - 1]) == X509VerifyResult::OK)
    {
        chain.push(certificates.remove(issuer));
    }
    Ok(chain)
}

fn to_pem(certificates: &[X509]) -> Result<String> {
    certificates.iter().map(|certificate| Ok(String::from_utf8(certificate.to_pem()?)?)).collect()
}
