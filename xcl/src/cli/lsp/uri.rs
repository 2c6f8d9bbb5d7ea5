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
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|path| path.starts_with('/'));
    let path = percent_decode_str(path.unwrap_or(rest)).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => path[1..].into(),
        _ => path.as_ref().into(),
    }
}

pub(super) fn of_path(path: &Path, escapes_colons: bool) -> String {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = path.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
    }
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    let escaped = utf8_percent_encode(&path, ESCAPED).to_string();
    format!("{start}{}", if escapes_colons { escaped.replace(':', "%3A") } else { escaped })
}
