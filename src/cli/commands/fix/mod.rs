mod goal;
mod release;
mod source;

use std::io::IsTerminal;

use anyhow::{Context, anyhow, bail, ensure};

use self::goal::{Goal, Target};
use self::release::Release;
use self::source::Source;
use crate::audit::{Kind, Severity};
use crate::cli::output::{self, BAD, DOUBTFUL, Format, GOOD, PLAIN};
use crate::cli::{Exit, Options};
use crate::fix::{Action, Comparison, FixPlan, Helm, HelmAction, Job, Upgrade};
use crate::large_numbers::take_integers;
use crate::logbook::{Finding, RevisionRef, State};
use crate::recovery::{Handover, Route, deleted_claims};
use crate::release::{Object, Record};
use crate::text::{enumerate, printable};
use crate::values::Value;

/// Undo a release's critical losses with your own Helm, and verify the live objects
#[derive(clap::Args)]
#[command(after_help = "\
It asks the logbook that --server, --db or --runs-in names, else the one in your data folder, \
else the Deployment helm-logbook in the namespace of that name. Without one, it goes by Helm's \
own history. It exits with 0 if the live objects match, with 1 if something still differs, and \
with 2 if it could not act or a step failed. It is safe to run it again.

Example:\n  helm-logbook fix payments-api -n pay-prod --dry-run")]
pub struct Args {
    /// The release, in the context's own namespace unless -n names another
    release: String,

    /// Do not ask before changing anything. Without this and without a terminal, nothing is changed
    #[arg(short, long)]
    yes: bool,

    /// Only show the plan
    #[arg(long)]
    dry_run: bool,

    /// Keep what the upgrade was for: upgrade with the recovered values instead of rolling back
    #[arg(long)]
    keep_upgrade: bool,

    /// The chart for --keep-upgrade, as `helm upgrade` takes it; it must be the version that runs
    #[arg(long, env = "CHART")]
    chart: Option<String>,

    /// The revision to go back to, by number or id, as the finding names it. It works without a
    /// logbook, and an id also proves that this is the finding's cluster
    #[arg(long, value_name = "N")]
    to: Option<RevisionRef>,

