//! Has PlatformIO install the Arduino library and build a sketch. It downloads nothing: the
//! platform is `tests/firmware/platformio`, and SCons comes from PyPI.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use xshell::cmd;

use super::arduino;
use crate::{project, tools};

const PLATFORM: &str = "tests/firmware/platformio";

/// This release of PlatformIO asks for that of SCons, and numbers it in its own way.
const REQUIREMENTS: [&str; 2] = ["platformio==6.2.0", "scons==4.11.1"];
const SCONS_VERSION: &str = "4.41101.0";

pub fn check(outside: &Path) -> Result<()> {
    super::lint_python(PLATFORM)?;
    tools::apt(&arduino::CORE)?;
    let pio = tools::venv("platformio", &REQUIREMENTS)?.join("bin/pio");
    let (sh, zip) = (project::shell()?, arduino::pack(outside)?);
    let (core, door) = (outside.join("core"), outside.join("door"));

    let scons = core.join("packages/tool-scons");
    let package = json!({
        "type": "tool",
        "name": "tool-scons",
        "version": SCONS_VERSION,
        "spec": {"owner": "platformio", "name": "tool-scons"},
    });
    for name in ["package.json", ".piopm"] {
        sh.write_file(scons.join(name), package.to_string())?;
    }
    sh.write_file(
        scons.join("scons.py"),
        "import SCons.Script\nSCons.Script.main()\n",
    )?;

    let source = sh.create_dir(door.join("src"))?;
    sh.copy_file(arduino::HALT, &source)?;
    let [name, _, wanted] = arduino::SKETCHES[0];
    for file in sh.read_dir(format!("packages/arduino/examples/{name}"))? {
        sh.copy_file(file, &source)?;
    }
    let settings = format!(
        "[env:uno]\nplatform = file://{}\nlib_deps = file://{}\n",
        project::root().join(PLATFORM).display(),
        zip.display()
    );
    sh.write_file(door.join("platformio.ini"), settings)?;
    sh.set_var("PLATFORMIO_CORE_DIR", core);
    sh.set_var("PLATFORMIO_SETTING_ENABLE_TELEMETRY", "no");
    sh.set_var("PLATFORMIO_DISABLE_UPGRADE_CHECK", "true");
    tools::silently(cmd!(sh, "{pio} run --project-dir {door}"))?;
    arduino::run_sketch(&door.join(".pio/build/uno/program"), wanted)
}
