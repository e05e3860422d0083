//! From a situation to one command, and the few sentences around it.

use super::claims::deleted_claims;
use super::{Address, Handover, Loss, PastRevision, Situation};
use crate::audit::{Cause, Controller, ControllerKind, Kind, breaking_steps};
use crate::release::plain_version;
use crate::text::{count, enumerate, fitting};
use crate::values::{Path, Value};
use crate::words::words;

const MOST_NAMED: usize = 5;
/// In bytes, for the edits that a rollback undoes.
const ROOM_FOR_EDITS: usize = 180;
const LONGEST_VALUE: usize = 60;
/// Helm does not record where a chart came from.
const NAME_THE_CHART: &str =
    " The command upgrades with the recovered values, so first export CHART, the chart to use.";

words! {
    /// How a release gets its values back.
    pub enum Route {
        /// Helm rolls back to the target.
        Rollback = "rollback",
        /// No rollback reaches the target, so Helm upgrades with the recovered values.
        Upgrade = "upgrade",
        /// Helm's own commands would misplace the resources or not last, so whatever wrote the release must.
        Source = "source",
    }
}

pub struct Plan {
    /// The revision whose values it brings back.
    pub target: PastRevision,
    pub route: Route,
    /// One line for a shell or, where no command can do it, a sentence.
    pub advice: String,
    /// Where it leads, and what else it undoes.
    pub outcome: String,
    /// What is at risk, the outcome, and what to do besides.
    pub steps: Vec<String>,
}

/// A value that differs between the target and what runs, and is no part of a loss. Both sides are
/// masked.
pub struct Edit {
    pub path: Path,
    pub then: Value,
    pub now: Value,
}

/// Why Helm cannot be taken to the target by a rollback.
enum Obstacle {
    OtherInstallation,
    NumberTaken,
    /// Helm's command would put resources into the namespace of the record.
    RunsElsewhere(String),
    /// An operator undoes a rollback at once.
    Operator,
    /// werf applies resources in its own way, and not as Helm would.
    Werf,
    /// The revision before this loss had a critical one, which a rollback would bring back.
    FollowsAnAccident,
}

struct Planner<'a> {
    situation: &'a Situation,
    address: &'a Address<'a>,
    position: usize,
    target: &'a PastRevision,
    latest: &'a PastRevision,
    /// The latest first.
    open: Vec<&'a Loss>,
}

impl Situation {
    /// `None` if no loss is open, or no revision from before one is on record.
    pub fn plan(&self, address: &Address, edits: &[Edit]) -> Option<Plan> {
        let position = self.target()?;
        let (remediated, mut open): (Vec<_>, Vec<_>) =
            self.open().partition(|loss| loss.detail.is_remediated());
        open.sort_by_key(|loss| std::cmp::Reverse(loss.position));
        let (target, latest) = (&self.timeline[position], self.timeline.last()?);
        if open.is_empty() {
            return Some(after_remediation(&remediated, target, address));
        }
        Some(Planner { situation: self, address, position, target, latest, open }.plan(edits))
    }
}

/// The controller has rolled back to `running`, so only its source is left to correct.
fn after_remediation(losses: &[&Loss], running: &PastRevision, address: &Address) -> Plan {
    let outcome = format!(
        "Revision {} is the controller's own rollback, so nothing is left to undo in the cluster. \
         The finding ends when a sound revision is deployed.",
        running.number
    );
    let controller = losses.iter().find_map(|loss| loss.detail.controller.as_ref());
    let handover = controller.map(|it| Handover::with(it, address.namespace, address.release));
    let claims: Vec<_> = losses.iter().flat_map(|it| it.detail.deleted_claims.clone()).collect();
    let steps =
        [deleted_claims(&claims), Some(outcome.clone()), handover.map(|it| it.redeploying())];
    Plan {
        target: running.clone(),
        route: Route::Source,
        advice: format!("Correct the upgrade in {}.", place_of_values(controller)),
        outcome,
        steps: steps.into_iter().flatten().collect(),
    }
}

