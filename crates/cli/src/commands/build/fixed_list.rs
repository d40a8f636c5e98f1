//! `bloomwire build --kind static`: a list that is known in full, and keys that must stay out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use bloomwire::{Amendment, Builder, Digest, Error, Filter, Hasher};

use super::design::Blueprint;
use super::lengths::Lengths;
use crate::digests::{self, Hashed};
use crate::input::{Keys, Source};
use crate::number::{show_bytes, show_count};
use crate::stored::Stored;
use crate::{spool, terminal};

/// The digests that stay in memory. The rest go to the temporary folder.
const MEMORY: usize = 256 << 20;

/// The keys that an exact list refuses, and the version that it follows.
#[derive(clap::Args)]
pub struct Never {
    /// With --kind static, domains or addresses: keys that must test absent, read like the others; may be repeated
    #[arg(long = "never", id = "never", value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Keep this static filter's base and add a small amendment, so that patches are small; give
    /// both whole lists
    #[arg(long, value_name = "FILTER", conflicts_with_all = ["like", "format"])]
    pub amend: Option<PathBuf>,
}

/// Both lists of a build.
struct Lists<'a> {
    keys: &'a Keys,
    never: Vec<Source>,
}

/// Refuses a build whose lists cannot be the ones that are meant.
pub fn check(
    blueprint: &Blueprint<'_>,
    keys: &Keys,
    never: &Never,
    allow_empty: bool,
) -> Result<()> {
    ensure!(
        !blueprint.is_exact || !never.files.is_empty() || allow_empty,
        "the old filter is an exact list; give the keys that must test absent with \
         --never, or do without them with --allow-empty"
    );
    let piped = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == "-");
    ensure!(
        !(piped(&never.files) && piped(&keys.paths())),
        "the keys and --never cannot both come from standard input"
    );
    Ok(())
}

/// A builder with no keys.
pub fn builder(blueprint: &Blueprint<'_>, keys: &Keys, never: &Never) -> Result<Builder> {
    let mut builder = match &never.amend {
        Some(old) => amending(old, blueprint)?,
        None => Builder::new(blueprint.plan(1)?.rate(), blueprint.hasher)?,
    };
    builder.set_threads(keys.threads().unwrap_or(0));
    Ok(builder)
}

/// Builds the filter of `keys`. With no `allow_empty`, each list of `never` must have a key.
pub fn build(
    blueprint: &Blueprint<'_>,
    keys: &Keys,
    never: &Never,
    allow_empty: bool,
) -> Result<Filter> {
    check(blueprint, keys, never, allow_empty)?;
    let lists = Lists {
        keys,
        never: if never.files.is_empty() {
            Vec::new()
        } else {
            Source::list(&[], &never.files)
        },
    };
    // A missing file is reported before the long work, and not after it.
    lists
        .never
        .iter()
        .try_for_each(|source| source.size().map(drop))?;

    let mut builder = builder(blueprint, keys, never)?;
    let hasher = *builder.hasher();
    let mut spiller = Spiller::default();
    let mut lengths = Lengths::of(blueprint);
    keys.hashed(&hasher)?.for_each(|batch, digests| {
        lengths.see(batch);
        spiller.expect(&mut builder, digests)?;
        builder.insert_batch(digests).map_err(explain)
    })?;
    if let Some(length) = lengths.only() {
        builder.set_key_length(length);
    }

    let hasher = *builder.hasher();
    for (source, path) in lists.never.iter().zip(&never.files) {
        let before = spiller.digests;
        lists
            .read(vec![source.clone()], &hasher)?
            .for_each(|batch, digests| {
                spiller.expect(&mut builder, digests)?;
                builder.exclude_batch(digests).map_err(|error| {
                    let is_conflict = |&digest| Some(digest) == builder.conflict();
                    match digests.iter().position(is_conflict) {
                        Some(index) => {
                            lists.conflict(&hasher, digests[index], Some(batch.cite(index)))
                        }
                        None => explain(error),
                    }
                })
            })?;
        ensure!(
            spiller.digests > before || allow_empty,
            "no keys were read from --never {}; to go on without any, add --allow-empty",
            path.display()
        );
    }
    if spiller.digests > MEMORY / 8 {
        terminal::status(format_args!(
            "solving for {} keys",
            show_count(spiller.digests as u64)
        ));
    }
    let filter = builder.build().map_err(|error| match builder.conflict() {
        Some(digest) => lists.conflict(&hasher, digest, None),
        None => explain(error),
    })?;
    blueprint.label(filter)
}

