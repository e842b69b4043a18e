//! A second look at a certificate that a client refused, since librdkafka does not say why.

use std::net::{IpAddr, TcpStream, ToSocketAddrs};
use std::sync::mpsc;
use std::time::Duration;

use openssl::ssl::{SslConnector, SslMethod, SslVerifyMode};
use openssl::x509::{GeneralNameRef, X509Ref, X509StoreContextRef};

const PATIENCE: Duration = Duration::from_secs(2);

// OpenSSL's `X509_V_ERR_` codes.
const NOT_YET_VALID: i32 = 9;
const HAS_EXPIRED: i32 = 10;
const HOSTNAME_MISMATCH: i32 = 62;
const IP_ADDRESS_MISMATCH: i32 = 64;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flaw {
    Expired(String),
    Early(String),
    /// Holds the names that it is for.
    Misnamed(String),
}

/// What is wrong with the certificate at `address`, whoever issued it. Only a handshake is sent,
/// with no client certificate.
pub(super) fn inspect(address: &str, checks_name: bool) -> Option<Flaw> {
    let host = address.rsplit_once(':')?.0.trim_matches(['[', ']']);
    let mut sockets = address.to_socket_addrs().ok()?;
    let stream = sockets.find_map(|socket| TcpStream::connect_timeout(&socket, PATIENCE).ok())?;
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    let (found, flaws) = mpsc::channel();
    let mut connector = SslConnector::builder(SslMethod::tls_client()).ok()?;
    // Going on past each error shows them all.
    connector.set_verify_callback(SslVerifyMode::PEER, move |is_sound, check| {
        is_sound || found.send(flaw(check)).is_ok()
    });
    drop(connector.build().configure().ok()?.verify_hostname(checks_name).connect(host, stream));
    flaws.try_iter().flatten().min()
}

fn flaw(check: &X509StoreContextRef) -> Option<Flaw> {
    let certificate = check.current_cert()?;
    match check.error().as_raw() {
        HAS_EXPIRED => Some(Flaw::Expired(certificate.not_after().to_string())),
        NOT_YET_VALID => Some(Flaw::Early(certificate.not_before().to_string())),
        HOSTNAME_MISMATCH | IP_ADDRESS_MISMATCH => Some(Flaw::Misnamed(names(certificate))),
        _ => None,
    }
}

fn names(certificate: &X509Ref) -> String {
    let Some(names) = certificate.subject_alt_names() else {
        return format!("{:?}", certificate.subject_name());
    };
    let shown = |name: &GeneralNameRef| {
        let address = |bytes: &[u8]| {
            <[u8; 4]>::try_from(bytes)
                .map(IpAddr::from)
                .or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
        };
        name.dnsname().map(str::to_owned).or_else(|| Some(address(name.ipaddress()?).ok()?.to_string()))
    };
    names.iter().filter_map(shown).collect::<Vec<_>>().join(", ")
}
