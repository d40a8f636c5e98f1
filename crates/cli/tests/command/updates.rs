//! Commands that change files, and what they leave when things go wrong.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use bloomwire::{Ability, Kind};

use crate::shell::{Shell, kind_flags, kinds_with, lines};

#[test]
fn adding_equals_building_with_every_kind() {
    let sh = Shell::new();
    sh.write("more", lines("more-", 0..1000));
    for kind in kinds_with(Ability::Insert) {
        let build = format!("bloomwire build {} -n 2000 --metadata v1", kind_flags(kind));
        sh.ok(&format!(
            "{build} keys more -o whole; {build} keys -o f; bloomwire add f more"
        ));
        assert_eq!(sh.count("f keys more"), 2000);
        assert_eq!(sh.count("f others"), sh.count("whole others"));
        // A clock's time, and the places of a cuckoo filter's keys, depend on more than the keys.
        if !kind.supports(Ability::Expire) && kind != Kind::Cuckoo {
            sh.assert_same("whole", "f");
        }
    }
}

#[test]
fn adds_at_once_lose_no_keys() {
    let sh = Shell::new();
    sh.ok("bloomwire build -n 1M -o f < /dev/null");
    let writers: Vec<_> = (0..6)
        .map(|writer| {
            sh.write(
                &format!("part{writer}"),
                lines(&format!("{writer}-"), 0..2000),
            );
            sh.command(&format!("bloomwire add f part{writer}"))
                .spawn()
                .unwrap()
        })
        .collect();
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(sh.count("f part*"), 12_000);
}

#[test]
fn a_failed_or_killed_write_leaves_the_old_file() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 100k -o f; cp f old");
    let files = || fs::read_dir(sh.path(".")).unwrap().count();
    for command in [
        "add f others",
        "build others -o f",
        "merge f old -o f",
        "fold f -o f -p 1e-9",
    ] {
        // Past the size limit a write fails, as on a full disk, if the signal is ignored.
        let before = files();
        sh.fails(
            &format!("trap '' XFSZ; ulimit -f 1; bloomwire {command}"),
            "cannot write f",
        );
        assert_eq!(files(), before);
        sh.assert_same("f", "old");
        // If it is not, the command dies in the middle of its write.
        let killed = sh.run(&format!(
            "ulimit -c 0; ulimit -f 1; exec bloomwire {command}"
        ));
        assert_eq!(killed.status, -1);
        assert!(files() == before || cfg!(not(target_os = "linux")));
        sh.assert_same("f", "old");
    }
}

#[test]
fn a_killed_writer_frees_its_lock() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 100k -o f; cp f old");
    let mut writer = sh
        .command("exec bloomwire add f")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds, so the command is under way by the end of this write.
    writer
        .stdin
        .as_mut()
        .unwrap()
        .write_all(&sh.read("others"))
        .unwrap();
    assert_eq!(sh.count("f keys"), 1000);
    writer.kill().unwrap();
    writer.wait().unwrap();
    sh.assert_same("f", "old");
    sh.ok("bloomwire add f others");
}

#[test]
fn links_and_permissions_survive() {
    let sh = Shell::new();
    sh.ok(
        "bloomwire build keys -n 2000 -o f; chmod 640 f; ln -s f link; bloomwire add link -e new",
    );
    assert!(sh.path("link").is_symlink());
    assert_eq!(
        fs::metadata(sh.path("f")).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(sh.count("f -e new"), 1);
}

#[test]
fn removing_undoes_adding() {
    let sh = Shell::new();
    for kind in kinds_with(Ability::Remove) {
        sh.ok(&format!(
            "bloomwire build keys --kind {kind} --removable -n 30k -p 1e-6 -o f; bloomwire add f others"
        ));
        sh.ok("bloomwire remove f others");
        assert_eq!((sh.count("f keys"), sh.count("f others")), (1000, 0));
    }
    sh.fails(
        "bloomwire build keys -o plain; bloomwire remove plain keys",
        "--kind counting",
    );
}

#[test]
fn a_numbered_file_gets_the_next_serial_whenever_it_changes() {
    let sh = Shell::new();
    for (command, serial) in [
        ("build keys -n 9000 --kind counting -o f", None),
        (
            "build keys -n 9000 --kind counting --serial 7 -o f",
            Some(7),
        ),
        ("add f -e ada", Some(8)),
        ("remove f -e ada", Some(9)),
        ("merge f f -o f", Some(10)),
        ("fold f --kind classic -o f", Some(11)),
        ("build keys --like f -o g; mv g f", Some(12)),
        ("build keys -o f", Some(13)),
        (
            "build keys --serial 2 -o g; bloomwire merge g -o f",
            Some(14),
        ),
    ] {
        let facts = sh.json(&format!("bloomwire {command}; bloomwire info f --json"));
        assert_eq!(facts["serial"].as_u64(), serial, "{command}");
    }
    sh.spares("f", "bloomwire add f --in-place -e ada", "in place");
}

#[test]
fn a_merge_equals_one_build() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys others -n 30k --seed 7 -o whole");
    sh.ok("bloomwire build keys --like whole -o a; bloomwire build others --like a -o b");
    sh.ok("bloomwire merge a b -o union; bloomwire merge whole a --intersect -o both");
    sh.assert_same("union", "whole");
    sh.fails("bloomwire add a b", "`merge` combines filters");
    sh.assert_same("both", "a");
    sh.ok("bloomwire merge a b -o a");
    sh.assert_same("a", "whole");
    for (flags, field) in [
        ("-n 30k", "seed"),
        ("-n 40k --seed 7", "size"),
        ("-n 30k --seed 7 --hash xxh3", "hash"),
        ("-n 30k --seed 7 --ignore-case", "key rules"),
    ] {
        sh.fails(
            &format!("bloomwire build keys {flags} -o c; bloomwire merge a c -o a"),
            field,
        );
        sh.assert_same("a", "whole");
    }
}

#[test]
fn folding_shrinks_as_far_as_the_rate_allows() {
    let sh = Shell::new();
    for kind in kinds_with(Ability::Fold) {
        sh.ok(&format!(
            "bloomwire build keys -n 100k --kind {kind} -o big"
        ));
        sh.ok("bloomwire fold big -p 1% -o small");
        let gain = if kind == Kind::Elastic { 2 } else { 20 };
        assert!(sh.read("small").len() * gain < sh.read("big").len());
        assert_eq!(sh.count("small keys"), 1000);
        // 200 are expected at 1%, and four standard deviations are 56.
        assert!(sh.count("small others") < 256);
        sh.ok("bloomwire verify small keys");
    }
}
