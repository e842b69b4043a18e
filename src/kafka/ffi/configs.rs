//! Reading the settings of topics and brokers, and changing those of topics.

use std::collections::BTreeMap;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use rdkafka::bindings as rd;

use super::call::Operation;
use super::owned::{Owned, array, c_string, check_code, check_error, string};
use crate::config::is_secret;
use crate::kafka::{Admin, Cancel, Failure, FailureKind, check_topic_name};

#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Topic(&'a str),
    Broker(i32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: String,
    /// `None` if it has none, and always if it is sensitive.
    pub value: Option<String>,
    pub origin: Origin,
    /// Set on this topic; for a broker, anything but Kafka's default.
    pub is_override: bool,
    pub is_sensitive: bool,
    /// What a topic would have without its override, if the broker says.
    pub default: Option<String>,
}

/// Where a value was set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Topic,
    Broker,
    Cluster,
    /// The broker's properties file.
    File,
    Default,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Topic => "topic",
            Self::Broker => "broker",
            Self::Cluster => "cluster",
            Self::File => "broker's file",
            Self::Default => "default",
        }
    }
}

impl Resource<'_> {
    fn native(self) -> Result<Owned<rd::rd_kafka_ConfigResource_t>, Failure> {
        let (kind, name) = match self {
            Self::Topic(name) => {
                check_topic_name(name)?;
                (rd::rd_kafka_ResourceType_t::RD_KAFKA_RESOURCE_TOPIC, c_string(name)?)
            }
            Self::Broker(id) => {
                (rd::rd_kafka_ResourceType_t::RD_KAFKA_RESOURCE_BROKER, c_string(&id.to_string())?)
            }
        };
        // SAFETY: the name is not empty, so the resource is made. It copies the name.
        Ok(unsafe {
            Owned::new(
                rd::rd_kafka_ConfigResource_new(kind, name.as_ptr()),
                rd::rd_kafka_ConfigResource_destroy,
            )
        })
    }
}

impl Admin {
    /// The settings in force for each topic, in the topics' order.
    pub fn topic_configs(
        &self,
        topics: &[Arc<str>],
        cancel: &Cancel,
    ) -> Vec<Result<BTreeMap<String, String>, Failure>> {
        let resources: Vec<_> = topics.iter().map(|topic| Resource::Topic(topic)).collect();
        let values = |settings: Vec<Setting>| {
            settings.into_iter().map(|setting| (setting.name, setting.value.unwrap_or_default())).collect()
        };
        self.describe_configs(&resources, cancel).into_iter().map(|settings| settings.map(values)).collect()
    }

    /// Overrides first, then by name.
    pub fn settings(&self, resource: Resource, cancel: &Cancel) -> Result<Vec<Setting>, Failure> {
        let mut settings = self.describe_configs(&[resource], cancel).remove(0).map_err(|failure| {
            let subject = match resource {
                Resource::Topic(name) => format!("topic {name}"),
                Resource::Broker(_) => "the cluster".into(),
            };
            failure
                .reworded(FailureKind::Denied, || format!("DescribeConfigs is denied on {subject}"))
                .reworded(FailureKind::Unsupported, || "this cluster does not show its settings".into())
        })?;
        settings.sort_by(|a, b| (!a.is_override, &a.name).cmp(&(!b.is_override, &b.name)));
        Ok(settings)
    }

