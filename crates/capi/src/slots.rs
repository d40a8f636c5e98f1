//! Two slots in NOR flash, behind callbacks.
//!
//! An interrupt handler may query while an update runs, so nothing here takes the whole handle
//! by `&mut`: what changes is in cells.

use core::cell::{Cell, RefCell, UnsafeCell};
use core::ffi::c_void;
use core::mem;
use core::ptr::null;
use core::sync::atomic::{AtomicBool, Ordering};

use bloomwire::Error;
use bloomwire::slots::{Flash, Layout, Store, Stored};

use crate::create::{bloomwire_external_with, bloomwire_resume_with, bloomwire_view_with};
use crate::device::bloomwire_read_fn;
use crate::handle::{bloomwire_filter, bloomwire_free};
use crate::parts::{bloomwire_hash_part, bloomwire_kind_part};
use crate::patch::{bloomwire_patcher, bloomwire_patcher_init};
use crate::pointers::{Resident, bytes, filled, sized};
use crate::serialize::bloomwire_write_at;
use crate::status::{
    BLOOMWIRE_ERROR_NOT_A_FILTER, BLOOMWIRE_OK, Failure, Outcome, bloomwire_status, run,
};

/// Programs `len` bytes at `address`: whole units, each at most once between erases, and at most a
/// bufferful at a time. Returns 0 on success.
pub type bloomwire_program_fn = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        address: u64,
        bytes: *const c_void,
        len: usize,
    ) -> i32,
>;

/// Sets every byte of the sector at `address` to 0xff. Returns 0 on success.
pub type bloomwire_erase_fn =
    Option<unsafe extern "C" fn(context: *mut c_void, address: u64) -> i32>;

/// A NOR flash chip, and the two slots on it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bloomwire_flash {
    /// `sizeof(bloomwire_flash)`.
    pub size: u32,
    /// Where each slot starts on the chip, at the start of a sector.
    pub addresses: [u32; 2],
    /// The length of each slot, in whole sectors.
    pub slot_bytes: u32,
    /// The unit of erasing.
    pub sector_bytes: u32,
    /// The unit of programming, which divides `sector_bytes`.
    pub write_bytes: u32,
    /// Reads from any address on the chip.
    pub read: bloomwire_read_fn,
    /// Programs whole units.
    pub program: bloomwire_program_fn,
    /// Erases a sector.
    pub erase: bloomwire_erase_fn,
    /// The first argument of each callback.
    pub context: *mut c_void,
    /// Where each slot lies in memory, if it does: then queries read it there. Otherwise NULL.
    pub mapped: [*const c_void; 2],
}

/// Two slots, and the open list in one of them. Its contents are private. Unlike other handles, it
/// must not move while it is open.
#[repr(C, align(8))]
pub struct bloomwire_slots {
    opaque: [u64; 64],
    opaque_words: [usize; 32],
}

impl Flash for &bloomwire_flash {
    fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool {
        let (to, len) = (buffer.as_mut_ptr().cast(), buffer.len());
        // SAFETY: the callbacks and their context outlive the handle, by the header's rules.
        (self.read).is_some_and(|read| unsafe { read(self.context, address.into(), to, len) } == 0)
    }

    fn program(&mut self, address: u32, bytes: &[u8]) -> bool {
        let (from, len) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: as for `read`.
        (self.program)
            .is_some_and(|call| unsafe { call(self.context, address.into(), from, len) } == 0)
    }

    fn erase(&mut self, address: u32) -> bool {
        // SAFETY: as for `read`.
        (self.erase).is_some_and(|erase| unsafe { erase(self.context, address.into()) } == 0)
    }
}

/// The handle for one slot's file, and the context of its reads.
struct List {
    filter: UnsafeCell<bloomwire_filter>,
    source: Cell<Option<(*const bloomwire_flash, Stored)>>,
}

// The small fields come first, so that a Cortex-M0 reaches them with its short offsets.
#[repr(C)]
struct Pair {
    /// Which list queries read. The other is zeroed, except during a commit.
    is_second: AtomicBool,
    /// How opening that list ended.
    status: Cell<bloomwire_status>,
    buffer: *mut [u8],
    store: RefCell<Store>,
    flash: bloomwire_flash,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    secret: *const u8,
    lists: [List; 2],
}

impl Resident for Pair {
    type Handle = bloomwire_slots;
    const TAG: usize = 0xb5;
}

/// One copy of this conversion serves the whole module.
#[inline(never)]
fn failure(error: Error) -> Failure {
    error.into()
}

fn outcome(status: bloomwire_status) -> Outcome {
    core::num::NonZeroI32::new(status).map_or(Ok(()), |code| Err(Failure(code)))
}

unsafe extern "C" fn read_list(list: *mut c_void, offset: u64, to: *mut c_void, len: usize) -> i32 {
    // SAFETY: the context is a list in an open handle, and the library gives `len` bytes of room.
    run(|| unsafe {
        let (flash, file) = (*list.cast::<List>())
            .source
            .get()
            .ok_or(Error::WrongBase)?;
        let read = file.read(&mut &*flash, offset, filled(to.cast(), len, 0xff)?);
        Ok(read.is_err())
    })
}

