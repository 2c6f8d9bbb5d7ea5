//! Connecting to PostgreSQL as libpq does: passwords, timeouts and certificates.
//!
//! The server of `.ci/run` asks the members of `with_password` for one, and the user `certified` for the certificate
//! `client.pem`, which lies beside its own.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

/// Lists a state with nothing in the environment but these variables.
fn list(sandbox: &Sandbox, state: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = sandbox.command(TASKS, &["state", "list"]);
    command.env_clear().envs([("WORLD", sandbox.path("")), ("HOME", sandbox.path(""))]);
    Ran::of(command.env("XCL_STATE", state).envs(variables.to_vec()))
}

/// The port and the root certificate in the URL of the tests' server.
fn port_and_root(url: &str) -> (&str, &str) {
    (url.split([':', '/']).nth(4).unwrap(), url.split_once("sslrootcert=").unwrap().1)
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn the_password_comes_from_the_environment_or_the_password_file() {
    let (url, sandbox) = (postgres_url("passwords"), Sandbox::new(&[]));
    postgres_sql(&url, "DROP ROLE IF EXISTS ops; CREATE ROLE ops LOGIN PASSWORD 'hunter:2' IN ROLE with_password");
    let (port, root) = port_and_root(&url);
    let mut variables = vec![("PGHOST", "127.0.0.1"), ("PGPORT", port), ("PGUSER", "ops"), ("PGDATABASE", "passwords")];
    variables.extend([("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", root)]);
    let with = |more: &[(&str, &str)]| list(&sandbox, "postgres://", &[&variables, more].concat());
    with(&[("PGPASSWORD", "hunter:2")]).ok();
    assert_has(with(&[("PGPASSWORD", "hunter:2"), ("PGSSLROOTCERT", "system")]).fails(1), &["certificate"]);
    assert_lacks(with(&[("PGPASSWORD", "hunter:3")]).fails(1), &["hunter"]);
    list(&sandbox, &format!("host=127.0.0.1 port={port} user=ops dbname=passwords password=hunter:2"), &[]).ok();

    sandbox.write(".pgpass", format!("# ours\r\nother:*:*:*:wrong\r\n127.0.0.1:{port}:*:ops:hunter\\:2\r\n"));
    let set_mode = |mode| std::fs::set_permissions(sandbox.path(".pgpass"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o644);
    assert_has(with(&[]).fails(1), &[".pgpass is ignored", "0600"]);
    set_mode(0o600);
    with(&[]).ok();
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn verify_ca_does_not_check_the_name_and_a_client_can_have_a_certificate() {
    let (url, sandbox) = (postgres_url("certificates"), Sandbox::new(&[]));
    postgres_sql(&url, "DROP ROLE IF EXISTS certified; CREATE ROLE certified LOGIN");
    let (port, root) = port_and_root(&url);
    let base = format!("host=db.invalid hostaddr=127.0.0.1 port={port} dbname=certificates sslrootcert={root}");
    let with = |more: &str| list(&sandbox, &format!("{base} {more}"), &[]);
    with("user=postgres sslmode=verify-ca").ok();
    assert_has(with("user=postgres sslmode=verify-full").fails(1), &["not valid for name"]);
    assert_has(with("user=certified sslmode=verify-ca").fails(1), &["client certificate"]);
    let [certificate, key] = ["client.pem", "client-key.pem"].map(|name| root.replace("cert.pem", name));
    with(&format!("user=certified sslmode=verify-ca sslcert={certificate} sslkey={key}")).ok();
}

#[test]
fn a_server_that_says_nothing_times_out_and_an_unsupported_option_is_named() {
    let (server, sandbox) = (TcpListener::bind("127.0.0.1:0").unwrap(), Sandbox::new(&[]));
    let url = format!("postgres://u@{}/db", server.local_addr().unwrap());
    assert_has(list(&sandbox, &format!("{url}?connect_timeout=1"), &[]).fails(1), &["no answer within 1 s"]);
    assert_has(list(&sandbox, &format!("{url}?sslcrl=list.pem"), &[]).fails(1), &["`sslcrl` is not supported"]);
}

/// A server for one client. Once that has accepted its certificate, it refuses with the message `welcome`.
fn serve(sandbox: &Sandbox, name: &str) -> u16 {
    let certificate = CertificateDer::from_pem_file(sandbox.path(&format!("{name}.crt"))).unwrap();
    let key = PrivateKeyDer::from_pem_file(sandbox.path("server.key")).unwrap();
    #[allow(deprecated, reason = "the store uses the same provider")]
    let builder = rustls::ServerConfig::builder();
    let key = builder.crypto_provider().key_provider.load_private_key(key).unwrap();
    let identity = SingleCertAndKey::from(CertifiedKey::new(vec![certificate], key));
    let config = builder.with_no_client_auth().with_cert_resolver(Arc::new(identity));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || -> std::io::Result<()> {
        let (mut client, _) = listener.accept()?;
        client.read_exact(&mut [0; 8])?;
        client.write_all(b"S")?;
        let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(Arc::new(config)).unwrap(), client);
        stream.read_exact(&mut [0; 8])?;
        stream.write_all(b"E\0\0\0\x1cSFATAL\0C28000\0Mwelcome\0\0")?;
        stream.read_to_end(&mut Vec::new()).map(drop)
    });
    port
}

#[test]
fn certificates_are_checked_as_libpq_checks_them() {
    let sandbox = Sandbox::new(&[("names", "subjectAltName=DNS:db.invalid")]);
    let commands = [
        "req -new -x509 -days 2 -nodes -text -out own.crt -keyout server.key -subj /CN=db.invalid",
        "req -new -x509 -days 2 -nodes -out root.crt -keyout root.key -subj /CN=root",
        "req -new -key server.key -out server.csr -subj /CN=db.invalid",
        "x509 -req -in server.csr -days 2 -CA root.crt -CAkey root.key -CAcreateserial -extfile names -out issued.crt",
    ];
    for command in commands {
        Ran::of(&mut sandbox.command("openssl", &command.split(' ').collect::<Vec<_>>())).ok();
    }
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
    ];
    for (certificate, settings, message) in table {
        let state = format!("user=u hostaddr=127.0.0.1 port={} {settings}", serve(&sandbox, certificate));
        assert_has(list(&sandbox, &state, &[]).fails(1), &[message]);
    }
}
