//! Which literals an excerpt may show. All are hidden until checking has found that they cannot be secrets.

use super::Checker;
use crate::base::sorting;
use crate::base::source::{Sources, Span};
use crate::base::suggest;
use crate::expr::functions;
use crate::schema::{Sort, Struct, Type, built_in};
use crate::syntax::ast::{Attribute, Expr, ExprKind, Item};
use crate::syntax::literals;
use crate::value::Value;

/// Lets excerpts show these spans, which may lie in several files.
pub(super) fn expose(sources: &dyn Sources, mut spans: Vec<Span>) {
    sorting::sort_by_key(&mut spans, |span| span.file);
    spans.chunk_by(|a, b| a.file == b.file).for_each(|of_file| sources.of(of_file[0]).expose(of_file));
}

impl Checker<'_> {
    /// Lets excerpts show the value of an attribute that takes no secret, as far as it is certain to be that alone.
    pub(super) fn expose(&mut self, attribute: &Attribute) {
        self.expose_value(&attribute.expr, attribute.span);
    }

    /// Lets excerpts show the value of an unknown attribute, if no field that it may be meant for can take a secret.
    pub(super) fn expose_unknown(&mut self, body: &Struct, item: &Item, depth: usize) {
        let (Some(site), Some(attribute)) = (self.site, item.attribute()) else { return };
        let is_of_program = matches!(site.declaration.sort, Sort::Entity(_) | Sort::Setting | Sort::Settings)
            && !std::ptr::eq(body, &built_in::LIFECYCLE.body);
        // Among the settings, it may be meant as the value of a variable.
        let may_be_variable =
            depth == 0 && site.declaration.sort.is_setting() && site.scope.names(Sort::Variable).is_some();
        let may_be_secret = *self.schema_may_hold_secrets.get_or_init(|| self.schema.may_hold_secrets());
        if is_of_program && !may_be_variable && !may_be_secret {
            self.expose(attribute);
        }
    }

    /// Lets excerpts show the keys of an object that is written out, where those are names and only its values may be
    /// secrets.
    pub(super) fn expose_keys(&mut self, value: &Expr) {
        if let ExprKind::Object(entries) = &value.kind
            && !self.current.damaged
        {
            self.plain.extend(entries.iter().filter(|[key, _]| key.literal().is_some()).map(|[key, _]| key.span));
        }
    }

    fn expose_value(&mut self, value: &Expr, mut shown: Span) {
        // In a damaged block, any literal may be another field's.
        if self.current.damaged {
            return;
        }
        if value.is_broken() {
            shown.end = shown.start + certain_length(self.sources.slice(shown)) as u32;
        } else if value.literal().is_none() {
            value.walk(&mut |expr| {
                if let ExprKind::Call(call) = &expr.kind
                    && call.name != "sensitive"
                    && is_like_sensitive(&call.name)
                {
                    shown.end = shown.end.min(call.name_span.end);
                }
            });
        }
        self.plain.push(shown);
        // The parts of a merged value lie in the files of their layers.
        let parts: &[Expr] = match &value.kind {
            ExprKind::List(parts) | ExprKind::Merged(parts) => parts,
            ExprKind::Object(entries) => entries.as_flattened(),
            _ => &[],
        };
        parts.iter().filter(|part| part.span.file != shown.file).for_each(|part| self.expose_value(part, part.span));
    }

    /// In a value of a type that may hold secrets, lets excerpts show the keys, the variants, and the fields that take none.
    pub(super) fn expose_structure(&mut self, ty: &Type, value: &Expr) {
        // Which variant an untagged value is, only fitting tells.
        if self.current.damaged || ty.is_sensitive() || matches!(ty.bare(), Type::Untagged(_)) {
            return;
        }
        match &value.kind {
            ExprKind::List(elements) => {
                for (position, element) in elements.iter().enumerate() {
                    self.expose_structure(ty.part(position).unwrap_or(ty), element);
                }
            }
            ExprKind::Object(entries) => {
                for [key, entry] in entries {
                    self.plain.extend(key.literal().map(|_| key.span));
                    match (ty.bare(), key.literal().and_then(Value::as_str)) {
                        (Type::Struct(body), Some(name)) => self.expose_entry(&self.schema.structs[*body], name, entry),
                        (Type::Struct(_), None) => {}
                        (other, _) => self.expose_structure(other.inner().unwrap_or(other), entry),
                    }
                }
            }
            ExprKind::Literal(word) => {
                let body = ty.body().map(|body| &self.schema.structs[body]);
                if body.zip(word.as_str()).is_some_and(|(body, word)| self.schema.variant(body, word).is_some()) {
                    self.plain.push(value.span);
                }
            }
            _ => {}
        }
    }

    fn expose_entry(&mut self, body: &Struct, name: &str, entry: &Expr) {
        let fields: Vec<_> = self.schema.fields_named(body, name).collect();
        if body.is_tag(name) || (!fields.is_empty() && fields.iter().all(|field| !field.secret)) {
            self.expose_value(entry, entry.span);
        } else if let [field] = fields[..] {
            self.expose_structure(&field.ty, entry);
        }
    }

    /// In a value with a syntax error, which is hidden whole, lets excerpts show each `name =` of the body's own fields.
    pub(super) fn expose_field_names(&mut self, body: &Struct, value: Span) {
        let text = self.sources.slice(value);
        let found = literals(value.file, text);
        let mut quoted = [found.doubtful, found.secret].concat();
        sorting::sort(&mut quoted);
        let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        for (sign, _) in text.match_indices('=') {
            let head = text[..sign].trim_end_matches([' ', '\t']);
            let before = head.trim_end_matches(is_name_char);
            let literal = quoted.get(quoted.partition_point(|literal| literal.end as usize <= before.len()));
            let is_quoted = literal.is_some_and(|literal| literal.start as usize <= sign);
            if !is_quoted && before.ends_with([' ', '\t', ',', ';']) && body.field(&head[before.len()..]).is_some() {
                let start = before.trim_end_matches([' ', '\t']).len();
                let end = text.len() - text[sign + 1..].trim_start_matches([' ', '\t']).len();
                self.plain.push(Span::new(value.file, value.start as usize + start, value.start as usize + end));
            }
        }
    }
}

fn is_like_sensitive(word: &str) -> bool {
    let is_misspelt = || functions::find(word).is_none() && suggest::nearest(word, ["sensitive"]).is_some();
    word == "sensitive" || (word.len() >= 6 && is_misspelt())
}

/// How much of a value with a syntax error is safe to show. The error may have made it swallow another attribute, or
/// torn a call of `sensitive` apart.
fn certain_length(text: &str) -> usize {
    let before_sign = &text[..text.find('=').unwrap_or(text.len())];
    let mut length = 0;
    for piece in before_sign.split_inclusive(|c: char| !c.is_alphanumeric()) {
        if is_like_sensitive(piece.trim_end_matches(|c: char| !c.is_alphanumeric())) {
            break;
        }
        length += piece.len();
    }
    length
}
