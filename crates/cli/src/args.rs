//! Flags that several commands share.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use bloomwire::{Filter, HashFunction, Hasher, Kind, Secret, Sizing, Unicode};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::digests::{self, Hashed};
use crate::input::{KeyType, Options, Source};

pub const DEFAULT_RATE: f64 = 0.01;

/// The refusal to size a filter by an empty list, which is what a failed export leaves.
pub const NO_KEYS: &str = "no keys were read; to make an empty filter, give its capacity with -n";

/// The keys that a command reads.
#[derive(clap::Args)]
pub struct Keys {
    /// Lists, tables, JSON lines or Parquet, plain or compressed; - is standard input
    #[arg(value_name = "KEYS")]
    pub files: Vec<PathBuf>,

    /// One key, in place of standard input; may be repeated
    #[arg(
        short = 'e',
        long = "key",
        value_name = "KEY",
        allow_hyphen_values = true
    )]
    pub arguments: Vec<OsString>,

    /// Threads that read and hash; the result does not depend on it [default: the cores, up to 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    threads: Option<u8>,

    #[command(flatten)]
    pub options: Options,
}

impl Keys {
    pub fn sources(&self) -> Vec<Source> {
        Source::list(&self.arguments, &self.files)
    }

    /// The files that are read, with `-` for standard input.
    pub fn paths(&self) -> Vec<PathBuf> {
        let path = |source| match source {
            Source::File(path) => Some(path),
            Source::Stdin => Some("-".into()),
            Source::Argument(_) => None,
        };
        self.sources().into_iter().filter_map(path).collect()
    }

    pub fn threads(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }

    /// Starts to read the keys, spelled and hashed as `hasher` says.
    pub fn hashed(&self, hasher: &Hasher) -> Result<Hashed> {
        digests::stream(self.sources(), &self.options, hasher, self.threads())
    }
}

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
        let secret = Secret::try_from(&bytes[..]).or_else(|_| const_hex::decode_to_array(digits));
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

/// How text spells a key, in any format.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Spelling {
    /// The bytes as they stand
    #[default]
    Text,
    /// Two hex digits for each byte
    Hex,
    /// A decimal integer of up to 64 bits
    Int,
    /// With --format: a decimal integer of 32 bits
    Int32,
    /// With --format: text that is hashed as UTF-16
    Utf16,
}

impl Spelling {
    pub fn native(self) -> Result<KeyType> {
        Ok(match self {
            Self::Text => KeyType::Text,
            Self::Hex => KeyType::Hex,
            Self::Int => KeyType::Int,
            Self::Int32 | Self::Utf16 => bail!("--key-type int32 and utf16 go only with --format"),
        })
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
}

impl Hashing {
    /// Whether the hash takes only keys of an integer's length.
    pub fn is_for_integers(&self) -> bool {
        usize::from(Hasher::new(self.hash).key_length()) == size_of::<u64>()
    }

    pub fn hasher(&self, key_type: KeyType, secret: Option<Secret>) -> Result<Hasher> {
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
        let hasher = Hasher::new(self.hash).with_ignore_case(self.ignore_case);
        let hasher = self.unicode.into_iter().fold(hasher, Hasher::with_unicode);
        let hasher = match key_type {
            KeyType::Text => hasher,
            KeyType::Hex => hasher.with_key_type(bloomwire::KeyType::Hex),
            KeyType::Int => hasher
                .with_key_type(bloomwire::KeyType::Int)
                .with_key_length(8),
        };
        Ok(secret.map_or(Ok(hasher), |secret| hasher.with_secret(&secret))?)
    }
}

/// Makes `hasher` keep only the first `bytes` bytes of each key.
pub fn with_prefix(hasher: Hasher, bytes: NonZero<u16>) -> Result<Hasher> {
    ensure!(
        hasher.key_type() != bloomwire::KeyType::Int,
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
