//! The jar.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use super::{WARNINGS, manual_code, old_glibc};
use crate::{library, notices, project, tools};

const FOLDER: &str = "bindings/java";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The oldest Java that the jar serves.
const OLDEST: &str = "11";

/// Starts a `javac` command for the oldest Java, unless a later `--release` says otherwise.
pub fn javac<'a>(sh: &'a Shell, classes: &Path) -> Result<Cmd<'a>> {
    let jdk = tools::jdk()?;
    Ok(cmd!(
        sh,
        "{jdk}/bin/javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
    )
    .args(["--release", OLDEST, "-Xlint:all", "-Werror", "-d"])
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

/// Builds the jar, with this machine's library inside, and puts its POM beside it.
pub fn jar() -> Result<PathBuf> {
    let (sh, jdk, out) = (project::shell()?, tools::jdk()?, project::out_dir("java")?);
    let content = out.join("content");
    sh.remove_path(&content)?;
    javac(&sh, &content)?
        .args(["-Xdoclint:all,-missing", "--module-version", VERSION, "-h"])
        .arg(&out)
        .arg(format!("{FOLDER}/src/module-info.java"))
        .args(sh.read_dir(format!("{FOLDER}/src/bloomwire"))?)
        .run()?;
    let native = sh.create_dir(content.join(format!("bloomwire/native/{OS}-{ARCH}")))?;
    link(&out, &native)?;

    notices::write_all(&content.join("META-INF"), &project::host_target()?)?;
    let jar = format!("bloomwire-{VERSION}.jar");
    let pom = sh.read_file(format!("{FOLDER}/pom.xml"))?;
    for path in [
        content.join("META-INF/maven/bloomwire/bloomwire/pom.xml"),
        out.join(&jar).with_extension("pom"),
    ] {
        sh.write_file(path, pom.replace("@VERSION@", VERSION))?;
    }
    let jar = out.join(jar);
    cmd!(sh, "{jdk}/bin/jar -c -f {jar} -C {content} .")
        .quiet()
        .run()?;
    Ok(jar)
}

/// Links the JNI functions, whose header is in `headers`, with the whole library into `folder`.
fn link(headers: &Path, folder: &Path) -> Result<()> {
    let (sh, library) = (project::shell()?, library::build()?);
    let jni = tools::jdk()?.join("lib/jvm/include");
    let (system, linker) = match OS {
        "macos" => ("darwin", "-Wl,-dead_strip"),
        _ => (OS, "-Wl,--gc-sections,--exclude-libs,ALL,-z,defs,-s"),
    };
    let glibc = old_glibc()?;
    let (include, archive, libs) = (library.include, library.archive, library::SYSTEM_LIBS);
    cmd!(
        sh,
        "cc -shared -fPIC -O2 -fvisibility=hidden {WARNINGS...} -Wno-unused-parameter
         -I{include} -I{headers} -I{jni} -I{jni}/{system} {FOLDER}/native/jni.c
         {archive} {linker} {glibc...} {libs...} -o {folder}/{DLL_PREFIX}bloomwire{DLL_SUFFIX}"
    )
    .quiet()
    .run()?;
    Ok(())
}

pub fn check() -> Result<()> {
    let (sh, jar) = (project::shell()?, jar()?);
    let scratch = sh.create_temp_dir()?;
    let classes = scratch.path();
    let mut properties = String::new();
    let vectors = serde_json::from_str(&sh.read_file("tests/vectors/filters.json")?)?;
    flatten("vectors", &vectors, &mut properties)?;
    sh.write_file(classes.join("vectors.properties"), properties)?;

    let mut sources = sh.read_dir(format!("{FOLDER}/tests"))?;
    sources.retain(|path| path.is_file());
    javac(&sh, classes)?
        .arg("-cp")
        .arg(&jar)
        .arg(format!("{FOLDER}/Benchmark.java"))
        .args(sources)
        .run()?;
    let oldest = tools::conda("oldest-jdk", &[&format!("openjdk={OLDEST}")])?;
    let path = std::env::join_paths([&jar, classes])?;
    cmd!(sh, "{oldest}/bin/java -Xcheck:jni -cp {path} Tests").run()?;
    java(&sh, &jar, classes)?.arg("Tests").run()?;
    run_manual(&jar)
}

pub fn bench() -> Result<()> {
    let (sh, jar) = (project::shell()?, jar()?);
    let program = java(&sh, &jar, Path::new(FOLDER))?.quiet();
    Ok(program.arg(format!("{FOLDER}/Benchmark.java")).run()?)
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

/// Builds the code of `docs/languages/java.md` in a Maven project outside the repository, and runs it on the
/// machine's own Java. Then it does the same with the jar as a module, on the newest.
fn run_manual(jar: &Path) -> Result<()> {
    tools::apt(&[
        "openjdk-17-jdk-headless",
        "maven",
        "junit5", // Debian's compiler plugin imports its POM
        "libmaven-compiler-plugin-java",
        "libmaven-install-plugin-java",
    ])?;
    let (sh, jdk) = (project::shell()?, tools::jdk()?);
    let (imports, body) = manual_code("docs/languages/java.md", "java")?;
    let main = "public static void main(String[] arguments) throws Exception";
    let program = format!("{imports}public class Manual {{\n{main} {{\n{body}}}}}\n");

    let outside = sh.create_temp_dir()?;
    sh.copy_file(format!("{FOLDER}/tests/maven/pom.xml"), outside.path())?;
    sh.change_dir(outside.path());
    sh.set_var("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    let source = "src/main/java/Manual.java";
    sh.write_file(source, program)?;
    cmd!(sh, "cp -rs /usr/share/maven-repo repository").run()?;
    let goal = |plugin: &str, goal: &str| -> Result<String> {
        let versions = format!("repository/org/apache/maven/plugins/maven-{plugin}-plugin");
        // Debian's other versions have no jar, and only point to that one.
        let has_jar = |folder: &PathBuf| sh.read_dir(folder).is_ok_and(|files| files.len() > 1);
        let mut versions = sh.read_dir(versions)?.into_iter();
        let packaged = versions.find(has_jar).context("no such plugin")?;
        let version = packaged.file_name().unwrap_or_default().display();
        Ok(format!(
            "org.apache.maven.plugins:maven-{plugin}-plugin:{version}:{goal}"
        ))
    };
    let maven = || {
        cmd!(
            sh,
            "mvn -q -B --offline -Dmaven.repo.local=repository -Dbloomwire.version={VERSION}"
        )
    };
    maven()
        .arg(goal("install", "install-file")?)
        .arg(format!("-Dfile={}", jar.display()))
        .run()?;
    maven().arg(goal("compiler", "compile")?).run()?;
    let installed = format!("repository/bloomwire/bloomwire/{VERSION}/bloomwire-{VERSION}.jar");
    cmd!(sh, "java -ea -cp {installed}:target/classes Manual").run()?;
    cmd!(sh, "{jdk}/bin/java -ea -p {installed} --add-modules bloomwire --enable-native-access=bloomwire {source}").run()?;
    Ok(())
}
