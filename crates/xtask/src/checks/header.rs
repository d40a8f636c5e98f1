//! The generated C header.

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::sections;
use crate::native::inline;
use crate::{project, tools};

#[macro_use]
#[path = "../../../core/src/base/list.rs"]
mod list;

#[macro_use]
#[path = "../../../core/src/base/error_list.rs"]
mod error_list;

/// A description, a code and a name.
type Entry = (&'static str, u8, &'static str);

/// The entries of one of the core's lists.
macro_rules! entries {
    ([] $($(#[doc = $doc:literal])* $code:literal $Type:ident $name:literal $module:ident,)*) => {
        [$((concat!($($doc),*), $code, $name)),*]
    };
}

/// The constant for each of the core's errors, with its message as its description.
macro_rules! errors {
    ($($(#[doc = $doc:literal])* $code:literal $NAME:ident $message:literal $($Variant:ident $(($Value:ty))? $({ $($fields:tt)* })?)?,)*) => {
        concat!($(
            "\n/**\n * \"", $message, "\".\n", $(" *", $doc, "\n",)* " */\n",
            "#define BLOOMWIRE_ERROR_", stringify!($NAME), " -", $code, "\n",
        )*)
    };
}

/// Adds what the C ABI makes from the core's lists by macros, which cbindgen cannot see.
fn add_listed(header: &str) -> Result<String> {
    const LAST_ANSWER: &str = "#define BLOOMWIRE_MAYBE 1\n";
    let mut header = header.replace(LAST_ANSWER, &[LAST_ANSWER, each_error!(errors)].concat());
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

pub fn run(check: bool) -> Result<()> {
    let cbindgen = tools::cargo_install("cbindgen", "0.29.2")?;
    let sh = project::shell()?;
    // Given a source file, cbindgen follows its modules and has no need of Cargo.
    let generate = cmd!(
        sh,
        "{cbindgen} --quiet --config crates/capi/cbindgen.toml crates/capi/src/lib.rs"
    );
    let header = add_listed(&generate.read()?)?.replace(
        "\nbloomwire_status ",
        "\nBLOOMWIRE_MUST_USE\nbloomwire_status ",
    );
    let header = sections::arrange(&header)?;
    if check {
        ensure!(
            sh.read_file("include/bloomwire.h")? == header,
            "include/bloomwire.h is stale: run `cargo xtask header`"
        );
    } else {
        sh.write_file("include/bloomwire.h", header)?;
        inline::write()?;
    }
    Ok(())
}
