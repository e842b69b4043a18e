//! OAuth's client-credentials grant (RFC 6749, section 4.4).

use std::time::Duration;

use serde_json::Value;

use super::{Token, excerpt};
use crate::config::Oidc;
use crate::http::{Http, Method};
use crate::time;

pub(super) fn fetch(settings: &Oidc, timeout: Duration) -> Result<Token, String> {
    let secret = settings.client_secret.expose();
    let mut form = vec![("grant_type", "client_credentials")];
    form.extend(settings.scope.as_deref().map(|scope| ("scope", scope)));
    let asked = time::now();
    let reply = Http::new(&settings.tls, timeout).and_then(|http| {
        http.send(Method::POST, &settings.endpoint, |request| {
            request
                .basic_auth(&settings.client_id, Some(secret))
                .header("accept", "application/json")
                .form(&form)
        })
    });
    let reply = reply.map_err(|error| format!("the token endpoint failed: {error}"))?;
    if !reply.status.is_success() {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let said = ["error", "error_description"].into_iter().filter_map(|name| body[name].as_str());
        let mut parts = vec![format!("the token endpoint answered {}", reply.status)];
        parts.extend(said.map(|text| excerpt(text, [secret])));
        return Err(parts.join(": "));
    }
    let token =
        Token::from_reply(&reply.body, asked).map_err(|what| format!("the token endpoint gave {what}"))?;
    Ok(Token { extensions: settings.extensions.clone(), ..token })
}
