//! Whatever happens to a logbook and its archive, both have the open pages of a logbook that has had
//! no retention and no restore.
//!
//! Each seed is the life of one release. A group of them shares a cluster, and the group's first
//! seed decides what befalls the logbook and the archive between their steps. `PAGE_GROUPS=4` plays
//! more groups than the first.

use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::asker;
use crate::support::{Cluster, Logbook, Postgres, Release, dump, hotfix, production, rows};

const SEEDS_IN_GROUP: u64 = 50;
const ROUNDS: i64 = 14;
const DAYS_PER_ROUND: i64 = 20;

struct Life {
    name: String,
    random: Rng,
    release: Release,
    /// The team's values file, now and at each earlier edit.
    files: Vec<Value>,
    in_cluster: Vec<Value>,
    rule: Value,
}

impl Life {
    fn new(seed: u64) -> Self {
        let name = format!("seed-{seed}");
        Self {
            random: Rng::with_seed(seed),
            release: Release::new("shop", &name),
            files: vec![production()],
            in_cluster: Vec::new(),
            rule: json!({"release": name, "pinned": ["nothing"]}),
            name,
        }
    }

    fn step(&mut self, clock: Timestamp, head_pages: bool) {
        let Self { random, release, files, .. } = self;
        release.clock = clock;
        let mut file = files.last().unwrap().clone();
        let written = release.revisions.len();
        match if written == 0 { 0 } else { random.u8(0..20) } {
            0 | 1 => _ = release.deploy(file),
            2..=8 => {
                file["config"][format!("key{}", random.u8(..8))] = json!(random.u32(100..999));
                file["image"]["tag"] = json!(format!("1.{}.0", files.len()));
                files.push(file.clone());
                release.deploy(file);
            }
            9 | 10 => _ = release.deploy(hotfix()),
            11 | 12 => _ = release.deploy(files[random.usize(..files.len())].clone()),
            13 => {
                file.as_object_mut().unwrap().remove("resources");
                release.deploy(file);
            }
            14 => _ = release.deploy(hotfix()).status("failed"),
            15 => _ = release.rollback(random.usize(1..=written)),
            16 => *release = release.reinstalled(),
            // Helm's Secrets go back, as from a backup of the cluster.
            17 | 18 if head_pages && written > 1 => _ = release.revisions.pop(),
            _ => {}
        }
    }

    fn change_rule(&mut self) {
        let rules = [
            json!({"pinned": ["config.key1", "config.key2"]}),
            json!({"alwaysPage": ["resources"]}),
            json!({"ignore": ["resources"]}),
            json!({"ignore": ["*"]}),
            json!({"sensitivity": "high"}),
            json!({"sensitive": ["config"]}),
        ];
        self.rule = self.random.choice(rules).unwrap();
        self.rule["release"] = json!(self.name);
    }
}

struct World {
    cluster: Cluster,
    postgres: Postgres,
    /// It keeps everything, and nothing befalls it.
    keeper: Logbook,
    logbook: Logbook,
    archive_backup: Option<String>,
    lives: Vec<Life>,
}

/// Each as its release, revision and id.
fn pages(logbook: &Logbook) -> Vec<(String, u64, String)> {
    let sql = "SELECT release, revision, id FROM findings
               WHERE severity = 'critical' AND state = 'open'";
    let text = |cell: &Value| cell.as_str().unwrap().to_owned();
    let page =
        |it: &Value| (text(&it["release"]), it["revision"].as_u64().unwrap(), text(&it["id"]));
    let mut pages: Vec<_> = rows(&logbook.json(["query", sql])).iter().map(page).collect();
    pages.sort();
    pages
}

fn revisions(logbook: &Logbook) -> u64 {
    logbook.json(["query", "SELECT count(*) AS n FROM revisions"])[0]["n"].as_u64().unwrap()
}

impl World {
    fn new(seeds: impl Iterator<Item = u64>) -> Self {
        let cluster = Cluster::empty();
        cluster.namespace("shop");
        let logbook =
            || Logbook::on(&cluster).env("HELM_LOGBOOK_CONFIG", cluster.path("policy.yaml"));
        let (keeper, logbook) = (logbook(), logbook());
        let lives = seeds.map(Life::new).collect();
        let world = Self {
            cluster,
            postgres: Postgres::empty(),
            keeper,
            logbook,
            archive_backup: None,
            lives,
        };
        world.write_policy();
        world
    }

    fn write_policy(&self) {
        let rules: Vec<_> = self.lives.iter().map(|life| &life.rule).collect();
        self.cluster.write("policy.yaml", json!({"rules": rules}).to_string());
    }

    fn deploy(&mut self, clock: Timestamp, open: &[(String, u64, String)]) {
        let (mut new, mut changed, mut gone) = (Vec::new(), Vec::new(), Vec::new());
        for life in &mut self.lives {
            let head = life.release.revisions.len() as u64;
            life.step(clock, open.iter().any(|page| (&page.0, page.1) == (&life.name, head)));
            let (before, now) = (std::mem::take(&mut life.in_cluster), life.release.secrets());
            gone.extend(before.iter().skip(now.len()).cloned());
            new.extend(now.iter().skip(before.len()).cloned());
            changed.extend(now.iter().zip(&before).filter(|(a, b)| a != b).map(|it| it.0.clone()));
            life.in_cluster = now;
        }
        let verbs = ["delete --wait=false", "replace --validate=false", "create --validate=false"];
        for (verb, objects) in verbs.into_iter().zip([gone, changed, new]) {
            if !objects.is_empty() {
                self.cluster.kubectl_with_input(format!("{verb} -f -"), dump(&objects)).success();
            }
        }
    }

