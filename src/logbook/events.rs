//! What happened to releases, and who did it.

use std::collections::BTreeSet;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::paging::bad_cursor;
use super::{EventKind, Gap, Listing, Logbook, Page, Paged, Question, Result, Selector, period};
use crate::release::{Labels, Status};
use crate::store::{EventFilter, Order, StoredEvent};
use crate::time::Typed;

/// Deploys, failures, uninstalls, refusals, pages, and what people did about them.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Events {
    #[serde(flatten)]
    pub selector: Selector,
    /// Every release of that name.
    pub release: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub since: Option<Typed>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Typed>,
    pub kind: Option<EventKind>,
    /// Only those of the finding with this id.
    pub finding: Option<String>,
    /// Only those of the revisions that have all these labels: `git-sha=1f2e3d,ticket=CHG-7`.
    #[schema(value_type = Option<String>)]
    pub labels: Option<LabelSelector>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct LabelSelector(Labels);

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Chronicle {
    /// Oldest first.
    pub events: Vec<Event>,
    pub gaps: Vec<Gap>,
    /// What a reader must know beside the events.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub kind: EventKind,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// Who did it, where the guard or a server saw that.
    pub actor: Option<String>,
    /// Why it paged, ended or was acknowledged or refused, or what was revealed or rewritten.
    pub reason: Option<String>,
    /// The id of the finding that it is about.
    pub finding: Option<String>,
    /// When an acknowledgement runs out.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
    /// False for what was done at the archive, until its cluster has taken it.
    pub is_delivered: bool,
    /// This and the rest are of its revision. A refusal has none.
    pub installation: Option<u32>,
    pub revision: Option<u32>,
    pub revision_id: Option<String>,
    pub status: Option<Status>,
    pub chart: Option<String>,
    pub chart_version: Option<String>,
    /// That of the revision that was running before.
    pub baseline_chart_version: Option<String>,
    pub description: Option<String>,
    #[schema(value_type = Object)]
    pub labels: Labels,
    /// Whether revisions just before it are not on record.
    pub follows_gap: bool,
    /// How many rows `changes` has for it.
    pub changes: Option<u32>,
}

impl Question for Events {
    type Answer = Chronicle;

    async fn answer(&self, logbook: &Logbook) -> Result<Chronicle> {
        Ok(self.page(logbook, Page::WHOLE).await?.answer)
    }
}

impl Listing for Events {
    type Item = Event;

    fn list(answer: &mut Chronicle) -> &mut Vec<Event> {
        &mut answer.events
    }

    async fn page(&self, logbook: &Logbook, page: Page<'_>) -> Result<Paged<Chronicle>> {
        let period = period::between(self.since, self.until)?;
        let release = self.release.as_deref();
        let selector = logbook.scope(&self.selector, release).await?;
        let filter = EventFilter {
            releases: selector.filter(release),
            period,
            kind: self.kind,
            finding: self.finding.as_deref(),
            revision_ids: None,
            labels: self.labels.as_ref().map(|labels| &labels.0),
        };
        let Paged { answer: events, total, next } =
            logbook.events(filter, Order::OldestFirst, page).await?;
        let undelivered = events.iter().filter(|event| !event.is_delivered);
        let waiting: BTreeSet<_> = undelivered.map(|event| &event.cluster).collect();
        let note = |cluster| {
            format!("Cluster {cluster} has yet to take some of what was done at the archive.")
        };
        let notes = waiting.into_iter().map(note).collect();
        let gaps = logbook.gaps(&selector, release, period).await?;
        Ok(Paged { answer: Chronicle { events, gaps, notes }, total, next })
    }
}

impl Logbook {
    pub(super) async fn events(
        &self,
        filter: EventFilter<'_>,
        order: Order,
        page: Page<'_>,
    ) -> Result<Paged<Vec<Event>>> {
        let after = page.cursor.map(|cursor| read_cursor(cursor).ok_or_else(bad_cursor));
        let after = after.transpose()?;
        let rows = self.reader.events(filter, order, after, page.size + 1).await?;
        let mut of_findings = self.finding_events(filter).await?;
        let is_whole = after.is_none() && rows.len() <= page.size;
        let stored = if is_whole { rows.len() } else { self.reader.count_events(filter).await? };
        let total = stored + of_findings.len();

        of_findings
            .retain(|it| after.is_none_or(|last| order.compare(&(it.at, &*it.id), &last).is_gt()));
        of_findings.sort_by(|a, b| order.compare(&(a.at, &a.id), &(b.at, &b.id)));
        of_findings.truncate(page.size + 1);
        let mut events = self.spell_out(of_findings).await?;
        let ids = rows.iter().map(|row| row.id.clone()).collect();
        let undelivered = self.reader.undelivered(ids).await?;
        let event =
            |row: StoredEvent| (row.id.clone(), Event::new(!undelivered.contains(&row.id), row));
        events.extend(rows.into_iter().map(event));
        events.sort_by(|a, b| order.compare(&(a.1.at, &a.0), &(b.1.at, &b.0)));

        let has_more = events.len() > page.size;
        events.truncate(page.size);
        let last = events.last().filter(|_| has_more);
        let next = last.map(|(id, event)| format!("{}_{id}", event.at.as_nanosecond()));
        Ok(Paged { answer: events.into_iter().map(|(_, event)| event).collect(), total, next })
    }
}

fn read_cursor(cursor: &str) -> Option<(Timestamp, &str)> {
    let (time, id) = cursor.split_once('_')?;
    Some((Timestamp::from_nanosecond(time.parse().ok()?).ok()?, id))
}

impl Event {
    fn new(is_delivered: bool, row: StoredEvent) -> Self {
        Self {
            is_delivered,
            status: row.status(),
            cluster: row.cluster,
            namespace: row.namespace,
            release: row.release,
            kind: row.kind,
            at: row.at,
            actor: row.actor,
            reason: row.reason,
            finding: row.finding,
            until: row.until,
            installation: row.installation,
            revision: row.revision,
            revision_id: row.revision_id,
            chart: row.chart,
            chart_version: row.chart_version,
            baseline_chart_version: row.baseline_chart_version,
            description: row.description,
            labels: row.labels.unwrap_or_default(),
            follows_gap: row.follows_gap,
            changes: row.changes,
        }
    }

    /// What there is to say beyond its kind, time, revision and actor.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::from_iter(self.finding.iter().map(|id| format!("finding {id}")));
        remarks.extend((!self.is_delivered).then(|| "not delivered".into()));
        remarks.extend(self.reason.clone());
        remarks.extend(self.until.map(|at| at.strftime("until %Y-%m-%d %H:%M UTC").to_string()));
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

impl TryFrom<String> for LabelSelector {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<LabelSelector> for String {
    fn from(LabelSelector(labels): LabelSelector) -> Self {
        labels.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(",")
    }
}
