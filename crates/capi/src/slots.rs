//! Two slots in NOR flash, behind callbacks.

use core::cell::RefCell;
use core::ffi::c_void;
use core::mem;
use core::ptr::null;
use core::sync::atomic::AtomicBool;

use bloomwire::Error;
use bloomwire::slots::{Layout, Store};

use crate::create::bloomwire_resume_with;
use crate::flash::{Callbacks, Shared, bloomwire_flash, bloomwire_verifier};
use crate::handle::{bloomwire_filter, readable};
use crate::parts::{bloomwire_hash_part, bloomwire_kind_part};
use crate::patch::{bloomwire_patcher, bloomwire_patcher_init};
use crate::pointers::{Resident, bytes, filled, input, output, sized};
use crate::status::{BLOOMWIRE_OK, Failure, Outcome, bloomwire_status, run};

/// From a step: there is more to do, so step again.
pub const BLOOMWIRE_WORKING: bloomwire_status = 1;

/// Two slots, and the open list in one of them. Its contents are private. Unlike other handles, it
/// must not move while it is open.
#[repr(C, align(8))]
pub struct bloomwire_slots {
    opaque: [u64; 82],
    opaque_words: [usize; 32],
}

type Inner = Store<Callbacks, &'static mut [u8]>;

#[repr(C)]
pub(crate) struct Pair {
    store: RefCell<Inner>,
    shared: Shared,
}

impl Resident for Pair {
    type Handle = bloomwire_slots;
    const TAG: usize = 0xb5;
}

/// Runs `act` on a handle's store, unless a callback has called back in.
#[inline(always)]
pub(crate) unsafe fn with<T>(
    slots: *const bloomwire_slots,
    act: impl FnOnce(&mut Inner) -> Result<T, Error>,
) -> Outcome<T> {
    // SAFETY: the caller's promise is passed on.
    let store = unsafe { Pair::get(slots) }?.store.try_borrow_mut();
    let store = &mut *store.or(Err(Error::SlotBusy))?;
    act(store).map_err(|error| cause(store, &error))
}

#[inline(never)]
fn cause(store: &mut Inner, error: &Error) -> Failure {
    let refusal = store.board().refusal;
    (refusal.filter(|_| matches!(error, Error::Malformed))).unwrap_or((*error).into())
}

/// `bloomwire_slots_open` in bounded steps: this does not touch the chip, and
/// `bloomwire_slots_step` does the rest. Queries give errors until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_start(
    slots: *mut bloomwire_slots,
    flash: *const bloomwire_flash,
    kind: *const bloomwire_kind_part,
    hash: *const bloomwire_hash_part,
    secret: *const u8,
    buffer: *mut c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules. Zeros are lists that are not open.
    run(|| unsafe {
        Pair::put(slots, || {
            let flash = sized(flash)?;
            let verifier = (!flash.verifier.is_null()).then(|| input(flash.verifier).copied());
            let verifier = verifier.transpose()?;
            let is_whole = |it: bloomwire_verifier| {
                it.start.is_some() && it.update.is_some() && it.verify.is_some()
            };
            let has_calls =
                flash.read.is_some() && flash.program.is_some() && flash.erase.is_some();
            if !has_calls || !verifier.is_none_or(is_whole) || kind.is_null() || hash.is_null() {
                return Err(Failure::ARGUMENT);
            }
            let layout = Layout {
                addresses: flash.addresses,
                slot_bytes: flash.slot_bytes,
                sector_bytes: flash.sector_bytes,
                write_bytes: flash.write_bytes,
            };
            let board = Callbacks {
                shared: null(),
                verifier,
                refusal: None,
            };
            Ok(Pair {
                store: Store::new(board, layout, filled(buffer.cast(), len, 0)?)?.into(),
                shared: Shared {
                    is_second: AtomicBool::new(false),
                    flash,
                    kind,
                    hash,
                    secret,
                    lists: mem::zeroed(),
                },
            })
        })?;
        let pair = Pair::get(slots)?;
        (*pair.store.as_ptr()).board().shared = &pair.shared;
        Ok(())
    })
}

/// Finds the newest whole file in two slots, and opens it. It writes nothing, and succeeds without
/// a list too: see `bloomwire_slots_status`. Only files of this kind, hash and secret are taken.
///
/// `secret`, `buffer` and the callbacks' contexts are borrowed for the handle's life. `buffer`
/// holds at least `write_bytes`, and is programmed each time that it fills.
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
    // SAFETY: the header's rules.
    unsafe {
        match bloomwire_slots_start(slots, flash, kind, hash, secret, buffer, len) {
            BLOOMWIRE_OK => run(|| with(slots, Store::run).inspect_err(|_| Pair::free(slots))),
            error => error,
        }
    }
}

