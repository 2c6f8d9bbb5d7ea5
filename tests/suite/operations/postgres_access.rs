//! Connecting to PostgreSQL as libpq does: passwords, services, timeouts and sessions.
//!
//! The server of `.ci/run` asks the members of `with_password` for one, and the user `certified` for the certificate
//! `client.pem`, which lies beside its own. It lets the user `unencrypted` in only without TLS.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use crate::stores::{postgres_sql, postgres_url};
use crate::support::{Ran, Sandbox, TASKS, assert_has, assert_lacks};

/// Plans an empty configuration against a state, with nothing in the environment but these variables.
pub fn plan(sandbox: &Sandbox, state: &str, variables: &[(&str, &str)]) -> Ran {
    sandbox.write("empty.xcl", "");
    let mut command = sandbox.command(TASKS, &["plan", "empty.xcl"]);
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
    let with = |more: &[(&str, &str)]| plan(&sandbox, "postgres://", &[&variables, more].concat());
    with(&[("PGPASSWORD", "hunter:2")]).ok();
    assert_has(with(&[("PGPASSWORD", "hunter:2"), ("PGSSLROOTCERT", "system")]).fails(1), &["certificate"]);
    assert_lacks(with(&[("PGPASSWORD", "hunter:3")]).fails(1), &["hunter"]);
    plan(&sandbox, &format!("host=127.0.0.1 port={port} user=ops dbname=passwords password=hunter:2"), &[]).ok();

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
    let with = |more: &str| plan(&sandbox, &format!("{base} {more}"), &[]);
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
    assert_has(plan(&sandbox, &format!("{url}?connect_timeout=1"), &[]).fails(1), &["no answer within 1 s"]);
    assert_has(plan(&sandbox, &format!("{url}?require_auth=md5"), &[]).fails(1), &["`require_auth` is not supported"]);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name_wherever_it_comes_from() {
    let sandbox = Sandbox::new(&[]);
    let nowhere = format!("host={}", sandbox.path("").display());
    let table = [
        ("require_auth", "PGREQUIREAUTH", "scram-sha-256"),
        ("requirepeer", "PGREQUIREPEER", "postgres"),
        ("gssencmode", "PGGSSENCMODE", "require"),
        ("sslcertmode", "PGSSLCERTMODE", "require"),
        ("min_protocol_version", "PGMINPROTOCOLVERSION", "3.2"),
        ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", "TLSv1.1"),
        ("load_balance_hosts", "PGLOADBALANCEHOSTS", "hunter2"),
        ("target_session_attrs", "PGTARGETSESSIONATTRS", "hunter2"),
    ];
    for (option, variable, value) in table {
        sandbox.write(".pg_service.conf", format!("[ours]\n{option}={value}\n"));
        let written = plan(&sandbox, &format!("{nowhere} {option}={value}"), &[]);
        let served = plan(&sandbox, &format!("{nowhere} service=ours"), &[]);
        for refused in [written, served, plan(&sandbox, &nowhere, &[(variable, value)])] {
            assert_lacks(&refused.err, &["hunter2"]);
            assert_has(refused.fails(1), &[option, variable]);
        }
        let set_aside = plan(&sandbox, &format!("{nowhere} {option}=''"), &[(variable, value)]);
        assert_has(set_aside.fails(1), &["error connecting"]);
    }
    let harmless = [("PGCLIENTENCODING", "LATIN1"), ("PGGSSENCMODE", "disable"), ("PGTZ", "UTC")];
    assert_has(plan(&sandbox, &nowhere, &harmless).fails(1), &["error connecting"]);
    assert_has(plan(&sandbox, &nowhere, &[("PGSERVICE", "other")]).fails(1), &["PGSERVICE", "not defined"]);
    sandbox.write(".pg_service.conf", "[ours]\n\npassword = hunter2\n");
    let malformed = plan(&sandbox, &nowhere, &[("PGSERVICE", "ours")]).fails(1);
    assert_has(&malformed, &[".pg_service.conf:3"]);
    assert_lacks(&malformed, &["hunter2"]);
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn a_service_ranks_between_what_is_written_and_the_environment() {
    let url = postgres_url("services");
    let service = format!("host=127.0.0.1\r\n  port={}\r\nuser=postgres\r\ndbname=", port_and_root(&url).0);
    let sandbox = Sandbox::new(&[
        (".pg_service.conf", &format!("\u{feff}[first]\r\n# ours\r\n{service}of_home\r\n[real]\r\n{service}services")),
        ("named.conf", &format!("[first]\n{service}of_file\ndbname=again")),
        ("etc/pg_service.conf", &format!("[first]\n{service}hidden\n[second]\n{service}of_system")),
    ]);
    let table = [
        ("service=first", ("PGDATABASE", "of_environment"), "of_home"),
        ("postgres://", ("PGSERVICE", "first"), "of_home"),
        ("postgres:///written", ("PGSERVICE", "first"), "written"),
        ("service=first", ("PGSERVICEFILE", "named.conf"), "of_file"),
        ("service=first", ("PGSYSCONFDIR", "etc"), "of_home"),
        ("service=second", ("PGSYSCONFDIR", "etc"), "of_system"),
    ];
    for (state, variable, database) in table {
        assert_has(plan(&sandbox, state, &[variable]).fails(1), &[&format!("database \"{database}\" does not exist")]);
    }
    plan(&sandbox, "service=real", &[("PGSERVICE", "first")]).ok();
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn prefer_falls_back_for_a_user_whom_the_server_refuses_tls() {
    let (url, sandbox) = (postgres_url("fallback"), Sandbox::new(&[]));
    postgres_sql(&url, "DROP ROLE IF EXISTS unencrypted; CREATE ROLE unencrypted LOGIN");
    let state = format!("host=127.0.0.1 port={} user=unencrypted dbname=fallback", port_and_root(&url).0);
    plan(&sandbox, &state, &[]).ok();
    plan(&sandbox, &state, &[("PGSSLMODE", "allow")]).ok();
    for variable in [("PGSSLMODE", "require"), ("PGREQUIRESSL", "1")] {
        assert_has(plan(&sandbox, &state, &[variable]).fails(1), &["pg_hba.conf rejects"]);
    }
}

#[test]
#[ignore = "needs a PostgreSQL server"]
fn the_session_must_be_of_the_kind_that_is_asked_for() {
    let (url, sandbox) = (postgres_url("sessions"), Sandbox::new(&[]));
    // The first server is a socket that is not there.
    let hosts = format!("host={},127.0.0.1 port={}", sandbox.path("").display(), port_and_root(&url).0);
    let table = [
        ("any", true, true),
        ("primary", true, true),
        ("prefer-standby", true, true),
        ("standby", false, false),
        ("read-write", true, false),
        ("read-only", false, true),
    ];
    for (kind, when_writable, when_read_only) in table {
        let state = format!("{hosts} user=postgres dbname=sessions target_session_attrs={kind}");
        for (is_read_only, connects) in [(false, when_writable), (true, when_read_only)] {
            let options = format!("-c default_transaction_read_only={is_read_only}");
            let ran = plan(&sandbox, &state, &[("PGOPTIONS", &options)]);
            assert_eq!((ran.status == 0, ran.err.contains("target_session_attrs")), (connects, !connects), "{kind}");
        }
    }
}
