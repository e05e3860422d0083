use crate::cli::{Exit, Options, output};
use crate::daemon::{Daemon, Listeners};
use crate::logbook::Findings;

const RECORDING: &[u8] = include_bytes!("../../demo/recording.json");

/// Serve a recording of an incident, with no cluster
#[derive(clap::Args)]
#[command(after_help = "\
It uses a temporary database, unless --db names one.

Example:\n  helm-logbook demo")]
pub struct Args {
    #[command(flatten)]
    listeners: Listeners,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let admission = options.admission(&self.listeners, async { Ok(Vec::new()) }).await?;
        // Unless a database is named, the demo stays out of the user's own.
        let scratch = tempfile::Builder::new().prefix("helm-logbook-demo-").tempdir()?;
        let location = options.location_or(|| Ok(scratch.path().join("logbook.db")))?;
        let recorder = options.recorder(location).await?;
        let logbook = options.logbook_of(&recorder, &[]);
        let daemon = Daemon::start(&self.listeners, admission, &recorder, logbook.clone()).await?;
        recorder.read_dump("demo", &[], RECORDING).await?;

        let open = logbook.ask(&Findings::awaiting_a_look()).await?;
        options.output.print(&open, |open| output::findings::render(open, false) + "\n")?;
        let web = format!("http://{}", daemon.web_address);
        output::note(&format!("Web page  {web}"));
        output::note(&format!("Metrics   http://{}/metrics", daemon.metrics_address));
        output::note(&format!(
            "Try       helm-logbook diff payments-api -n pay-prod --server {web}"
        ));
        output::note("Press Ctrl-C to stop.");

        daemon.stop.cancelled().await;
        daemon.shut_down().await;
        recorder.writer().close().await;
        Ok(Exit::Clean)
    }
}
