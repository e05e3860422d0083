//! Seeded histories of one release: what a team does to it, and what the team means by each step.

use std::fmt;

use fastrand::Rng;
use serde_json::{Value, json};

use super::charts::Chart;
use super::source::{Source, adapted, merged, staging};

/// The flags of `ack` that say "this was meant", and those that only silence.
const MEANT: &str = "";
const SILENCE: &str = "--for 4h";

/// It ends with a loss that nothing has repaired.
pub struct History {
    pub steps: Vec<Step>,
    pub reactions: Vec<Reaction>,
    /// Whether on-call then pastes the finding's advice, or runs `fix`.
    pub pastes_advice: bool,
}

/// What on-call tries first.
#[derive(Clone, Copy, Debug)]
pub enum Reaction {
    Scale,
    SetResources,
    /// A plain `helm rollback` after those.
    ConflictingRollback,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// The pipeline deploys an edit, which also repairs any accident.
    Edit,
    ChartUpgrade,
    /// The team takes values out of Git on purpose.
    Removal,
    /// An edit with `--reuse-values`, which leaves an accident in place.
    HandEdit,
    Failure,
    /// To the revision with this number.
    Rollback(usize),
    /// To the last good revision. It is applied, and then `--wait` runs out.
    TimedOutRollback,
    Accident(Accident),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accident {
    HandSet,
    ForgottenFile,
    SwappedFiles,
    OtherEnvironment,
    StaleCheckout,
    EmptyVariable,
    Indentation,
    MovedKeys,
}

const ACCIDENTS: [Accident; 8] = {
    use Accident::*;
    [
        HandSet,
        ForgottenFile,
        SwappedFiles,
        OtherEnvironment,
        StaleCheckout,
        EmptyVariable,
        Indentation,
        MovedKeys,
    ]
};

/// One Helm command, which writes one revision.
#[derive(Clone)]
pub struct Step {
    pub action: Action,
    /// Helm's arguments, without the values files.
    pub command: String,
    pub files: Vec<Value>,
    pub chart: Chart,
    /// What the team wants to run after this step.
    pub meant: Source,
    /// Whether the revision holds just that.
    pub is_sound: bool,
    /// The flags with which the team then acknowledges whatever pages.
    pub acknowledgement: Option<&'static str>,
}

impl Step {
    /// Whether Helm ends with an error, and marks the revision as failed.
    pub fn fails(&self) -> bool {
        matches!(self.action, Action::Failure | Action::TimedOutRollback)
    }

    fn is_deliberate(&self) -> bool {
        matches!(self.action, Action::Edit | Action::Removal)
    }
}

struct Team {
    rng: Rng,
    history_max: usize,
    source: Source,
    steps: Vec<Step>,
}

/// Some sound steps, some of any kind, an accident, and what may happen before anyone fixes it.
pub fn generate(seed: u64) -> History {
    let mut rng = Rng::with_seed(seed);
    let history_max = if rng.bool() { 3 } else { 10 };
    let mut team = Team { rng, history_max, source: Source::first(), steps: Vec::new() };
    if team.rng.usize(0..3) == 0 {
        team.source.production["persistence"] = json!({"enabled": true});
    }
    team.deploy(Action::Edit);
    team.edit();
    for _ in 0..team.rng.usize(0..=2) {
        match team.rng.usize(0..7) {
            0 => team.upgrade_chart(),
            1 => team.fail(),
            2 => team.roll_back(),
            3 => team.remove_values(),
            4 | 5 => team.have_accident_and_time_out(),
            _ => team.have_any_accident(),
        }
    }
    team.have(ACCIDENTS[seed as usize % ACCIDENTS.len()]);
    for _ in 0..team.rng.usize(0..=2) {
        match team.rng.usize(0..8) {
            0 | 1 => team.edit_by_hand(),
            2 | 3 => team.fail(),
            4 => team.have_any_accident(),
            5 => team.roll_back(),
            6 => team.steps.last_mut().unwrap().acknowledgement = Some(SILENCE),
            _ => {
                team.edit();
                team.roll_back();
            }
        }
        if running(&team.steps).is_sound {
            team.have_any_accident();
        }
    }
    let reactions = match team.rng.usize(0..6) {
        0 => vec![Reaction::Scale],
        1 => vec![Reaction::SetResources],
        2 => vec![Reaction::Scale, Reaction::SetResources, Reaction::ConflictingRollback],
        _ => Vec::new(),
    };
    History { steps: team.steps, reactions, pastes_advice: team.rng.bool() }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, step) in (1..).zip(&self.steps) {
            let Step { action, command, acknowledgement, .. } = step;
            let ack = acknowledgement.map(|flags| format!("; ack {flags}")).unwrap_or_default();
            writeln!(f, "  {number} {action:?}: {command}{ack}")?;
        }
        let has_claim = self.steps[0].meant.has_claim();
        write!(f, "  then {:?}; kept claim: {has_claim}", self.reactions)
    }
}

