//! The bit array under every format.

use crate::Error;

/// Bit j is bit j mod 8 of byte j div 8.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Bits(pub Vec<u8>);

impl Bits {
    pub fn zeroed(bytes: u64) -> Result<Self, Error> {
        usize::try_from(bytes)
            .ok()
            .and_then(|len| bytemuck::allocation::try_zeroed_vec(len).ok())
            .map(Self)
            .ok_or(Error::OutOfMemory(bytes))
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64 * 8
    }

    pub fn set(&mut self, positions: impl Iterator<Item = u64>) {
        for j in positions {
            self.0[(j / 8) as usize] |= 1 << (j % 8);
        }
    }

    pub fn has(&self, mut positions: impl Iterator<Item = u64>) -> bool {
        positions.all(|j| self.0[(j / 8) as usize] & (1 << (j % 8)) != 0)
    }
}

impl std::fmt::Debug for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bits", self.len())
    }
}
