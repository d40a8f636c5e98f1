//! In every crate, modules import in one direction.
//!
//! Modules with the same parent are compared, each with all that is inside it. A name that is
//! re-exported counts as an import from the module that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each folder of the core imports only from those before it.
const CORE: [&str; 10] = [
    "base", "hash", "arch", "batch", "kinds", "format", "filter", "builder", "stores", "fs",
];

/// A path, as in `["kinds", "blocked"]`. The crate's root is the empty one.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path that the code has, as it is written.
    paths: Vec<Name>,
    /// Those of them that are in a `use`.
    imports: Vec<Name>,
    /// The names of its types, functions and constants.
    items: BTreeSet<String>,
}

#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

fn join(module: &[String], name: impl ToString) -> Name {
    [module, &[name.to_string()]].concat()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Takes the path that `tokens` start with. It gives several if it ends in braces.
fn take_paths(prefix: &[String], tokens: &mut &[TokenTree]) -> Vec<Name> {
    match tokens.split_off_first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inside = Vec::from_iter(group.stream());
            let branches = inside.split(|token| is(token, ","));
            (branches.filter(|branch| !branch.is_empty()))
                .flat_map(|mut branch| take_paths(prefix, &mut branch))
                .collect()
        }
        Some(segment) => match *tokens {
            [one, two, rest @ ..] if is(one, ":") && is(two, ":") => {
                *tokens = rest;
                take_paths(&join(prefix, segment), tokens)
            }
            _ => vec![join(prefix, segment)],
        },
        None => Vec::new(),
    }
}

impl Crate {
    fn read(&mut self, path: &Path, parent: &[String]) {
        for entry in fs::read_dir(path).unwrap() {
            let path = entry.unwrap().path();
            let module = match path.file_stem().unwrap().to_str().unwrap() {
                "tests" => continue,
                "lib" | "main" | "mod" => parent.to_vec(),
                name => join(parent, name),
            };
            if path.is_dir() {
                self.read(&path, &module);
            } else if path.extension().is_some_and(|ending| ending == "rs") {
                let code = fs::read_to_string(&path).unwrap();
                self.scan(code.parse().unwrap(), &module);
            }
        }
    }

    fn scan(&mut self, code: TokenStream, name: &[String]) {
        let code = Vec::from_iter(code);
        let mut rest = &code[..];
        while let [first, later @ ..] = rest {
            let module = self.0.entry(name.to_vec()).or_default();
            let tokens = std::mem::replace(&mut rest, later);
            match (first, later) {
                (TokenTree::Group(group), _) => self.scan(group.stream(), name),
                (_, [inner, TokenTree::Group(body), later @ ..]) if is(first, "mod") => {
                    if !is(inner, "tests") {
                        self.scan(body.stream(), &join(name, inner));
                    }
                    rest = later;
                }
                // A macro's `$crate` is an import of the module that calls the macro.
                (_, [word, later @ ..]) if is(first, "$") && is(word, "crate") => rest = later,
                (TokenTree::Ident(word), _) => match &*word.to_string() {
                    "use" => {
                        let paths = take_paths(&[], &mut rest);
                        module.imports.extend(paths.clone());
                        module.paths.extend(paths);
                    }
                    "crate" | "super" => {
                        rest = tokens;
                        module.paths.extend(take_paths(&[], &mut rest));
                    }
                    "struct" | "enum" | "trait" | "type" | "fn" | "const" | "static" => {
                        module.items.extend(later.first().map(ToString::to_string));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// The module that defines what `path` names in the module `from`, unless another crate does.
    fn home(&self, from: &[String], path: &[String], hops: u8) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else {
            return Some(from.to_vec());
        };
        match first.as_str() {
            "crate" => return self.home(&[], rest, hops),
            "super" => return self.home(from.split_last()?.1, rest, hops),
            "self" | "*" => return self.home(from, rest, hops),
            _ if self.0.contains_key(&join(from, first)) => {
                return self.home(&join(from, first), rest, hops);
            }
            _ => {}
        }
        let module = self.0.get(from)?;
        let through = |import: &Name| match import.split_last()? {
            (last, start) if last == first || last == "*" => {
                self.home(from, &[start, path].concat(), hops.checked_sub(1)?)
            }
            _ => None,
        };
        let own = module.items.contains(first).then(|| from.to_vec());
        own.or_else(|| module.imports.iter().find_map(through))
    }

    /// Pairs of modules with the same parent, of which the first imports from the second.
    fn imports(&self) -> BTreeSet<(Name, Name)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.paths {
                let leaves = ["crate", "super"].contains(&path[0].as_str());
                let Some(home) = self.home(from, path, 4).filter(|_| leaves) else {
                    continue;
                };
                // A path through a folder also imports from that folder.
                let named = self.home(from, &path[..path.len() - 1], 4);
                for to in [home].into_iter().chain(named) {
                    if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                        imports.insert((from[..=fork].to_vec(), to[..=fork].to_vec()));
                    }
                }
            }
        }
        imports
    }

    /// The imports that are part of a circle, or lead from one circle to another.
    fn circles(&self) -> Vec<String> {
        let mut imports = self.imports();
        loop {
            let (users, used): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
            let before = imports.len();
            imports.retain(|(from, to)| used.contains(from) && users.contains(to));
            if imports.len() == before {
                let show = |(from, to): &(Name, Name)| [from, to].map(|name| name.join("::"));
                return Vec::from_iter(imports.iter().map(|pair| show(pair).join(" -> ")));
            }
        }
    }
}

fn read(package: &Path) -> Crate {
    let mut modules = Crate::default();
    modules.read(&package.join("src"), &[]);
    modules
}

#[test]
fn no_crate_has_an_import_circle() {
    let mut circles = BTreeMap::new();
    for entry in fs::read_dir(xtask::project::root().join("crates")).unwrap() {
        let entry = entry.unwrap();
        circles.insert(entry.file_name(), read(&entry.path()).circles());
    }
    circles.retain(|_, imports| !imports.is_empty());
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn each_folder_of_the_core_imports_only_from_those_before_it() {
    let core = xtask::project::root().join("crates/core");
    assert!(fs::read_dir(core.join("src")).unwrap().count() <= 14);
    let place = |name: &Name| CORE.iter().position(|folder| *name == [*folder]);
    let (mut imports, mut folders) = (read(&core).imports(), BTreeSet::new());
    imports.retain(|(from, to)| {
        folders.extend(place(from).into_iter().chain(place(to)));
        place(from).is_some_and(|from| place(to).is_none_or(|to| to > from))
    });
    assert!(imports.is_empty(), "{imports:?}");
    assert_eq!(folders.len(), CORE.len());
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    for import in [
        "use super::a::A;",
        "use crate::{outer::{a::{self}}, other};",
        "fn f() { crate::outer::a::A::new() }",
        "use crate::A;",
        "use crate::Globbed;",
        "mod inner { use super::super::a::*; }",
    ] {
        let mut modules = Crate::default();
        let code = format!(
            "pub use outer::a::A; pub use outer::a::*;
             mod outer {{ mod a {{ use super::b; struct A; struct Globbed; }} mod b {{ {import} }} }}"
        );
        modules.scan(code.parse().unwrap(), &[]);
        let expected = ["outer::a -> outer::b", "outer::b -> outer::a"];
        assert_eq!(modules.circles(), expected, "{import}");
    }
}
