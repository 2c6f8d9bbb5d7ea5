//! The rules for a shorthand and for an untagged enum that their text alone decides.

use quote::ToTokens;

use super::field::{Field, Role};
use super::variant::Variant;
use crate::options::{Errors, Options};

/// Checks that `shorthand`, if a struct has it, names one of the struct's attributes.
pub fn check_shorthand(options: &Options, fields: &[Field<'_>], errors: &mut Errors) {
    let Some(written) = options.text("shorthand") else { return };
    let attributes = fields.iter().filter(|field| matches!(field.role, Role::Attribute | Role::Mistaken));
    let names: Vec<&str> = attributes.map(|field| field.name.as_str()).collect();
    if !names.contains(&written.value().as_str()) {
        let message = "`shorthand` names one of this struct's own attributes, as configuration spells it";
        errors.add(written.span(), format!("{message}: {}", names.join(", ")));
    }
}

/// Checks that no variant of an untagged enum is written just as an earlier one is, and that only names have aliases.
pub fn check_variants(variants: &[(Variant<'_>, Vec<Field<'_>>)], errors: &mut Errors) {
    for (position, (variant, fields)) in variants.iter().enumerate().filter(|(_, (_, fields))| !fields.is_empty()) {
        if let Some(alias) = variant.options.get("alias") {
            errors.add(alias.span, "an untagged variant with fields is written without its name; remove `alias`");
        }
        let is_same = |earlier: &[Field<'_>]| {
            let is_restricted = earlier.iter().any(|field| field.options.has("validate"));
            !is_restricted && outline(earlier) == outline(fields)
        };
        if let Some((earlier, _)) = variants[..position].iter().find(|(_, earlier)| is_same(earlier)) {
            let (this, other) = (variant.ident(), earlier.ident());
            let fix = "give one of them another type or field, or remove `untagged`";
            errors.add(this.span(), format!("no value can be `{this}`, since it is written as `{other}` is; {fix}"));
        }
    }
}

/// The name, the type and the options of each field, in any order.
fn outline(fields: &[Field<'_>]) -> Vec<(String, String, Vec<&'static str>)> {
    let of_field = |field: &Field<'_>| {
        let options = field.options.given.iter().map(|given| given.name).filter(|name| *name != "validate").collect();
        (field.name.clone(), field.ty.to_token_stream().to_string(), options)
    };
    let mut outline: Vec<_> = fields.iter().map(of_field).collect();
    outline.sort();
    outline
}
