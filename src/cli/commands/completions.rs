use clap_complete::Shell;

use crate::cli::{Exit, Options, help, output};

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(helm-logbook completions bash)")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub async fn run(self, _: &Options) -> anyhow::Result<Exit> {
        // Writing straight to a closed pipe would panic.
        let (mut commands, mut script) = (help::visible(), Vec::new());
        clap_complete::generate(self.shell, &mut commands, env!("CARGO_PKG_NAME"), &mut script);
        output::print(&String::from_utf8(script)?)?;
        Ok(Exit::Clean)
    }
}
