//! Holds signatures to openssl, by running the manual's own commands.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{project, tools};

/// The forms in which openssl writes a P-256 key that the manual does not show.
const KEYS: [&str; 2] = [
    "openssl ecparam -name prime256v1 -genkey -out key.pem",
    "openssl ecparam -name prime256v1 -genkey -noout | openssl ec -conv_form compressed -out key.pem",
];

/// Keys that cannot sign, and the cause that is given.
const REFUSED: [(&str, &str); 5] = [
    ("ecparam -name secp384r1 -genkey", "not a P-256 key"),
    ("ecparam -name secp256k1 -genkey", "not a P-256 key"),
    ("genpkey -algorithm ed25519", "not a P-256 key"),
    (
        "pkey -in key.pem -aes128 -passout pass:word",
        "is encrypted",
    ),
    ("ec -in key.pem -aes128 -passout pass:word", "is encrypted"),
];

pub fn check(command: &Path) -> Result<()> {
    tools::programs(&["openssl"])?;
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    sh.change_dir(scratch.path());
    sh.set_var(
        "BIN",
        command.parent().context("the command has no folder")?,
    );
    let run = |script: &str| {
        let script = format!("PATH=\"$BIN:$PATH\"\n{script}");
        tools::silently(cmd!(sh, "sh -ec {script}"))
    };
    run(&scripts("docs/guides/signing.md")?)?;
    let by_hand = scripts("docs/reference/format.md")?;
    for list in ["tuesday", "wednesday"] {
        run(&format!("cp {list}.bloom list.bloom\n{by_hand}"))?;
    }
    for make_key in KEYS {
        run(&format!(
            "{make_key}; openssl pkey -in key.pem -pubout -out public.pem"
        ))?;
        ensure!(
            run(&by_hand).is_err(),
            "openssl passed another key's signature"
        );
        run("bloomwire build revoked.txt --metadata v4 -o list.bloom
             bloomwire sign list.bloom --key key.pem --public-key public.pem")?;
        run(&by_hand)?;
    }
    REFUSED.iter().try_for_each(|(arguments, cause)| {
        run(&format!(
            "openssl {arguments} -out other.pem
             bloomwire sign list.bloom --key other.pem 2>&1 | grep '{cause}'"
        ))
    })
}

/// A page's `sh` blocks, as one script.
fn scripts(page: &str) -> Result<String> {
    let text = project::shell()?.read_file(page)?;
    let blocks = text.split("```sh\n").skip(1);
    let script: String = blocks.filter_map(|rest| rest.split("```").next()).collect();
    ensure!(!script.is_empty(), "{page} shows no commands");
    Ok(script)
}
