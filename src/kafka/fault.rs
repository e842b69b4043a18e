//! Why a connection fails and what to do about it. Commands, the explorer and the diagnosis all
//! take their words from here.

use std::fmt;

use super::certificate::{self, Flaw};
use crate::config::Connection;

/// The steps of a connection, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Settings,
    Lookup,
    Tcp,
    Tls,
    SignIn,
    Metadata,
    /// An address that the cluster advertises.
    Broker,
    Permissions,
    Registry,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Lookup => "lookup",
            Self::Tcp => "tcp",
            Self::Tls => "tls",
            Self::SignIn => "sign-in",
            Self::Metadata => "metadata",
            Self::Broker => "advertised",
            Self::Permissions => "permissions",
            Self::Registry => "registry",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub stage: Stage,
    pub cause: String,
    pub remedy: Option<String>,
}

impl Fault {
    pub fn new(stage: Stage, cause: String, remedy: Option<&str>) -> Self {
        Self { stage, cause, remedy: remedy.map(Into::into) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(formatter, ". {remedy}"))
    }
}

/// One of librdkafka's reports: `[thrd:…]: ssl://host:port/node: what (after 2ms in state STATE…)`.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Report<'a> {
    pub address: &'a str,
    /// The broker's id, once the cluster has told it.
    pub node: Option<i32>,
    pub what: &'a str,
    pub state: &'a str,
}

impl<'a> Report<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text =
            text.split_once("]: ").filter(|_| text.starts_with("[thrd:")).map_or(text, |(_, rest)| rest);
        let (text, after) = text.rsplit_once(" (after ").unwrap_or((text, ""));
        let state = after.split_once("in state ").and_then(|(_, rest)| rest.split([',', ')']).next());
        let named = text.split_once(": ").and_then(|(name, what)| Some((name.rsplit_once('/')?, what)));
        let Some(((address, node), what)) = named.filter(|((address, _), _)| !address.contains(' ')) else {
            return Self { what: text, ..Self::default() };
        };
        let address = address.split_once("://").map_or(address, |(_, address)| address);
        Self { address, node: node.parse().ok(), what, state: state.unwrap_or_default() }
    }
}

/// How the settings say to reach the cluster, which decides what a failure means.
#[derive(Clone, Debug)]
pub struct Route {
    brokers: String,
    pub has_tls: bool,
    pub checks_issuer: bool,
    pub checks_name: bool,
    /// The SASL mechanism, if SASL is used.
    pub mechanism: Option<String>,
}

impl Route {
    pub fn of(connection: &Connection) -> Self {
        let setting = |name| connection.properties.get(name).map(|value| value.to_uppercase());
        let protocol = setting("security.protocol").unwrap_or_default();
        let mechanism = setting("sasl.mechanism").or_else(|| setting("sasl.mechanisms"));
        Self {
            brokers: connection.brokers.clone(),
            has_tls: protocol.ends_with("SSL"),
            checks_issuer: setting("enable.ssl.certificate.verification")
                .is_none_or(|value| !matches!(value.as_str(), "FALSE" | "F" | "0")),
            checks_name: setting("ssl.endpoint.identification.algorithm").as_deref() != Some("NONE"),
            mechanism: protocol.starts_with("SASL").then(|| mechanism.unwrap_or_else(|| "GSSAPI".into())),
        }
    }

