//! The `sasl.` settings: how to sign in to the brokers.

use anyhow::{Context, Result, bail};

use super::names::{self, TOKEN_ENDPOINT};
use super::sheet::Sheet;
use super::{Setting, jaas, list, tls};
use crate::config::{Connection, Oidc, Secret, TokenSource};

const MECHANISMS: [&str; 6] =
    ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM", "GSSAPI"];
const COMMAND: &str = "sasl.oauthbearer.token.command";
const ENDPOINT: &str = "sasl.oauthbearer.token.endpoint.url";
const EXTENSIONS: &str = "sasl.oauthbearer.extensions";

/// The options of Kafka's, Strimzi's and Amazon's login modules, and the settings that say the same.
const OPTIONS: [(&str, &str); 14] = [
    ("username", "sasl.username"),
    ("password", "sasl.password"),
    ("clientId", "sasl.oauthbearer.client.id"),
    ("clientSecret", "sasl.oauthbearer.client.secret"),
    ("scope", "sasl.oauthbearer.scope"),
    ("oauth.client.id", "sasl.oauthbearer.client.id"),
    ("oauth.client.secret", "sasl.oauthbearer.client.secret"),
    ("oauth.scope", "sasl.oauthbearer.scope"),
    ("oauth.token.endpoint.uri", ENDPOINT),
    ("awsProfileName", "sasl.aws.profile"),
    ("awsRoleArn", "sasl.aws.role"),
    ("principal", "sasl.kerberos.principal"),
    ("keyTab", "sasl.kerberos.keytab"),
    ("serviceName", "sasl.kerberos.service.name"),
];

/// Options that change who signs in, and that Ottla cannot follow.
const REFUSED_OPTIONS: [&str; 10] = [
    "tokenauth",
    "ticketCache",
    "awsRoleAccessKeyId",
    "awsRoleExternalId",
    "oauth.audience",
    "oauth.access.token",
    "oauth.refresh.token",
    "oauth.client.assertion",
    "oauth.password.grant.username",
    "oauth.access.token.location",
];

/// The Java classes whose work Ottla does itself.
const CLASSES: [&str; 7] = [
    "OAuthBearerLoginCallbackHandler",
    "OAuthBearerUnsecuredLoginCallbackHandler",
    "JaasClientOauthLoginCallbackHandler",
    "IAMClientCallbackHandler",
    "IAMOAuthBearerLoginCallbackHandler",
    "ClientCredentialsJwtRetriever",
    "DefaultJwtRetriever",
];

pub fn apply(sheet: &mut Sheet, connection: &mut Connection) -> Result<()> {
    spread_jaas(sheet)?;
    let mechanism = mechanism(sheet)?;
    let names_amazon = check_classes(sheet)?;
    match mechanism {
        "GSSAPI" => {
            if sheet.get("sasl.kerberos.keytab").is_none() {
                // Use the ticket that the user has, where librdkafka would run kinit for a new one.
                connection.set("sasl.kerberos.min.time.before.relogin", "0");
            }
        }
        "OAUTHBEARER" if sheet.get(COMMAND).is_some() || !names_amazon => connection.token = token(sheet)?,
        "OAUTHBEARER" | "AWS_MSK_IAM" => {
            connection.token = Some(TokenSource::MskIam {
                region: sheet.take_text("sasl.aws.region")?,
                profile: sheet.take_text("sasl.aws.profile")?,
                role: sheet.take_text("sasl.aws.role")?,
            });
        }
        _ => {
            for name in ["sasl.username", "sasl.password"] {
                connection.set(name, &required(sheet, name, mechanism)?);
            }
        }
    }
    if mechanism != "GSSAPI" {
        sheet.drop_all(|it| it.name.starts_with("sasl.kerberos."), "sasl.mechanism is not GSSAPI");
    }
    if connection.token.is_some() {
        let is_unsecured =
            |it: &Setting| it.name.ends_with(".unsecure.jwt") || it.name == "sasl.oauthbearer.config";
        sheet.drop_all(is_unsecured, "the token comes from elsewhere");
    }
    connection.set("sasl.mechanism", if mechanism == "AWS_MSK_IAM" { "OAUTHBEARER" } else { mechanism });
    Ok(())
}

fn required(sheet: &mut Sheet, name: &str, user: &str) -> Result<String> {
    sheet
        .take_text(name)?
        .with_context(|| format!("client settings: {user} needs {name}, or the same in sasl.jaas.config"))
}

