//! A file that programs have open as a shared filter.

#![allow(
    unsafe_code,
    reason = "the tests' files have no writer but this library"
)]

use bloomwire::Shared;

use crate::busy_files::Running;
use crate::shell::Shell;

#[test]
fn the_command_queries_it_adds_to_it_and_does_not_replace_it() {
    let sh = Shell::new();
    sh.ok("bloomwire build keys -n 2000 -p 1e-6 -o f");
    // SAFETY: see above.
    let shared = unsafe { Shared::open(sh.path("f"), None) }.unwrap();
    let query = Running::start(&sh, "");
    shared.insert("ada").unwrap();
    sh.ok("bloomwire verify f keys -e ada; bloomwire info f; bloomwire add f -e bob");
    sh.ok("bloomwire add f --in-place -e cy");
    assert!(shared.contains("bob") && shared.contains("cy"));
    shared.insert("dee").unwrap();
    assert_eq!(query.finish(b"ada\nbob\ncy\ndee\neve\n"), (Some(0), 4));

    sh.ok("bloomwire merge f -o snapshot; cp f copy");
    assert!(sh.read("snapshot") == shared.snapshot().unwrap().to_bytes().unwrap());
    sh.fails("bloomwire query copy -e ada", "may lack keys");
    shared.checkpoint().unwrap();
    sh.spares("f", "bloomwire add f others", "--overfill");
    for command in [
        "build keys -o f",
        "add f --metadata v2 -e eve",
        "merge f snapshot -o f",
        "diff snapshot f -o change",
    ] {
        sh.spares("f", &format!("bloomwire {command}"), "shared filter");
    }
}
