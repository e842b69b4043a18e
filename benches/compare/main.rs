//! Times Ottla beside its peers on one broker, checks that their answers agree, and prints a table.
//! `scripts/bench` sets it up; docs/performance.md has the method.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod bench;
mod catalog;
mod ceiling;
mod data;
mod explorer;
mod formats;
mod insights;
mod lag;
mod relay;
mod screen;
mod search;
mod shell;
mod writing;

use std::time::Duration;

use clap::Parser;

use bench::Bench;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    /// Run only the rows whose "AREA: WORK, beside BASELINE" contains one of these.
    filters: Vec<String>,
    /// Use ten times the records, topics and groups.
    #[arg(long)]
    large: bool,
    /// Reach the broker through a link whose round trip takes this many milliseconds.
    #[arg(long, value_name = "MS")]
    latency: Option<u64>,
    #[arg(long, env = "OTTLA_BENCH_BROKERS")]
    brokers: String,
    /// Be the bare librdkafka loop.
    #[arg(long, hide = true, num_args = 3, value_names = ["TOPIC", "PARTITIONS", "NEEDLE"])]
    ceiling: Vec<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let args = Args::parse();
    if let [topic, partitions, needle] = &args.ceiling[..] {
        return println!("{}", ceiling::count(&args.brokers, topic, partitions.parse().unwrap(), needle));
    }
    let (scale, latency) = (if args.large { 10 } else { 1 }, args.latency.map(Duration::from_millis));
    let bench = Bench::new(args.brokers, scale, latency, args.filters);
    bench.populate();
    search::run(&bench);
    formats::run(&bench);
    explorer::run(&bench);
    catalog::run(&bench);
    lag::run(&bench);
    writing::run(&bench);
    insights::run(&bench);
}
