mod history;

use std::fs::File;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use self::history::{History, Packed};
use crate::audit::{
    self, Auditor, INTENT_LABEL, Kind, Memory, Observed, Preview, Revision, Severity,
};
use crate::cli::output::{self, STRONG};
use crate::cli::{Exit, Options};
use crate::cluster::Access;
use crate::logbook::{Finding, State};
use crate::recovery::{Address, Situation};
use crate::release::{Driver, Labels, Record, Status, read_dry_run};
use crate::seal::{Key, Secrets};
use crate::store::revision_id;
use crate::text::count;

const EXAMPLE: &str =
    "helm upgrade app ./chart -f prod.yaml --dry-run=server -o json | helm-logbook check";

/// Judge an upgrade before it is applied, from Helm's dry run; needs no daemon or database
#[derive(clap::Args)]
#[command(after_help = format!("Example:\n  {EXAMPLE}"))]
pub struct Args {
    /// What `helm upgrade --dry-run=server -o json` printed; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// The upgrade will have `--labels logbook-intended=VALUE`, which a dry run does not show
    // No label can have the default, so it is always new to the release.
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
        let Ok([access]) = <[Access; 1]>::try_from(options.accesses()?) else {
            bail!("this command takes one context")
        };
        let (cluster, policy, candidate) =
            (access.cluster_name(), options.policy()?, read(&self.file)?);
        let History { namespace, revisions } = match candidate.status {
            Status::PendingInstall => History::before_install(&candidate, &access).await,
            _ => {
                History::before(&candidate, &access.connect().await?, options.namespaces()?).await?
            }
        };

        let policy = policy.for_release(&cluster, &namespace, &candidate.name);
        let observed = |record, labels| {
            Observed::once(revision_id(&cluster, &namespace, &record), record, labels)
        };
        let mut preview =
            Preview::new(Auditor::resume(&policy, Memory::default(), None), Secrets::default());
        // Helm copies the labels of the latest revision to the next.
        let mut labels = Labels::new();
        let mut situation = Situation::default();
        for Packed { driver, object, .. } in revisions {
            labels = object.metadata.labels.clone().unwrap_or_default();
            situation
                .follow(&preview.follow(observed(object.record(driver)?, labels.clone())), driver);
        }
        labels.extend(self.intended.map(|intent| (INTENT_LABEL.into(), intent)));
        let verdict = preview.conclude(observed(candidate, labels), &Key::ephemeral()?);

        let vantage = options.vantage(&[access]);
        let release = &verdict.revision.record.name;
        let address = Address {
            cluster: &cluster,
            namespace: &namespace,
            release,
            is_among_several_clusters: false,
            vantage: &vantage,
        };
        let earlier = EarlierLosses::in_view_of(&situation, &verdict.resolved, &address);
        ensure!(
            !self.repairs
                || !earlier.notes.is_empty()
                || situation.timeline.first().is_none_or(|first| first.number == 1),
            "Helm has pruned revisions of {release}, and those that are left show no loss to repair: leave out --repairs, and \
             ask `helm-logbook findings` after the upgrade"
        );
        let driver = situation.timeline.last().map_or(Driver::Secret, |latest| latest.driver);
        situation.follow(&verdict, driver);
        let plan = situation.plan(&address, &[]);

        let mut findings: Vec<_> = verdict
            .findings
            .into_iter()
            .map(|finding| row(finding, &verdict.revision, &cluster, &namespace))
            .collect();
        if let Some((finding, plan)) =
            findings.iter_mut().find(|finding| finding.is_paging()).zip(plan)
        {
            finding.steps = vec![
                format!(
                    "If it is applied as it is, this leads back to revision {}:",
                    plan.target.number
                ),
                plan.advice,
            ];
            (finding.target, finding.target_id) = (Some(plan.target.number), Some(plan.target.id));
        }
        options.output.print(&findings, |findings| {
            findings.iter().map(render).collect::<Vec<_>>().join("\n")
        })?;