impl Pair {
    fn current(&self) -> &List {
        &self.lists[usize::from(self.is_second.load(Ordering::Acquire))]
    }

    /// Runs `act` on the store, unless a callback has called back in.
    fn with<T>(&self, act: impl FnOnce(&mut Store, &mut [u8]) -> Result<T, Error>) -> Outcome<T> {
        let mut store = self.store.try_borrow_mut().map_err(|_| Error::SlotBusy)?;
        // SAFETY: the buffer is lent for the handle's life, and used only while the store is held.
        act(&mut store, unsafe { &mut *self.buffer }).map_err(failure)
    }

    /// Opens `file` in a list that no query reads.
    fn open(&self, list: &List, file: Stored) -> bloomwire_status {
        let (filter, kind, hash, secret) = (list.filter.get(), self.kind, self.hash, self.secret);
        let mapped = self.flash.mapped[usize::from(file.address != self.flash.addresses[0])];
        let context = (&raw const *list).cast_mut().cast();
        list.source.set(Some((&self.flash, file)));
        // SAFETY: the handle does not move, and the slot is not erased before this list is freed.
        unsafe {
            if mapped.is_null() {
                bloomwire_external_with(filter, kind, hash, Some(read_list), context, secret)
            } else {
                bloomwire_view_with(filter, kind, hash, mapped, file.len as usize, secret)
            }
        }
    }

    #[inline(never)]
    fn begin(&self) -> Outcome {
        self.with(|store, _| {
            store.begin();
            Ok(())
        })
    }

    fn commit(&self) -> Outcome {
        let file = self.with(|store, buffer| store.finish(&mut &self.flash, buffer))?;
        let (old, is_second) = (self.current(), !self.is_second.load(Ordering::Relaxed));
        let new = &self.lists[usize::from(is_second)];
        let committed = outcome(self.open(new, file))
            .and_then(|()| self.with(|store, buffer| store.commit(&mut &self.flash, buffer, file)));
        if committed.is_ok() {
            self.is_second.store(is_second, Ordering::Release);
            self.status.set(BLOOMWIRE_OK);
        }
        // SAFETY: queries find only the other list.
        unsafe { bloomwire_free(if committed.is_ok() { old } else { new }.filter.get()) };
        committed
    }
}

/// Finds the newest whole file in two slots, and opens it. It writes nothing, and succeeds without
/// a list too: see `bloomwire_slots_status`. Only files of this kind, hash and secret are taken.
///
/// `secret`, the flash's `context` and `buffer` are borrowed for the handle's life. `buffer` holds
/// at least `write_bytes`, and is programmed each time that it fills.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_open(
    slots: *mut bloomwire_slots,
    flash: *const bloomwire_flash,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    secret: *const u8,
    buffer: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules. Zeros are a filter handle that is not open.
    run(|| unsafe {
        let find = || -> Outcome<(bloomwire_flash, Store, *mut [u8])> {
            let flash = sized(flash)?;
            let has_calls =
                flash.read.is_some() && flash.program.is_some() && flash.erase.is_some();
            if !has_calls || kind.is_null() || hash.is_null() {
                return Err(Failure::ARGUMENT);
            }
            let layout = Layout {
                addresses: flash.addresses,
                slot_bytes: flash.slot_bytes,
                sector_bytes: flash.sector_bytes,
                write_bytes: flash.write_bytes,
            };
            let store = Store::open(&mut &flash, layout).map_err(failure)?;
            let buffer = filled(buffer.cast(), store.usable(len).map_err(failure)?, 0)?;
            Ok((flash, store, buffer))
        };
        // Made apart from what can fail, the large value goes into the handle without a copy.
        let (flash, store, buffer) = match find() {
            Ok(found) => found,
            Err(failure) => return Pair::put(slots, || Err(failure)),
        };
        let newest = store.newest();
        let list = || List {
            filter: mem::zeroed(),
            source: Cell::new(None),
        };
        Pair::put(slots, || {
            Ok(Pair {
                lists: [list(), list()],
                is_second: AtomicBool::new(false),
                status: Cell::new(BLOOMWIRE_ERROR_NOT_A_FILTER),
                store: RefCell::new(store),
                buffer,
                flash,
                kind,
                hash,
                secret,
            })
        })?;
        let pair = Pair::get(slots)?;
        if let Some(file) = newest {
            pair.status.set(pair.open(pair.current(), file));
        }
        Ok(())
    })
}

/// The newest list, for any function that takes a const filter. Ask again for each query: a commit
/// closes the old one, so no open handle ever reads a slot that is erased. Without a list, the
/// handle answers with errors.
///
/// An interrupt handler may query at any moment after `bloomwire_slots_open`, if the chip can be
/// read then. Another thread may too, but not during a commit or a save.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_filter(
    slots: *const bloomwire_slots,
) -> *const bloomwire_filter {
    // SAFETY: the header's rules.
    unsafe { Pair::get(slots) }.map_or(null(), |pair| pair.current().filter.get())
}

