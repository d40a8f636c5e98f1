//! Bare payloads.

use crate::shell::Shell;

#[test]
fn payloads_of_any_length_carry_every_key_and_unite() {
    let sh = Shell::new();
    for bytes in [1, 2, 7, 8, 21, 51] {
        let half = bytes / 2;
        sh.ok(&format!(
            "rm -f *.bare
             seq {half} > ours; seq 101 {} > theirs
             bloomwire build ours --bare --bytes {bytes} -n {bytes} -o ours.bloom 2>&1
             bloomwire build theirs --like ours.bloom -o theirs.bloom
             bloomwire bare write ours.bloom -o ours.bare
             bloomwire bare write theirs.bloom -o - |
                 bloomwire bare read ours.bare - --like ours.bloom -o both.bloom
             bloomwire merge ours.bloom theirs.bloom -o merged.bloom
             cmp both.bloom merged.bloom
             rm *.bloom",
            100 + bytes - half
        ));
        assert_eq!(sh.read("ours.bare").len(), bytes);
    }
}

#[test]
fn a_plan_gives_the_payloads_length() {
    let sh = Shell::new();
    let plan = sh.json("bloomwire plan --bare --bytes 21 -p 1% --json");
    assert_eq!(plan["kinds"][0]["bytes"], 21);
    let macros = sh.ok("bloomwire plan --bare --bytes 21 -n 16 --lang c --name near");
    assert!(macros.contains("#define NEAR_BARE_BYTES 21u"), "{macros}");
    assert_eq!(macros, include_str!("../../../../tests/inline/near.h"));
}

#[test]
fn what_is_no_payload_of_the_filter_is_refused() {
    let sh = Shell::new();
    sh.ok("bloomwire build -e a --bare --bytes 21 -p 1% -o model.bloom
           bloomwire build keys --kind blocked -o blocked.bloom");
    sh.write("short", [0; 20]);
    sh.write("long", [0; 22]);
    sh.write("full", [0xff; 21]);
    for (arguments, cause) in [
        ("read short --like model.bloom -o new", "has 21 bytes"),
        ("read long --like model.bloom -o new", "has 21 bytes"),
        ("read /dev/zero --like model.bloom -o new", "has 21 bytes"),
        ("read full --like model.bloom -o new", "--overfill"),
        ("write blocked.bloom -o new", "only a classic filter"),
        ("write model.bloom -o keys", "--overwrite"),
    ] {
        let run = sh.run(&format!("bloomwire bare {arguments}"));
        assert!(run.status == 2 && run.err.contains(cause), "{run:?}");
        assert!(!sh.path("new").exists());
    }
}