        let open = || findings.iter().filter(|finding| finding.state == State::Open);
        let pages = open().any(|finding| finding.severity == Severity::Critical);
        let Record { name, revision, .. } = &verdict.revision.record;
        output::note(&format!(
            "Revision {revision} of {name} in namespace {namespace} of cluster {cluster} would open {}, and {}.",
            count(open().count(), "finding"),
            if pages { "page" } else { "not page" },
        ));
        earlier.notes.iter().for_each(|note| output::note(note));
        let fails = |finding: &&Finding| finding.severity >= self.fail_on;
        if open().filter(fails).any(|finding| finding.kind == Kind::ValuesLost) {
            output::note(&format!(
                "If the loss is meant, check with --intended and upgrade with --labels {INTENT_LABEL}=TICKET."
            ));
        }
        Ok(Exit::found_if(
            open().any(|finding| fails(&finding)) || (self.repairs && earlier.any_stays),
        ))
    }
}

/// What an upgrade would do about the critical losses that are open before it.
struct EarlierLosses {
    notes: Vec<String>,
    any_stays: bool,
}

impl EarlierLosses {
    fn in_view_of(situation: &Situation, resolved: &[String], address: &Address) -> Self {
        let (mut notes, mut any_stays) = (Vec::new(), false);
        for loss in situation.open() {
            let (revision, stays) =
                (situation.timeline[loss.position].number, !resolved.contains(&loss.id));
            notes.push(format!(
                "It would {} the loss of revision {revision}.",
                if stays { "not repair" } else { "repair" }
            ));
            any_stays |= stays;
        }
        if let Some(plan) = situation.plan(address, &[]).filter(|_| any_stays) {
            notes.push(format!("To go back to revision {}: {}", plan.target.number, plan.advice));
        }
        Self { notes, any_stays }
    }
}

fn read(file: &Path) -> anyhow::Result<Record> {
    if file == Path::new("-") {
        ensure!(
            !std::io::stdin().is_terminal(),
            "name a file, or pipe Helm's dry run in: {EXAMPLE}"
        );
        return read_dry_run(std::io::stdin()).context("cannot check standard input");
    }
    let input =
        File::open(file).with_context(|| format!("cannot open the dry run {}", file.display()))?;
    read_dry_run(input).with_context(|| format!("cannot check {}", file.display()))
}

/// The finding as `findings` would show it.
fn row(finding: audit::Finding, of: &Revision, cluster: &str, namespace: &str) -> Finding {
    let audit::Finding { id, kind, severity, baseline, acknowledgement, detail } = finding;
    let (baseline, baseline_id) = baseline.unzip();
    Finding {
        id,
        cluster: cluster.into(),
        namespace: namespace.into(),
        release: of.record.name.clone(),
        installation: of.entry.installation,
        revision: of.record.revision,
        revision_id: of.entry.id.clone(),
        baseline,
        baseline_id,
        kind,
        severity,
        first_severity: severity,
        state: if acknowledgement.is_some() { State::Acknowledged } else { State::Open },
        deployed_at: of.record.last_deployed,
        detected_at: Timestamp::now(),
        resolved_at: None,
        resolved_revision: None,
        acknowledgement,
        actor: None,
        outstanding: detail.counted().map(|key| key.path.clone()).collect(),
        detail,
        steps: Vec::new(),
        target: None,
        target_id: None,
        also_open: Vec::new(),
    }
}

/// In full, since there is no id to ask for the rest by.
fn render(finding: &Finding) -> String {
    let Finding { kind, severity, namespace, release, revision, acknowledgement, .. } = finding;
    let style = output::findings::style(*severity);
    let mut text = format!(
        "{style}{severity}{style:#} {kind}  {STRONG}{namespace}/{release}{STRONG:#} revision {revision}, a dry run\n"
    );
    text.extend(
        acknowledgement
            .iter()
            .map(|declared| output::paragraph("  Acknowledged: ", &declared.reason)),
    );
    text + &output::findings::body(finding, true)
}
