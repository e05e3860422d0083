//! Where values come from, for people.

use super::{Cell, DOUBTFUL, FAINT, PLAIN, STRONG, Table, status, styled};
use crate::audit::Origin;
use crate::logbook::{Blamed, Holding};
use crate::release::Status;
use crate::time::minute;

pub fn values(values: &[Blamed]) -> String {
    let mut table = Table::new(["PATH", "VALUE", "ORIGIN", "HIDES", "SINCE", "DEPLOYED (UTC)"]);
    for blamed @ Blamed { path, holding, .. } in values {
        table.row([
            Cell::plain(path).unbroken(),
            value(holding),
            origin(holding, blamed, blamed.origin_since),
            hidden(holding),
            since(holding),
            Cell::plain(minute(holding.deployed_at)),
        ]);
        table.interlude(&global(blamed));
    }
    table.to_string()
}

pub fn histories(values: &[Blamed]) -> String {
    let mut table =
        Table::new(["REV", "DEPLOYED (UTC)", "VALUE", "ORIGIN", "HIDES", "STATUS", "ACTOR"])
            .indented(2);
    for blamed in values {
        table.interlude(&styled(STRONG, "", &blamed.path.to_string()));
        let mut installation = blamed.history.first().map(|state| state.installation);
        for state in &blamed.history {
            if installation.replace(state.installation) != Some(state.installation) {
                table.interlude(&format!("  {FAINT}(installed anew){FAINT:#}\n"));
            }
            table.row([
                since(state),
                Cell::plain(minute(state.deployed_at)),
                value(state),
                origin(state, blamed, None),
                hidden(state),
                if state.status == Status::Superseded {
                    Cell::default()
                } else {
                    status(state.status)
                },
                Cell::plain(state.actor.as_deref().unwrap_or_default()),
            ]);
        }
        table.interlude(&global(blamed));
    }
    table.to_string()
}

pub fn value(holding: &Holding) -> Cell {
    Cell::plain(if holding.origin.is_some() { holding.value.to_string() } else { "-".into() })
}

fn origin(holding: &Holding, blamed: &Blamed, since: Option<u32>) -> Cell {
    let (word, style) = match holding.origin {
        None => ("gone", FAINT),
        Some(Origin::Default) if blamed.subchart.is_some() => ("subchart", FAINT),
        Some(origin @ Origin::Default) => (origin.as_str(), FAINT),
        Some(origin @ Origin::Carried) => (origin.as_str(), DOUBTFUL),
        Some(origin @ Origin::Supplied) => (origin.as_str(), PLAIN),
    };
    let since = since.map(|revision| format!(" since {revision}")).unwrap_or_default();
    Cell::styled(format!("{word}{since}"), style)
}

fn hidden(holding: &Holding) -> Cell {
    let default = &holding.chart_default;
    if default.is_null() { Cell::default() } else { Cell::plain(default) }
}

fn since(holding: &Holding) -> Cell {
    Cell::plain(format!("{}{}", if holding.or_earlier { "<=" } else { "" }, holding.since))
}

fn global(blamed: &Blamed) -> String {
    let Some(value) = &blamed.renders_as else { return String::new() };
    let text = format!("The subchart renders with the parent's global, which is {value}.");
    styled(DOUBTFUL, "    ", &text)
}