/// Turns the JAAS line into single settings, so that a later one can replace just its password.
fn spread_jaas(sheet: &mut Sheet) -> Result<()> {
    const NAME: &str = "sasl.jaas.config";
    let Some((place, line)) = sheet.place(NAME).zip(sheet.get(NAME).cloned()) else { return Ok(()) };
    let options = match jaas::options(line.text()) {
        Ok(options) => options,
        // An empty line is no fault, and a placeholder has its own.
        Err(error) => return sheet.take(NAME)?.map_or(Ok(()), |line| Err(line.fault(error))),
    };
    sheet.forget(|it| it.name == NAME);
    let mut put = |name: &str, value: &str| {
        sheet.put(
            place,
            Setting { name: name.to_owned(), value: Secret::new(value), origin: line.origin.clone() },
        );
    };
    let mut extensions = Vec::new();
    for (option, value) in &options {
        let tls_name = format!("{TOKEN_ENDPOINT}{}", names::canonical(option.trim_start_matches("oauth.")));
        if value.contains('\0') {
            bail!(line.fault("a value in it has a NUL character"));
        } else if REFUSED_OPTIONS.contains(&option.as_str()) && value != "false" {
            bail!(line.fault(format!("Ottla cannot honour its option {option}")));
        } else if let Some((_, name)) = OPTIONS.iter().find(|(known, _)| known == option) {
            put(name, value);
        } else if let Some(name) = option.strip_prefix("extension_") {
            extensions.push(format!("{name}={value}"));
        } else if option == "unsecuredLoginStringClaim_sub" {
            put("enable.sasl.oauthbearer.unsecure.jwt", "true");
            put("sasl.oauthbearer.config", &format!("principal={value}"));
        } else if option.contains("ssl.") && names::kind(&tls_name).is_some() {
            put(&tls_name, value);
        }
    }
    if !extensions.is_empty() {
        put(EXTENSIONS, &extensions.join(","));
    }
    Ok(())
}

fn mechanism(sheet: &mut Sheet) -> Result<&'static str> {
    let choices = || format!("choose one of {}", MECHANISMS.join(", "));
    match sheet.take("sasl.mechanism")? {
        Some(setting) => {
            let known = MECHANISMS.into_iter().find(|name| name.eq_ignore_ascii_case(setting.text().trim()));
            known.ok_or_else(|| setting.fault(choices()))
        }
        // Both clients default to Kerberos.
        None if sheet.find(|it| it.name.starts_with("sasl.kerberos.")).is_some() => Ok("GSSAPI"),
        None => bail!("client settings: SASL needs sasl.mechanism; {}", choices()),
    }
}

/// Refuses a class of the user's own, and tells whether one of Amazon's is named.
fn check_classes(sheet: &mut Sheet) -> Result<bool> {
    let is_replaced = sheet.get(COMMAND).is_some();
    let mut names_amazon = false;
    for name in ["login.callback.handler", "client.callback.handler", "oauthbearer.jwt.retriever"] {
        let Some(setting) = sheet.take(&format!("sasl.{name}.class"))? else { continue };
        let class = setting.text().rsplit('.').next().unwrap_or_default();
        if !CLASSES.contains(&class) && !is_replaced {
            bail!(setting.fault(format!("Ottla cannot run a Java class; for a token, set {COMMAND}")));
        }
        names_amazon |= class.starts_with("IAM");
    }
    Ok(names_amazon)
}

/// There is none for a development broker's unsecured tokens, which librdkafka makes.
fn token(sheet: &mut Sheet) -> Result<Option<TokenSource>> {
    let Some(source) = sheet.take_last("", &[ENDPOINT, COMMAND])? else {
        if sheet.get("enable.sasl.oauthbearer.unsecure.jwt").is_some_and(|it| it.text() == "true") {
            return Ok(None);
        }
        bail!("client settings: OAUTHBEARER needs {ENDPOINT} or {COMMAND}");
    };
    let extensions = extensions(sheet)?;
    if source.name == COMMAND {
        return Ok(Some(TokenSource::Command { command: source.text().to_owned(), extensions }));
    }
    sheet.take("sasl.oauthbearer.method")?;
    if let Some(grant) =
        sheet.take("sasl.oauthbearer.grant.type")?.filter(|it| it.text() != "client_credentials")
    {
        bail!(grant.fault(format!("Ottla knows only client_credentials; for another, set {COMMAND}")));
    }
    if let Some(other) = sheet.find(|it| {
        it.name.starts_with(TOKEN_ENDPOINT) && names::kind(&it.name) == Some(names::Kind::Unsupported)
    }) {
        bail!(other.fault(format!("Ottla cannot honour this setting; get the token with {COMMAND}")));
    }
    Ok(Some(TokenSource::Oidc(Oidc {
        endpoint: endpoint(&source)?,
        client_id: required(sheet, "sasl.oauthbearer.client.id", "OIDC")?,
        client_secret: Secret::new(required(sheet, "sasl.oauthbearer.client.secret", "OIDC")?),
        scope: sheet.take_text("sasl.oauthbearer.scope")?,
        extensions,
        tls: tls::read(sheet, TOKEN_ENDPOINT)?,
    })))
}

/// The address of a token endpoint, which errors may show.
pub fn endpoint(setting: &Setting) -> Result<String> {
    let is_plain = |url: &reqwest::Url| {
        matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
    };
    match reqwest::Url::parse(setting.text()) {
        Ok(url) if is_plain(&url) && !setting.text().contains(char::is_whitespace) => {
            Ok(setting.text().to_owned())
        }
        _ => Err(setting.fault("give an https:// or http:// address with no user or password in it")),
    }
}

fn extensions(sheet: &mut Sheet) -> Result<Vec<(String, String)>> {
    let Some(setting) = sheet.take(EXTENSIONS)? else { return Ok(Vec::new()) };
    let pair = |pair: &str| pair.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
    let pairs: Option<_> = list(setting.text()).map(pair).collect();
    pairs.ok_or_else(|| setting.fault("write it as NAME=VALUE,NAME=VALUE"))
}
