use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::audit::Severity;
use crate::cli::{Exit, Options, output};
use crate::logbook::{Finding, Findings, State};
use crate::publisher::Publisher;
use crate::recorder::{RecordError, Recorder};
use crate::text::{count, enumerate};

/// Record once, from the cluster or from a dump, and print the open findings
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kubectl get secrets -A -l owner=helm -o json | helm-logbook scan --file -"
)]
pub struct Args {
    /// What `kubectl get secrets -o json` or `-o yaml` printed; - is standard input
    #[arg(short, long, value_name = "DUMP")]
    file: Option<PathBuf>,

    /// Also publish to this PostgreSQL database, which is set up on first use
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE", value_name = "URL", hide_env_values = true)]
    archive: Option<String>,

    /// Exit with 1 if a finding of this severity or worse is open
    #[arg(
        long,
        env = "HELM_LOGBOOK_FAIL_ON",
        value_name = "SEVERITY",
        default_value = "critical",
        ignore_case = true
    )]
    fail_on: Severity,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let (accesses, namespaces) = (options.accesses()?, options.namespaces()?);
        let names: Vec<_> = accesses.iter().map(|access| access.cluster_name()).collect();
        let archive = self.archive.map(|url| options.archive_address(&url)).transpose()?;
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let (dump, clusters) = match (&self.file, &names[..]) {
            (Some(file), [_]) => (Some(open(file, &bar)?), Vec::new()),
            (Some(_), _) => {
                bail!("a dump is of one cluster: name it with --cluster, or with one --context")
            }
            (None, _) => (None, options.clusters().await?),
        };

        let recorder = options.recorder(options.location()?).await?;
        let recorded = match dump.zip(self.file.as_ref()) {
            Some((dump, file)) => {
                with_progress(bar, &recorder, recorder.read_dump(&names[0], &namespaces, dump))
                    .await
                    .with_context(|| format!("cannot scan the dump {}", file.display()))
            }
            None => with_progress(bar, &recorder, recorder.scan(&clusters, &namespaces)).await,
        };
        let published = match archive.filter(|_| recorded.is_ok()) {
            Some(address) => Publisher::new(address, &recorder).publish_all(&names).await,
            None => Ok(()),
        };
        // A dump may be of any cluster, whatever the kubeconfig's context is.
        let open = options
            .logbook_of(&recorder, if self.file.is_some() { &[] } else { &accesses })
            .ask(&Findings { state: Some(State::Open), ..Findings::default() })
            .await;
        recorder.writer().close().await;
        recorded?;
        published?;

        let was_scanned = |finding: &Finding| {
            names.contains(&finding.cluster)
                && (namespaces.is_empty() || namespaces.contains(&finding.namespace))
        };
        let open: Vec<_> = open?.into_iter().filter(was_scanned).collect();
        options.output.print_with_markdown(
            &open,
            |open| output::findings::render(open, false),
            |open| output::findings::as_markdown(open, "No open findings."),
        )?;

        let counters = &recorder.health().counters;
        let scope = if namespaces.is_empty() {
            "all namespaces".into()
        } else {
            format!("namespace {}", enumerate(&namespaces, 5))
        };
        let unreadable = Some(counters.records_unreadable.get())
            .filter(|&number| number > 0)
            .map(|number| format!(", {number} unreadable"));
        output::note(&format!(
            "Recorded {} in {scope} of cluster {}{}; {}.",
            count(counters.revisions_recorded.get() as usize, "new revision"),
            enumerate(&names, 5),
            unreadable.unwrap_or_default(),
            count(open.len(), "open finding"),
        ));
        Ok(Exit::found_if(open.iter().any(|finding| finding.severity >= self.fail_on)))
    }
}

fn open(file: &Path, bar: &ProgressBar) -> anyhow::Result<Box<dyn Read + Send>> {
    if file == Path::new("-") {
        return Ok(Box::new(std::io::stdin()));
    }
    let dump =
        File::open(file).with_context(|| format!("cannot open the dump {}", file.display()))?;
    bar.set_length(dump.metadata()?.len());
    Ok(Box::new(bar.wrap_read(dump)))
}

/// Draws only on a terminal. The API server does not say how long a filtered list is, so that gets
/// a count and no bar.
async fn with_progress(
    bar: ProgressBar,
    recorder: &Recorder,
    work: impl Future<Output = Result<(), RecordError>>,
) -> anyhow::Result<()> {
    let has_length = bar.length().is_some_and(|length| length > 0);
    bar.set_style(ProgressStyle::with_template(if has_length {
        "{bar:40} {msg} {elapsed}"
    } else {
        "{spinner} {msg} {elapsed}"
    })?);
    let redraw = async {
        loop {
            bar.set_message(count(
                recorder.health().counters.records_seen.get() as usize,
                "record",
            ));
            bar.tick();
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::select! {
        result = work => Ok(result?),
        never = redraw => never,
    }
}
