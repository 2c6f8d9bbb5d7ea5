//! Checks a server's certificate by libpq's rules.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, SubjectAltName};
use x509_cert::{Certificate, TbsCertificate, Version};

/// What the server's certificate must come from.
#[derive(Debug)]
pub(super) struct Trust {
    pub roots: Vec<CertificateDer<'static>>,
    /// If there are any, each certificate of the chain must be covered by one.
    pub revocation_lists: Vec<CertificateRevocationListDer<'static>>,
    pub checks_name: bool,
}

#[derive(Debug)]
pub(super) struct Verifier {
    /// `None` encrypts without asking who the server is, as `sslmode=prefer` and `sslmode=require` do.
    pub trust: Option<Trust>,
    pub provider: Arc<CryptoProvider>,
}

fn refuse<T>(cause: &str) -> Result<T, Error> {
    Err(Error::General(cause.to_owned()))
}

fn parse(certificate: &CertificateDer<'_>) -> Result<TbsCertificate, Error> {
    Ok(Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?.tbs_certificate)
}

/// rustls reads no certificate of version 1, which is what `openssl x509 -req` makes without extensions.
fn check_version(certificate: &TbsCertificate) -> Result<(), Error> {
    if certificate.version == Version::V3 {
        return Ok(());
    }
    refuse(
        "the server's certificate is of X.509 version 1; issue it again with a subjectAltName, which makes it version 3",
    )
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

/// rustls reads only the alternative names of the host's own kind. libpq also finds an address among the DNS names, and
/// reads the common name if no alternative name is of the host's kind.
fn check_name(
    presented: &CertificateDer<'_>,
    certificate: &TbsCertificate,
    server: &ServerName<'_>,
) -> Result<(), Error> {
    let extension = certificate.get::<SubjectAltName>().map_err(|_| CertificateError::BadEncoding)?;
    let names = extension.map(|(_, SubjectAltName(names))| names).unwrap_or_default();
    if names.iter().any(|name| matches!(name, GeneralName::DnsName(name) if is_name_of(name.as_str(), server))) {
        return Ok(());
    }
    let is_of_its_kind = |name: &GeneralName| match server {
        ServerName::IpAddress(_) => matches!(name, GeneralName::IpAddress(_)),
        _ => matches!(name, GeneralName::DnsName(_)),
    };
    if names.iter().any(is_of_its_kind) {
        return verify_server_name(&ParsedCertificate::try_from(presented)?, server);
    }
    let mut attributes = certificate.subject.0.iter().flat_map(|name| name.0.iter());
    let name = attributes.find(|attribute| attribute.oid == COMMON_NAME).map(|attribute| attribute.value.value());
    let name = String::from_utf8_lossy(name.unwrap_or_default());
    if is_name_of(&name, server) {
        return Ok(());
    }
    let host = server.to_str();
    refuse(&format!(
        "the server's certificate is not valid for name `{host}`: it is for the name `{name}`; connect by that name, or use \
         sslmode=verify-ca"
    ))
}

/// Whether a name in a certificate, which may start with `*.`, stands for the server.
fn is_name_of(name: &str, server: &ServerName<'_>) -> bool {
    let host = server.to_str();
    let domain = host.split_once('.').filter(|_| matches!(server, ServerName::DnsName(_))).map(|(_, domain)| domain);
    name.eq_ignore_ascii_case(&host) || domain.is_some_and(|domain| name.eq_ignore_ascii_case(&format!("*.{domain}")))
}

impl Trust {
    /// rustls's verifier for the roots. It looks at no root's dates, so those that libpq would refuse are left out.
    fn chain_verifier(&self, provider: Arc<CryptoProvider>, now: UnixTime) -> Result<Arc<WebPkiServerVerifier>, Error> {
        let is_outdated = |root: &CertificateDer<'_>| parse(root).is_ok_and(|root| check_dates(&root, now).is_err());
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.roots.iter().filter(|root| !is_outdated(root)).cloned());
        if roots.is_empty() {
            return Err(CertificateError::UnknownIssuer.into());
        }
        let builder = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider);
        builder.with_crls(self.revocation_lists.clone()).enforce_revocation_expiration().build().or_else(|_| {
            refuse("cannot read a revocation list; it must be of version 2, which `openssl ca` writes if it has a `crlnumber`")
        })
    }
}

/// A self-signed certificate that is its own root, which rustls would refuse for being an authority.
fn check_own_root(certificate: &TbsCertificate, trust: &Trust, now: UnixTime) -> Result<(), Error> {
    if !trust.revocation_lists.is_empty() {
        return refuse(
            "the server's certificate is itself in `sslrootcert`, so no revocation list can be checked for it",
        );
    }
    Ok(check_dates(certificate, now)?)
}

/// Names the cause of a failure in the chain, where the certificate shows it.
fn explain_chain(certificate: &TbsCertificate, error: Error) -> Result<ServerCertVerified, Error> {
    match certificate.get::<BasicConstraints>() {
        _ if certificate.issuer == certificate.subject => {
            refuse("the server's certificate is self-signed; to trust it, give a copy as `sslrootcert`")
        }
        Ok(Some((_, BasicConstraints { ca: true, .. }))) => {
            refuse("the server's certificate is that of an authority; issue it again with basicConstraints=CA:FALSE")
        }
        _ => Err(error),
    }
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
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let certificate = parse(presented)?;
        if trust.roots.iter().any(|root| root == presented) {
            check_own_root(&certificate, trust, now)?;
        } else {
            check_version(&certificate)?;
            let verifier = trust.chain_verifier(self.provider.clone(), now)?;
            match verifier.verify_server_cert(presented, intermediates, server, &[], now) {
                // rustls checks the name last, once the chain has passed. libpq's rules for the name follow below.
                Ok(_) | Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { .. })) => {}
                Err(error) => return explain_chain(&certificate, error),
            }
        }
        if trust.checks_name {
            check_name(presented, &certificate, server)?;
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
        verify_tls12_signature(message, certificate, signed, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = parse(certificate)?.subject_public_key_info.to_der().map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(
            message,
            &key.into(),
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
