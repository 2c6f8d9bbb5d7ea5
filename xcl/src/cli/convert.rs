//! The `convert` command, which writes a file in another format.

use std::path::Path;
use std::{fs, io};

use xcl_core::diagnostic::Problem;
use xcl_core::render::data::convert;

use super::terminal::{Outcome, print_line, warn};
use crate::load::saving;
use crate::{Code, Loader};

pub(super) fn run(loader: &Loader, from: &Path, to: &Path) -> Outcome {
    let (text, warnings) = convert(&loader.registry().schema, &loader.host, from, to)?;
    let created = fs::metadata(from).and_then(|old| saving::create(to, text.as_bytes(), old.permissions()));
    created.map_err(|error| {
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
