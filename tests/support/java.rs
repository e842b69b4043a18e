//! The link to `scripts/java/Reference.java`: one JVM, whose calls from all tests run at once.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, mpsc};

use parking_lot::Mutex;
use serde_json::Value;

use super::kafka_script;

/// Who waits for which reply; `None` once the JVM has exited.
type Waiting = Arc<Mutex<Option<HashMap<u64, mpsc::Sender<Value>>>>>;

struct Java {
    requests: Mutex<ChildStdin>,
    waiting: Waiting,
    next_id: AtomicU64,
}

/// The JVM exits when its input closes, which is when the tests end, however they end.
static JAVA: LazyLock<Java> = LazyLock::new(|| {
    let mut child = kafka_script()
        .args(["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
        // The client logs errors that it then retries. Those that matter come back as replies.
        .args(["-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "Reference"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let requests = Mutex::new(child.stdin.take().unwrap());
    let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
    let callers = waiting.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(child.stdout.take().unwrap()).lines() {
            let reply: Value = serde_json::from_str(&line.unwrap()).unwrap();
            let caller = callers.lock().as_mut().unwrap().remove(&reply["id"].as_u64().unwrap());
            caller.unwrap().send(reply).unwrap();
        }
        *callers.lock() = None;
        child.wait().unwrap();
    });
    Java { requests, waiting, next_id: AtomicU64::new(0) }
});

/// Makes one call, and panics with Java's exception if it fails.
#[track_caller]
pub fn call(mut request: Value) -> Value {
    const EXITED: &str = "the Java reference exited; its error is above";
    let id = JAVA.next_id.fetch_add(1, Ordering::Relaxed);
    request["id"] = id.into();
    let (sender, receiver) = mpsc::channel();
    JAVA.waiting.lock().as_mut().expect(EXITED).insert(id, sender);
    JAVA.requests.lock().write_all(format!("{request}\n").as_bytes()).expect(EXITED);
    let mut reply = receiver.recv().expect(EXITED);
    assert!(reply["error"].is_null(), "Java's {} failed: {}", request["call"], reply["error"]);
    reply["result"].take()
}
