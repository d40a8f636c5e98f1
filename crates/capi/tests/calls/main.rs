//! Each C function beside the core call that it stands for. `tests/c` goes through the header.

#![allow(unsafe_code)]

/// Calls a C function.
macro_rules! c {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        // SAFETY: every test passes live pointers, or ones that the function must refuse unread.
        unsafe { $function($($argument),*) }
    }};
}

/// Calls a C function whose last argument is its output.
macro_rules! output {
    ($function:ident($($argument:expr),*)) => {{
        let mut out = zeroed();
        let status = c!($function($($argument,)* &raw mut out));
        if status == 0 { Ok(out) } else { Err(status) }
    }};
}

/// Calls a constructor on a handle full of rubbish, which a failure must zero.
macro_rules! open {
    ($function:ident($($argument:expr),*)) => {
        Handle::made_by(|handle| c!($function(handle, $($argument),*)))
    };
}

mod batches;
mod builder;
mod concurrent;
mod constructors;
mod describing;
mod misuse;
mod operations;
mod patches;
mod planning;
mod singles;

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use bloomwire::{Filter, HashFunction, Hasher, Kind, plan};
use bloomwire_capi::*;

const SECRET: [u8; 16] = *b"0123456789abcdef";

fn zeroed<T>() -> T {
    // SAFETY: only numbers, pointers and C structs of them are asked for.
    unsafe { std::mem::zeroed() }
}

fn data<T>(items: &[T]) -> *const c_void {
    items.as_ptr().cast()
}

fn room<T>(items: &mut [T]) -> *mut c_void {
    items.as_mut_ptr().cast()
}

#[repr(transparent)]
struct Handle(bloomwire_filter);

impl Handle {
    fn made_by(construct: impl FnOnce(*mut bloomwire_filter) -> i32) -> Result<Self, i32> {
        let mut words = [u64::MAX; size_of::<Self>() / 8];
        let status = construct(words.as_mut_ptr().cast());
        if status != BLOOMWIRE_OK {
            assert!(words.iter().all(|&word| word == 0));
            return Err(status);
        }
        // SAFETY: a handle may be moved by copying it.
        Ok(unsafe { words.as_ptr().cast::<Self>().read() })
    }

    fn copy_of(filter: &Filter) -> Self {
        let file = filter.to_bytes().unwrap();
        open!(bloomwire_from_bytes(data(&file), file.len(), null())).unwrap()
    }

    fn file(&self) -> Vec<u8> {
        let mut file = vec![0; c!(bloomwire_file_len(&self.0))];
        assert_eq!(c!(bloomwire_write(&self.0, room(&mut file), file.len())), 0);
        file
    }

    fn contains(&self, key: u64) -> i32 {
        c!(bloomwire_contains_u64(&self.0, key))
    }

    fn insert(&mut self, key: u64) -> i32 {
        c!(bloomwire_insert_u64(&mut self.0, key))
    }

    fn info(&self) -> bloomwire_info {
        let mut info = bloomwire_info {
            size: size_of::<bloomwire_info>() as u32,
            ..zeroed()
        };
        assert_eq!(c!(bloomwire_get_info(&self.0, &mut info)), 0);
        info
    }

    #[track_caller]
    fn assert_answers_like(&self, filter: &Filter) {
        for key in 0..300 {
            assert_eq!(self.contains(key), filter.contains(key).into());
        }
    }

    #[track_caller]
    fn assert_equals(&self, filter: &Filter) {
        assert_eq!(self.file(), filter.to_bytes().unwrap());
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        c!(bloomwire_free(&mut self.0));
    }
}

fn options() -> bloomwire_options {
    bloomwire_options {
        size: size_of::<bloomwire_options>() as u32,
        ..zeroed()
    }
}

/// A filter planned for 100 keys that holds these.
fn built(kind: Kind, hasher: Hasher, keys: std::ops::Range<u64>) -> Filter {
    if !kind.supports(bloomwire::Ability::Insert) {
        let mut builder = bloomwire::Builder::new(0.01, hasher).unwrap();
        builder.insert_batch(&Vec::from_iter(keys)).unwrap();
        return builder.build().unwrap();
    }
    let mut filter = Filter::create(plan(kind, 100, 0.01).unwrap(), hasher).unwrap();
    filter.extend(keys.map(u64::to_le_bytes));
    filter
}

fn kinds_that_insert() -> impl Iterator<Item = Kind> {
    let all = Kind::ALL.iter().copied();
    all.filter(|kind| kind.supports(bloomwire::Ability::Insert))
}

/// A number of keys that overflows such a filter, unless the kind would refuse them.
fn most(kind: Kind, keys: u64) -> u64 {
    if kind == Kind::Cuckoo { 100 } else { keys }
}

fn sample(kind: Kind) -> Filter {
    built(kind, Hasher::default(), 0..50)
}

fn geometry(kind: Kind) -> bloomwire_geometry {
    output!(bloomwire_plan(kind as u32, 100, 0.01)).unwrap()
}
