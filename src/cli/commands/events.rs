use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{Event, EventKind, Events};
use crate::markdown;
use crate::time::minute;

/// List what happened and who did it, oldest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook events -A --since yesterday
  helm-logbook events payments-api --since 2026-12-18 -o markdown
  helm-logbook events -A --labels ticket=CHG-1042")]
#[command(mut_arg("since", |arg| arg.env("HELM_LOGBOOK_SINCE")))]
#[command(mut_arg("until", |arg| arg.env("HELM_LOGBOOK_UNTIL")))]
pub struct Args {
    #[command(flatten)]
    question: Events,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let question = Events { selector: options.list_selector()?, ..self.question };
        let list = options.ask(&question).await?;
        let names_clusters = options.names_clusters().await?;
        let none = (list.events.is_empty())
            .then(|| format!("No such event is on record in {}.", question.selector));
        options.output.print_with_markdown(
            &list.events,
            |events| table(events, names_clusters),
            // Only standard output gets into a document, so the notes and gaps go there too.
            |events| {
                let gaps = list.gaps.iter().map(ToString::to_string);
                let notes = none.iter().chain(&list.notes).cloned().chain(gaps);
                let notes: String = notes.map(|note| markdown::paragraph(&note)).collect();
                markdown::events(events, names_clusters) + &notes
            },
        )?;
        none.iter().for_each(|none| output::note(none));
        list.notes.iter().for_each(|note| output::remark(note));
        output::gaps(&list.gaps);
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
            Cell::plain(minute(event.at)),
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
