//! The shop's trade as a stream of events in time. No I/O.
//!
//! An order is placed, paid and shipped, or else cancelled or refunded, and all of its records
//! share a trace id. The mock keeps 5 MiB a partition, which at these rates is over two hours.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use fastrand::Rng;

use super::dead_letter::Fault;
use crate::record::HeaderList;

const CUSTOMERS: usize = 400;
const ORDERS_PER_SECOND: f64 = 2.6;
const CITIES: [&str; 8] =
    ["Prague", "Zürich", "São Paulo", "Toronto", "Nairobi", "東京", "Lisbon", "Melbourne"];
const NOTES: [&str; 4] = ["leave at the door", "ring twice", "gift wrap, please 🎁", "call on arrival"];
const COUPONS: [&str; 3] = ["WELCOME", "FREESHIP", "WINTER"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Orders,
    Payments,
    DeadLetters,
    Customers,
    /// In Avro.
    Shipments,
    /// In Protobuf.
    Stock,
}

impl Topic {
    pub const ALL: [Self; 6] =
        [Self::Orders, Self::Payments, Self::DeadLetters, Self::Customers, Self::Shipments, Self::Stock];

    pub fn name(self) -> &'static str {
        match self {
            Self::Orders => "orders",
            Self::Payments => "payments",
            Self::DeadLetters => "orders.dlq",
            Self::Customers => "customers",
            Self::Shipments => "shipments",
            Self::Stock => "stock",
        }
    }

    pub fn partitions(self) -> i32 {
        match self {
            Self::Orders => 6,
            Self::Payments | Self::Customers | Self::Shipments | Self::Stock => 3,
            Self::DeadLetters => 1,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub topic: Topic,
    pub time: i64,
    pub key: String,
    pub value: Option<String>,
    pub headers: HeaderList,
    /// What goes wrong when `billing` reads this.
    pub fault: Option<Fault>,
}

pub struct Shop {
    random: Rng,
    next_order_time: i64,
    next_order_number: u64,
    /// When the poison order is due, until it has been placed.
    poison_time: Option<i64>,
    has_account: [bool; CUSTOMERS],
    /// What is yet to happen, by time.
    agenda: BTreeMap<i64, Vec<Event>>,
}

/// What the records of one order have in common.
struct Order {
    id: String,
    customer: usize,
    trace: String,
    amount: String,
    /// The SKU and the quantity of each item.
    goods: Vec<(u32, u32)>,
    /// The JSON fields that follow the amount.
    details: String,
}

impl Shop {
    pub fn open(time: i64, poison_time: i64) -> Self {
        let mut shop = Self {
            random: Rng::with_seed(1883),
            next_order_time: time,
            next_order_number: 1000,
            poison_time: Some(poison_time),
            has_account: [false; CUSTOMERS],
            agenda: BTreeMap::new(),
        };
        for customer in 0..CUSTOMERS {
            shop.save_account(customer, time - 9000 * (CUSTOMERS - customer) as i64);
        }
        shop
    }

    /// Takes no orders before `time`.
    pub fn close_until(&mut self, time: i64) {
        self.next_order_time = self.next_order_time.max(time);
    }

    /// What has happened by `time` since the last call, oldest first.
    pub fn trade_until(&mut self, time: i64) -> Vec<Event> {
        while self.next_order_time <= time {
            let now = self.next_order_time;
            self.place_order(now);
            self.change_an_account(now);
            // Customers arrive independently, so the gaps between them are exponential.
            let seconds = -(1.0 - self.random.f64()).ln() / orders_per_second(now);
            self.next_order_time += (seconds * 1000.0) as i64;
        }
        let later = self.agenda.split_off(&(time + 1));
        std::mem::replace(&mut self.agenda, later).into_values().flatten().collect()
    }

    fn place_order(&mut self, placed: i64) {
        let is_poison = self.poison_time.take_if(|due| *due <= placed).is_some();
        let order = self.new_order(is_poison);
        if !self.has_account[order.customer] {
            self.save_account(order.customer, placed);
        }
        let fault = match self.random.u32(..300) {
            _ if is_poison => Some(Fault::Poison),
            0 | 1 => Some(Fault::GatewayTimeout),
            2 => Some(Fault::NoTaxRate),
            _ => None,
        };
        self.schedule(Event { fault, ..order.event("PLACED", placed) });
        if fault.is_some() {
            return;
        }
        let charged = placed + self.random.i64(300..2500);
        let method = self.pick(&["card", "card", "wallet", "transfer"]);
        if self.one_in(14) {
            self.schedule(order.payment("DECLINED", method, charged));
            return self.schedule(order.event("CANCELLED", charged + 40));
        }
        let shipped = charged + self.random.i64(20_000..90_000);
        self.schedule(order.payment("CAPTURED", method, charged));
        self.schedule(order.event("PAID", charged + 40));
        self.schedule(order.event("SHIPPED", shipped));
        self.schedule(order.shipment(shipped));
        for &(sku, quantity) in &order.goods {
            self.schedule(order.stock_change(sku, quantity, charged + 200));
        }
        if self.one_in(25) {
            let refunded = shipped + self.random.i64(30_000..120_000);
            self.schedule(order.payment("REFUNDED", method, refunded));
            self.schedule(order.event("REFUNDED", refunded + 40));
        }
    }

    fn new_order(&mut self, is_poison: bool) -> Order {
        let (mut cents, mut items, mut goods) = (0, Vec::new(), Vec::new());
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            let (sku, quantity) = (self.random.u32(1..=60), self.pick(&[1, 1, 1, 2, 2, 4]));
            goods.push((sku, quantity));
            cents += quantity * (sku * sku * 9 + 490);
            let quantity = if is_poison { "\"two\"".into() } else { quantity.to_string() };
            items.push(format!(r#"{{"sku":"SKU-{sku}","qty":{quantity}}}"#));
        }
        let mut details = vec![format!(r#""items":[{}]"#, items.join(","))];
        for (name, choices) in [("coupon", &COUPONS[..]), ("note", &NOTES)] {
            if self.one_in(5) {
                details.push(format!(r#""{name}":"{}""#, self.pick(choices)));
            }
        }
        let id = format!("ORD-{}", self.next_order_number);
        self.next_order_number += 1;
        Order {
            id,
            customer: self.random.usize(..CUSTOMERS),
            trace: self.new_trace(),
            amount: format!("{}.{:02}", cents / 100, cents % 100),
            goods,
            details: details.join(","),
        }
    }

    fn change_an_account(&mut self, time: i64) {
        let customer = self.random.usize(..CUSTOMERS);
        if self.one_in(8) {
            self.save_account(customer, time);
        } else if self.has_account[customer] && self.one_in(50) {
            self.has_account[customer] = false;
            let trace = self.new_trace();
            self.schedule(event(Topic::Customers, time, customer_id(customer), None, &trace));
        }
    }

    fn save_account(&mut self, customer: usize, time: i64) {
        self.has_account[customer] = true;
        let (id, trace) = (customer_id(customer), self.new_trace());
        let value = format!(
            r#"{{"id":"{id}","email":"{id}@example.com","city":"{}","tier":"{}","points":{},"newsletter":{}}}"#,
            city(customer),
            self.pick(&["basic", "basic", "silver", "gold"]),
            self.random.u32(..5000),
            self.random.bool(),
        );
        self.schedule(event(Topic::Customers, time, id, Some(value), &trace));
    }

    fn schedule(&mut self, event: Event) {
        self.agenda.entry(event.time).or_default().push(event);
    }

    fn new_trace(&mut self) -> String {
        format!("{:016x}", self.random.u64(..))
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }
}

impl Order {
    fn event(&self, status: &str, time: i64) -> Event {
        let Self { id, amount, details, .. } = self;
        let (customer, city) = (customer_id(self.customer), city(self.customer));
        let value = format!(
            r#"{{"orderId":"{id}","status":"{status}","amount":{amount},"customer":{{"id":"{customer}","city":"{city}"}},{details}}}"#
        );
        event(Topic::Orders, time, customer, Some(value), &self.trace)
    }

    fn shipment(&self, time: i64) -> Event {
        let Self { id, amount, trace, .. } = self;
        let (customer, city, at) = (customer_id(self.customer), city(self.customer), instant(time));
        let (carrier, tracking) = match self.goods.len() {
            1 => ("POST", "null".into()),
            count => (if count == 2 { "COURIER" } else { "FREIGHT" }, format!("\"TRK-{}\"", &trace[..8])),
        };
        let value = format!(
            r#"{{"orderId":"{id}","carrier":"{carrier}","to":{{"customer":"{customer}","city":"{city}"}},"insured":{amount},"shippedAt":"{at}","tracking":{tracking}}}"#
        );
        event(Topic::Shipments, time, id.clone(), Some(value), trace)
    }

    fn stock_change(&self, sku: u32, quantity: u32, time: i64) -> Event {
        let (id, at) = (&self.id, instant(time));
        let warehouse = ["CENTRAL", "HARBOUR", "AIRPORT"][self.customer % 3];
        let value = format!(
            r#"{{"sku":"SKU-{sku}","change":-{quantity},"warehouse":"{warehouse}","reference":"{id}","at":"{at}"}}"#
        );
        event(Topic::Stock, time, format!("SKU-{sku}"), Some(value), &self.trace)
    }

    fn payment(&self, status: &str, method: &str, time: i64) -> Event {
        let Self { id, amount, .. } = self;
        let value = format!(
            r#"{{"orderId":"{id}","status":"{status}","amount":{amount},"currency":"EUR","method":"{method}"}}"#
        );
        event(Topic::Payments, time, id.clone(), Some(value), &self.trace)
    }
}

fn event(topic: Topic, time: i64, key: String, value: Option<String>, trace: &str) -> Event {
    let mut headers = HeaderList::default();
    headers.push(b"trace-id", Some(trace.as_bytes()));
    Event { topic, time, key, value, headers, fault: None }
}

fn instant(time: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(time).unwrap_or_default()
}

fn customer_id(customer: usize) -> String {
    format!("cust-{}", customer + 1)
}

fn city(customer: usize) -> &'static str {
    CITIES[customer % CITIES.len()]
}

/// Trade comes in waves: short ones that a sparkline shows, on top of a long one.
fn orders_per_second(time: i64) -> f64 {
    let wave = |period_ms: i64| (TAU * (time % period_ms) as f64 / period_ms as f64).sin();
    ORDERS_PER_SECOND * (1.0 + 0.5 * wave(37_000) + 0.35 * wave(290_000))
}
