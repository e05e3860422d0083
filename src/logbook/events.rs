//! What happened to releases, and who did it.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use utoipa::ToSchema;

use super::finding_events::FindingEvent;
use super::paging::{Cutoff, Series};
use super::{
    Event, EventKind, Gap, Listing, Logbook, Page, Paged, Question, Result, Selector, TypedPeriod,
};
use crate::release::Labels;
use crate::store::{EventFilter, Order, Period};
use crate::time::minute;

/// Deploys, failures, uninstalls, refusals, pages, and what people did about them.
#[derive(Default, Serialize, Deserialize, ToSchema, clap::Args)]
pub struct Events {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// Only the releases of this name
    pub release: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub period: TypedPeriod,
    /// Only events of this kind
    #[arg(long, ignore_case = true)]
    pub kind: Option<EventKind>,
    /// Only this finding's page, acknowledgements and end
    #[arg(long, value_name = "ID")]
    pub finding: Option<String>,
    /// Only those of the revisions that have all these labels, such as git-sha=1f2e3d,ticket=CHG-7
    #[arg(long, short, value_name = "NAME=VALUE,...", alias = "label", alias = "selector")]
    pub labels: Option<LabelSelector>,
}

#[derive(Clone, SerializeDisplay, DeserializeFromStr, ToSchema)]
#[schema(value_type = String)]
pub struct LabelSelector(Labels);

#[derive(Serialize, Deserialize, ToSchema)]
pub struct EventList {
    /// Oldest first.
    pub events: Vec<Event>,
    pub gaps: Vec<Gap>,
    /// What a reader must know beside the events.
    pub notes: Vec<String>,
}

impl Question for Events {
    type Answer = EventList;

    async fn answer(&self, logbook: &Logbook) -> Result<EventList> {
        Ok(self.page(logbook, Page::WHOLE).await?.answer)
    }
}

impl Listing for Events {
    type Item = Event;

    fn list(answer: &mut EventList) -> &mut Vec<Event> {
        &mut answer.events
    }

    async fn page(&self, logbook: &Logbook, page: Page<'_>) -> Result<Paged<EventList>> {
        let period = self.period.resolve()?;
        let release = self.release.as_deref();
        let selector = logbook.scope(&self.selector, release).await?;
        let filter = EventFilter {
            releases: selector.filter(release),
            kind: self.kind,
            finding: self.finding.as_deref(),
            labels: self.labels.as_ref().map(|labels| &labels.0),
            ..EventFilter::default()
        };
        let Paged { answer: events, total, next } =
            EventSeries::new(logbook, filter).await?.page(period, Order::OldestFirst, page).await?;
        let undelivered = events.iter().filter(|event| !event.is_delivered);
        let waiting = undelivered.map(|event| &event.cluster).sorted().dedup();
        let note = |cluster| {
            format!("Cluster {cluster} has yet to take some of what was done at the archive.")
        };
        let notes = waiting.map(note).collect();
        let gaps = logbook.gaps(&selector, release, period).await?;
        Ok(Paged { answer: EventList { events, gaps, notes }, total, next })
    }
}

/// The stored events that match, merged with those that are read from findings.
pub(super) struct EventSeries<'a> {
    logbook: &'a Logbook,
    filter: EventFilter<'a>,
    of_findings: Vec<FindingEvent>,
}

impl<'a> EventSeries<'a> {
    pub async fn new(logbook: &'a Logbook, filter: EventFilter<'a>) -> Result<Self> {
        let findings = logbook.reader.finding_times(filter).await?;
        let mut of_findings = findings.into_iter().flat_map(FindingEvent::all_of).collect_vec();
        of_findings.retain(|event| filter.kind.is_none_or(|kind| kind == event.kind));
        Ok(Self { logbook, filter, of_findings })
    }

    fn of_findings(&self, period: Period) -> impl Iterator<Item = &FindingEvent> {
        self.of_findings.iter().filter(move |event| period.overlaps(Period::instant(event.at)))
    }
}

impl Series for EventSeries<'_> {
    type Item = Event;

    fn key(event: &Event) -> (Option<Timestamp>, &String) {
        (Some(event.at), &event.id)
    }

    async fn all(&self, period: Period) -> Result<Vec<Event>> {
        let mut events = self.logbook.reader.events(EventFilter { period, ..self.filter }).await?;
        events.extend(self.logbook.spell_out(self.of_findings(period).collect()).await?);
        events.sort_by(|a, b| Self::key(a).cmp(&Self::key(b)));
        Ok(events)
    }

    async fn count(&self, period: Period) -> Result<usize> {
        let stored =
            self.logbook.reader.count_events(EventFilter { period, ..self.filter }).await?;
        Ok(stored + self.of_findings(period).count())
    }

    async fn cutoff(&self, period: Period, order: Order, wanted: usize) -> Result<Cutoff> {
        let filter = EventFilter { period, ..self.filter };
        let stored = self.logbook.reader.event_time(filter, order, wanted).await?;
        let times = self.of_findings(period).map(|event| event.at);
        let other = times.sorted_by(|a, b| order.compare(a, b)).nth(wanted);
        Ok(stored.into_iter().chain(other).min_by(|a, b| order.compare(a, b)))
    }
}

impl Event {
    /// What there is to say beyond its kind, time, revision and actor.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::from_iter(self.finding.iter().map(|id| format!("finding {id}")));
        remarks.extend((!self.is_delivered).then(|| "not delivered".into()));
        remarks.extend(self.reason.clone());
        remarks.extend(self.until.map(|at| format!("until {} UTC", minute(at))));
        if !self.kind.is_writing() {
            return remarks;
        }
        remarks.extend(self.status.filter(|it| it.is_pending()).map(|it| it.to_string()));
        remarks.extend(self.description.clone().filter(|_| self.kind >= EventKind::Rollback));
        match (&self.baseline_chart_version, &self.chart_version) {
            (Some(old), Some(new)) if old != new => remarks.push(format!("chart {old} to {new}")),
            (None, Some(new)) => remarks.push(format!("chart {new}")),
            _ => {}
        }
        remarks.extend(self.follows_gap.then(|| "after revisions that are not on record".into()));
        remarks.extend(self.labels.iter().map(|(name, value)| format!("{name}={value}")));
        remarks
    }
}

impl FromStr for LabelSelector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut labels = Labels::new();
        for pair in text.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let (name, value) = pair
                .split_once('=')
                .filter(|(name, _)| !name.ends_with('!'))
                .ok_or("expected labels such as git-sha=1f2e3d,ticket=CHG-7")?;
            let value = value.trim_start_matches('=').trim();
            if labels.insert(name.trim().into(), value.into()).is_some() {
                return Err("a revision has one value for each label: name it once");
            }
        }
        Ok(Self(labels))
    }
}

impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().map(|(name, value)| format!("{name}={value}")).format(",").fmt(f)
    }
}