    fn scan(&self) {
        self.keeper.json("scan --cluster eu");
        self.logbook.json(["scan", "--cluster", "eu", "--archive", &self.postgres.url()]);
    }

    /// Runs a server with a retention until that has removed something, or until it is killed.
    fn retain(&self, server: &Logbook, flags: &str, kill_after: Option<Duration>) {
        let mut daemon = server.start(format!("serve {flags}"));
        let tries = kill_after.map_or(100, |after| after.as_millis() / 50);
        for _ in (0..tries).take_while(|_| !daemon.log().contains("removed ")) {
            thread::sleep(Duration::from_millis(50));
        }
        daemon.kill();
    }

    fn restore_logbook(&self) {
        for suffix in ["", "-wal", "-shm"] {
            _ = fs::remove_file(self.logbook.path(&format!("logbook.db{suffix}")));
        }
        self.logbook
            .run(["restore", "--archive", &self.postgres.url(), "--cluster", "eu"])
            .success();
    }

    /// Takes a backup of the archive or, if there is one, goes back to it.
    fn turn_archive_back(&mut self) {
        let Some(backup) = self.archive_backup.take() else {
            return self.archive_backup = Some(self.postgres.dump());
        };
        self.postgres.sql("DROP SCHEMA store CASCADE");
        self.postgres.load(backup);
    }

    fn acknowledge(&self, random: &mut Rng, open: &[(String, u64, String)]) {
        let known = self.keeper.json("findings --state acknowledged");
        let by_people = rows(&known).iter().filter(|it| it["acknowledgement"]["by"] == "person");
        let undone = random.choice(by_people.collect::<Vec<_>>());
        let undone = undone.map(|it| format!("ack {} --undo", it["id"].as_str().unwrap()));
        let given = random.choose_multiple(open.iter(), 2);
        let given = given.iter().map(|page| format!("ack {} --reason known", page.2));
        for command in given.chain(undone) {
            self.keeper.run(command.as_str()).success();
            self.logbook.run(command.as_str()).success();
        }
    }
}

#[test]
#[ignore = "needs tests/run"]
fn retention_kills_and_restores_change_no_page() {
    let groups = env::var("PAGE_GROUPS").map_or(1, |groups| groups.parse().unwrap());
    thread::scope(|scope| {
        for group in 0..groups {
            scope.spawn(move || play(group));
        }
    });
}

fn play(group: u64) {
    let first_seed = group * SEEDS_IN_GROUP;
    let mut world = World::new(first_seed..first_seed + SEEDS_IN_GROUP);
    let (mut random, archive) = (Rng::with_seed(first_seed), asker(&world.postgres));
    let (mut open, mut story, mut fewest_kept) = (Vec::new(), Vec::new(), [1.0_f64; 2]);
    for round in 0..ROUNDS {
        let days_ago = (ROUNDS - round) * DAYS_PER_ROUND;
        world.deploy(Timestamp::now() - SignedDuration::from_hours(24 * days_ago), &open);
        world.scan();
        world.acknowledge(&mut random, &pages(&world.keeper));

        let mut upsets =
            ["retention", "archive's retention", "kill", "policy", "restore", "backup"];
        random.shuffle(&mut upsets);
        for upset in upsets.into_iter().take(2).filter(|_| round > 1) {
            story.push((round, upset));
            let retain =
                format!("--retain {}d", days_ago + random.i64(-1..=1) * DAYS_PER_ROUND + 1);
            let daemon = format!("{retain} --cluster eu --archive {}", world.postgres.url());
            match upset {
                "retention" => world.retain(&world.logbook, &daemon, None),
                "archive's retention" => world.retain(&archive, &retain, None),
                "kill" => {
                    let after = Duration::from_millis(random.u64(100..1500));
                    world.retain(&world.logbook, &daemon, Some(after));
                }
                "policy" => {
                    world.lives.iter_mut().for_each(Life::change_rule);
                    world.write_policy();
                }
                "restore" => {
                    world.scan();
                    world.restore_logbook();
                }
                _ => world.turn_archive_back(),
            }
        }
        world.scan();

        open = pages(&world.keeper);
        for (index, (name, side)) in
            [("logbook", &world.logbook), ("archive", &archive)].iter().enumerate()
        {
            let theirs = pages(side);
            let lacking: Vec<_> = open.iter().filter(|it| !theirs.contains(it)).collect();
            let extra: Vec<_> = theirs.iter().filter(|it| !open.contains(it)).collect();
            if let Some((release, ..)) = lacking.iter().chain(&extra).next() {
                let findings = format!(
                    "SELECT id, revision, severity, state, resolved_revision, acknowledgement FROM findings WHERE release = '{release}'"
                );
                let told = |by: &Logbook| {
                    by.run(["events", release]).success()
                        + &by.run(["query", &findings, "-o", "yaml"]).success()
                };
                let (keeper, other) = (told(&world.keeper), told(side));
                panic!(
                    "the {name} lacks {lacking:?} and adds {extra:?} after {story:?}\n{keeper}{other}"
                );
            }
            let kept = revisions(side) as f64 / revisions(&world.keeper) as f64;
            fewest_kept[index] = fewest_kept[index].min(kept);
        }
    }
    assert!(open.len() > 5 && fewest_kept.iter().all(|kept| *kept < 0.8), "{fewest_kept:?}");
}
