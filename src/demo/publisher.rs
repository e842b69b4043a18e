//! Writes the shop's events to the cluster.

use super::dead_letter::{Fault, dead_letter};
use super::registry::{SHIPMENT, STOCK};
use super::shop::{Event, Topic};
use crate::codec::Encoder;
use crate::config::Connection;
use crate::engine::{Engine, Failure, FailureKind, Sender, Writer};
use crate::kafka::mock::MockCluster;
use crate::record::{Outgoing, Position};

const SETTINGS: [(&str, &str); 3] = [
    ("client.id", "shop"),
    // Getting a producer id can take half a second, and nothing is lost inside one process.
    ("enable.idempotence", "false"),
    ("linger.ms", "1"),
];

pub struct Publisher {
    writer: Writer,
    /// In the order of [`Topic::ALL`].
    senders: Vec<Sender>,
    shipments: Encoder,
    stock: Encoder,
}

impl Publisher {
    pub fn connect(cluster: &MockCluster) -> Result<Self, Failure> {
        let properties = SETTINGS.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let writer =
            Engine::new(Connection { properties, ..Connection::new(cluster.brokers()) })?.writer()?;
        let [shipments, stock] = [SHIPMENT, STOCK].map(|entry| entry.encoder().map_err(misfit));
        Ok(Self { senders: senders(&writer)?, writer, shipments: shipments?, stock: stock? })
    }

    /// Sends `events`, and a dead letter for each that has a fault. Gives the place of the poison
    /// order if it is among them.
    pub fn publish(&mut self, events: &[Event]) -> Result<Option<Position>, Failure> {
        let mut poison = None;
        for event in events {
            let Some(fault) = event.fault else {
                self.queue(event)?;
                continue;
            };
            // A dead letter names its original's offset, which only the broker knows.
            let receipt = self.writer.send(event.topic.name(), &outgoing(event))?;
            let Some(offset) = receipt.offset else { continue };
            let origin = Position { partition: receipt.partition, offset };
            self.queue(&dead_letter(event, fault, &origin))?;
            if fault == Fault::Poison {
                poison = Some(origin);
            }
        }
        Ok(poison)
    }

    /// Waits until all that was published has been written.
    pub fn flush(&mut self) -> Result<(), Failure> {
        std::mem::replace(&mut self.senders, senders(&self.writer)?).into_iter().for_each(Sender::finish);
        Ok(())
    }

    fn queue(&mut self, event: &Event) -> Result<(), Failure> {
        let encoded = match (event.topic, &event.value) {
            (Topic::Shipments, Some(json)) => Some(self.shipments.encode(json).map_err(misfit)?),
            (Topic::Stock, Some(json)) => Some(self.stock.encode(json).map_err(misfit)?),
            _ => None,
        };
        let plain = outgoing(event);
        self.senders[event.topic as usize]
            .send(&Outgoing { value: encoded.as_deref().or(plain.value), ..plain });
        Ok(())
    }
}

fn misfit(why: impl std::fmt::Display) -> Failure {
    Failure::new(FailureKind::Other, format!("the demo's schemas: {why}"))
}

fn senders(writer: &Writer) -> Result<Vec<Sender>, Failure> {
    Topic::ALL.into_iter().map(|topic| writer.sender(topic.name(), |_, _| {})).collect()
}

fn outgoing(event: &Event) -> Outgoing<'_> {
    Outgoing {
        partition: None,
        timestamp: Some(event.time),
        key: Some(event.key.as_bytes()),
        value: event.value.as_deref().map(str::as_bytes),
        headers: event.headers.view(),
    }
}
