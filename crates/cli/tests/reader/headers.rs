//! Finding the header gives the right column or an error.

use std::io::Cursor;
use std::num::NonZero;

use bloomwire_cli::input::Options;

use crate::{Dice, Trickle, assert_clean, assert_refused, column, drain, read};

fn on_line(line: usize) -> Options {
    Options {
        header_line: NonZero::new(line as u64),
        ..column("email")
    }
}

#[test]
fn a_title_with_the_name_is_never_the_header() {
    for (table, line) in [
        ("Sorted by,email\n\nemail,name\nada@example.org,Ada\n", 3),
        ("Sorted by,email\nemail,2024\nada@example.org,5\n", 2),
        ("Sorted by,email\n\nname,email\nAda,ada@example.org\n", 3),
        ("Export,email\nid,name,email\n1,Ada,ada@example.org\n", 2),
        ("Export,email\nname;email\nAda;ada@example.org\n", 2),
        ("email\nAs of May\nname\temail\nAda\tada@example.org\n", 3),
        ("email\n\nemail\nada@example.org\n", 3),
    ] {
        assert_refused(
            table,
            &column("email"),
            &format!("lines 1 and {line} both have"),
        );
        assert_clean(table, &on_line(line), &["ada@example.org"]);
    }
}

#[test]
fn a_row_of_data_is_never_the_header() {
    for table in [
        "address,channel\na@example.org,sms\nb@example.org,email\nc@example.org,post\n",
        "Contacts\naddress,channel\n\nb,email\nc,post\n",
        "address,channel\nb,sms,email\nc,post\n",
        "address;channel\nb;sms,email\nc;sms,post\n",
        ",address,channel\n0,b,email\n1,c,post\n",
    ] {
        assert_refused(
            table,
            &column("email"),
            "Its columns are \"address\", \"channel\"",
        );
    }
    assert_refused(
        "channel\nsms\nemail\npost\n",
        &column("email"),
        "columns are \"channel\"",
    );
    assert_refused(
        "b@example.org,email\nc,post\n",
        &column("email"),
        "give --column a number",
    );
}

#[test]
fn what_can_be_read_in_only_one_way_is_read() {
    let email = column("email");
    assert_clean(
        "email,channel\na@b.c,email\nd@e.f,sms\n",
        &email,
        &["a@b.c", "d@e.f"],
    );
    assert_clean("email,tags\na@b.c,sms;email\n", &email, &["a@b.c"]);
    assert_clean(
        "rank,email\n1,123456\n2,email\n",
        &email,
        &["123456", "email"],
    );
    assert_clean("email\na@b.c\nemail\n", &email, &["a@b.c", "email"]);
    assert_clean(
        "Report,2024\nid,name,email\n1,x,a\n2,y,b\n",
        &email,
        &["a", "b"],
    );
    assert_clean("Title,,\nid,email,2024\n", &email, &[]);
}

#[test]
fn the_header_line_settles_any_doubt() {
    assert_clean("email,sort\nAda,email\n", &on_line(1), &["Ada"]);
    let preamble = format!("{}id,email\n1,a\n", "key,value\n".repeat(100));
    assert_clean(&preamble, &on_line(101), &["a"]);
    let numbered = Options {
        columns: column("2").columns,
        ..on_line(101)
    };
    assert_clean(&preamble, &numbered, &["a"]);
    assert_refused(
        &preamble,
        &on_line(1),
        "columns on line 1 are \"key\", \"value\"",
    );
    assert_refused("id,email\n\n1,a\n", &on_line(2), "no row starts there");
}

/// A made-up table, the line of its header, and its keys if it has the column `email`.
fn table(dice: &mut Dice) -> (String, usize, Option<Vec<Vec<u8>>>) {
    let (delimiter, end) = (dice.pick(&[",", ";", "\t"]), dice.pick(&["\n", "\r\n"]));
    let mut names = vec!["id", "name", "channel", "phone2", "2024"];
    names.rotate_left(dice.below(5));
    names.truncate(1 + dice.below(4));
    let key = (!dice.one_in(3)).then(|| dice.below(names.len()));
    if let Some(key) = key {
        names[key] = dice.pick(&["email", "Email"]);
    }
    let mut lines = Vec::new();
    let gap = |dice: &mut Dice, lines: &mut Vec<String>| {
        if dice.one_in(4) {
            lines.push(delimiter.repeat(dice.pick(&[0, names.len() - 1])));
        }
    };
    for _ in 0..dice.below(3) {
        // Above a table that lacks the column, a title that has it would be a header like any.
        let words =
            &["Export", "Sorted by", "May, 2024", "email"][..3 + usize::from(key.is_some())];
        let mut cells: Vec<_> = (0..=dice.below(2)).map(|_| dice.pick(words)).collect();
        if dice.one_in(2) {
            cells.resize(cells.len().max(names.len()), "");
        }
        let title = cells.join(delimiter);
        // Nothing could tell a title from a header that it equals.
        if !title
            .trim_end_matches(delimiter)
            .eq_ignore_ascii_case(&names.join(delimiter))
            || names.len() > 1
        {
            lines.push(title);
        }
        gap(dice, &mut lines);
    }
    lines.push(names.join(delimiter));
    let (header, mut keys) = (lines.len(), Vec::new());
    // In a lone column, only a comma is taken to separate cells.
    let wide = (dice.one_in(4) && (names.len() > 1 || delimiter == ",")).then(|| dice.below(3));
    for row in 0..3 + dice.below(5) {
        gap(dice, &mut lines);
        let short = usize::from(names.len() > 1 && dice.one_in(8));
        let count = if wide == Some(row) {
            names.len() + 1
        } else {
            names.len() - short
        };
        let cell = |_| match dice.below(8) {
            0 => "email".to_owned(),
            1..3 => format!("u{row}@example.org"),
            3..5 => dice.below(1000).to_string(),
            _ => dice.pick(&["sms", "post", "Ada"]).to_owned(),
        };
        let cells: Vec<_> = (0..count).map(cell).collect();
        keys.extend(
            key.and_then(|key| cells.get(key))
                .map(|key| key.clone().into_bytes()),
        );
        lines.push(cells.join(delimiter));
    }
    (lines.join(end) + end, header, key.map(|_| keys))
}

#[test]
fn any_table_gives_the_right_column_or_an_error() {
    let (mut dice, mut answered, mut settled) = (Dice(13), 0, 0);
    for _ in 0..3000 {
        let (text, header, keys) = table(&mut dice);
        let piped = Trickle(Cursor::new(text.clone().into_bytes()), 1 + dice.below(200));
        match drain("in", piped, &column("email")) {
            Ok((found, _)) => {
                assert_eq!(Some(found), keys, "\n{text}");
                answered += 1;
            }
            Err(message) if keys.is_some() && message.contains("--header-line") => {
                let text = Cursor::new(text.into_bytes());
                if let Ok((found, _)) = drain("in", text, &on_line(header)) {
                    assert_eq!(Some(found), keys);
                    settled += 1;
                }
            }
            Err(_) => {}
        }
    }
    assert!(answered > 300 && settled > 1000, "{answered}, {settled}");
}

#[test]
fn a_pipe_changes_no_verdict() {
    let mut dice = Dice(14);
    let verdicts = (0..60).map(|_| read(table(&mut dice).0, &column("email")).is_ok());
    assert!((5..55).contains(&verdicts.filter(|&is_read| is_read).count()));
}
