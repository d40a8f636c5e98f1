//! `build --kind static`, and exact lists.

use crate::shell::{Shell, lines};

const BUILD: &str = "bloomwire build --kind static";

#[test]
fn a_static_filter_is_the_librarys_whatever_the_order() {
    let shell = Shell::new();
    shell.ok(&format!("{BUILD} keys -o a"));
    shell.ok(&format!(
        "cat keys keys | sort -r | {BUILD} --threads 1 -o b"
    ));
    shell.assert_same("a", "b");
    let keys = lines("key-", 0..1000);
    let mut builder = bloomwire::Builder::new(0.01, Default::default()).unwrap();
    keys.lines().for_each(|key| builder.insert(key).unwrap());
    let filter = builder.build().unwrap();
    assert_eq!(shell.read("a"), filter.to_bytes().unwrap());
    assert_eq!(shell.count("a keys"), 1000);
    assert!((140..260).contains(&shell.count("a others")));
}

#[test]
fn no_listed_key_passes() {
    let shell = Shell::new();
    shell.write("more", lines("more-", 0..5000));
    shell.ok(&format!(
        "{BUILD} keys --never others --never - -p 10% -o a < more"
    ));
    assert_eq!(shell.count("a keys"), 1000);
    assert_eq!(shell.count("a others more"), 0);
    assert_eq!(shell.json("bloomwire info a --json")["exact"], true);
}

#[test]
fn a_key_on_both_lists_is_named_and_nothing_is_written() {
    let shell = Shell::new();
    shell.write("allowed", "ann\nKEY-7\n");
    shell.ok(&format!("{BUILD} keys --never allowed -o exact"));
    let folded = format!("{BUILD} --never allowed --ignore-case -o a");
    for cause in ["allowed: line 2: \"KEY-7\"", "keys: line 8: \"key-7\""] {
        shell.fails(&format!("{folded} keys"), cause);
    }
    shell.fails(
        &format!("cat keys | {folded}"),
        "\"KEY-7\" must test absent",
    );
    shell.fails(
        &format!("echo key-x | {BUILD} keys --never - --prefix 4 -o a"),
        "\"key-x\"",
    );
    assert!(!shell.path("a").exists());
}

#[test]
fn info_and_plan_show_the_size_beside_the_bound() {
    let shell = Shell::new();
    shell.ok(&format!("{BUILD} others --metadata v2 -o a"));
    let info = shell.json("bloomwire info a --json");
    let number = |name: &str| info[name].as_f64().unwrap();
    assert!(
        (number("bound_bits_per_key") - 6.64).abs() < 0.011,
        "{info}"
    );
    assert!((6.7..6.85).contains(&number("bits_per_key")), "{info}");
    assert!(info["capacity"] == 20_000 && info["exact"] == false && info["metadata"] == "v2");
    let plan = shell.json("bloomwire plan -n 20000 --kind static --json");
    assert!((plan["kinds"][0]["bytes"].as_f64().unwrap() / number("bytes") - 1.0).abs() < 0.01);
    assert!(shell.ok("bloomwire plan -n 20000").contains("estimate"));
}

#[test]
fn a_list_is_built_anew_like_the_old_one() {
    let shell = Shell::new();
    shell.ok(&format!(
        "{BUILD} keys -p 0.1% --seed 5 --ignore-case -o old"
    ));
    shell.ok(&format!(
        "{BUILD} others --never keys -p 0.1% --seed 5 --ignore-case -o a"
    ));
    shell.ok("bloomwire build others --never keys --like old -o b");
    shell.assert_same("a", "b");
}

#[test]
fn hex_keys_of_one_length_set_the_length_rule() {
    let shell = Shell::new();
    shell.write("sums", "00ff\nABCD\n");
    shell.ok(&format!("{BUILD} sums --key-type hex -o a"));
    assert_eq!(shell.json("bloomwire info a --json")["key_length"], 2);
    assert_eq!(shell.count("a sums"), 2);
}

