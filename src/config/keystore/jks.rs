//! Java's own store format. The `jks` crate cannot read one without its password, as Java can,
//! nor with a password outside ASCII.

use anyhow::{Context, Result, bail, ensure};
use openssl::pkey::PKey;
use openssl::sha::sha1;
use openssl::x509::X509;

use super::{Key, WRONG_KEY_PASSWORD};

const JKS: &[u8] = b"\xfe\xed\xfe\xed";
/// The same layout, with another cipher for keys.
const JCEKS: &[u8] = b"\xce\xce\xce\xce";
const DAMAGED: &str = "it is a damaged JKS store";
const DIGEST: usize = 20;
/// The DER of the algorithm that protects keys in JKS.
const PROTECTOR: &[u8] = b"\x06\x0a\x2b\x06\x01\x04\x01\x2a\x02\x11\x01\x01";

pub struct Entry<'a> {
    /// Still encrypted.
    pub key: Option<&'a [u8]>,
    pub chain: Vec<X509>,
}

pub fn is_jks(store: &[u8]) -> bool {
    store.starts_with(JKS) || store.starts_with(JCEKS)
}

/// The password only proves that the store is whole, so it may be left out.
pub fn read<'a>(store: &'a [u8], password: Option<&str>) -> Result<Vec<Entry<'a>>> {
    let mut input = Input(store);
    input.take(JKS.len())?;
    ensure!(input.number(4)? == 2, DAMAGED);
    let entries = (0..input.number(4)?).map(|_| input.entry()).collect::<Result<_>>()?;
    let body = &store[..store.len() - input.0.len()];
    let digest = input.take(DIGEST)?;
    if let Some(password) = password {
        let expected = sha1(&[&utf16(password), b"Mighty Aphrodite".as_slice(), body].concat());
        ensure!(digest == expected, "its password is wrong");
    }
    Ok(entries)
}

/// A key is a salt, its PKCS#8 form masked by a chain of digests, and a digest to check it by.
pub fn unlock(protected: &[u8], password: &str) -> Result<Key> {
    let mut input = Input(Input(protected).der()?);
    ensure!(
        input.der()?.starts_with(PROTECTOR),
        "its key is in JCEKS form; convert it with keytool -importkeystore -deststoretype PKCS12"
    );
    let (salt, rest) = input.der()?.split_first_chunk::<DIGEST>().context(DAMAGED)?;
    let (masked, check) = rest.split_last_chunk::<DIGEST>().context(DAMAGED)?;
    let password = utf16(password);
    let digest = |bytes: &[u8]| sha1(&[&password, bytes].concat());
    let mask = std::iter::successors(Some(digest(salt)), |last| Some(digest(last))).flatten();
    let plain: Vec<u8> = masked.iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect();
    ensure!(digest(&plain) == *check, WRONG_KEY_PASSWORD);
    PKey::private_key_from_pkcs8(&plain).ok().context("its key is of a kind that OpenSSL does not know")
}

fn utf16(password: &str) -> Vec<u8> {
    password.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context(DAMAGED)
    }

    fn number(&mut self, width: usize) -> Result<usize> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Bytes that follow their count.
    fn counted(&mut self, width: usize) -> Result<&'a [u8]> {
        let count = self.number(width)?;
        self.take(count)
    }

    /// The contents of a DER value.
    fn der(&mut self) -> Result<&'a [u8]> {
        self.take(1)?;
        match self.number(1)? {
            short @ ..0x80 => self.take(short),
            long => self.counted(long - 0x80),
        }
    }

    fn entry(&mut self) -> Result<Entry<'a>> {
        let (kind, _alias, _date) = (self.number(4)?, self.counted(2)?, self.take(8)?);
        let (key, certificates) = match kind {
            1 => (Some(self.counted(4)?), self.number(4)?),
            2 => (None, 1),
            3 => bail!(
                "it holds a symmetric key; convert it with keytool -importkeystore -deststoretype PKCS12"
            ),
            _ => bail!(DAMAGED),
        };
        Ok(Entry { key, chain: (0..certificates).map(|_| self.certificate()).collect::<Result<_>>()? })
    }

    fn certificate(&mut self) -> Result<X509> {
        let _format = self.counted(2)?;
        X509::from_der(self.counted(4)?).ok().context(DAMAGED)
    }
}
