use crate::cli::output::{self, Format, deltas::Deltas};
use crate::cli::{Exit, Options};
use crate::logbook::{Compared, Comparison, Delta, Diff, Release, Revision};
use crate::markdown;

/// Compare two revisions or two releases; by default, show the latest upgrade
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook diff payments-api 7 8 -n pay-prod --all
  helm-logbook diff payments-api -n pay-prod --from-namespace pay-staging")]
pub struct Args {
    #[command(flatten)]
    question: Diff,

    /// Compare the computed values instead of the supplied ones, and say whether the user or the
    /// chart changed each
    #[arg(short, long)]
    all: bool,

    /// Compare the rendered resources and hooks, masked; needs the key
    #[arg(long, conflicts_with = "all")]
    manifest: bool,

    /// Exit with 1 if there is a difference
    #[arg(long)]
    exit_code: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let (layer, subject) = match (self.all, self.manifest) {
            (_, true) => (Compared::Manifest, "resources"),
            (true, _) => (Compared::Computed, "computed values"),
            _ => (Compared::Supplied, "supplied values"),
        };
        let selector = options.selector()?;
        let mut comparison = options.ask(&Diff { selector, layer, ..self.question }).await?;
        let differs = !comparison.differences.is_empty();
        let verdict = match comparison.differences.iter().all(|delta| delta.is_uncertain) {
            false => "differ",
            true if differs => "are the same, but for masks that cannot be compared",
            true => "are the same",
        };
        let summary = format!("{}: the {subject} {verdict}.", sides(&comparison));
        output::remark(&summary);
        let is_for_people = matches!(options.output, Format::Table | Format::Markdown);
        let folded = if is_for_people { comparison.fold_version_labels() } else { None };
        options.output.print_with_markdown(
            &comparison.differences,
            |differences| {
                let folded = folded.as_ref().map(|line| output::paragraph("~  ", line));
                table(differences) + &folded.unwrap_or_default()
            },
            |differences| {
                let said = [&summary].into_iter().chain(&folded);
                said.map(|it| markdown::paragraph(it)).collect::<String>()
                    + &markdown::differences(differences)
            },
        )?;
        Ok(Exit::found_if(self.exit_code && differs))
    }
}

fn sides(Comparison { release, from_release, from, to, .. }: &Comparison) -> String {
    let chart_differs = from.as_ref().is_some_and(|from| from.chart_version != to.chart_version);
    let was_reinstalled = from_release.is_none()
        && from.as_ref().is_some_and(|from| from.installation != to.installation);
    let spans_clusters = from_release.as_ref().is_some_and(|from| from.cluster != release.cluster);
    let side = |revision: &Revision, release: Option<&Release>| {
        let chart = chart_differs.then(|| format!(" (chart {})", revision.chart_version));
        let owner = match release {
            Some(release) if spans_clusters => format!(" of {release} of {}", release.cluster),
            Some(release) => format!(" of {release}"),
            None if was_reinstalled => format!(" of installation {}", revision.installation),
            None => String::new(),
        };
        format!("revision {}{owner}{}", revision.revision, chart.unwrap_or_default())
    };
    let from =
        from.as_ref().map_or_else(|| "nothing".into(), |from| side(from, from_release.as_ref()));
    format!("From {from} to {}", side(to, from_release.as_ref().map(|_| release)))
}

fn table(differences: &[Delta]) -> String {
    let mut table = Deltas::new();
    for group in differences.chunk_by(|a, b| a.resource == b.resource && !b.is_whole_resource()) {
        match group[0].resource {
            Some(_) => table.add_resource(group),
            None => group.iter().for_each(|delta| table.add(delta)),
        }
    }
    table.finish()
}
