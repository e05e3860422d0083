use crate::cli::output::{self, Cell, Table};
use crate::cli::{Exit, Options};
use crate::logbook::{Drift, DriftCell, DriftTable};
use crate::time::in_utc;

/// On a terminal, the columns that would get less than this go on in another table.
const NARROWEST_COLUMN: usize = 20;

/// Compare one release across namespaces and clusters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook drift payments-api
  helm-logbook drift payments-api -n pay-prod --at yesterday")]
pub struct Args {
    #[command(flatten)]
    question: Drift,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let drift =
            options.ask(&Drift { selector: options.fleet_selector()?, ..self.question }).await?;
        options.output.print(&drift, tables)?;
        let cells = || drift.rows.iter().flat_map(|row| &row.cells);
        if options.output == output::Format::Table {
            if cells().any(|cell| cell.is_odd) {
                output::note("* marks the odd one out.");
            }
            if cells().any(|cell| !cell.is_comparable) {
                output::note(
                    "? is not comparable: it is masked with another key, or only in some.",
                );
            }
        }
        let instant = drift.at.map(|at| format!("This is what was deployed at {}.", in_utc(at)));
        let remarks = drift.odd_ones().into_iter().chain(instant).chain(drift.remarks());
        remarks.for_each(|remark| output::remark(&remark));
        output::gaps(&drift.gaps);
        Ok(Exit::Clean)
    }
}

fn tables(drift: &DriftTable) -> String {
    let mut tables = Vec::new();
    let fitting = |width: usize| (width * 3 / 5 / NARROWEST_COLUMN).max(2);
    let side_by_side = output::width().map_or(usize::MAX, fitting);
    for (band, columns) in drift.columns.chunks(side_by_side).enumerate() {
        let headings: Vec<_> = columns.iter().map(|column| drift.heading(column)).collect();
        let mut table = Table::new([""].into_iter().chain(headings.iter().map(String::as_str)));
        let revisions = columns.iter().map(|column| Cell::plain(column.revision.revision));
        table.row([Cell::styled("revision", output::FAINT)].into_iter().chain(revisions));
        for row in &drift.rows {
            let cells = row.cells[band * side_by_side..][..columns.len()].iter().map(cell);
            table.row([Cell::plain(row.label()).unbroken()].into_iter().chain(cells));
        }
        tables.push(table.to_string());
    }
    tables.join("\n")
}

fn cell(cell: &DriftCell) -> Cell {
    let value = output::value(&cell.value);
    match (cell.is_odd, cell.is_comparable) {
        (true, true) => Cell::styled(format!("* {value}"), output::DOUBTFUL),
        (true, false) => Cell::styled(format!("*? {value}"), output::DOUBTFUL),
        (false, false) => Cell::styled(format!("? {value}"), output::FAINT),
        (false, true) => Cell::plain(value),
    }
}
