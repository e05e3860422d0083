//! Seeded histories of one release: what a team does to it, and what the team means by each step.

use fastrand::Rng;
use serde_json::{Value, json};

use super::charts::Chart;
use super::source::{Source, adapted, merged, staging};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// The pipeline deploys an edit, which also repairs any accident.
    Edit,
    ChartUpgrade,
    /// An edit with `--reuse-values`, which leaves an accident in place.
    HandEdit,
    Failure,
    /// To the revision with this number.
    Rollback(usize),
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
}

struct Team {
    rng: Rng,
    history_max: usize,
    source: Source,
    steps: Vec<Step>,
}

/// Some sound steps, some of any kind, an accident, and what may happen before anyone looks.
pub fn generate(seed: u64) -> Vec<Step> {
    let mut rng = Rng::with_seed(seed);
    let history_max = if rng.bool() { 3 } else { 10 };
    let mut team = Team { rng, history_max, source: Source::first(), steps: Vec::new() };
    team.deploy(Action::Edit);
    for _ in 0..team.rng.usize(1..=2) {
        team.edit();
    }
    for _ in 0..team.rng.usize(0..=3) {
        match team.rng.usize(0..6) {
            0 => team.edit(),
            1 => team.upgrade_chart(),
            2 => team.fail(),
            3 => team.roll_back(),
            _ => team.have_any_accident(),
        }
    }
    // Two seeds in a row share a kind, so that each Helm meets all of them.
    team.have(ACCIDENTS[(seed / 2) as usize % ACCIDENTS.len()]);
    for _ in 0..team.rng.usize(0..=3) {
        match team.rng.usize(0..8) {
            0..=2 => team.edit_by_hand(),
            3 | 4 => team.fail(),
            5 => team.have_any_accident(),
            6 => team.roll_back(),
            _ => {
                team.edit();
                team.roll_back();
            }
        }
    }
    team.steps
}

/// The last step that did not fail.
pub fn running(steps: &[Step]) -> &Step {
    steps.iter().rfind(|step| step.action != Action::Failure).unwrap()
}

impl Team {
    fn upgrade(&mut self, action: Action, chart: Chart, files: Vec<Value>, flags: &str) {
        let is_sound = match action {
            Action::Edit | Action::ChartUpgrade => true,
            Action::HandEdit => running(&self.steps).is_sound,
            _ => false,
        };
        let command =
            format!("upgrade --install app {chart} --history-max {} {flags}", self.history_max);
        self.steps.push(Step {
            action,
            command,
            files,
            chart,
            meant: self.source.clone(),
            is_sound,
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

    fn upgrade_chart(&mut self) {
        self.source.chart = self.source.chart.next().unwrap_or(self.source.chart);
        self.deploy(Action::ChartUpgrade);
    }

    /// The API server refuses the Deployment, and takes the other resources.
    fn fail(&mut self) {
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
        let recent = last.saturating_sub(2).max(1)..last;
        let deployed: Vec<_> =
            recent.filter(|number| self.steps[number - 1].action != Action::Failure).collect();
        let Some(number) = self.rng.choice(deployed) else { return };
        let Step { chart, is_sound, ref meant, .. } = self.steps[number - 1];
        if is_sound {
            self.source = meant.clone();
        }
        let command = format!("rollback app {number} --history-max {}", self.history_max);
        let meant = self.source.clone();
        self.steps.push(Step {
            action: Action::Rollback(number),
            command,
            files: Vec::new(),
            chart,
            meant,
            is_sound,
        });
    }

    fn have_any_accident(&mut self) {
        let accident = self.rng.choice(ACCIDENTS).unwrap();
        self.have(accident);
    }

    fn have(&mut self, accident: Accident) {
        let action = Action::Accident(accident);
        if accident == Accident::StaleCheckout {
            let old = self.steps[0].meant.clone();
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
            Accident::ForgottenFile => drop(files.remove(self.rng.usize(0..2))),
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
