//! Python, Spark and Java, and the test that crosses every language.

mod interop;
pub mod java;
pub mod python;

use anyhow::Result;

const WARNINGS: &[&str] = &["-Wall", "-Wextra", "-Werror"];

#[derive(clap::Subcommand)]
pub enum Task {
    /// Builds the Python wheel and source archive, and prints the wheel's path.
    Wheel,
    /// Lints and tests the Python package, and installs it from its wheel and from git.
    Python,
    /// Times the Python package beside rbloom.
    PythonBench,
    /// Tests `bloomwire.spark` on a local cluster.
    Spark,
    /// Builds the jar, and prints its path.
    Jar,
    /// Tests the jar, and runs the manual's code against it.
    Java,
    /// Has every language write each kind of filter, and every language read them all.
    Interop,
}

impl Task {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Wheel => python::wheel().map(|path| println!("{}", path.display())),
            Self::Python => python::check(),
            Self::PythonBench => python::bench(),
            Self::Spark => python::spark(),
            Self::Jar => java::jar().map(|path| println!("{}", path.display())),
            Self::Java => java::check(),
            Self::Interop => interop::check(),
        }
    }
}
