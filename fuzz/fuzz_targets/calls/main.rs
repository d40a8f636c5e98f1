//! Any sequence of C calls on two handles. Neither may ever deny a key that an exact set holds,
//! and a call that fails may change nothing.

#![no_main]

mod calls;
mod exact;
mod keys;
mod slot;

use arbitrary::{Arbitrary, Unstructured};
use bloomwire_fuzz::within;

use crate::calls::Call;
use crate::slot::Slot;

const MOST_CALLS: usize = 48;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = Unstructured::new(bytes);
    within(4 << 20, || {
        let (mut ours, mut other) = (Slot::closed(), Slot::closed());
        for _ in 0..MOST_CALLS {
            let (false, Ok(call)) = (bytes.is_empty(), Call::arbitrary(&mut bytes)) else {
                break;
            };
            let before = ours.file();
            let status = call.run(&mut ours, &mut other);
            assert!(status >= 0 || ours.file() == before, "{call:?}: {status}");
            ours.check();
        }
    });
});
