//! The calls, and what each means for the exact set.

use std::ffi::c_void;
use std::{mem, ptr, slice};

use arbitrary::Arbitrary;
use bloomwire_capi::*;

use crate::exact::Exact;
use crate::keys::Batch;
use crate::slot::{SECRET, Slot};

/// Larger filters are planned but not made.
const MOST_BYTES: u64 = 4096;

#[derive(Arbitrary, Debug)]
pub enum Call {
    Create(Shape, Rules, Option<u8>),
    Reopen(Door, u8),
    CopyOther,
    Swap,
    Free,
    Insert(Batch),
    InsertBatch(Batch, bool),
    /// Offsets that may fall, or pass the end of their bytes.
    InsertOffsets([u8; 4]),
    Remove(u8),
    Turn,
    Clear,
    Union,
    Intersect,
    Fold(u8),
    FoldTo(u16),
    ToClassic(Option<u16>),
    SetMetadata(u8),
    SetKernel(u8),
    Estimate,
    /// Through a concurrent filter that takes a batch, and back.
    Share(Shape, Rules, Batch),
}

#[derive(Arbitrary, Debug)]
pub enum Door {
    FromBytes,
    View,
    Resume,
    External,
}

/// A kind, and what sizes it.
#[derive(Arbitrary, Debug)]
pub enum Shape {
    Planned(u8, u8, u8),
    Given(u8, u8, u8, u16, u8),
    Solved(u8, u8, u8, [Option<u64>; 2], [Option<f64>; 2]),
}

#[derive(Arbitrary, Debug)]
pub struct Rules(u8, u8);

impl Shape {
    fn geometry(&self) -> Option<bloomwire_geometry> {
        // SAFETY: these structs are plain numbers, and each pointer is to a local.
        unsafe {
            let mut geometry: bloomwire_geometry = mem::zeroed();
            match *self {
                Self::Planned(kind, keys, rate) => {
                    let rate = 0.9_f64.powi(rate.into());
                    bloomwire_plan((kind % 10).into(), keys.into(), rate, &mut geometry);
                }
                Self::Given(kind, hashes, generations, cells, capacity) => {
                    (geometry.kind, geometry.hashes) = ((kind % 11).into(), hashes.into());
                    (geometry.generations, geometry.cells) = (generations.into(), cells.into());
                    geometry.capacity = capacity.into();
                }
                Self::Solved(kind, hashes, generations, [keys, bytes], [rate, bits]) => {
                    let sizing = bloomwire_sizing {
                        size: size_of::<bloomwire_sizing>() as u32,
                        kind: (kind % 11).into(),
                        hashes: hashes.saturating_sub(128).into(),
                        generations: generations.saturating_sub(128).into(),
                        keys: keys.unwrap_or(0),
                        rate: rate.unwrap_or(0.0),
                        bytes: bytes.unwrap_or(0),
                        bits_per_key: bits.unwrap_or(0.0),
                        max_keys: bytes.filter(|_| kind > 127).unwrap_or(0),
                        removable: (hashes == 1).into(),
                        reserved: 0,
                    };
                    bloomwire_solve(&sizing, &mut geometry);
                    let (keys, mut rate, mut bytes) = (sizing.keys, 0.0, 0);
                    bloomwire_geometry_rate_at(&geometry, keys, &mut rate);
                    bloomwire_geometry_bytes_at(&geometry, keys, &mut bytes);
                    assert!((0.0..=1.0).contains(&rate), "{rate}");
                }
            }
            (bloomwire_geometry_bytes(&geometry) <= MOST_BYTES).then_some(geometry)
        }
    }
}

impl Rules {
    fn options(&self) -> bloomwire_options {
        let bits = |shift: u8, mask: u8| u32::from(self.0 >> shift & mask);
        bloomwire_options {
            size: size_of::<bloomwire_options>() as u32,
            hash: 1 + bits(0, 1),
            ignore_case: bits(1, 1),
            prefix: 3 * bits(2, 3),
            key_length: if bits(4, 3) == 3 { 8 } else { 0 },
            key_type: 0,
            seed: self.1.into(),
            secret: [ptr::null(), SECRET.as_ptr()][usize::from(bits(6, 3) == 3)],
            unicode: 0,
            verbatim: (self.1 & 1).into(),
        }
    }
}

/// Reads from a file that follows its own length, as a `usize`.
unsafe extern "C" fn read(file: *mut c_void, offset: u64, buffer: *mut c_void, len: usize) -> i32 {
    // SAFETY: `Door::External` lays the file out so, and the library gives a buffer of `len`.
    unsafe {
        let start = file.cast::<u8>().add(size_of::<usize>());
        let file = slice::from_raw_parts(start, file.cast::<usize>().read_unaligned());
        ptr::copy(file[offset as usize..][..len].as_ptr(), buffer.cast(), len);
    }
    0
}

