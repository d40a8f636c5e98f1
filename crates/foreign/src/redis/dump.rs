//! A whole dump as one file, for the common interface.

use std::io::{self, Write};

use bytes::Buf;

use super::{Filter, HEADER_ITERATOR, Layout, Options};
use crate::bits::Input;
use crate::error::require;
use crate::scheme::Scheme;
use crate::{Error, Format, Info, Size};

/// Takes the next reply of `BF.SCANDUMP` from a file.
fn next_reply<'a>(file: &mut &'a [u8]) -> Result<(i64, &'a [u8]), Error> {
    let (iterator, length) = (file.try_get_i64_le()?, file.try_get_u64_le()?);
    let data = usize::try_from(length)
        .ok()
        .and_then(|length| file.split_off(..length));
    let cut = || Error::Malformed(format!("it ends inside a chunk of {length} bytes"));
    Ok((iterator, data.ok_or_else(cut)?))
}

impl Filter {
    pub(crate) fn sized(format: Format, capacity: u64, size: Size) -> Result<Self, Error> {
        let Size::Rate(rate) = size else {
            return Err(Error::Parameter(
                "RedisBloom is sized by rate, not by bits per key".into(),
            ));
        };
        let non_scaling = format == Format::RedisNonScaling;
        Self::new(Layout::new(Options {
            capacity,
            rate,
            non_scaling,
            ..Options::default()
        })?)
    }

    /// Unlike `BF.LOADCHUNK`, insists on every chunk, since a missing one loses keys.
    pub(crate) fn read(input: &mut Input) -> Result<Self, Error> {
        let mut file = &input[..];
        let (mut loaded, header) = next_reply(&mut file)?;
        require!(
            loaded == HEADER_ITERATOR,
            Malformed,
            "it does not start with a dump's header"
        );
        let layout = Layout::from_header(header)?;
        let bytes = layout.array_bytes();
        require!(
            bytes <= file.len() as u64,
            Malformed,
            "the header claims {bytes} bytes of bits, and {} bytes follow it",
            file.len()
        );
        let (mut filter, mut chunks) = (Self::new(layout)?, Vec::new());
        while loaded < HEADER_ITERATOR + bytes as i64 {
            let (iterator, data) = next_reply(&mut file)?;
            loaded += data.len() as i64;
            require!(
                iterator == loaded,
                Malformed,
                "a chunk is missing or out of order"
            );
            let end = input.len() - file.len();
            chunks.push((iterator, end - data.len()..end));
        }
        // The reply that ends a dump is (0, nothing), and may have been saved too.
        require!(
            file.is_empty() || file == [0; 16],
            Malformed,
            "bytes follow the last chunk"
        );
        // Last first, so that a file in memory can shrink as the filter fills.
        for (iterator, data) in chunks.into_iter().rev() {
            filter.load_chunk(iterator, &input[data.clone()])?;
            if let Input::Owned(bytes) = input
                && bytes.len() - data.start >= 1 << 20
            {
                bytes.truncate(data.start);
                bytes.shrink_to_fit();
            }
        }
        Ok(filter)
    }
}

impl Scheme for Filter {
    fn insert(&mut self, key: &[u8]) -> Result<bool, Error> {
        Filter::insert(self, key)
    }

    fn contains(&self, key: &[u8]) -> bool {
        Filter::contains(self, key)
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let header = self.layout.to_header();
        for (iterator, data) in [(HEADER_ITERATOR, &header[..])]
            .into_iter()
            .chain(self.chunks())
        {
            out.write_all(&iterator.to_le_bytes())?;
            out.write_all(&(data.len() as u64).to_le_bytes())?;
            out.write_all(data)?;
        }
        Ok(())
    }

    fn info(&self) -> Info {
        let layout = &self.layout;
        let (format, target_rate) = match layout.expansion() {
            Some(_) => (Format::Redis, layout.layers[0].rate * 2.0),
            None => (Format::RedisNonScaling, layout.layers[0].rate),
        };
        let layers = layout.layers.iter().zip(&self.arrays);
        let chain = layers
            .map(|(layer, bits)| Info::classic(format, "murmur64a", &bits.0, layer.hashes))
            .reduce(|older, mut newer| {
                newer.estimated_rate += older.estimated_rate * (1.0 - newer.estimated_rate);
                newer
            })
            .expect("a filter has a layer");
        Info {
            bytes: layout.array_bytes(),
            capacity: Some(layout.capacity()),
            target_rate: Some(target_rate),
            estimated_keys: layout.items() as f64,
            ..chain
        }
    }
}
