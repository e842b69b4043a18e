//! Kafka's wire protocol by hand, for what no client would send.

use std::io::{Read, Write};
use std::net::TcpStream;

pub fn string(text: &[u8]) -> Vec<u8> {
    [&(text.len() as i16).to_be_bytes(), text].concat()
}

pub fn int(number: i32) -> Vec<u8> {
    number.to_be_bytes().into()
}

/// Makes a call, and returns its answer from the correlation id on.
pub fn exchange(broker: &mut TcpStream, api: u8, version: u8, fields: &[Vec<u8>]) -> Vec<u8> {
    let request = [vec![0, api, 0, version], int(1), string(b"odd"), fields.concat()].concat();
    broker.write_all(&[int(request.len() as i32), request].concat()).unwrap();
    let mut length = [0; 4];
    broker.read_exact(&mut length).unwrap();
    let mut answer = vec![0; u32::from_be_bytes(length) as usize];
    broker.read_exact(&mut answer).unwrap();
    answer
}
