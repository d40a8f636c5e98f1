//! The part of the server's module API that is used here, as of Redis 7.0.

use std::ffi::{CStr, c_char, c_int, c_long, c_longlong, c_uint, c_ulonglong, c_void};
use std::sync::OnceLock;
use std::{ptr, slice};

pub const OK: c_int = 0;
pub const ERR: c_int = 1;

macro_rules! opaque {
    ($($name:ident),*) => {$(
        #[repr(C)]
        pub struct $name([u8; 0]);
    )*};
}
opaque!(Context, Command, DataType, Digest, Info, Io, Key, Text);

pub type Handler = unsafe extern "C" fn(*mut Context, *const *mut Text, c_int) -> c_int;

type GetSetting<T> = unsafe extern "C" fn(*const c_char, *const c_void) -> T;
type SetSetting<T> = unsafe extern "C" fn(*const c_char, T, *const c_void, *mut *mut Text) -> c_int;

/// `RedisModuleTypeMethods`, version 3.
#[repr(C)]
pub struct TypeMethods {
    pub version: u64,
    pub rdb_load: unsafe extern "C" fn(*mut Io, c_int) -> *mut c_void,
    pub rdb_save: unsafe extern "C" fn(*mut Io, *mut c_void),
    pub aof_rewrite: unsafe extern "C" fn(*mut Io, *mut Text, *mut c_void),
    pub mem_usage: unsafe extern "C" fn(*const c_void) -> usize,
    pub digest: unsafe extern "C" fn(*mut Digest, *mut c_void),
    pub free: unsafe extern "C" fn(*mut c_void),
    pub aux_load_and_save: [*const c_void; 2],
    pub aux_save_triggers: c_int,
    pub free_effort_and_unlink: [*const c_void; 2],
    pub copy: unsafe extern "C" fn(*mut Text, *mut Text, *const c_void) -> *mut c_void,
    pub defrag: *const c_void,
}

/// `RedisModuleCommandInfo`.
#[repr(C)]
pub struct CommandInfo {
    pub version: *const InfoVersion,
    pub summary: *const c_char,
    pub complexity_since_history_tips: [*const c_void; 4],
    pub arity: c_int,
    /// Ends with a zeroed entry.
    pub key_specs: *const KeySpec,
    pub args: *const c_void,
}

/// `RedisModuleCommandInfoVersion`: the server steps through arrays by these sizes.
#[repr(C)]
pub struct InfoVersion {
    pub version: c_int,
    pub history_entry_size: usize,
    pub key_spec_size: usize,
    pub arg_size: usize,
}

/// `RedisModuleCommandKeySpec`.
#[repr(C)]
#[derive(Default)]
pub struct KeySpec {
    pub notes: usize,
    pub flags: u64,
    pub search_type: c_int,
    pub search: KeySearch,
    pub find_type: c_int,
    pub find: [c_int; 3],
}

/// The union `bs` of a key specification, used as an index. Its other form holds a pointer.
#[repr(C)]
#[derive(Default)]
pub struct KeySearch {
    pub alignment: [usize; 0],
    pub index: c_int,
    pub rest: [u8; 2 * size_of::<usize>() - size_of::<c_int>()],
}

/// The server's function that finds the others by name.
pub type Lookup = unsafe extern "C" fn(*const c_char, *mut *mut c_void) -> c_int;

/// # Safety
/// `lookup` is the server's, and `F` is the function pointer type of the function `name`.
pub unsafe fn find<F>(lookup: Lookup, name: &CStr) -> Option<F> {
    let mut address = ptr::null_mut();
    // SAFETY: `lookup` writes one pointer, and the caller vouches that it is an `F`.
    unsafe {
        (lookup(name.as_ptr(), &mut address) == OK).then(|| std::mem::transmute_copy(&address))
    }
}

macro_rules! api {
    ($($field:ident = $name:literal: fn $arguments:tt $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $field: unsafe extern "C" fn $arguments $(-> $result)?,)*
            /// Older servers lack it.
            pub try_calloc: Option<unsafe extern "C" fn(usize, usize) -> *mut u8>,
            /// Since they parted, Valkey and Redis have given the same flags different meanings.
            pub is_valkey: bool,
        }

        impl Api {
            /// # Safety
            /// `lookup` is the server's.
            unsafe fn find(lookup: Lookup) -> Option<Self> {
                // SAFETY: each signature in the list is the one in the server's `redismodule.h`.
                Some(unsafe {
                    Self {
                        $($field: find(lookup, $name)?,)*
                        try_calloc: find(lookup, c"RedisModule_TryCalloc"),
                        is_valkey: find::<*const c_void>(lookup, c"ValkeyModule_Free").is_some(),
                    }
                })
            }
        }
    };
}

