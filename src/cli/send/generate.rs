//! `send --template` and `send --saved`: records made from a pattern.

use anyhow::{Context as _, Result};

use super::Args;
use super::schemas::Shaper;
use super::stream::Stream;
use super::target::Target;
use crate::cli::{Context, Exit};
use crate::codec::BYTE_ORDER_MARK;
use crate::config::store::Store;
use crate::config::templates::{TemplateText, Templates};
use crate::engine::RecordTemplate;
use crate::record::Outgoing;

/// `given` has what the options say of every record.
pub fn send(args: &Args, given: Outgoing<'_>, shapers: &[Shaper<'_>], context: &Context) -> Result<Exit> {
    let text = |bytes: &[u8]| {
        let text = str::from_utf8(bytes).context("a template must be UTF-8 text");
        text.map(|text| text.trim_start_matches(BYTE_ORDER_MARK).to_owned())
    };
    let mut source = match &args.saved {
        Some(name) => saved(name)?,
        None => TemplateText {
            value: args.only_value(context)?.as_deref().map(text).transpose()?,
            ..TemplateText::default()
        },
    };
    source.key = given.key.map(text).transpose()?.or(source.key);
    for header in given.headers {
        source.headers.push((text(header.name)?, header.value.map(text).transpose()?));
    }
    let (template, mut random) = (RecordTemplate::parse(&source)?, fastrand::Rng::new());
    // A template that does not fit its schema creates no topic.
    let sample = template.fill(0, &mut random);
    shapers.iter().try_for_each(|shaper| shaper.check(&sample.view()))?;

    let (targets, count) = (Target::all(args, source.key.is_some(), context)?, args.count.unwrap_or(1));
    Stream::start(&targets, shapers, args, Some(count), context)?.send_made(count, |number, send| {
        let filled = template.fill(number, &mut random);
        send(&Outgoing { partition: given.partition, timestamp: given.timestamp, ..filled.view() })
    })
}

fn saved(name: &str) -> Result<TemplateText> {
    let Templates(mut all) = Store::from_environment().load()?;
    all.remove(name).with_context(|| {
        let names = all.into_keys().collect::<Vec<_>>().join(", ");
        let known = if names.is_empty() {
            "the explorer's form saves them".into()
        } else {
            format!("there are {names}")
        };
        format!("no template is saved as {name}; {known}")
    })
}