/// The last step that was applied in full.
pub fn running(steps: &[Step]) -> &Step {
    steps.iter().rfind(|step| step.action != Action::Failure).unwrap()
}

impl Team {
    fn upgrade(&mut self, action: Action, chart: Chart, files: Vec<Value>, flags: &str) {
        let is_sound = match action {
            Action::Edit | Action::ChartUpgrade | Action::Removal => true,
            Action::HandEdit => running(&self.steps).is_sound,
            _ => false,
        };
        let most = self.history_max;
        let command = format!("upgrade --install app {chart} --history-max {most} {flags}");
        // Only Git shows that the team wants these values gone.
        let gives_up_values = action == Action::Removal || (is_sound && chart == Chart::Dropped);
        self.steps.push(Step {
            action,
            command,
            files,
            chart,
            meant: self.source.clone(),
            is_sound,
            acknowledgement: gives_up_values.then_some(MEANT),
        });
    }

    fn deploy(&mut self, action: Action) {
        let tag = self.new_tag();
        self.upgrade(action, self.source.chart, files(&self.source), &tag);
    }

    fn new_tag(&mut self) -> String {
        self.source.tag = format!("1.4.{}", self.steps.len());
        format!("--set image.tag={}", self.source.tag)
    }

    /// Commits a value that no revision has had, and gives it as for `--set`.
    fn commit(&mut self, chart: Chart) -> String {
        let number = 10 + self.steps.len();
        let (path, value) = match self.rng.usize(0..5) {
            0 => ("replicaCount".into(), json!(number)),
            1 => ("config.gatewayTimeout".into(), json!(format!("{number}s"))),
            2 => ("config.gatewayUrl".into(), json!(format!("https://pay{number}.example.org"))),
            3 => ("resources.limits.memory".into(), json!(format!("{number}Gi"))),
            _ => (format!("podAnnotations.note{number}"), json!("added")),
        };
        let edit = path.rsplit('.').fold(value.clone(), |inner, key| json!({key: inner}));
        self.source.production = merged(&self.source.production, &edit);
        format!(
            "{}={}",
            path.replace("config", chart.section()),
            value.to_string().trim_matches('"')
        )
    }

    fn edit(&mut self) {
        for _ in 0..self.rng.usize(1..=3) {
            self.commit(self.source.chart);
        }
        self.deploy(Action::Edit);
    }

    fn edit_by_hand(&mut self) {
        let chart = running(&self.steps).chart;
        let edit =
            if self.rng.bool() { self.new_tag() } else { format!("--set {}", self.commit(chart)) };
        self.upgrade(Action::HandEdit, chart, Vec::new(), &format!("--reuse-values {edit}"));
    }

    fn remove_values(&mut self) {
        let production = self.source.production.as_object_mut().unwrap();
        production.retain(|key, _| key != "env" && key != "license");
        self.deploy(Action::Removal);
    }

    fn upgrade_chart(&mut self) {
        self.source.chart = self.source.chart.next().unwrap_or(self.source.chart);
        self.deploy(Action::ChartUpgrade);
    }

