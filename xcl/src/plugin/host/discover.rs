//! Finds the plugins in a directory.

use std::env::consts::{ARCH, OS};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const PREFIX: &str = "terraform-provider-";

/// The systems that providers are built for, by Go's names.
const SYSTEMS: [&str; 7] = ["darwin", "freebsd", "linux", "netbsd", "openbsd", "solaris", "windows"];

/// The name of the plugin in a file: `random` for `terraform-provider-random_v3.9.0`.
pub(super) fn name_of(path: &Path) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let name = file.strip_prefix(PREFIX).unwrap_or(&file);
    let starts_version = |at: &usize| name[at + 1..].trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let version = name.match_indices('_').map(|(at, _)| at).find(starts_version);
    name[..version.or(name.find('.')).unwrap_or(name.len())].to_owned()
}

/// Whether a file's name is that of a plugin.
pub(super) fn is_named_as_plugin(name: &str) -> bool {
    name.starts_with(PREFIX)
}

pub(super) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zip")
}

/// The programs and the archives of plugins for this machine, at any depth, in order of path.
pub(super) fn plugins_in(directory: &Path) -> Result<Vec<PathBuf>, String> {
    let mut found = Vec::new();
    let entries = WalkDir::new(directory).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_for_another_machine(entry.path())) {
        let entry = match entry {
            Err(error) if error.loop_ancestor().is_some() => continue,
            other => other.map_err(|error| error.to_string())?,
        };
        let is_program = || entry.metadata().is_ok_and(|data| data.permissions().mode() & 0o111 != 0);
        let is_candidate = entry.file_type().is_file() && is_named_as_plugin(&entry.file_name().to_string_lossy());
        if is_candidate && (is_archive(entry.path()) || is_program()) {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// Whether a name ends in a platform that is not this one, as `darwin_arm64` and `…_windows_amd64.zip` do on Linux.
fn is_for_another_machine(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut words = name.trim_end_matches(".zip").rsplit('_');
    let (Some(processor), Some(system)) = (words.next(), words.next()) else { return false };
    let own_processor = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    SYSTEMS.contains(&system) && (system, processor) != (if OS == "macos" { "darwin" } else { OS }, own_processor)
}
