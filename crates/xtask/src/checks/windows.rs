//! Cross-builds the libraries and the command with MinGW, unoptimised, and tests them under Wine.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use super::portability::BYTES;
use crate::native::{golden, suite};
use crate::{library, project, tools};

const TARGET: &str = "x86_64-pc-windows-gnu";
const MINGW: &str = "x86_64-w64-mingw32";

/// The core's tests that use files, threads or the CPU's features. Most of the rest are statistics,
/// which take minutes without optimisation.
const SYSTEM: [&str; 6] = [
    "files::",
    "mapped_mut::",
    "concurrent::",
    "the_bytes_depend",
    "the_best_kernel",
    "unicode",
];

/// These replace or shorten a file while it is mapped, which Windows may refuse. The command's
/// `portable` tests hold it to what is promised instead.
const UNIX_ONLY: [&str; 2] = ["a_saved_filter_loads_and_maps", "commits_give_the_bytes"];

/// What a program that links the archive needs besides.
const SYSTEM_LIBS: &[&str] = &["-lntdll", "-luserenv", "-lws2_32", "-ldbghelp"];

/// Rust's `std` takes its random numbers from a library that Debian 12's Wine 8 lacks.
const RANDOM_LIBRARY: &str = r#"
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T len) {
  return RtlGenRandom(bytes, (ULONG)len);
}
"#;

pub fn run() -> Result<()> {
    tools::apt(&["gcc-mingw-w64-x86-64-win32", "wine", "wine64"])?;
    let windows = Windows::new()?;
    windows.build_libraries()?;
    windows.test_c()?;
    windows.test_rust()?;
    let command = project::target_dir()
        .join(TARGET)
        .join("debug/bloomwire.exe");
    windows.sh.copy_file(command, &windows.out)?;
    println!("{}", windows.out.display());
    Ok(())
}

struct Windows {
    sh: Shell,
    out: PathBuf,
}

impl Windows {
    fn new() -> Result<Self> {
        let (sh, out) = (project::shell()?, project::out_dir("windows")?);
        let support = project::out_dir("windows-support")?;
        sh.set_var("WINEPREFIX", support.join("prefix"));
        sh.set_var("WINEPATH", &support);
        sh.set_var("WINEDEBUG", "-all");
        // Otherwise Wine offers to download .NET and a browser, and adds to the user's menus.
        sh.set_var("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        sh.set_var("LC_ALL", "C.UTF-8");
        let random = support.join("bcryptprimitives.dll");
        let build = cmd!(sh, "{MINGW}-gcc -shared -x c - -o {random} -ladvapi32");
        build.stdin(RANDOM_LIBRARY).quiet().run()?;

        // Building `std` from source leaves out the objects that start and end each program.
        if let Some(source) = tools::rust_source(TARGET)? {
            for name in ["rsbegin", "rsend"] {
                let rustc = cmd!(
                    sh,
                    "rustc --target {TARGET} --emit=obj -o {support}/{name}.o"
                );
                let rustc = rustc.arg(source.join(format!("rtstartup/{name}.rs")));
                rustc.env("RUSTC_BOOTSTRAP", "1").quiet().run()?;
            }
        }
        let variable = format!("CARGO_TARGET_{}", TARGET.to_uppercase().replace('-', "_"));
        sh.set_var(
            format!("{variable}_RUSTFLAGS"),
            format!("-Lnative={}", support.display()),
        );
        sh.set_var(format!("{variable}_RUNNER"), "wine");
        Ok(Self { sh, out })
    }

    fn cargo(&self, subcommand: &str) -> Result<Cmd<'_>> {
        let cargo = tools::cargo_for(&self.sh, subcommand, TARGET, "std")?;
        Ok(cargo.args([
            "--quiet",
            "--config=profile.dev.package.bloomwire.opt-level=0",
        ]))
    }

    /// Makes `bloomwire.dll`, its import library and the archive.
    fn build_libraries(&self) -> Result<()> {
        let (sh, out) = (&self.sh, &self.out);
        (self.cargo("rustc")?)
            .args(["--package=bloomwire-lib", "--crate-type=staticlib"])
            .run()?;
        let built = project::target_dir()
            .join(TARGET)
            .join("debug/libbloomwire_lib.a");
        let archive = out.join("libbloomwire.a");
        sh.copy_file(built, &archive)?;
        // Cargo's own DLL would carry the crate's name.
        let exports = out.join("bloomwire.def");
        sh.write_file(
            &exports,
            format!("EXPORTS\n{}\n", library::functions()?.join("\n")),
        )?;
        cmd!(
            sh,
            "{MINGW}-gcc -shared -static-libgcc -s {exports} {archive} {SYSTEM_LIBS...}"
        )
        .arg(format!(
            "-Wl,--gc-sections,--out-implib,{}/libbloomwire.dll.a",
            out.display()
        ))
        .args([Path::new("-o"), &out.join("bloomwire.dll")])
        .quiet()
        .run()?;
        Ok(())
    }

    /// Runs `tests/c` on the DLL, and the test of files on the archive too.
    fn test_c(&self) -> Result<()> {
        let (sh, scratch) = (&self.sh, self.sh.create_temp_dir()?);
        let _inside = sh.push_dir(scratch.path());
        sh.write_file("golden.inc", golden::source()?)?;
        sh.copy_file(self.out.join("bloomwire.dll"), ".")?;
        let mut runs = Vec::new();
        for source in suite::sources("c")? {
            match source.file_name().and_then(OsStr::to_str) {
                // It stands in for the C library's allocator, which Rust does not use here.
                Some("allocation.c") => continue,
                Some("files.c") => runs.push((source.clone(), "libbloomwire.a")),
                _ => {}
            }
            runs.push((source, "libbloomwire.dll.a"));
        }
        let include = project::root().join("include");
        let version = concat!("-DVERSION=\"", env!("CARGO_PKG_VERSION"), "\"");
        for (source, library) in runs {
            let what = format!("{} with {library}", source.display());
            cmd!(
                sh,
                "{MINGW}-gcc -std=c99 -Wall -Werror -static -I. -I{include} {version} {source}"
            )
            .arg(self.out.join(library))
            .args(SYSTEM_LIBS)
            .args(["-lpthread", "-o", "test.exe"])
            .quiet()
            .run()?;
            cmd!(sh, "wine test.exe")
                .quiet()
                .run()
                .context(what.clone())?;
            println!("ok  {what}");
        }
        Ok(())
    }

    fn test_rust(&self) -> Result<()> {
        // Naming the same packages each time builds what they share once.
        let packages = ["bloomwire", "bloomwire-capi", "bloomwire-cli"].map(|name| ["-p", name]);
        let test = || anyhow::Ok(self.cargo("test")?.args(packages.as_flattened()));
        test()?
            .args(["--test=calls", "--test=portable", "--test=reader"])
            .run()?;
        test()?
            .args(["--test=core", "--"])
            .args(BYTES.iter().chain(&SYSTEM))
            .args(UNIX_ONLY.iter().flat_map(|name| ["--skip", name]))
            .run()?;
        Ok(())
    }
}
