//! Links, pipes and locks as outputs, and what reaches the terminal.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::shell::Shell;

#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_followed() {
    let sh = Shell::new();
    sh.ok("mkdir d; ln -s ../target d/link; bloomwire build keys -o d/link");
    assert!(sh.path("d/link").is_symlink());
    assert_eq!(sh.count("target keys"), 1000);
}

#[test]
fn a_filter_that_was_not_read_to_its_end_is_an_error() {
    let sh = Shell::new();
    sh.ok("mkfifo fifo; bloomwire build keys -n 1M -o f; bloomwire diff f f -o p");
    for command in ["build keys -n 1M", "merge f f", "patch f p"] {
        for output in ["fifo", "- > fifo"] {
            let script = format!("head -c 9 fifo > start & bloomwire {command} -o {output}");
            sh.fails(&script, "Broken pipe");
        }
    }
}

#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let sh = Shell::new();
    let name = "a\u{1b}[2J\u{9b}\u{202e}\r\u{7}b";
    sh.ok(&format!("bloomwire build keys -o '{name}'"));
    for command in [
        "verify 'NAME'",
        "add 'NAME' others",
        "info 'NAME.missing'",
        "build 'NAME.missing' -o f",
        "build keys -n 'NAME' -o f",
        "info 'NAME' 'NAME'",
        "manual 'NAME.d'",
    ] {
        let command = command.replace("NAME", name);
        let run = sh.run(&format!("CLICOLOR_FORCE=1 bloomwire {command}"));
        let shown = run.out + &run.err;
        let is_plain = |byte: u8| byte == b'\n' || (b' '..=b'~').contains(&byte);
        assert!(
            shown.contains("202e") && shown.bytes().all(is_plain),
            "{shown:?}"
        );
    }
}

/// NFS grants an exclusive lock only on a file that is open for writing.
#[cfg(target_os = "linux")]
#[test]
fn the_lock_is_on_a_writable_file_and_a_writer_that_ignores_it_is_noticed() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 100k -o f; bloomwire build -e theirs -o g");
    let mut command = sh.command("exec bloomwire add f");
    let command = command.stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut writer = command.spawn().unwrap();
    // More than a pipe holds, so the command is under way by the end of this write.
    let keys = writer.stdin.as_mut().unwrap();
    keys.write_all(&sh.read("others")).unwrap();

    let open_files = fs::read_dir(format!("/proc/{}/fdinfo", writer.id())).unwrap();
    let mut details = open_files.filter_map(|file| fs::read_to_string(file.ok()?.path()).ok());
    let is_writable = |line: &str| line.starts_with("flags:") && line.ends_with('2');
    assert!(details.any(|file| file.lines().any(is_writable) && file.contains("FLOCK")));

    sh.ok("mv g f");
    let output = writer.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("replaced it meanwhile"));
    assert_eq!(
        (output.status.code(), sh.count("f -e theirs")),
        (Some(2), 1)
    );
}

#[test]
fn emit_refuses_a_name_that_would_not_compile() {
    let sh = Shell::new();
    sh.ok("bloomwire build -e ada -o f");
    for name in [
        "int", "class", "typeof", "uint8_t", "size_t", "NULL", "INT8_MAX", "linux",
    ] {
        sh.fails(
            &format!("bloomwire emit f --lang c --name {name}"),
            "reserves",
        );
    }
    sh.ok("bloomwire emit f --lang c --name interns; bloomwire emit f --lang rust --name class");
}

#[test]
fn a_filter_of_any_size_is_read_from_a_pipe() {
    let sh = Shell::new();
    for size in ["2KiB", "17MiB"] {
        sh.ok(&format!(
            "bloomwire build keys -n 1000 --bytes {size} --hashes 4 -o f 2> said"
        ));
        sh.ok("cat f | bloomwire merge /dev/stdin -o copy");
        sh.assert_same("f", "copy");
        sh.fails(
            "head -c 999 f | bloomwire merge /dev/stdin -o copy",
            "truncated",
        );
    }
}
