//! What the word at a place names, and every other place that names the same.

use super::Location;
use super::analysis::{Analysis, FileKind, FileView};
use super::context::{AddressUse, Context, Expected};
use super::target::{Owner, Shape, Subject, Target};
use crate::base::identifier::continues_name;
use crate::base::source::Span;
use crate::base::text::Str;
use crate::schema::{SETTINGS, Sort, Type};
use crate::syntax::cursor::{Cursor, PathStep, Scanner, Spot, Word};

/// A word that names something.
pub(super) struct Mention<'a> {
    pub target: Target<'a>,
    /// The name. For a type or a subtype it is the name that follows.
    pub span: Span,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Declares,
    /// It gives a variable a value.
    Assigns,
    Reads,
}

/// A mention as a request gives it.
pub(super) struct Occurrence {
    pub location: Location,
    pub purpose: Purpose,
}

/// The path before a word, and the words after it.
pub(super) struct Spelt {
    pub before: Vec<PathStep>,
    pub word: Word,
    pub ahead: Vec<Word>,
}

impl Spelt {
    /// The path that a cursor is in. An address may be written in quotes as a whole.
    pub fn at(cursor: &Cursor<'_>, context: &Context<'_>, offset: usize) -> Option<Spelt> {
        let before = match (cursor.spot, context.expected) {
            (Spot::Step(path), _) => path.steps.clone(),
            (Spot::Value, Expected::Address(_) | Expected::FieldPath) if cursor.word.is_quoted => {
                return Spelt::in_quotes(&cursor.word, offset);
            }
            (Spot::Value, _) if !cursor.word.is_quoted => Vec::new(),
            _ => return None,
        };
        Some(Spelt { before, word: cursor.word.clone(), ahead: cursor.ahead.clone() })
    }

    fn in_quotes(address: &Word, offset: usize) -> Option<Spelt> {
        let (mut before, mut words) = (Vec::new(), Vec::new());
        let (mut start, mut depth) = (address.span.start as usize, 0);
        let is_step_end = |c: char| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            c == '.' && depth == 0
        };
        for step in address.text.split(is_step_end) {
            let name = step.split('[').next().unwrap_or_default();
            let word = Word { text: name.into(), span: Span::new(0, start, start + name.len()), is_quoted: false };
            start += step.len() + 1;
            if start > offset {
                words.push(word);
            } else {
                before.push(PathStep::Name(word));
                before.extend((name != step).then_some(PathStep::Computed));
            }
        }
        let word = words.first().filter(|word| offset <= word.span.end as usize)?.clone();
        Some(Spelt { before, word, ahead: words.split_off(1) })
    }
}

impl<'a> Mention<'a> {
    pub fn at(cursor: &Cursor<'_>, context: &Context<'a>, offset: usize) -> Option<Mention<'a>> {
        let word = &cursor.word;
        match (cursor.spot, context.expected) {
            _ if word.text.is_empty() => None,
            (Spot::ForVariable, _) => {
                let target = Target::named(Shape::Untyped, Some(Subject::of(Owner::ForVariable(word.span))));
                Some(Mention { target, span: word.span, purpose: Purpose::Declares })
            }
            (Spot::Name, _) => Mention::in_header(cursor, context, &[]),
            (Spot::Label(before), _) => Mention::in_header(cursor, context, before),
            (_, Expected::TypeName | Expected::Address(AddressUse::Former)) => None,
            _ => Mention::in_path(cursor, context, Spelt::at(cursor, context, offset)?),
        }
    }

    fn in_path(cursor: &Cursor<'_>, context: &Context<'a>, spelt: Spelt) -> Option<Mention<'a>> {
        let Spelt { before: mut steps, word, ahead } = spelt;
        let span = word.span;
        steps.push(PathStep::Name(word));
        let target = follow(cursor, context, &steps)?;
        Some(Mention { target, span, purpose: Purpose::Reads }.completed(context.file.analysis, &ahead))
    }

    /// In the name of an attribute, or in the header of a block.
    fn in_header(cursor: &Cursor<'_>, context: &Context<'a>, before: &[Word]) -> Option<Mention<'a>> {
        let FileView { analysis, module, schema, .. } = context.file;
        let (word, name) = (&cursor.word, &before.first().unwrap_or(&cursor.word).text);
        let declares = |target| Mention { target, span: word.span, purpose: Purpose::Declares };
        match context.expected {
            Expected::Locals => return analysis.declaration(module, Sort::Local, name).map(declares),
            Expected::VariableNames(module) => {
                let variable = declares(analysis.declaration(module, Sort::Variable, name)?);
                return Some(Mention { purpose: Purpose::Assigns, ..variable });
            }
            Expected::TopLevel if context.field(name).is_none() => {
                if let Some((_, sort)) = schema.unlabelled_sorts().find(|(keyword, _)| keyword == name) {
                    return Some(declares(Target::unnamed(Shape::Names(module, sort))));
                }
                let mut labels = before.iter().chain([word]).skip(1);
                let target = labels.try_fold(analysis.keyword(module, name)?, |target, label| {
                    analysis.step(&target, &label.text).filter(|_| target.is_incomplete())
                })?;
                return Some(declares(target).completed(analysis, &cursor.ahead));
            }
            _ => {}
        }
        let field = context.field(name);
        if before.is_empty() {
            let shape =
                context.fields().and_then(|fields| fields.body.type_of(name)).map_or(Shape::Untyped, Shape::Typed);
            return Some(declares(Target { field, ..Target::named(shape, context.part(name)) }));
        }
        let ty = &field?.ty;
        let body = &schema.structs[ty.body()?];
        if let ([_], Some(variant)) = (before, schema.variant(body, &word.text)) {
            return Some(declares(Target::unnamed(Shape::Struct(variant))));
        }
        let subject = context.part(name)?.part(&word.text).filter(|_| matches!(ty, Type::Map(_)));
        Some(declares(Target::named(Shape::Struct(body), subject)))
    }

    /// A type or a subtype stands for the whole address that it starts.
    fn completed(mut self, analysis: &'a Analysis, ahead: &[Word]) -> Mention<'a> {
        for word in ahead {
            let next = analysis.step(&self.target, &word.text).filter(|_| self.target.is_incomplete());
            let Some(next) = next else { break };
            (self.target, self.span) = (next, word.span);
        }
        self
    }
}

