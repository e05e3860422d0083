use crate::audit::Acknowledger;
use crate::cli::{Exit, Options, output};
use crate::logbook::Acknowledge;

/// Acknowledge a finding, so that it no longer pages
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm-logbook ack 7f3a9c21d04e --reason 'scaled down on purpose, CHG-1042'"
)]
pub struct Args {
    /// The finding's id
    id: String,

    /// Why this is fine
    #[arg(long, value_name = "TEXT", required_unless_present = "undo", conflicts_with = "undo")]
    reason: Option<String>,

    /// Take the acknowledgement back
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let finding = options.ask(&Acknowledge { id: self.id, reason: self.reason }).await?;
        options
            .output
            .print(&finding, |finding| format!("Finding {} is {}.\n", finding.id, finding.state))?;
        if let Some(declared) = finding
            .acknowledgement
            .filter(|acknowledgement| acknowledgement.by != Acknowledger::Person)
        {
            output::note(&format!(
                "Its {} still acknowledges it: {}",
                declared.by, declared.reason
            ));
        }
        Ok(Exit::Clean)
    }
}
