//! The options that commands share, and what they open.

mod auth;
mod place;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use clap::parser::ValueSource;
use itertools::Itertools;
use tokio::sync::OnceCell;

use self::place::{namespace, or_from_helm};
use super::logging::LogFormat;
use super::output::{self, Format};
use crate::cluster::{Access, Cluster};
use crate::logbook::{Clusters, Logbook};
use crate::policy::Policy;
use crate::recorder::Recorder;
use crate::recovery::{ClientSetup, Deployment, LogbookLocation};
use crate::store::{Archive, ArchiveAddress, Location, Store, Visibility, Writer};
use crate::web::{Client, Endpoint, ServerUrl};

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// The database, or an archive's postgres:// URL [default: helm-logbook/logbook.db in your
    /// data folder]
    #[arg(long, env = "HELM_LOGBOOK_DB", value_name = "PATH")]
    db: Option<PathBuf>,

    /// The password of the archive's role [default: PGPASSWORD, or ~/.pgpass]
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE_PASSWORD_FILE", value_name = "PATH")]
    archive_password_file: Option<PathBuf>,

    /// The key that seals the database's records [default: logbook.key beside the database]
    #[arg(long, env = "HELM_LOGBOOK_KEY_FILE", value_name = "PATH")]
    pub key_file: Option<PathBuf>,

    /// Ask this daemon instead of a database, such as http://localhost:9731. The flag --db wins
    /// over the variable
    #[arg(long, env = "HELM_LOGBOOK_SERVER", value_name = "URL")]
    server: Option<ServerUrl>,

    /// The token that `serve` demands, and that --server sends
    #[arg(long, env = "HELM_LOGBOOK_TOKEN_FILE", value_name = "PATH")]
    token_file: Option<PathBuf>,

    /// Send --server the token of the kubeconfig's user, over TLS or to localhost
    #[arg(long, env = "HELM_LOGBOOK_KUBECONFIG_TOKEN", value_parser = clap::builder::FalseyValueParser::new())]
    kubeconfig_token: bool,

    /// Only this namespace; `serve`, `scan` and `check` take several [default: HELM_NAMESPACE, or
    /// all. For a list or a recording, HELM_NAMESPACE counts only if it is not the context's own]
    #[arg(short, long, env = "HELM_LOGBOOK_NAMESPACE", value_delimiter = ',', value_parser = namespace)]
    namespace: Vec<String>,

    /// All namespaces, whatever -n or the environment says
    #[arg(short = 'A', long, env = "HELM_LOGBOOK_ALL_NAMESPACES", value_parser = clap::builder::FalseyValueParser::new())]
    all_namespaces: bool,

    /// The kubeconfig [default: KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, env = "HELM_LOGBOOK_KUBECONFIG", value_name = "PATH")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context, which in a question means the cluster of that name; `serve` and
    /// `scan` take several [default: HELM_KUBECONTEXT; to reach a cluster, else the current one]
    #[arg(
        long,
        visible_alias = "kube-context",
        env = "HELM_LOGBOOK_CONTEXT",
        value_delimiter = ','
    )]
    context: Vec<String>,

    /// The cluster's name in the logbook [default: HELM_KUBEAPISERVER, or the context's name]
    #[arg(long, env = "HELM_LOGBOOK_CLUSTER", value_name = "NAME")]
    pub cluster: Option<String>,

    /// The policy file
    #[arg(long, env = "HELM_LOGBOOK_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The daemon's Deployment, so that `fix` reaches the database through `kubectl exec`
    #[arg(long, env = "HELM_LOGBOOK_RUNS_IN", value_name = "NAMESPACE/NAME")]
    pub runs_in: Option<Deployment>,

    /// How to print the answer
    #[arg(short, long, env = "HELM_LOGBOOK_OUTPUT", default_value = "table", ignore_case = true)]
    pub output: Format,

    /// How to write log lines
    #[arg(long, env = "HELM_LOGBOOK_LOG_FORMAT", default_value = "text", ignore_case = true)]
    pub log_format: LogFormat,

    /// Log the signs and the score of each upgrade that is judged, also where it opens no finding
    #[arg(long, env = "HELM_LOGBOOK_LOG_SIGNS", value_parser = clap::builder::FalseyValueParser::new())]
    pub log_signs: bool,

    #[arg(skip)]
    flags: HashSet<String>,
    /// Connections are made once, since that may run an exec plugin of the kubeconfig.
    #[arg(skip)]
    connections: OnceCell<Vec<Cluster>>,
    #[arg(skip)]
    client: OnceCell<Client>,
    /// Opened once, since a file in an earlier format is copied for that.
    #[arg(skip)]
    store: OnceCell<Store>,
}

