//! Where tokens come from, and how to reach a schema registry.

use super::Secret;

/// The source of the tokens for OAUTHBEARER.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenSource {
    Oidc(Oidc),
    /// A shell command that prints a token: the setting `sasl.oauthbearer.token.command`.
    Command {
        command: String,
        extensions: Vec<(String, String)>,
    },
    MskIam {
        region: Option<String>,
        profile: Option<String>,
        role: Option<String>,
    },
}

/// OAuth's client-credentials grant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Oidc {
    pub endpoint: String,
    pub client_id: String,
    pub client_secret: Secret,
    pub scope: Option<String>,
    /// SASL extensions, such as Confluent Cloud's `logicalCluster`.
    pub extensions: Vec<(String, String)>,
    /// For the endpoint, not the brokers.
    pub tls: Tls,
}

/// How to secure an HTTPS connection. The default checks it against the system's roots.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tls {
    /// PEM certificates to trust.
    pub roots: Option<String>,
    pub identity: Option<Identity>,
    pub skip_host_check: bool,
    /// Otherwise TLS 1.2 serves too.
    pub needs_tls_1_3: bool,
}

/// A client's certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// PEM, the client's own certificate first.
    pub chain: String,
    /// Unencrypted PKCS#8 PEM.
    pub key: Secret,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Registry {
    /// Without credentials or a final slash.
    pub urls: Vec<String>,
    pub sign_in: Option<RegistrySignIn>,
    pub headers: Vec<(String, Secret)>,
    pub tls: Tls,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RegistrySignIn {
    Basic { user: String, password: Secret },
    Bearer(Secret),
    Oidc(Oidc),
}

impl Oidc {
    fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.tls.identity.iter().map(|identity| &identity.key).chain([&self.client_secret])
    }
}

impl TokenSource {
    pub(super) fn secrets(&self) -> Vec<&Secret> {
        match self {
            Self::Oidc(oidc) => oidc.secrets().collect(),
            Self::Command { .. } | Self::MskIam { .. } => Vec::new(),
        }
    }
}

impl Registry {
    pub(super) fn secrets(&self) -> Vec<&Secret> {
        let mut secrets = match &self.sign_in {
            Some(RegistrySignIn::Basic { password: secret, .. } | RegistrySignIn::Bearer(secret)) => {
                vec![secret]
            }
            Some(RegistrySignIn::Oidc(oidc)) => oidc.secrets().collect(),
            None => Vec::new(),
        };
        secrets.extend(self.tls.identity.iter().map(|identity| &identity.key));
        let credentials = self.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        secrets.extend(credentials.map(|(_, value)| value));
        secrets
    }
}
