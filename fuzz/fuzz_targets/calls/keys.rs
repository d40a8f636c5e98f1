//! Batches of keys, in every layout of `bloomwire_keys`.

use arbitrary::Arbitrary;
use bloomwire_capi::*;

#[derive(Arbitrary, Debug)]
pub struct Batch {
    layout: Layout,
    first: u8,
    count: u8,
    width: u8,
}

#[derive(Arbitrary, Debug)]
enum Layout {
    U64,
    Fixed,
    Offsets32,
    Offsets64,
    Slices,
}

impl Batch {
    /// Gives `call` the batch as C describes it, and each of its keys.
    pub fn with<T>(&self, call: impl FnOnce(&bloomwire_keys, &[Vec<u8>]) -> T) -> T {
        let (count, width) = (usize::from(self.count % 100), usize::from(self.width % 40));
        let numbers: Vec<u64> = (self.first.into()..).take(count).collect();
        let key = |&number: &u64| {
            let len = match self.layout {
                Layout::U64 => 8,
                Layout::Fixed => width,
                _ => width + number as usize % 3 * usize::from(self.width >> 7),
            };
            number.to_le_bytes().into_iter().cycle().take(len).collect()
        };
        let keys: Vec<Vec<u8>> = numbers.iter().map(key).collect();
        let joined = keys.concat();
        let (data, len) = (joined.as_ptr().cast(), joined.len());
        let mut wide = vec![0];
        for key in &keys {
            wide.push(wide[wide.len() - 1] + key.len() as u64);
        }
        let narrow: Vec<u32> = wide.iter().map(|&offset| offset as u32).collect();
        let slices: Vec<_> = keys.iter().map(|key| slice(key)).collect();
        let described = match self.layout {
            Layout::U64 => bloomwire_keys_u64(numbers.as_ptr(), count),
            Layout::Fixed => bloomwire_keys_fixed(data, width, count),
            Layout::Offsets32 => bloomwire_keys_offsets32(data, len, narrow.as_ptr(), count),
            Layout::Offsets64 => bloomwire_keys_offsets64(data, len, wide.as_ptr(), count),
            Layout::Slices => bloomwire_keys_slices(slices.as_ptr(), count),
        };
        call(&described, &keys)
    }
}

pub fn slice(key: &[u8]) -> bloomwire_slice {
    bloomwire_slice {
        data: key.as_ptr().cast(),
        len: key.len(),
    }
}
