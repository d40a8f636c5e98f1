//! Puts the declarations that cbindgen writes in sections, with the everyday calls first.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, bail};

use crate::project;

/// The first section, in its order. Names lack their prefix.
const EVERYDAY: &str = "status OK ABSENT MAYBE filter new new_elastic insert insert_u64 contains \
                        contains_u64 save load view strerror free";

/// Each other section's title, and the files of `crates/capi/src` whose declarations it has.
const SECTIONS: &[(&str, &str)] = &[
    ("Errors", "status"),
    ("Kinds and sizes", "sizing names"),
    ("Keys, options and hashers", "digest hasher"),
    (
        "Making and opening filters",
        "handle heap create device parts",
    ),
    ("One key at a time", "probe"),
    ("Many keys in one call", "batch"),
    ("What a filter is and holds", "describe"),
    ("Files", "serialize file signed"),
    ("Uniting and shrinking", "combine"),
    ("Timed filters", "clock"),
    ("Static filters", "builder"),
    ("Threads and processes", "concurrent shared mapped_mut"),
    ("Bare payloads", "bare"),
    ("Patches and flash slots", "patch flash slots transfer"),
    (
        "For Spark and the like: a static build in rounds",
        "builder_rounds",
    ),
    ("For languages that cannot read this header", "layout"),
];

/// The files of the declarations that macros make, by how their names start.
const LISTED: [(&str, &str); 4] = [
    ("ERROR_", "status"),
    ("KIND_", "sizing"),
    ("HASH_", "hasher"),
    ("use_", "parts"),
];

const OPEN: &str = "#ifdef __cplusplus\nextern \"C\" {\n#endif // __cplusplus";
const CLOSE: &str = "\n\n#ifdef __cplusplus\n}";

/// One declaration with its comment.
struct Item<'a> {
    text: &'a str,
    name: &'a str,
    /// The project's names in its code.
    uses: BTreeSet<&'a str>,
}

impl<'a> Item<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with(['/', '*']));
        let words =
            code.flat_map(|line| line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_'));
        let ours = words.filter(|word| word.to_lowercase().starts_with("bloomwire_"));
        let ours: Vec<_> = ours
            .filter(|word| !word.contains("_ALIGNED") && !word.contains("MUST_USE"))
            .collect();
        // A function's name comes before its arguments, and any other's comes first.
        let name = ours
            .iter()
            .find(|word| word.ends_with('('))
            .or(ours.first());
        let bare = |word: &&'a str| {
            word["bloomwire_".len()..].trim_end_matches(|c: char| !c.is_alphanumeric())
        };
        Ok(Self {
            text,
            name: bare(name.with_context(|| format!("no declaration in:\n{text}"))?),
            uses: ours.iter().map(bare).collect(),
        })
    }

    fn is_type(&self) -> bool {
        self.text.lines().any(|line| line.starts_with("typedef"))
    }

    fn is_in(&self, file: &str, source: &str) -> bool {
        let name = self.name;
        let forms = [
            format!("fn bloomwire_{name}("),
            format!("struct bloomwire_{name} "),
            format!("struct bloomwire_{name}("),
            format!("type bloomwire_{name} "),
            format!("const BLOOMWIRE_{name}:"),
        ];
        forms.iter().any(|form| source.contains(form))
            || LISTED
                .iter()
                .any(|&(start, home)| home == file && name.starts_with(start))
    }
}

/// Moves an item to the header's end, after any types that it needs and the header still lacks.
fn emit(index: usize, items: &mut Vec<Item<'_>>, header: &mut String) {
    let item = items.remove(index);
    while let Some(needed) = items
        .iter()
        .position(|other| other.is_type() && item.uses.contains(other.name))
    {
        emit(needed, items, header);
    }
    *header += &format!("\n{}\n", item.text);
}

pub fn arrange(flat: &str) -> Result<String> {
    let start = flat.find("\n/**").context("no declarations")?;
    let end = flat.find(CLOSE).context("no end of the declarations")?;
    let declarations = flat[start..end].split("\n\n").map(str::trim);
    let mut items: Vec<_> = declarations
        .filter(|text| *text != OPEN)
        .map(Item::parse)
        .collect::<Result<_>>()?;

    let title = |title: &str| format!("\n/* {:=<94} */\n", format!("==== {title} "));
    let mut header = format!("{}\n{OPEN}\n{}", &flat[..start], title("Everyday calls"));
    for name in EVERYDAY.split_whitespace() {
        let index = items.iter().position(|item| item.name == name);
        emit(
            index.with_context(|| format!("the header lacks {name}"))?,
            &mut items,
            &mut header,
        );
    }
    for (name, files) in SECTIONS {
        header += &title(name);
        for file in files.split(' ') {
            let source =
                fs::read_to_string(project::root().join(format!("crates/capi/src/{file}.rs")))?;
            while let Some(index) = items.iter().position(|item| item.is_in(file, &source)) {
                emit(index, &mut items, &mut header);
            }
        }
    }
    if let Some(item) = items.first() {
        bail!(
            "bloomwire_{} is in a file that {} gives no section",
            item.name,
            file!()
        );
    }
    let macros = fs::read_to_string(project::root().join("crates/capi/macros.h"))?;
    Ok(format!(
        "{header}{}\n{}{}\n",
        title("Initializers, and sizes at compile time"),
        macros.trim_end(),
        &flat[end..]
    ))
}
