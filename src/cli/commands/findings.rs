use crate::audit::{Kind, Severity};
use crate::cli::{Exit, Options, output};
use crate::logbook::{Clusters, Coverage, Findings, Listing, State, StateFilter, TypedPeriod};

/// List findings, by default the open critical ones and warnings
#[derive(clap::Args)]
#[command(after_help = "\
It exits with 2, after printing what it has, if a release could not be judged.

Example:\n  helm-logbook findings payments-api -n pay-prod --state all")]
pub struct Args {
    /// Only the releases of this name
    release: Option<String>,

    /// This finding alone, in full and in whatever state
    #[arg(long)]
    id: Option<String>,

    /// Which findings to list [default: open]
    #[arg(long, ignore_case = true)]
    state: Option<StateFilter>,

    /// Only findings of this kind
    #[arg(long, ignore_case = true)]
    kind: Option<Kind>,

    /// Only findings of this severity; open ones of info are listed only with this or --state all
    #[arg(long, ignore_case = true)]
    severity: Option<Severity>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let in_full = self.id.is_some();
        let usual = if in_full { StateFilter::All } else { StateFilter::Open };
        let state = self.state.unwrap_or(usual).state();
        let Self { release, id, kind, severity, .. } = self;
        let hide_info = state == Some(State::Open) && severity.is_none() && !in_full;
        let selector = options.list_selector()?;
        let question = Findings { selector, release, id, state, kind, severity, hide_info };
        let findings = options.ask(&question).await?;
        let unjudged = match question.unjudged() {
            Some(unjudged) => options.ask(&unjudged).await?,
            None => Vec::new(),
        };
        let state = state.map(|state| format!("{state} ")).unwrap_or_default();
        let release =
            question.release.as_ref().map(|release| format!(" for {release}")).unwrap_or_default();
        let mut none = format!("No {state}findings{release} in {}.", question.selector);
        let mut gaps = Vec::new();
        if findings.is_empty() {
            if options.ask(&Clusters {}).await?.is_empty() {
                none += " Nothing is on record yet.";
            }
            let Findings { selector, release, .. } = question;
            if hide_info {
                let (selector, release) = (selector.clone(), release.clone());
                let info = Findings { selector, release, kind, ..Findings::awaiting_a_look() };
                let info = options.ask(&Findings { hide_info: false, ..info }).await?.len();
                if info > 0 {
                    none += &format!(" --severity info lists what is only on record: {info}.");
                }
            }
            let period = TypedPeriod::instant(jiff::Timestamp::now());
            gaps = options.ask(&Coverage { selector, release, period }).await?;
        }
        // A pull request's comment gets only the standard output.
        let with_gaps = gaps.iter().fold(none.clone(), |text, gap| format!("{text} {gap}"));
        options.output.print_with_markdown(
            &findings,
            |findings| output::findings::render(findings, in_full),
            |findings| output::findings::as_markdown(findings, &unjudged, &with_gaps),
        )?;
        output::findings::ensure_all_judged(&unjudged)?;
        if findings.is_empty() {
            output::note(&none);
            output::gaps(&gaps);
        }
        Ok(Exit::Clean)
    }
}