    pub fn protocol(&self) -> &'static str {
        protocol(self.has_tls, self.mechanism.is_some())
    }

    /// A failed lookup or TCP connection. `node` is the broker that advertises `address`.
    pub fn unreachable(&self, stage: Stage, address: &str, node: Option<i32>, why: &str) -> Fault {
        if let Some(node) = node.filter(|_| !self.starts_from(address)) {
            let cause = format!("cannot reach broker {node} at {address}: {why}");
            let remedy = format!(
                "The cluster at {} advertises that address; if the broker is running, correct its \
                 advertised.listeners.",
                self.brokers.split(',').next().unwrap_or_default()
            );
            return Fault::new(Stage::Broker, cause, Some(&remedy));
        }
        let remedy = match stage {
            Stage::Lookup => "Check the host's name, and whether it needs a VPN.",
            _ if why.contains("refused") => {
                "Nothing listens there: check the port, and that the broker runs."
            }
            _ => "Check the address, and any firewall or VPN on the way.",
        };
        Fault::new(stage, format!("cannot reach {address}: {why}"), Some(remedy))
    }

    /// `has_answered` is whether these settings have worked, which rules out a wrong protocol.
    pub(super) fn explain(&self, report: &Report, has_answered: bool) -> Fault {
        let &Report { address, node, what, state } = report;
        let last_words = what.rsplit_once(": ").map_or(what, |(_, words)| words);
        if address.is_empty() {
            // Only the making of a token is reported without a broker.
            return Fault::new(Stage::SignIn, what.into(), None);
        } else if what.starts_with("Failed to resolve") {
            return self.unreachable(Stage::Lookup, address, node, last_words);
        } else if state == "CONNECT" && !what.contains("SSL") {
            return self.unreachable(Stage::Tcp, address, node, last_words);
        } else if has_answered && what.starts_with("ApiVersionRequest failed: Local: Timed out") {
            // librdkafka goes on to blame the broker's version.
            return Fault::new(
                Stage::Broker,
                format!("{address} accepts connections but does not answer"),
                None,
            );
        }
        let fault = (self.tls_fault(report).or_else(|| self.sign_in_fault(report)))
            .or_else(|| self.protocol_fault(report).filter(|_| !has_answered))
            .unwrap_or_else(|| Fault::new(Stage::Tcp, format!("cannot reach {address}: {what}"), None));
        if self.starts_from(address) { fault } else { Fault { stage: Stage::Broker, ..fault } }
    }

    pub(super) fn starts_from(&self, address: &str) -> bool {
        self.brokers.split(',').any(|given| given.eq_ignore_ascii_case(address))
    }

    fn tls_fault(&self, &Report { address, what, .. }: &Report) -> Option<Fault> {
        let fault = |cause, remedy| Some(Fault::new(Stage::Tls, cause, Some(remedy)));
        if what.contains("certificate verify failed") {
            let subject = format!("the certificate of {address}");
            return match certificate::inspect(address, self.checks_name) {
                Some(Flaw::Expired(date)) => fault(
                    format!("{subject} expired on {date}"),
                    "Have it renewed, or correct this machine's clock.",
                ),
                Some(Flaw::Early(date)) => {
                    fault(format!("{subject} is not valid until {date}"), "Check this machine's clock.")
                }
                Some(Flaw::Misnamed(names)) => fault(
                    format!("{subject} is for another name: {names}"),
                    "Connect by a name that it holds, or have it reissued for this one.",
                ),
                None => fault(
                    format!("{subject} is not trusted"),
                    "Give its issuer's certificate with ssl.truststore.location or ssl.ca.location.",
                ),
            };
        }
        let alerts = ["bad certificate", "certificate required", "certificate unknown", "unknown ca"];
        alerts.iter().find(|alert| what.contains(&format!("alert {alert}")))?;
        fault(
            format!("{address} wants a client certificate, and got none that it trusts"),
            "Give one with ssl.keystore.location, or ssl.certificate.location and ssl.key.location.",
        )
    }

    fn sign_in_fault(&self, &Report { address, what, state, .. }: &Report) -> Option<Fault> {
        let mechanism = self.mechanism.as_ref().filter(|_| state.starts_with("AUTH"))?;
        let offered = what.split_once("supported mechanisms: ").map(|(_, offered)| offered.trim());
        let (cause, remedy) = match offered {
            Some("" | "(n/a)") => (
                format!("{address} does not use SASL"),
                format!("Set security.protocol={}, or use the SASL port.", protocol(self.has_tls, false)),
            ),
            Some(offered) => (
                format!("{address} does not offer the mechanism {mechanism}"),
                format!("Set sasl.mechanism to one that it offers: {}.", offered.replace(',', ", ")),
            ),
            None => {
                let why = what.strip_prefix("SASL authentication error: ")?.trim_end_matches('.');
                let padding =
                    ["Authentication failed: ", "Authentication failed during authentication due to "];
                let why = padding.iter().find_map(|padding| why.strip_prefix(padding)).unwrap_or(why);
                let secret = if mechanism == "OAUTHBEARER" { "token" } else { "user name and password" };
                (
                    format!("{address} refused the sign-in: {why}"),
                    format!("Check the {secret} for {mechanism}."),
                )
            }
        };
        Some(Fault::new(Stage::SignIn, cause, Some(&remedy)))
    }

    /// A broker hangs up on the wrong protocol without saying why, so the moment has to tell.
    fn protocol_fault(&self, &Report { address, what, state, .. }: &Report) -> Option<Fault> {
        let has_sasl = self.mechanism.is_some();
        let (stage, cause, tls, sasl, more) = match state {
            _ if what.contains("timed out") => return None,
            "CONNECT" | "SSL_HANDSHAKE" if what.contains("alert") => {
                return Some(Fault::new(Stage::Tls, format!("{address} refused TLS: {what}"), None));
            }
            "CONNECT" | "SSL_HANDSHAKE" => {
                let cause = format!("{address} did not answer in TLS, so it is probably a plaintext port");
                return Some(Fault::new(Stage::Tls, cause, Some("Use the broker's TLS port.")));
            }
            "APIVERSION_QUERY" if !self.has_tls => {
                (Stage::Tls, "hung up on plaintext, so it probably expects TLS", true, has_sasl, "")
            }
            "UP" if !has_sasl => (
                Stage::SignIn,
                "hung up on the first request, so it probably expects SASL",
                self.has_tls,
                true,
                ", with sasl.mechanism and your credentials",
            ),
            _ => return None,
        };
        let remedy = format!("Set security.protocol={}{more}.", protocol(tls, sasl));
        Some(Fault::new(stage, format!("{address} {cause}"), Some(&remedy)))
    }
}

fn protocol(has_tls: bool, has_sasl: bool) -> &'static str {
    match (has_tls, has_sasl) {
        (false, false) => "PLAINTEXT",
        (true, false) => "SSL",
        (false, true) => "SASL_PLAINTEXT",
        (true, true) => "SASL_SSL",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain(report: &str, has_answered: bool) -> Fault {
        Route::of(&Connection::new("localhost:9")).explain(&Report::parse(report), has_answered)
    }

    #[test]
    fn a_cause_names_the_address_and_drops_the_client_s_bookkeeping() {
        let report = "[thrd:localhost:9/bootstrap]: ssl://localhost:9/bootstrap: Connect to ipv6#[::1]:9 failed: \
                      Connection refused (after 0ms in state CONNECT, 3 identical error(s) suppressed)";
        assert_eq!(explain(report, false).cause, "cannot reach localhost:9: Connection refused");
        let report = "Failed to acquire a token: http://localhost/token: 401";
        assert_eq!(explain(report, false).to_string(), report);
    }

    #[test]
    fn a_broker_that_has_answered_is_not_suspected_of_another_protocol() {
        let report = "localhost:9/1: Disconnected (after 5ms in state UP)";
        assert_eq!(explain(report, false).stage, Stage::SignIn);
        assert_eq!(explain(report, true).to_string(), "cannot reach localhost:9: Disconnected");
    }
}
