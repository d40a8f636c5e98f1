//! Building one static filter on many machines.

use core::ffi::c_void;

use bloomwire::Error;
use bloomwire::advanced::Round;

use crate::batch::{bloomwire_slice, slices};
use crate::digest::bloomwire_digest;
use crate::handle::{Open, bloomwire_filter, readable};
use crate::heap::on_heap;
use crate::pointers::{Resident, filled, items, output, sized};
use crate::status::{Failure, Outcome, bloomwire_status, run};

/// What the machines that share the build of a static filter agree on. They hash the keys, count
/// the distinct digests, assign them to pieces and solve each piece, and one of them joins the
/// pieces. An exact list takes a second round. The bytes are those that one builder gives.
#[repr(C)]
pub struct bloomwire_round {
    /// `sizeof(bloomwire_round)`.
    pub size: u32,
    /// 0, and then 1 if neither `keys` nor `excluded` is 0.
    pub number: u32,
    pub rate: f64,
    /// The distinct digests that must test present.
    pub keys: u64,
    /// The distinct digests that must test absent.
    pub excluded: u64,
    /// In round 1, how many of those test present in the filter of round 0.
    pub passed: u64,
}

unsafe fn to_core(round: *const bloomwire_round) -> Outcome<Round> {
    // SAFETY: the caller's promise is passed on.
    let round = unsafe { sized(round) }?;
    let passed = match round.number {
        0 => None,
        1 if round.keys > 0 && round.excluded > 0 => Some(round.passed),
        _ => return Err(Failure::ARGUMENT),
    };
    Ok(Round {
        rate: round.rate,
        keys: round.keys,
        excluded: round.excluded,
        passed,
    })
}

/// Hosted. Gives the number of the round's pieces. Each has about 65,000 digests.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_round_pieces(
    round: *const bloomwire_round,
    count: *mut u32,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe { output(count, || Ok(to_core(round)?.pieces()?)) })
}

/// Hosted. Gives the index of the piece that each of `count` digests belongs to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_round_assign(
    round: *const bloomwire_round,
    digests: *const bloomwire_digest,
    count: usize,
    pieces: *mut u32,
) -> bloomwire_status {
    // SAFETY: the header's rules, and a `bloomwire_digest` has a `Digest`'s layout.
    run(|| unsafe {
        Ok(to_core(round)?.assign(items(digests.cast(), count)?, filled(pieces, count, 0)?)?)
    })
}

/// Hosted. Solves the piece at `index` from all its digests, in any order: those that must test
/// present and, in round 1, the excluded ones that passed. `len` gets the piece's length, also when
/// the buffer is too small. A piece is for this release's `bloomwire_round_join` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_round_solve(
    round: *const bloomwire_round,
    index: u32,
    members: *const bloomwire_digest,
    member_count: usize,
    passed: *const bloomwire_digest,
    passed_count: usize,
    buffer: *mut c_void,
    capacity: usize,
    len: *mut usize,
) -> bloomwire_status {
    // SAFETY: the header's rules, and a `bloomwire_digest` has a `Digest`'s layout.
    run(|| unsafe {
        let (members, passed) = (
            items(members.cast(), member_count)?,
            items(passed.cast(), passed_count)?,
        );
        let piece = to_core(round)?.solve(index, members, passed)?;
        output(len, || Ok(piece.len()))?;
        if capacity < piece.len() {
            return Err(Error::BufferTooSmall.into());
        }
        filled(buffer.cast(), piece.len(), 0)?.copy_from_slice(&piece);
        Ok(())
    })
}

/// Hosted. Joins all the round's pieces, in order, into a filter on the heap, with the hash and key
/// rules of `base`. In round 1, `base` is the filter of round 0, which is of no other use. A piece
/// that has changed or is of another round gives `BLOOMWIRE_ERROR_DAMAGED_WORK`, as do pieces that
/// do not hold as many digests as the round states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_round_join(
    filter: *mut bloomwire_filter,
    round: *const bloomwire_round,
    base: *const bloomwire_filter,
    pieces: *const bloomwire_slice,
    count: usize,
) -> bloomwire_status {
    // SAFETY: the header's rules.
    run(|| unsafe {
        Open::put(filter, || {
            on_heap(to_core(round)?.join(readable(base)?, slices(pieces, count)?)?)
        })
    })
}