    /// Undo this values-lost finding, whatever its severity [default: the open critical ones]
    #[arg(long, value_name = "ID")]
    finding: Option<String>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        ensure!(options.output == Format::Table, "fix prints only for people: leave out -o");
        let release = Release::read(options, &self.release).await?;
        let goal = self.goal(options, &release).await?;
        let ended = self.pursue(options, &release, &goal).await;
        if ended.is_err() {
            let warnings =
                self.undone(&goal).filter_map(|loss| deleted_claims(&loss.detail.deleted_claims));
            warnings.for_each(|warning| say(BAD, &warning));
        }
        ended
    }

    /// The losses that this run is to undo.
    fn undone<'a>(&self, goal: &'a Goal) -> impl DoubleEndedIterator<Item = &'a Finding> {
        goal.losses.iter().filter(|loss| loss.is_undone_by(self.finding.as_deref()))
    }

    async fn pursue(
        &self,
        options: &Options,
        release: &Release,
        goal: &Goal<'_>,
    ) -> anyhow::Result<Exit> {
        let helm = Helm::find(&release.access, &release.namespace, &self.release, release.driver)?;
        let undone = || self.undone(goal);
        let remediated =
            undone().next_back().filter(|_| undone().all(|it| it.detail.is_remediated()));
        remediated.iter().flat_map(|loss| &loss.steps).for_each(|step| say(DOUBTFUL, step));
        let Some(target) = goal.target.as_ref().filter(|_| remediated.is_none()) else {
            return self.without_loss(options, release, goal, &helm).await;
        };
        release.ensure_helm_may_act(target.number)?;

        let pruned = match &target.pruned {
            Some(id) => Some(goal.lasting.as_ref().unwrap_or(&goal.judge).export(id).await?),
            None => None,
        };
        let exported = pruned.as_ref().map(record_in).transpose()?;
        let sound = exported.as_ref().or_else(|| release.record(target.number));
        let sound = sound.context("Helm has just pruned the target: run this again")?;
        let is_upgrade = self.keep_upgrade || target.route != Route::Rollback;
        let since =
            |record: &&Record| target.route != Route::Rollback || record.revision > target.number;
        let undone: Vec<_> = release.records.iter().filter(since).collect();

        let (job, action) = if is_upgrade {
            let (upgrade, rendered) = self.upgrade(release, goal, target, sound, &helm).await?;
            let job = Job::new(&release.cluster, &helm, &rendered, &undone, release.latest());
            (job, HelmAction::Upgrade(upgrade))
        } else {
            target.outcome.iter().for_each(|outcome| say(PLAIN, outcome));
            let job = Job::new(&release.cluster, &helm, sound, &undone, release.latest());
            (job, HelmAction::Rollback { revision: target.number, pruned })
        };
        self.carry_out(options, release, goal, job, action).await
    }

    /// With no loss open, verifies the live objects: a resolved finding does not prove that the
    /// repair reached them.
    async fn without_loss(
        &self,
        options: &Options,
        release: &Release,
        goal: &Goal<'_>,
        helm: &Helm,
    ) -> anyhow::Result<Exit> {
        let latest = release.latest();
        // A rollback whose `--wait` ran out has failed, and yet is what runs.
        let repair = |loss: &Finding| {
            let record = release.record(loss.resolved_revision?)?;
            // An earlier installation had the same numbers.
            (loss.resolved_at? >= record.last_deployed).then_some(record)
        };
        let repairs = goal.losses.iter().filter_map(repair).chain([release.running()]);
        let sound = repairs.max_by_key(|record| record.revision).unwrap_or(latest);
        let repaired = goal.losses.iter().filter(|loss| {
            repair(loss).is_some_and(|it| it.manifest == sound.manifest) && !loss.detail.kept
        });
        let first_loss = repaired.clone().map(|loss| loss.revision).min();
        let since = first_loss.unwrap_or(sound.revision);
        let undone: Vec<_> = release.records.iter().filter(|it| it.revision >= since).collect();
        let job = Job::new(&release.cluster, helm, sound, &undone, latest);

        say(PLAIN, &format!("{} has no critical loss to undo.", self.release));
        let is_warning =
            |it: &&Finding| (it.state, it.severity) == (State::Open, Severity::Warning);
        for Finding { id, revision, outstanding, .. } in goal.losses.iter().filter(is_warning) {
            let lost = enumerate(outstanding, 5);
            say(
                DOUBTFUL,
                &format!("Revision {revision} lost {lost}. To undo that, add --finding {id}."),
            );
        }
        release.ensure_runs_where_it_is_stored()?;
        let comparison = job.verify().await?;
        let is_unfinished_repair =
            first_loss.is_some() || self.to.is_some() || comparison.lacks_claim;
        if comparison.differences.is_empty() || !is_unfinished_repair {
            let claims = repaired.flat_map(|loss| &loss.detail.deleted_claims);
            let lost = claims.map(|name| {
                format!(
                    "Claim {name} was deleted: the new claim is empty unless its volume was saved."
                )
            });
            return Ok(report(&comparison, sound.revision, &lost.collect::<Vec<_>>()));
        }
        comparison.differences.iter().for_each(|difference| say(DOUBTFUL, difference));
        release.ensure_helm_may_act(sound.revision)?;
        let again = HelmAction::Rollback { revision: sound.revision, pruned: None };
        self.carry_out(options, release, goal, job, again).await
    }

    /// The upgrade with the recovered values, and what it would render.
    async fn upgrade(
        &self,
        release: &Release,
        goal: &Goal<'_>,
        target: &Target,
        sound: &Record,
        helm: &Helm,
    ) -> anyhow::Result<(Upgrade, Record)> {
        ensure!(
            self.keep_upgrade || target.route != Route::Source,
            "{} Put the values of revision {} back where the controller reads them",
            target.outcome.as_deref().unwrap_or_default(),
            target.number
        );
        ensure!(
            self.keep_upgrade,
            "no rollback reaches revision {}: add --keep-upgrade and --chart",
            target.number
        );
        let chart = self.chart.clone().filter(|chart| !chart.is_empty()).context(
            "Helm does not record where a chart came from: name it with --chart, or export CHART",
        )?;
        let open: Vec<_> = self.undone(goal).collect();
        ensure!(
            !open.is_empty(),
            "the logbook is behind Helm, whose own history does not show the loss: run \
             `helm-logbook scan`, or roll back without --keep-upgrade"
        );
        if let Some(Finding { revision, .. }) = open.iter().find(|it| it.kind == Kind::ChartEffect)
        {
            bail!(
                "the chart of revision {revision} deleted data, and no values are known to bring \
                 that back: leave out --keep-upgrade, or follow the chart's upgrade notes"
            );
        }
        // The recovered values are for the running chart, or for that of a later failed upgrade if
        // it moved keys.
        let moving = open.iter().filter(|loss| !loss.detail.not_read.is_empty());
        let moving = moving.filter_map(|loss| release.record(loss.revision));
        let base = moving.chain([release.running()]).max_by_key(|record| record.revision);
        let base = base.unwrap_or(release.running());
        let (name, version) = (&base.chart.metadata.name, base.chart.plain_version());
        let not_read = open.iter().flat_map(|loss| &loss.detail.not_read);
        let ignored = not_read.filter(|key| key.moved_to.is_none()).map(|key| &key.path);
        let ignored = enumerate(ignored, 5);
        ensure!(
            ignored.is_empty(),
            "chart {version} ignores {ignored}, so no upgrade brings that back. Leave out \
             --keep-upgrade, or adapt what `recover-values` prints"
        );

        let mut values = goal.judge.recovered_values(self.finding.as_deref()).await?;
        let integers = take_integers(&mut values, &[sound, base]);
        let values = output::document(Format::Yaml, &values)?;
        let upgrade = Upgrade {
            chart,
            version: version.into(),
            description: target.description(),
            values,
            integers,
        };
        let rendered = helm.dry_run(&upgrade)?;
        let given = (&rendered.chart.metadata.name, rendered.chart.plain_version());
        ensure!(
            given == (name, version),
            "{} is {} {}, and the recovered values are for {name} {version}",
            upgrade.chart,
            given.0,
            given.1
        );
        ensure!(
            !base.chart.has_values_files() || base.chart.values == rendered.chart.values,
            "Flux has merged valuesFiles into the chart that runs, and {} lacks their values: leave \
             out --keep-upgrade",
            upgrade.chart
        );
        Ok((upgrade, rendered))
    }

    async fn carry_out(
        &self,
        options: &Options,
        release: &Release,
        goal: &Goal<'_>,
        mut job: Job<'_>,
        action: HelmAction,
    ) -> anyhow::Result<Exit> {
        let is_upgrade = matches!(action, HelmAction::Upgrade(_));
        let controller = goal.losses.last().and_then(|loss| loss.detail.controller.as_ref());
        let handover = controller.map(|it| Handover::with(it, &release.namespace, &self.release));
        let switch = handover.as_ref().and_then(|handover| handover.switch.as_ref());
        let plan = job.plan(action, switch, release.is_server_side).await?;
        self.show(release, &plan, handover.as_ref());
        if !plan.obstacles.is_empty() {
            return Err(self.save_data_and_give_up(&job, &plan).await?);
        }
        if self.dry_run {
            output::note("This was a dry run, and nothing was changed.");
            return Ok(Exit::Clean);
        }
        if !self.yes {
            confirm()?;
            let now = Release::read(options, &self.release).await?;
            ensure!(
                now.latest().last_deployed == release.latest().last_deployed,
                "somebody has deployed since this plan was made: run this again"
            );
        }

        let mut suspended = None;
        let deployed = async {
            for (index, step) in plan.steps.iter().enumerate() {
                if is_upgrade && matches!(step.action, Action::RemoveLeftovers) {
                    job.expect(Release::read(options, &self.release).await?.latest());
                }
                job.run(step).await.with_context(|| format!("step {} failed", index + 1))?;
                suspended =
                    suspended.or(switch.filter(|_| matches!(step.action, Action::Suspend { .. })));
            }
            anyhow::Ok(())
        };
        let deployed = deployed.await;
        if let Some(Handover { source, resuming, .. }) = &handover {
            say(PLAIN, &format!("{source} {resuming}"));
        }
        if let Some(switch) = suspended {
            let command = switch.command_to_resume(release.access.context_name().as_deref());
            print(&format!("  {}\n", printable(&command)));
        }
        deployed?;

        let now = Release::read(options, &self.release).await?;
        let mut comparison = job.verify().await?;
        comparison.extras.extend(plan.afterwards);
        if is_upgrade {
            let judge = Source::temporary(options, &now.cluster, &now.namespace, &self.release);
            let was_open = |it: &Finding| self.undone(goal).any(|was| was.revision == it.revision);
            for finding in judge.await?.findings().await? {
                let is_new = finding.revision == now.latest().revision;
                if finding.is_paging() && (is_new || was_open(&finding)) {
                    let (number, lost) = (finding.revision, enumerate(&finding.outstanding, 5));
                    comparison
                        .differences
                        .push(format!("Revision {number}'s loss of {lost} stays."));
                }
            }
        }
        Ok(report(&comparison, now.latest().revision, &plan.lost))
    }

    /// Takes only the steps that save data, and returns the error that explains why the others were
    /// not taken.
    async fn save_data_and_give_up(
        &self,
        job: &Job<'_>,
        plan: &FixPlan,
    ) -> anyhow::Result<anyhow::Error> {
        let obstacles = plan.obstacles.join(" ");
        let urgent =
            plan.steps.iter().filter(|step| matches!(step.action, Action::RetainVolume(_)));
        let urgent: Vec<_> = urgent.collect();
        if urgent.is_empty() || self.dry_run {
            return Ok(anyhow!("nothing was changed: {obstacles}"));
        }
        say(
            BAD,
            &format!("{obstacles} So only the steps that set a volume to Retain can be taken."),
        );
        if !self.yes {
            confirm()?;
        }
        for step in urgent {
            job.run(step).await?;
        }
        Ok(anyhow!("the data is safe, and nothing else was changed: {obstacles}"))
    }

    fn show(&self, release: &Release, plan: &FixPlan, handover: Option<&Handover>) {
        plan.warnings.iter().chain(&plan.lost).for_each(|warning| say(BAD, warning));
        if let Some(Handover { switch: None, holding, .. }) = handover {
            say(DOUBTFUL, holding);
        }
        let place = release.access.context_name().unwrap_or(release.cluster.name.clone());
        say(PLAIN, &format!("The plan for {} in {} on {place}:", self.release, release.namespace));
        for (index, step) in plan.steps.iter().enumerate() {
            print(&output::paragraph(&format!("  {}. ", index + 1), &step.description));
        }
    }
}

