//! Checks that the root CMake project chooses each board's Rust target, and refuses a wrong one.

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::{BOARDS, Board, CORTEX_M0, CORTEX_M4, RV32IMC};
use crate::project;

pub fn check() -> Result<()> {
    for board in BOARDS {
        let flags = format!("set(CMAKE_C_FLAGS_INIT \"{}\")", board.flags.join(" "));
        expect(board, &flags, &format!("Rust target: {}", board.target))?;
    }
    for (board, line, outcome) in [
        (
            &CORTEX_M4,
            "add_compile_options($<$<COMPILE_LANGUAGE:C>:-march=armv7e-m+fp> -mfloat-abi=hard)",
            "Rust target: thumbv7em-none-eabihf",
        ),
        (
            &CORTEX_M0,
            "set(CMAKE_C_FLAGS_INIT -mcpu=cortex-m0plus)\n\
             set(BLOOMWIRE_RUST_TARGET thumbv7m-none-eabi CACHE STRING \"\")",
            "Use the one for thumbv6m-none-eabi",
        ),
        (&CORTEX_M0, "", "knows no Rust target"),
        (
            &RV32IMC,
            "set(CMAKE_C_FLAGS_INIT \"-march=rv32ec -mabi=ilp32e\")",
            "knows no Rust target",
        ),
    ] {
        expect(board, line, outcome)?;
    }
    Ok(())
}

/// Configures with a toolchain file that names the board's compiler and then has `lines`.
fn expect(board: &Board, lines: &str, outcome: &str) -> Result<()> {
    board.install_compiler()?;
    let (sh, build) = (project::shell()?, tempfile::tempdir()?);
    let (build, gcc) = (build.path(), board.tool("gcc"));
    sh.write_file(
        build.join("board.cmake"),
        format!(
            "set(CMAKE_SYSTEM_NAME Generic)\nset(CMAKE_C_COMPILER {gcc})\n\
             set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n{lines}\n"
        ),
    )?;
    let cmake = cmd!(
        sh,
        "cmake -Werror=dev -S . -B {build} -DCMAKE_TOOLCHAIN_FILE={build}/board.cmake"
    );
    let output = cmake.ignore_status().output()?;
    let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
    // CMake wraps its errors.
    let words = Vec::from_iter(printed.split_whitespace()).join(" ");
    ensure!(
        words.contains(&format!("{outcome} ")) || words.contains(&format!("{outcome}.")),
        "with `{lines}`, CMake did not say `{outcome}`:\n{printed}"
    );
    let is_choice = outcome.starts_with("Rust target");
    ensure!(output.status.success() == is_choice, "{printed}");
    Ok(())
}
