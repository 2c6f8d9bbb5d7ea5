//! Makes an outline of the items of a file. Labels become keys of tables, or entries in them.

use std::sync::Arc;

use foldhash::HashMap;

use super::comments::Comments;
use super::{Member, Outline};
use crate::base::format::Format;
use crate::base::identifier::is_identifier;
use crate::base::source::{Source, Span};
use crate::base::text::{Str, clip};
use crate::convert::fit::is_opaque;
use crate::diagnostic::{Code, Problem};
use crate::program::statements::spelt_address;
use crate::render::purpose::Purpose;
use crate::schema::body_rules::Count;
use crate::schema::{DefaultValue, Field, Role, Schema, Sort, Struct};
use crate::syntax::ast::{Block, Body, Content, Expr, ExprKind, Item};
use crate::value::{SENSITIVE, Value};

pub(super) struct Outliner<'a> {
    pub schema: &'a Schema,
    pub source: &'a Arc<Source>,
    pub format: Format,
    pub purpose: Purpose,
    pub comments: Comments,
}

/// A table while blocks are added to it under their labels.
#[derive(Default)]
struct Table {
    members: Vec<Member>,
    /// The tables of labels inside it, with their positions among the members.
    labels: HashMap<Str, (usize, Table)>,
}

impl Table {
    fn inside(&mut self, key: &Str) -> &mut (usize, Table) {
        self.labels.entry(key.clone()).or_insert_with(|| {
            self.members.push(Member::new(key.clone(), Outline::Table(Vec::new())));
            (self.members.len() - 1, Table::default())
        })
    }

    /// Adds the block of a keyword, under its labels or as the next of a list. An example makes all of the keyword one.
    fn add(&mut self, keyword: &Str, labels: &[Str], is_listed: bool, mut block: Member) {
        let Some((last, outer)) = labels.split_last().or(is_listed.then_some((&block.key, &[]))) else {
            return self.members.push(Member { key: keyword.clone(), ..block });
        };
        let (last, position) = (last.clone(), self.inside(keyword).0);
        let first = &mut self.members[position];
        if is_listed {
            first.value = Outline::List(Vec::new());
        }
        if std::mem::take(&mut block.is_example) {
            first.is_example = true;
            first.comments.append(&mut block.comments);
        }
        let table = outer.iter().fold(&mut self.inside(keyword).1, |table, label| &mut table.inside(label).1);
        table.members.push(Member { key: last, ..block });
    }

    fn finish(mut self) -> Vec<Member> {
        for (position, table) in self.labels.into_values() {
            if let Outline::List(members) | Outline::Table(members) = &mut self.members[position].value {
                *members = table.finish();
            }
        }
        self.members
    }
}

