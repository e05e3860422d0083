use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options, time};
use crate::logbook::{Event, EventKind, Events, LabelSelector};
use crate::markdown;
use crate::time::Typed;

/// List what happened and who did it, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook events -A --since yesterday
  helm-logbook events payments-api --since 2026-12-18 -o markdown
  helm-logbook events -A --labels ticket=CHG-1042")]
pub struct Args {
    /// Only the releases of this name
    release: Option<String>,

    /// From this time on
    #[arg(long, env = "HELM_LOGBOOK_SINCE", value_name = "TIME", value_parser = time::typed)]
    since: Option<Typed>,

    /// Up to and including this day, minute or second
    #[arg(long, env = "HELM_LOGBOOK_UNTIL", value_name = "TIME", value_parser = time::typed)]
    until: Option<Typed>,

    /// Only events of this kind
    #[arg(long, ignore_case = true)]
    kind: Option<EventKind>,

    /// Only this finding's page, acknowledgements and end
    #[arg(long, value_name = "ID")]
    finding: Option<String>,

    /// Only those of the revisions that have all these labels
    #[arg(long, short, value_name = "NAME=VALUE,...", alias = "label", alias = "selector")]
    labels: Option<LabelSelector>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let Self { release, since, until, kind, finding, labels } = self;
        let selector = options.list_selector()?;
        let question = Events { selector, release, since, until, kind, finding, labels };
        let chronicle = options.ask(&question).await?;
        let names_clusters = options.names_clusters().await?;
        let none = (chronicle.events.is_empty())
            .then(|| format!("No such event is on record in {}.", question.selector));
        options.output.print_with_markdown(
            &chronicle.events,
            |events| table(events, names_clusters),
            // Only standard output gets into a document, so the notes and gaps go there too.
            |events| {
                let gaps = chronicle.gaps.iter().map(ToString::to_string);
                let notes = none.iter().chain(&chronicle.notes).cloned().chain(gaps);
                let notes: String = notes.map(|note| markdown::paragraph(&note)).collect();
                markdown::events(events, names_clusters) + &notes
            },
        )?;
        none.iter().for_each(|none| output::note(none));
        chronicle.notes.iter().for_each(|note| output::remark(note));
        output::gaps(&chronicle.gaps);
        Ok(Exit::Clean)
    }
}

fn table(events: &[Event], names_clusters: bool) -> String {
    let mut table =
        Table::new(["TIME (UTC)", "CLUSTER", "RELEASE", "REV", "EVENT", "ACTOR", "REMARKS"]);
    for event in events {
        let is_trouble = matches!(
            event.kind,
            EventKind::Failure | EventKind::Refusal | EventKind::Page | EventKind::Rewrite
        );
        table.row([
            Cell::plain(output::time(event.at)),
            Cell::plain(if names_clusters { &event.cluster } else { "" }),
            Cell::plain(format!("{}/{}", event.namespace, event.release)),
            Cell::plain(event.revision.map(|number| number.to_string()).unwrap_or_default()),
            Cell::styled(event.kind, if is_trouble { output::BAD } else { output::PLAIN }),
            Cell::plain(event.actor.as_deref().unwrap_or_default()),
            Cell::plain(event.remarks().join("; ")),
        ]);
    }
    table.to_string()
}
