//! The list of findings, and its filters.

use std::cmp::Reverse;

use askama::Template;
use clap::ValueEnum;
use itertools::Itertools;

use super::link::Link;
use super::pager::Pager;
use super::{Frame, PageResult, show};
use crate::audit::{Kind, Severity};
use crate::logbook::{
    Finding, FindingRef, FindingRefs, Findings, Headlines, Namespaces, StateFilter,
};
use crate::web::Site;

const FINDINGS_SHOWN: usize = 50;
const NAMESPACES_COUNTED: usize = 8;
const FILTERS: [&str; 5] = ["cluster", "namespace", "release", "kind", "severity"];

#[derive(Template)]
#[template(path = "findings.html")]
struct FindingsPage<'a> {
    frame: &'a Frame,
    heading: &'a str,
    tab: StateFilter,
    hide_info: bool,
    /// The parameter and the options of each `<select>` of the form.
    boxes: Vec<(&'static str, Vec<String>)>,
    /// Each leads to the findings that it counts: a parameter, its value and their number.
    counts: Vec<(&'static str, String, usize)>,
    listed: Vec<Finding>,
    pager: Pager,
}

pub async fn page(site: Site, mut frame: Frame) -> PageResult {
    let (selector, release) = (frame.here.selector(), frame.here.filled("release"));
    let looked =
        frame.sync.look_closer(&site, selector.clone(), release.clone(), &frame.clusters).await;
    let (frame, here) = (&frame, &frame.here);
    frame.note(looked);
    let tab: StateFilter = frame.word("state").unwrap_or_default();
    let (state, kind, severity) = (tab.state(), frame.word("kind"), frame.word("severity"));
    let hide_info = tab == StateFilter::Open && severity.is_none();
    let question = Findings { selector, release, state, kind, severity, hide_info, id: None };
    let all = frame.note(site.ask(&FindingRefs(&question)).await).unwrap_or_default();
    let (shown, pager) = Pager::paginate(here, &all, FINDINGS_SHOWN);
    let listed = site.ask(&Headlines(shown)).await?;

    let known = site.ask(&Namespaces).await?;
    let mut boxes = vec![
        options(here, "namespace", known.iter().map(|it| &it.namespace).sorted()),
        options(here, "kind", Kind::value_variants()),
        options(here, "severity", Severity::value_variants().iter().rev()),
    ];
    if frame.has_clusters() || question.selector.cluster.is_some() {
        boxes.insert(0, options(here, "cluster", known.iter().map(|it| &it.cluster)));
    }
    let (heading, counts) = (&heading(tab, &question), counts(&all));
    frame.show(
        heading,
        &FindingsPage { frame, heading, tab, hide_info, boxes, counts, listed, pager },
    )
}

/// What the address names stays among them, even if nothing has that name.
fn options(
    here: &Link,
    parameter: &'static str,
    known: impl IntoIterator<Item: ToString>,
) -> (&'static str, Vec<String>) {
    let known = known.into_iter().map(|option| option.to_string());
    (parameter, known.chain(here.filled(parameter)).unique().collect())
}

/// `Open critical values-lost findings of app in namespace shop in cluster east`.
fn heading(
    tab: StateFilter,
    Findings { selector, release, kind, severity, .. }: &Findings,
) -> String {
    let words = [
        Some(tab.as_str()[..1].to_uppercase() + &tab.as_str()[1..]),
        severity.map(|severity| severity.to_string()),
        kind.map(|kind| kind.to_string()),
        Some("findings".into()),
        release.as_ref().map(|name| format!("of {name}")),
        selector.namespace.as_ref().map(|name| format!("in namespace {name}")),
        selector.cluster.as_ref().map(|name| format!("in cluster {name}")),
    ];
    words.into_iter().flatten().join(" ")
}

/// By severity and for the namespaces that have most, where that tells any apart.
fn counts(findings: &[FindingRef]) -> Vec<(&'static str, String, usize)> {
    let severities = findings.iter().dedup_by_with_count(|a, b| a.severity == b.severity);
    let namespaces = findings.iter().counts_by(|finding| &finding.namespace).into_iter();
    let namespaces = namespaces.sorted_by_key(|&(name, number)| (Reverse(number), name));
    let severities = severities.map(|(n, it)| ("severity", it.severity.to_string(), n));
    let namespaces =
        namespaces.take(NAMESPACES_COUNTED).map(|(it, n)| ("namespace", it.clone(), n));
    severities.chain(namespaces).filter(|(.., number)| *number < findings.len()).collect()
}

impl FindingsPage<'_> {
    fn is_filtered(&self) -> bool {
        FILTERS.iter().any(|parameter| self.frame.here.filled(parameter).is_some())
    }
}
