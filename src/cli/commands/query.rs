use anyhow::{bail, ensure};
use serde::{Serialize, Serializer};

use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{Clusters, Query, Rows, Selector};
use crate::text::{enumerate, printable};
use crate::values::Value;

/// Run read-only SQL on the history
#[derive(clap::Args)]
#[command(after_help = "\
The views are revisions, deployments, value_changes, revision_values, images, events, findings \
and coverage.

Example:\n  helm-logbook query 'SELECT release, count(*) AS revisions FROM revisions GROUP BY 1'")]
pub struct Args {
    /// One SELECT statement; it reads every cluster and namespace, so narrow it with WHERE
    #[arg(allow_hyphen_values = true)]
    sql: String,

    /// Print CSV that is safe to open in a spreadsheet, whatever -o says
    #[arg(long)]
    csv: bool,
}

/// A row as an object, with its fields in the order of the columns.
struct Object<'a>(&'a [String], &'a [Value]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        refuse_narrowing(options).await?;
        let result = options.ask(&Query { sql: self.sql }).await?;
        if self.csv {
            output::print(&csv(&result)?)?;
        } else {
            let objects: Vec<_> =
                result.rows.iter().map(|row| Object(&result.columns, row)).collect();
            options.output.print(&objects, |_| table(&result).to_string())?;
        }
        if result.rows.is_empty() {
            output::note("No rows.");
        }
        Ok(Exit::Clean)
    }
}

/// A query reads everything on record, so `-n` or `--cluster` would be ignored without a word.
async fn refuse_narrowing(options: &Options) -> anyhow::Result<()> {
    let Selector { cluster, context, namespace } = options.typed_place()?;
    if let Some(name) = namespace {
        bail!("a query reads every namespace: in place of -n, write WHERE namespace = '{name}'");
    }
    if let Some(name) = cluster.or(context) {
        let on_record: Vec<_> =
            options.ask(&Clusters {}).await?.into_iter().map(|cluster| cluster.name).collect();
        ensure!(
            on_record.iter().all(|other| *other == name),
            "a query reads every cluster on record ({}): in place of the flag, write WHERE cluster = '{name}'",
            enumerate(&on_record, 5)
        );
    }
    Ok(())
}

fn table(Rows { columns, rows }: &Rows) -> Table {
    let mut table = Table::new(columns.iter().map(String::as_str));
    for row in rows {
        table.row(row.iter().map(|cell| {
            cell.as_str().map_or_else(|| Cell::plain(output::value(cell)), Cell::plain)
        }));
    }
    table
}

fn csv(Rows { columns, rows }: &Rows) -> anyhow::Result<String> {
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    writer.write_record(columns.iter().map(|name| inert(name)))?;
    for row in rows {
        writer.write_record(row.iter().map(|cell| match cell {
            Value::Null => String::new(),
            Value::String(text) => inert(text),
            number => number.to_string(),
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe marks it as text.
fn inert(text: &str) -> String {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && serde_json::from_str::<f64>(&text).is_err();
    if is_formula { format!("'{text}") } else { text.into_owned() }
}
