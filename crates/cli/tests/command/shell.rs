//! A scratch folder, and a shell in it that has the command on its path.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use bloomwire::{Ability, Kind};

pub const BLOOMWIRE: &str = env!("CARGO_BIN_EXE_bloomwire");

pub struct Shell(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// The lines `PREFIX0`, `PREFIX1` and so on.
pub fn lines(prefix: &str, numbers: impl IntoIterator<Item = u64>) -> String {
    numbers
        .into_iter()
        .map(|number| format!("{prefix}{number}\n"))
        .collect()
}

pub fn kinds_with(ability: Ability) -> impl Iterator<Item = Kind> {
    Kind::ALL
        .iter()
        .copied()
        .filter(move |kind| kind.supports(ability))
}

/// The flags that make `build` choose a kind.
pub fn kind_flags(kind: Kind) -> String {
    let duration = if kind.supports(Ability::Expire) {
        " --for 24h"
    } else {
        ""
    };
    let removable = if kind.supports(Ability::Remove) {
        " --removable"
    } else {
        ""
    };
    format!("--kind {kind}{duration}{removable}")
}

impl Shell {
    /// Starts with 1,000 lines in `keys`, and 20,000 different ones in `others`.
    pub fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        shell.write("keys", lines("key-", 0..1000));
        shell.write("others", lines("other-", 0..20_000));
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, script: &str) -> Command {
        let mut path = vec![Path::new(BLOOMWIRE).parent().unwrap().to_owned()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command = Command::new("sh");
        command
            .args(["-ec", script])
            .current_dir(&self.0)
            .stdin(Stdio::null());
        command
            .env("PATH", env::join_paths(path).unwrap())
            .env_remove("RUST_BACKTRACE");
        command
    }

    pub fn run(&self, script: &str) -> Run {
        let output = self.command(script).output().unwrap();
        Run {
            status: output.status.code().unwrap_or(-1),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// The output of a script that must succeed without a warning.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        let run = self.run(script);
        assert!(run.status == 0 && run.err.is_empty(), "{script}: {run:?}");
        run.out
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(script)).unwrap()
    }

    /// How many of the keys that `arguments` give to `query` may be present.
    #[track_caller]
    pub fn count(&self, arguments: &str) -> u64 {
        let run = self.run(&format!("bloomwire query -c {arguments}"));
        let count = run.out.trim().parse().unwrap_or_else(|_| panic!("{run:?}"));
        assert_eq!(run.status, i32::from(count == 0));
        count
    }

    /// Runs a script that must succeed with one warning, which holds `cause`.
    #[track_caller]
    pub fn warns(&self, script: &str, cause: &str) -> Run {
        let run = self.run(script);
        assert!(
            run.status == 0 && run.err.contains(cause),
            "{script}: {run:?}"
        );
        assert_eq!(run.err.lines().count(), 1, "{run:?}");
        run
    }

    /// Runs a script that must fail with a message that holds `cause`.
    #[track_caller]
    pub fn fails(&self, script: &str, cause: &str) {
        let run = self.run(script);
        assert!(
            run.status == 2 && run.err.contains(cause),
            "{script}: {run:?}"
        );
    }

    /// Runs a script that must fail with `cause`, and leave the file `name` as it was.
    #[track_caller]
    pub fn spares(&self, name: &str, script: &str, cause: &str) {
        let before = self.read(name);
        self.fails(script, cause);
        assert!(self.read(name) == before, "{script} changed {name}");
    }

    #[track_caller]
    pub fn assert_same(&self, a: &str, b: &str) {
        assert!(self.read(a) == self.read(b), "{a} and {b} differ");
    }
}
