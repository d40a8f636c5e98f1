//! The jar.

use std::env::consts::{ARCH, OS};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::{library, notices, project, tools};

const FOLDER: &str = "bindings/java";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Starts a `javac` command for the oldest JDK that the jar serves.
pub fn javac<'a>(sh: &'a Shell, classes: &Path) -> Result<Cmd<'a>> {
    let jdk = tools::jdk()?;
    Ok(cmd!(
        sh,
        "{jdk}/bin/javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
    )
    .args(["--release", "22", "-Xlint:all", "-Werror", "-d"])
    .arg(classes)
    .quiet())
}

/// Starts a `java` command with `jar` and `classes` on the class path.
pub fn java<'a>(sh: &'a Shell, jar: &Path, classes: &Path) -> Result<Cmd<'a>> {
    let (jdk, path) = (tools::jdk()?, std::env::join_paths([jar, classes])?);
    Ok(cmd!(
        sh,
        "{jdk}/bin/java -ea --enable-native-access=ALL-UNNAMED -cp {path}"
    ))
}

/// Builds the jar, with this machine's library inside.
pub fn jar() -> Result<PathBuf> {
    let (sh, jdk, out) = (project::shell()?, tools::jdk()?, project::out_dir("java")?);
    let content = out.join("content");
    sh.remove_path(&content)?;
    javac(&sh, &content)?
        .args(["-Xdoclint:all,-missing", "--module-version", VERSION])
        .arg(format!("{FOLDER}/src/module-info.java"))
        .args(sh.read_dir(format!("{FOLDER}/src/bloomwire"))?)
        .run()?;

    let native = sh.create_dir(content.join(format!("bloomwire/native/{OS}-{ARCH}")))?;
    sh.copy_file(library::build()?.shared, native)?;
    notices::write_all(&content.join("META-INF"), &project::host_target()?)?;
    let jar = out.join(format!("bloomwire-{VERSION}.jar"));
    cmd!(sh, "{jdk}/bin/jar --create --file {jar} -C {content} .")
        .quiet()
        .run()?;
    Ok(jar)
}

pub fn check() -> Result<()> {
    let (sh, jar) = (project::shell()?, jar()?);
    let scratch = sh.create_temp_dir()?;
    let classes = scratch.path();
    let mut properties = String::new();
    let vectors = serde_json::from_str(&sh.read_file("tests/vectors/filters.json")?)?;
    flatten("vectors", &vectors, &mut properties)?;
    sh.write_file(classes.join("vectors.properties"), properties)?;

    let tests = sh.read_dir(format!("{FOLDER}/tests"))?;
    javac(&sh, classes)?
        .arg("-cp")
        .arg(&jar)
        .args(tests)
        .run()?;
    java(&sh, &jar, classes)?.arg("Tests").run()?;
    run_manual(&jar)
}

/// The JDK reads no JSON, so each value becomes a property, and each list gives its length.
fn flatten(name: &str, value: &Value, out: &mut String) -> std::fmt::Result {
    match value {
        Value::Null => Ok(()),
        Value::String(text) => writeln!(out, "{name}={text}"),
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(field, value)| flatten(&format!("{name}.{field}"), value, out)),
        Value::Array(items) => {
            writeln!(out, "{name}={}", items.len())?;
            (items.iter().enumerate())
                .try_for_each(|(i, value)| flatten(&format!("{name}.{i}"), value, out))
        }
        _ => writeln!(out, "{name}={value}"),
    }
}

/// Runs the code of `docs/java.md` outside the repository, with the jar as a module.
fn run_manual(jar: &Path) -> Result<()> {
    let (sh, jdk) = (project::shell()?, tools::jdk()?);
    let manual = sh.read_file("docs/java.md")?;
    let (mut imports, mut body) = (String::new(), String::new());
    for block in manual.split("```java\n").skip(1) {
        let (code, _) = block.split_once("```").context("a code block never ends")?;
        for line in code.lines() {
            let is_import = line.starts_with("import ");
            writeln!(if is_import { &mut imports } else { &mut body }, "{line}")?;
        }
    }
    let outside = sh.create_temp_dir()?;
    sh.change_dir(outside.path());
    sh.copy_file(jar, "bloomwire.jar")?;
    let program = format!("{imports}void main() throws Exception {{\n{body}}}\n");
    sh.write_file("Manual.java", program)?;
    cmd!(sh, "{jdk}/bin/java -ea -p bloomwire.jar --add-modules bloomwire --enable-native-access=bloomwire Manual.java").run()?;
    Ok(())
}
