//! C and C++ libraries, each behind a shared object that the task compiles from `adapters/`.
//! They load at run time, so this crate builds without them.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;

use super::{Call, Subject};
use crate::Setup;
use crate::keys::Keys;

/// `Keys` in `adapter.hpp`.
#[repr(C)]
struct RawKeys {
    /// 8 for integers, 16 for identifiers, 0 for text.
    width: usize,
    count: usize,
    data: *const c_void,
    offsets: *const u32,
}

/// `Table` in `adapter.hpp`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Table {
    has_batch: bool,
    ints_only: bool,
    create: unsafe extern "C" fn(u64, f64) -> *mut c_void,
    destroy: unsafe extern "C" fn(*mut c_void),
    bits: unsafe extern "C" fn(*mut c_void) -> u64,
    clear: unsafe extern "C" fn(*mut c_void),
    insert: unsafe extern "C" fn(*mut c_void, &RawKeys, bool) -> bool,
    query: unsafe extern "C" fn(*mut c_void, &RawKeys, bool, *mut bool) -> bool,
}

pub struct Adapter {
    filter: *mut c_void,
    table: Table,
    /// It stays loaded, so that only the first of several timed builds pays for loading it.
    _library: ManuallyDrop<Library>,
}

// SAFETY: no adapter's filter is tied to the thread that made it.
unsafe impl Send for Adapter {}

impl Adapter {
    pub fn new(name: &str, setup: &Setup) -> Result<Self> {
        let path = setup.dir.join(format!("{name}.so"));
        // SAFETY: the task compiled this file from an adapter, whose `bench_table` is a `Table`.
        let (table, _library) = unsafe {
            let library = Library::new(&path).with_context(|| format!("no subject {name}"))?;
            let table = **library.get::<*const Table>(b"bench_table")?;
            (table, ManuallyDrop::new(library))
        };
        // SAFETY: the library is loaded, and `create` takes any numbers.
        let filter = unsafe { (table.create)(setup.n, setup.rate) };
        let (n, rate) = (setup.n, setup.rate);
        ensure!(!filter.is_null(), "{name} refuses {n} keys at rate {rate}");
        Ok(Self {
            filter,
            table,
            _library,
        })
    }

    fn arguments(&self, keys: Keys, call: Call) -> Result<(RawKeys, bool)> {
        let batch = call == Call::Batch && self.table.has_batch;
        ensure!(batch || call == Call::Single, "no {call:?} call here");
        let (width, count, data, offsets) = match keys {
            Keys::Ints(keys) => (8, keys.len(), keys.as_ptr().cast(), ptr::null()),
            Keys::Ids(keys) => (16, keys.len(), keys.as_ptr().cast(), ptr::null()),
            Keys::Text(bytes, ends) => (0, ends.len() - 1, bytes.as_ptr().cast(), ends.as_ptr()),
            Keys::Digests(_) => bail!("adapters take no digests"),
        };
        let keys = RawKeys {
            width,
            count,
            data,
            offsets,
        };
        Ok((keys, batch))
    }
}

impl Subject for Adapter {
    fn bits(&self) -> u64 {
        // SAFETY: this table's `create` made the filter.
        unsafe { (self.table.bits)(self.filter) }
    }

    fn clear(&mut self) {
        // SAFETY: this table's `create` made the filter.
        unsafe { (self.table.clear)(self.filter) }
    }

    fn insert(&mut self, keys: Keys, call: Call) -> Result<()> {
        let (keys, batch) = self.arguments(keys, call)?;
        // SAFETY: as in `clear`; the keys are borrowed from a pool, whose offsets are in bounds.
        let done = unsafe { (self.table.insert)(self.filter, &keys, batch) };
        ensure!(done, "the library refused an insert");
        Ok(())
    }

    fn query(&self, keys: Keys, call: Call, answers: &mut [bool]) -> Result<()> {
        let (keys, batch) = self.arguments(keys, call)?;
        let answers = answers[..keys.count].as_mut_ptr();
        // SAFETY: as in `insert`; the slicing above proves a place for each answer.
        let done = unsafe { (self.table.query)(self.filter, &keys, batch, answers) };
        ensure!(done, "the library refused a query");
        Ok(())
    }

    fn ints_only(&self) -> bool {
        self.table.ints_only
    }

    fn fastest_call(&self) -> Call {
        if self.table.has_batch {
            Call::Batch
        } else {
            Call::Single
        }
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        // SAFETY: this is the filter's last use, and the library is still loaded.
        unsafe { (self.table.destroy)(self.filter) }
    }
}
