//! The jobs that ask the registry, and that load and remember the topics' formats.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::{Envelope, Mail, Worker};
use crate::codec::{Frame, MessageChoice, Part};
use crate::config::formats::Formats;
use crate::config::store::Store;
use crate::engine::Decoding;
use crate::record::{HeaderList, Partition, RecordRef};
use crate::registry::{Catalog, Registry, RegistryError};
use crate::tui::request::{
    FormatChoice, Notice, Reply, SchemaJob, SchemaNews, SchemaPage, Subject, SubjectEncoder, Wanted,
};

/// A cursor that passes through, or a name that is being typed, asks the registry nothing.
const SETTLING: Duration = Duration::from_millis(40);

pub fn run(worker: &Worker, job: SchemaJob) -> ControlFlow<()> {
    let news = match (job, worker.engine.registry()) {
        (SchemaJob::LoadDecoder, registry) => {
            registry.inspect(|registry| announce_look_ups(worker, registry));
            let (decoding, problems) = worker.engine.decoding(&Store::from_environment(), |_| true);
            SchemaNews::Decoding(decoding, problems.into_iter().next().map(Notice::Problem))
        }
        (SchemaJob::Choose(decoding, choice), _) => choose(worker, decoding, &choice),
        (_, None) => return ControlFlow::Break(()),
        (SchemaJob::ListSubjects, Some(registry)) => {
            SchemaNews::Subjects(registry.catalog().subjects().map_err(|error| error.to_string()))
        }
        (SchemaJob::Show(wanted), Some(registry)) => {
            worker.pause(SETTLING)?;
            SchemaNews::Page(page(registry.catalog(), wanted).map_err(|error| error.to_string()))
        }
        (SchemaJob::FindEncoders { topic, subjects }, Some(registry)) => {
            worker.pause(SETTLING)?;
            let find = |part| shared_encoder(worker, registry, &topic, part, &subjects[part as usize]);
            SchemaNews::Encoders(Box::new(Part::ALL.map(find)))
        }
    };
    worker.reply(Reply::Schemas(news))
}

/// The session owns the registry, so the listener must not keep the session alive.
fn announce_look_ups(worker: &Worker, registry: &Registry) {
    let (session, sender, number) = (Arc::downgrade(&worker.session), worker.sender.clone(), worker.number);
    registry.on_look_up(move || {
        let Some(from) = session.upgrade() else { return };
        let mail = Mail::Reply(Box::new(Reply::Schemas(SchemaNews::LookedUp)));
        _ = sender.blocking_send(Envelope { number, from, mail });
    });
}

/// A choice that cannot be remembered still holds until Ottla ends.
fn choose(worker: &Worker, mut decoding: Decoding, wish: &FormatChoice) -> SchemaNews {
    let (topic, part, choice) = (&*wish.topic, wish.part, wish.choice.as_deref());
    if let Err(problem) = decoding.choose(topic, part, choice) {
        return SchemaNews::BadFile(problem);
    }
    if worker.cancel.is_cancelled() {
        return SchemaNews::LookedUp;
    }
    let remember = |formats: &mut Formats| formats.of(worker.engine.connection()).set(topic, part, choice);
    let notice = match Store::from_environment().update(remember) {
        Ok(_) => {
            let format = choice.unwrap_or("detected");
            Notice::Done(format!("The {}s of {topic} are read as {format}", part.name()))
        }
        Err(error) => Notice::Problem(format!("The format is not remembered: {error}")),
    };
    SchemaNews::Decoding(decoding, Some(notice))
}

fn page(catalog: &Catalog, wanted: Wanted) -> Result<SchemaPage, RegistryError> {
    let (id, document, place) = match wanted {
        Wanted::Version(subject, version) => {
            let found = catalog.version(&subject, version)?;
            (found.id.to_string(), found.document, Some((subject, found.version)))
        }
        Wanted::Id { id, subject } => {
            let document = catalog.document(id)?;
            // The schema is worth showing even where its subjects cannot be listed.
            let usages = catalog.usages(id).unwrap_or_default();
            let usage = usages.into_iter().min_by_key(|usage| usage.subject != subject);
            (id.to_string(), document, usage.map(|usage| (usage.subject, usage.version)))
        }
    };
    let versions =
        place.as_ref().map(|(subject, version)| catalog.versions(subject).unwrap_or(vec![*version]));
    Ok(SchemaPage {
        id: format!("id {id}"),
        format: document.kind.name(),
        references: catalog
            .references(&document)
            .unwrap_or_else(|why| vec![("unread".into(), why.to_string())]),
        text: document.text,
        versions: versions.unwrap_or_default(),
        place,
    })
}

/// One record goes to all the topics, so they must agree on how it is written.
fn shared_encoder(
    worker: &Worker,
    registry: &Registry,
    topics: &str,
    part: Part,
    subject: &Subject,
) -> Result<Option<SubjectEncoder>, String> {
    if let Subject::Own { bytes, id_header, .. } = subject {
        return own_encoder(registry, part, bytes, id_header.as_deref()).map(Some);
    }
    let each = topics.split(',').map(|topic| encoder(worker, registry, topic, part, subject));
    let mut found: Vec<_> = each.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    let way = |found: &Option<SubjectEncoder>| {
        found.as_ref().map(|it| (it.encoder.id(), it.encoder.header().is_some()))
    };
    if found.iter().any(|other| way(other) != way(&found[0])) {
        return Err("The topics differ in it.".into());
    }
    Ok(found.swap_remove(0))
}

/// Writes as these bytes were written: the same schema, message and place for the id.
fn own_encoder(
    registry: &Registry,
    part: Part,
    bytes: &[u8],
    id_header: Option<&[u8]>,
) -> Result<SubjectEncoder, String> {
    let (partition, mut headers) = (Partition::new("", 0), HeaderList::default());
    headers.push(part.id_header().as_bytes(), id_header);
    let record = RecordRef {
        partition: &partition,
        offset: 0,
        timestamp: None,
        key: Some(bytes),
        value: Some(bytes),
        headers: headers.view(),
    };
    let frame = Frame::of(&record, part).ok_or("The record names none.")?;
    let message = frame.message().map(|(indexes, _)| MessageChoice::At(indexes)).unwrap_or_default();
    let encoder =
        registry.encoder_of(frame.id, &message, frame.framing()).map_err(|error| error.to_string())?;
    Ok(SubjectEncoder { subject: String::new(), version: 0, encoder })
}

fn encoder(
    worker: &Worker,
    registry: &Registry,
    topic: &str,
    part: Part,
    subject: &Subject,
) -> Result<Option<SubjectEncoder>, RegistryError> {
    let version = match subject {
        Subject::None | Subject::Own { .. } => None,
        Subject::Topics => registry.subject_of(topic, part)?,
        Subject::Named(name) | Subject::Message { subject: name, .. } => {
            Some(registry.catalog().version(name, None)?)
        }
    };
    let Some(version) = version else { return Ok(None) };
    let (framing, message) = worker.engine.habit(topic, part, &worker.cancel);
    let message = match subject {
        Subject::Topics => message,
        Subject::Message { message, .. } => MessageChoice::Named(message.clone()),
        _ => MessageChoice::First,
    };
    let encoder = registry.encoder(&version, &message, framing)?;
    Ok(Some(SubjectEncoder { subject: version.subject, version: version.version, encoder }))
}
