use crate::cli::output::{self, deltas::Deltas};
use crate::cli::{Exit, Options, time};
use crate::logbook::{Changes, Source, ValueChange};
use crate::text::count;
use crate::time::{Typed, is_in_future};
use crate::values::{Change, PathPattern};

/// List the changes of computed values across releases, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook changes -A --since '2026-12-18 14:00' --until '2026-12-18 15:00'
  helm-logbook changes -A --since 2026-01-01 --path '*.replicaCount'")]
pub struct Args {
    /// Only the releases of this name
    release: Option<String>,

    /// From this time on
    #[arg(long, value_name = "TIME", value_parser = time::typed)]
    since: Option<Typed>,

    /// Up to and including this day, minute or second
    #[arg(long, value_name = "TIME", value_parser = time::typed)]
    until: Option<Typed>,

    /// Only the values at and below this path
    #[arg(long, value_name = "KEY")]
    path: Option<PathPattern>,

    /// Only what the user changed, or only what came with the chart
    #[arg(long, ignore_case = true)]
    source: Option<Source>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let Self { release, since, until, path, source } = self;
        let question =
            Changes { selector: options.list_selector()?, release, since, until, path, source };
        let timeline = options.ask(&question).await?;
        let shows_all = question.path.is_some() || source.is_some();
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
    for group in changes.chunk_by(|a, b| a.revision_id == b.revision_id) {
        let ValueChange { cluster, namespace, release, revision, status, actor, .. } = &group[0];
        let mut heading = format!(
            "{} UTC  {namespace}/{release} revision {revision}",
            output::time(group[0].time())
        );
        heading.extend(names_clusters.then(|| format!(" on {cluster}")));
        heading.extend(actor.as_ref().map(|actor| format!(" by {actor}")));
        if !group[0].was_deployed {
            let outcome = if status.is_pending() { status.as_str() } else { "failed" };
            heading += &format!(" ({outcome})");
        }
        if is_in_future(group[0].time()) {
            heading += " (dated in the future)";
        }
        if group[0].follows_gap {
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
