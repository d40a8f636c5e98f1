//! The libraries link like plain C.

use std::collections::BTreeSet;

use anyhow::Result;
use xshell::{Shell, cmd};
use xtask::library::{self, SONAME};
use xtask::native::suite;
use xtask::project;

use crate::LIBRARY;

/// So neither can stand in for a program's own `memcpy` or libm.
#[test]
fn each_library_defines_the_header_s_functions_and_nothing_else() -> Result<()> {
    let sh = Shell::new()?;
    let declared = BTreeSet::from_iter(library::functions()?);
    for (file, table) in [
        (&LIBRARY.archive, "--syms"),
        (&LIBRARY.shared, "--dyn-syms"),
    ] {
        let symbols = cmd!(sh, "readelf --wide {table} {file}").read()?;
        let defined = symbols.lines().filter_map(|line| {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [_, _, _, _, "GLOBAL" | "WEAK" | "UNIQUE", _, section, name]
                    if section != "UND" =>
                {
                    Some(name.to_owned())
                }
                _ => None,
            }
        });
        assert_eq!(BTreeSet::from_iter(defined), declared);
    }
    Ok(())
}

#[test]
fn the_shared_library_is_found_by_its_soname() -> Result<()> {
    let (sh, shared) = (Shell::new()?, &LIBRARY.shared);
    let dynamic = cmd!(sh, "readelf --dynamic {shared}").read()?;
    assert!(dynamic.contains(&format!("[{SONAME}]")), "{dynamic}");
    let search = format!("-Wl,-rpath,{}", LIBRARY.dir.display());
    suite::run(
        &project::root().join("tests/c/vectors.c"),
        shared,
        &[&search],
    )?;
    Ok(())
}

const NEIGHBOUR: &str = r#"
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_digits(number: u32) -> usize {
    let caught = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(number)));
    caught.map_or_else(|_| number.to_string().len(), |()| 0)
}
"#;

const BOTH: &str = r#"
#include <bloomwire.h>
size_t neighbour_digits(uint32_t number);
int main(void) {
  bloomwire_filter f;
  return bloomwire_new(&f, 10, 0.01) || bloomwire_save(&f, "file") || neighbour_digits(123) != 3;
}
"#;

#[test]
fn the_archive_links_beside_another_rust_archive_in_either_order() -> Result<()> {
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    let dir = scratch.path();
    sh.write_file(dir.join("neighbour.rs"), NEIGHBOUR)?;
    sh.write_file(dir.join("both.c"), BOTH)?;
    cmd!(
        sh,
        "rustc --edition 2024 --crate-type staticlib {dir}/neighbour.rs --out-dir {dir}"
    )
    .run()?;
    let (ours, theirs) = (&LIBRARY.archive, &dir.join("libneighbour.a"));
    for (first, second) in [(ours, theirs), (theirs, ours)] {
        suite::run(&dir.join("both.c"), first, &[&second.to_string_lossy()])?;
    }
    Ok(())
}
