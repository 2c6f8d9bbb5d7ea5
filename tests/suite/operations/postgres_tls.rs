//! TLS for PostgreSQL, against a stand-in for a server that tells the client how it has connected.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::postgres_access::plan;
use crate::support::{Ran, Sandbox, assert_has, assert_lacks};

const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];

/// What the stand-in does with a client that starts TLS.
#[derive(Clone, Copy)]
enum Handshake {
    /// Completes it with the certificate of this name, and then ends the login with an error of this code.
    Complete(&'static str, &'static str),
    /// Answers with the alert of this number.
    Alert(u8),
    HangUp,
}

fn welcome(certificate: &'static str) -> Handshake {
    Handshake::Complete(certificate, "53300")
}

fn server_config(sandbox: &Sandbox, certificate: &str) -> Arc<ServerConfig> {
    let certificate = CertificateDer::from_pem_file(sandbox.path(&format!("{certificate}.crt"))).unwrap();
    let key = PrivateKeyDer::from_pem_file(sandbox.path("server.key")).unwrap();
    #[allow(deprecated, reason = "the store uses the same provider")]
    let builder = ServerConfig::builder();
    let key = builder.crypto_provider().key_provider.load_private_key(key).unwrap();
    let identity = SingleCertAndKey::from(CertifiedKey::new(vec![certificate], key));
    let mut config = builder.with_no_client_auth().with_cert_resolver(Arc::new(identity));
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Arc::new(config)
}

/// Ends a login with an error, which the client prints.
fn refuse(stream: &mut (impl Read + Write), code: &str, message: &str) -> io::Result<()> {
    let fields = format!("SFATAL\0C{code}\0M{message}\0\0");
    stream.write_all(&[b"E", &(fields.len() as u32 + 4).to_be_bytes()[..], fields.as_bytes()].concat())?;
    stream.read_to_end(&mut Vec::new()).map(drop)
}

fn answer(mut client: TcpStream, sandbox: &Sandbox, handshake: Handshake) -> io::Result<()> {
    let mut start = [0; 8];
    client.peek(&mut start)?;
    // 22 starts a handshake, which `sslnegotiation=direct` sends at once.
    if start[0] != 22 {
        client.read_exact(&mut start)?;
        if start != SSL_REQUEST {
            return refuse(&mut client, "53300", "in the clear");
        }
        client.write_all(b"S")?;
    }
    match handshake {
        Handshake::HangUp => Ok(()),
        Handshake::Alert(number) => {
            client.write_all(&[21, 3, 3, 0, 2, 2, number])?;
            client.read_to_end(&mut Vec::new()).map(drop)
        }
        Handshake::Complete(certificate, code) => {
            let connection = ServerConnection::new(server_config(sandbox, certificate)).unwrap();
            let mut stream = StreamOwned::new(connection, client);
            stream.read_exact(&mut start)?;
            let protocol = String::from_utf8_lossy(stream.conn.alpn_protocol().unwrap_or_default());
            let (version, name) = (stream.conn.protocol_version().unwrap(), stream.conn.server_name());
            let message = format!("welcome to {protocol} over {version:?} at {}", name.unwrap_or("no name"));
            refuse(&mut stream, code, &message)
        }
    }
}

/// What a client with these settings and variables prints.
fn connect(sandbox: &Sandbox, handshake: Handshake, settings: &str, variables: &[(&str, &str)]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            // A client that says nothing ends the server.
            let clients = listener.incoming().flatten().take_while(|client| client.peek(&mut [0]).unwrap_or(0) > 0);
            clients.for_each(|client| _ = answer(client, sandbox, handshake));
        });
        let ran = plan(sandbox, &format!("user=u hostaddr=127.0.0.1 port={} {settings}", address.port()), variables);
        TcpStream::connect(address).unwrap();
        ran.err
    })
}

fn openssl(sandbox: &Sandbox, command: &str) {
    Ran::of(&mut sandbox.command("openssl", &command.split_whitespace().collect::<Vec<_>>())).ok();
}

