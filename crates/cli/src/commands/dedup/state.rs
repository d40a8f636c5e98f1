//! The file in which `dedup --state` keeps its sightings from one run to the next.
//!
//! After `MAGIC` come blocks: a length of 4 bytes and its CRC-32, then that many bytes and their
//! CRC-32, all little-endian. The first block holds the secrets and, as text, the flags that they
//! go with. Each later one holds the time at which it was written (8 bytes), and sightings: the
//! top 12 bytes of a fingerprint, and a time. Blocks are only appended, so a kill can at worst cut
//! the last one short.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

use super::fingerprint::{self, Secrets};
use super::seen::{Seen, Sighting};

const MAGIC: &[u8] = b"BLMWSEEN\x01";
const RECORD: usize = 20;
/// The sightings in one block, at most.
const BLOCK: usize = 1 << 14;
/// A file with fewer sightings than this is not worth rewriting.
const SMALL: usize = 1 << 16;
/// The most sightings that wait in memory for a slow disk.
const MOST_WAITING: usize = 1 << 18;

pub struct State {
    path: PathBuf,
    /// Locked, and at its end.
    file: File,
    /// The first block.
    head: Vec<u8>,
    records: usize,
    /// Sightings whose lines are printed, but may not be on disk yet.
    waiting: Vec<Sighting>,
    /// When those are next recorded.
    due: Instant,
    /// The time of the latest block.
    pub time: u64,
    pub secrets: Secrets,
}

impl State {
    /// Opens or creates the file, and gives its sightings to `seen`. `flags` are those that decide
    /// what a sighting means.
    pub fn open(path: &Path, flags: &str, seen: &mut Seen) -> Result<Self> {
        let opened = lock(path).and_then(|file| Self::read(file, path, flags, seen));
        opened.with_context(|| format!("cannot use the state in {}", path.display()))
    }

    fn read(file: File, path: &Path, flags: &str, seen: &mut Seen) -> Result<Self> {
        let secrets = fingerprint::new_secrets()?;
        let mut state = Self {
            path: path.canonicalize()?,
            head: [secrets.as_flattened(), flags.as_bytes()].concat(),
            records: 0,
            waiting: Vec::new(),
            due: Instant::now(),
            time: 0,
            secrets,
            file,
        };
        if state.file.metadata()?.len() == 0 {
            state.rewrite(seen)?;
            return Ok(state);
        }
        let (mut input, mut magic) = (BufReader::new(&state.file), [0; MAGIC.len()]);
        ensure!(
            input.read_exact(&mut magic).is_ok() && magic == MAGIC,
            "this is not a file that `dedup --state` wrote"
        );
        state.head = read_block(&mut input)?.context(DAMAGED)?;
        let (&[high, low], stored) = split_secrets(&state.head).context(DAMAGED)?;
        ensure!(
            stored == flags.as_bytes(),
            "it was made by `dedup {}`, and this is `dedup {flags}`",
            String::from_utf8_lossy(stored)
        );
        state.secrets = [high, low];

        // What is still remembered depends on the last block's time, so that is found first.
        let start = input.stream_position()?;
        let mut end = start;
        while let Some(block) = read_block(&mut input)? {
            state.time = decode(&block)?.0;
            end = input.stream_position()?;
        }
        input.seek(SeekFrom::Start(start))?;
        while let Some(block) = read_block(&mut input)? {
            for sighting in decode(&block)?.1 {
                ensure!(sighting.time <= state.time, DAMAGED);
                seen.restore(sighting, state.time)?;
                state.records += 1;
            }
        }
        state.file.set_len(end)?;
        state.file.seek(SeekFrom::End(0))?;
        Ok(state)
    }

    /// Adds sightings that `seen` has too, and whose lines have been printed.
    pub fn append(&mut self, sightings: &[Sighting], seen: &Seen) -> Result<()> {
        self.waiting.extend_from_slice(sightings);
        if Instant::now() < self.due && self.waiting.len() < MOST_WAITING {
            return Ok(());
        }
        self.record(seen)
    }

    /// The output goes to disk first, so that after a power cut the state knows no line that the
    /// output has lost. Waiting for that takes at most a tenth of the time.
    fn record(&mut self, seen: &Seen) -> Result<()> {
        let sightings = std::mem::take(&mut self.waiting);
        let Some(last) = sightings.last() else {
            return Ok(());
        };
        let is_file = |out: &Handle| out.as_file().metadata().is_ok_and(|it| it.is_file());
        if let Some(output) = Handle::stdout().ok().filter(is_file) {
            let start = Instant::now();
            sync(output.as_file()).context("cannot write the output to disk")?;
            self.due = start + 10 * start.elapsed();
        }
        self.time = last.time;
        self.records += sightings.len();
        let saved = match self.records > SMALL.max(3 * seen.len()) {
            true => self.rewrite(seen),
            false => write_sightings(&self.file, self.time, sightings.iter().copied()),
        };
        saved.with_context(|| self.failure())
    }

