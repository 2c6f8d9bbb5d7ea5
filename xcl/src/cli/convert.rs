//! The `convert` command, which writes a file in another format.

use std::io::{self, Write};
use std::path::Path;

use xcl_core::diagnostic::Problem;
use xcl_core::render::data::convert;

use super::terminal::{Outcome, print_line, warn};
use crate::{Code, Loader};

pub(super) fn run(loader: &Loader, from: &Path, to: &Path) -> Outcome {
    let (text, warnings) = convert(&loader.registry().schema, &loader.host, from, to)?;
    create(from, to, &text).map_err(|error| {
        let why = if error.kind() == io::ErrorKind::AlreadyExists {
            "it exists already".to_owned()
        } else {
            error.to_string()
        };
        Problem::new(Code::Io, format!("cannot write {}: {why}", to.display()))
    })?;
    warn(&warnings);
    print_line(format!("Wrote {}. {} is as it was.", to.display(), from.display()))
}

/// Makes the file `to`, whole or not at all, with the permissions of `from`. It never replaces a file.
fn create(from: &Path, to: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(std::path::absolute(to)?.parent().unwrap_or(to))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(std::fs::metadata(from)?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(to).map(drop).map_err(|failure| failure.error)
}
