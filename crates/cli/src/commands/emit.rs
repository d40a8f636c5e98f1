//! `bloomwire emit`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::c_names;
use crate::args::{self, SecretFile};
use crate::number::{show_count, show_rate};
use crate::replace;
use crate::stored::Stored;

/// Turn a filter file into source code, for a firmware image
///
/// The source defines the file's bytes as a constant, aligned to 64 bytes. In C that is the array
/// NAME and its length NAME_len; in Rust it is the slice NAME, in capitals. For Arduino it is a
/// header with the array NAME in PROGMEM, unaligned. A secret is checked, but never written.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire emit deny.bloom --lang c --name deny_list -o deny_list.c
  bloomwire emit deny.bloom --lang rust > src/deny_list.rs")]
pub struct Emit {
    /// The filter file
    filter: PathBuf,

    /// The language
    #[arg(long)]
    lang: Language,

    /// The constant's name
    #[arg(long, default_value = "filter", value_parser = args::identifier)]
    name: String,

    /// The source file to write; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    overwrite: replace::Overwrite,

    #[command(flatten)]
    secret: SecretFile,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Language {
    C,
    Rust,
    Arduino,
}

impl Emit {
    pub fn run(self) -> Result<()> {
        ensure!(
            matches!(self.lang, Language::Rust) || !c_names::is_taken(&self.name),
            "C or C++ reserves the name {}; choose another with --name",
            self.name
        );
        let inputs: Vec<_> = self
            .secret
            .path()
            .into_iter()
            .chain([&self.filter])
            .collect();
        replace::check(&self.output, &inputs)?;
        let is_emitted = |start: &[u8]| memchr::memmem::find(start, b"`bloomwire emit`").is_some();
        (self.overwrite).check(&self.output, "source code from `emit`", is_emitted)?;
        let file = Stored::open_still(&self.filter)?;
        let filter = file.view(self.secret.read()?)?;
        // Neither the file's name nor its metadata goes into a comment, where it could become code.
        let summary = format!(
            "From `bloomwire emit`: a {} {} filter of about {} keys, at a rate of {}.",
            filter.geometry().kind(),
            filter.hasher().hash().name(),
            show_count(filter.estimated_keys().round() as u64),
            show_rate(filter.estimated_rate())
        );
        let bytes = &file.bytes()[..file.header()?.file_len() as usize];
        replace::print_or_replace(&self.output, |out| {
            Ok(match self.lang {
                Language::C => c(out, &self.name, &summary, bytes),
                Language::Arduino => arduino(out, &self.name, &summary, bytes),
                Language::Rust => rust(out, &self.name.to_uppercase(), &summary, bytes),
            }?)
        })
    }
}

fn c(out: &mut dyn Write, name: &str, summary: &str, bytes: &[u8]) -> io::Result<()> {
    let len = bytes.len();
    writeln!(
        out,
        r#"/* {summary} */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif
extern const uint8_t {name}[{len}];
extern const size_t {name}_len;
#ifdef __cplusplus
}}
#endif

const size_t {name}_len = {len};

#ifdef __GNUC__
__attribute__((aligned(64)))
#endif
const uint8_t {name}[{len}] = {{"#
    )?;
    elements(out, "   ", bytes)?;
    writeln!(out, "}};")
}

fn arduino(out: &mut dyn Write, name: &str, summary: &str, bytes: &[u8]) -> io::Result<()> {
    let len = bytes.len();
    writeln!(
        out,
        "/* {summary} */
#pragma once
#include <Arduino.h>

static const uint8_t {name}[{len}] PROGMEM = {{"
    )?;
    elements(out, "   ", bytes)?;
    writeln!(out, "}};")
}

fn rust(out: &mut dyn Write, name: &str, summary: &str, bytes: &[u8]) -> io::Result<()> {
    let len = bytes.len();
    writeln!(
        out,
        "/// {summary}
#[rustfmt::skip]
pub static {name}: &[u8] = {{
    #[repr(C, align(64))]
    struct Aligned([u8; {len}]);
    static ALIGNED_{name}: Aligned = Aligned(["
    )?;
    elements(out, "       ", bytes)?;
    writeln!(out, "    ]);\n    &ALIGNED_{name}.0\n}};")
}

fn elements(out: &mut dyn Write, indent: &str, bytes: &[u8]) -> io::Result<()> {
    bytes.chunks(16).try_for_each(|row| {
        write!(out, "{indent}")?;
        row.iter()
            .try_for_each(|byte| write!(out, " {byte:#04x},"))?;
        writeln!(out)
    })
}
