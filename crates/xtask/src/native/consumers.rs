//! Uses Bloomwire from outside the checkout, by each route that the manual offers. Every program
//! builds the same filter and queries it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::install::VERSION;
use super::{dist, snippets};
use crate::firmware::CORTEX_M0;
use crate::tools::{self, silently};
use crate::{notices, project};

const ANSWERS: &str = "ada: maybe\nbob: absent";

const RUST_PROGRAM: &str = r#"
fn main() -> Result<(), bloomwire::Error> {
    let mut users = bloomwire::Filter::new(10_000, 0.01)?;
    users.insert("ada")?;
    users.save("users.bloom")?;
    let users = bloomwire::Filter::load("users.bloom", None)?;
    for name in ["ada", "bob"] {
        println!("{name}: {}", if users.contains(name) { "maybe" } else { "absent" });
    }
    Ok(())
}
"#;

const FIRMWARE_PROGRAM: &str = r#"
#include <bloomwire.h>
int main(void) {
  bloomwire_filter f;
  return bloomwire_view(&f, (const void *)0x8000, 4096, NULL) || bloomwire_contains_u64(&f, 7);
}
"#;

/// More programs for a CMake project that has the manual's `app`.
const CPP_TARGET: &str = "
add_executable(app_cpp main.cpp)
target_link_libraries(app_cpp PRIVATE bloomwire::bloomwire)
";
const SHARED_TARGET: &str = "
add_executable(app_shared main.c)
target_link_libraries(app_shared PRIVATE bloomwire::shared)
";

const FLAGS_ON_THE_TARGET: &str = "
target_compile_options(app PRIVATE -mcpu=cortex-m0)
target_link_options(app PRIVATE -mcpu=cortex-m0)
";

struct Outside {
    dir: PathBuf,
    /// A repository that holds the checkout as it is now.
    url: String,
    /// The filter that every program should write.
    file: Vec<u8>,
}

pub fn run() -> Result<()> {
    tools::programs(&["cmake", "make", "pkg-config", "git"])?;
    let scratch = tempfile::tempdir()?;
    let (dir, command) = (scratch.path(), project::debug_command()?);
    let outside = Outside {
        dir: dir.into(),
        url: snapshot(&dir.join("repository"))?,
        file: build_and_query(&command, &dir.join("command"))?,
    };

    // The archive was installed in a folder that is gone, so this prefix has been moved.
    let prefix = outside.unpack(&dist::host(dir, &command)?)?;
    report("the installed command", outside.installed_command(&prefix))?;
    report("pkg-config", outside.pkg_config(&prefix))?;
    report("CMake, from a prefix", outside.cmake_package(&prefix))?;
    report("CMake, by version", outside.cmake_versions(&prefix))?;
    report("CMake, from a firmware archive", outside.cmake_firmware())?;
    report("CMake, from a git URL", outside.cmake_git())?;
    report("Cargo, from a git URL", outside.cargo_git())?;
    report("Cargo, from the packaged crate", outside.cargo_package())?;
    report("cargo install, from a git URL", outside.cargo_install())
}

fn report(route: &'static str, outcome: Result<()>) -> Result<()> {
    outcome.context(route)?;
    println!("{route}: works");
    Ok(())
}

impl Outside {
    fn installed_command(&self, prefix: &Path) -> Result<()> {
        for file in [
            "man/man1/bloomwire.1",
            "bash-completion/completions/bloomwire",
            "doc/bloomwire/LICENSE-MIT",
        ] {
            ensure!(prefix.join("share").join(file).is_file(), "no {file}");
        }
        notices::check(&prefix.join("share/doc/bloomwire"), &["==== clap v"])?;
        self.check_command(prefix)
    }

