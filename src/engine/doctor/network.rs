//! Name lookup and TCP. Nothing is sent on these connections.

use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::{Exam, Stage, Step, Verdict};
use crate::engine::Cancel;

/// A check can need a client, which has a thread for each broker.
const AT_ONCE: usize = 8;

type Outcome<T> = Result<T, (Stage, String)>;

impl Exam<'_> {
    /// Whether any of the given brokers accepts a connection. One is enough to start from.
    pub(super) fn bootstrap(&mut self) -> bool {
        let (route, patience) = (self.route.clone(), self.patience());
        let addresses: Vec<_> = self.connection.brokers.split(',').collect();
        let visit = |address: &&str| {
            let mut steps = Vec::new();
            let reached = look_up(address, patience).and_then(|sockets| {
                let found: Vec<_> = sockets.iter().map(|socket| socket.ip().to_string()).collect();
                let host = address.rsplit_once(':').map_or(*address, |(host, _)| host);
                let is_numeric = address.parse::<SocketAddr>().is_ok();
                let finding = if is_numeric {
                    format!("{host} needs none")
                } else {
                    format!("{host} is {}", found.join(", "))
                };
                steps.push(Step::new(Stage::Lookup, Verdict::Passed, finding));
                connect(&sockets, patience)
            });
            steps.push(match reached {
                Ok(socket) => Step::new(Stage::Tcp, Verdict::Passed, format!("connected to {socket}")),
                Err((stage, why)) => route.unreachable(stage, address, None, &why).into(),
            });
            steps
        };
        let mut is_reachable = false;
        each(&addresses, self.cancel, visit, |steps| {
            is_reachable |= steps.iter().all(|step| step.verdict == Verdict::Passed);
            steps.into_iter().for_each(&mut self.report);
        });
        is_reachable
    }
}

/// Checks several items at once, and hands over the results in order.
pub(super) fn each<I: Sync, T: Send>(
    items: &[I],
    cancel: &Cancel,
    check: impl Fn(&I) -> T + Sync,
    mut take: impl FnMut(T),
) {
    for items in items.chunks(AT_ONCE).take_while(|_| !cancel.is_cancelled()) {
        thread::scope(|scope| {
            let checks: Vec<_> = items.iter().map(|item| scope.spawn(|| check(item))).collect();
            for check in checks {
                take(check.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        });
    }
}

pub(super) fn look_up(address: &str, patience: Duration) -> Outcome<Vec<SocketAddr>> {
    let (address, (reply, replies)) = (address.to_owned(), mpsc::channel());
    // The system's resolver takes no time-out.
    thread::spawn(move || reply.send(address.to_socket_addrs().map(Iterator::collect)));
    let answer = replies.recv_timeout(patience).unwrap_or_else(|_| Err(std::io::ErrorKind::TimedOut.into()));
    answer.map_err(|error| (Stage::Lookup, reason(&error)))
}

/// A name can stand for an IPv6 and an IPv4 address, of which a broker listens on one.
pub(super) fn connect(sockets: &[SocketAddr], patience: Duration) -> Outcome<SocketAddr> {
    let mut why = "the name has no address".to_owned();
    for socket in sockets {
        match TcpStream::connect_timeout(socket, patience / sockets.len() as u32) {
            Ok(_) => return Ok(*socket),
            Err(error) => why = reason(&error),
        }
    }
    Err((Stage::Tcp, why))
}

/// The system's own words, which are also those that a client reports.
fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    let text = text.split_once(" (os error").map_or(&*text, |(words, _)| words);
    text.rsplit_once(": ").map_or(text, |(_, words)| words).to_owned()
}
