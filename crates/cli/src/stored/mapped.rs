//! A mapped file, watched for programs that overwrite it.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};
use bloomwire::{Error, Filter, Geometry, Hasher, Header, Secret, View, files};
use memmap2::{Mmap, MmapOptions};

pub struct Mapped {
    map: Mmap,
    /// None for a file that is no filter, since a database has more of those than may be open.
    watch: Option<(File, Mutex<Seen>)>,
}

/// The file as it was when it last passed its checks.
struct Seen {
    state: State,
    viewed: Option<Viewed>,
}

/// What any write to a file changes: its length, its time and its header.
type State = (u64, Option<SystemTime>, Option<[u8; Header::BYTES]>);

#[derive(Clone, Copy)]
struct Viewed {
    secret: Option<Secret>,
    verify: bool,
    shape: Shape,
    is_shared: bool,
}

/// What a view keeps of a file's header, down to the payload's address and length.
type Shape = (Geometry, Hasher, usize, usize);

fn shape(filter: &Filter<View<'_>>) -> Shape {
    let payload = filter.payload();
    (
        *filter.geometry(),
        *filter.hasher(),
        payload.as_ptr().addr(),
        payload.len(),
    )
}

fn state(file: &File, bytes: &[u8]) -> io::Result<State> {
    let status = file.metadata()?;
    // Touching a page that the file has lost would be a signal.
    let header = bytes.first_chunk().filter(|_| status.len() > 0).copied();
    Ok((status.len(), status.modified().ok(), header))
}

impl Mapped {
    pub fn new(file: File) -> io::Result<Self> {
        #[cfg(unix)]
        end_on_lost_page()?;
        let map = loop {
            let len = file.metadata()?.len();
            let size = usize::try_from(len).map_err(io::Error::other)?;
            // SAFETY: the map is read-only, no length or address depends on its bytes unchecked,
            // and what is read from it counts only once `is_steady` has said so.
            match unsafe { MmapOptions::new().len(size).map(&file) } {
                // An `add` has just cut off its journal, and Windows maps nothing past a file's end.
                Err(_) if file.metadata()?.len() < len => {}
                map => break map?,
            }
        };
        let (state, viewed) = (state(&file, &map)?, None);
        let watch = super::is_filter(&map).then(|| (file, Mutex::new(Seen { state, viewed })));
        Ok(Self { map, watch })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn is_shared(&self) -> bool {
        (self.watch.as_ref()).is_some_and(|(file, _)| files::is_shared(file))
    }

    pub fn view(
        &self,
        path: &Path,
        secret: Option<Secret>,
        verify: bool,
    ) -> Result<Filter<View<'_>>, Error> {
        let Some((file, seen)) = &self.watch else {
            return Filter::view(&self.map, secret.as_ref());
        };
        let filter = files::view_in(path, file, &self.map, secret.as_ref(), verify)?;
        seen.lock().unwrap().viewed = Some(Viewed {
            secret,
            verify,
            shape: shape(&filter),
            is_shared: self.is_shared(),
        });
        Ok(filter)
    }

    /// Whether all that was read since the last call was whole. If not, the file has changed, and
    /// has passed its checks again with the same header, as it does after `add --in-place`.
    pub fn is_steady(&self, path: &Path) -> Result<bool> {
        let Some((file, seen)) = &self.watch else {
            return Ok(true);
        };
        let (now, mut seen) = (state(file, &self.map)?, seen.lock().unwrap());
        if now == seen.state {
            return Ok(true);
        }
        let Some(viewed) = &mut seen.viewed else {
            bail!("run this again");
        };
        let again = files::view_in(path, file, &self.map, viewed.secret.as_ref(), viewed.verify);
        ensure!(
            again.is_ok_and(|filter| shape(&filter) == viewed.shape),
            "`mv` replaces a file without disturbing its readers"
        );
        let was_shared = std::mem::replace(&mut viewed.is_shared, self.is_shared());
        let is_steady = was_shared && viewed.is_shared;
        seen.state = now;
        Ok(is_steady)
    }
}

/// Reading a page that a mapped file has lost raises SIGBUS. This makes it an error like any other.
#[cfg(unix)]
fn end_on_lost_page() -> io::Result<()> {
    use std::io::Write;
    use std::os::fd::AsFd;
    use std::sync::atomic::{AtomicBool, Ordering};

    use signal_hook::{consts::SIGBUS, low_level};

    static IS_SET: AtomicBool = AtomicBool::new(false);
    if IS_SET.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let errors = File::from(io::stderr().as_fd().try_clone_to_owned()?);
    let report = move || {
        let _ = (&errors).write_all(
            b"bloomwire: error: a file was overwritten while it was being read, or its disk failed\n",
        );
        low_level::exit(2)
    };
    // SAFETY: the action only writes to a descriptor and exits, as a signal handler may.
    unsafe { low_level::register(SIGBUS, report) }.map(drop)
}
