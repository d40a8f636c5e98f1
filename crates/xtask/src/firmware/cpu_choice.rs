//! Checks that the root CMake project chooses each board's Rust target, and refuses a wrong one.

use anyhow::{Result, ensure};
use xshell::cmd;

use super::board::{BOARDS, Board, CORTEX_M0, CORTEX_M4, RV32IMC};
use crate::project;

/// The RP2040, and the RP2350's two kinds of core, with flags like the Pico SDK's. Its toolchain
/// files name a system of their own, and set `UNIX`.
const PICOS: [(&Board, &str, &str); 3] = [
    (
        &CORTEX_M0,
        "-mcpu=cortex-m0plus -mthumb",
        "thumbv6m-none-eabi",
    ),
    (
        &CORTEX_M0,
        "-mcpu=cortex-m33 -mthumb -march=armv8-m.main+fp+dsp -mfloat-abi=softfp -mcmse",
        "thumbv8m.main-none-eabi",
    ),
    (
        &RV32IMC,
        "-march=rv32imac_zicsr_zifencei_zba_zbb_zbs_zbkb -mabi=ilp32",
        "riscv32imac-unknown-none-elf",
    ),
];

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
    for (board, flags, target) in PICOS {
        let lines = format!(
            "set(CMAKE_SYSTEM_NAME PICO)\nset(UNIX 1)\nset(CMAKE_C_FLAGS_INIT \" {flags}\")\n\
             list(APPEND CMAKE_MODULE_PATH ${{CMAKE_CURRENT_LIST_DIR}})\n\
             file(WRITE ${{CMAKE_CURRENT_LIST_DIR}}/Platform/PICO.cmake \"set(UNIX 1)\")"
        );
        expect(board, &lines, &format!("Rust target: {target}"))?;
    }
    let hosted = "set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_C_COMPILER cc)";
    expect(&CORTEX_M0, hosted, "such as aarch64-unknown-linux-gnu")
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