impl Options {
    /// Resolves conflicts between a database and a server, and between two tokens. A flag wins over
    /// a variable. Between two variables, the server and the kubeconfig's token win.
    pub fn choose_source(&mut self, matches: &clap::ArgMatches) -> anyhow::Result<()> {
        let matches = matches.subcommand().map_or(matches, |(_, of_command)| of_command);
        let is_flag = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        self.flags = matches.ids().map(clap::Id::as_str).filter(is_flag).map(Into::into).collect();
        if self.is_flag("db") {
            ensure!(
                !self.is_flag("server"),
                "--db and --server each name where to ask: give one of them"
            );
            self.server = None;
        }
        if self.is_flag("token_file") {
            ensure!(
                !self.is_flag("kubeconfig_token"),
                "--token-file and --kubeconfig-token each name a token: give one of them"
            );
            self.kubeconfig_token = false;
        }
        Ok(())
    }

    /// Whether the argument with this id was on the command line, rather than in a variable.
    pub fn is_flag(&self, id: &str) -> bool {
        self.flags.contains(id)
    }

    /// Whether there is a daemon or a database to ask.
    pub fn has_logbook(&self) -> bool {
        let is_in_usual_place = || self.location().is_ok_and(|it| it.database.exists());
        self.server.is_some() || self.db.is_some() || is_in_usual_place()
    }

    /// One for each context.
    pub fn accesses(&self) -> anyhow::Result<Vec<Access>> {
        let contexts = or_from_helm(&self.context, "HELM_KUBECONTEXT").into_iter();
        let mut contexts = contexts.sorted().dedup().map(Some).collect_vec();
        match contexts.len() {
            0 => contexts.push(None),
            2.. if self.cluster.is_some() => {
                bail!(
                    "--cluster names one cluster; with several contexts, each goes by its own name"
                )
            }
            2.. if Access::helm_server().is_some() => {
                bail!("HELM_KUBEAPISERVER names one cluster: unset it, or give one context")
            }
            _ => {}
        }
        let Self { kubeconfig, cluster, .. } = self;
        let access =
            |context| Access { kubeconfig: kubeconfig.clone(), context, name: cluster.clone() };
        Ok(contexts.into_iter().map(access).collect())
    }

    pub fn access(&self) -> anyhow::Result<Access> {
        let mut accesses = self.accesses()?;
        ensure!(accesses.len() == 1, "this command takes one context");
        Ok(accesses.remove(0))
    }

    pub async fn clusters(&self) -> anyhow::Result<Vec<Cluster>> {
        let accesses = self.accesses()?;
        let connect = || futures::future::try_join_all(accesses.iter().map(Access::connect));
        Ok(self.connections.get_or_try_init(connect).await?.clone())
    }

    pub fn policy(&self) -> anyhow::Result<Arc<Policy>> {
        Ok(Arc::new(self.config.as_deref().map(Policy::read).transpose()?.unwrap_or_default()))
    }

    fn archive_url(&self) -> Option<&str> {
        self.db.as_ref()?.to_str().filter(|db| ArchiveAddress::is_url(db))
    }

    pub fn archive_address(&self, url: &str) -> anyhow::Result<ArchiveAddress> {
        ArchiveAddress::new(url, self.archive_password_file.as_deref())
    }

    /// The archive that `--db` names, if it names one.
    pub fn archive(&self) -> anyhow::Result<Option<ArchiveAddress>> {
        self.archive_url().map(|url| self.archive_address(url)).transpose()
    }

