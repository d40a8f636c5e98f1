//! Builds the Conan recipe in a cache of its own, for this machine and for the Cortex-M0.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::firmware::CORTEX_M0;
use crate::{project, tools};

const RECIPE: &str = "packages/conan";

const PROFILE: &str = r#"
[settings]
os=baremetal
arch=armv6
compiler=gcc
compiler.version=12
compiler.libcxx=libstdc++11
build_type=MinSizeRel
[conf]
tools.build:compiler_executables={"c": "arm-none-eabi-gcc"}
tools.build:cflags=["-mcpu=cortex-m0", "-mthumb"]
tools.build:exelinkflags=["--specs=nosys.specs"]
"#;

pub fn check(outside: &Path) -> Result<()> {
    super::lint_python(RECIPE)?;
    tools::programs(&["cmake", "make"])?;
    CORTEX_M0.install_compiler()?;
    tools::rust_source(CORTEX_M0.target)?;
    let bin = tools::venv("conan", &["conan==2.*", "mypy==2.*"])?.join("bin");
    let (sh, recipe) = (project::shell()?, project::root().join(RECIPE));
    sh.change_dir(outside);
    // Conan has no type information.
    tools::silently(cmd!(
        sh,
        "{bin}/mypy --strict --ignore-missing-imports --allow-subclassing-any {recipe}/conanfile.py"
    ))?;

    sh.set_var("CONAN_HOME", outside.join("cache"));
    sh.write_file("cortex-m0", PROFILE)?;
    tools::silently(cmd!(sh, "cp -R {recipe}/test_package consumer"))?;
    tools::silently(cmd!(sh, "{bin}/conan profile detect"))?;
    let create = |options: &[&str]| {
        tools::silently(cmd!(
            sh,
            "{bin}/conan create {recipe} --no-remote --test-folder {outside}/consumer {options...}"
        ))
    };
    let refusal = create(&["-pr:h=./cortex-m0"]).err();
    let refusal = refusal.context("a cross build needed no target")?;
    ensure!(refusal.to_string().contains("rust_target"), refusal);
    let target = format!("-o=bloomwire/*:rust_target={}", CORTEX_M0.target);
    create(&["-pr:h=./cortex-m0", &target])?;
    create(&[])?;
    let licences = cmd!(sh, "find cache -path '*/p/licenses/siphasher/*'").read()?;
    ensure!(
        !licences.is_empty(),
        "the linked crates' licences are missing"
    );
    Ok(())
}
