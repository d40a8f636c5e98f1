//! Installs the real systems, and builds the programs in `tests/oracles` that drive them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Cmd, Shell, cmd};

use super::WARNINGS;
use crate::{project, tools};

pub struct Peers {
    pub python: PathBuf,
    java: PathBuf,
    class_path: OsString,
    programs: PathBuf,
}

impl Peers {
    pub fn set_up(sh: &Shell) -> Result<Self> {
        let python = tools::data_python()?;
        let jdk = tools::jdk()?;

        let programs = project::out_dir("oracle-programs")?;
        let class_path = class_path(sh, &python, &programs)?;
        // The `classfile` lint is about annotations inside Guava's own jar.
        cmd!(sh, "{jdk}/bin/javac -Xlint:all,-classfile -Werror -cp {class_path} -d {programs} tests/oracles/JavaOracle.java")
            .quiet()
            .run()?;
        for engine in ["leveldb", "rocksdb"] {
            compile(
                sh,
                engine,
                &format!("tests/oracles/{engine}.cpp"),
                &programs.join(engine),
            )?;
        }
        Ok(Self {
            python,
            java: jdk.join("bin/java"),
            class_path,
            programs,
        })
    }

    /// Starts the command line of the program for `format`.
    pub fn oracle<'a>(&self, sh: &'a Shell, format: &str) -> Result<Cmd<'a>> {
        let Self {
            python,
            java,
            class_path,
            programs,
        } = self;
        Ok(match format {
            "guava" | "guava-32" | "spark" | "spark-v1" => {
                cmd!(
                    sh,
                    "{java} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp {class_path} JavaOracle"
                )
            }
            "parquet" => cmd!(sh, "{python} tests/oracles/parquet_oracle.py"),
            "leveldb" | "rocksdb" => cmd!(sh, "{programs}/{format}"),
            "rocksdb-legacy" => cmd!(sh, "{programs}/rocksdb"),
            _ => bail!("no real system is at hand for {format}"),
        })
    }
}

/// Installs `leveldb`, `rocksdb` or `rocksdb-6`, and builds a C++ program on it.
pub fn compile(sh: &Shell, engine: &str, source: &str, program: &Path) -> Result<()> {
    let compiler = cmd!(sh, "c++ -std=c++20 {WARNINGS...} {source} -o {program}").quiet();
    let release = match engine {
        "rocksdb" => "rocksdb=11.8.1",
        // The last that writes the block-based filter.
        "rocksdb-6" => "rocksdb=6.29.5",
        _ => {
            tools::apt(&["libleveldb-dev"])?;
            return Ok(compiler.args(["-fno-rtti", "-lleveldb"]).run()?);
        }
    };
    let prefix = tools::conda(engine, &[release])?;
    let (include, lib) = (prefix.join("include"), prefix.join("lib"));
    let compiler = compiler.arg("-isystem").arg(include).arg("-L").arg(&lib);
    Ok(compiler.arg("-lrocksdb").env("LD_RUN_PATH", lib).run()?)
}

/// Builds the program that has `engine` write a whole database.
pub fn database_writer(sh: &Shell, engine: &str) -> Result<PathBuf> {
    let program = project::out_dir("oracle-programs")?.join(format!("{engine}-database"));
    if engine == "goleveldb" {
        tools::apt(&["golang-github-syndtr-goleveldb-dev"])?;
        let (go, source) = (tools::go()?, "tests/oracles/goleveldb_database.go");
        ensure!(
            cmd!(sh, "{go}/gofmt -l {source}").read()?.is_empty(),
            "run gofmt on {source}"
        );
        // Debian's Go libraries are laid out for GOPATH.
        let layout = [("GO111MODULE", "off"), ("GOPATH", "/usr/share/gocode")];
        cmd!(sh, "{go}/go vet {source}").envs(layout).run()?;
        cmd!(sh, "{go}/go build -o {program} {source}")
            .envs(layout)
            .run()?;
        return Ok(program);
    }
    let source = format!(
        "tests/oracles/{}_database.cpp",
        engine.trim_end_matches("-6")
    );
    compile(sh, engine, &source, &program)?;
    Ok(program)
}

/// PySpark carries both Guava and Spark's sketch library.
fn class_path(sh: &Shell, python: &Path, classes: &Path) -> Result<OsString> {
    let locate = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let packages = PathBuf::from(cmd!(sh, "{python} -c {locate}").read()?);
    let jars = sh.read_dir(packages.join("pyspark/jars"))?;
    let mut entries = vec![classes];
    for name in ["guava-", "spark-sketch_"] {
        let is_named = |jar: &&PathBuf| {
            jar.file_name()
                .is_some_and(|file| file.to_string_lossy().starts_with(name))
        };
        entries.push(
            jars.iter()
                .find(is_named)
                .with_context(|| format!("PySpark has no {name}*.jar"))?,
        );
    }
    Ok(std::env::join_paths(entries)?)
}
