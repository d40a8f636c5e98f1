//! The command never leaves a file worse than it found it.

use bloomwire::{Ability, Kind};

use crate::shell::{Shell, kind_flags, kinds_with, lines};

#[test]
fn remove_with_the_wrong_list_changes_nothing() {
    let sh = Shell::new();
    for kind in kinds_with(Ability::Remove) {
        sh.ok(&format!(
            "bloomwire build keys --kind {kind} --removable -o f; cp f old"
        ));
        let run = sh.run("bloomwire remove f -e key-1 others");
        assert!(
            run.status == 1 && run.err.contains("f is unchanged"),
            "{run:?}"
        );
        sh.assert_same("f", "old");
        sh.ok("bloomwire remove f --skip-absent -e key-1 -e stranger");
        assert_eq!(sh.count("f keys"), 999);
    }
}

#[test]
fn remove_counts_repeats_as_build_did() {
    let sh = Shell::new();
    sh.write("twice", lines("other-", 0..10_000).repeat(2));
    sh.write("rest", lines("other-", 10_000..20_000));
    for kind in kinds_with(Ability::Remove) {
        sh.ok(&format!(
            "bloomwire build twice rest --kind {kind} --removable -o f; bloomwire remove f twice"
        ));
        assert_eq!(sh.count("f rest"), 10_000);
        assert!(sh.count("f twice") < 400, "{kind}");
    }
}

#[test]
fn an_empty_list_replaces_no_filter() {
    let sh = Shell::new();
    for &kind in Kind::ALL {
        let build = format!("bloomwire build {} -o f", kind_flags(kind));
        sh.ok(&format!("{build} keys"));
        for script in [&build, "bloomwire build --like f -o f"] {
            sh.spares("f", &format!("false | {script}"), "--allow-empty");
        }
        sh.ok(&format!("{build} --allow-empty"));
        assert_eq!(sh.count("f keys"), 0);
    }
    sh.ok("bloomwire build -n 9 -o new; bloomwire build -n 9 -o new; bloomwire add new -e ada");
    sh.spares("new", "bloomwire build -n 9 -o new", "--allow-empty");
}

#[test]
fn an_output_of_another_sort_is_not_replaced() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f; bloomwire build keys --format guava -o g");
    for command in [
        "build keys",
        "build keys --kind static",
        "build keys --format guava",
        "build keys --format rocksdb",
        "merge f",
        "merge g --format guava",
        "build keys --format leveldb",
        "fold f -p 10%",
    ] {
        let script = format!("bloomwire {command} -o out");
        for list in ["ada\nbob\n", "BLMW\nbob\n"] {
            sh.write("out", list);
            sh.spares("out", &script, "--overwrite");
        }
        sh.ok("gzip < keys > out");
        sh.spares("out", &script, "--overwrite");
        sh.ok(&format!(
            "{script} --overwrite; {script}; : > out; {script}"
        ));
    }
}

#[test]
fn bytes_after_a_filter_are_not_dropped_by_a_change() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 2000 --kind counting -o f; cp f plain; echo mine >> f");
    for change in ["add f -e ada", "remove f -e key-1"] {
        sh.spares("f", &format!("bloomwire {change}"), "other bytes");
    }
    sh.ok("bloomwire merge f -o g");
    sh.assert_same("g", "plain");
}

#[test]
fn a_plot_or_source_code_replaces_only_its_like() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f");
    for language in ["c", "rust", "arduino"] {
        let emit = format!("bloomwire emit f --lang {language} -o");
        sh.spares("others", &format!("{emit} others"), "--overwrite");
        sh.ok(&format!("{emit} source; {emit} source"));
    }
    let replay = "bloomwire replay --stored keys --queries keys --bits-per-key 8 --plot";
    sh.spares("others", &format!("{replay} others"), "--overwrite");
    sh.ok(&format!("{replay} p.svg; {replay} p.svg"));
}

