//! Whether the schema registry answers, and takes the credentials.

use super::{Exam, Stage, Step, Verdict};
use crate::config::Registry;
use crate::http::{Reply, StatusCode};
use crate::registry::Client;
use crate::text;

impl Exam<'_> {
    pub(super) fn registry(&mut self) {
        let Some(registry) = &self.connection.registry else { return };
        let client = Client::new(self.connection, registry, self.patience());
        for url in registry.urls.iter().take_while(|_| !self.cancel.is_cancelled()) {
            let step = match client.request(&format!("{url}/subjects")) {
                Ok(reply) => judge(registry, url, &reply),
                Err(why) => Step::new(Stage::Registry, Verdict::Failed, why)
                    .advising("Check schema.registry.url, and the registry's TLS and sign-in settings."),
            };
            (self.report)(step);
        }
    }
}

fn judge(registry: &Registry, url: &str, reply: &Reply) -> Step {
    let step = |verdict, what: String| Step::new(Stage::Registry, verdict, format!("{url} {what}"));
    let answered = format!("answered {}", reply.status);
    match (reply.status, serde_json::from_slice::<Vec<String>>(&reply.body)) {
        (StatusCode::OK, Ok(subjects)) => {
            let has = format!("has {}", text::counted(subjects.len() as i64, "subject"));
            if registry.sign_in.is_none() || url.to_lowercase().starts_with("https:") {
                return step(Verdict::Passed, has);
            }
            step(Verdict::Warning, format!("{has}, and gets the credentials unencrypted"))
                .advising("Use an https:// address if the registry offers one.")
        }
        (StatusCode::UNAUTHORIZED, _) => step(Verdict::Failed, answered)
            .advising("Check basic.auth.user.info or the bearer settings; the brokers' may not work here."),
        (StatusCode::FORBIDDEN, _) => step(Verdict::Warning, answered)
            .advising("Listing subjects is denied; ask for Read on those that you need."),
        _ => step(Verdict::Failed, format!("{answered}, with no list of subjects"))
            .advising("Check that schema.registry.url is the registry's base address."),
    }
}
