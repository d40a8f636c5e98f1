//! The core's and the C ABI's modules import in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The code in a file or folder, without comments and folders of tests.
fn code(path: &Path) -> String {
    if path.ends_with("tests") {
        return String::new();
    }
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .map(|entry| code(&entry.unwrap().path()))
            .collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let prose = |line: &str| line.trim_start().starts_with("//") || line.contains("#[doc =");
    text.lines().filter(|line| !prose(line)).collect()
}

/// The first name in each path that starts with `crate::`.
fn imports(code: &str) -> BTreeSet<String> {
    let first = |path: &str| -> String {
        path.trim_start()
            .chars()
            .take_while(|&c| c.is_alphanumeric() || c == '_')
            .collect()
    };
    let paths = code
        .split("crate::")
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    paths.map(first).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for folder in ["src", "../capi/src"] {
        let mut modules = BTreeMap::new();
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let all: &mut BTreeSet<_> = modules.entry(name.clone()).or_default();
            all.extend(
                imports(&code(&path))
                    .into_iter()
                    .filter(|import| *import != name),
            );
        }
        modules.remove("lib");
        for (module, imports) in &modules {
            let by_root = imports
                .iter()
                .find(|name| name.starts_with(char::is_uppercase));
            assert_eq!(
                by_root, None,
                "{module} must name the module that it imports from"
            );
        }
        let uses_none_of = |modules: &BTreeMap<_, _>, imports: &BTreeSet<_>| {
            !imports.iter().any(|import| modules.contains_key(import))
        };
        while let Some((lowest, _)) = modules
            .iter()
            .find(|(_, imports)| uses_none_of(&modules, imports))
        {
            modules.remove(&lowest.clone());
        }
        assert!(modules.is_empty(), "a circle among {modules:#?}");
    }
}
