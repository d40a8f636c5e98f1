//! The core on other CPUs, and with an older compiler.

use anyhow::Result;
use xshell::cmd;

use crate::{firmware, project, tools};

/// Rust's target, GNU's name for it, Debian's, and QEMU's.
const TARGETS: [[&str; 4]; 3] = [
    [
        "aarch64-unknown-linux-gnu",
        "aarch64-linux-gnu",
        "arm64",
        "aarch64",
    ],
    [
        "armv7-unknown-linux-gnueabihf",
        "arm-linux-gnueabihf",
        "armhf",
        "arm",
    ],
    [
        "s390x-unknown-linux-gnu",
        "s390x-linux-gnu",
        "s390x",
        "s390x",
    ],
];

/// The tests that hold every kernel's bytes and answers to the reference's and the release's.
pub const BYTES: [&str; 5] = [
    "vectors::",
    "stored::",
    "agree_with_the_reference",
    "storages::",
    "typed::",
];

pub fn cross(quick: bool) -> Result<()> {
    let packages: Vec<String> = TARGETS
        .iter()
        .flat_map(|[_, gnu, debian, _]| [format!("gcc-{gnu}"), format!("libc6-dev-{debian}-cross")])
        .collect();
    tools::apt(&packages.iter().map(String::as_str).collect::<Vec<_>>())?;
    let sh = project::shell()?;
    // Optimising the tests takes longer than running these few without it.
    let (optimised, chosen) = if quick { (0, &BYTES[..]) } else { (2, &[][..]) };
    for [target, gnu, _, cpu] in TARGETS {
        let qemu = firmware::qemu(&format!("qemu-{cpu}"))?;
        tools::cargo_for(&sh, "test", target, "std")?
            .args(["--quiet", "--package", "bloomwire", "--lib", "--test=core"])
            .arg(format!("--config=target.{target}.linker='{gnu}-gcc'"))
            .arg(format!(
                "--config=target.{target}.runner=['{}', '-L', '/usr/{gnu}']",
                qemu.display()
            ))
            .arg(format!(
                "--config=profile.dev.package.bloomwire.opt-level={optimised}"
            ))
            .arg("--")
            .args(chosen)
            .run()?;
    }
    Ok(())
}

pub fn msrv() -> Result<()> {
    let version = env!("CARGO_PKG_RUST_VERSION");
    let packages = ["rust", "rust-std-x86_64-unknown-linux-gnu"].map(|p| format!("{p}={version}"));
    let rust = tools::conda("msrv", &["--no-deps", &packages[0], &packages[1]])?;
    let sh = project::shell()?;
    sh.set_var("RUSTC", rust.join("bin/rustc"));
    sh.set_var("CARGO_TARGET_DIR", project::out_dir("msrv")?);
    let cargo = rust.join("bin/cargo");
    cmd!(sh, "{cargo} check --quiet -p bloomwire -p bloomwire-lib").run()?;
    cmd!(
        sh,
        "{cargo} check --quiet -p bloomwire --no-default-features"
    )
    .run()?;
    Ok(())
}
