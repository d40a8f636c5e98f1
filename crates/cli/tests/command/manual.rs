//! The manual: its pages' sessions, the help's examples, the man pages and the completions.

use std::fs;
use std::path::Path;

use clap::CommandFactory;

use crate::shell::Shell;

/// Runs each `$` line of a page's `console` blocks. What follows it must be its output, where
/// `...` stands for any text and runs of spaces count as one.
fn run_page(sh: &Shell, page: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../docs")
        .join(page);
    let text = fs::read_to_string(path).unwrap();
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let blocks: Vec<_> = text.split("```console").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        for exchange in block.split("```").next().unwrap().split("\n$ ").skip(1) {
            let (script, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let output = sh.run(&format!("exec 2>&1; set +e; {script}")).out;
            assert!(
                matches(&squeeze(expected), &squeeze(&output)),
                "$ {script}\n{output}"
            );
        }
    }
    text
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once("...") else {
        return pattern == text;
    };
    text.strip_prefix(start).is_some_and(|rest| {
        (0..=rest.len())
            .filter_map(|at| rest.get(at..))
            .any(|rest| matches(pattern, rest))
    })
}

#[test]
fn the_pages_show_real_sessions_and_name_every_flag() {
    let sh = Shell::new();
    let database = rusqlite::Connection::open(sh.path("app.db")).unwrap();
    let users = "CREATE TABLE users (email TEXT UNIQUE); INSERT INTO users VALUES ('user1')";
    database.execute_batch(users).unwrap();
    let mut pages = run_page(&sh, "guides/replay.md");
    for page in [
        "start.md",
        "concepts/keys.md",
        "concepts/kinds.md",
        "concepts/sizing.md",
        "concepts/files.md",
    ] {
        run_page(&Shell::new(), page);
    }
    for page in [
        "languages/cli.md",
        "guides/lists.md",
        "guides/packets.md",
        "guides/blocklists.md",
        "guides/patches.md",
        "guides/static.md",
    ] {
        pages += &run_page(&Shell::new(), page);
    }
    // This page needs openssl, so `cargo xtask firmware` runs it.
    pages += include_str!("../../../../docs/guides/signing.md");
    for command in bloomwire_cli::Command::command().get_subcommands() {
        assert!(
            pages.contains(&format!("`{}", command.get_name())),
            "{command}"
        );
        for flag in command.get_arguments().filter_map(|flag| flag.get_long()) {
            assert!(pages.contains(&format!("--{flag}")), "{command} --{flag}");
        }
    }
}

#[test]
fn every_command_has_examples_that_parse() {
    let root = bloomwire_cli::Command::command();
    root.clone().debug_assert();
    for command in root.get_subcommands().chain([&root]) {
        let help = command.get_after_help().unwrap().to_string();
        let examples: Vec<_> = help
            .lines()
            .filter_map(|line| line.split_once("bloomwire "))
            .collect();
        assert!(!examples.is_empty(), "{command}");
        for (_, example) in examples {
            let words = example
                .split_whitespace()
                .take_while(|word| !["|", ">", "&&"].contains(word));
            let parsed = root
                .clone()
                .try_get_matches_from(["bloomwire"].into_iter().chain(words));
            let complaint = parsed.err().filter(clap::Error::use_stderr);
            assert!(complaint.is_none(), "{example}: {complaint:?}");
        }
    }
}

#[test]
fn the_manual_is_written_where_shells_and_man_look() {
    let sh = Shell::new();
    let written = sh.ok("bloomwire manual share");
    for (file, flag) in [
        ("share/man/man1/bloomwire.1", "replay"),
        ("share/man/man1/bloomwire-build.1", r"\-\-bits\-per\-key"),
        (
            "share/bash-completion/completions/bloomwire",
            "--bits-per-key",
        ),
        ("share/zsh/site-functions/_bloomwire", "--bits-per-key"),
        (
            "share/fish/vendor_completions.d/bloomwire.fish",
            "bits-per-key",
        ),
    ] {
        assert!(written.lines().any(|line| line == file), "{written}");
        assert!(
            String::from_utf8(sh.read(file)).unwrap().contains(flag),
            "{file}"
        );
    }
}
