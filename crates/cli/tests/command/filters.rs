//! Planning, building, querying and describing filters.

use bloomwire::{Ability, Builder, Filter, HashFunction, Hasher, KeyType, Kind, Sizing, plan};

use crate::shell::{Shell, kind_flags, lines};

#[test]
fn a_plan_gives_the_textbook_figures_and_every_kind() {
    let sh = Shell::new();
    let report = sh.json("bloomwire plan -n 1,000,000 -p 1% --json");
    assert_eq!(report["textbook"]["bits"], 9_585_059);
    assert_eq!(report["textbook"]["hashes"], 7);
    assert!((report["textbook"]["mib"].as_f64().unwrap() - 1.142_628_074).abs() < 1e-9);
    assert_eq!(report["kinds"].as_array().unwrap().len(), Kind::ALL.len());
    for (entry, &kind) in report["kinds"].as_array().unwrap().iter().zip(Kind::ALL) {
        assert_eq!(entry["kind"], kind.name());
        let geometry = plan(kind, 1_000_000, 0.01).unwrap();
        assert_eq!(entry["bytes"], geometry.bytes_at(1_000_000));
        // A fingerprint's whole bits give a lower rate than was asked for.
        let least = if [Kind::Cuckoo, Kind::Elastic].contains(&kind) {
            0.0
        } else {
            0.0099
        };
        assert!(
            (least..=0.01).contains(&entry["rate"].as_f64().unwrap()),
            "{entry}"
        );
    }
}

#[test]
fn a_plan_solves_for_keys_or_rate() {
    let sh = Shell::new();
    let blocked = |flags: &str| {
        sh.json(&format!("bloomwire plan --kind blocked --json {flags}"))["kinds"][0].take()
    };
    let keys = blocked("--bytes 64KiB -p 1%")["capacity"].as_u64().unwrap();
    let rate = |keys| {
        blocked(&format!("--bytes 64KiB -n {keys}"))["rate"]
            .as_f64()
            .unwrap()
    };
    assert!(rate(keys) <= 0.01 && rate(keys + 1) > 0.01);
}

#[test]
fn impossible_requests_name_their_cause() {
    let sh = Shell::new();
    for rate in ["0", "1", "-0.5", "NaN", "1e-30"] {
        sh.fails(&format!("bloomwire plan -n 10 -p {rate}"), "rate p");
        sh.fails(&format!("bloomwire build keys -o f -p {rate}"), "rate p");
    }
    sh.fails("bloomwire plan -n 1e18", "too large");
    sh.fails("bloomwire plan -n 10 -p 1% --bytes 99", "two of");
    sh.fails("bloomwire build keys -o f -n 10 -p 1% --bytes 99", "two of");
    sh.fails(
        "bloomwire build keys -o f --key-type int --ignore-case",
        "--ignore-case",
    );
    sh.fails("bloomwire build keys -o f --key-type int32", "--format");
    assert!(!sh.path("f").exists());
}

#[test]
fn the_command_writes_the_librarys_filter_of_every_kind_and_hash() {
    let sh = Shell::new();
    sh.write("ids", lines("", 0..1000));
    let (ids, strangers) = (Vec::from_iter(0..1000u64), 5000..25_000u64);
    for (&kind, &hash) in Kind::ALL
        .iter()
        .flat_map(|kind| HashFunction::ALL.iter().map(move |hash| (kind, hash)))
    {
        let hasher = Hasher::new(hash)
            .with_seed(42)
            .with_key_type(KeyType::Int)
            .with_key_length(8);
        let sizing = Sizing::new().kind(kind).keys(1000).rate(0.001);
        let sizing = sizing.removable(kind.supports(Ability::Remove));
        let mut expected = if kind.supports(Ability::Insert) {
            let mut filter = Filter::create(sizing.plan().unwrap(), hasher).unwrap();
            filter.insert_batch(&ids).map(|()| filter).unwrap()
        } else {
            let mut builder = Builder::new(0.001, hasher).unwrap();
            builder
                .insert_batch(&ids)
                .and_then(|()| builder.build())
                .unwrap()
        };
        expected.set_metadata(b"v7").unwrap();
        let flags = format!("{} --hash {hash} --seed 42 --metadata v7", kind_flags(kind));
        sh.ok(&format!(
            "bloomwire build ids --key-type int -p 0.1% {flags} -o - > f"
        ));
        let built = Filter::load(sh.path("f"), None).unwrap();
        assert_eq!(sh.count("f ids"), 1000);
        // A clock's time, and the places of a cuckoo filter's keys, depend on more than the keys.
        if kind.supports(Ability::Expire) || kind == Kind::Cuckoo {
            assert_eq!(
                (built.geometry(), built.hasher()),
                (expected.geometry(), &hasher)
            );
            assert!(
                strangers
                    .clone()
                    .all(|id| built.contains(id) == expected.contains(id))
            );
        } else {
            assert!(built == expected, "{kind} {hash}");
        }
    }
}