fn record_in(object: &Value) -> anyhow::Result<Record> {
    let object: Object = serde_json::from_value(object.clone())?;
    Ok(object.record(object.driver().context("the logbook gave no record of Helm's")?)?)
}

fn confirm() -> anyhow::Result<()> {
    let stdin = std::io::stdin();
    ensure!(stdin.is_terminal(), "nothing was changed: add --yes, since there is nobody to ask");
    anstream::eprint!("Go ahead? [y/N] ");
    let mut answer = String::new();
    stdin.read_line(&mut answer)?;
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was changed");
    Ok(())
}

fn report(comparison: &Comparison, revision: u32, lost: &[String]) -> Exit {
    let Comparison { differences, extras, .. } = comparison;
    extras.iter().for_each(|extra| say(DOUBTFUL, extra));
    differences.iter().chain(lost).for_each(|fault| say(BAD, fault));
    match differences.is_empty() {
        true => say(GOOD, &format!("The live objects match revision {revision}.")),
        false => say(BAD, &format!("The live objects do not match revision {revision}.")),
    }
    Exit::found_if(!differences.is_empty())
}

/// A closed pipe must neither stop a fix halfway nor decide its exit status.
fn print(text: &str) {
    _ = output::print(text);
}

fn say(style: anstyle::Style, text: &str) {
    print(&format!("{style}{}{style:#}", output::paragraph("", text)));
}
