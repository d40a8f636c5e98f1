//! The check on an output in another system's format.

use std::path::Path;

use anyhow::Result;
use bloomwire_foreign::{Filter, Format};

use crate::replace::Overwrite;

/// Refuses to replace a file that is no filter. Some formats have so little structure that a list
/// could pass for one, so neither text nor a known sort of file, such as gzip, counts.
pub fn check_foreign(overwrite: &Overwrite, output: &Path, format: Format) -> Result<()> {
    overwrite.check(output, &format!("a {format} filter"), |start| {
        let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        let is_text =
            !start.iter().any(is_binary) || encoding_rs::Encoding::for_bom(start).is_some();
        let is_in =
            |format| std::fs::read(output).is_ok_and(|file| Filter::from_vec(format, file).is_ok());
        let strict = [Format::Parquet, Format::Guava, Format::Spark, Format::Redis];
        !is_text && (strict.into_iter().any(is_in) || infer::get(start).is_none() && is_in(format))
    })
}
