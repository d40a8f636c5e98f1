//! Filters as the values of keys: how the server stores, saves, copies and frees them.
//!
//! The server holds each value as a `Box<Value>`. In an RDB file, a value is its pieces, each as
//! one string, and then an empty string.

use std::ffi::{CStr, c_int, c_longlong, c_void};
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{ptr, slice};

use super::api::{Context, DataType, Digest, Io, Key, Text, TypeMethods, api};
use crate::clock;
use crate::error::{Error, Result};
use crate::value::{Format, Value};

/// RedisBloom saves its types, which have the same names, in another way. It counts its encodings up
/// from 0, so this one is far from them.
const ENCODING: c_int = 512;
/// Bloomwire filters have the next. Those that were saved with the first have no unit in their clock.
const FILE_ENCODING: c_int = ENCODING + 1;
const EMPTY_KEY: c_int = 0;

/// The server's handles for the types, by `Format`.
static TYPES: [AtomicPtr<DataType>; Format::ALL.len()] =
    [const { AtomicPtr::new(ptr::null_mut()) }; _];

/// Gives `None` if a type's name is taken.
///
/// # Safety
/// `context` is that of the load under way.
pub unsafe fn register(context: *mut Context) -> Option<()> {
    // SAFETY: the caller's promise.
    unsafe {
        register_one::<{ Format::Chain as usize }>(context, c"MBbloom--")?;
        register_one::<{ Format::Cf as usize }>(context, c"MBbloomCF")?;
        register_one::<{ Format::File as usize }>(context, c"bloomwire")
    }
}

/// # Safety
/// As for `register`.
unsafe fn register_one<const FORMAT: usize>(context: *mut Context, name: &CStr) -> Option<()> {
    let methods = TypeMethods {
        version: 3,
        rdb_load: rdb_load::<FORMAT>,
        rdb_save,
        aof_rewrite,
        mem_usage,
        digest,
        free,
        aux_load_and_save: [ptr::null(); _],
        aux_save_triggers: 0,
        free_effort_and_unlink: [ptr::null(); _],
        copy,
        defrag: ptr::null(),
    };
    let encoding = encoding_of(Format::ALL[FORMAT]);
    // SAFETY: the context is live, and the server copies the name and the methods.
    let handle = unsafe { (api().create_data_type)(context, name.as_ptr(), encoding, &methods) };
    TYPES[FORMAT].store(handle, Relaxed);
    (!handle.is_null()).then_some(())
}

fn encoding_of(format: Format) -> c_int {
    match format {
        Format::File => FILE_ENCODING,
        Format::Chain | Format::Cf => ENCODING,
    }
}

/// The filter that a key holds.
///
/// # Safety
/// `key` is open, or null.
pub unsafe fn get(key: *mut Key) -> Result<*mut Value> {
    // SAFETY: the caller's promise; these functions take a null key for a missing one.
    unsafe {
        let handle = (api().get_type)(key);
        if TYPES.iter().any(|ours| ours.load(Relaxed) == handle) {
            Ok((api().get_value)(key).cast())
        } else if (api().key_type)(key) == EMPTY_KEY {
            Err(Error::NotFound)
        } else {
            Err(Error::WrongType)
        }
    }
}

/// Gives a key a new value, and frees its old one.
///
/// # Safety
/// `key` is open for writing, and its old value is not borrowed.
pub unsafe fn set(key: *mut Key, value: Value) {
    let handle = TYPES[value.format() as usize].load(Relaxed);
    // SAFETY: the caller's promise.
    unsafe { (api().set_value)(key, handle, hand_over(value)) };
}

fn hand_over(value: Value) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// A string that the server read and allocated for us.
struct Loaded(*mut u8, usize);

impl AsRef<[u8]> for Loaded {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the server gave this pointer, not null, with this length.
        unsafe { slice::from_raw_parts(self.0, self.1) }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: the string is ours to free.
        unsafe { (api().free)(self.0) }
    }
}

