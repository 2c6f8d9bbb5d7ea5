//! Every option of libpq 18, with its variable in the environment and what xcl does with it.

pub(super) struct Parameter {
    pub name: &'static str,
    pub variable: Option<&'static str>,
    pub support: Support,
}

pub(super) enum Support {
    /// It has its effect.
    Full,
    /// It has its effect, and these are its values. Any other is an error.
    OneOf(&'static [&'static str]),
    /// It changes neither which database is opened nor what is trusted, so it is accepted and has no effect.
    Needless,
    /// To ignore it could open another database or trust another server than libpq does, so it is an error.
    Refused,
}

use Support::{Full, Needless, OneOf, Refused};

const fn option(name: &'static str, variable: &'static str, support: Support) -> Parameter {
    Parameter { name, variable: if variable.is_empty() { None } else { Some(variable) }, support }
}

const SESSIONS: &[&str] = &["any", "read-write", "read-only", "primary", "standby", "prefer-standby"];
const SSL_MODES: &[&str] = &["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

pub(super) const OPTIONS: &[Parameter] = &[
    option("application_name", "PGAPPNAME", Full),
    option("channel_binding", "PGCHANNELBINDING", OneOf(&["disable", "prefer", "require"])),
    option("client_encoding", "PGCLIENTENCODING", Needless),
    option("connect_timeout", "PGCONNECT_TIMEOUT", Full),
    option("dbname", "PGDATABASE", Full),
    option("fallback_application_name", "", Needless),
    option("gssdelegation", "PGGSSDELEGATION", Needless),
    option("gssencmode", "PGGSSENCMODE", OneOf(&["disable", "prefer"])),
    option("gsslib", "PGGSSLIB", Needless),
    option("host", "PGHOST", Full),
    option("hostaddr", "PGHOSTADDR", Full),
    option("keepalives", "", Full),
    option("keepalives_count", "", Full),
    option("keepalives_idle", "", Full),
    option("keepalives_interval", "", Full),
    // The client library's name for `keepalives_count`.
    option("keepalives_retries", "", Full),
    option("krbsrvname", "PGKRBSRVNAME", Needless),
    option("load_balance_hosts", "PGLOADBALANCEHOSTS", OneOf(&["disable", "random"])),
    option("max_protocol_version", "PGMAXPROTOCOLVERSION", OneOf(&["3.0", "3.2", "latest"])),
    option("min_protocol_version", "PGMINPROTOCOLVERSION", OneOf(&["3.0"])),
    option("oauth_client_id", "", Refused),
    option("oauth_client_secret", "", Refused),
    option("oauth_issuer", "", Refused),
    option("oauth_scope", "", Refused),
    option("options", "PGOPTIONS", Full),
    option("passfile", "PGPASSFILE", Full),
    option("password", "PGPASSWORD", Full),
    option("port", "PGPORT", Full),
    option("replication", "", OneOf(&["0", "false", "no", "off"])),
    option("require_auth", "PGREQUIREAUTH", Refused),
    option("requirepeer", "PGREQUIREPEER", Refused),
    option("requiressl", "PGREQUIRESSL", OneOf(&["0", "1"])),
    option("scram_client_key", "", Refused),
    option("scram_server_key", "", Refused),
    option("service", "PGSERVICE", Full),
    option("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", OneOf(&["TLSv1.2", "TLSv1.3"])),
    option("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", OneOf(&["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"])),
    option("sslcert", "PGSSLCERT", Full),
    option("sslcertmode", "PGSSLCERTMODE", OneOf(&["disable", "allow"])),
    option("sslcompression", "PGSSLCOMPRESSION", Needless),
    option("sslcrl", "PGSSLCRL", Full),
    option("sslcrldir", "PGSSLCRLDIR", Full),
    option("sslkey", "PGSSLKEY", Full),
    option("sslkeylogfile", "", Refused),
    option("sslmode", "PGSSLMODE", OneOf(SSL_MODES)),
    option("sslnegotiation", "PGSSLNEGOTIATION", OneOf(&["postgres", "direct"])),
    option("sslpassword", "", Refused),
    option("sslrootcert", "PGSSLROOTCERT", Full),
    option("sslsni", "PGSSLSNI", OneOf(&["0", "1"])),
    option("target_session_attrs", "PGTARGETSESSIONATTRS", OneOf(SESSIONS)),
    option("tcp_user_timeout", "", Full),
    option("user", "PGUSER", Full),
];
