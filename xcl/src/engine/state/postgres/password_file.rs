//! libpq's password file: lines of `host:port:database:user:password`, where `*` stands for anything.

use std::path::Path;

/// The password on the first line that matches a host, port, database and user.
pub(super) fn find(path: &Path, wanted: [&str; 4]) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#'));
    let mut entries = lines.map(fields).filter(|fields| fields.len() > 4);
    let entry = entries.find(|fields| fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted));
    entry?.into_iter().nth(4)
}

/// Such a file is ignored, as libpq does.
pub(super) fn is_open_to_others(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0);
    #[cfg(not(unix))]
    return path.is_dir();
}

/// A backslash stands before a colon or itself.
fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