    /// The database, with `fallback` in place of the usual default.
    pub fn location_or(
        &self,
        fallback: impl FnOnce() -> anyhow::Result<PathBuf>,
    ) -> anyhow::Result<Location> {
        ensure!(
            self.archive_url().is_none(),
            "this command works on a cluster's own database, not on an archive: name a file with --db"
        );
        Ok(Location::new(self.db.clone().map_or_else(fallback, Ok)?, self.key_file.clone()))
    }

    pub fn location(&self) -> anyhow::Result<Location> {
        ensure!(
            self.server.is_none(),
            "this command works on a database, not through --server: name one with --db"
        );
        self.location_or(|| {
            let folder = dirs::data_dir()
                .context("there is no home folder for the database: name a file with --db")?;
            Ok(folder.join("helm-logbook").join("logbook.db"))
        })
    }

    pub async fn recorder(&self, location: Location) -> anyhow::Result<Recorder> {
        let policy = self.policy()?;
        Ok(Recorder::new(Writer::open(location).await?, policy))
    }

    /// The database or archive, opened directly and not through a daemon.
    /// Nobody then authenticates the caller, so their acts name the operating system's user.
    pub async fn logbook(&self) -> anyhow::Result<Logbook> {
        let logbook = match self.archive()? {
            Some(address) => self.logbook_in(&Archive::open(address).await?)?,
            None => {
                let store = self.store.get_or_try_init(|| self.open_store()).await?.clone();
                Logbook::new(store).with(self.policy()?, self.setup(&[]))
            }
        };
        Ok(logbook.for_caller(whoami::username().ok(), Visibility::All))
    }

    async fn open_store(&self) -> anyhow::Result<Store> {
        let store = Store::open(self.location()?).await?;
        if store.is_in_earlier_format() {
            output::remark(
                "This file is in an earlier format. Until `serve` or `scan` has opened it, answers \
                 lack what only later versions record.",
            );
        }
        Ok(store)
    }

    pub fn logbook_in(&self, archive: &Archive) -> anyhow::Result<Logbook> {
        let mut setup = self.setup(&[]);
        if self.runs_in.is_none() {
            setup.logbook = LogbookLocation::Archive;
        }
        Ok(Logbook::without_key(archive.reader()).with(self.policy()?, setup))
    }

    /// The logbook that `recorder` writes, of the clusters that `accesses` reach.
    pub fn logbook_of(&self, recorder: &Recorder, accesses: &[Access]) -> Logbook {
        let logbook = Logbook::new(recorder.writer().store().clone());
        logbook.with(recorder.policy().clone(), self.setup(accesses))
    }

    /// What advice needs to write commands that work here. A cluster has its context's name, unless
    /// one of `accesses` renames it.
    pub fn setup(&self, accesses: &[Access]) -> ClientSetup {
        let local = || {
            // An archive has no key, and its URL may hold a password.
            let database = self.db.as_ref().filter(|_| self.archive_url().is_none());
            let [database, key] =
                [database, self.key_file.as_ref()].map(|file| std::path::absolute(file?).ok());
            let is_plugin = std::env::var_os("HELM_PLUGIN_NAME").is_some();
            LogbookLocation::Local { is_plugin, database, key }
        };
        let known = Access { kubeconfig: self.kubeconfig.clone(), ..Access::default() }.contexts();
        let renamed = accesses
            .iter()
            .filter_map(|access| Some((access.cluster_name(), access.context_name()?)));
        let contexts =
            known.into_iter().map(|context| (context.clone(), context)).chain(renamed).collect();
        ClientSetup {
            logbook: self.runs_in.clone().map_or_else(local, LogbookLocation::Pod),
            contexts,
        }
    }

    /// Whether the rows of a table must say which cluster they are of.
    pub async fn names_clusters(&self) -> anyhow::Result<bool> {
        Ok(self.ask(&Clusters {}).await?.len() > 1)
    }

    pub async fn ask<Q: Endpoint>(&self, question: &Q) -> anyhow::Result<Q::Answer> {
        match self.daemon().await? {
            Some(daemon) => daemon.ask(question).await,
            None => Ok(self.logbook().await?.ask(question).await?),
        }
    }
}