    /// The API server refuses the Deployment, and takes the other resources.
    fn fail(&mut self) {
        // Helm would reuse the values of the accident, which it still counts as deployed.
        if running(&self.steps).action == Action::TimedOutRollback {
            return;
        }
        let chart = running(&self.steps).chart;
        let (chart, files, flags) = match self.rng.usize(0..3) {
            0 => (
                self.source.chart,
                files(&self.source),
                format!("--set image.tag={}", self.source.tag),
            ),
            1 => (chart, Vec::new(), "--reuse-values".into()),
            _ => (chart, Vec::new(), String::new()),
        };
        self.upgrade(Action::Failure, chart, files, &format!("{flags} --set replicaCount=-1"));
    }

    /// To one of the two revisions before the last, which Helm still has. If that was sound, the
    /// team reverts Git too.
    fn roll_back(&mut self) {
        let last = self.steps.len();
        // Helm 3 cannot roll back to a claim that the latest revision left behind.
        if self.source.has_claim() && !self.steps[last - 1].is_sound {
            return;
        }
        let recent = last.saturating_sub(2).max(1)..last;
        let deployed: Vec<_> = recent.filter(|number| !self.steps[number - 1].fails()).collect();
        let Some(number) = self.rng.choice(deployed) else { return };
        self.roll_back_to(number, Action::Rollback(number), "");
    }

    fn roll_back_to(&mut self, number: usize, action: Action, flags: &str) {
        let Step { chart, is_sound, ref meant, .. } = self.steps[number - 1];
        // Only Git shows that the team no longer wants what the good revisions since have added.
        let reverts_git = is_sound && self.steps[number..].iter().any(|step| step.is_sound);
        if is_sound {
            self.source = meant.clone();
        }
        let command = format!("rollback app {number} --history-max {} {flags}", self.history_max);
        let meant = self.source.clone();
        self.steps.push(Step {
            action,
            command,
            files: Vec::new(),
            chart,
            meant,
            is_sound,
            acknowledgement: reverts_git.then_some(MEANT),
        });
    }

    fn have_accident_and_time_out(&mut self) {
        let good = self.steps.len();
        let last = &self.steps[good - 1];
        let can_roll_back = last.is_sound && !last.fails() && !self.source.has_claim();
        self.have_any_accident();
        if can_roll_back && self.steps.len() == good + 1 {
            self.roll_back_to(good, Action::TimedOutRollback, "--wait --timeout 1s");
        }
    }

    fn have_any_accident(&mut self) {
        let accident = self.rng.choice(ACCIDENTS).unwrap();
        self.have(accident);
    }

    fn have(&mut self, accident: Accident) {
        let action = Action::Accident(accident);
        // On top of another accident, one that only replaces values cannot be told from an edit.
        if accident == Accident::SwappedFiles && !running(&self.steps).is_sound {
            self.edit();
        }
        if accident == Accident::StaleCheckout {
            let old = self.steps[0].meant.clone();
            // To take back one or two edits may be a revert.
            while self.steps[1..].iter().rev().take_while(|step| step.is_deliberate()).count() < 3 {
                self.edit();
            }
            return self.upgrade(
                action,
                old.chart,
                files(&old),
                &format!("--set image.tag={}", old.tag),
            );
        }
        let mut flags = self.new_tag();
        let mut files = files(&self.source);
        let section = self.source.chart.section();
        match accident {
            Accident::HandSet => files.clear(),
            Accident::ForgottenFile => files.truncate(1),
            Accident::SwappedFiles => files.reverse(),
            Accident::OtherEnvironment => files[1] = adapted(&staging(), self.source.chart),
            Accident::EmptyVariable if self.rng.bool() => flags += ",database.password=",
            Accident::EmptyVariable => flags += &format!(",{section}.gatewayUrl="),
            Accident::Indentation => {
                let slipped = if self.rng.bool() { section } else { "resources" };
                files[1]["database"][slipped] =
                    files[1].as_object_mut().unwrap().remove(slipped).unwrap();
            }
            Accident::MovedKeys if self.source.chart < Chart::Moved && self.rng.bool() => {
                self.source.chart = Chart::Moved;
            }
            Accident::MovedKeys => self.source.chart = Chart::Dropped,
            Accident::StaleCheckout => unreachable!("it has returned"),
        }
        self.upgrade(action, self.source.chart, files, &flags);
    }
}

fn files(source: &Source) -> Vec<Value> {
    vec![adapted(&source.common, source.chart), adapted(&source.production, source.chart)]
}
