//! The command's modules import in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(files) => files.map(|file| source(&file.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The first name of each path that starts with `crate::`.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let paths = source
        .split("crate::")
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    paths.filter_map(|path| {
        path.trim()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    })
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut modules = BTreeMap::<String, BTreeSet<String>>::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let (name, source) = (path.file_stem().unwrap().to_str().unwrap(), source(&path));
        let others = imports(&source).filter(|&import| import != name);
        modules
            .entry(name.into())
            .or_default()
            .extend(others.map(String::from));
    }
    assert!(modules["commands"].contains("terminal"));
    while !modules.is_empty() {
        let left: BTreeSet<_> = modules.keys().cloned().collect();
        modules.retain(|_, imports| !imports.is_disjoint(&left));
        assert!(modules.len() < left.len(), "a circle among {left:?}");
    }
}
