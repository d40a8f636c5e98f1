//! `add` to a file that is too large to rewrite.

use std::fs;
use std::os::unix::fs::MetadataExt;

use bloomwire::Ability;

use crate::shell::{Shell, kinds_with, lines};

fn inode(sh: &Shell) -> u64 {
    fs::metadata(sh.path("f")).unwrap().ino()
}

#[test]
fn even_a_large_file_is_rewritten_unless_told_otherwise() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 60M --hash xxh3 -o f; ln f backup; bloomwire add f -e ada");
    assert_eq!((sh.count("f -e ada"), sh.count("backup -e ada")), (1, 0));
    let before = inode(&sh);
    sh.ok("bloomwire add f --in-place -e bob; bloomwire verify f keys -e ada -e bob");
    assert_eq!(inode(&sh), before);
}

#[test]
fn in_place_gives_the_bytes_of_a_rewrite_and_takes_turns_with_one() {
    let sh = Shell::new();
    for kind in kinds_with(Ability::Share) {
        sh.ok(&format!(
            "bloomwire build keys others -n 30k --kind {kind} --metadata v1 -o whole
             bloomwire build /dev/null --like whole --allow-empty --metadata v1 -o f
             split -n l/4 others part"
        ));
        let before = inode(&sh);
        sh.ok("bloomwire add f --in-place keys");
        assert_eq!(inode(&sh), before);
        sh.ok(
            "bloomwire add f --in-place partaa & bloomwire add f partab &
               bloomwire add f --in-place partac & bloomwire add f partad & wait",
        );
        sh.assert_same("f", "whole");
    }
    let counting = "bloomwire build keys --kind counting -o f; bloomwire add f --in-place keys";
    sh.fails(counting, "cannot take keys in place");
}

#[test]
fn a_bad_key_changes_nothing_and_too_many_are_refused() {
    let sh = Shell::new();
    sh.write("ids", lines("", 0..100_000));
    for size in ["20KiB", "17MiB"] {
        let build = "bloomwire build -e 1 --key-type int -n 10k --hashes 4 -o f 2> said";
        sh.ok(&format!("{build} --bytes {size}; cp f old"));
        sh.fails("bloomwire add f --in-place ids keys", "key-0");
        sh.assert_same("f", "old");
        sh.ok("bloomwire add f --in-place -e 2");
        sh.spares("f", "bloomwire add f --in-place ids", "--overfill");
        sh.ok("bloomwire add f --in-place ids --overfill; bloomwire add f --in-place ids");
    }
}

#[test]
fn an_add_that_dies_while_it_writes_its_record_loses_no_key() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 30k -o f; cp f old");
    let blocks = sh.read("f").len() / 512 + 40;
    let limited =
        format!("ulimit -c 0; ulimit -f {blocks}; exec bloomwire add f --in-place others");
    assert_eq!(sh.run(&limited).status, -1);
    assert_eq!(sh.count("f keys"), 1000);
    assert!(sh.ok("bloomwire mend f").contains("needed no mending"));
    sh.assert_same("f", "old");
}

/// The file that a kill leaves half way from `old` to `new`, with the record that docs/reference/format.md gives.
fn cut_short(old: &[u8], new: &[u8]) -> Vec<u8> {
    let word = |file: &[u8], at: usize| u64::from_le_bytes(*file[at..].first_chunk().unwrap());
    let changes = (64..old.len())
        .step_by(8)
        .map(|at| [at as u64, word(old, at) ^ word(new, at)]);
    let changes: Vec<_> = changes.filter(|&[_, bits]| bits != 0).collect();
    let mut record = [b"BLMWJRNL", &old[56..64], &new[56..64]].concat();
    record.extend((changes.len() as u64).to_le_bytes());
    record.extend(changes.iter().flatten().flat_map(|word| word.to_le_bytes()));
    let mut crc = flate2::Crc::new();
    crc.update(&record);
    let (done, rest) = (&new[64..old.len() / 2], &old[old.len() / 2..]);
    [&old[..64], done, rest, &record, &crc.sum().to_le_bytes()].concat()
}

#[test]
fn mend_finishes_a_killed_add_and_never_blesses_damage() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 30k -o old; cp old whole; bloomwire add whole others");
    sh.write("f", cut_short(&sh.read("old"), &sh.read("whole")));
    for command in ["query f keys", "add f keys", "merge whole f -o f"] {
        sh.spares("f", &format!("bloomwire {command}"), "bloomwire mend");
    }

    let mut damaged = sh.read("f");
    let last_set = sh.read("old").iter().rposition(|&byte| byte != 0);
    damaged[last_set.unwrap()] = 0;
    sh.write("damaged", damaged);
    sh.fails("bloomwire mend damaged", "damaged");
    sh.fails("bloomwire query damaged keys", "damaged");

    assert!(sh.ok("bloomwire mend f").contains("is mended"));
    sh.assert_same("f", "whole");
}
