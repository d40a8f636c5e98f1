//! Takes all of the module's memory from the server, so that it counts toward `maxmemory`.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;

use super::api::api;

/// The alignment that the server gives with any allocator that it can be built with.
const ALIGNMENT: usize = align_of::<*mut u8>();

#[global_allocator]
static SERVER: Server = Server;

struct Server;

// SAFETY: the server's allocator is thread-safe, and gives null when it fails. For a stricter
// alignment than its own, a block is enlarged by that alignment, and the first aligned address
// past its start is handed out. That leaves room just before it for the block's address.
unsafe impl GlobalAlloc for Server {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (size, align) = (layout.size(), layout.align());
        // SAFETY: see above. A layout's size and alignment cannot overflow a `usize` together.
        unsafe {
            if align <= ALIGNMENT {
                return (api().try_alloc)(size);
            }
            let block = (api().try_alloc)(size + align);
            if block.is_null() {
                return ptr::null_mut();
            }
            let aligned = block.add(align - block.addr() % align);
            aligned.cast::<*mut u8>().sub(1).write(block);
            aligned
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
