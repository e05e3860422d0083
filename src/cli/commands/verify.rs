use anyhow::Context;

use crate::cli::{Exit, Options};
use crate::seal::Key;
use crate::store::{Archive, Verification};
use crate::text::{count, printable};

/// Check that nothing on record was damaged, altered or removed without the key
#[derive(clap::Args)]
#[command(
    after_help = "It exits with 1 if something was. It cannot tell that a whole file was replaced by an older one.

Examples:
  helm-logbook verify --db logbook-2026-03-02.db --key-file logbook.key
  helm-logbook verify --db postgres://prod-eu@db.example.org/logbook --key-file prod-eu.key"
)]
pub struct Args {}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let found = match options.archive()? {
            Some(address) => {
                let file =
                    options.key_file.as_ref().context("name a cluster's key with --key-file")?;
                let key = Key::read(file)?.into();
                Archive::open(address).await?.verify(options.cluster.as_deref(), &key).await?
            }
            None => {
                let logbook = options.logbook().await?;
                let store = logbook.store()?;
                store.verify(&store.key().await?).await?
            }
        };
        options.output.print(&found, render)?;
        Ok(Exit::found_if(!found.problems.is_empty()))
    }
}

fn render(Verification { releases, revisions, problems, notes }: &Verification) -> String {
    let [revisions, releases] = [(revisions, "revision"), (releases, "release")]
        .map(|(number, noun)| count(*number as usize, noun));
    let verdict = match problems.len() {
        0 => format!("The record of {revisions} of {releases} is whole."),
        number => format!("The record is not whole: {}.", count(number, "problem")),
    };
    let lines = problems.iter().chain([&verdict]).chain(notes);
    lines.map(|line| format!("{}\n", printable(line))).collect()
}
