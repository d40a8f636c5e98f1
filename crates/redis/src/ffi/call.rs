//! Runs one command for the server: its arguments and key in, its change and reply out.

use std::ffi::{CStr, CString, c_int, c_long};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use smallvec::SmallVec;

use super::api::{self, Context, Handler, Key, Text, api, bytes_of};
use super::data_type;
use crate::commands::{COMMANDS, Change, Command, Run, Update};
use crate::error::{Error, Result};
use crate::memory::{Budget, Usage};
use crate::reply::Reply;

const OPEN_READ: c_int = 1;
const OPEN_WRITE: c_int = 1 << 1;

const FROM_PRIMARY: c_int = 1 << 12;
const LOADING: c_int = 1 << 13;
const RESP3: c_int = 1 << 22;
/// In Valkey alone.
const FROM_SLOT_IMPORT: c_int = 1 << 25;

/// The server passes a handler nothing to tell commands apart by, so each has its own.
pub const HANDLERS: [Handler; COMMANDS.len()] = {
    macro_rules! handlers {
        ($($index:literal)*) => { [$(handle::<$index>),*] };
    }
    handlers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
};

/// # Safety
/// Only the server calls this, with a live context and `count` strings.
unsafe extern "C" fn handle<const INDEX: usize>(
    context: *mut Context,
    words: *const *mut Text,
    count: c_int,
) -> c_int {
    // SAFETY: the server's promise.
    let words = unsafe { slice::from_raw_parts(words, count as usize) };
    let call = Call { context, words };
    if catch_unwind(AssertUnwindSafe(|| call.run(&COMMANDS[INDEX]))).is_err() {
        call.send(&Reply::Error(Error::Text(
            "ERR internal error in Bloomwire",
        )));
    }
    api::OK
}

/// A command under way, on the server's main thread. Its context and words outlive it.
struct Call<'a> {
    context: *mut Context,
    /// The command's name, its key, and its arguments.
    words: &'a [*mut Text],
}

/// A key, open until this is dropped. It is null if a missing key was opened for reading.
struct OpenKey(*mut Key);

impl Drop for OpenKey {
    fn drop(&mut self) {
        // SAFETY: the key is open, or null, which the server ignores.
        unsafe { (api().close_key)(self.0) }
    }
}

