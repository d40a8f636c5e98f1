//! What `plan` says of the elastic kind.

use crate::shell::Shell;

#[test]
fn an_elastic_plan_has_the_size_of_the_filter_that_is_built() {
    let sh = Shell::new();
    for flags in ["--kind elastic", "--max-keys 50k", "--removable"] {
        let plan = sh.json(&format!("bloomwire plan -n 20000 {flags} --json"));
        let (planned, built) = (
            &plan["kinds"][0],
            sh.json(&format!(
                "bloomwire build others {flags} -o f; bloomwire info f --json"
            )),
        );
        let bytes = [&built, planned].map(|facts| facts["bytes"].as_u64().unwrap());
        assert!(bytes[0].abs_diff(bytes[1]) <= 128, "{bytes:?}");
        assert_eq!(planned["max_keys"], built["max_keys"]);
        assert_eq!(planned["capacity"], 20_000);
    }
}

#[test]
fn advice_needs_no_number_of_keys_where_none_is_known() {
    let sh = Shell::new();
    let advice = sh.ok("bloomwire plan --keys-are unbounded");
    assert!(advice.contains("starts at 232 B") && advice.contains("Take elastic."));
    let macros = sh.ok("bloomwire plan -n 500 --keys-are unbounded --keys-leave removed --lang c");
    assert!(macros.contains("FILTER_CELLS 4294967295u"), "{macros}");
    let advice = sh.ok("bloomwire plan --keys-are unbounded --bytes 4KiB");
    assert!(advice.contains("Take classic."));
    sh.fails("bloomwire plan --kind window", "-n");
}
