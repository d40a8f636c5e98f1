//! `diff` and `patch`.

use crate::shell::Shell;

/// `old`, `new` with 3 keys fewer and 2 more, and the patch `p` between them.
fn updated(flags: &str) -> Shell {
    let sh = Shell::new();
    sh.write("secret", "0123456789abcdef");
    sh.ok(&format!(
        "bloomwire build others -n 21k -o old {flags}
         tail -n +4 others | bloomwire build - -e x -e y --like old --metadata v2 -o new {flags}
         bloomwire diff old new -o p"
    ));
    sh
}

#[test]
fn a_small_change_makes_a_small_patch_that_gives_the_new_file() {
    for flags in ["", "--secret-file secret"] {
        let sh = updated(flags);
        assert!(sh.read("p").len() <= 16 * 5 + 128);
        sh.ok("bloomwire patch old p -o a
               bloomwire diff old new -o - | bloomwire patch old - -o - > b
               cat old | bloomwire patch /dev/stdin p -o c
               bloomwire patch old p -o old");
        for result in ["a", "b", "c", "old"] {
            sh.assert_same(result, "new");
        }
    }
}

#[test]
fn a_refusal_names_the_file_at_fault_and_changes_nothing() {
    let sh = updated("");
    let spoil = |name: &str, at: usize| {
        let mut bytes = sh.read(name);
        bytes[at] ^= 1;
        sh.write(&format!("bad-{name}"), bytes);
    };
    spoil("old", 500);
    spoil("p", 40);
    sh.ok("bloomwire build keys -o out; cp out other; head -c 60 p > cut; : > empty");
    for (arguments, cause) in [
        ("patch new p", "already"),
        ("patch other p", "p does not apply to other"),
        ("patch bad-old p", "bad-old: the filter is damaged"),
        ("patch old bad-p", "bad-p: the patch is damaged"),
        ("patch old cut", "cut short"),
        ("patch old empty", "cut short"),
        ("patch old new", "new: not a Bloomwire patch"),
        ("patch p old", "p: not a Bloomwire filter"),
        ("patch old missing", "cannot read missing"),
        ("patch old out", "also an input"),
        ("diff old out", "also an input"),
        ("diff bad-old new", "bad-old: the filter is damaged"),
        ("diff new bad-old", "bad-old: the filter is damaged"),
        ("diff old keys", "keys: not a Bloomwire filter"),
    ] {
        sh.fails(&format!("bloomwire {arguments} -o out --overwrite"), cause);
        sh.assert_same("out", "other");
    }
}

#[test]
fn a_patch_that_saves_little_says_why_and_still_works() {
    let sh = updated("");
    sh.ok("sed s/other/another/ others > changed");
    for (arguments, cause) in [
        ("others -n 22k", "--like"),
        ("others -n 21k --seed 1", "--like"),
        ("others -n 21k --secret-file secret", "--like"),
        ("changed --like old", "a large share of the keys"),
    ] {
        sh.ok(&format!("bloomwire build {arguments} -o new"));
        sh.warns("bloomwire diff old new -o p", cause);
        assert!(sh.read("p").len() <= sh.read("new").len() + 128);
        sh.ok("bloomwire patch old p -o made");
        sh.assert_same("made", "new");
    }
}

#[test]
fn the_advice_for_an_exact_list_keeps_it_exact() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys --kind static --never others -o old");
    sh.ok("tail -n +2 keys | bloomwire build --kind static --never others -o new");
    let run = sh.warns("bloomwire diff old new -o patch", "--amend");
    assert!(!run.err.contains("blocked"));
}

#[test]
fn an_output_of_another_sort_is_not_replaced() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f; bloomwire diff f f -o p; bloomwire diff f f -o p");
    sh.fails("bloomwire diff f f -o keys", "not a patch");
    sh.fails("bloomwire patch f p -o keys", "--overwrite");
    sh.ok("bloomwire patch f p -o keys --overwrite");
    sh.assert_same("keys", "f");
}
