//! librdkafka's objects, strings and arrays as Rust values.

use std::ffi::{CStr, CString, c_char};

use rdkafka::bindings as rd;
use rdkafka::error::RDKafkaErrorCode as Code;

use crate::kafka::{Failure, FailureKind};
use crate::record::Partition;

/// An object that is destroyed when this is dropped.
pub struct Owned<T> {
    pointer: *mut T,
    destroy: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    /// # Safety
    /// `pointer` is a live object that nothing else frees, and `destroy` is its destructor.
    pub unsafe fn new(pointer: *mut T, destroy: unsafe extern "C" fn(*mut T)) -> Self {
        Self { pointer, destroy }
    }

    pub fn get(&self) -> *mut T {
        self.pointer
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: as promised to `new`.
        unsafe { (self.destroy)(self.pointer) }
    }
}

// SAFETY: librdkafka's objects are not tied to the thread that made them.
unsafe impl<T> Send for Owned<T> {}

pub fn c_string(text: &str) -> Result<CString, Failure> {
    CString::new(text)
        .map_err(|_| Failure::new(FailureKind::Invalid, "a name cannot contain a NUL character"))
}

/// # Safety
/// `pointer` is null, which gives an empty string, or a C string.
pub unsafe fn string(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: as promised by the caller.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}

/// The array of an accessor that returns its start and writes its length.
///
/// # Safety
/// The array must outlive `'a`.
pub unsafe fn array<'a, T>(accessor: impl FnOnce(*mut usize) -> *mut T) -> &'a [T] {
    let mut length = 0;
    let start = accessor(&raw mut length);
    // SAFETY: as promised by the caller; an empty array may be null.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

/// # Safety
/// `detail` is null or a C string.
pub unsafe fn check_code(code: rd::rd_kafka_resp_err_t, detail: *const c_char) -> Result<(), Failure> {
    match Code::from(code) {
        Code::NoError => Ok(()),
        // SAFETY: as promised by the caller.
        code => Err(Failure::from_code(code, &unsafe { string(detail) })),
    }
}

/// # Safety
/// `error` is null, which means success, or a live error. It is not freed.
pub unsafe fn check_error(error: *const rd::rd_kafka_error_t) -> Result<(), Failure> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: as promised by the caller.
    unsafe { check_code(rd::rd_kafka_error_code(error), rd::rd_kafka_error_string(error)) }
}

/// A list of partitions, each with an offset.
pub fn partition_list<'a>(
    offsets: impl IntoIterator<Item = (&'a Partition, i64)>,
) -> Result<Owned<rd::rd_kafka_topic_partition_list_t>, Failure> {
    // SAFETY: the list is new, and copies the names that it is given.
    unsafe {
        let list =
            Owned::new(rd::rd_kafka_topic_partition_list_new(0), rd::rd_kafka_topic_partition_list_destroy);
        for (partition, offset) in offsets {
            let topic = c_string(&partition.topic)?;
            (*rd::rd_kafka_topic_partition_list_add(list.get(), topic.as_ptr(), partition.id)).offset =
                offset;
        }
        Ok(list)
    }
}

/// An element of a list: its partition, and its offset or its error.
///
/// # Safety
/// `element` is live.
pub unsafe fn partition_offset(
    element: *const rd::rd_kafka_topic_partition_t,
) -> (Partition, Result<i64, Failure>) {
    // SAFETY: as promised by the caller.
    unsafe {
        let element = &*element;
        let offset = check_code(element.err, std::ptr::null()).map(|()| element.offset);
        (Partition::new(string(element.topic), element.partition), offset)
    }
}

/// # Safety
/// `list` is null, which is empty, or live.
pub unsafe fn partition_offsets(
    list: *const rd::rd_kafka_topic_partition_list_t,
) -> Vec<(Partition, Result<i64, Failure>)> {
    // SAFETY: as promised by the caller; `cnt` counts the elements.
    unsafe {
        let Some(list) = list.as_ref() else { return Vec::new() };
        (0..list.cnt as usize).map(|index| partition_offset(list.elems.add(index))).collect()
    }
}
