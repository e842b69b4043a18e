//! A link with latency, on loopback: it holds each message to and from one broker for a while.
//! Bandwidth is not limited and nothing is lost.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

/// Returns the address to use in place of `broker`.
pub fn start(broker: SocketAddr, round_trip: Duration) -> SocketAddr {
    let listener = TcpListener::bind((broker.ip(), 0)).unwrap();
    let relay = listener.local_addr().unwrap();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(broker).unwrap();
            let (requests, replies) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            thread::spawn(move || {
                // TCP's own handshake.
                thread::sleep(round_trip);
                carry(requests, server, round_trip / 2, |_| {});
            });
            thread::spawn(move || {
                carry(replies, client, round_trip / 2, |reply| redirect(reply, broker, relay));
            });
        }
    });
    relay
}

fn carry(from: TcpStream, mut to: TcpStream, delay: Duration, edit: impl Fn(&mut [u8])) {
    let (sent, under_way) = mpsc::channel::<(Instant, Vec<u8>)>();
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        _ = under_way.iter().try_for_each(|(due, message)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&message)
        });
        _ = to.shutdown(Shutdown::Both);
    });
    let mut from = BufReader::new(from);
    while let Ok(mut message) = next_message(&mut from) {
        edit(&mut message);
        _ = sent.send((Instant::now() + delay, message));
    }
}

/// With the length that leads it.
fn next_message(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let mut message = Vec::with_capacity(4 + u32::from_be_bytes(length) as usize);
    message.extend(length);
    from.take(u32::from_be_bytes(length).into()).read_to_end(&mut message)?;
    Ok(message)
}

/// A client goes on to the address that the broker advertises, so that must be the relay's.
fn redirect(reply: &mut [u8], broker: SocketAddr, relay: SocketAddr) {
    let [old, new] = [broker, relay].map(|address| {
        [address.ip().to_string().as_bytes(), &u32::from(address.port()).to_be_bytes()].concat()
    });
    while let Some(at) = memmem::find(reply, &old) {
        reply[at..][..new.len()].copy_from_slice(&new);
    }
}
