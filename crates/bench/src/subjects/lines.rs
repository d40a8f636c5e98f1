//! The machine's limit for a large filter: one prefetched cache line read for each digest.

use anyhow::{Result, bail};
use bloomwire::{Digest, Kind, plan};

use super::{Call, Subject};
use crate::keys::Keys;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([bool; 64]);

pub struct Lines {
    lines: Vec<Line>,
    /// How many digests ahead to fetch.
    distance: usize,
    /// Whether to stop at the second-level cache, which on some CPUs keeps more reads in flight.
    second_level: bool,
}

impl Lines {
    /// As many lines as a blocked filter has.
    pub fn new(n: u64, rate: f64) -> Result<Self> {
        let count = plan(Kind::Blocked, n, rate)?.bytes() / 64;
        Ok(Self {
            lines: vec![Line([true; 64]); count as usize],
            distance: 0,
            second_level: false,
        })
    }

    #[inline(never)]
    fn read<const SECOND_LEVEL: bool>(&self, digests: &[Digest], answers: &mut [bool]) {
        let line = |digest: &Digest| {
            let digest = u128::from(u64::from_le_bytes(digest.to_bytes()));
            &self.lines[((digest * self.lines.len() as u128) >> 64) as usize]
        };
        for (i, (digest, answer)) in digests.iter().zip(answers).enumerate() {
            if let Some(later) = digests.get(i + self.distance) {
                prefetch::<SECOND_LEVEL>(line(later));
            }
            *answer = line(digest).0[0];
        }
    }
}

#[inline(always)]
#[allow(unsafe_code)]
fn prefetch<const SECOND_LEVEL: bool>(line: &Line) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch changes no memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if SECOND_LEVEL {
            _mm_prefetch::<_MM_HINT_T1>(line.0.as_ptr().cast());
        } else {
            _mm_prefetch::<_MM_HINT_T0>(line.0.as_ptr().cast());
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch changes no memory, registers or flags.
    unsafe {
        if SECOND_LEVEL {
            std::arch::asm!("prfm pldl2keep, [{}]", in(reg) line, options(nostack, readonly));
        } else {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) line, options(nostack, readonly));
        }
    }
    let _ = line;
}

impl Subject for Lines {
    fn bits(&self) -> u64 {
        self.lines.len() as u64 * 512
    }

    fn clear(&mut self) {}

    fn insert(&mut self, _: Keys, _: Call) -> Result<()> {
        bail!("lines are only read")
    }

    fn query(&self, keys: Keys, _: Call, answers: &mut [bool]) -> Result<()> {
        match keys {
            Keys::Digests(digests) if self.second_level => self.read::<true>(digests, answers),
            Keys::Digests(digests) => self.read::<false>(digests, answers),
            _ => bail!("lines are read by digest"),
        }
        Ok(())
    }

    fn fastest_call(&self) -> Call {
        Call::Batch
    }

    /// The setting is the distance, with `-l2` after it for the second-level cache.
    fn tune(&mut self, setting: Option<&str>) -> Result<()> {
        let setting = setting.unwrap_or("32");
        self.second_level = setting.ends_with("-l2");
        self.distance = setting.trim_end_matches("-l2").parse()?;
        Ok(())
    }

    fn is_filter(&self) -> bool {
        false
    }
}
