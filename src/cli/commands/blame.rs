use std::path::PathBuf;

use anyhow::Context;

use super::open_input;
use crate::cli::{Exit, Options, output};
use crate::logbook::{
    Agreement, Attribution, Blame, Layer, RevisionSelector, Supplied, Values, ValuesFiles,
};
use crate::mask::holds_mask;
use crate::text::{count, shell_word};
use crate::values::{Documents, ValuesFile};

/// Say where each value comes from, and since which revision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook blame payments-api replicaCount -n pay-prod
  helm-logbook blame payments-api -n pay-prod -f base.yaml -f prod.yaml")]
pub struct Args {
    #[command(flatten)]
    question: Blame,

    /// Say which of these values files each value comes from, in the order that Helm is given them;
    /// - is standard input. They never leave this machine, and each may have 16 MiB
    #[arg(short = 'f', long = "values", value_name = "FILE", value_delimiter = ',')]
    files: Vec<PathBuf>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let Self { mut question, files } = self;
        question.of.selector = options.selector()?;
        if !files.is_empty() {
            return hold_against(&files, question, options).await;
        }
        let Attribution { values, gaps, stale_defaults, .. } = options.ask(&question).await?;
        let render =
            if question.path.is_some() { output::blame::histories } else { output::blame::values };
        options.output.print(&values, |values| render(values))?;
        output::gaps(&gaps);
        if let Some(id) = stale_defaults {
            output::remark(&format!(
                "The defaults are an earlier chart's, which --reuse-values kept: see finding {id}."
            ));
        }
        Ok(Exit::Clean)
    }
}

async fn hold_against(
    files: &[PathBuf],
    mut question: Blame,
    options: &Options,
) -> anyhow::Result<Exit> {
    let wanted = question.path.take();
    let attribution = options.ask(&question).await?;
    let documents = if attribution.helm < 4 { Documents::First } else { Documents::All };
    let pipeline =
        ValuesFiles(files.iter().map(|file| read(file, documents)).collect::<anyhow::Result<_>>()?);
    let supplied = supplied(&attribution, options).await?;

    let mut values = pipeline.trace(attribution.values, &supplied);
    if let Some(wanted) = wanted {
        values.retain(|traced| traced.subject.concerns(&wanted));
        anyhow::ensure!(
            !values.is_empty(),
            "neither the revision nor the files have a value at {wanted}"
        );
    }
    options.output.print(&values, |values| output::files::table(values))?;

    pipeline.surprises(&supplied).iter().for_each(|surprise| output::remark(surprise));
    let unknown =
        values.iter().filter(|traced| traced.agreement == Some(Agreement::Unknown)).count();
    if unknown > 0 {
        output::remark(&format!(
            "{} cannot be compared without the database and its key.",
            count(unknown, "masked value")
        ));
    }
    if let Some((order, gain)) = pipeline.better_order(&supplied) {
        let flags: String = order.iter().map(|name| format!(" -f {}", shell_word(name))).collect();
        output::note(&format!("Another order explains {}:{flags}", count(gain, "more value")));
    }
    Ok(Exit::Clean)
}

fn read(file: &std::path::Path, documents: Documents) -> anyhow::Result<(String, ValuesFile)> {
    let name = file.display().to_string();
    let read = open_input(file).map_err(Into::into).and_then(|it| ValuesFile::read(it, documents));
    let values = read.with_context(|| format!("cannot read the values file {name}"))?;
    Ok((name, values))
}

async fn supplied(
    Attribution { release, revision, .. }: &Attribution,
    options: &Options,
) -> anyhow::Result<Supplied> {
    let question = Values { of: RevisionSelector::of(release, revision), layer: Layer::Supplied };
    let masked = options.ask(&question).await?;
    let reveal = async { question.unmasked(&options.logbook().await.ok()?).await.ok() };
    let revealed = if masked.values().any(holds_mask) { reveal.await } else { None };
    Ok(Supplied { masked, revealed })
}