impl Call<'_> {
    fn run(&self, command: &Command) {
        if let Err(error) = command.check_arity(self.words.len()) {
            return self.send(&Reply::Error(error));
        }
        // SAFETY: a word's bytes last as long as the call.
        let bytes = |&word: &*mut Text| unsafe { bytes_of(word) };
        let arguments: SmallVec<[&[u8]; 8]> = self.words[2..].iter().map(bytes).collect();
        match command.run {
            Run::Read(read) => {
                let key = self.open(OPEN_READ);
                // SAFETY: the key stays open, and unchanged, until the reply is sent.
                let value = unsafe { data_type::get(key.0).map(|value| &*value) };
                self.answer(read(command.admit(value), &arguments));
            }
            Run::Write(write) => {
                let key = self.open(OPEN_READ | OPEN_WRITE);
                // SAFETY: the key stays open, and nothing else uses its value during the command.
                let value = unsafe { data_type::get(key.0).map(|value| &mut *value) };
                let replayed = self.is_replayed();
                let usage = || (!replayed).then(|| self.usage());
                let mut update = Update::new(command.admit(value), Budget(&usage), replayed);
                let reply = write(&mut update, &arguments);
                if let Some(mut change) = update.finish() {
                    if let Some(value) = change.new_value.take() {
                        // SAFETY: the key is open for writing, and `finish` ended the borrow.
                        unsafe { data_type::set(key.0, value) };
                    }
                    self.announce(command.name, &change);
                }
                self.answer(reply);
            }
        }
    }

    fn open(&self, mode: c_int) -> OpenKey {
        // SAFETY: the context and the word are live.
        OpenKey(unsafe { (api().open_key)(self.context, self.words[1], mode) })
    }

    fn has_flag(&self, flags: c_int) -> bool {
        // SAFETY: the context is live.
        unsafe { (api().context_flags)(self.context) & flags != 0 }
    }

    fn is_replayed(&self) -> bool {
        let import = if api().is_valkey { FROM_SLOT_IMPORT } else { 0 };
        self.has_flag(FROM_PRIMARY | LOADING | import)
    }

    fn usage(&self) -> Usage {
        // SAFETY: the context is live, and the fields are read before `info` is freed.
        unsafe {
            let info = (api().get_info)(self.context, c"memory".as_ptr());
            let number = |name: &CStr| (api().info_number)(info, name.as_ptr(), ptr::null_mut());
            let policy = (api().info_text)(info, c"maxmemory_policy".as_ptr());
            let usage = Usage {
                used: number(c"used_memory"),
                maxmemory: number(c"maxmemory"),
                evicts: !policy.is_null() && CStr::from_ptr(policy) != c"noeviction",
                system: number(c"total_system_memory"),
            };
            (api().free_info)(self.context, info);
            usage
        }
    }

    /// Tells watchers of the key that it changed, and passes the change on to replicas and the
    /// append-only file.
    fn announce(&self, name: &CStr, change: &Change) {
        let (api, context, key) = (api(), self.context, self.words[1]);
        // SAFETY: the context and words are live, and the server copies or retains what it passes
        // on. The format `v` takes an array and its length.
        unsafe {
            let pass_on = |name: &CStr, words: &[*mut Text]| {
                let (name, format) = (name.as_ptr(), c"sv".as_ptr());
                (api.replicate)(context, name, format, key, words.as_ptr(), words.len());
            };
            (api.signal_modified_key)(context, key);
            for (name, words) in &change.effects {
                let copy = |word: &Vec<u8>| (api.create_string)(context, word.as_ptr(), word.len());
                let words = Vec::from_iter(words.iter().map(copy));
                pass_on(name, &words);
                for word in words {
                    (api.free_string)(context, word);
                }
            }
            match (change.repeat, change.unused_arguments) {
                (false, _) => {}
                (true, 0) => _ = (api.replicate_verbatim)(context),
                (true, unused) => pass_on(name, &self.words[2..self.words.len() - unused]),
            }
        }
    }

    fn answer(&self, reply: Result<Reply>) {
        self.send(&reply.unwrap_or_else(Reply::Error));
    }

    fn send(&self, reply: &Reply) {
        let (api, context) = (api(), self.context);
        // SAFETY: the context is live, the server copies what it is given, and each array or map
        // is followed by as many elements as it announces.
        unsafe {
            match reply {
                Reply::Status(text) => _ = (api.reply_status)(context, text.as_ptr()),
                Reply::Error(error) => {
                    let text = CString::new(error.to_string()).unwrap_or_else(|_| c"ERR".into());
                    (api.reply_error)(context, text.as_ptr());
                }
                Reply::Null => _ = (api.reply_null)(context),
                Reply::Flag(flag) => _ = (api.reply_bool)(context, (*flag).into()),
                Reply::NoRoom if self.has_flag(RESP3) => self.send(&Reply::Flag(false)),
                Reply::NoRoom => self.send(&Reply::Integer(-1)),
                Reply::Integer(number) => _ = (api.reply_integer)(context, *number),
                Reply::Fraction(number) => _ = (api.reply_double)(context, *number),
                Reply::Bytes(bytes) => _ = (api.reply_bytes)(context, bytes.as_ptr(), bytes.len()),
                Reply::Array(elements) => {
                    (api.reply_array)(context, elements.len() as c_long);
                    elements.iter().for_each(|element| self.send(element));
                }
                Reply::Map(fields) => {
                    (api.reply_map)(context, fields.len() as c_long);
                    for (name, value) in fields {
                        self.send(&Reply::Status(name));
                        self.send(value);
                    }
                }
                Reply::Field(name, value) => {
                    if self.has_flag(RESP3) {
                        (api.reply_map)(context, 1);
                        self.send(&Reply::Status(name));
                    } else {
                        (api.reply_array)(context, 1);
                    }
                    self.send(value);
                }
            }
        }
    }
}
