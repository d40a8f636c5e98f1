//! `embedded-storage`'s NOR flash as the store's.

use embedded_storage::nor_flash::NorFlash;

use super::store::{Flash, Layout};

/// The largest `READ_SIZE` that is served.
const WINDOW: usize = 64;

pub(super) struct Nor<F>(pub(super) F);

impl<F: NorFlash> Nor<F> {
    /// The layout of two slots, if they lie on the chip.
    pub(super) fn layout(&self, addresses: [u32; 2], slot_bytes: u32) -> Option<Layout> {
        let end = u64::from(addresses[0].max(addresses[1])) + u64::from(slot_bytes);
        let fits = end <= self.0.capacity() as u64 && (1..=WINDOW).contains(&F::READ_SIZE);
        fits.then_some(Layout {
            addresses,
            slot_bytes,
            sector_bytes: F::ERASE_SIZE.try_into().ok()?,
            write_bytes: F::WRITE_SIZE.try_into().ok()?,
        })
    }
}

impl<F: NorFlash> Flash for Nor<F> {
    fn read(&mut self, mut address: u32, mut buffer: &mut [u8]) -> bool {
        if F::READ_SIZE == 1 {
            return self.0.read(address, buffer).is_ok();
        }
        // Some drivers also want their buffer aligned in memory.
        #[repr(align(8))]
        struct Window([u8; WINDOW]);
        let mut window = Window([0; WINDOW]);
        while !buffer.is_empty() {
            let skipped = (address % F::READ_SIZE as u32) as usize;
            let len = buffer.len().min(WINDOW - WINDOW % F::READ_SIZE - skipped);
            let units = window
                .0
                .get_mut(..(skipped + len).next_multiple_of(F::READ_SIZE));
            let units = units.unwrap_or_default();
            if self.0.read(address - skipped as u32, units).is_err() {
                return false;
            }
            let (piece, rest) = buffer.split_at_mut(len);
            (piece.iter_mut().zip(units.iter().skip(skipped))).for_each(|(to, from)| *to = *from);
            (address, buffer) = (address.wrapping_add(len as u32), rest);
        }
        true
    }

    fn program(&mut self, address: u32, bytes: &[u8]) -> bool {
        self.0.write(address, bytes).is_ok()
    }

    fn erase(&mut self, address: u32) -> bool {
        let end = address.checked_add(F::ERASE_SIZE as u32);
        end.is_some_and(|end| self.0.erase(address, end).is_ok())
    }
}
