//! Adds keys to a file where it is: alone, or beside the users of a shared filter.

#![allow(unsafe_code)]

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bloomwire::{Ability, Error, Filter, Hasher, MappedMut, Secret, View};

use crate::commands::update::Update;
use crate::digests::{self, DigestSpool};
use crate::distinct::distinct;
use crate::fill::Overfill;
use crate::replace;
use crate::stored::{self, Stored};

/// A filter up to this size is copied, to see what the keys would make of it.
const SMALL: usize = 16 << 20;
/// A larger one is judged by this many bytes, so as not to read the rest.
const SAMPLE: usize = 256 << 10;

/// Every key is read first, so that a bad one leaves the file as it was.
pub fn add(update: &Update, overfill: &Overfill) -> Result<()> {
    let (path, secret) = (&update.filter, update.secret.read()?);
    replace::check(path, &update.keys.paths())?;
    let hasher = {
        let file = Stored::open(path)?;
        let filter = file.view_unverified(secret)?;
        stored::require(
            path,
            filter.geometry().kind(),
            Ability::Share,
            "take keys in place",
        )?;
        *filter.hasher()
    };
    let mut spool = DigestSpool::default();
    (update.keys.hashed(&hasher)?).for_each(|_, digests| spool.push(digests))?;
    let keys = distinct(spool)?;

    let job = Job {
        path,
        secret,
        hasher,
        overfill,
    };
    // SAFETY: every Bloomwire writer takes the file's lock, or replaces the file by renaming.
    match unsafe { MappedMut::open(path, secret.as_ref()) } {
        #[cfg(unix)]
        Err(Error::InUse) => job.share(keys),
        opened => job.commit(opened, keys),
    }
}

struct Job<'a> {
    path: &'a Path,
    secret: Option<Secret>,
    /// The one that hashed the keys.
    hasher: Hasher,
    overfill: &'a Overfill,
}

impl Job<'_> {
    fn commit(&self, opened: Result<MappedMut, Error>, mut keys: DigestSpool) -> Result<()> {
        let mut mapped = opened.with_context(|| self.failure())?;
        self.check(&mut keys)?;
        let inserted = keys.for_each(|digests| Ok(mapped.insert_batch(digests)?));
        (inserted.and_then(|()| Ok(mapped.commit()?))).with_context(|| self.failure())
    }

    #[cfg(unix)]
    fn share(&self, mut keys: DigestSpool) -> Result<()> {
        // SAFETY: a shared filter's users change it only atomically, and other writers refuse it.
        let opened = unsafe { bloomwire::Shared::open(self.path, self.secret.as_ref()) };
        let shared = opened.with_context(|| self.failure())?;
        self.check(&mut keys)?;
        let inserted = keys.for_each(|digests| Ok(shared.insert_batch(digests)?));
        (inserted.and_then(|()| Ok(shared.checkpoint()?))).with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot change {} in place", self.path.display())
    }

    /// Refuses keys that the file, which can no longer be replaced, should not take.
    fn check(&self, keys: &mut DigestSpool) -> Result<()> {
        let file = Stored::open(self.path)?;
        let filter = file.view_unverified(self.secret)?;
        ensure!(
            *filter.hasher() == self.hasher,
            "{} was rebuilt with another hash while the keys were read; run this again",
            self.path.display()
        );
        if filter.payload().len() > SMALL {
            return self.check_by_sample(&filter, keys);
        }
        let mut copy = filter.to_heap()?;
        let before = copy.estimated_keys();
        keys.for_each(|digests| Ok(copy.insert_batch(digests)?))?;
        self.overfill.check(self.path, &copy, before)
    }

    fn check_by_sample(&self, filter: &Filter<View<'_>>, keys: &mut DigestSpool) -> Result<()> {
        let (geometry, sample) = (filter.geometry(), &filter.payload()[..SAMPLE]);
        let clear: u32 = sample.iter().map(|byte| byte.count_zeros()).sum();
        let load = -(f64::from(clear.max(1)) / (8 * SAMPLE) as f64).ln();
        let held = load * geometry.cells() as f64 / f64::from(geometry.hashes());

        // The sample holds so many of a full filter's keys, give or take their square root.
        let sampled = geometry.capacity() as f64 * SAMPLE as f64 / filter.payload().len() as f64;
        let most = geometry.capacity() as f64 * (1.0 + 4.0 / sampled.sqrt());
        if geometry.capacity() == 0 || held + keys.count() as f64 <= most {
            return Ok(());
        }
        let (mut new, mut present) = (0, Vec::new());
        keys.for_each(|digests| {
            digests::probe(filter, digests, &mut present)?;
            new += present.iter().filter(|&&present| !present).count();
            Ok(())
        })?;
        let all = held + new as f64;
        if new == 0 || all <= most {
            return Ok(());
        }
        (self.overfill).refuse(self.path, geometry, all, geometry.rate_at(all as u64))
    }
}
