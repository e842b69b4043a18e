//! Amazon MSK's IAM sign-in. Its token is a presigned URL for `kafka-cluster:Connect`, in base64.

mod system;

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqsign_aws_v4::{
    AssumeRoleCredentialProvider, Credential, DefaultCredentialProvider, EMPTY_STRING_SHA256, PayloadHash,
    RequestSigner, SharedConfig,
};
use reqsign_core::time::Timestamp;
use reqsign_core::{Context, Error, ProvideCredential, Result, SignRequest, Signer};

use super::{Token, excerpt};
use crate::config::Secret;

const LIFE: Duration = Duration::from_mins(15);

pub(super) struct Settings<'a> {
    pub brokers: &'a str,
    pub region: Option<&'a str>,
    pub profile: Option<&'a str>,
    pub role: Option<&'a str>,
}

pub(super) fn fetch(settings: &Settings, timeout: Duration) -> std::result::Result<Token, String> {
    let context = system::context(timeout);
    let token = pollster::block_on(async {
        let region = region(&context, settings).await?;
        let credential = credential(&context, settings, &region).await?;
        sign(&context, &credential, &region, Timestamp::now()).await
    });
    token.map_err(|error| excerpt(&format!("{:#}", anyhow::Error::new(error)), []))
}

/// The brokers' own region comes before the user's usual one, which may be another.
async fn region(context: &Context, settings: &Settings<'_>) -> Result<String> {
    if let Some(region) = settings.region.or_else(|| region_of(settings.brokers)) {
        return Ok(region.to_owned());
    }
    let config = settings.profile.into_iter().fold(SharedConfig::new(), SharedConfig::with_profile);
    let region = config.resolve_region(context).await?;
    region.ok_or_else(|| Error::config_invalid("the brokers' names give no region: set AWS_REGION"))
}

fn region_of(brokers: &str) -> Option<&str> {
    brokers.split_once(".amazonaws.com")?.0.rsplit('.').next()
}

async fn credential(context: &Context, settings: &Settings<'_>, region: &str) -> Result<Credential> {
    let chain = DefaultCredentialProvider::builder();
    let chain = match settings.profile {
        // A profile that is named must not give way to some other identity.
        Some(profile) => chain.with_profile(profile).no_env().no_ecs().no_imds().build(),
        None => chain.build(),
    };
    let found = match settings.role {
        Some(role) => {
            let signer = Signer::new(context.clone(), chain, RequestSigner::new("sts", region));
            let assumed = AssumeRoleCredentialProvider::new(role.to_owned(), signer)
                .with_role_session_name("ottla".into())
                .with_region(region.to_owned())
                .with_regional_sts_endpoint();
            assumed.provide_credential(context).await?
        }
        None => chain.provide_credential(context).await?,
    };
    found.ok_or_else(|| {
        Error::config_invalid(match settings.profile {
            Some(profile) => format!("the AWS profile {profile} gives no credentials"),
            None => "found no AWS credentials: set AWS_PROFILE, or run `aws sso login`".into(),
        })
    })
}

async fn sign(context: &Context, credential: &Credential, region: &str, now: Timestamp) -> Result<Token> {
    let url = format!("https://kafka.{region}.amazonaws.com/?Action=kafka-cluster%3AConnect");
    let request = http::Request::get(url).extension(PayloadHash::new(EMPTY_STRING_SHA256)?).body(());
    let (mut request, ()) =
        request.map_err(|_| Error::config_invalid(format!("{region} is not a region")))?.into_parts();
    let signer = RequestSigner::new("kafka-cluster", region).with_time(now);
    // The signer refuses credentials that end before the URL does. Here the token ends with them.
    let lasting = Credential { expires_in: None, ..credential.clone() };
    signer.sign_request(context, &mut request, Some(&lasting), Some(LIFE)).await?;
    let presigned = format!("{}&User-Agent=ottla%2F{}", request.uri, env!("CARGO_PKG_VERSION"));
    let expires = credential.expires_in.into_iter().fold(now + LIFE, Timestamp::min);
    if expires <= now {
        return Err(Error::credential_invalid("the AWS credentials have expired"));
    }
    Ok(Token {
        value: Secret::new(URL_SAFE_NO_PAD.encode(presigned)),
        expires: expires.as_second() * 1000,
        extensions: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::http::Url;

    /// 2026-01-02 03:04:05 UTC.
    const NOW: i64 = 1_767_323_045;

    /// Its context can only hash: it has no network, files or environment.
    fn signed(session_token: Option<&str>, expires: Option<i64>) -> Result<Token> {
        let time = |second| Timestamp::from_second(second).unwrap();
        let credential = Credential {
            access_key_id: "AKIDEXAMPLE".into(),
            secret_access_key: "fixed/test+key".into(),
            session_token: session_token.map(Into::into),
            expires_in: expires.map(time),
        };
        pollster::block_on(sign(
            &Context::new().with_crypto(system::OpenSsl),
            &credential,
            "eu-west-1",
            time(NOW),
        ))
    }

    /// The signatures are those of aws-msk-iam-sasl-signer-python 1.0.2 for the same key and time.
    #[test]
    fn a_token_is_the_url_that_aws_s_own_signer_makes() {
        for (session, signature) in [
            (None, "2cd0470c1169082bcd1d4ae15193b435c3ca80e46d77d6c59b6ec9005add9ec8"),
            (Some("se/ss+ion=="), "e9723fd44f32474703b70c1ca8c32e00e9d1492664b9051d1a756ae4f6dbd43c"),
        ] {
            let token = signed(session, None).unwrap();
            let url = String::from_utf8(URL_SAFE_NO_PAD.decode(token.value.expose()).unwrap()).unwrap();
            assert!(url.starts_with("https://kafka.eu-west-1.amazonaws.com/?"), "{url}");
            let query: BTreeMap<_, _> = Url::parse(&url).unwrap().query_pairs().into_owned().collect();
            let expected = [
                ("Action", "kafka-cluster:Connect"),
                ("X-Amz-Algorithm", "AWS4-HMAC-SHA256"),
                ("X-Amz-Credential", "AKIDEXAMPLE/20260102/eu-west-1/kafka-cluster/aws4_request"),
                ("X-Amz-Date", "20260102T030405Z"),
                ("X-Amz-Expires", "900"),
                ("X-Amz-SignedHeaders", "host"),
                ("X-Amz-Signature", signature),
                ("User-Agent", concat!("ottla/", env!("CARGO_PKG_VERSION"))),
            ];
            let expected =
                expected.into_iter().chain(session.map(|session| ("X-Amz-Security-Token", session)));
            assert_eq!(query, expected.map(|(name, value)| (name.to_owned(), value.to_owned())).collect());
            assert_eq!(token.expires, (NOW + 900) * 1000);
        }
    }

    #[test]
    fn a_token_ends_with_its_credentials() {
        assert_eq!(signed(None, Some(NOW + 60)).unwrap().expires, (NOW + 60) * 1000);
        assert!(signed(None, Some(NOW)).is_err());
    }

    #[test]
    fn brokers_names_give_their_region() {
        assert_eq!(region_of("b-1.shop.ab12.c2.kafka.eu-west-1.amazonaws.com:9098,b-2"), Some("eu-west-1"));
        assert_eq!(
            region_of("boot-x.c1.kafka-serverless.cn-north-1.amazonaws.com.cn:9098"),
            Some("cn-north-1")
        );
        assert_eq!(region_of("localhost:9098"), None);
    }
}
