//! Every place that names what is named at one.

use std::path::Path;

use super::analysis::{Analysis, FileView};
use super::mention::{Occurrence, Purpose};
use super::target::{Owner, Subject};
use super::{Location, Workspace};

impl Workspace {
    /// The places that read what is named at an offset, or give it a value; `with_declarations` adds where it is
    /// declared.
    pub fn references(&self, file: &Path, offset: usize, with_declarations: bool) -> Vec<Location> {
        let found = self.analysis(file).and_then(|analysis| {
            let file = analysis.file(file)?;
            Some(self.occurrences(file, &file.mention(offset)?.target.subject?))
        });
        let wanted =
            found.into_iter().flatten().filter(|found| with_declarations || found.purpose != Purpose::Declares);
        wanted.map(|found| found.location).collect()
    }

    /// The places that name a subject, in order. It may be in more configurations than one: in each root that uses
    /// its module, and under each open file of variables that lies apart.
    pub(super) fn occurrences(&self, file: FileView<'_>, subject: &Subject) -> Vec<Occurrence> {
        let mut all = file.occurrences(subject);
        let is_declared = matches!(subject.owner, Owner::Declared(_));
        let declaration = all.iter().find(|found| is_declared && found.purpose == Purpose::Declares);
        if let Some(Location { file: path, range }) = declaration.map(|found| found.location.clone()) {
            let roots = self.roots(self.open_files().chain([path.as_path()]));
            let identity = self.identity(&path);
            for root in roots.iter().filter(|_| roots.len() > 1) {
                let analysis = Analysis::new(self.program(root));
                let is_that_file = |file: &FileView<'_>| self.identity(Path::new(&file.source.absolute)) == identity;
                if let Some(there) = analysis.files().find(is_that_file)
                    && let Some(subject) = there.mention(range.start).and_then(|mention| mention.target.subject)
                {
                    all.extend(there.occurrences(&subject));
                }
            }
        }
        all.sort_by_cached_key(|found| found.location.position());
        all.dedup_by(|a, b| a.location == b.location);
        all
    }
}
