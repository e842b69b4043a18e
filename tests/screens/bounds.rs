//! Much data costs bounded memory, and no work that is done again for each frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ottla::codec::{self, Decoder, Kind, Problem, Schema};
use ottla::engine::{Decoding, Source};
use ottla::record::Partition;
use ottla::time::Point;
use ottla::tui::request::{Effects, Reading, Reply, SchemaNews, Side};
use ottla::tui::stream::{Capacity, Stream};

use super::cluster::Cluster;
use super::driver::{Driver, NOW, clock};

#[test]
fn a_fast_tail_is_bounded_by_count_and_by_bytes_whether_or_not_it_is_paused() {
    let Capacity { rows, bytes } = Capacity::default();
    for (size, batch) in [(10, rows / 8), (bytes / 100, 12)] {
        let (mut cluster, mut stream, mut effects) =
            (Cluster::default(), Stream::default(), Effects::new(clock()));
        cluster.create("t", 1);
        stream.open(Source { topics: vec!["t".into()], ..Source::default() }, Point::End, &mut effects);
        let (partition, value, mut held) = (Partition::new("t", 0), vec![b'x'; size], None);
        for round in 0..20 {
            if round == 10 {
                stream.pause();
                held = stream.selected().map(|record| record.offset);
            }
            loop {
                effects.requests.drain(..).for_each(|request| _ = cluster.submit(request));
                let next =
                    [Side::Older, Side::Newer].into_iter().find_map(|side| Some((side, cluster.step(side)?)));
                let Some((side, flow)) = next else { break };
                stream.receive(side, flow, &mut effects);
                assert!(stream.window().len() <= rows && stream.window().bytes() <= bytes);
            }
            (0..batch).for_each(|_| cluster.write(&partition, NOW, None, Some(&value), &[]));
        }
        assert!(held.is_some() && stream.selected().map(|record| record.offset) == held);
        assert!(stream.window().len() < batch * 9, "rows were dropped at both ends");
    }
}

#[test]
fn a_paused_tail_that_overflows_counts_what_is_newer_and_loses_none_of_it() {
    let mut driver = Driver::shop(&["payments"]);
    let write = |driver: &mut Driver, numbers: std::ops::Range<usize>| {
        for value in numbers.map(|number| format!("n{number}.")) {
            driver.cluster.write(&Partition::new("payments", 0), NOW, None, Some(value.as_bytes()), &[]);
        }
        driver.settle();
    };
    write(&mut driver, 0..1);
    driver.resize(120, 24).keys("f").shows("paused");
    write(&mut driver, 1..5_001);
    driver.shows("5,000 newer");
    write(&mut driver, 5_001..25_000);
    let sample = |end| {
        let reading = Reading { at: NOW, span: end, end, held_back: 0, answered: 1, partial: false };
        Reply::Gauges(vec![("payments".into(), Ok(reading))])
    };
    driver.shows("19,999+ newer").reply(sample(900_000)).shows("~880k newer");
    driver.keys("G").shows("n24999.").shows("● live");
    driver.keys("t44000<enter>").shows("n22000.");

    // With no tail running, only the ends show that the topic is another.
    driver.keys("t0<enter>").shows("n0.").reply(sample(900_000)).lacks("created again");
    driver.reply(sample(7)).shows("payments was deleted and created again").shows("● live");
}

/// Counts how often a record is decoded.
struct Counting(Schema, AtomicUsize);

impl codec::Schemas for Counting {
    fn find(&self, _: &codec::Wanted<'_>) -> Result<&Schema, Problem> {
        self.1.fetch_add(1, Ordering::Relaxed);
        Ok(&self.0)
    }
}

#[test]
fn a_megabyte_of_json_on_one_line_is_formatted_once() {
    let fields: Vec<_> = (0..20_000).map(|number| format!(r#""field-{number}":"{number:>35}""#)).collect();
    let value = format!("\0\0\0\0\x07{{{}}}", fields.join(","));
    assert!(value.len() > 1_000_000);
    let schemas = Arc::new(Counting(Schema::parse(Kind::Json, "{}", &[]).unwrap(), AtomicUsize::new(0)));
    let decoding =
        Decoding { decoder: Decoder::default().with_schemas(schemas.clone()), ..Decoding::default() };
    let mut driver = Driver::shop(&["payments"]);
    driver.cluster.write(&Partition::new("payments", 0), NOW, None, Some(value.as_bytes()), &[]);
    driver.reply(Reply::Schemas(SchemaNews::Decoding(decoding, None))).keys("<enter>").shows("\"field-0\": ");
    let decoded = schemas.1.load(Ordering::Relaxed);
    driver.keys("jj<pagedown>").lacks("\"field-0\"").keys("G").shows("\"field-19999\": ");
    driver.keys("g").shows("\"field-0\": ");
    assert!(decoded > 0 && schemas.1.load(Ordering::Relaxed) == decoded);
}
