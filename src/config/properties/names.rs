//! Every setting's name that Ottla knows, and what becomes of it.

use super::Setting;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Ottla reads it itself.
    Read,
    /// It goes to the clients.
    Kept,
    /// It goes to the clients only if it was meant for Ottla.
    Tuning,
    Ignored(&'static str),
    /// It bears on security, and Ottla cannot do as it says.
    Unsupported,
}

/// Second names, and the ones used here.
const ALIASES: [(&str, &str); 19] = [
    ("metadata.broker.list", "bootstrap.servers"),
    ("request.required.acks", "acks"),
    ("message.send.max.retries", "retries"),
    ("delivery.timeout.ms", "message.timeout.ms"),
    ("queue.buffering.max.ms", "linger.ms"),
    ("compression.codec", "compression.type"),
    ("max.in.flight", "max.in.flight.requests.per.connection"),
    ("fetch.message.max.bytes", "max.partition.fetch.bytes"),
    ("auto.commit.enable", "enable.auto.commit"),
    ("sasl.mechanisms", "sasl.mechanism"),
    ("max.request.size", "message.max.bytes"),
    ("send.buffer.bytes", "socket.send.buffer.bytes"),
    ("receive.buffer.bytes", "socket.receive.buffer.bytes"),
    ("fetch.max.wait.ms", "fetch.wait.max.ms"),
    ("sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"),
    ("sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"),
    ("https.ca.location", "sasl.oauthbearer.ssl.ca.location"),
    ("https.ca.pem", "sasl.oauthbearer.ssl.ca.pem"),
    ("ssl.keystore.certificate.chain", "ssl.certificate.pem"),
];

/// The prefixes under which the `ssl.` names describe a connection to something other than a broker.
pub const REGISTRY: &str = "schema.registry.";
pub const TOKEN_ENDPOINT: &str = "sasl.oauthbearer.";

