//! From C's pointers to references. Each function refuses what it can tell is wrong; that the
//! memory is really there, and that nothing else changes it, is for the caller to promise.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::slice;

use bloomwire::Secret;

use crate::status::{Failure, Outcome};

#[inline(always)]
fn check<T>(pointer: *const T, count: usize) -> Outcome {
    let fits = count <= isize::MAX as usize / size_of::<T>();
    if !pointer.is_null() && pointer.is_aligned() && fits {
        Ok(())
    } else {
        Err(Failure::ARGUMENT)
    }
}

#[inline(always)]
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: checked, and valid for `count` items by the caller's promise.
    check(pointer, count).map(|()| unsafe { slice::from_raw_parts(pointer, count) })
}

/// Items to write, each set to `value` first, since C may leave them uninitialised.
#[inline]
pub(crate) unsafe fn filled<'a, T: Copy>(
    pointer: *mut T,
    count: usize,
    value: T,
) -> Outcome<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(pointer, count)?;
    // SAFETY: checked, valid for `count` items by the caller's promise, and written before use.
    unsafe {
        (0..count).for_each(|i| pointer.add(i).write(value));
        Ok(slice::from_raw_parts_mut(pointer, count))
    }
}

#[inline(always)]
pub(crate) unsafe fn bytes<'a>(pointer: *const c_void, len: usize) -> Outcome<&'a [u8]> {
    // SAFETY: the caller's promise is passed on.
    unsafe { items(pointer.cast(), len) }
}

/// Bytes to write, which C may have left uninitialised.
#[inline(always)]
pub(crate) unsafe fn room<'a>(
    pointer: *mut c_void,
    len: usize,
) -> Outcome<&'a mut [MaybeUninit<u8>]> {
    if len == 0 {
        return Ok(&mut []);
    }
    // SAFETY: checked, and valid for `len` bytes by the caller's promise.
    check(pointer.cast::<u8>(), len)
        .map(|()| unsafe { slice::from_raw_parts_mut(pointer.cast(), len) })
}

#[inline(always)]
pub(crate) unsafe fn input<'a, T>(pointer: *const T) -> Outcome<&'a T> {
    // SAFETY: checked, and valid by the caller's promise.
    check(pointer, 1).map(|()| unsafe { &*pointer })
}

/// Stores what `make` gives, if there is somewhere to store it and it succeeds.
#[inline(always)]
pub(crate) unsafe fn output<T>(pointer: *mut T, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    check(pointer, 1)?;
    // SAFETY: checked, and valid by the caller's promise.
    make().map(|value| unsafe { pointer.write(value) })
}

/// Copies a struct of numbers and pointers. It starts with its size as a `u32`, which shows
/// that the caller has this header.
#[inline(always)]
pub(crate) unsafe fn sized<T>(pointer: *const T) -> Outcome<T> {
    check(pointer, 1)?;
    // SAFETY: checked, and valid for the size that it states by the caller's promise.
    unsafe {
        let fits = pointer.cast::<u32>().read() as usize == size_of::<T>();
        fits.then(|| pointer.read()).ok_or(Failure::ARGUMENT)
    }
}

#[inline(always)]
pub(crate) unsafe fn secret<'a>(pointer: *const u8) -> Option<&'a Secret> {
    // SAFETY: null or 16 bytes, by the caller's promise.
    unsafe { pointer.cast::<Secret>().as_ref() }
}

/// Zeroes a handle. The writes are volatile, so that a secret is really wiped.
#[inline(always)]
unsafe fn wipe<H>(handle: *mut H) {
    for word in 0..size_of::<H>() / size_of::<usize>() {
        // SAFETY: a handle is aligned, and writable by the caller's promise.
        unsafe { handle.cast::<usize>().add(word).write_volatile(0) }
    }
}

/// A `T` in the room of a C handle `H`. Zeroed memory holds none.
#[repr(C)]
pub(crate) struct Slot<T> {
    tag: usize,
    value: T,
}

/// A type that lives in C handles.
pub(crate) trait Resident: Sized {
    type Handle;
    /// Marks a handle as holding this type.
    const TAG: usize;

    #[inline(always)]
    fn slot(handle: *const Self::Handle) -> Outcome<*mut Slot<Self>> {
        const {
            assert!(
                size_of::<Slot<Self>>() <= size_of::<Self::Handle>()
                    && align_of::<Slot<Self>>() <= 8
            )
        };
        if check(handle, 1).is_err() {
            return Err(Failure::HANDLE);
        }
        Ok(handle.cast_mut().cast())
    }

    #[inline(always)]
    unsafe fn occupied(handle: *const Self::Handle) -> Outcome<*mut Self> {
        let slot = Self::slot(handle)?;
        // SAFETY: the handle is zeroed or was filled by `put`, by the caller's promise.
        unsafe {
            if (*slot).tag == Self::TAG {
                Ok(&raw mut (*slot).value)
            } else {
                Err(Failure::HANDLE)
            }
        }
    }

    #[inline(always)]
    unsafe fn get<'a>(handle: *const Self::Handle) -> Outcome<&'a Self> {
        // SAFETY: the tag shows a value, which nothing changes meanwhile, by the caller's promise.
        unsafe { Ok(&*Self::occupied(handle)?) }
    }

    #[inline(always)]
    unsafe fn get_mut<'a>(handle: *mut Self::Handle) -> Outcome<&'a mut Self> {
        // SAFETY: the tag shows a value, which nothing else uses meanwhile, by the caller's promise.
        unsafe { Ok(&mut *Self::occupied(handle)?) }
    }

    /// Fills the handle with what `make` gives, or else zeroes it.
    #[inline(always)]
    unsafe fn put(handle: *mut Self::Handle, make: impl FnOnce() -> Outcome<Self>) -> Outcome {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            Self::slot(handle)?;
            // `make` may read other handles, so nothing borrows this one meanwhile.
            let made = make();
            Self::put_in(handle, |place| Ok(place.write(made?)))
        }
    }

    /// `put` for a value that is made in its place.
    #[inline(always)]
    unsafe fn put_in(
        handle: *mut Self::Handle,
        make: impl FnOnce(&mut MaybeUninit<Self>) -> Outcome<&mut Self>,
    ) -> Outcome {
        let slot = Self::slot(handle)?;
        // SAFETY: the handle is writable and not in use, by the caller's promise, and has the room.
        // `make` gives its place back only once it is filled.
        unsafe {
            make(&mut *(&raw mut (*slot).value).cast()).inspect_err(|_| wipe(handle))?;
            (*slot).tag = Self::TAG;
        }
        Ok(())
    }

    /// Drops the value, if there is one, and zeroes the handle.
    #[inline(always)]
    unsafe fn free(handle: *mut Self::Handle) {
        // SAFETY: as for `get_mut`; the zeroes keep the value from being used or dropped again.
        unsafe {
            if let Ok(value) = Self::occupied(handle) {
                value.drop_in_place();
                wipe(handle);
            }
        }
    }
}
