//! The generated C header.

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::{project, tools};

#[macro_use]
#[path = "../../../core/src/base/list.rs"]
mod list;

/// A description, a code and a name.
type Entry = (&'static str, u8, &'static str);

/// The entries of one of the core's lists.
macro_rules! entries {
    ([] $($(#[doc = $doc:literal])* $code:literal $Type:ident $name:literal $module:ident,)*) => {
        [$((concat!($($doc),*), $code, $name)),*]
    };
}

/// Adds what the C ABI makes from the core's lists by macros, which cbindgen cannot see.
fn add_listed(mut header: String) -> Result<String> {
    let mut put = |before: &str, text: String| -> Result<()> {
        let at = header
            .find(before)
            .with_context(|| format!("the header lacks {before}"))?;
        let comment = header[..at].rfind("/**").context("no comment")?;
        header.insert_str(comment, &text);
        Ok(())
    };
    let lists: [(&str, &str, &[Entry]); 2] = [
        ("kind", "BLOOMWIRE_KIND_DEFAULT 0", &each_kind!(entries)),
        ("hash", "BLOOMWIRE_HASH_DEFAULT 0", &each_hash!(entries)),
    ];
    for (list, default, entries) in lists {
        for (doc, code, name) in entries {
            let constant = format!("BLOOMWIRE_{list}_{name}").to_uppercase();
            put(
                default,
                format!("/**\n *{doc}\n */\n#define {constant} {code}\n\n"),
            )?;
            put(
                "*bloomwire_use_xxh3_ignore_case(",
                format!(
                    "/**\n * Names `{constant}` for a constructor. The result is static.\n */\n\
                     const struct bloomwire_{list}_part *bloomwire_use_{name}(void);\n\n"
                ),
            )?;
        }
    }
    Ok(header)
}

/// Marks each function that returns a status, so that compilers warn if it is ignored.
fn mark_statuses(header: &str) -> String {
    let mut marked = String::new();
    for line in header.lines() {
        if line.starts_with("bloomwire_status ") && line.contains('(') {
            marked += "BLOOMWIRE_MUST_USE\n";
        }
        marked = marked + line + "\n";
    }
    marked
}

pub fn run(check: bool) -> Result<()> {
    let cbindgen = tools::cargo_install("cbindgen", "0.29.2")?;
    let sh = project::shell()?;
    // Given a source file, cbindgen follows its modules and has no need of Cargo.
    let generate = cmd!(
        sh,
        "{cbindgen} --quiet --config crates/capi/cbindgen.toml crates/capi/src/lib.rs"
    );
    let header = mark_statuses(&add_listed(generate.read()?)?);
    if check {
        ensure!(
            sh.read_file("include/bloomwire.h")? == header,
            "include/bloomwire.h is stale: run `cargo xtask header`"
        );
    } else {
        sh.write_file("include/bloomwire.h", header)?;
    }
    Ok(())
}
