use std::io::{self, IsTerminal};

use itertools::{Either, Itertools};

use crate::cli::output::{self, Format};
use crate::cli::{Exit, Options};
use crate::logbook::{RecoverValues, Recovery, Release, RevealRecovery, Undo};
use crate::mask::holds_mask;
use crate::release::Status;
use crate::text::{count, enumerate, printable};
use crate::values::Path;

/// Print a values file that undoes an accident and keeps what the upgrade was for
#[derive(clap::Args)]
#[command(after_help = "\
If it fails in a pipe, it prints a line that is not YAML, so that a `helm upgrade -f -` behind \
it fails too.

Example:
  helm-logbook recover-values payments-api -n pay-prod --reveal

To deploy them, use `helm-logbook fix --keep-upgrade`.")]
pub struct Args {
    #[command(flatten)]
    question: RecoverValues,

    /// Bring back only what was lost: leave replaced, blanked and added values as they are, and
    /// start from the latest revision even if it failed
    #[arg(long, env = "HELM_LOGBOOK_LOST_ONLY", value_parser = clap::builder::FalseyValueParser::new())]
    lost_only: bool,

    /// Include sensitive values; needs the key, or with --server the verb `reveal`
    #[arg(long)]
    reveal: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let undo = if self.lost_only { Undo::LostOnly } else { Undo::All };
        let question = RecoverValues { selector: options.selector()?, undo, ..self.question };
        let recovery = match self.reveal {
            true => options.ask(&RevealRecovery { recover: question }).await?,
            false => options.ask(&question).await?,
        };
        let comments = comments(&recovery);
        if matches!(options.output, Format::Json | Format::Markdown) {
            options.output.print_document(&recovery.values)?;
            comments.iter().for_each(|comment| output::note(comment));
        } else {
            let comments: String =
                comments.iter().map(|comment| format!("# {}\n", printable(comment))).collect();
            output::print(&(comments + &output::document(Format::Yaml, &recovery.values)?))?;
        }
        output::remark(&summary(&recovery));
        if !recovery.needs_set.is_empty() {
            output::remark(&format!(
                "Warning: from a file, Helm may render a million as 1e+06. Also give it these \
                 with --set, if that is where they came from: {}",
                enumerate(&recovery.needs_set, usize::MAX)
            ));
        }
        Ok(Exit::Clean)
    }
}

/// After a failed `recover-values`, prints invalid YAML, so that a Helm that reads the output fails
/// too.
///
/// Helm takes empty input for "reuse the values", and a shell reports only Helm's exit status. No
/// YAML parser takes an alias without its anchor, and Helm's error quotes the name.
pub fn fail_the_reader() {
    // The arguments may be what is wrong, so they are not parsed.
    if std::env::args_os().any(|word| word == "recover-values") && !io::stdout().is_terminal() {
        _ = output::print("*helm-logbook-recover-values-failed\n");
    }
}

fn summary(Recovery { release, base, findings, restored, not_read, .. }: &Recovery) -> String {
    let now = format!("what revision {base} of {release} on {} has", release.cluster);
    if findings.is_empty() {
        return format!(
            "No critical loss is open, so this is only {now}. --finding undoes any other loss."
        );
    }
    let (restored, findings) = (count(restored.len(), "lost value"), enumerate(findings, 5));
    let summary = format!("This is {now}, with {restored} put back (finding {findings}).");
    let ignored =
        enumerate(not_read.iter().filter(|key| key.moved_to.is_none()).map(|key| &key.path), 5);
    if ignored.is_empty() {
        return summary;
    }
    format!(
        "{summary} Warning: chart {} ignores {ignored}, so the finding will stay open.",
        release.chart_version
    )
}

/// What a person should look at before giving the file to Helm.
fn comments(recovery: &Recovery) -> Vec<String> {
    let mut lines = Vec::new();
    let Release { revision, status, .. } = recovery.release;
    if recovery.base != revision {
        lines.push(format!(
            "This file leaves out the changes of revision {revision}, which failed: see `helm-logbook diff`."
        ));
    } else if status == Status::Failed || status.is_pending() {
        lines.push(format!(
            "This file keeps the changes of revision {revision}, whose status is {status}: see `helm-logbook diff`."
        ));
    }
    let mut section = |heading: &str, entries: Vec<String>| {
        lines.extend((!entries.is_empty()).then(|| heading.to_owned()));
        lines.extend(entries.iter().map(|entry| format!("  {entry}")));
    };
    let replaced = recovery.replaced.iter().map(|it| match holds_mask(&it.before) {
        true => format!("{}: (sensitive: see --reveal)", it.path),
        false => format!("{}: {}", it.path, it.before),
    });
    let removed = recovery.removed.iter().map(Path::to_string);
    let (moved, ignored) = recovery.not_read.iter().partition_map(|key| match &key.moved_to {
        Some(to) => Either::Left(format!("{} is now {to}", key.path)),
        None => Either::Right(key.path.to_string()),
    });
    let chart = &recovery.release.chart_version;
    section(
        "These were given another value, which this file keeps. Before, they were:",
        replaced.collect(),
    );
    section("These came with the accident, and were taken out:", removed.collect());
    section(&format!("These were moved to where chart {chart} looks for them:"), moved);
    section(&format!("These no longer apply, since chart {chart} ignores them:"), ignored);
    lines
}
