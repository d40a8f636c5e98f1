//! Huge pages for the Rust peers and the baselines. Bloomwire asks for its own, and without them a
//! peer would lose to TLB misses and not to a better filter.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static ADVISING: AtomicBool = AtomicBool::new(false);

/// Asks for huge pages for all that `make` allocates.
pub fn huge<T>(make: impl FnOnce() -> T) -> T {
    ADVISING.store(true, Relaxed);
    let made = make();
    ADVISING.store(false, Relaxed);
    made
}

/// How much of this process lies on huge pages; 0 where the system does not say.
pub fn huge_bytes() -> u64 {
    let totals = fs::read_to_string("/proc/self/smaps_rollup").unwrap_or_default();
    let mut words = totals
        .split_whitespace()
        .skip_while(|&word| word != "AnonHugePages:");
    words.nth(1).and_then(|kib| kib.parse().ok()).unwrap_or(0) * 1024
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every block comes from `System` and goes back to it, with the caller's layout.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps this same contract.
        let block = unsafe { System.alloc(layout) };
        #[cfg(target_os = "linux")]
        if ADVISING.load(Relaxed) && !block.is_null() {
            const HUGE: usize = 2 << 20;
            let skipped = block.addr().wrapping_neg() % HUGE;
            let len = layout.size().saturating_sub(skipped) / HUGE * HUGE;
            // SAFETY: the range is empty or within the block, and the advice changes no contents.
            unsafe { libc::madvise(block.wrapping_add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
        }
        block
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of both calls, and the zeros fill a new block.
        unsafe {
            if !ADVISING.load(Relaxed) {
                return System.alloc_zeroed(layout);
            }
            // The advice must come before the first write.
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps this same contract.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps this same contract.
        unsafe { System.dealloc(block, layout) }
    }
}