    /// Sets overrides, or with `None` removes them, and leaves the topic's others as they are.
    /// With `dry_run` the broker only checks the request.
    pub fn alter_topic(
        &self,
        topic: &str,
        changes: &[(&str, Option<&str>)],
        dry_run: bool,
    ) -> Result<(), Failure> {
        use rd::rd_kafka_AlterConfigOpType_t as Edit;
        let resource = Resource::Topic(topic).native()?;
        for (name, value) in changes {
            let (name, value) = (c_string(name)?, value.map(c_string).transpose()?);
            let (edit, value) =
                value.as_ref().map_or((Edit::RD_KAFKA_ALTER_CONFIG_OP_TYPE_DELETE, null()), |value| {
                    (Edit::RD_KAFKA_ALTER_CONFIG_OP_TYPE_SET, value.as_ptr())
                });
            // SAFETY: the resource is live, and copies the strings. An error is ours to destroy.
            unsafe {
                let error = rd::rd_kafka_ConfigResource_add_incremental_config(
                    resource.get(),
                    name.as_ptr(),
                    edit,
                    value,
                );
                if !error.is_null() {
                    check_error(Owned::new(error, rd::rd_kafka_error_destroy).get())?;
                }
            }
        }
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_INCREMENTALALTERCONFIGS,
            &Cancel::default(),
            // SAFETY: the call's parts are live, and it copies the resource.
            |call| unsafe {
                rd::rd_kafka_AdminOptions_set_validate_only(call.options, dry_run.into(), null_mut(), 0);
                rd::rd_kafka_IncrementalAlterConfigs(
                    call.client,
                    &mut resource.get(),
                    1,
                    call.options,
                    call.queue,
                );
                Ok(())
            },
            // SAFETY: the event is this call's live result, and owns all that is read here.
            |event| unsafe {
                let result = rd::rd_kafka_event_IncrementalAlterConfigs_result(event);
                (array(|length| rd::rd_kafka_IncrementalAlterConfigs_result_resources(result, length)).iter())
                    .try_for_each(|&resource| check_resource(resource))
            },
        )
        .map_err(|failure| failure.of_topic_change("AlterConfigs", topic, "changing settings"))
    }

    fn describe_configs(
        &self,
        resources: &[Resource],
        cancel: &Cancel,
    ) -> Vec<Result<Vec<Setting>, Failure>> {
        self.call_each(
            Operation::RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS,
            resources,
            cancel,
            |resource, call| {
                let resource = resource.native()?;
                // SAFETY: the call's parts are live, and it copies the resource.
                unsafe {
                    rd::rd_kafka_DescribeConfigs(
                        call.client,
                        &mut resource.get(),
                        1,
                        call.options,
                        call.queue,
                    );
                }
                Ok(())
            },
            // SAFETY: the event is this call's live result, and owns all that is read here.
            |&asked, event| unsafe {
                let result = rd::rd_kafka_event_DescribeConfigs_result(event);
                let mut settings = Vec::new();
                for &resource in array(|length| rd::rd_kafka_DescribeConfigs_result_resources(result, length))
                {
                    check_resource(resource)?;
                    let entries = array(|length| rd::rd_kafka_ConfigResource_configs(resource, length));
                    settings.extend(entries.iter().map(|&entry| setting(entry, asked)));
                }
                Ok(settings)
            },
        )
    }
}

/// A refusal is here, in a call that reports success.
///
/// # Safety
/// `resource` is live.
unsafe fn check_resource(resource: *const rd::rd_kafka_ConfigResource_t) -> Result<(), Failure> {
    // SAFETY: as promised by the caller.
    unsafe {
        check_code(
            rd::rd_kafka_ConfigResource_error(resource),
            rd::rd_kafka_ConfigResource_error_string(resource),
        )
    }
}

/// # Safety
/// `entry` is live.
unsafe fn setting(entry: *const rd::rd_kafka_ConfigEntry_t, of: Resource) -> Setting {
    use rd::rd_kafka_ConfigSource_t as Source;
    // SAFETY: as promised by the caller; an entry owns its synonyms.
    unsafe {
        let origin_of = |entry| match rd::rd_kafka_ConfigEntry_source(entry) {
            Source::RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG => Origin::Topic,
            Source::RD_KAFKA_CONFIG_SOURCE_DYNAMIC_BROKER_CONFIG => Origin::Broker,
            Source::RD_KAFKA_CONFIG_SOURCE_DYNAMIC_DEFAULT_BROKER_CONFIG => Origin::Cluster,
            Source::RD_KAFKA_CONFIG_SOURCE_STATIC_BROKER_CONFIG => Origin::File,
            _ => Origin::Default,
        };
        let (name, origin) = (string(rd::rd_kafka_ConfigEntry_name(entry)), origin_of(entry));
        // Not every broker that speaks Kafka's protocol marks its secrets.
        let is_sensitive = rd::rd_kafka_ConfigEntry_is_sensitive(entry) == 1 || is_secret(&name);
        let value_of = |entry| {
            let value = rd::rd_kafka_ConfigEntry_value(entry);
            (!is_sensitive && !value.is_null()).then(|| string(value))
        };
        // Synonyms come in order of precedence. One in hours or minutes is not this setting's value.
        let unit = |name: &str| name.rsplit('.').next().map(str::to_owned);
        let default = (array(|length| rd::rd_kafka_ConfigEntry_synonyms(entry, length)).iter())
            .find(|&&synonym| origin_of(synonym) != Origin::Topic)
            .filter(|&&synonym| {
                unit(&name).as_deref() != Some("ms")
                    || unit(&string(rd::rd_kafka_ConfigEntry_name(synonym))) == unit(&name)
            })
            .and_then(|&synonym| value_of(synonym));
        let is_override = match of {
            Resource::Topic(_) => origin == Origin::Topic,
            Resource::Broker(_) => origin != Origin::Default,
        };
        Setting { value: value_of(entry), name, origin, is_override, is_sensitive, default }
    }
}
