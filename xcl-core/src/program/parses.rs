//! Keeps the parse of each file from one reading of a configuration to the next.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::base::source::{Exposure, Source};
use crate::base::text::Str;
use crate::diagnostic::Problem;
use crate::syntax::ast::File;
use crate::syntax::{Options, parse_file};

/// The last parse of each file, by its absolute path.
#[derive(Default)]
pub struct Parses(Mutex<HashMap<Str, Arc<Kept>>>);

struct Kept {
    file: File,
    problems: Vec<Problem>,
    /// As the parser left it. Checking adds to that of the source.
    exposure: Exposure,
}

impl Parses {
    fn kept(&self) -> MutexGuard<'_, HashMap<Str, Arc<Kept>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Like `parse_file`, which it calls only if the text or its id has changed. The options must always be the same.
    pub(crate) fn parse(&self, source: Arc<Source>, options: Options) -> (File, Vec<Problem>) {
        let kept = self.kept().get(&source.absolute).cloned();
        if let Some(kept) = kept.filter(|kept| kept.file.source.id == source.id && kept.file.source.text == source.text)
        {
            *source.exposure() = kept.exposure.clone();
            return (File { source, ..kept.file.clone() }, kept.problems.clone());
        }
        let (file, problems) = parse_file(source, options);
        let kept = Kept { file: file.clone(), problems: problems.clone(), exposure: file.source.exposure().clone() };
        self.kept().insert(file.source.absolute.clone(), Arc::new(kept));
        (file, problems)
    }
}
