//! Hands each file to the parser of its format. Every format comes to the same items with spans.

use std::sync::Arc;

use super::module::{Part, Texts};
use super::parses::Parses;
use super::table_advice::advise;
use crate::base::format::Format;
use crate::base::limits::Limits;
use crate::base::source::Source;
use crate::diagnostic::{Code, Problem};
use crate::schema::Schema;
use crate::syntax::ast::File;
use crate::syntax::{Options, parse_file};

/// A file as far as it can be read without the schema, which can be done on any thread.
pub(crate) enum Parsed {
    Items(File, Vec<Problem>),
    #[cfg(feature = "data")]
    Tree(Arc<Source>, crate::syntax::data::Tree),
}

/// `parses` keeps the HCL files of an earlier reading.
pub(crate) fn parse(source: Arc<Source>, limits: &Limits, parses: Option<&Parses>) -> Parsed {
    let (file, problems) = match (source.format, source.format.why_left_out(), parses) {
        (_, Some(why), _) => {
            let problem = Problem::new(Code::Io, format!("cannot read {}: {why}", source.name()));
            (File::unreadable(source.clone()), vec![problem.in_file(&source)])
        }
        (Format::Hcl, _, Some(parses)) => parses.parse(source, Options::language(limits)),
        #[cfg(feature = "data")]
        (format, ..) if format != Format::Hcl => {
            return Parsed::Tree(source.clone(), crate::syntax::data::parse(&source, limits));
        }
        _ => parse_file(source, Options::language(limits)),
    };
    Parsed::Items(file, problems)
}

impl Parsed {
    /// Adds its source to those of its module.
    pub(super) fn add_to(&self, texts: &mut Texts) {
        match self {
            Parsed::Items(file, _) => texts.add(file.source.clone(), file.ids),
            #[cfg(feature = "data")]
            Parsed::Tree(source, _) => texts.add(source.clone(), Default::default()),
        }
    }

    /// Its items. Its source must be among the `texts`.
    #[cfg_attr(not(feature = "data"), allow(unused_variables))]
    pub(super) fn finish(
        self,
        schema: &Schema,
        limits: &Limits,
        texts: &mut Texts,
        part: Part,
    ) -> (File, Vec<Problem>) {
        match self {
            Parsed::Items(file, problems) => {
                (file, problems.into_iter().map(|problem| advise(schema, problem)).collect())
            }
            #[cfg(feature = "data")]
            Parsed::Tree(source, tree) => {
                super::data::lower(schema, Options::language(limits), texts, (source, tree), part)
            }
        }
    }
}

/// The items of one source that is no part of a configuration.
#[cfg(feature = "data")]
pub(crate) fn parse_alone(schema: &Schema, limits: &Limits, source: Arc<Source>) -> (File, Vec<Problem>) {
    let mut texts = Texts::starting_at(source.id);
    let parsed = parse(source, limits, None);
    parsed.add_to(&mut texts);
    parsed.finish(schema, limits, &mut texts, Part::Configuration)
}
