//! The Redis module: its tests on real servers, and its comparison with a set.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::{env, thread};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{bench, project, tools};

/// Each server's private folder, by which the harness names it.
const SERVERS: [&str; 3] = ["redis-debian", "redis-8", "valkey-9"];
const REQUIREMENTS: [&str; 5] = [
    "redis==8.2.1",
    "pytest==9.*",
    "pytest-xdist==3.*",
    "ruff==0.17.*",
    "mypy==2.*",
];

#[derive(clap::Subcommand)]
pub enum Task {
    /// Tests the Redis module in real Redis and Valkey servers
    Redis {
        /// Passed on to pytest, as in `-- -k valkey`
        #[arg(last = true)]
        pytest: Vec<String>,
    },
    /// Compares the Redis module's throughput and memory with a set's
    RedisBench {
        #[arg(value_parser = SERVERS, default_values = SERVERS)]
        servers: Vec<String>,
        /// Write the figures into docs/reference/performance.md
        #[arg(long)]
        write: bool,
    },
}

impl Task {
    pub fn run(self) -> Result<()> {
        let (sh, bin) = harness()?;
        match self {
            Self::Redis { pytest } => {
                cmd!(sh, "{bin}/ruff check --quiet --no-cache").run()?;
                cmd!(sh, "{bin}/ruff format --quiet --no-cache --check").run()?;
                let cache = project::out_dir("redis-mypy")?;
                cmd!(sh, "{bin}/mypy --strict --cache-dir {cache} harness").run()?;
                cmd!(sh, "{bin}/pytest -q -n3 {pytest...}").run()?;
            }
            Self::RedisBench { servers, write } => {
                let table = cmd!(sh, "{bin}/python -m harness.bench {servers...}").read()?;
                println!("{table}");
                if write {
                    bench::docs::update(&[("redis", table + "\n")])?;
                }
            }
        }
        Ok(())
    }
}

/// Gives a shell in the module's folder, whose variables tell the harness what to run, and the
/// folder of its Python tools.
fn harness() -> Result<(Shell, PathBuf)> {
    let sh = project::shell()?;
    let (built, servers, python) = thread::scope(|scope| {
        let servers = scope.spawn(servers);
        let python = scope.spawn(|| tools::venv("redis-python", &REQUIREMENTS));
        (build(&sh), servers.join(), python.join())
    });
    built?;
    let servers = servers.expect("installing does not panic")?;
    let python = python.expect("installing does not panic")?;
    sh.set_var("BLOOMWIRE_SERVERS", env::join_paths(servers)?);
    sh.change_dir("crates/redis");
    Ok((sh, python.join("bin")))
}

/// Builds the module and the command, and names them in the shell's variables.
fn build(sh: &Shell) -> Result<()> {
    sh.set_var("BLOOMWIRE_MODULE", module()?);
    sh.set_var("BLOOMWIRE_COMMAND", project::debug_command()?);
    Ok(())
}

/// Builds the module, and gives its path.
pub fn module() -> Result<PathBuf> {
    let sh = project::shell()?;
    cmd!(sh, "cargo build --quiet --release -p bloomwire-redis").run()?;
    let module = format!("release/{DLL_PREFIX}bloomwire_redis{DLL_SUFFIX}");
    Ok(project::target_dir().join(module))
}

/// Debian's Redis, and conda-forge's Redis and Valkey.
pub fn servers() -> Result<[PathBuf; 3]> {
    let [debian, redis, valkey] = SERVERS;
    // Debian's `redis-server` package is a system service and a link to this program, which acts
    // on the name that it is run by. Making the link here installs no service.
    tools::apt(&["redis-tools"])?;
    let debian = tools::private(debian, &["link"], |sh, prefix| {
        let bin = sh.create_dir(prefix.join("bin"))?;
        tools::run_installer(cmd!(
            sh,
            "ln -s /usr/bin/redis-check-rdb {bin}/redis-server"
        ))
    })?;
    Ok([
        debian.join("bin/redis-server"),
        tools::conda(redis, &["redis-server=8.8"])?.join("bin/redis-server"),
        tools::conda(valkey, &["valkey-server=9.1"])?.join("bin/valkey-server"),
    ])
}
