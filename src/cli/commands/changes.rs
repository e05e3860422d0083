use crate::cli::output::{self, deltas::Deltas};
use crate::cli::{Exit, Options};
use crate::logbook::{ChangedIn, Changes, Source, ValueChange};
use crate::text::count;
use crate::time::{is_in_future, minute};
use crate::values::Change;

/// List the changes of computed values across releases, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook changes -A --since '2026-12-18 14:00' --until '2026-12-18 15:00'
  helm-logbook changes -A --since 2026-01-01 --path '*.replicaCount'")]
pub struct Args {
    #[command(flatten)]
    question: Changes,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let question = Changes { selector: options.list_selector()?, ..self.question };
        let timeline = options.ask(&question).await?;
        let shows_all = question.path.is_some() || question.source.is_some();
        let names_clusters = options.names_clusters().await?;
        options.output.print(&timeline.changes, |it| table(it, shows_all, names_clusters))?;
        if let Some(near) = &timeline.near_paths {
            output::note(&question.unknown_path());
            if !near.is_empty() {
                output::note(&format!("The nearest on record: {}", near.join(", ")));
            }
        } else if let Some(remark) = question.future_start() {
            output::note(&remark);
        } else if timeline.changes.is_empty() {
            output::note(&format!("No such change is on record in {}.", question.selector));
            output::note("`events` lists uninstalls, and upgrades that changed no value.");
        }
        output::gaps(&timeline.gaps);
        Ok(Exit::Clean)
    }
}

fn table(changes: &[ValueChange], shows_all: bool, names_clusters: bool) -> String {
    let mut table = Deltas::new();
    for group in changes.chunk_by(|a, b| a.of.revision_id == b.of.revision_id) {
        let of @ ChangedIn { cluster, namespace, release, revision, status, actor, .. } =
            &group[0].of;
        let mut heading =
            format!("{} UTC  {namespace}/{release} revision {revision}", minute(of.time()));
        heading.extend(names_clusters.then(|| format!(" on {cluster}")));
        heading.extend(actor.as_ref().map(|actor| format!(" by {actor}")));
        if !of.was_deployed {
            let outcome = if status.is_pending() { status.as_str() } else { "failed" };
            heading += &format!(" ({outcome})");
        }
        if is_in_future(of.time()) {
            heading += " (dated in the future)";
        }
        if of.follows_gap {
            heading += ", or a revision just before it that is not on record";
        }
        table.heading(&heading);

        // An install adds every default of the chart.
        let (folded, shown): (Vec<_>, Vec<_>) =
            group.iter().map(|change| &change.delta).partition(|delta| {
                !shows_all
                    && *revision == 1
                    && delta.change == Change::Added
                    && delta.source == Some(Source::Chart)
            });
        shown.into_iter().for_each(|delta| table.add(delta));
        if !folded.is_empty() {
            table.aside(&format!(
                "Installed with {}; --source chart lists them.",
                count(folded.len(), "default")
            ));
        }
    }
    table.finish()
}