    fn pkg_config(&self, prefix: &Path) -> Result<()> {
        let (sh, script) = (self.project("pkg-config")?, manual("sh", "pkg-config")?);
        silently(cmd!(sh, "sh -ec {script}").env("PREFIX", prefix))?;
        let needs = cmd!(sh, "readelf --dynamic app").read()?;
        ensure!(needs.contains("libbloomwire.so."), "the program is static");
        self.check(&sh, cmd!(sh, "./app"))?;

        let script = "c++ -static main.cpp $(pkg-config --static --cflags --libs bloomwire) -o app";
        silently(cmd!(sh, "sh -ec {script}").env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")))?;
        self.check(&sh, cmd!(sh, "./app"))
    }

    fn cmake_package(&self, prefix: &Path) -> Result<()> {
        let sh = self.project("cmake-package")?;
        let lists = manual("cmake", "find_package")? + CPP_TARGET + SHARED_TARGET;
        let search = format!("-DCMAKE_PREFIX_PATH={}", prefix.display());
        cmake(&sh, "C CXX", &lists, &[&search])?;
        ["app", "app_cpp", "app_shared"]
            .iter()
            .try_for_each(|program| self.check(&sh, cmd!(sh, "build/{program}")))
    }

    fn cmake_versions(&self, prefix: &Path) -> Result<()> {
        let sh = self.project("cmake-versions")?;
        let search = format!("-DCMAKE_PREFIX_PATH={}", prefix.display());
        for (request, pointer_bytes, is_served) in [
            (format!("{VERSION} EXACT"), size_of::<usize>(), true),
            (format!("0.0...{VERSION}"), size_of::<usize>(), true),
            ("0.0...<99".into(), size_of::<usize>(), true),
            (format!("0.0...<{VERSION}"), size_of::<usize>(), false),
            ("0.0...0.0.9".into(), size_of::<usize>(), false),
            ("99".into(), size_of::<usize>(), false),
            (VERSION.into(), 2, false),
            (String::new(), 2, false),
        ] {
            let lists = format!(
                "set(CMAKE_SIZEOF_VOID_P {pointer_bytes})\nfind_package(bloomwire {request} REQUIRED)"
            );
            sh.remove_path("build")?;
            let outcome = cmake(&sh, "NONE", &lists, &[&search]);
            if is_served {
                outcome?;
            } else {
                refused(outcome, "considered but not accepted").context(lists)?;
            }
        }
        Ok(())
    }

    /// This one is only linked; `cargo xtask firmware` runs programs on the same library.
    fn cmake_firmware(&self) -> Result<()> {
        let prefix = self.unpack(&dist::bare_metal(&self.dir, &[&CORTEX_M0])?[0])?;
        notices::check(&prefix.join("share/doc/bloomwire"), &["==== crc v"])?;
        let sh = self.project("cmake-firmware")?;
        sh.write_file("main.c", FIRMWARE_PROGRAM)?;
        let lists = manual("cmake", "find_package")?;
        let build = |flags: &str, more: &str| {
            let options = [
                "-DCMAKE_SYSTEM_NAME=Generic",
                "-DCMAKE_C_COMPILER=arm-none-eabi-gcc",
                "-DCMAKE_EXE_LINKER_FLAGS=--specs=nosys.specs",
                &format!("-DCMAKE_C_FLAGS={flags}"),
                &format!("-Dbloomwire_DIR={}/lib/cmake/bloomwire", prefix.display()),
            ];
            sh.remove_path("build")?;
            cmake(&sh, "C", &format!("{lists}{more}"), &options)
        };
        let advice = "Use the one for thumbv7em-none-eabihf";
        refused(build("-mcpu=cortex-m4 -mfloat-abi=hard", ""), advice)?;
        build("-mcpu=cortex-m3", "")?;
        build("", FLAGS_ON_THE_TARGET)?;
        build("-mcpu=cortex-m0", "")?;
        let symbols = cmd!(sh, "arm-none-eabi-nm build/app").read()?;
        ensure!(
            symbols.contains("bloomwire_view") && !symbols.contains("bloomwire_plan"),
            "the program links functions that it does not call"
        );
        Ok(())
    }

    fn cmake_git(&self) -> Result<()> {
        let sh = self.project("cmake-git")?;
        let options = [
            &format!("-DBLOOMWIRE_URL={}", self.url),
            "-DBLOOMWIRE_COMMIT=main",
            &format!("-DBLOOMWIRE_TARGET_DIR={}", target_dir()?.display()),
        ];
        let lists = manual("cmake", "FetchContent")? + CPP_TARGET;
        cmake(&sh, "C CXX", &lists, &options)?;
        self.check(&sh, cmd!(sh, "build/app"))?;
        self.check(&sh, cmd!(sh, "build/app_cpp"))?;

        let archive = "build/_deps/bloomwire-build/libbloomwire.a";
        let symbols = cmd!(sh, "nm --extern-only --defined-only -j {archive}").read()?;
        let mut functions = crate::library::functions()?;
        functions.sort();
        let mut defined: Vec<_> = symbols.split_whitespace().collect();
        defined.sort();
        ensure!(defined == functions, "the archive defines {defined:?}");
        Ok(())
    }

    fn cargo_git(&self) -> Result<()> {
        self.depend("cargo-git", &["--git", &self.url, "bloomwire"])
    }

    fn cargo_package(&self) -> Result<()> {
        let (sh, dir) = (project::shell()?, &self.dir);
        silently(cmd!(
            sh,
            "cargo package --no-verify --allow-dirty --package bloomwire --target-dir {dir}"
        ))?;
        let source = self.unpack(&dir.join(format!("package/bloomwire-{VERSION}.crate")))?;
        self.depend("cargo-package", &["--path", &source.to_string_lossy()])
    }

    /// A debug build in the checkout's own target folder finds the dependencies built already.
    fn cargo_install(&self) -> Result<()> {
        let (sh, url, target) = (self.project("install")?, &self.url, project::target_dir());
        silently(cmd!(
            sh,
            "cargo install --locked --debug --git {url} bloomwire-cli --root . --target-dir {target}"
        ))?;
        self.check_command(&sh.current_dir())
    }

    fn depend(&self, name: &str, source: &[&str]) -> Result<()> {
        let sh = self.project(name)?;
        sh.set_var("CARGO_TARGET_DIR", target_dir()?);
        silently(cmd!(sh, "cargo init --vcs none"))?;
        silently(cmd!(sh, "cargo add {source...}"))?;
        sh.write_file("src/main.rs", RUST_PROGRAM)?;
        self.check(&sh, cmd!(sh, "cargo run --quiet"))
    }

    /// A new folder with the first program of the C page and of the C++ page.
    fn project(&self, name: &str) -> Result<Shell> {
        let sh = Shell::new()?;
        sh.change_dir(sh.create_dir(self.dir.join(name))?);
        for language in ["c", "cpp"] {
            let programs = snippets::blocks(&format!("docs/languages/{language}.md"), language)?;
            let first = programs.first().context("a page has no program")?;
            sh.write_file(format!("main.{language}"), first)?;
        }
        Ok(sh)
    }

    /// Gives the one folder that an archive holds.
    fn unpack(&self, archive: &Path) -> Result<PathBuf> {
        let (sh, into) = (Shell::new()?, tempfile::tempdir_in(&self.dir)?.keep());
        silently(cmd!(sh, "tar -xzf {archive} -C {into}"))?;
        sh.read_dir(into)?.pop().context("the archive is empty")
    }

    fn check(&self, sh: &Shell, program: Cmd<'_>) -> Result<()> {
        sh.remove_path("users.bloom")?;
        // Cargo sets this for the task, and a user's shell does not.
        let answers = program.env_remove("LD_LIBRARY_PATH").read()?;
        ensure!(answers == ANSWERS, "the program printed {answers:?}");
        let file = sh.read_binary_file("users.bloom")?;
        ensure!(file == self.file, "the program wrote another file");
        Ok(())
    }

    fn check_command(&self, prefix: &Path) -> Result<()> {
        let file = build_and_query(&prefix.join("bin/bloomwire"), &prefix.join("work"))?;
        ensure!(file == self.file, "the command wrote another file");
        Ok(())
    }
}

/// Gives the file that the command built.
fn build_and_query(command: &Path, dir: &Path) -> Result<Vec<u8>> {
    let sh = Shell::new()?;
    sh.change_dir(sh.create_dir(dir)?);
    silently(cmd!(sh, "{command} build -n 10000 -o users.bloom").stdin("ada\n"))?;
    let query = cmd!(sh, "{command} query users.bloom").stdin("ada\nbob\n");
    let found = query.read()?;
    ensure!(found == "ada", "the command found {found:?}");
    Ok(sh.read_binary_file("users.bloom")?)
}

/// Commits the checkout's files, changed or not, to a new repository, and gives its URL.
fn snapshot(dir: &Path) -> Result<String> {
    let (sh, root) = (Shell::new()?, project::root());
    sh.change_dir(sh.create_dir(dir)?);
    for (variable, value) in [("NAME", "xtask"), ("EMAIL", "xtask@example.com")] {
        sh.set_var(format!("GIT_AUTHOR_{variable}"), value);
        sh.set_var(format!("GIT_COMMITTER_{variable}"), value);
    }
    silently(cmd!(sh, "git init --initial-branch main"))?;
    silently(cmd!(sh, "git --work-tree {root} add --all"))?;
    silently(cmd!(sh, "git commit --no-gpg-sign --message Snapshot"))?;
    Ok(format!("file://{}", dir.display()))
}

fn cmake(sh: &Shell, languages: &str, lists: &str, options: &[&str]) -> Result<()> {
    let start = "cmake_minimum_required(VERSION 3.18)\nset(CMAKE_CXX_STANDARD 17)";
    let lists = format!("{start}\nproject(app {languages})\n{lists}");
    sh.write_file("CMakeLists.txt", lists)?;
    silently(cmd!(sh, "cmake -Werror=dev -S . -B build {options...}"))?;
    silently(cmd!(sh, "cmake --build build --parallel 2"))
}

/// Fails unless CMake did, and gave `reason`, on however many lines.
fn refused(outcome: Result<()>, reason: &str) -> Result<()> {
    let printed = outcome.err().context("CMake did not refuse")?.to_string();
    let words = Vec::from_iter(printed.split_whitespace()).join(" ");
    ensure!(words.contains(reason), "{printed}");
    Ok(())
}

/// The block of the C page that holds `word`.
fn manual(language: &str, word: &str) -> Result<String> {
    let blocks = snippets::blocks("docs/languages/c.md", language)?;
    let block = blocks.into_iter().find(|block| block.contains(word));
    block.with_context(|| format!("docs/languages/c.md does not show {word}"))
}

/// Where the consumers' Cargo builds go, so that they share their dependencies.
fn target_dir() -> Result<PathBuf> {
    project::out_dir("consumers")
}
