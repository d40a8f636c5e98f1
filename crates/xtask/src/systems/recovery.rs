//! Checks that the SQLite example never misses a stored user, after a kill or an edit by another tool.

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

fn requests(verb: &str, users: Range<usize>) -> String {
    // Lookups use another letter case than the adds did.
    let name = if verb == "add" { "user" } else { "USER" };
    users
        .map(|i| format!("{verb} {name}{i}@example.org\n"))
        .collect()
}

pub fn check(sh: &Shell, service: &Path, folder: &Path) -> Result<()> {
    let database = folder.join("users.db");
    // Runs the service once: every request must get `reply`, and the start must log `note`.
    let expect = |requests: String, reply: &str, note: &str| -> Result<()> {
        let output = cmd!(sh, "{service} {database}").stdin(&requests).output()?;
        let (replies, log) = (
            String::from_utf8(output.stdout)?,
            String::from_utf8(output.stderr)?,
        );
        ensure!(log.contains(note), "expected {note:?} in the log {log:?}");
        let expected = format!("{reply}\n").repeat(requests.lines().count());
        ensure!(
            replies == expected,
            "after {log:?}, not every reply was {reply:?}"
        );
        Ok(())
    };
    expect(requests("add", 0..20), "added", "from 0 rows")?;
    expect(requests("add", 0..20), "taken", "from 20 rows")?;
    expect(requests("find", 20..40), "unknown", "from 20 rows")?;

    add_and_crash(sh, service, &database, 20..50)?;
    expect(requests("find", 0..50), "found", "from 50 rows")?;
    println!("ok  recovery from kill -9");

    let edits = "DELETE FROM users WHERE id = 1;
        INSERT INTO users (id, email) VALUES (1, 'user200@example.org');
        UPDATE users SET email = 'user201@example.org' WHERE id = 2";
    cmd!(sh, "sqlite3 {database} {edits}").quiet().run()?;
    expect(requests("find", 200..202), "found", "from 50 rows")?;
    println!("ok  edits by another tool");
    Ok(())
}

/// Kills the service once it has confirmed the users.
fn add_and_crash(sh: &Shell, service: &Path, database: &Path, users: Range<usize>) -> Result<()> {
    let mut running = Command::new(service)
        .arg(database)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (input, output) = running
        .stdin
        .as_mut()
        .zip(running.stdout.as_mut())
        .context("no pipes")?;
    input.write_all(requests("add", users.clone()).as_bytes())?;
    let replies = BufReader::new(output).lines().take(users.len());
    let confirmed = replies
        .filter(|reply| reply.as_ref().is_ok_and(|reply| reply == "added"))
        .count();
    let rival = cmd!(sh, "{service} {database}")
        .stdin("")
        .ignore_status()
        .output();
    running.kill()?;
    running.wait()?;
    ensure!(
        confirmed == users.len(),
        "the service confirmed {confirmed} users"
    );
    ensure!(
        String::from_utf8(rival?.stderr)?.contains("locked"),
        "a second service opened the same database"
    );
    Ok(())
}
