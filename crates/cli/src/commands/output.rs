//! The check on an output in another system's format.

use std::path::Path;

use anyhow::Result;
use bloomwire_foreign::{Filter, Format};

use crate::replace::Overwrite;

/// Refuses to replace a file that is no filter in `format`. Some formats have so little structure
/// that a list could pass for one, so text never counts.
pub fn check_foreign(overwrite: &Overwrite, output: &Path, format: Format) -> Result<()> {
    overwrite.check(output, &format!("a {format} filter"), |start| {
        let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        start.iter().any(is_binary)
            && std::fs::read(output).is_ok_and(|file| Filter::from_vec(format, file).is_ok())
    })
}
