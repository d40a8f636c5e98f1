//! Flags that several commands share.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bloomwire::{Filter, HashFunction, Hasher, KeyType, Kind, Secret, Sizing, Unicode};
use clap::builder::{PossibleValuesParser, TypedValueParser};

pub const DEFAULT_RATE: f64 = 0.01;

/// The refusal to size a filter by an empty list, which is what a failed export leaves.
pub const NO_KEYS: &str = "no keys were read; to make an empty filter, give its capacity with -n";

/// The secret of a filter that has one.
#[derive(clap::Args)]
pub struct SecretFile {
    /// A file with the filter's secret: 16 bytes, or 32 hex digits
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
}

impl SecretFile {
    pub fn path(&self) -> Option<&PathBuf> {
        self.secret_file.as_ref()
    }

    pub fn read(&self) -> Result<Option<Secret>> {
        let Some(path) = &self.secret_file else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(256).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read the secret in {}", path.display()))?;
        let digits = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&bytes)
            .trim_ascii();
        let secret = Secret::try_from(&bytes[..]).or_else(|_| hex::FromHex::from_hex(digits));
        secret.map(Some).ok().with_context(|| {
            format!(
                "{} must hold exactly 16 bytes or 32 hex digits; `head -c 16 /dev/urandom` makes \
                 a secret",
                path.display()
            )
        })
    }
}

/// Text to keep in a filter's file.
#[derive(clap::Args)]
pub struct Metadata {
    /// Text to keep in the file, such as the list's version
    #[arg(long, value_name = "TEXT")]
    metadata: Option<OsString>,
}

impl Metadata {
    pub fn is_given(&self) -> bool {
        self.metadata.is_some()
    }

    /// Replaces the filter's metadata, if the flag was given.
    pub fn apply(&self, filter: &mut Filter) -> Result<()> {
        let set = |text: &OsString| filter.set_metadata(text.as_encoded_bytes());
        Ok(self.metadata.as_ref().map_or(Ok(()), set)?)
    }
}

/// The hasher of a new filter.
#[derive(clap::Args)]
pub struct Hashing {
    /// The hash function; xxh3 is faster, for keys that you trust, and mix64 fastest, for integers
    #[arg(long, default_value = "siphash13", value_parser = one_of(HashFunction::ALL, HashFunction::name))]
    hash: HashFunction,

    /// Treat A to Z as a to z
    #[arg(long)]
    ignore_case: bool,

    /// Treat Unicode text as one key however it is composed (nfc), or whatever its case and width
    /// too (caseless)
    #[arg(long, value_name = "RULE", value_parser = one_of(Unicode::ALL, Unicode::name))]
    unicode: Option<Unicode>,

    /// Take each key's bytes as they stand, so that the text 42 and the number 42 are two keys
    #[arg(long)]
    pub verbatim: bool,
}

impl Hashing {
    /// Whether the hash takes only keys of an integer's length.
    pub fn is_for_integers(&self) -> bool {
        usize::from(Hasher::new(self.hash).key_length()) == size_of::<u64>()
    }

    pub fn hasher(&self, key_type: KeyType, secret: Option<Secret>) -> Result<Hasher> {
        ensure!(
            !key_type.is_blocklist()
                || !self.ignore_case && !self.verbatim && self.unicode.is_none(),
            "--key-type {key_type} takes every spelling of a key as one, so it goes with none of \
             --ignore-case, --unicode and --verbatim"
        );
        ensure!(
            !self.ignore_case || key_type == KeyType::Text,
            "--ignore-case is for text keys; hex digits are always read in either case"
        );
        ensure!(
            self.unicode.is_none() || key_type == KeyType::Text,
            "--unicode is for text keys"
        );
        ensure!(
            !self.is_for_integers() || !self.ignore_case && self.unicode.is_none(),
            "--hash {} is for integers, and takes neither --ignore-case nor --unicode",
            self.hash.name()
        );
        let hasher = Hasher::new(self.hash)
            .with_verbatim(self.verbatim)
            .with_ignore_case(self.ignore_case);
        let hasher = self.unicode.into_iter().fold(hasher, Hasher::with_unicode);
        let hasher = match key_type {
            KeyType::Int => hasher.with_key_type(key_type).with_key_length(8),
            _ => hasher.with_key_type(key_type),
        };
        Ok(secret.map_or(Ok(hasher), |secret| hasher.with_secret(&secret))?)
    }
}

/// Makes `hasher` keep only the first `bytes` bytes of each key.
pub fn with_prefix(hasher: Hasher, bytes: NonZero<u16>) -> Result<Hasher> {
    ensure!(
        matches!(hasher.key_type(), KeyType::Text | KeyType::Hex),
        "--prefix is for text and hex keys"
    );
    Ok(hasher.with_prefix(bytes.get()))
}

/// A request with whichever of these are given.
pub fn sizing(
    keys: Option<u64>,
    rate: Option<f64>,
    bytes: Option<u64>,
    hashes: Option<u8>,
) -> Sizing {
    let sizing = keys.into_iter().fold(Sizing::new(), Sizing::keys);
    let sizing = rate.into_iter().fold(sizing, Sizing::rate);
    let sizing = hashes.into_iter().fold(sizing, Sizing::hashes);
    bytes.into_iter().fold(sizing, Sizing::bytes)
}

/// Parses the name of one of `all`.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(move |given| {
        all.iter()
            .copied()
            .find(|&value| name(value) == given)
            .ok_or("unknown name")
    })
}

pub fn kind() -> impl TypedValueParser<Value = Kind> {
    one_of(Kind::ALL, Kind::name)
}

/// Parses a name that goes into C or Rust source.
pub fn identifier(name: &str) -> Result<String> {
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "expected ASCII letters, digits and underscores, starting with a letter"
    );
    Ok(name.to_owned())
}
