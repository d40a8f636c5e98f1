//! Sorted runs of digests in a file, read back by range.

use alloc::vec::Vec;
use core::ops::RangeInclusive;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::memory::{push, resize};
use super::sort::within;
use crate::base::checksum;
use crate::base::error::{Error, Result};

/// One digest in this many stays in memory, to say where a range lies in the file. The file is read
/// in whole strides.
const STRIDE: usize = 1024;

struct Run {
    /// In digests, from the start of the file.
    start: u64,
    len: usize,
    samples: Vec<u64>,
    /// The CRC of each stride, taken before it was written.
    crcs: Vec<u32>,
}

pub(super) struct Spill {
    file: Mutex<File>,
    runs: Vec<Run>,
}

impl Spill {
    /// The file has no name, so it goes away however the process ends.
    pub(super) fn new(directory: &Path) -> Result<Self> {
        Ok(Self {
            file: Mutex::new(tempfile::tempfile_in(directory)?),
            runs: Vec::new(),
        })
    }

    /// The digests in all runs.
    pub(super) fn len(&self) -> u64 {
        self.runs.last().map_or(0, |run| run.start + run.len as u64)
    }

    /// Adds a run of digests, which rise through all the `pieces`. A failure adds nothing.
    pub(super) fn write(&mut self, pieces: &[Vec<u64>]) -> Result<()> {
        let mut run = Run {
            start: self.len(),
            len: 0,
            samples: Vec::new(),
            crcs: Vec::new(),
        };
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(8 * run.start))?;
        let mut file = BufWriter::new(file);
        for piece in pieces {
            file.write_all(bytemuck::cast_slice(piece))?;
            let (rest, fresh) = piece.split_at(piece.len().min(run.len.wrapping_neg() % STRIDE));
            if let Some(crc) = run.crcs.last_mut() {
                *crc = checksum::extend(*crc, bytemuck::cast_slice(rest));
            }
            for stride in fresh.chunks(STRIDE) {
                push(&mut run.samples, stride[0])?;
                push(&mut run.crcs, checksum::of(bytemuck::cast_slice(stride)))?;
            }
            run.len += piece.len();
        }
        file.flush()?;
        push(&mut self.runs, run)
    }

    /// Appends each run's digests in `range`, and calls `tidy` after each.
    pub(super) fn read(
        &self,
        range: &RangeInclusive<u64>,
        digests: &mut Vec<u64>,
        mut tidy: impl FnMut(&mut Vec<u64>) -> Result<()>,
    ) -> Result<()> {
        for run in &self.runs {
            let samples = within(&run.samples, range);
            let first = samples.start.saturating_sub(1) * STRIDE;
            let (kept, count) = (digests.len(), run.len.min(samples.end * STRIDE) - first);
            resize(digests, kept + count)?;
            {
                let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(8 * (run.start + first as u64)))?;
                file.read_exact(bytemuck::cast_slice_mut(&mut digests[kept..]))?;
            }
            let strides = digests[kept..].chunks(STRIDE);
            let is_sound =
                |(stride, &crc): (&[u64], &u32)| checksum::of(bytemuck::cast_slice(stride)) == crc;
            if !strides.zip(&run.crcs[first / STRIDE..]).all(is_sound) {
                return Err(Error::DamagedWork);
            }
            let wanted = within(&digests[kept..], range);
            digests.truncate(kept + wanted.end);
            digests.drain(kept..kept + wanted.start);
            tidy(digests)?;
        }
        Ok(())
    }
}