#[test]
fn numbers_are_found_as_text_unless_the_filter_is_verbatim() {
    let sh = Shell::new();
    sh.write("ids", lines("", 0..1000));
    for (flag, found) in [("", 1000), ("--verbatim", 0)] {
        sh.ok(&format!(
            "bloomwire build ids -p 1e-9 {flag} -o f; bloomwire build ids --like f -o g"
        ));
        sh.assert_same("f", "g");
        let filter = Filter::load(sh.path("g"), None).unwrap();
        assert_eq!(
            (0..1000u64).filter(|&id| filter.contains(id)).count(),
            found
        );
        assert_eq!(sh.count("g ids"), 1000);
        assert_eq!(sh.json("bloomwire info g --json")["verbatim"], found == 0);
    }
}

#[test]
fn every_way_to_size_a_build_is_followed() {
    let sh = Shell::new();
    let info = |flags: &str| {
        sh.json(&format!(
            "bloomwire build keys -o f {flags} 2> said; bloomwire info f --json"
        ))
    };
    assert_eq!(info("")["kind"], "blocked");
    assert_eq!(info("-p 1e-6")["kind"], "classic");
    assert_eq!(info("--bits-per-key 16 --kind classic")["bytes"], 2000);
    assert_eq!(info("--bytes 4KiB")["capacity"], 1000);
    let roomy = info("--bytes 4KiB -p 1%");
    assert!(roomy["bytes"] == 4096 && roomy["capacity"].as_u64().unwrap() > 3000);
    assert_eq!(info("keys --kind window")["capacity"], 2000);
}

#[test]
fn a_fixed_hash_count_is_planned_and_built() {
    let sh = Shell::new();
    let plan = sh.json("bloomwire plan -n 1000 --hashes 3 --kind classic --json");
    let info = sh.json("bloomwire build keys --hashes 3 -o f; bloomwire info f --json");
    assert_eq!(info["hashes"], 3);
    assert_eq!(info["bytes"], plan["kinds"][0]["bytes"]);
}

#[test]
fn a_query_follows_grep() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f");
    for (flags, status, out) in [
        ("-e key-1 -e stranger", 0, "key-1\n"),
        ("-e key-1 -e stranger -v", 0, "stranger\n"),
        ("-e stranger", 1, ""),
        ("keys -vc", 1, "0\n"),
        ("keys -q", 0, ""),
        ("-c < keys", 0, "1000\n"),
        ("-e ''", 1, ""),
    ] {
        let run = sh.run(&format!("bloomwire query f {flags}"));
        assert_eq!(
            (run.status, &*run.out, &*run.err),
            (status, out, ""),
            "{flags}"
        );
    }
    // 200 are expected, and four standard deviations are about 70.
    assert!((130..270).contains(&sh.count("f others")));
    assert_eq!(
        sh.ok("cat f | bloomwire query /dev/stdin -e key-1"),
        "key-1\n"
    );
    assert_eq!(
        sh.ok("bloomwire add f -e ''; bloomwire query f -e ''"),
        "\n"
    );
}