/// A name that ends in `*` stands for all that start so. The first match counts.
const NAMES: &[(Kind, &str)] = &[
    (
        Kind::Read,
        "bootstrap.servers security.protocol \
         ssl.truststore.location ssl.truststore.password ssl.truststore.certificates ssl.truststore.type \
         ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.type ssl.key.password \
         ssl.ca.location ssl.ca.pem ssl.key.location ssl.key.pem ssl.certificate.location ssl.certificate.pem \
         ssl.endpoint.identification.algorithm ssl.cipher.suites ssl.enabled.protocols \
         sasl.mechanism sasl.jaas.config sasl.username sasl.password sasl.login.callback.handler.class \
         sasl.client.callback.handler.class sasl.aws.region sasl.aws.profile sasl.aws.role \
         sasl.oauthbearer.method sasl.oauthbearer.client.id sasl.oauthbearer.client.secret \
         sasl.oauthbearer.scope sasl.oauthbearer.extensions sasl.oauthbearer.token.endpoint.url \
         sasl.oauthbearer.token.command sasl.oauthbearer.grant.type sasl.oauthbearer.jwt.retriever.class \
         schema.registry.url basic.auth.credentials.source basic.auth.user.info bearer.auth.credentials.source \
         bearer.auth.token bearer.auth.issuer.endpoint.url bearer.auth.client.id bearer.auth.client.secret \
         bearer.auth.scope bearer.auth.logical.cluster bearer.auth.identity.pool.id request.header.*",
    ),
    (
        Kind::Kept,
        "enable.ssl.certificate.verification ssl.crl.location ssl.curves.list ssl.sigalgs.list ssl.providers \
         ssl.ca.certificate.stores sasl.oauthbearer.config enable.sasl.oauthbearer.unsecure.jwt \
         sasl.kerberos.service.name sasl.kerberos.principal sasl.kerberos.keytab \
         client.dns.lookup broker.address.family socket.keepalive.enable api.version.request \
         api.version.fallback.ms broker.version.fallback compression.type message.max.bytes \
         partitioner partitioner.class partitioner.ignore.keys",
    ),
    (
        Kind::Tuning,
        "client.id client.rack debug acks retries enable.idempotence linger.ms batch.size batch.num.messages \
         compression.level message.timeout.ms request.timeout.ms max.in.flight.requests.per.connection \
         queue.buffering.max.messages queue.buffering.max.kbytes queue.buffering.backpressure.threshold \
         enable.gapless.guarantee sticky.partitioning.linger.ms retry.backoff.ms retry.backoff.max.ms \
         max.partition.fetch.bytes fetch.max.bytes queued.min.messages queued.max.messages.kbytes \
         fetch.queue.backoff.ms fetch.error.backoff.ms check.crcs message.copy.max.bytes \
         receive.message.max.bytes metadata.max.age.ms metadata.recovery.strategy \
         metadata.recovery.rebootstrap.trigger.ms topic.metadata.refresh.interval.ms \
         topic.metadata.refresh.fast.interval.ms topic.metadata.refresh.sparse \
         topic.metadata.propagation.max.ms topic.blacklist socket.timeout.ms socket.send.buffer.bytes \
         socket.receive.buffer.bytes socket.nagle.disable socket.max.fails socket.connection.setup.timeout.ms \
         broker.address.ttl connections.max.idle.ms reconnect.backoff.ms reconnect.backoff.max.ms \
         api.version.request.timeout.ms coordinator.query.interval.ms sasl.kerberos.kinit.cmd \
         sasl.kerberos.min.time.before.relogin",
    ),
    (
        Kind::Ignored("only `ottla consume` joins a group, and it commits in its own way"),
        "group.id group.instance.id group.protocol group.protocol.type group.remote.assignor \
         enable.auto.commit enable.auto.offset.store auto.commit.interval.ms partition.assignment.strategy \
         session.timeout.ms heartbeat.interval.ms max.poll.interval.ms max.poll.records offset.store.* \
         share.acknowledgement.mode",
    ),
    (Kind::Ignored("Ottla sends outside transactions"), "transactional.id transaction.timeout.ms"),
    (Kind::Ignored("Ottla creates a topic only when asked to"), "allow.auto.create.topics"),
    (Kind::Ignored("Ottla's own options say what to read"), "auto.offset.reset isolation.level topic topics"),
    (
        Kind::Ignored("Ottla sets it, to know when a read or a send is complete"),
        "enable.partition.eof fetch.wait.max.ms fetch.min.bytes delivery.report.only.error",
    ),
    (
        Kind::Ignored("Ottla loads no classes or plug-ins"),
        "key.serializer value.serializer key.deserializer value.deserializer interceptor.classes \
         plugin.library.paths config.providers*",
    ),
    (
        Kind::Ignored("Ottla keeps no client metrics or log"),
        "enable.metrics.push metric.reporters metrics.* auto.include.jmx.reporter statistics.interval.ms \
         log_level log.queue log.thread.name log.connection.close",
    ),
    (Kind::Ignored("Ottla uses the newest TLS that the server has"), "ssl.protocol"),
    (
        Kind::Ignored("it tunes Java's client"),
        "buffer.memory max.block.ms default.api.timeout.ms metadata.max.idle.ms exclude.internal.topics \
         socket.connection.setup.timeout.max.ms partitioner.adaptive.partitioning.enable \
         partitioner.availability.timeout.ms compression.gzip.level compression.lz4.level compression.zstd.level \
         ssl.provider ssl.keymanager.algorithm ssl.trustmanager.algorithm ssl.secure.random.implementation \
         security.providers sasl.kerberos.ticket.renew.* sasl.login.refresh.* sasl.login.retry.* \
         sasl.login.connect.timeout.ms sasl.login.read.timeout.ms sasl.oauthbearer.header.urlencode \
         sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name sasl.oauthbearer.jwt.validator.class \
         bearer.auth.cache.expiry.buffer.seconds bearer.auth.scope.claim.name bearer.auth.sub.claim.name",
    ),
    (
        Kind::Ignored("it is a broker's setting"),
        "ssl.client.auth ssl.principal.mapping.rules security.inter.broker.protocol sasl.enabled.mechanisms \
         sasl.mechanism.inter.broker.protocol sasl.mechanism.controller.protocol sasl.server.* \
         sasl.oauthbearer.jwks.* sasl.oauthbearer.expected.* sasl.oauthbearer.clock.skew.seconds \
         sasl.kerberos.principal.to.local.rules",
    ),
    (
        Kind::Unsupported,
        "ssl.engine.* sasl.login.class sasl.oauthbearer.assertion.* sasl.oauthbearer.metadata.authentication.type \
         bearer.auth.custom.provider.class",
    ),
];

