//! libpq's service file, in which `[name]` starts a service and each line after it is `option=value`.

use std::path::{Path, PathBuf};

use xcl_core::diagnostic::Problem;
use xcl_core::host::cause;

use super::refusal;

/// The options of a service, from the first file that has it. An earlier line outranks a later one.
pub(super) fn find(service: &str, files: &[PathBuf]) -> Result<Vec<(String, String)>, Problem> {
    for file in files {
        if let Some(options) = find_in(service, file)? {
            return Ok(options);
        }
    }
    Err(refusal("the service that `service` or PGSERVICE names is not defined").note(
        "a service is looked for in PGSERVICEFILE or ~/.pg_service.conf, and then in $PGSYSCONFDIR/pg_service.conf",
    ))
}

fn find_in(service: &str, file: &Path) -> Result<Option<Vec<(String, String)>>, Problem> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| refusal(format_args!("cannot read the service file {}: {}", file.display(), cause(&error))))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let heading = format!("[{service}]");
    if !lines.any(|(line, _)| line.starts_with(&heading)) {
        return Ok(None);
    }
    let read = |(line, number): (&str, usize)| match line.split_once('=') {
        Some(("service", _)) => {
            Err(refusal(format_args!("{}:{number}: a service cannot name another", file.display())))
        }
        Some((name, value)) if name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err(refusal(format_args!(
            "{}:{number}: expected option=value, with no space before the `=`",
            file.display()
        ))),
    };
    lines.take_while(|(line, _)| !line.starts_with('[')).map(read).collect::<Result<_, _>>().map(Some)
}
