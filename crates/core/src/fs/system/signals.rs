//! Puts off the signals that ask a process to end.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

/// While this lives, such a signal waits, unless another thread takes it.
pub struct Deferred(libc::sigset_t);

impl Deferred {
    pub fn start() -> Self {
        let (mut ending, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
        // SAFETY: both sets are ours to write, and all zeros is a valid one.
        unsafe {
            libc::sigemptyset(ending.as_mut_ptr());
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                libc::sigaddset(ending.as_mut_ptr(), signal);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, ending.as_ptr(), before.as_mut_ptr());
            Self(before.assume_init())
        }
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `start` was given by the system.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, core::ptr::null_mut()) };
    }
}