/// Makes `name.crt` for the server's key, signed by the root.
fn issue(sandbox: &Sandbox, name: &str, extensions: &str, options: &str) {
    sandbox.write("extensions", extensions);
    let signer = "-CA root.crt -CAkey root.key -CAcreateserial";
    openssl(
        sandbox,
        &format!("x509 -req -in server.csr -days 2 {signer} -extfile extensions -out {name}.crt {options}"),
    );
}

/// It has `root.crt`, and for the name `db.invalid` the self-signed `own.crt` and the root's `issued.crt`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    openssl(&sandbox, "req -new -x509 -days 2 -nodes -text -out own.crt -keyout server.key -subj /CN=db.invalid");
    openssl(&sandbox, "req -new -x509 -days 2 -nodes -out root.crt -keyout root.key -subj /CN=root");
    openssl(&sandbox, "req -new -key server.key -out server.csr -subj /CN=db.invalid");
    issue(&sandbox, "issued", "subjectAltName=DNS:db.invalid", "");
    sandbox
}

#[test]
fn certificates_are_checked_as_libpq_checks_them() {
    let sandbox = sandbox();
    issue(&sandbox, "address", "subjectAltName=IP:127.0.0.2", "");
    issue(&sandbox, "address_as_name", "subjectAltName=DNS:127.0.0.1", "");
    openssl(&sandbox, "x509 -in root.crt -signkey root.key -days -1 -out expired.crt");
    let table = [
        ("own", "host=db.invalid sslmode=verify-full sslrootcert=own.crt", "welcome"),
        ("own", "host=other.invalid sslmode=verify-ca sslrootcert=own.crt", "welcome"),
        ("own", "host=other.invalid sslmode=verify-full sslrootcert=own.crt", "is for the name `db.invalid`"),
        ("own", "host=db.invalid sslmode=verify-ca sslrootcert=root.crt", "give a copy as `sslrootcert`"),
        ("issued", "host=db.invalid sslmode=verify-full sslrootcert=root.crt", "welcome"),
        ("issued", "host=other.invalid sslmode=verify-ca sslrootcert=root.crt", "welcome"),
        ("issued", "host=other.invalid sslmode=verify-full sslrootcert=root.crt", "not valid for name"),
        ("issued", "host=db.invalid sslmode=require sslrootcert=own.crt", "UnknownIssuer"),
        ("issued", "host=db.invalid sslmode=require", "welcome"),
        ("issued", "host=db.invalid sslrootcert=expired.crt", "no root that is valid today"),
        ("address", "host=db.invalid sslrootcert=root.crt", "welcome"),
        ("address", "sslrootcert=root.crt", "not valid for name"),
        ("address_as_name", "sslrootcert=root.crt", "welcome"),
        ("address_as_name", "host=db.invalid sslrootcert=root.crt", "not valid for name"),
    ];
    for (certificate, settings, message) in table {
        assert_has(connect(&sandbox, welcome(certificate), settings, &[]), &[message]);
    }
}

#[test]
fn a_certificate_that_only_rustls_refuses_has_its_cause_named() {
    let sandbox = sandbox();
    let table = [
        ("authority", "basicConstraints=CA:TRUE", "", "CA:FALSE"),
        ("sha1", "subjectAltName=DNS:db.invalid", "-sha1", "such as SHA-1"),
        ("serial", "subjectAltName=DNS:db.invalid", &format!("-set_serial 0x{}", "7".repeat(60)), "serial number"),
    ];
    for (name, extensions, options, cause) in table {
        issue(&sandbox, name, extensions, options);
        assert_has(connect(&sandbox, welcome(name), "host=db.invalid sslrootcert=root.crt", &[]), &[cause]);
    }
    openssl(&sandbox, "req -new -x509 -newkey rsa:1024 -days 2 -nodes -out root.crt -keyout root.key -subj /CN=root");
    issue(&sandbox, "weak", "subjectAltName=DNS:db.invalid", "");
    assert_has(connect(&sandbox, welcome("weak"), "host=db.invalid sslrootcert=root.crt", &[]), &["2048 bits"]);
}

