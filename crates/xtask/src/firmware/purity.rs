//! Checks that an archive behaves like a small C library, and that programs get no more than that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::board::Board;
use super::{archive, elf, program};
use crate::{library, project};

/// All that an archive may want from a C library.
const STRING_FUNCTIONS: [&str; 5] = ["memcmp", "memcpy", "memmove", "memset", "strlen"];

/// Parts of the names of the only functions that may compute with floating point.
const ARITHMETIC: [&str; 9] = [
    // It estimates the rate, to stop reporting repeats before that doubles.
    "_insert_batch",
    "_plan",
    "_solve",
    "_textbook",
    "_bytes_at",
    "_rate_at",
    "_estimated_",
    "_overfull",
    "_fold",
];

/// Calls that firmware makes on a filter of one kind, and the flash that they may take together.
/// The code of the elastic or the cuckoo kind would pass that.
const ONE_KIND: (&str, u32) = (
    "advance clear contains count insert intersect remove turn union write write_at",
    12 << 10,
);

/// The archive defines the header's functions and nothing else, has no variables, and links whole.
pub fn check_archive(board: &Board) -> Result<()> {
    let archive = archive::path(board)?;
    let symbols = elf::symbols(board, &archive)?;
    let names = |defined| -> BTreeSet<_> {
        let chosen = symbols
            .iter()
            .filter(|symbol| symbol.is_global && symbol.is_defined == defined);
        chosen.map(|symbol| symbol.name.clone()).collect()
    };

    let mut expected = bare_metal_functions()?;
    expected.retain(|name| board.has_atomics || !name.starts_with("bloomwire_concurrent_"));
    let exported = names(true);
    let odd: Vec<_> = exported.symmetric_difference(&expected).collect();
    ensure!(
        odd.is_empty(),
        "the archive and the header differ in {odd:?}"
    );

    let mut wanted = names(false);
    let helpers = libgcc(board)?;
    wanted.retain(|name| !helpers.contains(name) && !STRING_FUNCTIONS.contains(&name.as_str()));
    ensure!(
        wanted.is_empty(),
        "the archive needs {wanted:?}, through:\n{}",
        users(board, &archive, &wanted)?
    );
    ensure!(
        elf::size(board, &archive)?.ram == 0,
        "the archive has variables"
    );

    let is_basic = |name: &&String| !ARITHMETIC.iter().any(|part| name.contains(part));
    let basics = link_only(board, "basics", exported.iter().filter(is_basic))?;
    check_program(board, &basics)?;

    let calls = Vec::from_iter(
        ONE_KIND
            .0
            .split(' ')
            .map(|call| format!("bloomwire_{call}")),
    );
    let flash = elf::size(board, &link_only(board, "one-kind", calls.iter())?)?.flash;
    ensure!(
        flash <= ONE_KIND.1,
        "the calls for one kind link {flash} bytes"
    );

    let elf = link_only(board, "whole", exported.iter())?;
    // Planning and estimates compute with doubles, which shows that the search can find something.
    let found = BTreeSet::from_iter(burdens(board, &elf)?.into_iter().map(|(burden, _)| burden));
    ensure!(
        found == [Burden::FloatingPoint].into(),
        "the whole library links {found:?}"
    );
    Ok(())
}

/// The names that the board's `libgcc` defines.
fn libgcc(board: &Board) -> Result<BTreeSet<String>> {
    let (sh, gcc, flags) = (project::shell()?, board.tool("gcc"), board.flags);
    let path = cmd!(sh, "{gcc} {flags...} -print-libgcc-file-name").read()?;
    let symbols = elf::symbols(board, Path::new(&path))?.into_iter();
    let defined = symbols.filter(|symbol| symbol.is_global && symbol.is_defined);
    Ok(defined.map(|symbol| symbol.name).collect())
}

/// Links these functions into a program that does nothing.
fn link_only<'a>(
    board: &Board,
    name: &str,
    functions: impl Iterator<Item = &'a String>,
) -> Result<PathBuf> {
    let elf = program::fresh_folder(board, name)?.join("program.elf");
    let main = elf.with_file_name("main.c");
    std::fs::write(&main, "int main(void) { return 0; }\n")?;
    let mut arguments = vec![main.display().to_string()];
    arguments.extend(functions.map(|name| format!("-Wl,--require-defined={name}")));
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    program::link(board, &elf, &arguments).context("not every function links")?;
    Ok(elf)
}

