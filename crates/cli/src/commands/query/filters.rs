//! One or more filters, asked together. Those that hash alike share each key's digest.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use bloomwire::{Digest, Filter, Hasher, Secret, View};

use crate::digests;
use crate::input::{self, Batch};
use crate::stored::Stored;

/// The keys asked at once, which bounds the answers held however many the filters.
const RUN: usize = 2048;

/// Whether a file named after the `first` filter is one too, and not a list of keys. A filter that
/// has lost its start, or all its bytes, must not pass for a list: its keys would read as absent.
pub fn is_filter(path: &Path, first: &Path) -> bool {
    // A pipe can be read only once.
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else {
        return false;
    };
    let mut start = Vec::new();
    let read = input::unpacked(file).and_then(|bytes| bytes.take(5).read_to_end(&mut start));
    let is_named_alike = path.extension().is_some() && path.extension() == first.extension();
    start == b"BLMW\x01"
        || input::has_extension(path, &["bloom"])
        || is_named_alike && read.is_ok_and(|length| length == 0)
}

pub struct Filters<'a> {
    files: &'a [Stored],
    /// Each file's filter, and the place of its hasher in `hashers`.
    filters: Vec<(Filter<View<'a>>, usize)>,
    /// The different hashers, with no rule on length. The reading threads apply the first.
    hashers: Vec<(Hasher, Vec<Digest>)>,
    key_length: u16,
    answers: Vec<Vec<bool>>,
}

impl<'a> Filters<'a> {
    /// Among several files, `secret` is for those that have one.
    pub fn open(files: &'a [Stored], secret: Option<Secret>, unverified: bool) -> Result<Self> {
        let view = match unverified {
            true => Stored::view_unverified,
            false => Stored::view,
        };
        let mut all = Self {
            files,
            filters: Vec::new(),
            hashers: Vec::new(),
            key_length: 0,
            answers: vec![Vec::new(); files.len()],
        };
        for file in files {
            let filter = view(file, secret).or_else(|error| match files.len() {
                1 => Err(error),
                _ => view(file, None).map_err(|_| error),
            })?;
            all.add(filter, &file.path)?;
        }
        Ok(all)
    }

    fn add(&mut self, filter: Filter<View<'a>>, path: &Path) -> Result<()> {
        let (name, length) = (path.display(), filter.hasher().key_length());
        let hasher = filter.hasher().with_key_length(0);
        if let Some((first, _)) = self.hashers.first() {
            ensure!(
                hasher.key_type() == first.key_type(),
                "{name} has {} keys and the first filter has {} keys; ask them apart",
                hasher.key_type().name(),
                first.key_type().name()
            );
        }
        ensure!(
            length == 0 || self.key_length == 0 || length == self.key_length,
            "{name} has keys of {length} bytes and an earlier filter has keys of {}; ask them apart",
            self.key_length
        );
        self.key_length = self.key_length.max(length);
        let known = self.hashers.iter().position(|known| known.0 == hasher);
        self.filters
            .push((filter, known.unwrap_or(self.hashers.len())));
        if known.is_none() {
            self.hashers.push((hasher, Vec::new()));
        }
        Ok(())
    }

    /// How keys are spelled, checked and hashed as they are read.
    pub fn hasher(&self) -> Hasher {
        self.hashers[0].0.with_key_length(self.key_length)
    }

    /// Gives `visit` each filter's answers, for one run of the batch's keys after another.
    pub fn each(
        &mut self,
        batch: &Batch,
        digests: &[Digest],
        mut visit: impl FnMut(&[Vec<bool>]) -> Result<()>,
    ) -> Result<()> {
        if self.hashers[0].0.key_type().is_blocklist() {
            return self.each_unhashed(batch, visit);
        }
        for (run, first) in digests.chunks(RUN).enumerate() {
            for (hasher, digests) in &mut self.hashers[1..] {
                digests.resize(first.len(), Digest::default());
                batch.digest(hasher, run * RUN, digests)?;
            }
            let filters = self.files.iter().zip(&self.filters);
            for ((file, (filter, hasher)), answers) in filters.zip(&mut self.answers) {
                let digests = match *hasher {
                    0 => first,
                    other => &self.hashers[other].1,
                };
                file.steady(|| digests::probe(filter, digests, answers))?;
            }
            visit(&self.answers)?;
        }
        Ok(())
    }

    fn each_unhashed(
        &mut self,
        batch: &Batch,
        mut visit: impl FnMut(&[Vec<bool>]) -> Result<()>,
    ) -> Result<()> {
        for keys in Vec::from_iter(batch.keys()).chunks(RUN) {
            let filters = self.files.iter().zip(&self.filters);
            for ((file, (filter, _)), answers) in filters.zip(&mut self.answers) {
                answers.resize(keys.len(), true);
                file.steady(|| Ok(filter.contains_batch(keys, answers)?))?;
            }
            visit(&self.answers)?;
        }
        Ok(())
    }

    /// Sets `present` to whether any filter may hold each key.
    pub fn any(
        &mut self,
        batch: &Batch,
        digests: &[Digest],
        present: &mut Vec<bool>,
    ) -> Result<()> {
        present.clear();
        self.each(batch, digests, |answers| {
            let start = present.len();
            present.resize(start + answers[0].len(), false);
            for answers in answers {
                let pairs = present[start..].iter_mut().zip(answers);
                pairs.for_each(|(present, answer)| *present |= answer);
            }
            Ok(())
        })
    }
}
