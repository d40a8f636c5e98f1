//! `bloomwire manual`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{replace, terminal};

/// Write the man pages, and completions for bash, zsh and fish
#[derive(clap::Args)]
#[command(after_help = "Examples:
  bloomwire manual ~/.local/share")]
pub struct Manual {
    /// The data folder to write under, such as /usr/local/share
    folder: PathBuf,
}

impl Manual {
    pub fn run(self, command: clap::Command) -> Result<()> {
        let mut root = command.clone().disable_help_subcommand(true);
        root.build();
        for command in [&root].into_iter().chain(root.get_subcommands()) {
            let source = concat!("bloomwire ", env!("CARGO_PKG_VERSION"));
            // A man page would run the examples together, were they not set apart.
            let examples = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            let examples = examples
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty());
            let examples = examples.collect::<Vec<_>>().join("\n\n");
            let page = Man::new(command.clone().after_help(examples)).source(source);
            self.write(&format!("man/man1/{}", page.get_filename()), |out| {
                Ok(page.render(out)?)
            })?;
        }
        for (shell, file) in [
            (Shell::Bash, "bash-completion/completions/bloomwire"),
            (Shell::Zsh, "zsh/site-functions/_bloomwire"),
            (Shell::Fish, "fish/vendor_completions.d/bloomwire.fish"),
        ] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command.clone(), "bloomwire", &mut script);
            self.write(file, |out| Ok(out.write_all(&script)?))?;
        }
        Ok(())
    }

    fn write(&self, file: &str, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let path = self.folder.join(file);
        let folder = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        replace::replace(&path, write)?;
        terminal::print(terminal::escaped(path.display()))
    }
}
