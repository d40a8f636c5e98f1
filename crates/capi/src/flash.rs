//! A board behind C's callbacks, and the two filter handles that read its slots.

use core::cell::{Cell, UnsafeCell};
use core::ffi::c_void;
use core::slice;
use core::sync::atomic::{AtomicBool, Ordering};

use bloomwire::advanced::Body;
use bloomwire::slots::{Board, Stored, Verifier};
use bloomwire::{Error, Header, Signature};

use crate::device::{Device, bloomwire_read_fn};
use crate::handle::{Open, bloomwire_filter, bloomwire_free};
use crate::memory::Memory;
use crate::parts::{bloomwire_hash_part, bloomwire_kind_part, named};
use crate::pointers::{Resident, secret};
use crate::status::Failure;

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

/// Erases the sector at `address`, to all ones or to all zeros. Returns 0 on success.
pub type bloomwire_erase_fn =
    Option<unsafe extern "C" fn(context: *mut c_void, address: u64) -> i32>;

/// Returns the CRC-32 of `bytes` after those whose CRC is `crc`, as zlib's `crc32` does.
pub type bloomwire_crc_fn = Option<
    unsafe extern "C" fn(context: *mut c_void, crc: u32, bytes: *const c_void, len: usize) -> u32,
>;

/// Checks ECDSA P-256 signatures over SHA-256 with your public key, in hardware or with a library
/// of your choice.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bloomwire_verifier {
    /// Starts a new SHA-256, and drops any that is under way.
    pub start: Option<unsafe extern "C" fn(context: *mut c_void)>,
    /// Hashes the next bytes, at most 64.
    pub update:
        Option<unsafe extern "C" fn(context: *mut c_void, bytes: *const c_void, len: usize)>,
    /// Returns 1 if `signature` is your key's signature of the bytes hashed. Any other value
    /// refuses the list. `signature` is r and then s, each in 32 big-endian bytes.
    pub verify: Option<unsafe extern "C" fn(context: *mut c_void, signature: *const u8) -> i32>,
    /// The first argument of each callback.
    pub context: *mut c_void,
}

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
    /// The first argument of each callback but the verifier's.
    pub context: *mut c_void,
    /// Where each slot lies in memory, if it does: then queries read it there. Otherwise NULL.
    pub mapped: [*const c_void; 2],
    /// The board's own CRC, or NULL for the library's.
    pub crc: bloomwire_crc_fn,
    /// What every list must pass before it answers, or NULL to take lists that are not signed.
    pub verifier: *const bloomwire_verifier,
}

/// What queries share with an update. An interrupt handler may query at any moment, so nothing takes
/// this by `&mut`.
#[repr(C)]
pub(crate) struct Shared {
    /// Which list queries read. The other is zeroed, except during a commit.
    pub(crate) is_second: AtomicBool,
    pub(crate) flash: bloomwire_flash,
    pub(crate) kind: *const bloomwire_kind_part,
    pub(crate) hash: *const bloomwire_hash_part,
    pub(crate) secret: *const u8,
    pub(crate) lists: [List; 2],
}

/// The handle for one slot's file, and the context of its reads. Zeros are a list that is not open.
#[repr(C)]
pub(crate) struct List {
    flash: Cell<*const bloomwire_flash>,
    file: Cell<Stored>,
    filter: UnsafeCell<bloomwire_filter>,
}

impl Shared {
    pub(crate) fn filter(&self) -> *const bloomwire_filter {
        let list = &self.lists[usize::from(self.is_second.load(Ordering::Acquire))];
        list.filter.get()
    }
}

unsafe extern "C" fn read_list(list: *mut c_void, offset: u64, to: *mut c_void, len: usize) -> i32 {
    // SAFETY: the context is an open list in an open handle. The callbacks and their context
    // outlive the handle, by the header's rules.
    unsafe {
        let list = &*list.cast::<List>();
        let flash = &*list.flash.get();
        match (flash.read, list.file.get().address_of(offset, len)) {
            (Some(read), Ok(address)) => read(flash.context, address.into(), to, len),
            _ => -1,
        }
    }
}

/// The store's way to the rest of its handle.
pub(crate) struct Callbacks {
    /// Set once the handle is filled, and before the store's first step.
    pub(crate) shared: *const Shared,
    pub(crate) verifier: Option<bloomwire_verifier>,
    /// Why the last list did not open. The store knows that only as `Error::Malformed`.
    pub(crate) refusal: Option<Failure>,
}

