//! What is served, under which names.

use std::collections::BTreeMap;

use xcl_core::run_time::{self, DescribedType, Shape, Signature};

use crate::Registry;
use crate::plugin::protocol::messages::{ProviderSchema, Schema, ServerCapabilities};
use crate::plugin::protocol::schema;

/// The words that OpenTofu keeps for itself in a resource's block, and in a provider's.
const WORDS_IN_RESOURCES: [&str; 8] =
    ["connection", "count", "depends_on", "for_each", "lifecycle", "locals", "provider", "provisioner"];
const WORDS_IN_SETTINGS: [&str; 8] =
    ["alias", "count", "depends_on", "for_each", "lifecycle", "locals", "source", "version"];

pub(super) struct Catalog {
    pub settings: Option<DescribedType>,
    /// The resources and the lookups.
    pub types: BTreeMap<String, DescribedType>,
    pub functions: Vec<Signature>,
}

fn is_plain_name(name: &str, separator: char) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == separator)
}

/// Adds a sentence for each member, at any depth, whose name a host refuses.
fn check_names(owner: &str, shape: &Shape, words: &[&str], refusals: &mut Vec<String>) {
    for member in shape.element().unwrap_or(shape).members() {
        let path = format!("{owner}.{}", member.name);
        if words.contains(&member.name.as_str()) {
            refusals.push(format!("`{path}` has a name that OpenTofu keeps for itself"));
        } else if !is_plain_name(&member.name, '_') {
            refusals.push(format!("`{path}` needs a name of small letters, digits and `_`"));
        }
        check_names(&path, &member.shape, &[], refusals);
    }
}

impl Catalog {
    /// The error has a sentence for each thing that cannot be served.
    pub fn of(name: &str, registry: &Registry) -> Result<Catalog, Vec<String>> {
        let described = run_time::describe(&registry.schema)?;
        let (mut types, mut refusals) = (BTreeMap::new(), Vec::new());
        if !is_plain_name(name, '-') {
            refusals.push("a plugin's name is made of small letters, digits and `-`".to_owned());
        }
        if !registry.rules.is_empty() || !registry.policies.is_empty() {
            refusals.push(
                "a plugin sees one resource at a time, so it cannot run the registry's rules or policies".to_owned(),
            );
        }
        described.settings.iter().for_each(|ty| check_names(&ty.title, &ty.shape, &WORDS_IN_SETTINGS, &mut refusals));
        for ty in described.types {
            check_names(&ty.title, &ty.shape, &WORDS_IN_RESOURCES, &mut refusals);
            // A host finds a type's plugin by the word before the first `_`.
            let own = ty.title.replace('.', "_");
            let served_as = if own.starts_with(&format!("{name}_")) { own } else { format!("{name}_{own}") };
            if let Some(other) = types.insert(served_as.clone(), ty) {
                refusals.push(format!("`{}` and another type would both be `{served_as}`", other.title));
            }
        }
        let namespaced = described.functions.iter().filter(|function| function.name.contains("::"));
        refusals
            .extend(namespaced.map(|function| format!("the function `{}` needs a name without `::`", function.name)));
        if refusals.is_empty() {
            Ok(Catalog { settings: described.settings, types, functions: described.functions })
        } else {
            Err(refusals)
        }
    }

    pub fn schema(&self, registry: &Registry) -> ProviderSchema {
        let described =
            |ty: &DescribedType| Schema { version: served_version(ty), block: Some(schema::block(&ty.shape, &ty.doc)) };
        let types = |is_lookup: bool| {
            let wanted = self.types.iter().filter(|(_, ty)| registry.schema.is_lookup(ty.sort) == is_lookup);
            wanted.map(|(name, ty)| (name.clone(), described(ty))).collect()
        };
        ProviderSchema {
            settings: Some(
                self.settings.as_ref().map_or(Schema { version: 0, block: Some(Default::default()) }, described),
            ),
            resources: types(false),
            lookups: types(true),
            diagnostics: Vec::new(),
            capabilities: Some(ServerCapabilities { plans_destroys: false, is_schema_optional: true }),
            functions: self
                .functions
                .iter()
                .map(|function| (function.name.clone(), schema::function(function)))
                .collect(),
        }
    }
}

/// The protocol counts versions from 0, and a struct from 1.
pub(super) fn served_version(ty: &DescribedType) -> i64 {
    i64::from(ty.version) - 1
}