impl Outliner<'_> {
    pub fn file(&mut self, body: &Body) -> Result<Vec<Member>, Problem> {
        let mut table = Table::default();
        for item in &body.items {
            let settings = self.schema.settings_body();
            let is_setting = settings.is_some_and(|settings| settings.field(&item.name).is_some());
            match item
                .block()
                .filter(|_| !is_setting || (self.schema.has_type(&item.name) && !self.schema.is_single_file))
            {
                Some(block) => self.entity(item, block, &mut table)?,
                None => self.item(settings, item, &mut table)?,
            }
        }
        Ok(table.finish())
    }

    fn entity(&mut self, item: &Item, block: &Block, table: &mut Table) -> Result<(), Problem> {
        let mut kinds = self.schema.sorts_named(&item.name).filter(|(sort, _)| matches!(sort, Sort::Entity(_)));
        let subtype = block.label(0).map_or("", |label| label);
        let Some((sort, _)) = kinds.find(|(_, kind)| kind.subtype.is_empty() || kind.has_subtype(subtype)) else {
            return Err(self.cannot_hold(item.head, &format!("a `{}` block", clip(&item.name))));
        };
        let labels: Vec<Str> = block.labels.iter().map(|label| label.text.clone()).collect();
        let member = self.block(item, Some(self.schema.body(sort)), Vec::new())?;
        table.add(&item.name, &labels, false, member);
        Ok(())
    }

    fn item(&mut self, owner: Option<&Struct>, item: &Item, table: &mut Table) -> Result<(), Problem> {
        let field = owner.and_then(|owner| owner.field(&item.name)).map(|(_, field)| field);
        let is_example = self.purpose == Purpose::Template && field.is_some_and(|field| self.is_example(field));
        match (&item.content, field) {
            (Content::Attribute(attribute), _) if self.is_left_out(&attribute.expr, field) => {}
            (Content::Attribute(attribute), _) => {
                let member = self.member(item.name.clone(), item.head, &attribute.expr)?;
                table.members.push(Member { is_example, ..member });
            }
            (Content::Block(block), Some(field)) => {
                let (fields, name) = (self.schema.block_struct(field, block), self.schema.block_name(field, block));
                let by_name = name.filter(|_| field.count() == Count::ByName);
                let tag =
                    fields.filter(|fields| fields.variant_of.is_some()).map(|fields| &fields.tag).zip(block.label(0));
                let label =
                    fields.and_then(Struct::label).map(|label| &label.name).zip(name.filter(|_| by_name.is_none()));
                let entry =
                    |(key, text): (&Str, &Str)| Member::new(key.clone(), Outline::Scalar(Value::string(text.clone())));
                let member = self.block(item, fields, tag.into_iter().chain(label).map(entry).collect())?;
                table.add(
                    &item.name,
                    by_name.cloned().as_slice(),
                    field.count() == Count::List,
                    Member { is_example, ..member },
                );
            }
            (Content::Block(_), None) => {
                return Err(self.cannot_hold(item.head, &format!("a `{}` block", clip(&item.name))));
            }
        }
        Ok(())
    }

    /// JSON has no comments, so it spells the defaults out and leaves the other optional fields away.
    fn is_example(&self, field: &Field) -> bool {
        let is_single_block =
            field.role == Role::Block && field.optional && !field.is_repeated() && !field.ty.is_optional();
        let has_default = field
            .default
            .as_ref()
            .and_then(DefaultValue::get)
            .is_some_and(|default| !default.is_null() && !default.is_sensitive());
        let holds_no_required =
            || field.ty.body().is_some_and(|body| !self.schema.structs[body].fields.iter().any(Field::is_required));
        !field.is_required()
            && !(self.format == Format::Json && (has_default || (is_single_block && holds_no_required())))
    }

    /// Whether a null that leaves its field out would mean `None` against the field's default in the new format.
    fn is_left_out(&self, expr: &Expr, field: Option<&Field>) -> bool {
        let has_default = field.is_some_and(|field| field.ty.is_optional() && field.default.is_some());
        let is_null = expr.literal().is_some_and(Value::is_null);
        match self.purpose {
            Purpose::Value => false,
            Purpose::Template => is_null,
            Purpose::Conversion => is_null && field.is_some() && (has_default || self.format == Format::Toml),
        }
    }

    /// A block without its key. Its `first` entries come before its items.
    fn block(&mut self, item: &Item, fields: Option<&Struct>, first: Vec<Member>) -> Result<Member, Problem> {
        let (above, beside) = self.comments.take(item.head);
        let mut table = Table { members: first, ..Table::default() };
        for inner in item.block().iter().flat_map(|block| &block.body.items) {
            self.item(fields, inner, &mut table)?;
        }
        Ok(Member { comments: [above, beside].concat(), ..Member::new(Str::default(), Outline::Table(table.finish())) })
    }

    /// `start` is where its comments stand.
    fn member(&mut self, key: Str, start: Span, expr: &Expr) -> Result<Member, Problem> {
        let (above, beside) = self.comments.take(start);
        Ok(Member { comments: [above, beside].concat(), ..Member::new(key, self.value(expr)?) })
    }

    fn value(&mut self, expr: &Expr) -> Result<Outline, Problem> {
        Ok(match &expr.kind {
            ExprKind::Literal(value) if value.is_explicit_null() => Outline::Scalar(Value::NULL),
            ExprKind::Literal(value) if is_opaque(value) => {
                return Err(Problem::new(Code::NoText, "a number that is not finite cannot be written")
                    .at(self.source, expr.span));
            }
            ExprKind::Literal(value) => Outline::Scalar(value.clone()),
            ExprKind::Negate(inner) if inner.literal().and_then(Value::as_number).is_some() => Outline::Scalar(
                inner.literal().and_then(Value::as_number).map_or(Value::NULL, |own| Value::number(own.neg())),
            ),
            ExprKind::List(items) => Outline::List(
                items.iter().map(|item| self.member(Str::default(), item.span, item)).collect::<Result<_, _>>()?,
            ),
            ExprKind::Object(entries) => {
                let mut members = Vec::new();
                for [key, value] in entries {
                    let name = key.key_text().ok_or_else(|| self.cannot_hold(key.span, "an expression"))?;
                    members.push(Member { keeps_place: true, ..self.member(name, key.span, value)? });
                }
                Outline::Table(members)
            }
            _ => Outline::Scalar(
                self.reference(expr).ok_or_else(|| self.cannot_hold(expr.span, "an expression"))?.into(),
            ),
        })
    }

    /// The string that stands for a reference to a whole entity.
    fn reference(&self, expr: &Expr) -> Option<String> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        if let Some(quoted) = &reference.quoted {
            return Some(quoted.text.to_string());
        }
        // The placeholder of a secret reads as a word in parentheses.
        if self.purpose != Purpose::Conversion
            && SENSITIVE.trim_matches(['(', ')']) == self.source.slice(reference.root)
            && reference.steps.is_empty()
        {
            return Some(SENSITIVE.to_owned());
        }
        let address = self.schema.parse_address(&spelt_address(expr, self.source)?.to_string())?;
        // A name such as `api.example.com` is easier to read alone than in quotes inside quotes.
        let is_name_clearer =
            !is_identifier(&address.name.block) && !address.name.block.is_empty() && address.key().is_none();
        let text = if is_name_clearer && self.purpose == Purpose::Conversion {
            address.name.block.to_string()
        } else {
            address.to_string()
        };
        matches!(self.schema.sort_of(&address)?, Sort::Entity(_)).then_some(text)
    }

    fn cannot_hold(&self, span: Span, what: &str) -> Problem {
        Problem::new(Code::NoText, format!("a {} file cannot hold {what}", self.format)).at(self.source, span)
    }
}
