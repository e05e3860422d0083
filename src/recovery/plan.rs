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

struct Planner<'a> {
    situation: &'a Situation,
    address: &'a Address<'a>,
    position: usize,
    target: &'a PastRevision,
    latest: &'a PastRevision,
    /// The latest first.
    open: Vec<&'a Loss>,
    controller: Option<&'a Controller>,
}

impl Situation {
    /// `None` if no loss is open, or no revision from before one is on record.
    pub fn plan(&self, address: &Address, edits: &[Edit]) -> Option<Plan> {
        let position = self.target()?;
        let (remediated, mut open): (Vec<_>, Vec<_>) =
            self.open().partition(|loss| loss.detail.is_remediated());
        open.sort_by_key(|loss| std::cmp::Reverse(loss.position));
        let is_remediated = open.is_empty();
        let open = if is_remediated { remediated } else { open };
        let controller = open.iter().find_map(|loss| loss.detail.controller.as_ref());
        let (target, latest) = (&self.timeline[position], self.timeline.last()?);
        let planner =
            Planner { situation: self, address, position, target, latest, open, controller };
        Some(if is_remediated { planner.after_remediation() } else { planner.plan(edits) })
    }
}

impl Planner<'_> {
    /// The controller has rolled back to the target, so only its source is left to correct.
    fn after_remediation(&self) -> Plan {
        let outcome = format!(
            "Revision {} is the controller's own rollback, so nothing is left to undo in the \
             cluster. The finding ends when a sound revision is deployed.",
            self.target.number
        );
        let advice = format!("Correct the upgrade in {}.", self.place_of_values());
        self.finish(Route::Source, advice, outcome, self.handover().map(|it| it.redeploying()))
    }

    fn finish(
        &self,
        route: Route,
        advice: String,
        outcome: String,
        besides: Option<String>,
    ) -> Plan {
        let claims: Vec<_> =
            self.open.iter().flat_map(|it| it.detail.deleted_claims.clone()).collect();
        let steps = [deleted_claims(&claims), Some(outcome.clone()), besides];
        let steps = steps.into_iter().flatten().collect();
        Plan { target: self.target.clone(), route, advice, outcome, steps }
    }

    fn handover(&self) -> Option<Handover> {
        Some(Handover::with(self.controller?, self.address.namespace, self.address.release))
    }

    fn place_of_values(&self) -> &'static str {
        self.controller.map_or("the release's source", |it| it.kind.place_of_values())
    }

    fn plan(&self, edits: &[Edit]) -> Plan {
        let Self { address, target, .. } = *self;
        let (route, outcome) = if let Some(why) = self.why_helm_cannot_act() {
            (Route::Source, format!("{why} {}", address.recovering_values()))
        } else if let Some(mut why) = self.why_no_rollback() {
            // Helm does not record where a chart came from.
            if !address.is_refused_the_key() {
                why += " The command upgrades with the recovered values, so first export CHART, the \
                        chart to use.";
            }
            (Route::Upgrade, why)
        } else {
            (Route::Rollback, self.describe_rollback(edits))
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
                self.place_of_values()
            ),
        };
        let besides = match (self.handover(), route) {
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
        self.finish(route, advice, outcome, besides)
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

    fn why_helm_cannot_act(&self) -> Option<String> {
        let stored_in = self.address.namespace;
        let mut namespaces =
            self.open.iter().filter_map(|it| it.detail.resource_namespace.as_ref());
        if let Some(runs_in) = namespaces.find(|namespace| *namespace != stored_in) {
            return Some(format!(
                "The release runs in {runs_in} and is stored in {stored_in}, where `helm rollback` \
                 would put its resources."
            ));
        }
        match self.controller?.kind {
            ControllerKind::Operator => Some("The operator would undo a rollback at once.".into()),
            ControllerKind::Werf => Some(
                "werf or nelm applies this release, so deploy with that and not with Helm.".into(),
            ),
            _ => None,
        }
    }

    fn why_no_rollback(&self) -> Option<String> {
        let Self { situation, target, latest, .. } = self;
        let (later, number) = (&situation.timeline[self.position + 1..], target.number);
        let first_loss = self.open.last().map_or(0, |loss| loss.position);
        let skipped = &situation.timeline[self.position + 1..first_loss];
        if skipped.iter().any(|it| it.was_deployed) && self.open.iter().all(|it| !it.is_critical) {
            Some("The revision before this loss had a critical one, so do not roll back.".into())
        } else if target.in_cluster {
            None
        } else if target.installation != latest.installation {
            Some(format!(
                "Revision {number} is of an earlier installation, which no rollback reaches."
            ))
        } else {
            // Helm takes the highest number for what runs.
            let is_taken = later.iter().any(|entry| entry.in_cluster && entry.number == number);
            (is_taken || number >= latest.number).then(|| {
                format!(
                    "Helm has used the number {number} again, so no rollback reaches that revision."
                )
            })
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

fn brief(value: &Value) -> String {
    let text = if value.is_null() { "nothing".into() } else { value.to_string() };
    if text.len() <= LONGEST_VALUE {
        text
    } else {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST_VALUE)])
    }
}
