//! Orders that `billing` fails on, as Spring for Apache Kafka writes them to a dead-letter topic.

use super::shop::{Event, Topic};
use crate::record::Position;

const LISTENER_FAILED: &str = "org.springframework.kafka.listener.ListenerExecutionFailedException";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    GatewayTimeout,
    NoTaxRate,
    /// An order that cannot be read at all. `shipping` has no dead-letter topic, and sticks on it.
    Poison,
}

impl Fault {
    /// The exception's class, its message, and where it was thrown.
    fn cause(self) -> [&'static str; 3] {
        match self {
            Self::GatewayTimeout => [
                "java.net.SocketTimeoutException",
                "Read timed out",
                "com.example.billing.PaymentGateway.charge(PaymentGateway.java:88)",
            ],
            Self::NoTaxRate => [
                "java.lang.IllegalStateException",
                "No tax rate for this address",
                "com.example.billing.TaxTable.rateFor(TaxTable.java:41)",
            ],
            Self::Poison => [
                "java.lang.NumberFormatException",
                "For input string: \"two\"",
                "com.example.orders.Item.parseQuantity(Item.java:27)",
            ],
        }
    }
}

/// The dead letter for `order`, which was written at `origin`.
pub fn dead_letter(order: &Event, fault: Fault, origin: &Position) -> Event {
    let [class, message, frame] = fault.cause();
    let summary = format!("Listener failed; {message}");
    let stack_trace = format!(
        "{LISTENER_FAILED}: Listener failed\n\
         \tat org.springframework.kafka.listener.KafkaMessageListenerContainer$ListenerConsumer.run(KafkaMessageListenerContainer.java:1296)\n\
         \tat java.base/java.lang.Thread.run(Thread.java:1583)\n\
         Caused by: {class}: {message}\n\
         \tat {frame}\n\
         \tat com.example.billing.BillingService.bill(BillingService.java:63)\n\
         \tat com.example.billing.OrderListener.onOrder(OrderListener.java:35)\n\
         \t... 2 more\n"
    );
    let added: [(&str, &[u8]); 10] = [
        ("exception-fqcn", LISTENER_FAILED.as_bytes()),
        ("exception-cause-fqcn", class.as_bytes()),
        ("exception-message", summary.as_bytes()),
        ("exception-stacktrace", stack_trace.as_bytes()),
        ("original-topic", origin.partition.topic.as_bytes()),
        ("original-partition", &origin.partition.id.to_be_bytes()),
        ("original-offset", &origin.offset.to_be_bytes()),
        ("original-timestamp", &order.time.to_be_bytes()),
        ("original-timestamp-type", b"CreateTime"),
        ("original-consumer-group", b"billing"),
    ];
    let mut letter = Event { topic: Topic::DeadLetters, fault: None, ..order.clone() };
    for (name, value) in added {
        letter.headers.push(format!("kafka_dlt-{name}").as_bytes(), Some(value));
    }
    letter
}
