//! References and addresses, one step at a time.

use foldhash::HashSet;

use super::snippet::Snippet;
use super::{Completer, CompletionKind, Rank, fit};
use crate::base::identifier::is_identifier;
use crate::base::text::quote;
use crate::ide::analysis::FileKind;
use crate::ide::context::{AddressUse, Expected};
use crate::ide::help::Help;
use crate::ide::mention::follow;
use crate::ide::target::{Owner, Shape, Target};
use crate::schema::{SETTINGS, Sort, Type};
use crate::syntax::cursor::{PathStep, Spot};
use crate::value::{Value, meta};

impl<'a> Completer<'a, '_> {
    /// The steps that can follow some.
    pub(super) fn paths(&mut self, before: &[PathStep]) {
        if before.is_empty() && !matches!(self.context.expected, Expected::FieldPath) {
            self.first_words();
        } else if let Some(target) = follow(self.cursor, self.context, before) {
            self.next_steps(&target);
        }
    }

    /// The types of which a module has something to name.
    fn keywords(&self, module: usize) -> Vec<&'a str> {
        let file = self.context.file;
        let can_be_named = |sort: &Sort| match self.context.expected {
            Expected::Address(AddressUse::Dependency) => *sort != Sort::Local,
            Expected::Address(_) => matches!(sort, Sort::Entity(_) | Sort::Module),
            _ => file.kind != FileKind::Variables,
        };
        let sorts = file.analysis.sorts().filter(can_be_named);
        let declared = sorts.filter(|sort| file.analysis.names(module, *sort).next().is_some());
        declared.map(|sort| file.schema.kind(sort).name.as_str()).collect()
    }

    fn first_words(&mut self) {
        let (file, cursor) = (self.context.file, self.cursor);
        let mut words: Vec<&str> = cursor.variables.iter().rev().map(|variable| variable.name.text.as_str()).collect();
        if !matches!(self.context.expected, Expected::Address(_)) {
            words.extend(["each", SETTINGS]);
        }
        words.extend(self.keywords(file.module));
        let visible = self.context.visible(&cursor.variables);
        let mut seen = HashSet::default();
        for word in words.into_iter().filter(|word| seen.insert(*word)) {
            if let Some(target) = visible.start(word) {
                self.add_step(word, &target, None);
            }
        }
    }

    fn next_steps(&mut self, from: &Target<'a>) {
        let analysis = self.context.file.analysis;
        let value = if needs_value(from) { self.value_before() } else { None };
        // A secret has no keys to offer.
        let keys = value.as_ref().and_then(Value::entries).into_iter().flatten().map(|(key, _)| key);
        let mut names = match (&from.shape, self.context.expected) {
            (Shape::Module(module), Expected::Address(AddressUse::Resource | AddressUse::Former)) => {
                let types = self.keywords(*module).into_iter().filter(|keyword| *keyword != "module");
                types.chain(analysis.names(*module, Sort::Module)).collect()
            }
            (Shape::Struct(_), Expected::Address(_)) => return,
            (Shape::Struct(body), Expected::FieldPath) => body.settable().map(|field| field.name.as_str()).collect(),
            // The value tells which variant it is.
            (Shape::Struct(body), _) if body.is_enum() && value.is_some() => Vec::new(),
            _ => analysis.next_names(from),
        };
        names.extend(keys);
        self.narrow(&mut names);
        let mut seen = HashSet::default();
        for name in names.into_iter().filter(|name| !name.is_empty() && seen.insert(*name)) {
            let Some(target) = analysis.step(from, name) else { continue };
            let is_built_in =
                matches!(from.shape, Shape::Struct(body) if body.entity) && meta::BUILT_IN.contains(&name);
            self.add_step(name, &target, value.as_ref().and_then(|value| value.get(name)));
            if let Some(added) = self.found.items.last_mut().filter(|_| is_built_in) {
                added.rank = Rank::Unlikely;
            }
            if !is_identifier(name) || matches!(from.shape, Shape::Instances(_)) {
                self.write_as_index(name);
            }
        }
    }

    /// The value of the path before the place, in the first instance that has one.
    fn value_before(&self) -> Option<Value> {
        let (file, Spot::Step(path)) = (self.context.file, self.cursor.spot) else { return None };
        let standpoints = file.standpoints(self.context.for_each);
        let text = file.source.slice(path.span);
        standpoints
            .iter()
            .find_map(|standpoint| file.values(standpoint, &self.cursor.variables, text).into_iter().next())
    }

    fn add_step(&mut self, name: &str, target: &Target<'a>, value: Option<&Value>) {
        let context = self.context;
        let kind = match &target.subject {
            _ if target.is_incomplete() => CompletionKind::Block,
            Some(subject) if subject.parts.is_empty() => CompletionKind::Name,
            _ => CompletionKind::Field,
        };
        // What reads itself is a cycle.
        let is_itself = target.declared().map(Owner::Declared) == context.owner && context.owner.is_some();
        let rank = match context.expected {
            _ if is_itself || target.field.is_some_and(|field| field.deprecated.is_some()) => Rank::Unlikely,
            Expected::Value(wanted) => fit::rank(context.file, wanted, target, value),
            _ => Rank::Possible,
        };
        self.add(name, kind, rank, Help::of_target(context.file.analysis, target));
    }

    /// Makes the last completion write `["name"]` in place of `.name`.
    fn write_as_index(&mut self, name: &str) {
        let follows_dot = self.context.file.text()[..self.range.start].ends_with('.');
        let (is_quoted, quoted) = (self.cursor.word.is_quoted, quote(name));
        let Some(added) = self.found.items.last_mut() else { return };
        if follows_dot && !is_quoted {
            added.range.start -= 1;
            added.filter = Some(format!(".{name}"));
            added.text = Snippet::of(&format!("[{quoted}]")).finish();
        } else {
            added.text = Snippet::of(&quoted[1..quoted.len() - 1]).finish();
        }
    }
}

/// Whether only its value tells all the steps that can follow a target.
fn needs_value(target: &Target<'_>) -> bool {
    match target.shape {
        Shape::Struct(body) => body.is_enum() || body.rest.is_some(),
        Shape::Typed(ty) => !matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Choice(_)),
        Shape::Instances(_) | Shape::Untyped => true,
        Shape::Subtypes(..) | Shape::Names(..) | Shape::Module(_) | Shape::Each(_) => false,
    }
}
