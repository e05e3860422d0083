//! From a situation to one command, and the steps around it.

use super::controllers::Handover;
use super::{Address, Loss, PastRevision, Situation, Whereabouts};
use crate::audit::{Cause, breaking_steps};
use crate::text::{count, enumerate};
use crate::values::{Path, Value};

const MOST_NAMED: usize = 5;
const LONGEST_VALUE: usize = 60;

pub struct Plan {
    /// The revision whose values it brings back.
    pub target: PastRevision,
    /// One line for a shell or, where no command can do it, a sentence.
    pub advice: String,
    /// Sentences, and commands on their own.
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
    /// The loss that was asked about came on top of an accident, which must not come back with it.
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
        let mut open: Vec<_> = self.open().collect();
        open.sort_by_key(|loss| std::cmp::Reverse(loss.position));
        let (target, latest) = (&self.timeline[position], self.timeline.last()?);
        Some(Planner { situation: self, address, position, target, latest, open }.plan(edits))
    }
}

impl Planner<'_> {
    fn plan(&self, edits: &[Edit]) -> Plan {
        let controller = self.open.iter().find_map(|loss| loss.detail.controller.as_ref());
        let handover = controller.map(|controller| Handover::with(controller, self.address));
        let obstacle = self.obstacle();

        let (command, mut steps) = match &obstacle {
            None => (self.roll_back(), self.describe_rollback(edits)),
            Some(obstacle) => (self.recover(self.address), vec![self.describe(obstacle)]),
        };
        steps.extend(self.cautions());
        let advice = match (handover, &obstacle) {
            // Whoever lets a controller deploy has no chart at hand, and the controller's own
            // upgrade is as quick.
            (Some(Handover { source, .. }), Some(_)) => {
                steps.push(source.into());
                format!(
                    "Put the values of revision {} back where the controller reads them.",
                    self.target.number
                )
            }
            (Some(Handover { suspend, holding, source, resuming }), None) => {
                steps.extend([holding, vec![source.into()], resuming].concat());
                suspend.map_or_else(|| command.clone(), |suspend| format!("{suspend} && {command}"))
            }
            (None, _) => {
                steps.extend(self.recovery_steps(obstacle.is_none()));
                steps.extend(self.correction());
                command
            }
        };
        Plan { target: self.target.clone(), advice, steps }
    }

    fn roll_back(&self) -> String {
        let rollback = self.address.roll_back(self.target);
        match self.overtaken() {
            Some(running) => format!("{} && {rollback}", self.address.redeploy(running)),
            None => rollback,
        }
    }

    /// The revision that runs, if it is not the target and an attempt that did not get through came
    /// after it.
    fn overtaken(&self) -> Option<&PastRevision> {
        let running = self.situation.running().filter(|&running| running > self.position)?;
        Some(&self.situation.timeline[running])
            .filter(|running| running.in_cluster && running.id != self.latest.id)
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

        if let Some(namespace) = namespaces.find(|namespace| *namespace != self.address.namespace) {
            Some(Obstacle::RunsElsewhere(namespace.into()))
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
        let number = self.target.number;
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
                 `helm-logbook recover-values` prints the values.",
                self.address.namespace
            ),
            Obstacle::FollowsAnAccident => {
                "The revision before this loss had a critical one, so do not roll back.".into()
            }
        }
    }

    /// Where it leads, and what else it undoes.
    fn describe_rollback(&self, edits: &[Edit]) -> Vec<String> {
        let Self { situation, target, .. } = self;
        let pruned = if target.in_cluster {
            ""
        } else {
            " Helm has pruned it, so the command first gives it back."
        };
        let left =
            enumerate(situation.losses_during(self.position).map(|loss| &loss.id), MOST_NAMED);
        let mut steps = vec![match left.is_empty() {
            true => {
                format!(
                    "This goes back to revision {}, the latest with no open critical loss.{pruned}",
                    target.number
                )
            }
            false => {
                format!(
                    "This goes back to revision {}, which had the loss of finding {left}.{pruned}",
                    target.number
                )
            }
        }];

        let Some(running) = situation.running().filter(|&running| running > self.position) else {
            return steps;
        };
        let now = &situation.timeline[running];
        steps.extend(self.overtaken().map(|running| {
            let (failed, running) = (self.latest.number, running.number);
            format!("It goes by way of revision {running}: from {failed}, which did not get through, Helm would leave parts of it behind.")
        }));
        if now.chart_version != target.chart_version {
            let distance = match breaking_steps(&now.chart_version, &target.chart_version) as usize
            {
                0 => String::new(),
                steps => {
                    format!(
                        ", across {}. Data that was migrated and CRDs do not follow",
                        count(steps, "major version")
                    )
                }
            };
            steps.push(format!(
                "It also takes the chart from {} to {}{distance}.",
                now.chart_version, target.chart_version
            ));
        }
        if now.app_version != target.app_version {
            steps.push(format!(
                "The application's version goes from {} to {}.",
                now.app_version, target.app_version
            ));
        }
        if !edits.is_empty() {
            let edits = edits.iter().map(|edit| {
                format!("{} from {} to {}", edit.path, brief(&edit.now), brief(&edit.then))
            });
            steps.push(format!("It also takes {}.", enumerate(edits, MOST_NAMED)));
        }
        let (first, last) = (target.number + 1, now.number);
        if last.saturating_sub(target.number) as usize > self.open.len() {
            steps.push(format!("It undoes all of revisions {first} to {last}."));
        }
        steps
    }

    fn cautions(&self) -> Vec<String> {
        let Self { address, latest, .. } = self;
        let mut cautions = Vec::new();
        if latest.is_pending && latest.in_cluster {
            cautions.push(format!(
                "Revision {} is still pending. If Helm is at work on it, let that end.",
                latest.number
            ));
        }
        if address.context().is_none() && matches!(address.vantage.logbook, Whereabouts::Pod(_)) {
            cautions.push(format!(
                "The commands act on your current context, which must be cluster {}.",
                address.cluster
            ));
        }
        cautions
    }

    /// The revision whose chart the recovered values fit: the one that runs, or a later attempt
    /// whose chart no longer reads some of them.
    fn recovered_for(&self) -> &PastRevision {
        let moving = self.open.iter().filter(|loss| !loss.detail.not_read.is_empty());
        let position = moving.map(|loss| loss.position).chain(self.situation.running()).max();
        position.map_or(self.latest, |position| &self.situation.timeline[position])
    }

    /// Without a finding, `recover-values` undoes the open critical ones.
    fn recover(&self, address: &Address) -> String {
        let named = self.open.iter().find(|loss| !loss.is_critical).map(|loss| loss.id.as_str());
        address.recover(self.recovered_for(), named)
    }

    fn recovery_steps(&self, is_alternative: bool) -> Vec<String> {
        let (target, version) = (self.target, &self.recovered_for().chart_version);
        // So a finding reads the same from any copy of the database.
        let vantage = self.address.vantage.without_files();
        let address = &Address { vantage: &vantage, ..*self.address };
        let is_local = matches!(vantage.logbook, Whereabouts::Local { .. });
        let database = if is_local { " and HELM_LOGBOOK_DB to any --db that you use" } else { "" };
        let opening = if is_alternative {
            "To keep what the upgrade was for, upgrade"
        } else {
            "The command upgrades"
        };
        // Without a daemon to ask, `check` knows only what Helm still has.
        let sees_the_target = target.in_cluster || address.is_reached_through_daemon();
        let sees_the_loss = sees_the_target && self.open.iter().all(|loss| loss.is_critical);
        let mut steps = vec![
            format!(
                "{opening} with the recovered values. Set CHART to the chart{database}, and first see what that would do:"
            ),
            address.check(&self.recover(address), if sees_the_loss { " --repairs" } else { "" }),
        ];
        if is_alternative {
            steps.extend(["Then apply it:".into(), self.recover(address)]);
        }

        let not_read = self.open.iter().flat_map(|loss| &loss.detail.not_read);
        let (moved, ignored): (Vec<_>, Vec<_>) = not_read.partition(|key| key.moved_to.is_some());
        if !moved.is_empty() {
            let moves = moved
                .iter()
                .filter_map(|key| Some(format!("{} to {}", key.path, key.moved_to.as_ref()?)));
            steps
                .push(format!("For chart {version}, that moves {}.", enumerate(moves, MOST_NAMED)));
        }
        if !ignored.is_empty() {
            steps.push(format!(
                "Chart {version} ignores {}, so the finding then stays open. Its upgrade notes may name new keys; if nothing is \
                 missed, acknowledge the finding.",
                enumerate(ignored.iter().map(|key| &key.path), MOST_NAMED),
            ));
        }
        steps
    }

    /// Either fix lasts only until the next deployment from the same source.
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
            Cause::Indentation => "correct the indentation in the values file",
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
