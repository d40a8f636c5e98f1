//! The commands without a server. `cargo xtask redis` tests them in real ones.

use std::collections::HashMap;

use super::*;
use crate::memory::{Budget, Usage};

/// Does the server's part. Its keys hold filters, but for `str`.
#[derive(Default)]
struct Database {
    values: HashMap<Vec<u8>, Value>,
    usage: Option<Usage>,
    /// The commands that a replica would get.
    replicated: Vec<Vec<Vec<u8>>>,
}

impl Database {
    fn run(&mut self, words: &[&[u8]]) -> Result<Reply<'_>> {
        let named = |command: &&Command| command.name.to_bytes().eq_ignore_ascii_case(words[0]);
        let command = COMMANDS.iter().find(named).unwrap();
        command.check_arity(words.len())?;
        let (key, arguments) = (words[1], &words[2..]);
        let absent = match key {
            b"str" => Error::WrongType,
            _ => Error::NotFound,
        };
        match command.run {
            Run::Read(read) => read(command.admit(self.values.get(key).ok_or(absent)), arguments),
            Run::Write(write) => {
                let usage = || self.usage;
                let value = command.admit(self.values.get_mut(key).ok_or(absent));
                let mut update = Update::new(value, Budget(&usage), false);
                let reply = write(&mut update, arguments);
                if let Some(change) = update.finish() {
                    self.values
                        .extend(change.new_value.map(|value| (key.into(), value)));
                    let used = &words[..words.len() - change.unused_arguments];
                    self.replicated
                        .push(used.iter().map(|&word| word.into()).collect());
                }
                reply
            }
        }
    }

    fn line(&mut self, line: &str) -> Result<Reply<'_>> {
        self.run(&Vec::from_iter(line.split(' ').map(str::as_bytes)))
    }

    fn with_room(bytes: u64) -> Self {
        let usage = Usage {
            used: 0,
            maxmemory: bytes,
            evicts: false,
            system: 0,
        };
        Self {
            usage: Some(usage),
            ..Self::default()
        }
    }
}

fn resp3(reply: &Reply) -> Vec<u8> {
    let field = |name, value| [resp3(&Reply::Status(name)), resp3(value)].concat();
    let (head, rest) = match reply {
        Reply::Status(text) => (format!("+{}", text.to_string_lossy()), vec![]),
        Reply::Error(error) => (format!("-{error}"), vec![]),
        Reply::Null => ("_".into(), vec![]),
        Reply::Flag(flag) => (if *flag { "#t" } else { "#f" }.into(), vec![]),
        Reply::NoRoom => ("#f".into(), vec![]),
        Reply::Integer(number) => (format!(":{number}"), vec![]),
        Reply::Fraction(number) => (format!(",{number}"), vec![]),
        Reply::Bytes(bytes) => (format!("${}", bytes.len()), [bytes, &b"\r\n"[..]].concat()),
        Reply::Array(all) => (
            format!("*{}", all.len()),
            all.iter().flat_map(resp3).collect(),
        ),
        Reply::Map(all) => (
            format!("%{}", all.len()),
            all.iter()
                .flat_map(|(name, value)| field(name, value))
                .collect(),
        ),
        Reply::Field(name, value) => ("%1".into(), field(name, value)),
    };
    [head.as_bytes(), b"\r\n", &rest].concat()
}

#[test]
fn replies_are_redisblooms() {
    let mut database = Database::default();
    let recorded = include_str!("../../tests/fixtures/replies-resp3.tsv").lines();
    let ours: Vec<_> = recorded.filter(|line| line.starts_with("BF.")).collect();
    assert!(!ours.is_empty());
    for line in ours {
        let (command, expected) = line.split_once('\t').unwrap();
        let reply = resp3(&database.line(command).unwrap_or_else(Reply::Error));
        let escaped = reply.escape_ascii().to_string().replace("\\'", "'");
        assert_eq!(escaped, expected, "{command}");
    }
}

#[test]
fn a_replica_gets_only_what_took_effect() {
    let mut database = Database::with_room(1 << 16);
    database
        .line("BF.RESERVE f 0.0001 3 EXPANSION 32768")
        .unwrap();
    database.line("BF.ADD f a").unwrap();
    database.replicated.clear();

    assert_eq!(database.line("BF.ADD f a"), Ok(Reply::Flag(false)));
    let refused = database.line("BF.MADD f b c d e");
    assert!(matches!(refused, Err(Error::OutOfMemory(_))));
    assert!(database.line("BF.MADD f a d").is_err());
    assert_eq!(database.replicated, [[&b"BF.MADD"[..], b"f", b"b", b"c"]]);
}

#[test]
fn saved_pieces_are_taken_only_whole() {
    let mut database = Database::default();
    database
        .line("BF.INSERT f CAPACITY 1 ERROR 0.0001 ITEMS a b c d")
        .unwrap();
    let value = &database.values[&b"f"[..]];
    let mut owned = Vec::new();
    value.for_each_piece(|piece| owned.push(piece.to_vec()));
    let pieces: Vec<&[u8]> = owned.iter().map(Vec::as_slice).collect();
    let join = |pieces: &[&[u8]]| Value::from_pieces(value.format(), pieces.to_vec());

    assert_eq!(join(&pieces).unwrap().contains(b"d"), Ok(true));
    assert!((0..pieces.len()).all(|count| join(&pieces[..count]).is_err()));
    assert!(join(&[&pieces[..], &[b"more"]].concat()).is_err());
}
