//! Files that other programs are using, and file systems that refuse a call.

#![allow(
    unsafe_code,
    reason = "the tests' files have no writer but this library"
)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use bloomwire::MappedMut;

use crate::shell::Shell;

/// A `query` that has answered one key, and waits for more.
pub struct Running(Child, BufReader<ChildStdout>);

impl Running {
    pub fn start(sh: &Shell, flags: &str) -> Self {
        let mut command = sh.command(&format!("exec bloomwire query f {flags}"));
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.stderr(Stdio::piped()).spawn().unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap());
        writeln!(child.stdin.as_mut().unwrap(), "key-0").unwrap();
        assert_eq!(out.read_line(&mut String::new()).unwrap(), 6);
        Self(child, out)
    }

    /// The exit status, and how many of `keys` passed.
    pub fn finish(mut self, keys: &[u8]) -> (Option<i32>, usize) {
        self.0.stdin.take().unwrap().write_all(keys).unwrap();
        let passed = self.1.lines().count();
        (self.0.wait().unwrap().code(), passed)
    }
}

#[test]
fn a_query_gives_right_answers_or_an_error_when_its_file_is_overwritten() {
    let sh = Shell::new();
    sh.ok(
        "bloomwire build keys -n 100k -o old; bloomwire build keys -n 100k --seed 1 -o reseeded
           bloomwire build keys -o small; bloomwire build keys others --like old -o fuller",
    );
    for flags in ["", "--unverified"] {
        for (change, expected) in [
            ("cp reseeded f", (Some(2), 0)),
            ("cp small f", (Some(2), 0)),
            (": > f", (Some(2), 0)),
            ("head -c 5000 old > f", (Some(2), 0)),
            ("cp fuller f", (Some(0), 1000)),
            ("cp small g; mv g f", (Some(0), 1000)),
            ("bloomwire add f --in-place others", (Some(0), 1000)),
        ] {
            sh.ok("cp old f");
            let query = Running::start(&sh, flags);
            sh.ok(change);
            assert_eq!(query.finish(&sh.read("keys")), expected, "{change} {flags}");
        }
    }
}

#[test]
fn commands_that_read_wait_for_keys_being_added_in_place() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 1M -o f; cp f old");
    let script = "for round in 1 2 3; do
                    bloomwire merge old f -o merged; bloomwire verify f keys
                  done
                  bloomwire diff old f -o change; bloomwire patch old change -o patched";
    // SAFETY: see above.
    let mut writer = unsafe { MappedMut::open(sh.path("f"), None) }.unwrap();
    let readers = sh.command(script).stdout(Stdio::piped()).spawn().unwrap();
    for start in (0..40_000u64).step_by(2000) {
        writer
            .insert_batch(&Vec::from_iter(start..start + 2000))
            .unwrap();
        writer.commit().unwrap();
    }
    drop(writer);
    assert!(readers.wait_with_output().unwrap().status.success());
    sh.assert_same("patched", "f");
}

#[cfg(target_os = "linux")]
mod refused_calls {
    use std::os::unix::fs::PermissionsExt;

    use crate::shell::Shell;

    fn shell() -> Shell {
        let sh = Shell::new();
        sh.write("refuse.c", include_str!("refuse.c"));
        sh.ok("cc refuse.c -o refuse; mkdir in; bloomwire build keys -n 30k -o in/f");
        sh
    }

    #[test]
    fn a_save_does_without_them_and_never_widens_access() {
        let sh = shell();
        for errno in ["EINVAL", "ENOTSUP", "EPERM"] {
            for (call, before, after) in [
                ("flush", 0o640, 0o640),
                ("nameless", 0o640, 0o640),
                ("chmod", 0o640, 0o600),
                ("chmod", 0o644, 0o644),
            ] {
                let add = format!("./refuse {errno} {call} bloomwire add in/f -e {errno}{call}");
                sh.ok(&format!("umask 022; chmod {before:o} in/f; {add}"));
                let mode = sh.path("in/f").metadata().unwrap().permissions().mode();
                assert_eq!(mode & 0o777, after, "{add}");
                assert_eq!(sh.count(&format!("in/f -e {errno}{call}")), 1);
            }
            sh.ok(&format!(
                "./refuse {errno} flush bloomwire add in/f --in-place -e {errno}"
            ));
        }
        sh.spares(
            "in/f",
            "./refuse EIO flush bloomwire add in/f -e lost",
            "cannot write",
        );
    }

    #[test]
    fn a_signal_during_a_save_leaves_no_hidden_file() {
        let sh = shell();
        sh.ok(
            "cp in/f old; cp old new; bloomwire add new -e ada; bloomwire diff old new -o change",
        );
        for refusal in ["", "./refuse ENOTSUP nameless"] {
            // `patch` reads its input while it writes, which holds the save open.
            let script = format!(
                "cp old in/f; rm -f pipe; mkfifo pipe
                 {refusal} bloomwire patch old pipe -o in/f &
                 exec 3> pipe
                 until ls -l /proc/$!/fd | grep -q '/in/[.#]'; do sleep 0.01; done
                 kill -TERM $!; exec 3>&-; wait $! || echo $?; ls -A in"
            );
            assert_eq!(sh.run(&script).out, "143\nf\n", "{refusal}");
            sh.assert_same("in/f", "old");
        }
    }
}
