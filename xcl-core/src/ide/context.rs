//! What the schema expects at a place, told from the blocks and values around it.

use super::analysis::{FileKind, FileView};
use super::fields::{Fields, block_body};
use super::target::{Owner, Subject, Visible};
use crate::base::source::Sources;
use crate::base::words::{DEPENDS_ON, FOR_EACH};
use crate::program::module::Site;
use crate::run::inspect::may_be_secret;
use crate::schema::{Field, Level, Reading, Schema, Sort, Struct, Type, ValueKind};
use crate::syntax::cursor::{Enclosure, ForVariable, Word};

#[derive(Clone, Copy)]
pub(super) enum Expected<'a> {
    /// Blocks that declare something, and the settings.
    TopLevel,
    /// The attributes and blocks of a body.
    Body(Fields<'a>),
    /// The keys of an object that stands for a struct.
    Object(Fields<'a>),
    /// The keys of an object for an untagged enum of which several variants are objects.
    ObjectOfVariant(&'a Type),
    /// The attributes of a `locals` block.
    Locals,
    /// The names of a module's variables, in a file of variables or in `variables = { … }`.
    VariableNames(usize),
    /// An object of values for a module's variables.
    Inputs(usize),
    Value(&'a Type),
    /// The keys of a map whose values are of this type.
    Keys(&'a Type),
    /// The name of one of an enum's variants.
    Variant(&'a Struct),
    Address(AddressUse),
    /// The path of a field of the entity, in `ignore_changes`.
    FieldPath,
    /// A variable's type.
    TypeName,
    /// The path of a module, which may lead to this one.
    ModuleSource(Option<usize>),
    /// The schema does not say.
    Anything,
}

impl<'a> Expected<'a> {
    /// What is expected inside an object of a type.
    fn in_object(schema: &'a Schema, ty: &'a Type) -> Expected<'a> {
        match ty.bare() {
            Type::Struct(body) => Expected::Object(Fields { body: &schema.structs[*body], level: Level::Plain }),
            Type::Map(values) => Expected::Keys(values),
            _ => Expected::Anything,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AddressUse {
    /// An entry of `depends_on`.
    Dependency,
    /// The `to` of a `moved` or an `import` block, which may lie inside a module.
    Resource,
    /// An address that is given up, and so names nothing that is declared.
    Former,
}

pub(super) struct Context<'a> {
    pub file: FileView<'a>,
    pub expected: Expected<'a>,
    /// The sort of the top-level block.
    pub sort: Option<Sort>,
    /// The declaration that is being written.
    pub owner: Option<Owner>,
    /// The part of it that is being written, as long as a path could lead there.
    pub subject: Option<Subject>,
    /// The expression that the top-level block is repeated over, unless this is in that.
    pub for_each: Option<&'a str>,
    /// What is written here may be a secret, so its value is not shown.
    pub is_secret: bool,
}

impl<'a> Context<'a> {
    pub fn new(file: FileView<'a>, around: &[Enclosure<'_>]) -> Context<'a> {
        let expected = match file.kind {
            FileKind::Variables => Expected::VariableNames(file.module),
            _ => Expected::TopLevel,
        };
        let mut context =
            Context { file, expected, sort: None, owner: None, subject: None, for_each: None, is_secret: false };
        for enclosure in around {
            context.expected = context.enter(*enclosure);
        }
        context
    }

    /// The fields that a name here is one of.
    pub fn fields(&self) -> Option<Fields<'a>> {
        match self.expected {
            Expected::Body(fields) | Expected::Object(fields) => Some(fields),
            Expected::TopLevel => self.file.settings().map(|body| Fields { body, level: Level::Plain }),
            _ => None,
        }
    }

    pub fn field(&self, name: &str) -> Option<&'a Field> {
        self.fields().into_iter().chain(self.variants()).find_map(|fields| fields.find(self.file.schema, name))
    }

    /// The fields of each variant of an untagged enum that the object here may be.
    pub fn variants(&self) -> Vec<Fields<'a>> {
        let (schema, Expected::ObjectOfVariant(ty)) = (self.file.schema, self.expected) else { return Vec::new() };
        let objects = schema.types_taking(ty, ValueKind::Object).into_iter().map(|ty| Expected::in_object(schema, ty));
        objects.filter_map(|object| if let Expected::Object(fields) = object { Some(fields) } else { None }).collect()
    }

    /// The subject that an attribute, a nested block or a key of this name stands for.
    pub fn part(&self, name: &str) -> Option<Subject> {
        let name = self.field(name).map_or(name, |field| &field.name);
        match self.expected {
            Expected::TopLevel => Subject::of(Owner::Settings).part(name),
            _ => self.subject.as_ref()?.part(name),
        }
    }

    /// The sort of a top-level block, and its name.
    pub fn header<'w>(&self, words: &'w [Word]) -> Option<(Sort, &'w str)> {
        let schema = self.file.schema;
        let word = |index: usize| words.get(index).map_or("", |word| word.text.as_str());
        if let Some((_, sort)) = schema.unlabelled_sorts().find(|(keyword, _)| *keyword == word(0)) {
            return Some((sort, ""));
        }
        let mut kinds = schema.sorts().filter(|(_, kind)| kind.name == word(0));
        let (sort, kind) = kinds.find(|(_, kind)| kind.subtype.is_empty() || kind.has_subtype(word(1)))?;
        Some((sort, word(if kind.subtype.is_empty() { 1 } else { 2 })))
    }

    fn enter(&mut self, enclosure: Enclosure<'_>) -> Expected<'a> {
        let schema = self.file.schema;
        match (enclosure, self.expected) {
            (Enclosure::Block(words), _) => self.block(words),
            (Enclosure::Value(name), _) => self.value(&name.text),
            (Enclosure::Object, Expected::Inputs(module)) => Expected::VariableNames(module),
            (Enclosure::Object, Expected::Value(ty)) => match schema.types_taking(ty, ValueKind::Object)[..] {
                [only] => Expected::in_object(schema, only),
                _ => Expected::ObjectOfVariant(ty),
            },
            (Enclosure::Element(position), Expected::Value(ty)) => {
                let shorthand = ty.body().and_then(|body| schema.structs[body].shorthand_field());
                let ty = shorthand.filter(|_| matches!(ty.bare(), Type::Struct(_))).map_or(ty, |field| &field.ty);
                let list = schema.types_taking(ty, ValueKind::List).first().copied();
                list.and_then(|list| list.part(position)).map_or(Expected::Anything, Expected::Value)
            }
            (Enclosure::Element(_), same @ (Expected::Address(_) | Expected::FieldPath)) => same,
            (_, Expected::TypeName) => Expected::TypeName,
            (Enclosure::Object | Enclosure::Element(_), _) => Expected::Anything,
            (Enclosure::Argument { function, position }, _) => self.argument(&function.text, position),
            (Enclosure::Template | Enclosure::Operand, _) => {
                self.subject = None;
                Expected::Anything
            }
        }
    }

    fn argument(&mut self, function: &str, position: usize) -> Expected<'a> {
        self.is_secret |= function == "sensitive";
        match self.file.schema.functions.get(function) {
            // The arguments of these are parts of the result.
            None if matches!(function, "merge" | "concat" | "coalesce" | "try" | "sensitive") => self.expected,
            own => {
                self.subject = None;
                own.and_then(|own| own.parameters.get(position)).map_or(Expected::Anything, Expected::Value)
            }
        }
    }

    fn block(&mut self, words: &[Word]) -> Expected<'a> {
        if let (Expected::TopLevel, Some((sort, name))) = (self.expected, self.header(words)) {
            self.sort = Some(sort);
            if sort == Sort::Local {
                return Expected::Locals;
            }
            self.declare(self.file.module, sort, name);
            let repeated = self.site().filter(|site| site.declaration.repeated);
            self.for_each = repeated.and_then(|site| Some(site.sources.slice(site.body.attribute(FOR_EACH)?.span)));
            return Expected::Body(Fields { body: self.file.schema.body(sort), level: Level::Top(sort) });
        }
        let field = words.first().and_then(|name| self.field(&name.text));
        let variant = words.get(1).map(|label| label.text.as_str());
        let Some((field, body)) = field.and_then(|field| Some((field, block_body(self.file.schema, field, variant)?)))
        else {
            (self.subject, self.is_secret) = (None, true);
            return Expected::Anything;
        };
        // Any variant may be meant, and so may one that has a secret.
        self.is_secret |= body.body.is_enum();
        self.subject = self.part(&field.name);
        if let (Type::Map(_), [_, .., name]) = (&field.ty, words) {
            self.subject = self.subject.take().and_then(|blocks| blocks.part(&name.text));
        }
        Expected::Body(body)
    }

    /// Makes a declaration the subject.
    fn declare(&mut self, module: usize, sort: Sort, name: &str) {
        let declared = self.file.analysis.find(module, sort, name);
        self.owner = self.owner.or(declared.map(Owner::Declared));
        self.subject = declared.map(|declared| Subject::of(Owner::Declared(declared)));
        self.is_secret |= declared.and_then(|declared| self.file.analysis.site(declared)).is_none_or(may_be_secret)
            && sort == Sort::Variable;
    }

    fn value(&mut self, name: &str) -> Expected<'a> {
        if let Some(field) = self.field(name) {
            return self.field_value(field);
        }
        self.subject = self.part(name);
        match self.expected {
            Expected::Locals => self.declare(self.file.module, Sort::Local, name),
            Expected::VariableNames(module) => self.declare(module, Sort::Variable, name),
            Expected::Keys(values) => return Expected::Value(values),
            Expected::TypeName => return Expected::TypeName,
            Expected::Object(Fields { body, .. }) if body.is_tag(name) => return Expected::Variant(body),
            Expected::Body(_) | Expected::Object(_) | Expected::TopLevel => {
                // An unknown attribute may be a secret one that is misspelt.
                let rest = self.fields().and_then(|fields| fields.body.rest.as_deref());
                self.is_secret |= rest.is_none_or(|rest| rest.secret);
                return rest.and_then(|rest| rest.ty.inner()).map_or(Expected::Anything, Expected::Value);
            }
            _ => {}
        }
        Expected::Anything
    }

    fn field_value(&mut self, field: &'a Field) -> Expected<'a> {
        let used = self.site().and_then(|site| site.declaration.module);
        let is_for_each = field.name == FOR_EACH && self.for_each.take().is_some();
        // What a variable's default or an output's value holds is read as a part of the block itself.
        if !matches!(field.reading, Reading::VariableDefault | Reading::Published) {
            self.subject = self.part(&field.name);
        }
        match (field.reading, field.name.as_str(), used) {
            (Reading::ModuleInputs, _, Some(module)) => Expected::Inputs(module),
            (Reading::Syntax, DEPENDS_ON, _) => Expected::Address(AddressUse::Dependency),
            (Reading::Syntax, "to", _) => Expected::Address(AddressUse::Resource),
            (Reading::Syntax, "from", _) => Expected::Address(AddressUse::Former),
            (Reading::Syntax, "ignore_changes", _) => Expected::FieldPath,
            (Reading::Syntax, "source", _) => Expected::ModuleSource(used),
            (Reading::Syntax, "replace_triggered_by", _) => Expected::Value(&field.ty),
            (Reading::Syntax, ..) => Expected::TypeName,
            _ => {
                // The values of `for_each` may be on their way to secret fields.
                let may_feed_secret = |sort| is_for_each && self.file.schema.body(sort).holds_secret();
                self.is_secret |= field.secret || self.sort.is_some_and(may_feed_secret);
                Expected::Value(&field.ty)
            }
        }
    }

    /// The declaration that this is in, with all its layers merged.
    fn site(&self) -> Option<Site<'a>> {
        let Owner::Declared(declared) = self.owner? else { return None };
        self.file.analysis.site(declared)
    }

    /// What a reference can start with.
    pub fn visible<'v>(&self, variables: &'v [&'v ForVariable]) -> Visible<'a, 'v> {
        Visible { file: self.file, for_each: self.for_each, variables }
    }

    /// Whether the value here may not be shown. A module's inputs as a whole may hold any of its variables.
    pub fn hides_value(&self) -> bool {
        let Expected::Inputs(module) = self.expected else { return self.is_secret };
        let module = &self.file.analysis.program.modules[module];
        self.is_secret || (0..).map_while(|index| module.site(index)).any(may_be_secret)
    }
}