fn all() -> impl Iterator<Item = (Kind, &'static str)> {
    NAMES.iter().flat_map(|&(kind, names)| names.split(' ').map(move |name| (kind, name)))
}

/// The one name used here for a setting that has several.
pub fn canonical(name: &str) -> &str {
    let is_for_registry = |rest: &&str| {
        ["basic.auth.", "bearer.auth.", "request.header."].iter().any(|it| rest.starts_with(it))
    };
    let name = name.strip_prefix(REGISTRY).filter(is_for_registry).unwrap_or(name);
    if name == "schema.registry.ssl.keystore.certificate.chain" {
        return "schema.registry.ssl.certificate.pem";
    }
    ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name)
}

/// What becomes of a setting, by its canonical name.
pub fn kind(name: &str) -> Option<Kind> {
    let nested = [REGISTRY, TOKEN_ENDPOINT].iter().find_map(|prefix| name.strip_prefix(prefix));
    if let Some(inner) = nested.filter(|inner| inner.starts_with("ssl.")) {
        // What librdkafka would do for a broker, the HTTP client cannot.
        return kind(inner).map(|kind| if kind == Kind::Kept { Kind::Unsupported } else { kind });
    }
    let matches =
        |known: &str| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start));
    all().find(|(_, known)| matches(known)).map(|(kind, _)| kind)
}

pub fn nearest(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace(['_', '-'], ".");
    let known = all().map(|(_, known)| known).chain(ALIASES.map(|(alias, _)| alias));
    let distances = known.filter(|it| !it.ends_with('*')).map(|it| (strsim::osa_distance(&name, it), it));
    distances.min().filter(|(distance, _)| *distance <= (name.len() / 4).max(1)).map(|(_, known)| known)
}

/// Whether an unknown name may be meant to secure the connection or to say where records go.
pub fn may_be_vital(name: &str) -> bool {
    const FAMILIES: [&str; 6] =
        ["ssl.", "sasl.", "security.protocol", "basic.auth.", "bearer.auth.", "schema.registry.ssl."];
    const VITAL: [&str; 8] = [
        "security.protocol",
        "bootstrap.servers",
        "partitioner.class",
        "sasl.mechanism",
        "sasl.jaas.config",
        "ssl.truststore.location",
        "ssl.keystore.location",
        "ssl.ca.location",
    ];
    let name = name.to_lowercase();
    let is_near =
        |vital: &&str| vital.len().abs_diff(name.len()) <= 2 && strsim::osa_distance(&name, vital) <= 2;
    FAMILIES.iter().any(|family| name.starts_with(family)) || VITAL.iter().any(is_near)
}

pub fn is_tls(setting: &Setting) -> bool {
    setting.name.starts_with("ssl.") || setting.name.starts_with("enable.ssl.")
}

pub fn is_sasl(setting: &Setting) -> bool {
    setting.name.starts_with("sasl.") || setting.name.starts_with("enable.sasl.")
}

/// Whether a setting is of use only on a secured connection to a broker.
pub fn is_credential(name: &str) -> bool {
    let is_store = ["location", "pem", "key", "certificates"].iter().any(|end| name.ends_with(end));
    let is_used = matches!(kind(name), Some(Kind::Read | Kind::Kept));
    is_used && (name.starts_with("sasl.") || name.starts_with("ssl.") && is_store)
}

/// The names that go to librdkafka as they are.
#[cfg(test)]
pub fn passed_on() -> impl Iterator<Item = &'static str> {
    all().filter(|(kind, _)| matches!(kind, Kind::Kept | Kind::Tuning)).map(|(_, name)| name)
}