fn amending(path: &Path, blueprint: &Blueprint<'_>) -> Result<Builder> {
    let file = Stored::open(path)?;
    let old = file.view(blueprint.secret()?)?;
    file.steady(|| Ok(Builder::amending(&old)?))
}

/// Says how large an amendment is, and what a new base would do better.
pub fn report(amendment: Amendment) {
    let size = format!(
        "the amendment corrects {} keys in {}",
        show_count(amendment.changes),
        show_bytes(amendment.bytes)
    );
    if amendment.outgrown {
        terminal::note(format_args!(
            "{size}, which every patch carries; a new base would be better: build with --like in \
             place of --amend"
        ));
    } else {
        terminal::status(size);
    }
    if amendment.dropped > 0 {
        terminal::warn(format_args!(
            "at least {} keys of the base are on neither list, and still test present; to make \
             them absent, list them with --never or build a new base with --like",
            show_count(amendment.dropped)
        ));
    }
}

/// Leaves the temporary folder alone until it is needed, since a small build must work without one.
#[derive(Default)]
struct Spiller {
    digests: usize,
    started: bool,
}

impl Spiller {
    fn expect(&mut self, builder: &mut Builder, digests: &[Digest]) -> Result<()> {
        self.digests = self.digests.saturating_add(digests.len());
        if !self.started && self.digests > MEMORY / 4 / size_of::<Digest>() {
            self.started = true;
            builder
                .spill_to(std::env::temp_dir(), MEMORY)
                .map_err(explain)?;
        }
        Ok(())
    }
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Io(_) | Error::DamagedWork => anyhow!(error).context(spool::failure()),
        _ => error.into(),
    }
}

impl Lists<'_> {
    fn read(&self, sources: Vec<Source>, hasher: &Hasher) -> Result<Hashed> {
        let options = self.keys.options.clone().or_plain();
        digests::stream(sources, &options, hasher, self.keys.threads())
    }

    /// Cites the first key with this digest, among the sources that can be read again.
    fn find(&self, mut sources: Vec<Source>, hasher: &Hasher, digest: Digest) -> Option<String> {
        sources.retain(|source| match source {
            Source::File(path) => path.is_file(),
            Source::Argument(_) => true,
            Source::Stdin => false,
        });
        let mut found = None;
        let _stopped = self.read(sources, hasher).ok()?.for_each(|batch, digests| {
            found = digests
                .iter()
                .position(|&other| other == digest)
                .map(|i| batch.cite(i));
            found.is_none().then_some(()).context("found")
        });
        found
    }

    fn conflict(&self, hasher: &Hasher, digest: Digest, listed: Option<String>) -> anyhow::Error {
        let listed = listed.or_else(|| self.find(self.never.clone(), hasher, digest));
        match (listed, self.find(self.keys.sources(), hasher, digest)) {
            (Some(listed), Some(member)) => {
                anyhow!(
                    "{listed} must test absent, but to this filter it is the same key as {member}"
                )
            }
            (Some(listed), None) => anyhow!("{listed} must test absent, but it is among the keys"),
            (None, Some(member)) => anyhow!("{member} is a key, but --never lists it too"),
            (None, None) => anyhow!(
                "{}; give either list as a file to learn which",
                Error::Conflict
            ),
        }
    }
}
