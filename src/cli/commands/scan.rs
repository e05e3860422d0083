use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{PROGRESS_INTERVAL, open_input};
use crate::audit::Severity;
use crate::blocking;
use crate::cli::{Exit, Options, output};
use crate::logbook::{Findings, Release, Releases, Unjudged};
use crate::publisher::Publisher;
use crate::recorder::{NameCheck, RecordError, Recorder};
use crate::store::Alarms;
use crate::text::{count, enumerate};

/// Record once, from the cluster or from a dump, and print the open findings
#[derive(clap::Args)]
#[command(after_help = "\
It exits with 2, after printing what it has, if a release could not be judged.

Example:\n  kubectl get secrets -A -l owner=helm -o json | helm-logbook scan --file -")]
pub struct Args {
    /// Read what `kubectl get secrets -o json` or `-o yaml` printed, instead of the cluster; - is
    /// standard input. One object may have 48 MiB
    #[arg(short, long, value_name = "DUMP")]
    file: Option<PathBuf>,

    /// Also publish to this PostgreSQL database, which is set up on first use, and end once all is
    /// published
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE", value_name = "URL")]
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
        let accesses = options.accesses()?;
        let names: Vec<_> = accesses.iter().map(|access| access.cluster_name()).collect();
        let archive = self.archive.map(|url| options.archive_address(&url)).transpose()?;
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let (dump, clusters) = match (&self.file, &names[..]) {
            (Some(file), [_]) => {
                let failure = || format!("cannot open the dump {}", file.display());
                (Some(open_input(file).with_context(failure)?), Vec::new())
            }
            (Some(_), _) => {
                bail!("a dump is of one cluster: name it with --cluster, or with one --context")
            }
            (None, _) => (None, options.clusters().await?),
        };
        let namespaces = options.namespaces_to_record(&clusters).await?;

        let recorder = options.recorder(options.location()?).await?;
        let recorded = match dump.zip(self.file.as_ref()) {
            Some((dump, file)) => {
                let read = async {
                    let check = NameCheck::of(&names[0], recorder.writer().store()).await?;
                    let progress = bar.clone();
                    let dump = blocking::run(move || checked(dump, &check, &progress)).await?;
                    let read = recorder.read_dump(&names[0], &namespaces, dump);
                    with_progress(bar, &recorder, read).await
                };
                read.await.with_context(|| format!("cannot scan the dump {}", file.display()))
            }
            None => with_progress(bar, &recorder, recorder.scan(&clusters, &namespaces)).await,
        };
        let published = match archive.filter(|_| recorded.is_ok()) {
            Some(address) => Publisher::new(address, &recorder).publish_all(&names).await,
            None => Ok(()),
        };
        // A dump may be of any cluster, whatever the kubeconfig's context is.
        let logbook =
            options.logbook_of(&recorder, if self.file.is_some() { &[] } else { &accesses });
        let hide_info = self.fail_on > Severity::Info;
        let open = logbook.ask(&Findings { hide_info, ..Findings::awaiting_a_look() }).await;
        let past = recorder.writer().store().reader().alarms().await;
        let releases = logbook.ask(&Releases::default()).await;
        let unjudged = logbook.ask(&Unjudged::default()).await;
        recorder.writer().close().await;
        recorded?;
        published?;

        let was_scanned = |cluster: &String, namespace: &String| {
            names.contains(cluster) && (namespaces.is_empty() || namespaces.contains(namespace))
        };
        let (mut open, mut past, mut releases, mut unjudged) = (open?, past?, releases?, unjudged?);
        past.retain(|it| was_scanned(&it.cluster, &it.namespace));
        releases.retain(|it| was_scanned(&it.cluster, &it.namespace));
        open.retain(|it| was_scanned(&it.cluster, &it.namespace));
        unjudged.retain(|it| was_scanned(&it.cluster, &it.namespace));
        options.output.print_with_markdown(
            &open,
            |open| output::findings::render(open, false),
            |open| output::findings::as_markdown(open, &unjudged, "No open findings."),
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
        output::note(&look_back(&releases, &past));
        output::findings::ensure_all_judged(&unjudged)?;
        Ok(Exit::found_if(open.iter().any(|finding| finding.severity >= self.fail_on)))
    }
}

/// How often a daemon would have paged or warned, which a team wants to know before it installs
/// one.
fn look_back(releases: &[Release], alarms: &[Alarms]) -> String {
    let upgrades = releases.iter().map(|it| it.revisions.saturating_sub(1) as usize).sum();
    let paged: i64 = alarms.iter().map(|it| it.paged).sum();
    let warned: i64 = alarms.iter().map(|it| it.warned).sum();
    let upgrades = count(upgrades, "past upgrade");
    format!("Of {upgrades}, {paged} would have paged and {warned} would have warned.")
}

/// The dump from its start, once `check` has been through it.
fn checked(
    mut dump: File,
    check: &NameCheck,
    bar: &ProgressBar,
) -> anyhow::Result<Box<dyn Read + Send>> {
    let metadata = dump.metadata()?;
    if check.is_needed() && metadata.is_file() {
        let start = dump.stream_position()?;
        check.dump(&dump)?;
        dump.seek(SeekFrom::Start(start))?;
    } else if check.is_needed() {
        // A pipe cannot be read twice, and its Secrets do not belong in a temporary file.
        let mut text = Vec::new();
        dump.read_to_end(&mut text)?;
        check.dump(text.as_slice())?;
        return Ok(Box::new(Cursor::new(text)));
    }
    bar.set_length(if metadata.is_file() { metadata.len() } else { 0 });
    Ok(Box::new(bar.wrap_read(dump)))
}

/// On a terminal it draws a bar for a file, and otherwise a spinner. Without a terminal it prints a
/// line now and then.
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
    let pause = if bar.is_hidden() { PROGRESS_INTERVAL } else { Duration::from_millis(100) };
    let redraw = async {
        loop {
            tokio::time::sleep(pause).await;
            let progress = recorder.health().counters.progress();
            if bar.is_hidden() {
                output::note(&format!("Scanning: {progress}."));
            }
            bar.set_message(progress);
            bar.tick();
        }
    };
    tokio::select! {
        result = work => Ok(result?),
        never = redraw => never,
    }
}
