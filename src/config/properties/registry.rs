//! The settings of Confluent's client for a schema registry.

use anyhow::{Context, Result, bail};

use super::names::REGISTRY;
use super::sheet::{Sheet, is_unfilled};
use super::{Setting, list, sasl, tls};
use crate::config::{Connection, Oidc, Registry, RegistrySignIn, Secret, Tls, TokenSource};

const URL: &str = "schema.registry.url";
const USER_INFO: &str = "basic.auth.user.info";
const HEADER: &str = "request.header.";

fn is_for_registry(setting: &Setting) -> bool {
    [REGISTRY, "basic.auth.", "bearer.auth.", HEADER].iter().any(|start| setting.name.starts_with(start))
}

/// `brokers` is the connection so far, whose sign-in the registry may share.
pub fn read(sheet: &mut Sheet, brokers: &Connection) -> Result<Option<Registry>> {
    // A downloaded file has these whether or not its user has a registry.
    let is_blank = |it: &Setting| matches!(it.name.as_str(), URL | USER_INFO) && is_unfilled(it);
    sheet.drop_all(is_blank, "it has a placeholder that is not filled in");
    let url_is_later = sheet.place(URL) > sheet.place(USER_INFO);
    let Some(setting) = sheet.take(URL)? else {
        sheet.drop_all(is_for_registry, "no registry is named");
        return Ok(None);
    };
    let addresses: Option<Vec<_>> = list(setting.text()).map(address).collect();
    let Some(addresses) = addresses.filter(|addresses| !addresses.is_empty()) else {
        bail!(setting.fault("write each address as https://HOST[:PORT][/PATH], or with http://"));
    };
    let (urls, in_urls): (Vec<_>, Vec<_>) = addresses.into_iter().unzip();
    let in_url = in_urls.into_iter().flatten().next();
    let tls = tls::read(sheet, REGISTRY)?;
    let sign_in = match in_url {
        Some(in_url) if setting.is_given() && url_is_later => Some(in_url),
        in_url => match bearer(sheet, brokers)? {
            Some(RegistrySignIn::Oidc(oidc)) if oidc.tls == Tls::default() => {
                Some(RegistrySignIn::Oidc(Oidc { tls: tls.clone(), ..oidc }))
            }
            Some(bearer) => Some(bearer),
            None => basic(sheet, brokers)?.or(in_url),
        },
    };
    Ok(Some(Registry { urls, sign_in, headers: headers(sheet)?, tls }))
}

/// An address without its credentials, and those. Keys are often pasted in with `/` unescaped.
fn address(text: &str) -> Option<(String, Option<RegistrySignIn>)> {
    let (scheme, rest) = text.split_once("://")?;
    let (credentials, place) =
        rest.rsplit_once('@').map_or((None, rest), |(first, place)| (Some(first), place));
    let url = reqwest::Url::parse(&format!("{scheme}://{place}")).ok()?;
    let is_plain = matches!(url.scheme(), "http" | "https") && !place.contains(['?', '#', '=', ' ']);
    let sign_in = credentials.map(|credentials| {
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        RegistrySignIn::Basic { user: percent_decode(user), password: Secret::new(percent_decode(password)) }
    });
    is_plain.then(|| (url.as_str().trim_end_matches('/').to_owned(), sign_in))
}

fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn basic(sheet: &mut Sheet, brokers: &Connection) -> Result<Option<RegistrySignIn>> {
    if let Some(source) = sheet.take("basic.auth.credentials.source")? {
        match source.text().to_uppercase().as_str() {
            "URL" | "USER_INFO" => {}
            "SASL_INHERIT" => {
                let shared =
                    brokers.properties.get("sasl.username").zip(brokers.secrets.get("sasl.password"));
                let (user, password) =
                    shared.ok_or_else(|| source.fault("the brokers have no password to share"))?;
                return Ok(Some(RegistrySignIn::Basic { user: user.clone(), password: password.clone() }));
            }
            _ => bail!(source.fault("choose URL, USER_INFO or SASL_INHERIT")),
        }
    }
    let Some(setting) = sheet.take(USER_INFO)? else { return Ok(None) };
    let (user, password) =
        setting.text().split_once(':').ok_or_else(|| setting.fault("write it as USER:PASSWORD"))?;
    Ok(Some(RegistrySignIn::Basic { user: user.to_owned(), password: Secret::new(password) }))
}

fn bearer(sheet: &mut Sheet, brokers: &Connection) -> Result<Option<RegistrySignIn>> {
    let Some(source) = sheet.take("bearer.auth.credentials.source")? else {
        return Ok(sheet.take("bearer.auth.token")?.map(|token| RegistrySignIn::Bearer(token.value)));
    };
    let scope = sheet.take_text("bearer.auth.scope")?;
    let mut required =
        |name: &str| sheet.take(name)?.with_context(|| source.fault(format!("it needs {name}")));
    Ok(Some(match (source.text().to_uppercase().as_str(), &brokers.token) {
        ("STATIC_TOKEN", _) => RegistrySignIn::Bearer(required("bearer.auth.token")?.value),
        ("OAUTHBEARER", _) => RegistrySignIn::Oidc(Oidc {
            endpoint: sasl::endpoint(&required("bearer.auth.issuer.endpoint.url")?)?,
            client_id: required("bearer.auth.client.id")?.text().to_owned(),
            client_secret: required("bearer.auth.client.secret")?.value,
            scope,
            extensions: Vec::new(),
            tls: Tls::default(),
        }),
        ("SASL_OAUTHBEARER_INHERIT", Some(TokenSource::Oidc(oidc))) => {
            RegistrySignIn::Oidc(Oidc { scope: scope.or_else(|| oidc.scope.clone()), ..oidc.clone() })
        }
        _ => bail!(source.fault(
            "choose STATIC_TOKEN, OAUTHBEARER or, where the brokers use OIDC, SASL_OAUTHBEARER_INHERIT"
        )),
    }))
}

fn headers(sheet: &mut Sheet) -> Result<Vec<(String, Secret)>> {
    let mut headers = Vec::new();
    for name in sheet.names() {
        let header = match name.as_str() {
            "bearer.auth.logical.cluster" => Some("target-sr-cluster"),
            "bearer.auth.identity.pool.id" => Some("Confluent-Identity-Pool-Id"),
            other => other.strip_prefix(HEADER),
        };
        if let Some(header) = header {
            headers.extend(sheet.take(&name)?.map(|setting| (header.to_owned(), setting.value)));
        }
    }
    Ok(headers)
}