/// Does a bounded part of the work in hand, and gives `BLOOMWIRE_WORKING` while more remains. One
/// step erases at most one sector, or reads about a kilobyte, or checks one signature.
///
/// After `bloomwire_slots_start`, the steps open the slots. After `bloomwire_slots_begin` or
/// `_begin_patch`, they erase the spare slot, so that no other call need. After
/// `bloomwire_slots_finish`, they check the new file and commit it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_step(slots: *mut bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with(slots, Store::step) })
}

/// The newest list, for any function that takes a const filter. Ask again for each query: a commit
/// closes the old one, so no open handle ever reads a slot that is erased. Without a list, the
/// handle answers with errors.
///
/// An interrupt handler may query at any moment after the slots have opened, if the chip can be
/// read then. Another thread may too, but not during a commit, a save or a step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_filter(
    slots: *const bloomwire_slots,
) -> *const bloomwire_filter {
    // SAFETY: the header's rules.
    unsafe { Pair::get(slots) }.map_or(null(), |pair| pair.shared.filter())
}

/// `BLOOMWIRE_OK` if there is a list. Otherwise `BLOOMWIRE_ERROR_NOT_A_FILTER` if neither slot has
/// a whole file, or why the newest was refused. An update can be made in any case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_status(slots: *const bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with(slots, |store| store.newest().map(drop)) })
}

/// 1 if a list that was committed after the one that answers has been lost, or may have been
/// because its slot cannot be read; else 0. It stays 1, through any restart, until the next commit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_fell_back(
    slots: *const bloomwire_slots,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with(slots, |store| Ok(store.fell_back())) })
}

/// Gives the serial of the list that answers, and the highest that was ever committed, which the
/// next list must pass. The two differ after a fall-back. Each is 0 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_serials(
    slots: *const bloomwire_slots,
    answering: *mut u64,
    highest: *mut u64,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let serials = with(slots, |store| {
            Ok((
                store.newest().map_or(0, |file| file.serial),
                store.highest_serial(),
            ))
        })?;
        output(answering, || Ok(serials.0))?;
        output(highest, || Ok(serials.1))
    })
}

/// Lets the next list that is committed have another key type or other key rules than the last.
/// Otherwise such a list gives `BLOOMWIRE_ERROR_MISMATCH_KEY_RULES`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_allow_new_rules(
    slots: *mut bloomwire_slots,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        with(slots, |store| {
            store.allow_new_rules();
            Ok(())
        })
    })
}

/// Starts an update that comes in order, and drops any that is under way. Nothing is erased before
/// the first step or byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_begin(slots: *mut bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with(slots, Store::begin) })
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
        let piece = bytes(piece, len)?;
        with(slots, |store| store.write(piece))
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
        // SAFETY: the context is the handle, which outlives the patcher's use. The patcher gives
        // `len` bytes that are initialised.
        run(|| unsafe {
            let buffer = core::slice::from_raw_parts_mut(to.cast(), len);
            with(slots.cast(), |store| store.read(offset, buffer))
        })
    }
    unsafe extern "C" fn write(slots: *mut c_void, _: u64, from: *const c_void, len: usize) -> i32 {
        // SAFETY: as for `read`.
        unsafe { bloomwire_slots_write(slots.cast(), from, len) }
    }
    // SAFETY: the header's rules.
    unsafe {
        match bloomwire_patcher_init(patcher, Some(read), Some(write), slots.cast()) {
            BLOOMWIRE_OK => run(|| {
                with(slots, |store| {
                    store.read(0, &mut []).and_then(|()| store.begin())
                })
            }),
            error => error,
        }
    }
}

/// `bloomwire_slots_commit` in bounded steps: this ends the new file, and `bloomwire_slots_step`
/// does the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_finish(slots: *mut bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with(slots, Store::finish) })
}

/// Ends the update. The new file is read back, checked and opened, and only then becomes the
/// newest. After an error, queries go on against the old list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_commit(slots: *mut bloomwire_slots) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { with(slots, Store::commit) })
}

/// Writes and commits a filter that the device fills, which must not change meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_slots_save(
    slots: *mut bloomwire_slots,
    filter: *const bloomwire_filter,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let filter = readable(filter)?;
        with(slots, |store| {
            store.save(|offset, page| filter.write_at(offset, page))
        })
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
        let copy = || -> Outcome<&Shared> {
            let room = filled(memory.cast(), len, 0)?;
            with(slots, |store| {
                let room = room.get_mut(..store.newest()?.len as usize);
                store.read(0, room.ok_or(Error::BufferTooSmall)?)
            })?;
            Ok(&Pair::get(slots)?.shared)
        };
        // A constructor that is given nothing zeroes its handle.
        let shared = copy().inspect_err(|_| {
            let _ = bloomwire_resume_with(filter, null(), null(), core::ptr::null_mut(), 0, null());
        })?;
        let (kind, hash, secret) = (shared.kind, shared.hash, shared.secret);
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
