//! Lists of domains and addresses, as they are published.

use crate::shell::{Shell, lines};

const KINDS: [&str; 4] = ["static", "blocked", "classic", "elastic"];

const HOSTS: &str = "\u{feff}# Title: ads\r\n#####\r\n127.0.0.1 localhost\r\n::1 ip6-localhost ip6-loopback\r\n\
    fe80::1%lo0 localhost\r\n0.0.0.0 0.0.0.0\r\n\r\n0.0.0.0\tHost.example  two.example # both\r\n";

const ADBLOCK: &str = "[Adblock Plus 2.0]\n! Title: ads\n||ads.example^\n@@||ok.ads.example^\n\
    ||must.example^$important\n@@||must.example^\n||path.example/banner\n||third.example^$third-party\n\
    site.example##.banner\n##.ad\n/banner[0-9]+/\n-ad-banner.\n&ad_id=\n||ad*.example^\n\
    @@||half.ads.example^$script\n@@||back.ads.example^\n@@||back.ads.example^$badfilter\n";

const OTHERS: &str = "plain.example.  # remark\n*.wild.example\n.squid.example\nBücher.example\n\
    address=/masq.example/masq2.example/0.0.0.0\nserver=/srv.example/\nlocal=/loc.example/\n";

/// Which of the keys may be present.
fn found(shell: &Shell, keys: &str) -> String {
    shell.write("asked", keys.replace(' ', "\n"));
    let run = shell.run("bloomwire query f asked");
    assert!(run.status < 2 && run.err.is_empty(), "{run:?}");
    run.out.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_syntax_keeps_its_meaning() {
    let shell = Shell::new();
    shell.write("hosts", HOSTS);
    shell.write("adblock", ADBLOCK);
    shell.write("list", OTHERS);
    let listed = "host.example TWO.example. ads.example a.b.ads.example half.ads.example back.ads.example \
        x.must.example plain.example x.wild.example squid.example x.squid.example xn--bcher-kva.example \
        masq.example x.masq2.example x.srv.example loc.example";
    let others = "localhost ip6-loopback 0.0.0.0 x.host.example ok.ads.example x.ok.ads.example bads.example \
        path.example third.example site.example x.plain.example wild.example example";
    for kind in KINDS {
        let run = shell.run(&format!(
            "bloomwire build hosts adblock list --key-type domain --kind {kind} -p 1e-5 -o f"
        ));
        let counted = "adblock: skipped rules that are not about a whole domain, such as paths and \
            cosmetic rules: 9, the first on line 7";
        assert!(
            run.status == 0 && run.err.contains(counted) && run.err.contains("$important: 1"),
            "{run:?}"
        );
        assert_eq!(found(&shell, &format!("{listed} {others}")), listed);
        assert!(
            shell
                .run("bloomwire verify f hosts adblock list")
                .out
                .contains("is ok")
        );
    }
    shell.ok("bloomwire build hosts list --key-type domain --subdomains -p 1e-5 -o f");
    assert_eq!(found(&shell, others), "x.host.example x.plain.example");
    assert_eq!(shell.run("bloomwire verify f -e other.example").status, 1);
}

#[test]
fn feeds_of_addresses_are_read() {
    let shell = Shell::new();
    let feed = "; DROP\n192.0.2.0/24 ; SBL1\n# more\n198.51.100.7\t3\n198.51.100.20 - 198.51.100.30 # range\n\
        2001:DB8::/32,vpn,SE\n::ffff:203.0.113.1\n10.1.0.0\t10.1.0.255\t16\t9\n::/8\n203.0.113.9:8080\n\
        Some net:10.2.0.1-10.2.0.9\n010.003.000.000 - 010.003.000.255 , 000 , padded\n@@192.0.2.128/25\n\
        203.0.113.77 - - [1/May/2026]\n";
    shell.write("feed", feed.replace("\t16\t", "\t24\t"));
    let listed = "192.0.2.127 ::ffff:192.0.2.1 198.51.100.7 198.51.100.20 198.51.100.30 2001:db8:1::1 \
        203.0.113.1 10.1.0.200 ::1 203.0.113.9 10.2.0.9 10.3.0.77 203.0.113.77";
    let others = "192.0.2.128 198.51.100.19 198.51.100.31 2001:db9::1 10.2.0.10 58.58.47.56";
    for kind in KINDS {
        shell.ok(&format!(
            "bloomwire build feed --key-type ip --kind {kind} -p 1e-5 -o f"
        ));
        assert_eq!(found(&shell, &format!("{listed} {others}")), listed);
    }
    shell.ok("bloomwire build -e 2001:db8::/32 --key-type ip --kind static -o f");
    assert_eq!(shell.json("bloomwire info f --json")["capacity"], 1);
    shell.write("feed", feed);
    shell.fails("bloomwire build feed --key-type ip -o g", "feed: line 8");
}

#[test]
fn a_line_that_is_no_entry_is_an_error_that_gives_its_line() {
    let shell = Shell::new();
    let domains = [
        "not a name",
        "a..example",
        "https://a.example/x",
        "1,a.example",
        "||a b^",
        "address=/a.example",
    ];
    let addresses = [
        "abcd",
        "a.example",
        "192.0.2.1/33",
        "192.0.2.9-192.0.2.1",
        "192.0.2.010",
        "192.0.2.1,192.0.2.9",
    ];
    for (key_type, good, lines) in [
        ("domain", "a.example", domains),
        ("ip", "192.0.2.1", addresses),
    ] {
        shell.ok(&format!(
            "bloomwire build -e {good} --key-type {key_type} -o f"
        ));
        for line in lines {
            shell.write("list", format!("# first\n{good}\n{line}\n"));
            shell.spares(
                "f",
                &format!("bloomwire build list --key-type {key_type} -o f"),
                "list: line 3",
            );
            shell.fails("bloomwire query f list", "list: line 3");
        }
        shell.fails("bloomwire query f -e '#x'", "is not");
        shell.fails(
            &format!("bloomwire build -e {good} --key-type {key_type} --kind cuckoo -o f"),
            "static, blocked",
        );
        shell.fails(
            &format!("bloomwire build -e {good} --key-type {key_type} --format guava -o g"),
            "own filters",
        );
    }
    shell.fails(
        "bloomwire build keys --subdomains -o g",
        "--key-type domain",
    );
    shell.fails(
        "echo '||ads.example^' | bloomwire build -o g",
        "--key-type domain",
    );
    shell.fails("echo 192.0.2.0/24 | bloomwire build -o g", "--key-type ip");
}

#[test]
fn the_rate_holds_for_each_query() {
    let shell = Shell::new();
    let entry = |index: u32| {
        format!(
            "{}.{}.0.0/{}\n",
            1 + index / 256,
            index % 256,
            16 + index % 17
        )
    };
    shell.write("feed", (0..5000).map(entry).collect::<String>());
    let stranger = |index: u32| {
        format!(
            "{}\n",
            std::net::Ipv4Addr::from_bits(0x4000_0000 + index * 65_537)
        )
    };
    shell.write("strangers", (0..20_000).map(stranger).collect::<String>());
    for flags in KINDS
        .map(|kind| format!("--kind {kind}"))
        .into_iter()
        .chain(["--bytes 12k".into()])
    {
        assert_eq!(
            shell
                .run(&format!("bloomwire build feed --key-type ip {flags} -o f"))
                .status,
            0
        );
        let facts = shell.json("bloomwire info f --json");
        assert!(
            facts["probes"] == 17 && facts["overfull"] == false,
            "{facts}"
        );
        let expected = 20_000.0 * facts["target_rate"].as_f64().unwrap();
        let passed = shell.count("f strangers") as f64;
        assert!(
            expected <= 200.0 && passed < expected + 4.0 * expected.sqrt(),
            "{flags} {passed}"
        );
        assert_eq!(shell.count("f feed"), 5000);
    }
}

#[test]
fn never_keeps_names_out_or_names_the_rule() {
    let shell = Shell::new();
    shell.write(
        "list",
        lines("||ads", 0..300).replace('\n', ".example^\n") + "@@ok.ads7.example\n",
    );
    shell.write(
        "good",
        lines("www.good", 0..1000) + "ok.ads7.example\n||bank.example^\n",
    );
    for kind in KINDS {
        let build =
            format!("bloomwire build list --key-type domain --kind {kind} -p 20% -o f --never");
        shell.ok(&format!("{build} good"));
        assert_eq!(shell.count("f good"), 0);
        shell.write(
            "bank",
            lines("www", 0..500).replace('\n', ".bank.example\n"),
        );
        assert_eq!(shell.count("f bank"), 0);
        let covered =
            "line 1: \"www.ads7.example\" must test absent, but the rule ||ads7.example^ covers it";
        shell.spares("f", &format!("echo www.ads7.example | {build} -"), covered);
        shell.spares(
            "f",
            &format!("echo '*.example' | {build} -"),
            "the rule ||ads0.example^",
        );
    }
    shell.spares(
        "f",
        "bloomwire add f -e www.bank.example",
        "exceptions would let www.bank.example through",
    );
}

#[test]
fn a_filter_with_room_takes_new_levels_and_merges() {
    let shell = Shell::new();
    shell.write("ranked.csv", "rank,domain\n1,a.example\n2,||b.example^\n");
    shell.ok("bloomwire build ranked.csv --column domain --key-type domain -n 1000 -p 1e-4 --metadata v1 -o f");
    shell.ok("bloomwire add f -e '*.c.d.example'; bloomwire add f --subdomains -e e.example");
    shell.ok("bloomwire build --like f -e '||f.g.h.example^' -o g; bloomwire merge f g -o f");
    let listed = "a.example x.b.example x.c.d.example x.e.example x.f.g.h.example";
    assert_eq!(
        found(&shell, &format!("{listed} x.a.example c.d.example")),
        listed
    );
    assert_eq!(shell.json("bloomwire info f --json")["metadata"], "v1");
    assert_eq!(
        shell
            .ok("bloomwire query f ranked.csv --column domain --rows")
            .lines()
            .count(),
        3
    );
    shell.spares(
        "f",
        "bloomwire add f --in-place -e z.example",
        "domains or addresses",
    );

    // One that was sized for its list has no room for a level that would double its rate.
    shell.ok("bloomwire build keys --key-type domain -o f");
    shell.spares("f", "bloomwire add f -e '*.example'", "--overfill");
}

#[test]
fn a_static_list_is_amended_within_its_levels() {
    let shell = Shell::new();
    shell.ok("bloomwire build -e '||a.example^' --key-type domain --kind static -p 1e-5 -o old");
    assert_eq!(
        shell
            .run("bloomwire build -e '||a.example^' -e '||b.example^' --amend old -o f")
            .status,
        0
    );
    assert_eq!(
        found(&shell, "x.a.example x.b.example x.c.example"),
        "x.a.example x.b.example"
    );
    shell.spares(
        "f",
        "bloomwire build -e '||a.example^' -e b.example --amend old -o f",
        "new base",
    );
}