/// The keys before one that finds no room stay inserted, so that error does change the filter.
fn unless_out_of_room(status: bloomwire_status) -> bloomwire_status {
    match status {
        BLOOMWIRE_ERROR_FULL
        | BLOOMWIRE_ERROR_TOO_MANY_COPIES
        | BLOOMWIRE_ERROR_OVERFULL
        | BLOOMWIRE_ERROR_CROWDED => BLOOMWIRE_OK,
        _ => status,
    }
}

impl Call {
    /// Gives an error only where the header says that nothing has changed.
    pub fn run(&self, ours: &mut Slot, other: &mut Slot) -> bloomwire_status {
        // SAFETY: every handle is open or zeroed, each pointer is to a live value of the length
        // given, and what a filter borrows is static or kept by its slot.
        let status = unsafe { self.call(ours, other) };
        match self {
            _ if status < 0 => {}
            Self::Turn | Self::Clear => ours.exact.clear(),
            Self::Union => ours.exact.union(&other.exact),
            Self::Intersect => ours.exact.intersect(&other.exact),
            _ => {}
        }
        status
    }

    #[allow(unsafe_op_in_unsafe_fn, reason = "every arm is a call into the C ABI")]
    unsafe fn call(&self, ours: &mut Slot, other: &mut Slot) -> bloomwire_status {
        let filter = &raw mut ours.handle;
        match *self {
            Self::Create(ref shape, ref rules, spare) => create(ours, shape, rules, spare),
            Self::Reopen(ref door, spare) => reopen(ours, door, spare),
            Self::CopyOther => ours.open(other.heritage(), vec![], |new, _, _| {
                bloomwire_copy(new, &other.handle)
            }),
            Self::Swap => {
                mem::swap(ours, other);
                BLOOMWIRE_OK
            }
            Self::Free => {
                bloomwire_free(filter);
                ours.exact.clear();
                BLOOMWIRE_OK
            }
            Self::Insert(ref batch) => batch.with(|_, keys| {
                for key in keys {
                    let before = ours.contains(key);
                    let status = bloomwire_insert(&mut ours.handle, key.as_ptr().cast(), key.len());
                    if status >= 0 {
                        assert_eq!(status, before);
                        ours.exact.insert(key);
                    }
                }
                BLOOMWIRE_OK
            }),
            Self::InsertBatch(ref batch, reporting) => batch.with(|batch, keys| {
                let mut results = vec![0; keys.len()];
                let out = [ptr::null_mut(), results.as_mut_ptr()][usize::from(reporting)];
                let status = bloomwire_insert_batch(filter, batch, out);
                for (key, result) in keys.iter().zip(results) {
                    let new = reporting && result == 0;
                    assert!(!new || !ours.exact.counts.contains_key(key));
                    if new || status == BLOOMWIRE_OK {
                        ours.exact.insert(key);
                    }
                }
                unless_out_of_room(status)
            }),
            Self::InsertOffsets(offsets) => {
                let (data, offsets) = ([7; 32], offsets.map(|offset| u32::from(offset % 40)));
                let batch = bloomwire_keys_offsets32(data.as_ptr().cast(), 32, offsets.as_ptr(), 3);
                let status = bloomwire_insert_batch(filter, &batch, ptr::null_mut());
                for ends in offsets.windows(2).filter(|_| status == BLOOMWIRE_OK) {
                    ours.exact.insert(&data[ends[0] as usize..ends[1] as usize]);
                }
                unless_out_of_room(status)
            }
            Self::Remove(step) => {
                let keys = ours.exact.counts.keys().step_by(1 + usize::from(step % 8));
                for key in keys.cloned().collect::<Vec<_>>() {
                    match bloomwire_remove(filter, key.as_ptr().cast(), key.len()) {
                        BLOOMWIRE_ABSENT => panic!("a false negative in a removal"),
                        BLOOMWIRE_MAYBE => ours.exact.remove(&key),
                        error => return error,
                    }
                }
                BLOOMWIRE_OK
            }
            Self::Turn => bloomwire_turn(filter),
            Self::Clear => bloomwire_clear(filter),
            Self::Union => bloomwire_union(filter, &other.handle),
            Self::Intersect => bloomwire_intersect(filter, &other.handle),
            Self::Fold(rate) => bloomwire_fold(filter, f64::from(rate) / 250.0),
            Self::FoldTo(bytes) => bloomwire_fold_to(filter, u64::from(bytes) % MOST_BYTES),
            Self::ToClassic(bytes) => {
                let memory = vec![0xa5; bytes.map_or(0, |bytes| usize::from(bytes % 1100))];
                ours.open(other.heritage(), memory, |new, memory, len| {
                    let memory = bytes.map_or(ptr::null_mut(), |_| memory);
                    bloomwire_to_classic(new, &other.handle, memory, len)
                })
            }
            Self::SetMetadata(len) => {
                static METADATA: [u8; 255] = [b'm'; 255];
                bloomwire_set_metadata(filter, METADATA.as_ptr().cast(), len.into())
            }
            Self::SetKernel(choice) => {
                let names = [c"scalar", c"avx2", c"avx512", c"neon"];
                bloomwire_set_kernel(filter, names[usize::from(choice % 4)].as_ptr())
            }
            Self::Estimate => {
                let [mut keys, mut rate, mut shared] = [0.0; 3];
                bloomwire_estimated_keys(filter, &mut keys);
                bloomwire_estimated_rate(filter, &mut rate);
                bloomwire_estimated_intersection(filter, &other.handle, &mut shared);
                assert!(keys >= 0.0 && shared >= 0.0 && (0.0..=1.0).contains(&rate));
                bloomwire_is_overfull(filter)
            }
            Self::Share(ref shape, ref rules, ref batch) => share(ours, shape, rules, batch),
        }
    }
}

