use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{Release, Releases};

/// List every release on record, uninstalled ones too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm-logbook releases -n pay-prod")]
pub struct Args {}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let question = Releases { selector: options.list_selector()? };
        let releases = options.ask(&question).await?;
        options.output.print(&releases, |releases| table(releases).to_string())?;
        if releases.is_empty() {
            output::note(&format!("No release is on record in {}.", question.selector));
        }
        Ok(Exit::Clean)
    }
}

fn table(releases: &[Release]) -> Table {
    let has_several_clusters =
        releases.iter().any(|release| release.cluster != releases[0].cluster);
    let mut table = Table::new([
        "CLUSTER",
        "NAMESPACE",
        "RELEASE",
        "REV",
        "STATUS",
        "CHART",
        "DEPLOYED (UTC)",
        "FINDINGS",
    ]);
    for release in releases {
        table.row([
            Cell::plain(if has_several_clusters { &release.cluster } else { "" }),
            Cell::plain(&release.namespace),
            Cell::plain(&release.release),
            Cell::plain(release.revision),
            output::status(release.status),
            Cell::plain(format!("{} {}", release.chart, release.chart_version)),
            Cell::plain(output::time(release.deployed_at)),
            match (&release.unjudged, release.open_findings) {
                (Some(_), _) => Cell::styled("not judged", output::BAD),
                (None, 0) => Cell::styled(0, output::FAINT),
                (None, open) => Cell::styled(open, output::DOUBTFUL),
            },
        ]);
    }
    table
}
