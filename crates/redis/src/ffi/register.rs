//! Tells the server about the commands.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;

use super::api::{
    self, Command, CommandInfo, Context, InfoVersion, KeySearch, KeySpec, Lookup, api,
};
use super::call::HANDLERS;
use crate::commands::{COMMANDS, Run};
use crate::value::Format;

/// The flag `RO`.
const KEY_READ: u64 = 1;
/// The flag `ACCESS`: the user must be allowed to read the key.
const KEY_ACCESS: u64 = 1 << 4;
/// The flags `RW` and `UPDATE`.
const KEY_WRITE: u64 = 1 << 1 | 1 << 5;
const SEARCH_BY_INDEX: c_int = 2;

/// Gives `None` if a command's name is taken.
///
/// # Safety
/// `context` is that of the load under way, and `lookup` is the server's.
pub unsafe fn commands(context: *mut Context, lookup: Lookup) -> Option<()> {
    type AddCategory = unsafe extern "C" fn(*mut Context, *const c_char) -> c_int;
    type SetCategories = unsafe extern "C" fn(*mut Command, *const c_char) -> c_int;
    // SAFETY: these are the functions' signatures. They came with Redis 7.4 and 7.2.
    let (add_category, set_categories) = unsafe {
        (
            api::find::<AddCategory>(lookup, c"RedisModule_AddACLCategory"),
            api::find::<SetCategories>(lookup, c"RedisModule_SetCommandACLCategories"),
        )
    };
    let [bloom, cuckoo] = [c"bloom", c"cuckoo"].map(|name| {
        // SAFETY: the context is live, and the server copies the name.
        let added =
            add_category.is_some_and(|add| unsafe { add(context, name.as_ptr()) } == api::OK);
        added.then_some(name)
    });

    for (command, handler) in COMMANDS.iter().zip(HANDLERS) {
        let (flags, key_flags, access) = match command.run {
            Run::Read(_) if command.is_fast() => (c"readonly fast", KEY_READ, c"read"),
            Run::Read(_) => (c"readonly", KEY_READ, c"read"),
            // Removing takes no memory, so a full server allows it.
            Run::Write(_) if command.removes() => (c"write", KEY_WRITE, c"write"),
            Run::Write(_) => (c"write deny-oom", KEY_WRITE, c"write"),
        };
        let family = if command.family() == Format::Cf {
            cuckoo
        } else {
            bloom
        };
        let words = [
            Some(access),
            command.is_in_fast_category().then_some(c"fast"),
            family,
        ];
        let words = Vec::from_iter(words.into_iter().flatten().map(CStr::to_bytes));
        let categories = CString::new(words.join(&b' ')).ok()?;
        let key = KeySpec {
            flags: key_flags | if command.exports() { KEY_ACCESS } else { 0 },
            search_type: SEARCH_BY_INDEX,
            search: KeySearch {
                index: 1,
                ..KeySearch::default()
            },
            ..KeySpec::default()
        };
        let key_specs = [key, KeySpec::default()];
        let version = InfoVersion {
            version: 1,
            history_entry_size: 0,
            key_spec_size: size_of::<KeySpec>(),
            arg_size: 0,
        };
        let info = CommandInfo {
            version: &version,
            summary: command.summary.as_ptr(),
            complexity_since_history_tips: [ptr::null(); _],
            arity: command.arity(),
            key_specs: key_specs.as_ptr(),
            args: ptr::null(),
        };
        let name = command.name.as_ptr();
        // SAFETY: the context is live, and the server copies all that the pointers lead to.
        unsafe {
            if (api().create_command)(context, name, handler, flags.as_ptr(), 1, 1, 1) != api::OK {
                return None;
            }
            let created = (api().get_command)(context, name);
            (api().set_command_info)(created, &info);
            if let Some(set) = set_categories {
                set(created, categories.as_ptr());
            }
        }
    }
    Some(())
}
