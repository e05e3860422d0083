//! The list of findings, and its filters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use clap::ValueEnum;

use super::finding_list::FindingList;
use super::link::Link;
use super::mistake::{Mistake, Mistakes, word};
use super::pager::Pager;
use super::{Frame, StatusAndPage};
use crate::audit::{Kind, Severity};
use crate::logbook::{Finding, Findings, Headlines, Namespaces, Page, PageOf, Paged, State};
use crate::web::Site;
use crate::words::words;

const FINDINGS_SHOWN: usize = 50;
/// A longer list is read only as far as it is shown, and so gets no counts.
const FINDINGS_COUNTED: usize = 500;
const NAMESPACES_COUNTED: usize = 8;
const FILTERS: [&str; 5] = ["cluster", "namespace", "release", "kind", "severity"];

words! {
    #[derive(Default)]
    enum Tab {
        #[default]
        Open = "open",
        Acknowledged = "acknowledged",
        Resolved = "resolved",
        All = "all",
    }
}

impl Tab {
    fn state(self) -> Option<State> {
        match self {
            Self::Open => Some(State::Open),
            Self::Acknowledged => Some(State::Acknowledged),
            Self::Resolved => Some(State::Resolved),
            Self::All => None,
        }
    }
}

#[derive(Template)]
#[template(path = "findings.html")]
struct FindingsPage<'a> {
    here: &'a Link,
    heading: &'a str,
    tab: Tab,
    hide_info: bool,
    has_unjudged: bool,
    boxes: Vec<FilterBox>,
    answer: Result<Listed<'a>, &'a Mistake>,
}

struct Listed<'a> {
    /// Each leads to the findings that it counts: a parameter, its value and their number.
    counts: Vec<(&'static str, String, usize)>,
    list: FindingList<'a>,
    pager: Pager,
}

/// A `<select>` of the form.
struct FilterBox {
    parameter: &'static str,
    options: Vec<String>,
    chosen: String,
}

impl FilterBox {
    /// What the address names stays among the options, even if nothing has that name.
    fn new(here: &Link, parameter: &'static str, known: impl IntoIterator<Item: ToString>) -> Self {
        let mut options: Vec<_> = known.into_iter().map(|option| option.to_string()).collect();
        let chosen = here.filled(parameter);
        options.extend(chosen.clone().filter(|chosen| !options.contains(chosen)));
        Self { parameter, options, chosen: chosen.unwrap_or_default() }
    }
}

pub async fn page(site: Site, mut frame: Frame) -> StatusAndPage {
    let mut mistakes = Mistakes::default();
    let release = frame.here.filled("release");
    mistakes.note(frame.note_lapses(&site, release.clone()).await.map(Some).map_err(Mistake::from));
    let here = &frame.here;
    let tab: Tab = mistakes.note(word(here, "state")).unwrap_or_default();
    let (kind, severity) = (word(here, "kind"), word(here, "severity"));
    let (kind, severity) = (mistakes.note(kind), mistakes.note(severity));
    let hide_info = tab == Tab::Open && severity.is_none();
    let question = Findings {
        selector: here.selector(),
        release,
        state: tab.state(),
        kind,
        severity,
        hide_info,
        id: None,
    };
    let size = FINDINGS_COUNTED.max(Pager::items_needed(here, FINDINGS_SHOWN));
    let first = Page { size, cursor: None };
    let findings = match mistakes.first() {
        Some(mistake) => Err(mistake),
        None => site.ask(&PageOf(&Headlines(&question), first)).await.map_err(Mistake::from),
    };

    let known = site.ask(&Namespaces).await?;
    let clusters: BTreeSet<_> = known.iter().map(|it| &it.cluster).collect();
    let namespaces: BTreeSet<_> = known.iter().map(|it| &it.namespace).collect();
    let mut boxes = vec![
        FilterBox::new(here, "namespace", namespaces),
        FilterBox::new(here, "kind", Kind::value_variants()),
        FilterBox::new(here, "severity", Severity::value_variants().iter().rev()),
    ];
    if frame.has_clusters() || question.selector.cluster.is_some() {
        boxes.insert(0, FilterBox::new(here, "cluster", clusters));
    }

    let answer = findings.as_ref().map(|Paged { answer: first, total, next }| {
        let pager = Pager::new(here, *total, FINDINGS_SHOWN);
        let shown = first.get(pager.range.clone()).unwrap_or_default();
        Listed {
            counts: if next.is_none() { counts(first) } else { Vec::new() },
            list: FindingList::new(shown, here.clone(), frame.has_clusters()),
            pager,
        }
    });
    let heading = heading(&question);
    let has_unjudged = !frame.sync.unjudged.is_empty();
    let page =
        FindingsPage { here, heading: &heading, tab, hide_info, has_unjudged, boxes, answer };
    Ok((Mistake::status_of(&findings), frame.show(&heading, &page)?))
}

/// `Open critical values-lost findings of app in namespace shop in cluster east`.
fn heading(question: &Findings) -> String {
    let Findings { selector, release, state, kind, severity, .. } = question;
    let state = match state {
        Some(State::Open) => "Open",
        Some(State::Acknowledged) => "Acknowledged",
        Some(State::Resolved) => "Resolved",
        None => "All",
    };
    let words = [
        Some(state.into()),
        severity.map(|severity| severity.to_string()),
        kind.map(|kind| kind.to_string()),
        Some("findings".into()),
        release.as_ref().map(|name| format!("of {name}")),
        selector.namespace.as_ref().map(|name| format!("in namespace {name}")),
        selector.cluster.as_ref().map(|name| format!("in cluster {name}")),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// By severity and for the namespaces that have most, where that tells any apart.
fn counts(findings: &[Finding]) -> Vec<(&'static str, String, usize)> {
    let mut severities = BTreeMap::<_, usize>::new();
    let mut namespaces = BTreeMap::<_, usize>::new();
    for finding in findings {
        *severities.entry(finding.severity).or_default() += 1;
        *namespaces.entry(&finding.namespace).or_default() += 1;
    }
    let mut namespaces = Vec::from_iter(namespaces);
    namespaces.sort_by_key(|&(_, number)| Reverse(number));
    namespaces.truncate(NAMESPACES_COUNTED);

    let severities = severities.iter().rev().map(|(it, n)| ("severity", it.to_string(), *n));
    let namespaces = namespaces.into_iter().map(|(it, n)| ("namespace", it.clone(), n));
    severities.chain(namespaces).filter(|(.., number)| *number < findings.len()).collect()
}

impl FindingsPage<'_> {
    fn is_filtered(&self) -> bool {
        FILTERS.iter().any(|parameter| self.here.filled(parameter).is_some())
    }
}
