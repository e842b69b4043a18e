//! The shape of every admin call: start it with options and a queue, then read its result event.

use std::cell::LazyCell;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use rdkafka::bindings as rd;
use rdkafka::consumer::Consumer as _;

use super::owned::{Owned, check_code};
use crate::kafka::{Admin, Cancel, Failure, FailureKind, Link};

pub type Operation = rd::rd_kafka_admin_op_t;

/// What librdkafka's admin functions take beside their own arguments. All are live.
#[derive(Clone, Copy)]
pub struct Call {
    pub client: *mut rd::rd_kafka_t,
    pub options: *mut rd::rd_kafka_AdminOptions_t,
    pub queue: *mut rd::rd_kafka_queue_t,
}

impl Admin {
    /// Makes one call for each input, all in flight together, and returns their results in order.
    ///
    /// `start` starts exactly one call, or fails. `read` gets its result, a live event that reports
    /// no error of its own.
    pub(super) fn call_each<I, T>(
        &self,
        operation: Operation,
        inputs: &[I],
        cancel: &Cancel,
        mut start: impl FnMut(&I, Call) -> Result<(), Failure>,
        mut read: impl FnMut(&I, *mut rd::rd_kafka_event_t) -> Result<T, Failure>,
    ) -> Vec<Result<T, Failure>> {
        let client = self.client.client().native_ptr();
        let timeout_ms = self.timeout.as_millis().min(3_600_000) as i32;
        // SAFETY: the client outlives the queue. A reply that comes after it is gone is dropped.
        let queue = unsafe { Owned::new(rd::rd_kafka_queue_new(client), rd::rd_kafka_queue_destroy) };

        let mut results: Vec<Option<Result<T, Failure>>> = Vec::with_capacity(inputs.len());
        for (index, input) in inputs.iter().enumerate() {
            // SAFETY: a call copies its options. The opaque value is an index, never a pointer.
            let options = unsafe {
                let options = Owned::new(
                    rd::rd_kafka_AdminOptions_new(client, operation),
                    rd::rd_kafka_AdminOptions_destroy,
                );
                rd::rd_kafka_AdminOptions_set_request_timeout(options.get(), timeout_ms, null_mut(), 0);
                rd::rd_kafka_AdminOptions_set_opaque(options.get(), std::ptr::without_provenance_mut(index));
                options
            };
            results.push(
                start(input, Call { client, options: options.get(), queue: queue.get() }).err().map(Err),
            );
        }

        let asked = Instant::now();
        let cause = LazyCell::new(|| self.cause(asked));
        let mut interruption = Failure::new(FailureKind::Other, "the call got no result");
        for _ in 0..results.iter().filter(|result| result.is_none()).count() {
            let next_event = |wait: Duration| {
                // SAFETY: the queue is live, and a polled event is ours to destroy.
                unsafe {
                    let event = rd::rd_kafka_queue_poll(queue.get(), wait.as_millis() as i32);
                    (!event.is_null()).then(|| Owned::new(event, rd::rd_kafka_event_destroy))
                }
            };
            let event = match self.wait(cancel, next_event) {
                Ok(event) => event,
                Err(failure) => {
                    interruption = failure;
                    break;
                }
            };
            // SAFETY: the event is live.
            let (index, status) = unsafe {
                let status = check_code(
                    rd::rd_kafka_event_error(event.get()),
                    rd::rd_kafka_event_error_string(event.get()),
                );
                (rd::rd_kafka_event_opaque(event.get()).addr(), status)
            };
            let result = status.and_then(|()| read(&inputs[index], event.get()));
            if result.is_ok() {
                self.listener().health.set_link(Link::Up);
            }
            results[index] =
                Some(result.map_err(|failure| failure.reworded(FailureKind::Unreachable, || cause.clone())));
        }
        results.into_iter().map(|result| result.unwrap_or_else(|| Err(interruption.clone()))).collect()
    }

    /// Makes one call, on the terms of [`Self::call_each`].
    pub(super) fn call<T>(
        &self,
        operation: Operation,
        cancel: &Cancel,
        mut start: impl FnMut(Call) -> Result<(), Failure>,
        mut read: impl FnMut(*mut rd::rd_kafka_event_t) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.call_each(operation, &[()], cancel, |(), call| start(call), |(), event| read(event)).remove(0)
    }
}