/// Where a path leads from the place of a cursor.
pub(super) fn follow<'a>(cursor: &Cursor<'_>, context: &Context<'a>, steps: &[PathStep]) -> Option<Target<'a>> {
    let file = context.file;
    if let Expected::FieldPath = context.expected {
        let entity = Target::named(Shape::Struct(file.schema.body(context.sort?)), context.owner.map(Subject::of));
        return steps.iter().try_fold(entity, |target, step| file.analysis.step(&target, step.name()?));
    }
    let target = context.visible(&cursor.variables).follow(steps)?;
    // A file of variables can read nothing that is declared.
    let is_declared = target.is_incomplete() || target.declared().is_some();
    (file.kind != FileKind::Variables || !is_declared).then_some(target)
}

impl<'a> FileView<'a> {
    /// What is named at an offset.
    pub fn mention(self, offset: usize) -> Option<Mention<'a>> {
        let mut scanner = Scanner::new(self.text());
        let cursor = scanner.cursor(offset);
        Mention::at(&cursor, &Context::new(self, &cursor.around), offset)
    }

    /// Every place in the configuration that names a subject, which is seen from this file.
    pub fn occurrences(self, subject: &Subject) -> Vec<Occurrence> {
        let name = self.spelling(subject);
        let files: Vec<FileView<'_>> = match subject.owner {
            Owner::ForVariable(_) => vec![self],
            _ => self.analysis.files().collect(),
        };
        files.into_iter().flat_map(|file| file.find(subject, &name)).collect()
    }

    /// The word that names a subject. A singleton has only its type.
    pub fn spelling(self, subject: &Subject) -> Str {
        let own = || match subject.owner {
            Owner::Declared(declared) => self.analysis.site(declared).map(|site| match &site.declaration.name {
                name if name.is_empty() => self.schema.kind(site.declaration.sort).name.clone(),
                name => name.clone(),
            }),
            Owner::Settings => Some(SETTINGS.into()),
            Owner::ForVariable(span) => Some(self.source.slice(span).into()),
        };
        subject.parts.last().cloned().or_else(own).unwrap_or_default()
    }

    /// Tries each place where the text has the name as a whole word.
    fn find(self, subject: &Subject, name: &str) -> Vec<Occurrence> {
        let text = self.text();
        let (mut scanner, mut found) = (None, Vec::new());
        for (offset, _) in text.match_indices(name).filter(|_| !name.is_empty()) {
            let span = Span::new(0, offset, offset + name.len());
            if text[..offset].ends_with(continues_name) || text[span.end as usize..].starts_with(continues_name) {
                continue;
            }
            let cursor = scanner.get_or_insert_with(|| Scanner::new(text)).cursor(offset);
            if let Some(mention) = Mention::at(&cursor, &Context::new(self, &cursor.around), offset)
                && mention.span == span
                && mention.target.is_named
                && mention.target.subject.as_ref() == Some(subject)
            {
                found.push(Occurrence { location: Location::of(self.source, span), purpose: mention.purpose });
            }
        }
        found
    }
}