/// On the heap, or in memory with about `spare` words more than it needs.
fn create(slot: &mut Slot, shape: &Shape, rules: &Rules, spare: Option<u8>) -> bloomwire_status {
    let (Some(geometry), options) = (shape.geometry(), rules.options()) else {
        return BLOOMWIRE_ERROR_TOO_LARGE;
    };
    let window = (geometry.kind == BLOOMWIRE_KIND_WINDOW).then_some(geometry.capacity);
    // SAFETY: each pointer is to a local, or to the memory that the slot keeps.
    unsafe {
        let needed = bloomwire_geometry_bytes(&geometry) as usize;
        let len = spare.map_or(0, |spare| {
            (needed + 7 * usize::from(spare)).saturating_sub(7)
        });
        let heritage = (Exact::new(window), options.secret);
        slot.open(heritage, vec![0xa5; len], |new, memory, len| match spare {
            Some(_) => bloomwire_init(new, &geometry, &options, memory, len),
            None => bloomwire_create(new, &geometry, &options),
        })
    }
}

/// Saves the filter page by page, and opens that file in its place.
fn reopen(slot: &mut Slot, door: &Door, spare: u8) -> bloomwire_status {
    let (mut file, mut page, mut written) = (Vec::new(), vec![0; 50 + usize::from(spare)], 1);
    // SAFETY: each pointer is to a local, or to the memory that the slot keeps.
    unsafe {
        while written > 0 {
            let (buffer, len) = (page.as_mut_ptr().cast(), page.len());
            let status = bloomwire_write_at(&slot.handle, file.len(), buffer, len, &mut written);
            if status < 0 {
                return status;
            }
            file.extend_from_slice(&page[..written]);
        }
        assert!(file == slot.file());
        match door {
            Door::External => file = [&file.len().to_ne_bytes(), &file[..]].concat(),
            _ => file.resize(file.len() + 3 * usize::from(spare), 0xa5),
        }
        let secret = slot.secret;
        let status = slot.open(slot.heritage(), file, |new, file, len| match door {
            Door::FromBytes => bloomwire_from_bytes(new, file, len, secret),
            Door::View => bloomwire_view(new, file, len, secret),
            Door::Resume => bloomwire_resume(new, file, len, secret),
            Door::External => bloomwire_external(new, Some(read), file, secret),
        });
        assert_eq!(status, BLOOMWIRE_OK);
        status
    }
}

fn share(slot: &mut Slot, shape: &Shape, rules: &Rules, batch: &Batch) -> bloomwire_status {
    let (Some(geometry), options) = (shape.geometry(), rules.options()) else {
        return BLOOMWIRE_ERROR_TOO_LARGE;
    };
    // SAFETY: a handle is an array of integers, and each pointer is to a local.
    unsafe {
        let (mut shared, mut exact) = (mem::zeroed(), Exact::default());
        bloomwire_concurrent_create(&mut shared, &geometry, &options);
        if bloomwire_concurrent_union(&shared, &slot.handle) == BLOOMWIRE_OK {
            exact.union(&slot.exact);
        }
        batch.with(|batch, keys| {
            if bloomwire_concurrent_insert_batch(&shared, batch) == BLOOMWIRE_OK {
                keys.iter().for_each(|key| exact.insert(key));
            }
        });
        for key in exact.counts.keys() {
            let answer = bloomwire_concurrent_contains(&shared, key.as_ptr().cast(), key.len());
            assert_eq!(answer, BLOOMWIRE_MAYBE);
        }
        let status = slot.open((exact, options.secret), vec![], |new, _, _| {
            bloomwire_concurrent_snapshot(new, &shared, ptr::null_mut(), 0)
        });
        bloomwire_concurrent_free(&mut shared);
        status
    }
}
