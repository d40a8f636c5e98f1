//! A file that is open as a shared filter, as others see it.
//! `docs/reference/format.md` gives the bytes.
//!
//! Its users hold a shared lock on it. A note after the payload says that this very file passed
//! its CRC since the machine started, so that its bits are whole although they no longer match.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};

use crate::base::checksum::{self, Crc};
use crate::base::error::{Error, Result};
use crate::format::header::{CRCS, Header, set_crcs};
use crate::format::journal::LIVE_MAGIC;
use crate::fs::system::{self, boot};

/// A header's bytes.
pub(crate) type Front = [u8; Header::BYTES];

/// The header with this body CRC, and its own CRC to match.
pub(crate) fn sealed(mut front: Front, body_crc: u32) -> Front {
    set_crcs(&mut front, body_crc);
    front
}

/// The header of a file whose keys may not all be on the disk. It fails its CRC in every reader.
pub(crate) fn marked(front: Front, state: u32) -> Front {
    let mut front = sealed(front, state);
    front[CRCS + 4..].iter_mut().for_each(|byte| *byte = !*byte);
    front
}

/// The state in a marked header.
pub(crate) fn mark_of(front: Front) -> Option<u32> {
    let state = u32::from_le_bytes(front.as_chunks().0[CRCS / 4]);
    (front == marked(front, state)).then_some(state)
}

/// Where the file's note goes, and what it says now.
fn note(file: &File, front: Front) -> Result<(u64, [u8; 56])> {
    let mut note = [0; 56];
    note[..8].copy_from_slice(LIVE_MAGIC);
    note[8..16].copy_from_slice(&file.metadata()?.ino().to_le_bytes());
    note[16..52].copy_from_slice(&boot::id()?);
    note[52..].copy_from_slice(&checksum::of(&front[..CRCS]).to_le_bytes());
    Ok((Header::parse(&sealed(front, 0))?.file_len(), note))
}

/// Says that the file, whose CRC has just passed, is live. All who do so write the same bytes.
#[cfg(target_has_atomic = "64")]
pub(crate) fn enliven(file: &File, front: Front) -> Result<()> {
    let (offset, note) = note(file, front)?;
    Ok(file.write_all_at(&note, offset)?)
}

/// The note after the payload, whether it is true or not.
pub(crate) fn stored_note(file: &File, front: Front) -> Option<[u8; 56]> {
    let (header, mut note) = (Header::parse(&sealed(front, 0)).ok()?, [0; 56]);
    file.read_exact_at(&mut note, header.file_len()).ok()?;
    note.starts_with(LIVE_MAGIC).then_some(note)
}

/// Whether the file has a true note. Its users may all have been killed since.
pub(crate) fn is_live(file: &File, front: Front) -> bool {
    stored_note(file, front).is_some_and(|stored| note(file, front).is_ok_and(|it| it.1 == stored))
}

fn live_front(file: &File) -> Option<Front> {
    let mut front = [0; Header::BYTES];
    file.read_exact_at(&mut front, 0).ok()?;
    is_live(file, front).then_some(front)
}

/// Whether some process has the file open as a shared filter. `file` must hold no lock.
pub(crate) fn is_in_use(file: &File) -> bool {
    if live_front(file).is_none() {
        return false;
    }
    let is_locked = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    let is_shared = is_locked && file.try_lock_shared().is_ok();
    let _ = file.unlock();
    is_shared
}

/// Keeps new users from `file` until it is closed, so that none opens a file that is about to lose
/// its name. It is [`Error::InUse`] if the file has users already.
pub(crate) fn keep_users_out(file: File) -> Result<File> {
    // If even a shared lock is refused, a writer has the file, which keeps users out too.
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && file.try_lock_shared().is_ok()
    {
        file.unlock()?;
        if live_front(&file).is_some() {
            return Err(Error::InUse);
        }
        // The lock is a reader's, or that of a first user who is still checking the file.
        std::thread::sleep(core::time::Duration::from_millis(10));
    }
    Ok(file)
}

/// Makes a live file an ordinary one again, and says whether it was live. The caller holds the
/// exclusive lock, so it has no users.
pub(crate) fn retire(mut file: &File) -> Result<bool> {
    let Some(front) = live_front(file) else {
        return Ok(false);
    };
    let len = Header::parse(&sealed(front, 0))?.file_len();
    let (mut crc, mut piece) = (Crc::new(), [0; 16 << 10]);
    file.seek(SeekFrom::Start(Header::BYTES as u64))?;
    let mut body = file.take(len - Header::BYTES as u64);
    loop {
        match body.read(&mut piece) {
            Ok(0) => break,
            Ok(read) => crc.update(&piece[..read]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    let whole = sealed(front, crc.finalize());
    if whole != front {
        system::flush(file)?;
        file.write_all_at(&whole[CRCS..], CRCS as u64)?;
        system::flush(file)?;
    }
    file.set_len(len)?;
    Ok(true)
}