    /// Waits until the disk has everything.
    pub fn close(mut self, seen: &Seen) -> Result<()> {
        self.record(seen)?;
        sync(&self.file).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot save the state in {}", self.path.display())
    }

    /// Replaces the file with one that has each line once. The lock allows the new file a fixed
    /// name, so that kills leave one such file at most.
    fn rewrite(&mut self, seen: &Seen) -> Result<()> {
        let mut name = self.path.clone().into_os_string();
        name.push(".bloomwire-new");
        let _ = fs::remove_file(&name);
        let mut file = private().create_new(true).open(&name)?;
        file.try_lock()?;
        file.write_all(MAGIC)?;
        write_block(&mut file, &self.head)?;
        write_sightings(&file, self.time, seen.iter())?;
        sync(&file)?;
        fs::rename(&name, &self.path)?;
        (self.file, self.records) = (file, seen.len());
        Ok(())
    }
}

const DAMAGED: &str = "the file is damaged; without it, every line counts as new once more";

/// Only its owner may read the file, since it tells which lines were seen.
fn private() -> fs::OpenOptions {
    let mut options = File::options();
    options.read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn lock(path: &Path) -> Result<File> {
    loop {
        let file = private().create(true).truncate(false).open(path)?;
        ensure!(file.metadata()?.is_file(), "this is not a plain file");
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another `dedup` is using it"),
            locked => locked?,
        }
        // The lock's last holder may have replaced the file since it was opened here.
        if Handle::from_file(file.try_clone()?)? == Handle::from_path(path)? {
            return Ok(file);
        }
    }
}

/// Some file systems, and every pipe, cannot do this.
fn sync(file: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match file.sync_data() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        synced => synced,
    }
}

fn split_secrets(head: &[u8]) -> Option<(&Secrets, &[u8])> {
    let (secrets, flags) = head.split_at_checked(size_of::<Secrets>())?;
    Some((secrets.as_chunks().0.try_into().ok()?, flags))
}

fn write_sightings(file: &File, time: u64, all: impl Iterator<Item = Sighting>) -> Result<()> {
    let (mut out, mut all) = (BufWriter::new(file), all.peekable());
    while all.peek().is_some() {
        let mut block = Vec::from(time.to_le_bytes());
        for sighting in all.by_ref().take(BLOCK) {
            block.extend_from_slice(&sighting.line.to_le_bytes()[4..]);
            block.extend_from_slice(&sighting.time.to_le_bytes());
        }
        write_block(&mut out, &block)?;
    }
    Ok(out.flush()?)
}

fn decode(block: &[u8]) -> Result<(u64, impl Iterator<Item = Sighting>)> {
    let (time, records) = block.split_first_chunk().context(DAMAGED)?;
    let sightings = records.as_chunks::<RECORD>().0.iter().map(|record| {
        let (mut line, mut time) = ([0; 16], [0; 8]);
        line[4..].copy_from_slice(&record[..12]);
        time.copy_from_slice(&record[12..]);
        Sighting {
            line: u128::from_le_bytes(line),
            time: u64::from_le_bytes(time),
        }
    });
    Ok((u64::from_le_bytes(*time), sightings))
}

fn write_block(out: &mut impl Write, block: &[u8]) -> Result<()> {
    for part in [&u32::try_from(block.len())?.to_le_bytes(), block] {
        out.write_all(part)?;
        out.write_all(&crc32fast::hash(part).to_le_bytes())?;
    }
    Ok(())
}

/// Gives nothing at the end of the file, and for a block that the end cuts short.
fn read_block(input: &mut impl Read) -> Result<Option<Vec<u8>>> {
    let mut checked = |length: usize| {
        let mut part = Vec::new();
        input.take(length as u64 + 4).read_to_end(&mut part)?;
        if part.len() < length + 4 {
            return Ok(None);
        }
        let crc = part.split_off(length);
        ensure!(crc == crc32fast::hash(&part).to_le_bytes(), DAMAGED);
        Ok(Some(part))
    };
    let Some(length) = checked(4)? else {
        return Ok(None);
    };
    checked(u32::from_le_bytes(length[..].try_into()?) as usize)
}
