//! `bloomwire_ffi.h`: the header for parsers that have no preprocessor.

use std::fmt::Write;

use anyhow::{Result, ensure};

const NOTICE: &str = "\
/* The declarations of bloomwire.h, with no preprocessor, for LuaJIT, PHP, cffi and the like.
 * bloomwire.h describes them, and is the header for C and C++. Licence: MIT OR Apache-2.0. */
";

/// Drops the comments, directives and attributes of `header`, and makes its numbers an enum.
pub fn from_header(header: &str) -> Result<String> {
    let (mut constants, mut code) = (String::new(), String::new());
    let (mut in_comment, mut in_directive) = (false, false);
    for line in header.lines() {
        in_comment |= line.trim_start().starts_with("/*");
        in_directive |= line.starts_with('#');
        if let ["#define", name, value] = Vec::from_iter(line.split(' '))[..]
            && value.parse::<i32>().is_ok()
            && !name.contains('(')
        {
            writeln!(constants, "  {name} = {value},")?;
        }
        let is_code = !in_comment && !in_directive && !line.contains("extern \"C\"");
        if is_code && !["", "BLOOMWIRE_MUST_USE"].contains(&line) {
            writeln!(code, "{}", line.replace("BLOOMWIRE_ALIGNED(8) ", ""))?;
        }
        in_comment &= !line.ends_with("*/");
        in_directive &= line.ends_with('\\');
    }
    ensure!(!code.contains("BLOOMWIRE_"), "a declaration uses a macro");
    Ok(format!("{NOTICE}\nenum {{\n{constants}}};\n\n{code}"))
}
