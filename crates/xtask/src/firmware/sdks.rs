//! The examples for FreeRTOS and littlefs, on the Cortex-M0.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::CORTEX_M0;
use super::{program, sources};
use crate::{project, tools};

/// The crates that hold the two projects' sources.
const SOURCES: [&str; 2] = [
    r#"freertos-next = "=0.12.0""#,
    r#"littlefs2-sys = "=0.4.0""#,
];

/// Runs both, with `command` as the host's `bloomwire`.
pub fn check(command: &Path) -> Result<()> {
    let (sh, sources) = (project::shell()?, sources::fetch("sdks", &SOURCES)?);
    let sources = sources.display();
    let folder = program::fresh_folder(&CORTEX_M0, "sdks")?;
    sh.change_dir(&folder);
    let run = |arguments: &[String], wanted: &str| {
        let (elf, arguments) = (folder.join("firmware.elf"), arguments.iter());
        let arguments = Vec::from_iter(arguments.map(String::as_str));
        program::link(&CORTEX_M0, &elf, &arguments)?;
        let printed = CORTEX_M0.run(&elf)?;
        ensure!(printed == wanted, "{} printed:\n{printed}", arguments[0]);
        Ok(())
    };

    let plan = cmd!(
        sh,
        "{command} plan -n 256 -p 0.1% --kind window --lang c --name heard"
    );
    sh.write_file("heard.h", plan.read()? + "\n")?;
    let kernel = format!("{sources}/freertos-next/FreeRTOS-Kernel");
    let port = format!("{kernel}/portable/GCC/ARM_CM0");
    let freertos = [
        "examples/firmware/freertos/heard.c".into(),
        "-Iexamples/firmware/freertos".into(),
        format!("-isystem{kernel}/include"),
        format!("-isystem{port}"),
        format!("{kernel}/tasks.c"),
        format!("{kernel}/list.c"),
        format!("{port}/port.c"),
        format!("{port}/portasm.c"),
    ];
    run(&freertos, "256 of the last 256 packets were found\n")?;

    let badges: String = (0..1000).map(|badge| format!("{badge}\n")).collect();
    tools::silently(cmd!(sh, "{command} build --kind blocked -o list.bloom").stdin(badges))?;
    tools::silently(cmd!(
        sh,
        "{command} emit list.bloom --lang c --name download -o download.c"
    ))?;
    sh.write_file("flash.bin", [0xff; 64 << 10])?;
    let lfs = format!("{sources}/littlefs2-sys/littlefs");
    let mut littlefs = vec![
        "examples/firmware/littlefs/list_file.c".into(),
        format!("{}/download.c", folder.display()),
        format!("-isystem{lfs}"),
        format!("{lfs}/lfs.c"),
        format!("{lfs}/lfs_util.c"),
        // littlefs has functions that only its assertions call.
        "-Wno-unused".into(),
    ];
    let without = ["MALLOC", "ASSERT", "DEBUG", "WARN", "ERROR"];
    littlefs.extend(without.map(|part| format!("-DLFS_NO_{part}")));
    run(&littlefs, "1000 of 1000 revoked badges were refused\n")
}
