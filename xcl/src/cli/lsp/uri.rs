//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The path of a `file:` URI. Any other, such as that of a new buffer, gets a path of its own at which no file is.
pub(super) fn to_path(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else {
        return Path::new("/").join(utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string());
    };
    let path = decoded(rest);
    if cfg!(windows) { to_windows(&path) } else { path }.into()
}

pub(super) fn of_path(path: &Path, escapes_colons: bool) -> String {
    let path = path.to_string_lossy();
    let uri = if cfg!(windows) { encoded(&of_windows(&path)) } else { encoded(&path) };
    format!("file:{}", if escapes_colons { uri.replace(':', "%3A") } else { uri })
}

/// The path in what follows `file:`. That of another host starts with `//` and the host.
fn decoded(rest: &str) -> String {
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|path| path.starts_with('/'));
    percent_decode_str(local.unwrap_or(rest)).decode_utf8_lossy().into_owned()
}

fn encoded(path: &str) -> String {
    format!("{}{}", if path.starts_with("//") { "" } else { "//" }, utf8_percent_encode(path, ESCAPED))
}

fn to_windows(path: &str) -> String {
    let has_drive = matches!(path.as_bytes(), [b'/', _, b':', ..]);
    path[usize::from(has_drive)..].replace('/', "\\")
}

/// A path that is long, or on a share, has `\\?\` before it once its links are resolved. No URI has that.
fn of_windows(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.strip_prefix("//?/").unwrap_or(&path) {
        share if path.starts_with("//?/UNC/") => share.replacen("UNC", "/", 1),
        rooted if rooted.starts_with('/') => rooted.to_owned(),
        on_drive => format!("/{on_drive}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_of_windows_has_one_uri_in_either_form() {
        let table = [
            ("///C:/my%20app/a.xcl", r"C:\my app\a.xcl", r"\\?\C:\my app\a.xcl"),
            ("//host/UNC/a.xcl", r"\\host\UNC\a.xcl", r"\\?\UNC\host\UNC\a.xcl"),
        ];
        for (uri, plain, verbatim) in table {
            assert_eq!(to_windows(&decoded(uri)), plain);
            assert_eq!([plain, verbatim].map(|path| encoded(&of_windows(path))), [uri; 2]);
        }
        assert_eq!(to_windows(&decoded("///c%3A/a.xcl")), r"c:\a.xcl");
        assert_eq!(to_windows(&decoded("////host/share/a.xcl")), r"\\host\share\a.xcl");
    }
}
