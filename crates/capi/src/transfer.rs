//! An update that comes in pieces, in any order, and outlasts a reset.

use core::ffi::c_void;

use bloomwire::slots::{Offer, Progress, Transfer};

use crate::pointers::{Resident, bytes, output};
use crate::slots::{BLOOMWIRE_WORKING, bloomwire_slots, with};
use crate::status::{BLOOMWIRE_OK, bloomwire_status, run};

/// From a transfer's step: nothing can be done until pieces come.
pub const BLOOMWIRE_MISSING: bloomwire_status = 2;

/// A file or patch on its way into two slots. Each call does a bounded amount of work, and erases
/// at most one sector. It holds nothing that needs freeing.
#[repr(C, align(8))]
pub struct bloomwire_transfer {
    opaque: [u64; 28],
}

#[repr(C)]
struct Receiving {
    slots: *const bloomwire_slots,
    transfer: Transfer,
}

impl Resident for Receiving {
    type Handle = bloomwire_transfer;
    const TAG: usize = 0x7a;
}

/// Starts to take a whole file of `len` bytes, or a patch of the newest list if `is_patch` is not 0.
/// It drops any update that is under way, and borrows `slots`. Take steps next.
///
/// Every piece but the last has `piece_bytes`, which `write_bytes` must divide. `id` is any number
/// that tells these bytes from others of their length, such as the new list's serial. If the spare slot has
/// pieces from a call with the same arguments, even before a reset, the transfer goes on with them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_transfer_begin(
    transfer: *mut bloomwire_transfer,
    slots: *mut bloomwire_slots,
    id: u32,
    len: u32,
    piece_bytes: u32,
    is_patch: u32,
) -> bloomwire_status {
    let offer = Offer {
        id,
        len,
        piece_bytes,
        is_patch: is_patch != 0,
    };
    // SAFETY: the header's rules.
    run(|| unsafe {
        Receiving::put(transfer, || {
            let transfer = with(slots, |store| Transfer::begin(store, offer))?;
            Ok(Receiving { slots, transfer })
        })
    })
}

/// Does the next part of the work. It gives `BLOOMWIRE_WORKING` while there is more,
/// `BLOOMWIRE_MISSING` with the first missing piece's index in `missing`, and `BLOOMWIRE_OK` once
/// the new list answers. After an error the old list answers, and the transfer is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_transfer_step(
    transfer: *mut bloomwire_transfer,
    missing: *mut u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let Receiving { slots, transfer } = Receiving::get_mut(transfer)?;
        match with(*slots, |store| transfer.step(store))? {
            Progress::Working => Ok(BLOOMWIRE_WORKING),
            Progress::Missing(index) => output(missing, || Ok(index)).map(|()| BLOOMWIRE_MISSING),
            Progress::Committed => Ok(BLOOMWIRE_OK),
        }
    })
}

/// Stores the piece with this index, counted from 0, unless it is there already. An error costs
/// only this piece. It is `BLOOMWIRE_ERROR_SLOT_BUSY` while the steps are still erasing the slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_transfer_put(
    transfer: *mut bloomwire_transfer,
    index: u32,
    piece: *const c_void,
    len: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let Receiving { slots, transfer } = Receiving::get_mut(transfer)?;
        let piece = bytes(piece, len)?;
        with(*slots, |store| transfer.put(store, index, piece))
    })
}

/// 1 if the piece with this index is there, or 0 if it is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_transfer_has(
    transfer: *mut bloomwire_transfer,
    index: u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        let Receiving { slots, transfer } = Receiving::get(transfer)?;
        with(*slots, |store| transfer.has(store, index))
    })
}