#[test]
fn a_revoked_certificate_is_refused() {
    let sandbox = sandbox();
    issue(&sandbox, "revoked", "subjectAltName=DNS:db.invalid", "");
    sandbox.write("ca.conf", "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ncrlnumber=number\ndefault_md=sha256\n");
    [("index", ""), ("number", "01"), ("lists/README", "")].iter().for_each(|(name, text)| sandbox.write(name, text));
    let authority = "ca -config ca.conf -cert root.crt -keyfile root.key";
    openssl(&sandbox, &format!("{authority} -revoke revoked.crt"));
    openssl(&sandbox, &format!("{authority} -gencrl -crldays 2 -out lists/root.crl"));
    openssl(&sandbox, "rehash lists");
    let with = |certificate, variables: &[(&str, &str)]| {
        connect(&sandbox, welcome(certificate), "host=db.invalid sslrootcert=root.crt", variables)
    };
    assert_has(with("revoked", &[]), &["welcome"]);
    for variable in [("PGSSLCRL", "lists/root.crl"), ("PGSSLCRLDIR", "lists")] {
        assert_has(with("revoked", &[variable]), &["is revoked"]);
        assert_has(with("issued", &[variable]), &["welcome"]);
    }
    assert_has(with("issued", &[("PGSSLCRL", "missing.crl")]), &["cannot read the revocation list missing.crl"]);
    sandbox.write(".postgresql/root.crl", sandbox.read("lists/root.crl"));
    assert_has(with("revoked", &[]), &["is revoked"]);
}

#[test]
fn the_options_of_tls_have_their_effect() {
    let sandbox = sandbox();
    let table = [
        ("sslmode=require", ("PGHOST", "/no/such/sockets"), "welcome"),
        ("", ("PGHOST", "/no/such/sockets"), "welcome"),
        ("sslrootcert=root.crt", ("PGHOST", "/no/such/sockets"), "not valid for name `127.0.0.1`"),
        ("sslmode=disable", ("PGREQUIRESSL", "1"), "in the clear"),
        ("sslmode=require", ("PGSSLNEGOTIATION", "direct"), "welcome to postgresql"),
        ("", ("PGSSLNEGOTIATION", "direct"), "needs the `sslmode` require"),
        ("sslmode=prefer", ("PGSSLROOTCERT", "system"), "needs the `sslmode` verify-full"),
        ("host=db.invalid", ("PGSSLSNI", "1"), "over TLSv1_3 at db.invalid"),
        ("host=db.invalid", ("PGSSLSNI", "0"), "at no name"),
        ("", ("PGSSLMAXPROTOCOLVERSION", "TLSv1.2"), "over TLSv1_2"),
        ("ssl_min_protocol_version=TLSv1.3", ("PGSSLMAXPROTOCOLVERSION", "TLSv1.2"), "is above"),
        ("sslcert=missing.crt", ("PGSSLCERTMODE", "disable"), "welcome"),
    ];
    for (settings, variable, message) in table {
        assert_has(connect(&sandbox, welcome("issued"), settings, &[variable]), &[message]);
    }
}

#[test]
fn prefer_goes_without_tls_only_where_the_server_turns_it_down() {
    let sandbox = sandbox();
    let (no_such_version, no_shared_algorithm) = (Handshake::Alert(70), Handshake::Alert(40));
    let (not_in_hba, wrong_password) = (Handshake::Complete("own", "28000"), Handshake::Complete("own", "28P01"));
    for handshake in [not_in_hba, no_such_version, Handshake::HangUp] {
        assert_has(connect(&sandbox, handshake, "", &[]), &["in the clear"]);
        assert_lacks(connect(&sandbox, handshake, "sslmode=require", &[]), &["in the clear"]);
    }
    let table = [
        (wrong_password, "", "welcome"),
        (no_shared_algorithm, "", "share no algorithm"),
        (welcome("own"), "sslmode=prefer sslrootcert=root.crt", "self-signed"),
    ];
    for (handshake, settings, message) in table {
        let error = connect(&sandbox, handshake, settings, &[]);
        assert_has(&error, &[message]);
        assert_lacks(&error, &["in the clear"]);
    }
}