impl Planner<'_> {
    fn plan(&self, edits: &[Edit]) -> Plan {
        let Self { address, target, .. } = *self;
        let controller = self.open.iter().find_map(|loss| loss.detail.controller.as_ref());
        let handover = controller.map(|it| Handover::with(it, address.namespace, address.release));
        let (route, outcome) = match self.obstacle() {
            None => (Route::Rollback, self.describe_rollback(edits)),
            Some(obstacle @ (Obstacle::RunsElsewhere(_) | Obstacle::Operator | Obstacle::Werf)) => {
                (Route::Source, self.describe(&obstacle))
            }
            Some(obstacle) if address.is_refused_the_key() => {
                (Route::Upgrade, self.describe(&obstacle))
            }
            Some(obstacle) => (Route::Upgrade, self.describe(&obstacle) + NAME_THE_CHART),
        };
        // Without a finding, `fix` undoes the open critical ones.
        let named = self.open.iter().find(|loss| !loss.is_critical);
        let named = named.map(|loss| format!(" --finding {}", loss.id)).unwrap_or_default();
        let needs_sealed_values = route == Route::Upgrade || !target.in_cluster;
        let advice = match route {
            Route::Rollback if self.is_plain_rollback_enough() => address.roll_back(target),
            Route::Rollback | Route::Upgrade
                if needs_sealed_values && address.is_refused_the_key() =>
            {
                format!(
                    "Going back to revision {} takes the verb `reveal` in namespace {}, which you lack: \
                 somebody who has it gets the command here.",
                    target.number, address.namespace
                )
            }
            Route::Rollback => address.fix(target, &named, !target.in_cluster || !named.is_empty()),
            Route::Upgrade => address.fix(target, &format!("{named} --keep-upgrade"), true),
            Route::Source => format!(
                "Put the values of revision {} back in {}.",
                target.number,
                place_of_values(controller)
            ),
        };

        let claims: Vec<_> =
            self.open.iter().flat_map(|it| it.detail.deleted_claims.clone()).collect();
        let besides = match (handover, route) {
            (Some(Handover { source, .. }), Route::Source) => Some(source.into()),
            (Some(Handover { holding, source, .. }), _) => Some(format!("{holding} {source}")),
            (None, _) if self.open.iter().any(|loss| loss.kind == Kind::ChartEffect) => {
                Some("Before the pipeline runs again, read the new chart's upgrade notes.".into())
            }
            (None, _) => {
                let alternative =
                    (route == Route::Rollback && !address.is_refused_the_key()).then(|| {
                        format!(
                            "To keep what the upgrade was for, run `{} fix` with `--keep-upgrade \
                         --chart CHART{named}{}` instead.",
                            address.program(),
                            address.way_to_the_key()
                        )
                    });
                [alternative, self.correction(), self.earlier_controller()]
                    .into_iter()
                    .flatten()
                    .reduce(|a, b| format!("{a} {b}"))
            }
        };
        let steps = [deleted_claims(&claims), Some(outcome.clone()), besides];
        let steps = steps.into_iter().flatten().collect();
        Plan { target: target.clone(), route, advice, outcome, steps }
    }

    /// Whether `helm rollback` is right whatever has been done to the live objects. Each revision
    /// since the target must be a loss that says so, and must have got through.
    fn is_plain_rollback_enough(&self) -> bool {
        let is_plain = |position: usize| {
            let loss = self.open.iter().find(|loss| loss.position == position);
            self.situation.timeline[position].was_deployed
                && loss.is_some_and(|it| {
                    it.detail.is_plain_rollback_enough && it.detail.controller.is_none()
                })
        };
        self.target.in_cluster && (self.position + 1..self.situation.timeline.len()).all(is_plain)
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let Self { situation, target, latest, .. } = self;
        let later = &situation.timeline[self.position + 1..];
        let mut namespaces =
            self.open.iter().filter_map(|loss| loss.detail.resource_namespace.as_deref());
        let first_loss = self.open.last().map_or(0, |loss| loss.position);
        let skips_deployments = situation.timeline[self.position + 1..first_loss]
            .iter()
            .any(|entry| entry.was_deployed);

        let controller = self.open.iter().find_map(|loss| loss.detail.controller.as_ref());
        let is_by = |kind| controller.is_some_and(|controller| controller.kind == kind);

        if let Some(namespace) = namespaces.find(|namespace| *namespace != self.address.namespace) {
            Some(Obstacle::RunsElsewhere(namespace.into()))
        } else if is_by(ControllerKind::Operator) {
            Some(Obstacle::Operator)
        } else if is_by(ControllerKind::Werf) {
            Some(Obstacle::Werf)
        } else if skips_deployments && self.open.iter().all(|loss| !loss.is_critical) {
            Some(Obstacle::FollowsAnAccident)
        } else if target.in_cluster {
            None
        } else if target.installation != latest.installation {
            Some(Obstacle::OtherInstallation)
        } else {
            // Helm takes the highest number for what runs.
            let is_taken =
                later.iter().any(|entry| entry.in_cluster && entry.number == target.number);
            (is_taken || target.number >= latest.number).then_some(Obstacle::NumberTaken)
        }
    }

    fn describe(&self, obstacle: &Obstacle) -> String {
        let (number, recovering) = (self.target.number, self.address.recovering_values());
        match obstacle {
            Obstacle::OtherInstallation => {
                format!(
                    "Revision {number} is of an earlier installation, which no rollback reaches."
                )
            }
            Obstacle::NumberTaken => {
                format!(
                    "Helm has used the number {number} again, so no rollback reaches that revision."
                )
            }
            Obstacle::RunsElsewhere(namespace) => format!(
                "The release runs in {namespace} and is stored in {}, where `helm rollback` would put its resources. \
                 {recovering}",
                self.address.namespace
            ),
            Obstacle::Operator => {
                format!("The operator would undo a rollback at once. {recovering}")
            }
            Obstacle::Werf => format!(
                "werf or nelm applies this release, so deploy with that and not with Helm. {recovering}"
            ),
            Obstacle::FollowsAnAccident => {
                "The revision before this loss had a critical one, so do not roll back.".into()
            }
        }
    }

    fn describe_rollback(&self, edits: &[Edit]) -> String {
        let Self { situation, target, .. } = self;
        let left =
            enumerate(situation.losses_during(self.position).map(|loss| &loss.id), MOST_NAMED);
        let mut text = format!("This goes back to revision {}, ", target.number);
        text += &match left.is_empty() {
            true => "the latest with no open critical loss".into(),
            false => format!("which had the loss of finding {left}"),
        };
        let Some(running) = situation.running().filter(|&running| running > self.position) else {
            return text + ".";
        };
        let now = &situation.timeline[running];
        if now.number.saturating_sub(target.number) as usize > self.open.len() {
            text += &format!(", and undoes all of {} to {}", target.number + 1, now.number);
        }

        let mut changes = Vec::new();
        let [from, to] = [now, target].map(|it| plain_version(&it.chart_version));
        if from != to {
            let distance = match breaking_steps(&now.chart_version, &target.chart_version) as usize
            {
                0 => String::new(),
                steps => format!(
                    " ({}: migrated data and CRDs do not follow)",
                    count(steps, "major version")
                ),
            };
            changes.push(format!("the chart from {from} to {to}{distance}"));
        }
        if now.app_version != target.app_version {
            let [from, to] = [now, target]
                .map(|it| if it.app_version.is_empty() { "nothing" } else { &it.app_version });
            changes.push(format!("the application's version from {from} to {to}"));
        }
        let undone = |edit: &Edit| {
            format!("{} from {} to {}", edit.path, brief(&edit.now), brief(&edit.then))
        };
        let edits: Vec<_> = edits.iter().map(undone).collect();
        let most = changes.len() + fitting(&edits, ROOM_FOR_EDITS);
        changes.extend(edits);
        match changes.is_empty() {
            true => text + ".",
            false => format!("{text}. It also takes {}.", enumerate(changes, most)),
        }
    }

    /// An upgrade by hand does not take a release away from its controller.
    fn earlier_controller(&self) -> Option<String> {
        let (number, kind) = (self.situation.timeline.iter().rev())
            .take_while(|it| it.installation == self.latest.installation)
            .find_map(|it| Some((it.number, it.controller?)))?;
        Some(format!(
            "A controller ({kind}) wrote revision {number}. If it still manages the release, put \
             whatever is to stay in {}.",
            kind.place_of_values()
        ))
    }

    /// What to correct in the pipeline, since a fix lasts only until its next deployment.
    fn correction(&self) -> Option<String> {
        let correction = match self.open.first()?.detail.cause? {
            Cause::HandSet
            | Cause::ReuseLeftOut
            | Cause::ListReplaced
            | Cause::Rollback
            | Cause::Edit => return None,
            Cause::FileLeftOut | Cause::FileOrder | Cause::OtherEnvironment | Cause::Reinstall => {
                "see which values files it passes, and in what order"
            }
            Cause::OlderCheckout => "see which branch and commit it deploys",
            Cause::EmptyVariable => "set the variable that was empty",
            Cause::Placeholder => "mend the step that fills in, decrypts or looks up the values",
            Cause::Indentation => "correct the indentation or the spelling in the values file",
            Cause::ChartUpgrade => "adapt the values file to the new chart",
        };
        Some(format!("Before the pipeline runs again, {correction}."))
    }
}

fn place_of_values(controller: Option<&Controller>) -> &'static str {
    controller.map_or("the release's source", |it| it.kind.place_of_values())
}

fn brief(value: &Value) -> String {
    let text = if value.is_null() { "nothing".into() } else { value.to_string() };
    if text.len() <= LONGEST_VALUE {
        text
    } else {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST_VALUE)])
    }
}
