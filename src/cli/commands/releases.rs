use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{Release, Releases};
use crate::time::minute;

/// List every release on record, uninstalled ones too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm-logbook releases -n pay-prod")]
pub struct Args {}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let question = Releases { selector: options.list_selector()? };
        let releases = options.ask(&question).await?;
        options.output.print(&releases, |releases| table(releases))?;
        if releases.is_empty() {
            output::note(&format!("No release is on record in {}.", question.selector));
        }
        Ok(Exit::Clean)
    }
}

fn table(releases: &[Release]) -> String {
    let has_several_clusters =
        releases.iter().any(|release| release.cluster != releases[0].cluster);
    let findings = |release: &Release| match (&release.unjudged, release.open_findings) {
        (Some(_), _) => Cell::styled("not judged", output::BAD),
        (None, 0) => Cell::styled(0, output::FAINT),
        (None, open) => Cell::styled(open, output::DOUBTFUL),
    };
    Table::of(releases.iter().map(|it| {
        [
            ("CLUSTER", Cell::plain(if has_several_clusters { &it.cluster } else { "" })),
            ("NAMESPACE", Cell::plain(&it.namespace)),
            ("RELEASE", Cell::plain(&it.release)),
            ("REV", Cell::plain(it.revision)),
            ("STATUS", output::status(it.status)),
            ("CHART", Cell::plain(format!("{} {}", it.chart, it.chart_version))),
            ("DEPLOYED (UTC)", Cell::plain(minute(it.deployed_at))),
            ("FINDINGS", findings(it)),
        ]
    }))
}
