//! A whole list of domains or addresses, with its exceptions.

use std::collections::HashSet;

use anyhow::{Context, Result};
use bloomwire::advanced::{Entry, Levels};
use bloomwire::{Digest, Filter, Hasher, KeyType, Storage};

use crate::input::{Keys, Options, Role, Source, Stream};
use crate::number::show_count;
use crate::terminal;

/// How far the plain lines of a list of domains reach.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct Reach {
    /// With domains: let each plain name, and each name in a hosts file, cover its subdomains too
    #[arg(long)]
    subdomains: bool,
}

impl Reach {
    /// Refuses the flag for other keys.
    pub fn check(self, hasher: &Hasher) -> Result<()> {
        (!self.subdomains || hasher.key_type() == KeyType::Domain)
            .then_some(())
            .context("--subdomains goes with --key-type domain")
    }
}

/// Entries, and an exact way to ask which of them include another.
pub struct Entries {
    hasher: Hasher,
    /// Each as the library spells it, and ended by an LF.
    text: Vec<u8>,
    digests: HashSet<Digest>,
    levels: Levels,
}

impl Entries {
    pub fn new(hasher: &Hasher) -> Self {
        Self {
            hasher: *hasher,
            text: Vec::new(),
            digests: HashSet::new(),
            levels: Levels::default(),
        }
    }

    /// Visits the entries that a key spells, which the reader has checked.
    pub fn each_of(&self, key: &[u8], mut visit: impl FnMut(Entry<'_>)) {
        let _checked = Entry::all(self.hasher.key_type(), key, |entry| {
            visit(entry);
            Ok(true)
        });
    }

    pub fn add(&mut self, key: &[u8]) {
        let before = self.digests.len();
        let _checked = Entry::all(self.hasher.key_type(), key, |entry| {
            self.levels.add(entry);
            self.digests.insert(entry.digest(&self.hasher));
            Ok(true)
        });
        if self.digests.len() > before {
            self.text.extend_from_slice(key);
            self.text.push(b'\n');
        }
    }

    /// The number of keys that they take in a filter.
    pub fn count(&self) -> u64 {
        self.digests.len() as u64
    }

    pub fn probes(&self) -> u32 {
        self.levels.probes()
    }

    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.text.split(|&byte| byte == b'\n');
        lines.filter(|line| !line.is_empty())
    }

    fn has(&self, entry: Entry<'_>) -> bool {
        self.digests.contains(&entry.digest(&self.hasher))
    }

    /// One of these that includes `entry`, as a list would spell it.
    pub fn around(&self, entry: Entry<'_>) -> Option<String> {
        let mut found = None;
        let _never_fails = entry.any_around(&self.levels, |around| {
            found = self.has(around).then(|| around.to_string());
            Ok(found.is_some())
        });
        found
    }

    /// Whether one of these includes any of a key's entries.
    fn touch(&self, key: &[u8]) -> bool {
        let mut found = false;
        self.each_of(key, |entry| found |= self.around(entry).is_some());
        found
    }
}

/// Starts to read `sources` as lists of this hasher's key type.
pub fn stream(sources: Vec<Source>, options: &Options, hasher: &Hasher) -> Result<Stream<()>> {
    Stream::plain(sources, &options.clone().for_hasher(hasher))
}

pub struct List {
    pub entries: Entries,
    pub exceptions: Entries,
}

impl List {
    /// Reads every source.
    pub fn read(keys: &Keys, hasher: &Hasher, reach: Reach) -> Result<Self> {
        let [
            mut entries,
            mut important,
            mut ordinary,
            mut exceptions,
            mut revoked,
        ] = [hasher; 5].map(Entries::new);
        stream(keys.sources(), &keys.options, hasher)?.for_each(|batch, ()| {
            for (key, role) in batch.entries() {
                match role {
                    Role::Listed if reach.subdomains && !b"|*".contains(&key[0]) => {
                        entries.add(&[b"||", key, b"^"].concat());
                    }
                    Role::Listed => entries.add(key),
                    Role::Important => [&mut entries, &mut important]
                        .into_iter()
                        .for_each(|all| all.add(key)),
                    Role::Exception => ordinary.add(key),
                    Role::ImportantException => exceptions.add(key),
                    Role::Revoked => revoked.add(key),
                }
            }
            Ok(())
        })?;

        // A filter's exception outranks every entry, so one that must yield is left out.
        let mut yielding = HashSet::new();
        for key in important.keys() {
            important.each_of(key, |entry| {
                let _never_fails = entry.any_around(&ordinary.levels, |around| {
                    yielding.insert(around.digest(hasher));
                    Ok(false)
                });
            });
        }
        let mut left_out = 0;
        for key in ordinary.keys() {
            let (mut yields, mut is_revoked) = (important.touch(key), false);
            ordinary.each_of(key, |entry| {
                yields |= yielding.contains(&entry.digest(hasher));
                is_revoked |= revoked.has(entry);
            });
            left_out += u64::from(yields && !is_revoked);
            if !yields && !is_revoked {
                exceptions.add(key);
            }
        }
        if left_out > 0 {
            terminal::warn(format_args!(
                "skipped exceptions that overlap a rule marked $important: {}",
                show_count(left_out)
            ));
        }
        Ok(Self {
            entries,
            exceptions,
        })
    }

    /// The entries that test absent in `filter`, though none of this list's exceptions says so.
    pub fn missing<'a>(
        &'a self,
        filter: &'a Filter<impl Storage>,
    ) -> impl Iterator<Item = &'a [u8]> {
        (self.entries.keys()).filter(|key| !filter.contains(key) && !self.exceptions.touch(key))
    }

    /// Gives `insert` each exception and each entry.
    pub fn store(&self, mut insert: impl FnMut(&[u8]) -> bloomwire::Result<()>) -> Result<()> {
        for key in self.exceptions.keys() {
            let stored = insert(&[b"@@", key].concat());
            stored.with_context(|| format!("cannot let {} through", key.escape_ascii()))?;
        }
        Ok(self.entries.keys().try_for_each(insert)?)
    }
}
