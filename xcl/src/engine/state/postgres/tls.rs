//! Sets TLS up from libpq's options and files, and explains why a handshake has failed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateRevocationListDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{AlertDescription, CertificateError, ClientConfig, Error, SupportedProtocolVersion};
use tokio_postgres_rustls::MakeRustlsConnect;
use xcl_core::host::cause;

use super::certificates::{Trust, Verifier};
use super::settings::{Settings, default_file};

pub(super) fn connector(settings: &Settings) -> Result<MakeRustlsConnect, String> {
    #[allow(deprecated, reason = "the other provider has post-quantum algorithms, but a much longer build")]
    let provider = Arc::new(ring::default_provider());
    let verifier = Verifier { trust: trust(settings)?, provider: provider.clone() };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&versions(settings))
        .map_err(|_| "`ssl_min_protocol_version` is above `ssl_max_protocol_version`")?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match identity(settings, &provider)? {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
        None => builder.with_no_client_auth(),
    };
    // A server refuses `sslnegotiation=direct` without it.
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    config.enable_sni = settings.get("sslsni") != Some("0");
    Ok(MakeRustlsConnect::new(config))
}

fn versions(settings: &Settings) -> Vec<&'static SupportedProtocolVersion> {
    let older = (settings.get("ssl_min_protocol_version") != Some("TLSv1.3")).then_some(&TLS12);
    let newer = (settings.get("ssl_max_protocol_version") != Some("TLSv1.2")).then_some(&TLS13);
    newer.into_iter().chain(older).collect()
}

/// The file that an option names, or else the user's file of this name if there is one.
fn file(settings: &Settings, option: &str, name: &str) -> Option<PathBuf> {
    settings.get(option).map(PathBuf::from).or_else(|| default_file(&format!(".postgresql/{name}"), name))
}

/// Reads a file that has at least one of `what`.
fn read_pem<T: PemObject>(file: &Path, what: &str) -> Result<Vec<T>, String> {
    match T::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(format!("{} holds no {what} in PEM", file.display())),
        read => read.map_err(|error| format!("cannot read the {what} {}: {error}", file.display())),
    }
}

/// `None` if the server's certificate is not checked.
fn trust(settings: &Settings) -> Result<Option<Trust>, String> {
    let mode = settings.get("sslmode").unwrap_or("prefer");
    let (roots, checks_name) = match file(settings, "sslrootcert", "root.crt") {
        Some(file) if file != Path::new("system") => (read_pem(&file, "certificate")?, mode == "verify-full"),
        None if !mode.starts_with("verify") => return Ok(None),
        // Anyone can get a certificate from the system's roots, so without the name they prove nothing.
        _ => (rustls_native_certs::load_native_certs().certs, true),
    };
    Ok(Some(Trust { roots, checks_name, revocation_lists: revocation_lists(settings)? }))
}

fn revocation_lists(settings: &Settings) -> Result<Vec<CertificateRevocationListDer<'static>>, String> {
    let mut files = Vec::new();
    match settings.get("sslcrldir") {
        Some(directory) => files.extend(lists_in(directory)?.into_iter().chain(settings.get("sslcrl").map(Into::into))),
        None => files.extend(file(settings, "sslcrl", "root.crl")),
    }
    let lists: Result<Vec<_>, _> = files.iter().map(|file| read_pem(file, "revocation list")).collect();
    Ok(lists?.concat())
}

/// The revocation lists in a directory, under the names that `openssl rehash` gives them, such as `9d66eef0.r0`.
fn lists_in(directory: &str) -> Result<Vec<PathBuf>, String> {
    let entries = std::fs::read_dir(directory).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| format!("cannot read `sslcrldir`: {}", cause(&error)))?;
    let number = |file: &Path| file.extension()?.to_str()?.strip_prefix('r')?.parse::<u32>().ok();
    let files: Vec<PathBuf> = entries.iter().map(|entry| entry.path()).filter(|file| number(file).is_some()).collect();
    if files.is_empty() {
        return Err("`sslcrldir` holds no revocation list; run `openssl rehash` on it".to_owned());
    }
    Ok(files)
}

/// The client's own certificate with its key, if it has one.
fn identity(settings: &Settings, provider: &CryptoProvider) -> Result<Option<CertifiedKey>, String> {
    let certificate = file(settings, "sslcert", "postgresql.crt");
    let Some(certificate) = certificate.filter(|_| settings.get("sslcertmode") != Some("disable")) else {
        return Ok(None);
    };
    let file = file(settings, "sslkey", "postgresql.key").ok_or("`sslcert` needs its key in `sslkey`")?;
    let key = PrivateKeyDer::from_pem_file(&file)
        .map_err(|_| format!("cannot read a key from {}; it must be PEM, without a passphrase", file.display()))?;
    let key = provider.key_provider.load_private_key(key).map_err(|_| {
        format!(
            "the key in {} is not supported; it must be RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519",
            file.display()
        )
    })?;
    Ok(Some(CertifiedKey::new(read_pem(&certificate, "certificate")?, key)))
}

/// What one of rustls's short errors means. libpq takes some of the certificates that rustls refuses.
pub(super) fn explain(error: &Error) -> Option<&'static str> {
    use CertificateError::*;

    Some(match error {
        Error::AlertReceived(AlertDescription::HandshakeFailure) => {
            "the server and xcl may share no algorithm: xcl needs ECDHE with AES-GCM or ChaCha20, and a server's key \
             that is RSA, P-256, P-384 or Ed25519. To connect without encryption, write sslmode=disable"
        }
        Error::InvalidCertificate(UnknownIssuer) => {
            "no root that is valid today has issued the server's certificate; `sslrootcert` names the file of roots"
        }
        Error::InvalidCertificate(BadSignature) => {
            "a signature is wrong, or was made with an RSA key of fewer than 2048 bits, which is not supported"
        }
        Error::InvalidCertificate(
            UnsupportedSignatureAlgorithmContext { .. } | UnsupportedSignatureAlgorithmForPublicKeyContext { .. },
        ) => "a certificate is signed with an algorithm that is not supported, such as SHA-1, P-521 or Ed448",
        Error::InvalidCertificate(BadEncoding) => {
            "a certificate does not follow RFC 5280 strictly; a serial number of over 20 bytes is a common cause"
        }
        Error::InvalidCertificate(Revoked) => "a revocation list says that the server's certificate is revoked",
        Error::InvalidCertificate(UnknownRevocationStatus | ExpiredRevocationListContext { .. }) => {
            "`sslcrl`, `sslcrldir` or ~/.postgresql/root.crl needs a current list from each authority in the chain"
        }
        _ => return None,
    })
}