impl Callbacks {
    fn shared(&self) -> &Shared {
        // SAFETY: it lies in the same handle, which does not move while it is open.
        unsafe { &*self.shared }
    }
}

impl Board for Callbacks {
    type Verifier = bloomwire_verifier;

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool {
        let (flash, to, len) = (&self.shared().flash, buffer.as_mut_ptr(), buffer.len());
        // SAFETY: the callbacks and their context outlive the handle, by the header's rules.
        (flash.read)
            .is_some_and(|read| unsafe { read(flash.context, address.into(), to.cast(), len) } == 0)
    }

    fn program(&mut self, address: u32, bytes: &[u8]) -> bool {
        let (flash, from, len) = (&self.shared().flash, bytes.as_ptr(), bytes.len());
        // SAFETY: as for `read`.
        (flash.program).is_some_and(
            |call| unsafe { call(flash.context, address.into(), from.cast(), len) } == 0,
        )
    }

    fn erase(&mut self, address: u32) -> bool {
        let flash = &self.shared().flash;
        // SAFETY: as for `read`.
        (flash.erase).is_some_and(|erase| unsafe { erase(flash.context, address.into()) } == 0)
    }

    #[inline(never)]
    fn crc(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        let flash = &self.shared().flash;
        match flash.crc {
            // SAFETY: as for `read`.
            Some(own) => unsafe { own(flash.context, crc, bytes.as_ptr().cast(), bytes.len()) },
            None => bloomwire::slots::crc(crc, bytes),
        }
    }

    fn verifier(&mut self) -> Option<&mut bloomwire_verifier> {
        self.verifier.as_mut()
    }

    fn open(&mut self, file: &Stored) -> Result<(), Error> {
        let mut front = [0; Header::BYTES];
        if !self.read(file.address, &mut front) {
            return Err(Error::Io(0));
        }
        let (shared, index) = (self.shared(), usize::from(file.is_second));
        let (list, mapped) = (&shared.lists[index], shared.flash.mapped[index]);
        list.flash.set(&shared.flash);
        list.file.set(*file);
        let fetch = |header: &Header| {
            if !mapped.is_null() {
                // SAFETY: the slot lies there, and is not erased before this list is freed.
                let file = unsafe { slice::from_raw_parts(mapped.cast(), file.len as usize) };
                return Ok(Body::of(header, file, false)?.map(Memory::view));
            }
            let mut device = Device::new(read_list, (&raw const *list).cast_mut().cast());
            device.start = header.payload_start();
            device.size = header.file_len() - device.start as u64;
            Ok(Body {
                storage: Memory::external(device),
                crc: None,
            })
        };
        // SAFETY: no query reads this list, and the secret is lent by the header's rules.
        let opened = unsafe {
            Open::put_in(list.filter.get(), |place| {
                Open::open(
                    place,
                    |_, _| named(shared.kind, shared.hash).or(Err(Error::Unsupported)),
                    &front,
                    secret(shared.secret),
                    fetch,
                )
            })
        };
        self.refusal = opened.err();
        opened.or(Err(Error::Malformed))
    }

    fn settle(&mut self, file: &Stored, answers: bool) {
        let shared = self.shared();
        if answers {
            shared.is_second.store(file.is_second, Ordering::Release);
        }
        // SAFETY: queries find only the other list, or else this one has never answered.
        unsafe {
            bloomwire_free(
                shared.lists[usize::from(file.is_second != answers)]
                    .filter
                    .get(),
            )
        }
    }
}

impl Verifier for bloomwire_verifier {
    fn start(&mut self) {
        if let Some(start) = self.start {
            // SAFETY: the callbacks and their context outlive the handle, by the header's rules.
            unsafe { start(self.context) }
        }
    }

    fn update(&mut self, bytes: &[u8]) {
        if let Some(update) = self.update {
            // SAFETY: as for `start`.
            unsafe { update(self.context, bytes.as_ptr().cast(), bytes.len()) }
        }
    }

    fn verify(&mut self, signature: &Signature) -> bool {
        // SAFETY: as for `start`.
        (self.verify).is_some_and(|verify| unsafe { verify(self.context, signature.as_ptr()) } == 1)
    }
}
