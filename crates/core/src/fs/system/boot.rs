//! The UUID that the system draws each time the machine starts.

use crate::base::error::Result;

pub type BootId = [u8; 36];

#[cfg(any(target_os = "linux", target_os = "android"))]
pub fn id() -> Result<BootId> {
    let (path, mut id) = ("/proc/sys/kernel/random/boot_id", [0; 36]);
    std::io::Read::read_exact(
        &mut super::open(path.as_ref(), super::Access::Read)?,
        &mut id,
    )?;
    Ok(id)
}

#[cfg(target_vendor = "apple")]
#[allow(unsafe_code)]
pub fn id() -> Result<BootId> {
    let (name, mut text, mut len) = (c"kern.bootsessionuuid", [0u8; 37], 37);
    let (room, none) = (text.as_mut_ptr().cast(), core::ptr::null_mut());
    // SAFETY: `room` has `len` bytes.
    if unsafe { libc::sysctlbyname(name.as_ptr(), room, &mut len, none, 0) } != 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    let [id @ .., _nul] = text;
    Ok(id)
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple")))]
pub fn id() -> Result<BootId> {
    Err(crate::base::error::Error::Unsupported)
}
