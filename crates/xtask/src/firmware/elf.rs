//! Reads symbols and sizes from programs and archives, through binutils.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use xshell::cmd;

use super::board::Board;
use crate::project;

pub struct Symbol {
    pub name: String,
    pub addresses: Range<u32>,
    pub is_global: bool,
    pub is_defined: bool,
}

/// The functions, data and undefined names in a file.
pub fn symbols(board: &Board, file: &Path) -> Result<Vec<Symbol>> {
    let (sh, readelf) = (project::shell()?, board.tool("readelf"));
    let table = cmd!(
        sh,
        "{readelf} --syms --wide --demangle --sym-base=16 {file}"
    )
    .read()?;
    let number = |hex: &str| u32::from_str_radix(hex.trim_start_matches("0x"), 16);
    let mut symbols = Vec::new();
    for line in table.lines() {
        let fields: Vec<_> = line.split_whitespace().collect();
        if let [_, value, size, kind, binding, _, section, ref name @ ..] = fields[..]
            && !name.is_empty()
            && matches!(kind, "FUNC" | "OBJECT" | "NOTYPE" | "TLS")
        {
            // The lowest bit of a Thumb function's address is not part of it.
            let start = number(value)? & !u32::from(kind == "FUNC");
            symbols.push(Symbol {
                name: name.join(" "),
                addresses: start..start + number(size)?,
                is_global: binding != "LOCAL",
                is_defined: section != "UND",
            });
        }
    }
    Ok(symbols)
}

/// Each section of code in an archive, with each symbol that it refers to.
pub fn references(board: &Board, archive: &Path) -> Result<BTreeSet<(String, String)>> {
    let (sh, objdump) = (project::shell()?, board.tool("objdump"));
    let table = cmd!(sh, "{objdump} --reloc {archive}").read()?;
    let (mut references, mut section) = (BTreeSet::new(), "");
    for line in table.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["RELOCATION", _, _, name] => section = name.trim_matches(['[', ']', ':']),
            [offset, _, symbol] if offset != "OFFSET" && section.starts_with(".text") => {
                references.insert((section.to_owned(), symbol.to_owned()));
            }
            _ => {}
        }
    }
    Ok(references)
}

/// The bytes that a file takes on a device.
pub struct Size {
    pub flash: u32,
    pub ram: u32,
    /// Variables that do not start as zeros, and so take both.
    pub data: u32,
}

pub fn size(board: &Board, file: &Path) -> Result<Size> {
    let (sh, size) = (project::shell()?, board.tool("size"));
    let table = cmd!(sh, "{size} --totals {file}").read()?;
    let mut totals = table.lines().last().unwrap_or_default().split_whitespace();
    let mut next = || -> Result<u32> { Ok(totals.next().context("no size")?.parse()?) };
    let (text, data, bss) = (next()?, next()?, next()?);
    Ok(Size {
        flash: text + data,
        ram: data + bss,
        data,
    })
}

/// The name of each instruction in a program.
pub fn mnemonics(board: &Board, file: &Path) -> Result<Vec<String>> {
    let (sh, objdump) = (project::shell()?, board.tool("objdump"));
    let listing = cmd!(sh, "{objdump} --disassemble --no-show-raw-insn {file}").read()?;
    let names = listing.lines().filter_map(|line| line.split('\t').nth(1));
    Ok(names.map(str::to_owned).collect())
}
