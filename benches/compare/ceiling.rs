//! The ceiling for any tool built on librdkafka: a bare loop that counts values holding a needle,
//! with no headers, ranges, ordering or error handling. It suits healthy topics that start at 0.

#![expect(unsafe_code, reason = "it calls librdkafka with nothing in between")]

use std::ffi::CString;

use memchr::memmem::Finder;
use rdkafka::ClientConfig;
use rdkafka::bindings as rd;
use rdkafka::consumer::{BaseConsumer, Consumer};

pub fn count(brokers: &str, topic: &str, partitions: i32, needle: &str) -> u64 {
    let threads = std::thread::available_parallelism().unwrap().get().min(4);
    std::thread::scope(|scope| {
        let scan = |thread| {
            let own: Vec<i32> = (0..partitions).skip(thread).step_by(threads).collect();
            scope.spawn(move || count_in(brokers, topic, &own, &Finder::new(needle)))
        };
        (0..threads).map(scan).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

fn count_in(brokers: &str, topic: &str, partitions: &[i32], needle: &Finder) -> u64 {
    let consumer: BaseConsumer = ClientConfig::new()
        .set("bootstrap.servers", brokers)
        .set("enable.partition.eof", "true")
        .set("enable.auto.commit", "false")
        .set("enable.auto.offset.store", "false")
        .set("fetch.wait.max.ms", "10")
        .set("fetch.queue.backoff.ms", "1")
        .create()
        .unwrap();
    let (name, client) = (CString::new(topic).unwrap(), consumer.client().native_ptr());
    // The process ends right after, and tearing down is not part of the ceiling.
    std::mem::forget(consumer);
    let (mut hits, mut ended, mut batch) = (0, 0, vec![std::ptr::null_mut(); 4096]);
    // SAFETY: the client is never destroyed, and each message is read before it is.
    unsafe {
        let topic = rd::rd_kafka_topic_new(client, name.as_ptr(), std::ptr::null_mut());
        let queue = rd::rd_kafka_queue_new(client);
        for &partition in partitions {
            assert_eq!(rd::rd_kafka_consume_start_queue(topic, partition, 0, queue), 0);
        }
        while ended < partitions.len() {
            let count = match rd::rd_kafka_consume_batch_queue(queue, 0, batch.as_mut_ptr(), batch.len()) {
                0 => rd::rd_kafka_consume_batch_queue(queue, 100, batch.as_mut_ptr(), 1),
                count => count,
            };
            for &message in &batch[..count as usize] {
                let rd::rd_kafka_message_t { err, payload, len, .. } = *message;
                if err != rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_NO_ERROR {
                    ended += 1;
                } else if !payload.is_null() {
                    hits += u64::from(needle.find(std::slice::from_raw_parts(payload.cast(), len)).is_some());
                }
                rd::rd_kafka_message_destroy(message);
            }
        }
    }
    hits
}
