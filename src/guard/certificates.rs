//! The guard's certificate, and the authority that its clients must have one from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use crate::bom;
use crate::text::printable;

pub struct CertificateFiles {
    pub cert: PathBuf,
    pub key: PathBuf,
    pub client_ca: Option<PathBuf>,
}

/// Reads the files for each connection. There is one for each upgrade, so this costs less than
/// watching them.
pub struct Certificates {
    files: CertificateFiles,
    last: Mutex<Loaded>,
}

struct Loaded {
    config: Arc<ServerConfig>,
    is_outdated: bool,
}

impl Certificates {
    pub fn load(files: CertificateFiles) -> anyhow::Result<Self> {
        Ok(Self { last: Mutex::new(Loaded { config: files.read()?, is_outdated: false }), files })
    }

    /// What the files say now or, while they are half written, what they last said.
    pub(super) fn current(&self) -> Arc<ServerConfig> {
        let read = self.files.read();
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        match read {
            Ok(config) => *last = Loaded { config, is_outdated: false },
            Err(_) if last.is_outdated => {}
            Err(error) => {
                tracing::warn!(
                    "{}. The guard keeps its last certificate",
                    printable(&format!("{error:#}"))
                );
                last.is_outdated = true;
            }
        }
        last.config.clone()
    }
}

impl CertificateFiles {
    fn read(&self) -> anyhow::Result<Arc<ServerConfig>> {
        #[expect(
            deprecated,
            reason = "ring is the provider that the client for the cluster already uses"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let clients = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(file) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(file, "--guard-client-ca")?);
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                        .build();
                verifier
                    .with_context(|| format!("cannot use {} (--guard-client-ca)", file.display()))?
            }
        };
        let chain = certificates(&self.cert, "--guard-cert")?;
        // The parser's message may quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(&pem(&self.key, "--guard-key")?).ok();
        let key = key.with_context(|| {
            format!("{} (--guard-key) holds no private key in PEM", self.key.display())
        })?;

        let builder =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = builder
            .with_client_cert_verifier(clients)
            .with_single_cert(chain, key)
            .with_context(|| {
                format!(
                    "cannot use {} (--guard-cert) with {} (--guard-key)",
                    self.cert.display(),
                    self.key.display()
                )
            })?;
        Ok(Arc::new(config))
    }
}

fn pem(file: &Path, flag: &str) -> anyhow::Result<Vec<u8>> {
    let text = bom::read_to_string(file);
    Ok(text.with_context(|| format!("cannot read {} ({flag})", file.display()))?.into())
}

fn certificates(file: &Path, flag: &str) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let all: Option<Vec<_>> =
        CertificateDer::pem_slice_iter(&pem(file, flag)?).map(Result::ok).collect();
    all.filter(|all| !all.is_empty())
        .with_context(|| format!("{} ({flag}) holds no certificate in PEM", file.display()))
}
