//! Where keys come from.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use walkdir::{DirEntry, WalkDir};

use super::options::Options;
use super::parquet::Parquet;
use super::reader::Reader;
use super::text::is_parquet;

/// One place that keys come from.
#[derive(Clone)]
pub enum Source {
    /// Standard input.
    Stdin,
    /// A file, a named pipe, or a folder of Parquet files.
    File(PathBuf),
    /// One key, from the command line.
    Argument(OsString),
}

impl Source {
    /// The sources that a command line names: standard input for `-`, or if there is no other.
    pub fn list(keys: &[OsString], paths: &[PathBuf]) -> Vec<Self> {
        let files = paths.iter().map(|path| match path.to_str() {
            Some("-") => Self::Stdin,
            _ => Self::File(path.clone()),
        });
        let named: Vec<_> = keys
            .iter()
            .cloned()
            .map(Self::Argument)
            .chain(files)
            .collect();
        if named.is_empty() {
            vec![Self::Stdin]
        } else {
            named
        }
    }

    /// Puts each folder's files in its place.
    pub fn unfold(sources: Vec<Self>) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for source in sources {
            match source {
                Self::File(path) if path.is_dir() => {
                    let files = parquet_files(&path).with_context(|| unreadable(&path))?;
                    all.extend(files.into_iter().map(Self::File));
                }
                other => all.push(other),
            }
        }
        Ok(all)
    }

    /// Whether this is a Parquet file, or a folder, which can hold only those.
    pub fn is_parquet(&self) -> bool {
        let is_table = |path: &Path| path.is_dir() || matches!(parquet_file(path), Ok(Some(_)));
        matches!(self, Self::File(path) if is_table(path))
    }

    /// Refuses to print into a file that is also read, which would never end or would damage it.
    pub fn check_output(sources: &[Self]) -> Result<()> {
        let is_file = |out: &Handle| out.as_file().metadata().is_ok_and(|file| file.is_file());
        let Some(output) = Handle::stdout().ok().filter(is_file) else {
            return Ok(());
        };
        for source in Self::unfold(sources.to_vec())? {
            let (name, input) = match source {
                Self::Stdin => ("standard input".to_owned(), Handle::stdin()),
                Self::File(path) if path.is_file() => {
                    (path.display().to_string(), Handle::from_path(path))
                }
                _ => continue,
            };
            ensure!(
                !input.is_ok_and(|input| input == output),
                "{name} is also the output, which would be read again; print to another file"
            );
        }
        Ok(())
    }

    /// The bytes to be read, if that is known. Fails for a file that is not there.
    pub fn size(&self) -> Result<Option<u64>> {
        let Self::File(path) = self else {
            return Ok(None);
        };
        let file = fs::metadata(path).with_context(|| unreadable(path))?;
        Ok(file.is_file().then_some(file.len()))
    }

    /// Starts reading, and adds the bytes read to `count`.
    pub(super) fn open(self, options: &Options, count: Arc<AtomicU64>) -> Result<Reader> {
        let path = match self {
            Self::Argument(key) => return Ok(Reader::argument(key.into_encoded_bytes(), options)),
            Self::Stdin => {
                return Reader::new("standard input", Counted(io::stdin(), count), options);
            }
            Self::File(path) => path,
        };
        let name = path.display().to_string();
        if let Some(file) = parquet_file(&path).with_context(|| unreadable(&path))? {
            let file = Parquet::open(file, options, count).with_context(|| name.clone())?;
            return Ok(Reader::parquet(&name, file, options));
        }
        let file = File::open(&path).with_context(|| unreadable(&path))?;
        Reader::new(&name, Counted(file, count), options)
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read keys from {}", path.display())
}

/// Opens `path` if it is a Parquet file. A pipe is left alone, since it can be read only once.
pub(super) fn parquet_file(path: &Path) -> io::Result<Option<File>> {
    if !path.is_file() {
        return Ok(None);
    }
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    (&mut file).take(8).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(is_parquet(&start).then_some(file))
}

/// Every file under `folder` by name, but for the marks, logs and checksums that writers leave.
fn parquet_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_data = |entry: &DirEntry| match entry.file_name().as_encoded_bytes() {
        _ if entry.depth() == 0 => true,
        // A partition's column may have such a name.
        name @ [b'_', ..] => name.contains(&b'='),
        name => !name.starts_with(b"."),
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_data) {
        let path = entry?.into_path();
        if !path.is_dir() {
            let name = path.display();
            ensure!(
                parquet_file(&path).context(name.to_string())?.is_some(),
                "a folder must hold only Parquet files, and {name} is not one; name the files to \
                 read"
            );
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "the folder has no Parquet files");
    Ok(files)
}

struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}
