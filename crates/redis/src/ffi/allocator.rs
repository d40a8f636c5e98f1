//! Takes all of the module's memory from the server, so that it counts toward `maxmemory`.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;

use super::api::api;

/// The alignment that the server gives with any allocator that it can be built with.
const ALIGNMENT: usize = align_of::<*mut u8>();

#[global_allocator]
static SERVER: Server = Server;

struct Server;

/// Allocates through `take`, which gives a block of that many bytes or null. For a stricter
/// alignment than the server's, a block is enlarged by that alignment, and the first aligned
/// address past its start is handed out. That leaves room just before it for the block's address.
///
/// # Safety
/// `take` is one of the server's allocating functions.
unsafe fn allocate(layout: Layout, take: impl FnOnce(usize) -> *mut u8) -> *mut u8 {
    let (size, align) = (layout.size(), layout.align());
    if align <= ALIGNMENT {
        return take(size);
    }
    // A layout's size and alignment cannot overflow a `usize` together.
    let block = take(size + align);
    if block.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: the block has `align` spare bytes, and at least a pointer's worth is skipped.
    unsafe {
        let aligned = block.add(align - block.addr() % align);
        aligned.cast::<*mut u8>().sub(1).write(block);
        aligned
    }
}

// SAFETY: the server's allocator is thread-safe, and gives null when it fails.
unsafe impl GlobalAlloc for Server {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the function is the server's.
        unsafe { allocate(layout, |size| (api().try_alloc)(size)) }
    }

    /// Where it can, this leaves a large filter's pages untouched until they are used.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the functions are the server's, and a block is written within its size.
        unsafe {
            allocate(layout, |size| match api().try_calloc {
                Some(try_calloc) => try_calloc(1, size),
                None => {
                    let block = (api().try_alloc)(size);
                    if !block.is_null() {
                        block.write_bytes(0, size);
                    }
                    block
                }
            })
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` gave `pointer` for this layout.
        unsafe {
            (api().free)(match layout.align() {
                ..=ALIGNMENT => pointer,
                _ => pointer.cast::<*mut u8>().sub(1).read(),
            });
        }
    }
}
