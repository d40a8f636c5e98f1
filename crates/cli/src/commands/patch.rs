//! `bloomwire diff` and `bloomwire patch`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use bloomwire::{Ability, Error, Geometry, Header, PatchFiles, Patcher};

use crate::number::show_bytes;
use crate::replace::{self, Destination};
use crate::stored::Stored;
use crate::terminal;

/// Write the patch that turns one filter into another
///
/// A patch is small when NEW was made from OLD by `add` or `remove`, or built --like it or to --amend
/// it. The patch carries NEW's serial and signature. No secret is needed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire build today.txt --like monday.bloom -o tuesday.bloom
  bloomwire diff monday.bloom tuesday.bloom -o tuesday.patch")]
pub struct Diff {
    /// The filter that the receiver has
    old: PathBuf,

    /// The filter that it should have
    new: PathBuf,

    /// The patch to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    overwrite: replace::Overwrite,
}

impl Diff {
    pub fn run(self) -> Result<()> {
        replace::check(&self.output, &[&self.old, &self.new])?;
        replace::check_binary(&self.output)?;
        (self.overwrite).check(&self.output, "a patch", |start| start.starts_with(b"BLMP"))?;
        let (old, new) = (
            Stored::open_still(&self.old)?,
            Stored::open_still(&self.new)?,
        );
        let (old_header, new_header) = (old.header()?, new.header()?);
        let mut len = 0;
        replace::replace(&self.output, |out| {
            let write = |bytes: &[u8]| Ok(out.write_all(bytes)?);
            len = bloomwire::diff_to(old.bytes(), new.bytes(), write).map_err(|error| {
                // Only a second look tells which of the two is damaged.
                let is_sound = |file: &Stored| bloomwire::diff(file.bytes(), file.bytes()).is_ok();
                match error {
                    Error::Io(_) => error.into(),
                    _ if is_sound(&old) => anyhow!("{}: {error}", self.new.display()),
                    _ => anyhow!("{}: {error}", self.old.display()),
                }
            })?;
            Ok(())
        })?;

        let whole = new_header.file_len();
        let sizes = format!(
            "{} takes {}, and all of {} takes {}",
            self.output.display(),
            show_bytes(len),
            self.new.display(),
            show_bytes(whole)
        );
        if len > whole / 2 + Header::BYTES as u64 {
            let cause = cause((&old, &old_header), (&new, &new_header));
            terminal::warn(format_args!("{sizes}: {cause}"));
        } else {
            terminal::status(sizes);
        }
        Ok(())
    }
}

/// Why two filters share so few bits.
fn cause(old: (&Stored, &Header), new: (&Stored, &Header)) -> &'static str {
    const UNLIKE: &str = "the two differ in kind, size, hash, seed or key rules; build the new \
                          one with --like the old";
    let shape = |it: &Geometry| (it.kind(), it.cells(), it.hashes(), it.generations());
    if !new.1.geometry().kind().supports(Ability::Insert) {
        let is_amended = (new.0.view_unverified(None)).is_ok_and(|it| it.amendment().is_some());
        return match is_amended {
            true => "the new one amends another base, or its amendment is as large as its base",
            false => {
                "a static filter changes throughout when any key does; for small patches, build \
                 the new one with --amend and the old"
            }
        };
    }
    if shape(old.1.geometry()) != shape(new.1.geometry()) {
        return UNLIKE;
    }
    let hasher = |file: &Stored| Some(*file.view_unverified(None).ok()?.hasher());
    match (hasher(old.0), hasher(new.0)) {
        (old, new) if old != new => UNLIKE,
        (Some(_), _) => "a large share of the keys, or of the metadata, has changed",
        (None, _) => {
            "a large share of the keys has changed, or the new one was not built with --like the \
             old and its secret"
        }
    }
}

/// Apply a patch that `diff` wrote
///
/// The result is the very file that the patch was made for. A damaged patch, or one for another
/// filter, is refused and leaves the output as it was.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire patch monday.bloom tuesday.patch -o tuesday.bloom
  bloomwire patch deny.bloom today.patch -o deny.bloom")]
pub struct Patch {
    /// The filter that the patch starts from
    old: PathBuf,

    /// The patch; - is standard input
    patch: PathBuf,

    /// The filter to write, which may be OLD; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    overwrite: replace::Overwrite,
}

impl Patch {
    pub fn run(self) -> Result<()> {
        replace::check(&self.output, &[&self.patch])?;
        replace::check_binary(&self.output)?;
        self.overwrite.check_filter(&self.output)?;
        let unreadable = || format!("cannot read {}", self.patch.display());
        let patch: Box<dyn Read> = if self.patch == Path::new("-") {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.patch).with_context(unreadable)?)
        };
        let mut patch = BufReader::new(patch);
        // The old filter is opened under the lock, since it may be the output.
        Destination::lock(&self.output)?.replace(|new| {
            let old = Stored::open(&self.old)?;
            old.header()?;
            let old = old.bytes();
            let (mut patcher, mut files) = (Patcher::new(), Files { old, new });
            while let piece @ [_, ..] = patch.fill_buf().with_context(unreadable)? {
                let len = piece.len();
                (patcher.feed(piece, &mut files)).map_err(|error| self.refusal(error))?;
                patch.consume(len);
            }
            let finished = patcher.finish(&mut files);
            finished.map(drop).map_err(|error| self.refusal(error))
        })
    }

    fn refusal(&self, error: Error) -> anyhow::Error {
        let (old, patch) = (self.old.display(), self.patch.display());
        match error {
            Error::Io(_) => error.into(),
            Error::Truncated | Error::PayloadChecksum => anyhow!("{old}: {error}"),
            Error::WrongBase | Error::AlreadyApplied => {
                anyhow!("{patch} does not apply to {old}: {error}")
            }
            _ => anyhow!("{patch}: {error}"),
        }
    }
}

struct Files<'a> {
    old: &'a [u8],
    new: &'a mut dyn Write,
}

impl PatchFiles for Files<'_> {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<(), Error> {
        let mut old = io::Cursor::new(self.old);
        old.set_position(offset);
        Ok(old.read_exact(buffer)?)
    }

    fn write_new(&mut self, _: u64, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.new.write_all(bytes)?)
    }
}