/// # Safety
/// `io` is live.
unsafe fn read_value(io: *mut Io, encoding: c_int, format: Format) -> Result<Value> {
    if !(ENCODING..=encoding_of(format)).contains(&encoding) {
        return Err(Error::Text(
            "it was saved by RedisBloom or a later Bloomwire; move it with BF.SCANDUMP or CF.SCANDUMP",
        ));
    }
    let mut strings = Vec::new();
    loop {
        let mut length = 0;
        // SAFETY: the caller's promise. The result is null if the data ends or is damaged.
        let start = unsafe { (api().load_bytes)(io, &mut length) };
        if start.is_null() {
            return Err(Error::Text("it is cut short"));
        }
        let string = Loaded(start, length);
        if length == 0 {
            let mut value = Value::from_pieces(format, strings)?;
            if let (Value::File(filter), ENCODING) = (&mut value, encoding) {
                clock::upgrade(filter)?;
            }
            return Ok(value);
        }
        strings.push(string);
    }
}

// The server calls what follows with live pointers, and with values that `hand_over` made and that
// nothing changes meanwhile.

/// `RESTORE` comes here too, so the data is a client's and may be anything.
unsafe extern "C" fn rdb_load<const FORMAT: usize>(io: *mut Io, encoding: c_int) -> *mut c_void {
    // SAFETY: `io` is live.
    let result = catch_unwind(|| unsafe { read_value(io, encoding, Format::ALL[FORMAT]) });
    let cause = match result {
        Ok(Ok(value)) => return hand_over(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "internal error".into(),
    };
    let (level, format) = (c"warning", c"cannot load a filter: %.*s");
    let length = cause.len() as c_int;
    // SAFETY: `io` is live, and the format takes a length and that many bytes.
    unsafe { (api().log_io_error)(io, level.as_ptr(), format.as_ptr(), length, cause.as_ptr()) };
    ptr::null_mut()
}

unsafe extern "C" fn rdb_save(io: *mut Io, value: *mut c_void) {
    // SAFETY: `io` and `value` are live.
    unsafe {
        let save = |piece: &[u8]| (api().save_bytes)(io, piece.as_ptr(), piece.len());
        (*value.cast::<Value>()).for_each_piece(save);
        save(b"");
    }
}

unsafe extern "C" fn aof_rewrite(io: *mut Io, key: *mut Text, value: *mut c_void) {
    // SAFETY: `value` is live.
    let value = unsafe { &*value.cast::<Value>() };
    let name = match value.format() {
        Format::Cf => c"CF.LOADCHUNK",
        Format::Chain | Format::File => c"BF.LOADCHUNK",
    };
    let mut iterator = 0;
    // This runs in a child process. If that ends for want of memory, the old file stays in use.
    while let Some((next, data)) = value.chunk(iterator).expect("memory for a chunk") {
        iterator = next;
        if value.lacks_unit() {
            let [name, format, word, unit] =
                [c"BLOOMWIRE.LOAD", c"sccb", c"UNIT", c"own"].map(CStr::as_ptr);
            // SAFETY: `io` is live, and the format takes a string, two C strings, bytes and their length.
            return unsafe {
                (api().emit_aof)(io, name, format, key, word, unit, data.as_ptr(), data.len())
            };
        }
        let (name, format) = (name.as_ptr(), c"slb".as_ptr());
        // SAFETY: `io` is live, and the format takes a string, a long long, bytes and their length.
        unsafe {
            (api().emit_aof)(
                io,
                name,
                format,
                key,
                next as c_longlong,
                data.as_ptr(),
                data.len(),
            );
        }
    }
}

unsafe extern "C" fn mem_usage(value: *const c_void) -> usize {
    // SAFETY: `value` is live.
    let value = unsafe { &*value.cast::<Value>() };
    size_of::<Value>() + value.size() as usize
}

unsafe extern "C" fn digest(digest: *mut Digest, value: *mut c_void) {
    // SAFETY: `digest` and `value` are live.
    unsafe {
        let add = |piece: &[u8]| (api().digest_bytes)(digest, piece.as_ptr(), piece.len());
        (*value.cast::<Value>()).for_each_piece(add);
        (api().digest_end)(digest);
    }
}

unsafe extern "C" fn copy(_from: *mut Text, _to: *mut Text, value: *const c_void) -> *mut c_void {
    // SAFETY: `value` is live.
    let value = unsafe { &*value.cast::<Value>() };
    value.try_clone().map_or(ptr::null_mut(), hand_over)
}

unsafe extern "C" fn free(value: *mut c_void) {
    // SAFETY: the server frees a value once, when it no longer uses it.
    drop(unsafe { Box::from_raw(value.cast::<Value>()) });
}
