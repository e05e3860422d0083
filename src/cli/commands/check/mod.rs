pub mod history;

use std::fs::File;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use self::history::{HelmHistory, Histories, Packed};
use crate::audit::{INTENT_LABEL, Severity};
use crate::cli::output::{self, STRONG};
use crate::cli::{Exit, Options};
use crate::cluster::Access;
use crate::logbook::{Check, Finding, Forecast, Forecaster, PriorHistory, State};
use crate::markdown;
use crate::policy::Policy;
use crate::release::{DryRuns, Record, pack};

const EXAMPLE: &str =
    "helm upgrade app ./chart -f prod.yaml --dry-run=server -o json | helm-logbook check";

/// Judge upgrades before they are applied, from Helm's dry runs
#[derive(clap::Args)]
#[command(after_help = format!("\
It needs no daemon or database: without --server, it reads Helm's history from the cluster.

Example:\n  {EXAMPLE}"))]
pub struct Args {
    /// What one or more `helm upgrade --dry-run=server -o json` printed; - is standard input
    #[arg(default_value = "-", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The upgrade will have `--labels logbook-intended=VALUE`, which a dry run does not show
    // The default is not a valid label value, so the release cannot have had it before.
    #[arg(long, value_name = "VALUE", num_args = 0..=1, require_equals = true, default_missing_value = "(a new value)")]
    intended: Option<String>,

    /// Also exit with 1 if it would leave an earlier critical loss open
    #[arg(long)]
    repairs: bool,

    /// Exit with 1 if it would open a finding of this severity or worse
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
        let forecasts = self.forecast(options).await?;
        let findings: Vec<_> = forecasts.iter().flat_map(|forecast| &forecast.findings).collect();
        let failing: Vec<_> = findings
            .iter()
            .filter(|finding| finding.state == State::Open && finding.severity >= self.fail_on)
            .collect();

        let mut notes: Vec<_> =
            forecasts.iter().flat_map(|forecast| forecast.notes.clone()).collect();
        if failing.iter().any(|finding| finding.kind.is_loss()) {
            notes.push(format!(
                "If the loss is meant, check with --intended and upgrade with --labels {INTENT_LABEL}=TICKET."
            ));
        }
        options.output.print_with_markdown(
            &findings,
            |findings| findings.iter().copied().map(render).collect::<Vec<_>>().join("\n"),
            |findings| markdown::comment(&notes, findings),
        )?;
        notes.iter().for_each(|note| output::note(note));

        let leaves_loss = forecasts.iter().any(|forecast| forecast.leaves_earlier_loss);
        Ok(Exit::found_if(!failing.is_empty() || (self.repairs && leaves_loss)))
    }

    /// Sorted by release, since helmfile prints its dry runs in the order that they finish.
    async fn forecast(&self, options: &Options) -> anyhow::Result<Vec<Forecast>> {
        let access = options.access()?;
        let policy = options.policy()?;
        let forecaster = Forecaster {
            is_blind: false,
            is_among_several_clusters: false,
            cluster: &access.cluster_name(),
            setup: &options.setup(std::slice::from_ref(&access)),
            changed: None,
            intended: self.intended.as_deref(),
            must_repair: self.repairs,
        };
        let daemon = options.daemon().await?;
        let histories = Histories::new(access.clone(), options.namespaces()?);
        let mut forecasts = Vec::new();
        for file in &self.files {
            let (source, mut dry_runs) = open(file)?;
            while let Some(read) = dry_runs.next_with_json() {
                let (candidate, json) = read.with_context(|| format!("cannot check {source}"))?;
                let Some(daemon) = &daemon else {
                    let history = histories.before(&candidate).await?;
                    forecasts.push(from_cluster(&forecaster, &policy, candidate, history)?);
                    continue;
                };
                let question = Check {
                    changed: histories.changed_paths(&candidate).await,
                    cluster: access
                        .name
                        .clone()
                        .or_else(Access::helm_server)
                        .or(access.context.clone()),
                    context: access.context_name(),
                    namespace: candidate.namespace,
                    release: candidate.name,
                    stored_in: options.namespaces()?,
                    dry_run: pack(json.as_bytes())?,
                    intended: self.intended.clone(),
                    repairs: self.repairs,
                };
                forecasts.push(daemon.ask(&question).await?);
            }
        }
        forecasts.sort_by(|a, b| (&a.namespace, &a.release).cmp(&(&b.namespace, &b.release)));
        Ok(forecasts)
    }
}

fn from_cluster(
    forecaster: &Forecaster,
    policy: &Policy,
    candidate: Record,
    HelmHistory { namespace, revisions }: HelmHistory,
) -> anyhow::Result<Forecast> {
    let policy =
        policy.for_release(forecaster.cluster, candidate.runs_in(&namespace), &candidate.name);
    let mut past = PriorHistory::empty(namespace, &policy);
    for Packed { driver, object, first_deployed, .. } in revisions {
        let record = Record { first_deployed, ..object.record(driver)? };
        past.follow(forecaster.cluster, record, object, driver);
    }
    Ok(forecaster.forecast(candidate, past)?)
}

/// The file's name for messages, and its dry runs.
fn open(file: &Path) -> anyhow::Result<(String, DryRuns)> {
    if file == Path::new("-") {
        ensure!(
            !std::io::stdin().is_terminal(),
            "name a file, or pipe Helm's dry run in: {EXAMPLE}"
        );
        return Ok(("standard input".into(), DryRuns::new(std::io::stdin())));
    }
    let name = file.display().to_string();
    let input = File::open(file).with_context(|| format!("cannot open the dry run {name}"))?;
    Ok((name, DryRuns::new(input)))
}

/// Always in full, since a dry run's finding has no id to look it up by.
fn render(finding: &Finding) -> String {
    let Finding { kind, severity, namespace, release, revision, acknowledgement, .. } = finding;
    let style = output::findings::style(*severity);
    let mut text = format!(
        "{style}{severity}{style:#} {kind}  {STRONG}{namespace}/{release}{STRONG:#} revision {revision}, a dry run{}\n",
        finding.harm_note()
    );
    text.extend(
        acknowledgement
            .iter()
            .map(|declared| output::paragraph("  Acknowledged: ", &declared.reason)),
    );
    text + &output::findings::body(finding, None)
}
