use std::fs::File;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use crate::audit::{self, Auditor, INTENT_LABEL, Kind, Mark, Memory, Observed, Preview, Revision, Severity};
use crate::cli::output::{self, STRONG};
use crate::cli::{Exit, Options};
use crate::cluster::{Access, Cluster, ClusterError, Listing};
use crate::logbook::{Finding, State};
use crate::release::{Driver, Labels, Object, Record, Scope, Status, read_dry_run};
use crate::seal::{Key, Secrets};
use crate::store::revision_id;
use crate::text::{count, enumerate, printable};

const EXAMPLE: &str = "helm upgrade app ./chart -f prod.yaml --dry-run=server -o json | helm-logbook check";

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

    /// Exit with 1 if it would open a finding of this severity or worse
    #[arg(long, env = "HELM_LOGBOOK_FAIL_ON", value_name = "SEVERITY", default_value = "critical", ignore_case = true)]
    fail_on: Severity,
}

/// The revisions of one release that the cluster has, in their order.
struct History {
    namespace: String,
    revisions: Vec<Packed>,
}

/// It is unpacked again when its turn comes: a release may keep thousands of revisions.
struct Packed {
    mark: Mark,
    driver: Driver,
    object: Object,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let Ok([access]) = <[Access; 1]>::try_from(options.accesses()?) else {
            bail!("this command takes one context")
        };
        let (cluster, policy, candidate) = (access.cluster_name(), options.policy()?, read(&self.file)?);
        let History { namespace, revisions } = match candidate.status {
            // Only an uninstall with --keep-history leaves an installation before this one, and then the numbers go on.
            Status::PendingInstall if candidate.revision == 1 => {
                History { namespace: candidate.namespace.clone(), revisions: Vec::new() }
            }
            _ => History::before(&candidate, &access.connect().await?, options.namespaces()?).await?,
        };

        let policy = policy.for_release(&cluster, &namespace, &candidate.name);
        let observed = |record, labels| Observed::once(revision_id(&cluster, &namespace, &record), record, labels);
        let mut preview = Preview::new(Auditor::resume(&policy, Memory::default(), None), None, Secrets::default());
        // Helm copies the labels of the latest revision to the next.
        let mut labels = Labels::new();
        for Packed { driver, object, .. } in revisions {
            labels = object.metadata.labels.clone().unwrap_or_default();
            preview.follow(observed(object.record(driver)?, labels.clone()));
        }
        labels.extend(self.intended.map(|intent| (INTENT_LABEL.into(), intent)));
        let verdict = preview.conclude(observed(candidate, labels), &Key::ephemeral()?);

        let row = |finding| row(finding, &verdict.revision, &cluster, &namespace);
        let findings: Vec<_> = verdict.findings.into_iter().map(row).collect();
        options.output.print(&findings, |findings| findings.iter().map(render).collect::<Vec<_>>().join("\n"))?;

        let open = || findings.iter().filter(|finding| finding.state == State::Open);
        let pages = open().any(|finding| finding.severity == Severity::Critical);
        let Record { name, revision, .. } = &verdict.revision.record;
        output::note(&format!(
            "Revision {revision} of {name} in namespace {namespace} of cluster {cluster} would open {}, and {}.",
            count(open().count(), "finding"),
            if pages { "page" } else { "not page" },
        ));
        let fails = |finding: &&Finding| finding.severity >= self.fail_on;
        if open().filter(fails).any(|finding| finding.kind == Kind::ValuesLost) {
            output::note(&format!(
                "If the loss is meant, check with --intended and upgrade with --labels {INTENT_LABEL}=TICKET."
            ));
        }
        Ok(Exit::found_if(open().any(|finding| fails(&finding))))
    }
}

fn read(file: &Path) -> anyhow::Result<Record> {
    if file == Path::new("-") {
        ensure!(!std::io::stdin().is_terminal(), "name a file, or pipe Helm's dry run in: {EXAMPLE}");
        return read_dry_run(std::io::stdin()).context("cannot check standard input");
    }
    let input = File::open(file).with_context(|| format!("cannot open the dry run {}", file.display()))?;
    read_dry_run(input).with_context(|| format!("cannot check {}", file.display()))
}

impl History {
    /// Looks in the candidate's own namespace, and then in `others`: Flux may store a release elsewhere.
    async fn before(candidate: &Record, cluster: &Cluster, mut others: Vec<String>) -> anyhow::Result<Self> {
        let Record { name, revision, first_deployed, .. } = candidate;
        others.retain(|other| *other != candidate.namespace);
        let (namespaces, mut forbidden) = ([vec![candidate.namespace.clone()], others].concat(), None);
        for namespace in &namespaces {
            let mut revisions = Vec::new();
            for scope in Scope::each(&cluster.name, std::slice::from_ref(namespace)) {
                let keep = |object| {
                    revisions.extend(Packed::new(scope.driver, object));
                    std::future::ready(())
                };
                match cluster.list(&scope, Listing::Release(name), keep).await {
                    // Whoever may deploy with one driver need not be allowed the other.
                    Err(ClusterError::Forbidden(why)) => forbidden = forbidden.or(Some((scope, why))),
                    listed => _ = listed.with_context(|| format!("cannot list {scope}"))?,
                }
            }
            let is_install = candidate.status == Status::PendingInstall;
            revisions.retain(|packed| is_install || packed.mark.first_deployed == *first_deployed);
            audit::sort(&mut revisions, |packed| packed.mark);
            let Some(latest) = revisions.iter().map(|packed| packed.mark.number).max() else { continue };
            ensure!(
                revision.checked_sub(1) == Some(latest),
                "the dry run is of revision {revision}, but {name} in namespace {namespace} is now at {latest}: run it again"
            );
            return Ok(Self { namespace: namespace.clone(), revisions });
        }
        if let Some((scope, why)) = forbidden {
            bail!("cannot list {scope}: {why}. Run this with the credentials that Helm has");
        }
        bail!(
            "the installation of {name} that the dry run upgrades is not in namespace {} of cluster {}: \
             name the cluster that Helm used with --context or --kubeconfig",
            enumerate(&namespaces, 5),
            cluster.name,
        )
    }
}

impl Packed {
    /// Helm too goes on without a record that it cannot read.
    fn new(driver: Driver, object: Object) -> Option<Self> {
        match object.record(driver) {
            Ok(record) => Some(Self { mark: Mark::of(&record), driver, object }),
            Err(why) => {
                tracing::warn!("cannot read {} {}: {why}", driver.kind(), printable(&object.metadata.name));
                None
            }
        }
    }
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
        rollback_driver: None,
    }
}

/// In full, since there is no id to ask for the rest by.
fn render(finding: &Finding) -> String {
    let Finding { kind, severity, namespace, release, revision, acknowledgement, detail, .. } = finding;
    let style = output::findings::style(*severity);
    let mut text = format!(
        "{style}{severity}{style:#} {kind}  {STRONG}{namespace}/{release}{STRONG:#} revision {revision}, a dry run\n"
    );
    text.extend(acknowledgement.iter().map(|declared| output::paragraph("  Acknowledged: ", &declared.reason)));
    text + &output::findings::detail(detail, *severity, true)
}
