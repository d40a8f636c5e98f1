//! `bloomwire bare`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bloomwire::{Filter, Storage};

use crate::args::SecretFile;
use crate::fill::Overfill;
use crate::replace::{self, Destination, Overwrite};
use crate::stored::{self, Stored};

/// Write or read a classic filter's bits with no header, as one packet carries them
///
/// Both sides agree on the size, hash and key rules once, by sharing a filter file or the macros
/// of `plan --bare --lang c`. A bare payload has no checksum, so the link must have its own.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire build ids.txt --bare --bytes 21 -n 16 -o ours.bloom
  bloomwire bare write ours.bloom -o packet.bin
  bloomwire bare read packet.bin --like ours.bloom -o theirs.bloom")]
pub struct Bare {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a filter's bare payload
    Write {
        /// The filter file
        filter: PathBuf,

        #[command(flatten)]
        output: Output,
    },
    /// Make a filter of the keys in one or more bare payloads
    Read {
        /// The bare payloads; - is standard input
        #[arg(required = true)]
        payloads: Vec<PathBuf>,

        /// Take the size, hash and key rules from this filter, but not its keys
        #[arg(long, value_name = "FILTER")]
        like: PathBuf,

        #[command(flatten)]
        overfill: Overfill,

        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
struct Output {
    /// The file to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    secret: SecretFile,
}

impl Output {
    /// Checks that the output is none of the inputs.
    fn check<'a>(&'a self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let inputs = Vec::from_iter(inputs.into_iter().chain(self.secret.path()));
        replace::check(&self.output, &inputs)?;
        replace::check_binary(&self.output)
    }
}

impl Bare {
    pub fn run(self) -> Result<()> {
        match self.action {
            Action::Write { filter, output } => {
                output.check([&filter])?;
                let file = Stored::open(&filter)?;
                let view = file.view(output.secret.read()?)?;
                let bare = bare_of(&filter, &view)?;
                let (path, len) = (&output.output, bare.len() as u64);
                let is_alike = |_: &[u8]| path.metadata().is_ok_and(|file| file.len() == len);
                (output.overwrite).check(path, "a bare payload of this length", is_alike)?;
                replace::replace(path, |out| Ok(out.write_all(bare)?))
            }
            Action::Read {
                payloads,
                like,
                overfill,
                output,
            } => {
                output.check(payloads.iter().chain([&like]))?;
                output.overwrite.check_filter(&output.output)?;
                let filter = unite(&payloads, &like, &output.secret)?;
                overfill.check(&output.output, &filter, 0.0)?;
                Destination::lock(&output.output)?.save(&filter, &output.output, None)
            }
        }
    }
}

fn bare_of<'a>(path: &Path, filter: &'a Filter<impl Storage>) -> Result<&'a [u8]> {
    let (name, kind) = (path.display(), filter.geometry().kind());
    filter.bare().ok().with_context(|| {
        format!(
            "only a classic filter has a bare payload, and {name} is {kind}; see `build --bare`"
        )
    })
}

fn unite(payloads: &[PathBuf], like: &Path, secret: &SecretFile) -> Result<Filter> {
    let file = Stored::open(like)?;
    let model = file.view(secret.read()?)?;
    let len = bare_of(like, &model)?.len();
    let mut filter = stored::create(*model.geometry(), *model.hasher())?;
    for path in payloads {
        let (name, like) = (path.display(), like.display());
        let bare = read(path, len as u64 + 1).with_context(|| format!("cannot read {name}"))?;
        let how = if bare.len() < len { "fewer" } else { "more" };
        ensure!(
            bare.len() == len,
            "a bare payload of {like} has {len} bytes, and {name} has {how}"
        );
        filter.union_bare(&bare)?;
    }
    Ok(filter)
}

fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().take(most).read_to_end(&mut bytes)?;
    } else {
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
