//! TLS for PostgreSQL, with libpq's rules for checking a certificate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature_with_raw_key};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::{Certificate, TbsCertificate, Version};

/// What the server's certificate must come from.
#[derive(Default)]
pub(super) enum Roots {
    /// It is not checked.
    #[default]
    None,
    System,
    File(PathBuf),
}

#[derive(Default)]
pub(super) struct Tls {
    pub roots: Roots,
    pub checks_name: bool,
    /// The client's own certificate, and its key.
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(certificates) if certificates.is_empty() => Err(format!("{} holds no certificate in PEM", file.display())),
        read => read.map_err(|error| format!("cannot read {}: {error}", file.display())),
    }
}

pub(super) fn connector(tls: &Tls) -> Result<MakeRustlsConnect, Box<dyn std::error::Error>> {
    #[allow(deprecated, reason = "the other provider has post-quantum algorithms, but a much longer build")]
    let provider = Arc::new(ring::default_provider());
    let trusted = match &tls.roots {
        Roots::None => None,
        Roots::System => Some(rustls_native_certs::load_native_certs().certs),
        Roots::File(file) => Some(read_certificates(file)?),
    };
    let verifier =
        Verifier { trusted, checks_name: tls.checks_name, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let Some(certificate) = &tls.certificate else { return Ok(MakeRustlsConnect::new(builder.with_no_client_auth())) };
    let file = tls.key.as_ref().ok_or("`sslcert` needs its key in `sslkey`")?;
    let key = PrivateKeyDer::from_pem_file(file)
        .map_err(|_| format!("cannot read a key from {}; it must be PEM, without a passphrase", file.display()))?;
    let identity = CertifiedKey::new(read_certificates(certificate)?, provider.key_provider.load_private_key(key)?);
    Ok(MakeRustlsConnect::new(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))))
}

#[derive(Debug)]
struct Verifier {
    /// `None` encrypts without asking who the server is, as `sslmode=prefer` and `sslmode=require` do.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

fn parse(certificate: &CertificateDer<'_>) -> Result<TbsCertificate, Error> {
    Ok(Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?.tbs_certificate)
}

/// rustls reads no certificate of version 1, which is what `openssl x509 -req` makes without extensions.
fn check_version(certificate: &TbsCertificate) -> Result<(), Error> {
    if certificate.version == Version::V3 {
        return Ok(());
    }
    let cause = "the server's certificate is of X.509 version 1; issue it again with a subjectAltName, which makes it version 3";
    Err(Error::General(cause.to_owned()))
}

fn check_dates(certificate: &TbsCertificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet)
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired)
    } else {
        Ok(())
    }
}

/// A certificate without a `subjectAltName` is known by its common name, which rustls does not read.
fn check_common_name(certificate: &TbsCertificate, server: &ServerName<'_>) -> Result<(), Error> {
    let host = server.to_str().to_lowercase();
    let mut attributes = certificate.subject.0.iter().flat_map(|name| name.0.iter());
    let name = attributes.find(|attribute| attribute.oid == COMMON_NAME).map(|attribute| attribute.value.value());
    let name = String::from_utf8_lossy(name.unwrap_or_default()).to_lowercase();
    let wildcard = host.split_once('.').filter(|_| matches!(server, ServerName::DnsName(_)));
    if name == host || wildcard.is_some_and(|(_, domain)| name == format!("*.{domain}")) {
        return Ok(());
    }
    Err(Error::General(format!(
        "the server's certificate is for the name `{name}`, not `{host}`; connect by that name, or use sslmode=verify-ca"
    )))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let certificate = parse(presented)?;
        if trusted.iter().any(|root| root == presented) {
            // A self-signed certificate is its own root. rustls would refuse it for being an authority.
            check_dates(&certificate, now)?;
        } else {
            check_version(&certificate)?;
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(trusted.iter().cloned());
            let parsed = ParsedCertificate::try_from(presented)?;
            match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all) {
                Err(_) if certificate.issuer == certificate.subject => {
                    let cause = "the server's certificate is self-signed; to trust it, give a copy as `sslrootcert`";
                    return Err(Error::General(cause.to_owned()));
                }
                result => result?,
            }
        }
        match certificate.get::<SubjectAltName>() {
            _ if !self.checks_name => {}
            Ok(None) => check_common_name(&certificate, server)?,
            _ => verify_server_name(&ParsedCertificate::try_from(presented)?, server)?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        check_version(&parse(certificate)?)?;
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = parse(certificate)?.subject_public_key_info.to_der().map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