#[test]
fn an_exact_list_stays_exact_or_is_not_built() {
    let shell = Shell::new();
    shell.ok(&format!("{BUILD} keys --never others -o a"));
    let again = "bloomwire build keys --like a -o a";
    for never in ["", "--never /dev/null", "--never others --never /dev/null"] {
        shell.spares("a", &format!("{again} {never}"), "--allow-empty");
    }
    let facts = shell.json(&format!("{again} --allow-empty; bloomwire info a --json"));
    assert_eq!(facts["exact"], false);
}

#[test]
fn what_cannot_work_says_what_to_do() {
    let shell = Shell::new();
    shell.ok(&format!("TMPDIR=/none {BUILD} keys -o a"));
    for change in ["add a -e new", "merge a a -o b", "fold a -p 10% -o b"] {
        shell.fails(&format!("bloomwire {change}"), "build");
    }
    shell.fails("bloomwire build keys --never others -o b", "--kind static");
    shell.fails(&format!("{BUILD} keys -n 5000 -o b"), "-p alone");
    shell.fails(&format!("{BUILD} keys --never none -o b"), "none");
    shell.fails(&format!("{BUILD} --never - -o b"), "standard input");
    shell.fails(&format!("{BUILD} keys --never others -o others"), "others");
}

#[test]
fn an_amended_list_is_exact_numbered_and_a_small_patch_away() {
    let shell = Shell::new();
    let flags = "-p 0.1% --ignore-case";
    shell.ok(&format!(
        "{BUILD} others --never keys {flags} --serial 4 -o old"
    ));
    shell.ok("head -n 50 keys | cat others - > in; tail -n +51 keys > out");
    shell.ok("bloomwire build in --never out --amend old -o new");
    shell.ok(&format!(
        "cp old same; {BUILD} in --never out {flags} --amend same -o same"
    ));
    shell.assert_same("new", "same");
    assert_eq!((shell.count("new in"), shell.count("new out")), (20_050, 0));
    let info = shell.json("bloomwire info new --json");
    assert!(info["serial"] == 5 && info["exact"] == true, "{info}");
    assert!(
        info["amended_keys"] == 50 && info["dropped_keys"] == 0,
        "{info}"
    );
    assert_eq!(shell.ok("bloomwire diff old new -o patch 2>&1"), "");
    assert!(shell.read("patch").len() < 500);

    shell.ok("bloomwire build in --never out --like new -o anew");
    assert!(shell.json("bloomwire info anew --json")["amendment_bytes"].is_null());
    assert!(
        shell
            .ok("bloomwire diff new anew -o patch 2>&1")
            .contains("--amend")
    );
}

#[test]
fn an_amendment_says_what_a_new_base_would_do_better() {
    let shell = Shell::new();
    shell.ok(&format!("{BUILD} keys --never others -o old"));
    let amend = "bloomwire build --amend old -o new 2>&1";
    assert_eq!(shell.ok(&format!("{amend} keys --never others")), "");
    let dropped = shell.ok(&format!("tail -n +8 keys | {amend} --never others"));
    assert!(dropped.contains("at least 7 keys"), "{dropped}");
    let grown = shell.ok(&format!("{amend} others --never keys"));
    assert!(grown.contains("a new base would be better"), "{grown}");
}

#[test]
fn an_amendment_that_cannot_work_leaves_the_old_list() {
    let shell = Shell::new();
    shell.ok(&format!(
        "{BUILD} keys --never others -o a; bloomwire build keys -o b"
    ));
    for (rest, cause) in [
        ("keys", "--never"),
        ("/dev/null --never others", "no keys"),
        ("keys --never keys", "must test absent"),
        ("keys --never others -p 2%", "keeps the rate"),
        ("keys --never others --seed 1", "key rules"),
        ("keys --never others --kind classic", "--kind static"),
    ] {
        shell.spares(
            "a",
            &format!("bloomwire build --amend a -o a {rest}"),
            cause,
        );
    }
    shell.fails("bloomwire build keys --amend b -o c", "only a static one");
    shell.ok("printf xy | dd of=a bs=1 seek=200 conv=notrunc 2> /dev/null");
    shell.fails(
        "bloomwire build keys --never others --amend a -o c",
        "damaged",
    );
}