/// The sections that refer to a panic or to one of `names`, a line each.
fn users(board: &Board, archive: &Path, names: &BTreeSet<String>) -> Result<String> {
    let references = elf::references(board, archive)?.into_iter();
    let culprits = references.filter(|(_, to)| names.contains(to) || to.contains("panicking"));
    Ok(culprits
        .map(|(from, to)| format!("  {from} -> {to}\n"))
        .collect())
}

/// The header's functions, less those whose comment starts with "Hosted".
fn bare_metal_functions() -> Result<BTreeSet<String>> {
    let header = std::fs::read_to_string(project::root().join("include/bloomwire.h"))?;
    let is_hosted = |name: &String| {
        let (before, _) = header.rsplit_once(&format!("{name}(")).unwrap_or_default();
        before
            .rsplit_once("/**")
            .is_some_and(|(_, comment)| comment.starts_with("\n * Hosted"))
    };
    Ok(library::functions()?
        .into_iter()
        .filter(|name| !is_hosted(name))
        .collect())
}

/// The program has no heap, floating point or panic path.
pub fn check_program(board: &Board, elf: &Path) -> Result<()> {
    let found = burdens(board, elf)?;
    ensure!(found.is_empty(), "{} links {found:?}", elf.display());
    Ok(())
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Burden {
    Heap,
    FloatingPoint,
    Panic,
}

fn burdens(board: &Board, elf: &Path) -> Result<BTreeSet<(Burden, String)>> {
    let names = elf::symbols(board, elf)?
        .into_iter()
        .map(|symbol| symbol.name);
    let routines = names.filter_map(|name| Some((burden_of(&name)?, name)));
    // Arm's floating-point instructions start with a v. RV32IMC has none. Compilers for hard float
    // copy any 8 bytes through those registers, which is not arithmetic.
    let copies = [
        "vldr", "vstr", "vmov", "vmov.f32", "vmov.f64", "vpush", "vpop",
    ];
    let instructions = elf::mnemonics(board, elf)?
        .into_iter()
        .filter(|name| name.starts_with('v') && !copies.contains(&name.as_str()));
    Ok(routines
        .chain(instructions.map(|name| (Burden::FloatingPoint, name)))
        .collect())
}

fn burden_of(symbol: &str) -> Option<Burden> {
    let has = |parts: &[&str]| parts.iter().any(|part| symbol.contains(part));
    let is_soft_float = match symbol.strip_prefix("__aeabi_") {
        Some(helper) => {
            helper.starts_with(['d', 'f']) || helper.ends_with("2d") || helper.ends_with("2f")
        }
        None => symbol.starts_with("__") && has(&["df2", "df3", "sf2", "sf3", "__fix", "__float"]),
    };
    if has(&["malloc", "calloc", "sbrk", "rust_alloc"]) {
        Some(Burden::Heap)
    } else if has(&["panic", "unwind", "Unwind"]) {
        Some(Burden::Panic)
    } else {
        is_soft_float.then_some(Burden::FloatingPoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_routines_by_name() {
        for name in [
            "__aeabi_dmul",
            "__aeabi_ul2d",
            "__muldf3",
            "__floatundidf",
            "__fixunsdfsi",
        ] {
            assert_eq!(burden_of(name), Some(Burden::FloatingPoint), "{name}");
        }
        for name in [
            "__aeabi_lmul",
            "__aeabi_memcpy4",
            "__aeabi_uldivmod",
            "__udivdi3",
            "memset",
        ] {
            assert_eq!(burden_of(name), None, "{name}");
        }
        assert_eq!(burden_of("_malloc_r"), Some(Burden::Heap));
        assert_eq!(
            burden_of("_RNvNtCs1_4core9panicking9panic_fmt"),
            Some(Burden::Panic)
        );
        assert_eq!(burden_of("__aeabi_unwind_cpp_pr0"), Some(Burden::Panic));
    }
}
