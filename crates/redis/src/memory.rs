//! How much one command may allocate.
//!
//! The server checks `maxmemory` before a command and not during it, while a few bytes of
//! arguments can ask for terabytes.

use crate::error::{Error, Result};

/// Requests up to this size are left to the server's own check, since reading its figures takes
/// longer than filling that much memory.
const SMALL_BYTES: u64 = 64 << 10;

/// The server's figures, from `INFO memory`.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub used: u64,
    /// 0 if there is no limit.
    pub maxmemory: u64,
    /// Whether the server makes room by evicting keys.
    pub evicts: bool,
    /// 0 if the server cannot tell.
    pub system: u64,
}

impl Usage {
    fn room(self) -> u64 {
        let free = self.maxmemory.saturating_sub(self.used);
        match self {
            Self {
                maxmemory: 0,
                system: 0,
                ..
            } => u64::MAX,
            Self { maxmemory: 0, .. } => self.system.saturating_sub(self.used) / 2,
            // A cache is always full, and would otherwise never take a new filter.
            Self { evicts: true, .. } => free.max(self.maxmemory / 2),
            _ => free,
        }
    }
}

/// Reads the server's figures on demand. There are none for a command that the server must obey,
/// from its primary, its append-only file or a slot's last owner: refusing that would lose keys.
#[derive(Clone, Copy)]
pub struct Budget<'a>(pub &'a dyn Fn() -> Option<Usage>);

impl Budget<'_> {
    pub fn allows(self, bytes: u64) -> bool {
        bytes <= SMALL_BYTES || self.0().is_none_or(|usage| bytes <= usage.room())
    }

    pub fn require(self, bytes: u64) -> Result<()> {
        self.allows(bytes)
            .then_some(())
            .ok_or(Error::OutOfMemory(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_follows_the_servers_limits() {
        // In MiB: used, maxmemory, evicts, system, and the largest request allowed.
        for (used, maxmemory, evicts, system, room) in [
            (30, 100, false, 1000, 70),
            (30, 100, true, 1000, 70),
            (100, 100, true, 1000, 50),
            (200, 0, false, 1000, 400),
            (200, 0, true, 1000, 400),
        ] {
            let usage = Usage {
                used: used << 20,
                maxmemory: maxmemory << 20,
                evicts,
                system: system << 20,
            };
            let budget = Budget(&|| Some(usage));
            assert!(budget.allows(room << 20), "{usage:?}");
            assert!(!budget.allows((room << 20) + 1), "{usage:?}");
        }
    }
}
