//! Which keys and values of a TOML, YAML or JSON file an excerpt may show. All are hidden unless they are cleared.

use foldhash::HashSet;

use super::Lowerer;
use super::values::Secrecy;
use crate::base::format::Format;
use crate::base::source::Span;
use crate::base::text::clip;
use crate::diagnostic::{Code, Problem};
use crate::schema::{Field, Struct};
use crate::syntax::data::Repeat;

impl Lowerer<'_> {
    /// A secret stays hidden even if a YAML alias gives it to a plain field too.
    pub(super) fn expose(&mut self, span: Span, secrecy: Secrecy) {
        match secrecy {
            Secrecy::Plain => self.exposure.plain.push(span),
            Secrecy::Secret => {
                self.exposure.secret.push(span);
                self.exposure.shared_secrets.extend((self.source.format == Format::Yaml).then_some(span));
            }
            Secrecy::Unsure => {}
        }
    }

    /// In a file that could not be parsed, clears the key that each faulty line starts with, if the schema has its name.
    pub(super) fn expose_known_keys(&mut self) {
        let fields = self.schema.structs.iter().flat_map(Struct::all_fields).flat_map(Field::names);
        let names: HashSet<&str> =
            fields.chain(self.schema.kinds.iter().map(|kind| &kind.name)).map(|name| &**name).collect();
        for line in self.problems.iter().filter_map(|problem| problem.0.line()).collect::<HashSet<_>>() {
            let span = self.source.line_span(line);
            let text = self.source.slice(span);
            let Some((before, after)) = text.split_once(['=', ':']) else { continue };
            if names.contains(before.trim_matches([' ', '\t', '"', '\'', '-', '{'])) {
                let length = text.len() - after.trim_start().len();
                self.exposure.plain.push(Span { end: span.start + length as u32, ..span });
            }
        }
    }

    /// A repeated key is quoted and shown only if it is cleared where it stands first.
    pub(super) fn report_repeats(&mut self, repeats: &[Repeat]) {
        if repeats.is_empty() {
            return;
        }
        let mut shown: HashSet<Span> = self.exposure.plain.iter().copied().collect();
        self.exposure.secret.iter().for_each(|secret| _ = shown.remove(secret));
        for Repeat { first, again } in repeats {
            let mut message = "a key is written twice in one table".to_owned();
            if first.is_some_and(|first| shown.contains(&first)) {
                self.exposure.plain.push(*again);
                message =
                    format!("the key `{}` is written twice", clip(self.source.slice(*again).trim_matches(['"', '\''])));
            }
            let problem = Problem::new(Code::Syntax, message).labelled(self.source, *again, "written again here");
            let labelled = |problem: Problem, first: &Span| problem.labelled(self.source, *first, "first written here");
            self.problems.push(first.iter().fold(problem, labelled));
        }
    }
}