#[test]
fn a_filter_is_not_made_overfull_unless_that_is_asked_for() {
    let sh = Shell::new();
    sh.write("more", lines("more-", 0..1000));
    for kind in kinds_with(Ability::Insert).filter(|kind| !kind.supports(Ability::Turn)) {
        let build = format!("bloomwire build {}", kind_flags(kind));
        sh.ok(&format!("{build} keys -o f"));
        let run = sh.run("cp f old; bloomwire add f more");
        if run.status == 0 {
            // This kind grows.
            assert!(sh.count("f others") < 256, "{kind}");
            continue;
        }
        assert!(run.status == 2 && run.err.contains("full"), "{run:?}");
        sh.assert_same("f", "old");
        sh.spares("f", &format!("{build} keys more -n 1000 -o f"), "full");
        if kind.supports(Ability::Merge) {
            sh.spares(
                "f",
                "bloomwire build more --like f -o g; bloomwire merge f g -o f",
                "--overfill",
            );
            sh.ok("bloomwire merge f g -o f --overfill; bloomwire merge f -o copy");
        }
    }

    let refusal = sh
        .run("bloomwire build keys -o f; bloomwire add f more")
        .err;
    let stated = refusal
        .split(' ')
        .find_map(|word| word.split_once('%')?.0.parse::<f64>().ok());
    sh.ok("bloomwire add f more --overfill");
    let measured = sh.count("f others") as f64 / 200.0;
    assert!(
        (stated.unwrap() / measured - 1.0).abs() < 0.1,
        "{refusal} but {measured}%"
    );
    assert_eq!(sh.count("f keys more"), 2000);
    assert_eq!(sh.run("bloomwire verify f").status, 1);
}

#[test]
fn a_size_gives_a_stated_rate_and_never_a_useless_one() {
    let sh = Shell::new();
    sh.warns(
        "bloomwire build keys --bytes 1KiB -o f",
        "false-positive rate of 2",
    );
    for size in ["--bytes 1KiB", "--bytes 1KiB -n 100k", "--bits-per-key 0.5"] {
        sh.spares(
            "f",
            &format!("bloomwire build others {size} -o f"),
            "--overfill",
        );
    }
    sh.warns(
        "bloomwire build others --bytes 1KiB --overfill -o f",
        "false-positive rate of 9",
    );
    assert_eq!(sh.run("bloomwire verify f").status, 1);
}

#[test]
fn what_cannot_work_is_refused_before_an_endless_input_is_read() {
    let sh = Shell::new();
    for command in [
        "query /dev/stdin keys",
        "info /dev/stdin",
        "merge /dev/stdin -o f",
    ] {
        for stream in ["yes", "yes | gzip"] {
            sh.fails(
                &format!("{stream} | bloomwire {command}"),
                "not a Bloomwire filter",
            );
        }
    }
    for flags in ["--kind cuckoo", "--key-type hex --kind classic"] {
        sh.fails(
            &format!("ulimit -v 4000000; yes ab | bloomwire build -n 1e10 {flags} -o f"),
            "cannot make",
        );
    }
    let script = "bloomwire build keys -o f; (cat f; yes) | bloomwire query /dev/stdin -c keys";
    assert_eq!(sh.ok(script), "1000\n");
}

#[test]
fn a_compressed_filter_is_read_and_is_not_unpacked_by_a_change() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 2000 -o f; gzip < f > f.gz");
    assert_eq!(sh.count("f.gz keys"), 1000);
    sh.ok("bloomwire verify f.gz keys; bloomwire merge f.gz f -o g");
    sh.ok("cat f.gz | bloomwire merge /dev/stdin -o h; cat f.gz | bloomwire info /dev/stdin");
    sh.assert_same("f", "g");
    sh.assert_same("f", "h");
    sh.spares("f.gz", "bloomwire add f.gz -e ada", "unpack it");
    sh.fails(
        "head -c 500 f.gz > cut.gz; bloomwire query cut.gz keys",
        "cut short",
    );
}
