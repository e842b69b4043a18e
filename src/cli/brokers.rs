//! `ottla brokers`: the cluster's brokers and unwell partitions, or one broker's settings.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::console::Align;
use super::topic::show::{ids, print_settings, report, settings_json};
use super::{Context, Exit};
use crate::engine::admin::{Broker, ClusterDetails, UnwellPartition};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Show this broker's settings
    #[arg(value_name = "ID")]
    broker: Option<i32>,
    /// List the settings that have Kafka's default too
    #[arg(short, long, requires = "broker")]
    all: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let cluster = context.engine.cluster_details(&context.cancel)?;
    let Some(id) = args.broker else { return overview(&cluster, context) };
    let known: Vec<_> = cluster.brokers.iter().map(|broker| broker.id).collect();
    ensure!(known.contains(&id), "no broker {id} is running; the cluster has {}", ids(&known));
    let settings = context.engine.broker_settings(id, &context.cancel)?;
    if context.wants_json() {
        context.console.json(settings_json(&settings))?;
    } else {
        print_brokers(&cluster, context, |broker| broker.id == id)?;
        print_settings(context, &settings, |_| args.all)?;
    }
    Ok(Exit::Done)
}

fn overview(cluster: &ClusterDetails, context: &Context) -> Result<Exit> {
    if context.wants_json() {
        context.console.json([object(cluster)])?;
    } else {
        context.console.line(format_args!(
            "Cluster {}: {}, {}; {} offline, {} under-replicated.",
            cluster.id.as_deref().unwrap_or("?"),
            text::counted(cluster.topics.len() as i64, "topic"),
            text::counted(cluster.partitions().count() as i64, "partition"),
            cluster.offline.len(),
            cluster.under_replicated.len(),
        ))?;
        context.console.line("")?;
        print_brokers(cluster, context, |_| true)?;
        let row = |UnwellPartition { partition, info }: &UnwellPartition| {
            [
                partition.to_string(),
                ids(&info.replicas),
                ids(&info.in_sync),
                info.trouble().unwrap_or("").into(),
            ]
        };
        let rows: Vec<_> = cluster.offline.iter().chain(&cluster.under_replicated).map(row).collect();
        if !rows.is_empty() {
            context.console.line("")?;
            let columns = ["PARTITION", "REPLICAS", "IN SYNC", ""].map(|title| (title, Align::Left));
            context.console.table(columns, &rows)?;
        }
    }
    Ok(report(cluster.id.as_ref().err().into_iter()))
}

fn print_brokers(
    cluster: &ClusterDetails,
    context: &Context,
    is_wanted: impl Fn(&&Broker) -> bool,
) -> Result<()> {
    let row = |broker: &Broker| {
        let [leads, holds] = <[_; 2]>::from(cluster.load(broker.id)).map(|count| text::grouped(count as i64));
        let role = if cluster.controller == Some(broker.id) { "controller, as told to clients" } else { "" };
        [broker.id.to_string(), broker.address.clone(), leads, holds, role.into()]
    };
    let columns = [
        ("BROKER", Align::Right),
        ("ADDRESS", Align::Left),
        ("LEADS", Align::Right),
        ("REPLICAS", Align::Right),
        ("", Align::Left),
    ];
    context.console.table(columns, &cluster.brokers.iter().filter(is_wanted).map(row).collect::<Vec<_>>())
}

fn object(cluster: &ClusterDetails) -> Value {
    let broker = |broker: &Broker| {
        let (leads, replicas) = cluster.load(broker.id);
        json!({"id": broker.id, "address": broker.address, "leads": leads, "replicas": replicas})
    };
    let unwell = |UnwellPartition { partition, info }: &UnwellPartition| json!({"topic": &*partition.topic, "partition": info.id, "replicas": info.replicas, "in_sync": info.in_sync});
    json!({
        "cluster": cluster.id.as_ref().ok(),
        "controller": cluster.controller,
        "brokers": cluster.brokers.iter().map(broker).collect::<Vec<_>>(),
        "offline": cluster.offline.iter().map(unwell).collect::<Vec<_>>(),
        "under_replicated": cluster.under_replicated.iter().map(unwell).collect::<Vec<_>>(),
    })
}
