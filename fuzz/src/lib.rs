//! What the targets share. libFuzzer itself catches crashes and hangs.

use std::fs::File;
use std::os::unix::fs::FileExt;

use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Runs `work`, which may take at most `bytes` of the heap at any one time.
pub fn within<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let result = work();
    let taken = HEAP.peak_usage().saturating_sub(before);
    assert!(taken <= bytes, "took {taken} bytes, and {bytes} would do");
    result
}

/// Runs `work` on a nameless file that holds `bytes`.
pub fn on_disk<T>(bytes: &[u8], work: impl FnOnce(&File) -> T) -> T {
    thread_local! {
        static FILE: File = tempfile::tempfile().unwrap();
    }
    FILE.with(|file| {
        file.write_all_at(bytes, 0).unwrap();
        file.set_len(bytes.len() as u64).unwrap();
        work(file)
    })
}

/// Makes both CRCs of a Bloomwire file right, at the places that docs/reference/format.md gives.
pub fn seal(file: &mut [u8]) {
    let body = crc32fast::hash(&file[64..]);
    file[56..60].copy_from_slice(&body.to_le_bytes());
    let own = crc32fast::hash(&file[..60]);
    file[60..64].copy_from_slice(&own.to_le_bytes());
}
