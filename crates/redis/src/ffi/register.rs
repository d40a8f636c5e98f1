//! Tells the server about the commands.

use std::ffi::{c_char, c_int};
use std::ptr;

use super::api::{
    self, Command, CommandInfo, Context, InfoVersion, KeySearch, KeySpec, Lookup, api,
};
use super::call::HANDLERS;
use crate::commands::{COMMANDS, Run};

const KEY_READ_ONLY: u64 = 1;
const KEY_READ_WRITE: u64 = 1 << 1;
const KEY_ACCESS: u64 = 1 << 4;
const KEY_UPDATE: u64 = 1 << 5;
const SEARCH_BY_INDEX: c_int = 2;

/// Gives `None` if a command's name is taken.
///
/// # Safety
/// `context` is that of the load under way, and `lookup` is the server's.
pub unsafe fn commands(context: *mut Context, lookup: Lookup) -> Option<()> {
    type AddCategory = unsafe extern "C" fn(*mut Context, *const c_char) -> c_int;
    type SetCategories = unsafe extern "C" fn(*mut Command, *const c_char) -> c_int;
    // SAFETY: these are the functions' signatures. They came with Redis 7.4 and 7.2.
    let (has_bloom, set_categories) = unsafe {
        (
            api::find::<AddCategory>(lookup, c"RedisModule_AddACLCategory")
                .is_some_and(|add| add(context, c"bloom".as_ptr()) == api::OK),
            api::find::<SetCategories>(lookup, c"RedisModule_SetCommandACLCategories"),
        )
    };

    for (command, handler) in COMMANDS.iter().zip(HANDLERS) {
        let (flags, key_flags, categories) = match command.run {
            Run::Read(_) => (
                c"readonly",
                KEY_READ_ONLY | KEY_ACCESS,
                [c"read", c"read bloom"],
            ),
            Run::Write(_) => (
                c"write deny-oom",
                KEY_READ_WRITE | KEY_UPDATE,
                [c"write", c"write bloom"],
            ),
        };
        let key = KeySpec {
            flags: key_flags,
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
                set(created, categories[usize::from(has_bloom)].as_ptr());
            }
        }
    }
    Some(())
}
