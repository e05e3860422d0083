use anyhow::ensure;

use crate::cli::{Exit, Options, output};
use crate::logbook::ExportSecret;

/// Print the Secret of a revision, so that `helm rollback` can reach it again
#[derive(clap::Args)]
#[command(after_help = "Example:
  helm-logbook export-secret payments-api -n pay-prod --revision 7 --reveal | kubectl create -f -
  helm rollback payments-api 7 -n pay-prod")]
pub struct Args {
    #[command(flatten)]
    question: ExportSecret,

    /// Required, since the Secret holds every sensitive value; needs the key, or with --server
    /// the verb `reveal`
    #[arg(long)]
    reveal: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        ensure!(
            self.reveal,
            "the Secret of a revision holds all its sensitive values: add --reveal to print it"
        );
        let export =
            options.ask(&ExportSecret { selector: options.selector()?, ..self.question }).await?;
        options.output.print_document(&export.object)?;
        let (release, number) = (&export.release, export.revision.revision);
        output::remark(&format!("This is revision {number} of {release} on {}.", release.cluster));
        if export.revision.installation != release.installation {
            output::remark(&format!(
                "Revision {number} is of an earlier installation of {release}. Its number may be taken, or may count as the \
                 latest. It is safer to give `values --reveal` to `helm upgrade -f`."
            ));
        } else if export.revision.in_cluster {
            output::remark(&format!(
                "As far as the logbook knows, Helm still has revision {number} of {release}."
            ));
        }
        Ok(Exit::Clean)
    }
}