api! {
    try_alloc = c"RedisModule_TryAlloc": fn(usize) -> *mut u8;
    free = c"RedisModule_Free": fn(*mut u8);

    is_module_name_busy = c"RedisModule_IsModuleNameBusy": fn(*const c_char) -> c_int;
    set_module_attribs = c"RedisModule_SetModuleAttribs": fn(*mut Context, *const c_char, c_int, c_int);
    set_module_options = c"RedisModule_SetModuleOptions": fn(*mut Context, c_int);
    create_command = c"RedisModule_CreateCommand": fn(*mut Context, *const c_char, Handler, *const c_char, c_int, c_int, c_int) -> c_int;
    get_command = c"RedisModule_GetCommand": fn(*mut Context, *const c_char) -> *mut Command;
    set_command_info = c"RedisModule_SetCommandInfo": fn(*mut Command, *const CommandInfo) -> c_int;
    create_data_type = c"RedisModule_CreateDataType": fn(*mut Context, *const c_char, c_int, *const TypeMethods) -> *mut DataType;
    server_version = c"RedisModule_GetServerVersion": fn() -> c_int;

    register_number = c"RedisModule_RegisterNumericConfig": fn(*mut Context, *const c_char, c_longlong, c_uint, c_longlong, c_longlong, GetSetting<c_longlong>, SetSetting<c_longlong>, *const c_void, *const c_void) -> c_int;
    register_text = c"RedisModule_RegisterStringConfig": fn(*mut Context, *const c_char, *const c_char, c_uint, GetSetting<*mut Text>, SetSetting<*mut Text>, *const c_void, *const c_void) -> c_int;
    load_configs = c"RedisModule_LoadConfigs": fn(*mut Context) -> c_int;

    create_string = c"RedisModule_CreateString": fn(*mut Context, *const u8, usize) -> *mut Text;
    free_string = c"RedisModule_FreeString": fn(*mut Context, *mut Text);
    string_ptr_len = c"RedisModule_StringPtrLen": fn(*const Text, *mut usize) -> *const u8;
    context_flags = c"RedisModule_GetContextFlags": fn(*mut Context) -> c_int;
    replicate = c"RedisModule_Replicate": fn(*mut Context, *const c_char, *const c_char, ...) -> c_int;
    replicate_verbatim = c"RedisModule_ReplicateVerbatim": fn(*mut Context) -> c_int;

    open_key = c"RedisModule_OpenKey": fn(*mut Context, *mut Text, c_int) -> *mut Key;
    close_key = c"RedisModule_CloseKey": fn(*mut Key);
    key_type = c"RedisModule_KeyType": fn(*mut Key) -> c_int;
    get_type = c"RedisModule_ModuleTypeGetType": fn(*mut Key) -> *mut DataType;
    get_value = c"RedisModule_ModuleTypeGetValue": fn(*mut Key) -> *mut c_void;
    set_value = c"RedisModule_ModuleTypeSetValue": fn(*mut Key, *mut DataType, *mut c_void) -> c_int;
    signal_modified_key = c"RedisModule_SignalModifiedKey": fn(*mut Context, *mut Text) -> c_int;

    reply_status = c"RedisModule_ReplyWithSimpleString": fn(*mut Context, *const c_char) -> c_int;
    reply_error = c"RedisModule_ReplyWithError": fn(*mut Context, *const c_char) -> c_int;
    reply_null = c"RedisModule_ReplyWithNull": fn(*mut Context) -> c_int;
    reply_bool = c"RedisModule_ReplyWithBool": fn(*mut Context, c_int) -> c_int;
    reply_integer = c"RedisModule_ReplyWithLongLong": fn(*mut Context, c_longlong) -> c_int;
    reply_double = c"RedisModule_ReplyWithDouble": fn(*mut Context, f64) -> c_int;
    reply_bytes = c"RedisModule_ReplyWithStringBuffer": fn(*mut Context, *const u8, usize) -> c_int;
    reply_array = c"RedisModule_ReplyWithArray": fn(*mut Context, c_long) -> c_int;
    reply_map = c"RedisModule_ReplyWithMap": fn(*mut Context, c_long) -> c_int;

    get_info = c"RedisModule_GetServerInfo": fn(*mut Context, *const c_char) -> *mut Info;
    free_info = c"RedisModule_FreeServerInfo": fn(*mut Context, *mut Info);
    info_text = c"RedisModule_ServerInfoGetFieldC": fn(*mut Info, *const c_char) -> *const c_char;
    info_number = c"RedisModule_ServerInfoGetFieldUnsigned": fn(*mut Info, *const c_char, *mut c_int) -> c_ulonglong;

    save_bytes = c"RedisModule_SaveStringBuffer": fn(*mut Io, *const u8, usize);
    load_bytes = c"RedisModule_LoadStringBuffer": fn(*mut Io, *mut usize) -> *mut u8;
    log_io_error = c"RedisModule_LogIOError": fn(*mut Io, *const c_char, *const c_char, ...);
    emit_aof = c"RedisModule_EmitAOF": fn(*mut Io, *const c_char, *const c_char, ...);
    digest_bytes = c"RedisModule_DigestAddStringBuffer": fn(*mut Digest, *const u8, usize);
    digest_end = c"RedisModule_DigestEndSequence": fn(*mut Digest);
}

static API: OnceLock<Api> = OnceLock::new();

/// Finds the server's functions, or gives `None` if it lacks one. Allocates nothing.
///
/// # Safety
/// `lookup` is the server's.
pub unsafe fn init(lookup: Lookup) -> Option<&'static Api> {
    // SAFETY: the caller's promise.
    let api = unsafe { Api::find(lookup) }?;
    Some(API.get_or_init(|| api))
}

/// The server's functions.
pub fn api() -> &'static Api {
    API.get().expect("loading the module comes first")
}

/// # Safety
/// `text` is live, and unchanged, for `'a`.
pub unsafe fn bytes_of<'a>(text: *const Text) -> &'a [u8] {
    let mut length = 0;
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts((api().string_ptr_len)(text, &mut length), length) }
}