/// `BLOOMWIRE_OK` if there is a list. Otherwise `BLOOMWIRE_ERROR_NOT_A_FILTER` if neither slot has
/// a whole file, or why the newest did not open. An update can be made in any case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_status(slots: *const bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| Ok(unsafe { Pair::get(slots) }?.status.get()))
}

/// 1 if the file that was committed last has since been damaged, else 0. Then the list is an older
/// one, or none, and the keys added since are missing. A power cut alone never causes this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_fell_back(
    slots: *const bloomwire_slots,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Pair::get(slots) }?.with(|store, _| Ok(store.fell_back())))
}

/// Starts an update of the spare slot, and drops any that is under way. Sectors are erased as the
/// bytes come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_begin(slots: *mut bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Pair::get(slots) }?.begin())
}

/// Takes the next piece of the new file, of any size. An error ends the update, and later calls
/// repeat it. A file that is too long for the slot gives `BLOOMWIRE_ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_write(
    slots: *mut bloomwire_slots,
    piece: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (pair, piece) = (Pair::get(slots)?, bytes(piece, len)?);
        pair.with(|store, buffer| store.write(&mut &pair.flash, buffer, piece))
    })
}

/// `bloomwire_slots_begin` for a patch of the newest file. Feed and finish `patcher`, and then
/// commit. If the patcher gives `BLOOMWIRE_ERROR_IO` for a write, the commit gives the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_begin_patch(
    slots: *mut bloomwire_slots,
    patcher: *mut bloomwire_patcher,
) -> bloomwire_status {
    unsafe extern "C" fn read(slots: *mut c_void, offset: u64, to: *mut c_void, len: usize) -> i32 {
        // SAFETY: the context is the handle, which outlives the patcher's use.
        run(|| unsafe {
            let list = &raw const *Pair::get(slots.cast())?.current();
            Ok(read_list(list.cast_mut().cast(), offset, to, len))
        })
    }
    unsafe extern "C" fn write(slots: *mut c_void, _: u64, from: *const c_void, len: usize) -> i32 {
        // SAFETY: as for `read`.
        unsafe { bloomwire_slots_write(slots.cast(), from, len) }
    }
    // SAFETY: the header's rules.
    run(|| unsafe {
        let pair = Pair::get(slots)?;
        outcome(bloomwire_patcher_init(
            patcher,
            Some(read),
            Some(write),
            slots.cast(),
        ))?;
        pair.current().source.get().ok_or(Error::WrongBase)?;
        pair.begin()
    })
}

/// Ends the update. The new file is read back, checked and opened, and only then becomes the
/// newest. After an error, queries go on against the old list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_commit(slots: *mut bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { Pair::get(slots) }?.commit())
}

/// Writes and commits a filter that the device fills, which must not change meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_save(
    slots: *mut bloomwire_slots,
    filter: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let (pair, mut page, mut offset, mut len) = (Pair::get(slots)?, [0u8; 64], 0, 0);
        pair.begin()?;
        loop {
            let to = page.as_mut_ptr().cast();
            outcome(bloomwire_write_at(filter, offset, to, page.len(), &mut len))?;
            if len == 0 {
                return pair.commit();
            }
            outcome(bloomwire_slots_write(slots, to, len))?;
            offset += len;
        }
    })
}

/// Copies the newest file into `memory`, and goes on with it there as `bloomwire_resume` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_resume(
    filter: *mut bloomwire_filter,
    slots: *const bloomwire_slots,
    memory: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let copy = || -> Outcome<&Pair> {
            let pair = Pair::get(slots)?;
            let (_, file) = pair.current().source.get().ok_or(Error::NotAFilter)?;
            let room = filled(memory.cast(), len, 0)?.get_mut(..file.len as usize);
            let pieces = room.ok_or(Error::BufferTooSmall)?.chunks_mut(64);
            for (index, piece) in pieces.enumerate() {
                file.read(&mut &pair.flash, index as u64 * 64, piece)?;
            }
            Ok(pair)
        };
        // A constructor that is given nothing zeroes its handle.
        let pair = copy().inspect_err(|_| {
            let _ = bloomwire_view_with(filter, null(), null(), null(), 0, null());
        })?;
        let (kind, hash, secret) = (pair.kind, pair.hash, pair.secret);
        Ok(bloomwire_resume_with(
            filter, kind, hash, memory, len, secret,
        ))
    })
}

/// Closes the list, drops any update, ends the borrows and zeroes the handle. NULL and zeroed
/// handles are fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_free(slots: *mut bloomwire_slots) {
    // SAFETY: the header's rules. Its lists own nothing, and are zeroed with it.
    unsafe { Pair::free(slots) }
}