#[test]
fn info_describes_and_verify_judges() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 2000 -o f --metadata \"$(printf 'a\\033[2J')\"");
    let info = sh.json("bloomwire info f --json");
    assert!(info["hash"] == "siphash13" && info["capacity"] == 2000 && info["overfull"] == false);
    assert!(info["target_rate"] == 0.01 && info["estimated_rate"].as_f64().unwrap() < 0.001);
    assert!(info["estimated_keys"].as_u64().unwrap().abs_diff(1000) < 50);
    assert!(info["file_bytes"] == sh.read("f").len() && info["metadata"] == "a\x1b[2J");
    assert!(!sh.ok("bloomwire info f").contains('\x1b'));

    assert!(
        sh.ok("bloomwire verify f - < keys")
            .contains("all 1,000 keys")
    );
    sh.write("more", "key-1\n\nstranger\n");
    let run = sh.run("bloomwire verify f more");
    assert!(
        run.status == 1 && run.err.contains("more: line 3: \"stranger\""),
        "{run:?}"
    );
}

#[test]
fn a_damaged_file_is_an_error_for_every_command() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys --kind counting -o good");
    let good = sh.read("good");
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 4], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (vec![], "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        (flipped(0), "not a Bloomwire filter"),
        (flipped(20), "damaged"),
        (flipped(100), "damaged"),
    ] {
        sh.write("f", &bytes);
        for command in [
            "query f -v keys",
            "info f",
            "verify f",
            "add f keys",
            "remove f keys",
            "merge good f -o g",
            "fold f -p 10% -o g",
            "emit f --lang c",
        ] {
            sh.fails(&format!("bloomwire {command}"), cause);
        }
        assert!(sh.read("f") == bytes && !sh.path("g").exists());
    }
    assert!(sh.count("f keys --unverified") > 990);
}

#[test]
fn a_secret_is_needed_and_never_written() {
    let sh = Shell::new();
    sh.write("raw", "0123456789abcdef");
    sh.write("hex", "30313233343536373839616263646566\r\n");
    sh.write("wrong", "0123456789abcdeF");
    sh.ok("bloomwire build keys -o f --secret-file raw");
    assert_eq!(sh.count("f keys --secret-file hex"), 1000);
    assert!(!sh.read("f").windows(8).any(|bytes| bytes == b"01234567"));
    sh.fails("bloomwire query f keys -v", "--secret-file");
    sh.fails(
        "bloomwire query f keys -v --secret-file wrong",
        "not built with this secret",
    );
    sh.fails("bloomwire build keys -o g --secret-file keys", "16 bytes");
    sh.fails(
        "bloomwire build keys -o g --secret-file raw --hash xxh3",
        "siphash13",
    );
    sh.fails(
        "bloomwire build keys -o raw --secret-file raw",
        "also an input",
    );
}

#[test]
fn emitted_source_compiles_to_the_files_bytes() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -o f --metadata '*/ oops'; cat f keys > padded");
    sh.write(
        "main.c",
        "#include <stdio.h>\n#include \"deny.c\"\n#include \"plan.h\"\n\
         static char buffer[SEEN_BYTES];\n\
         int main(void) {\n\
             fwrite(deny, 1, deny_len, stdout);\n\
             return (uintptr_t)deny % 64 || sizeof buffer != sizeof deny - 128 || SEEN_RATE != 0.01;\n\
         }\n",
    );
    sh.ok("bloomwire emit padded --lang c --name deny -o deny.c
           bloomwire plan -n 1000 --lang c --name seen > plan.h
           cc -std=c99 -Wall -Wextra -Wpedantic -Werror main.c -o c && ./c > from-c");
    sh.assert_same("f", "from-c");
    sh.write(
        "main.rs",
        "mod deny;
         fn main() {
             assert_eq!(deny::FILTER.as_ptr() as usize % 64, 0);
             std::fs::write(\"from-rust\", deny::FILTER).unwrap();
         }",
    );
    sh.ok("bloomwire emit f --lang rust > deny.rs; rustc -D warnings main.rs && ./main");
    sh.assert_same("f", "from-rust");
    sh.fails("bloomwire emit f --lang c --name 'a;b'", "letters");
}
