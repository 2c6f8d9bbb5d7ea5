//! Puts a plugin's types and functions into a registry.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use xcl_core::diagnostic::Problem;
use xcl_core::host::cause;
use xcl_core::run_time::{self, PROVIDER, Purpose};
use xcl_core::schema::{Schema, Sort};

use super::connection::Connection;
use super::{Plugin, Program, Type, block_on, cache, discover, functions};
use crate::plugin::protocol::Version;
use crate::plugin::protocol::messages::{self, ProviderSchema};
use crate::plugin::protocol::schema::Reader;
use crate::{Code, Error, Registry};

/// A plugin's file.
struct Found {
    path: PathBuf,
    hash: String,
}

fn refused(path: &Path, why: &str) -> Error {
    Problem::new(Code::Provider, format!("cannot use the plugin {}: {why}", path.display())).into_error()
}

impl Found {
    fn at(path: &Path) -> Result<Found, Error> {
        let found = || Ok(Found { path: std::path::absolute(path)?, hash: cache::hash(path)? });
        found().map_err(|error| refused(path, &cause(&error)))
    }
}

impl Registry {
    /// Registers the resources, data sources, settings and functions of a Terraform provider.
    ///
    /// The path is its program, such as `terraform-provider-random_v3.9.0`, whose name says that its settings are
    /// `provider "random"`. The program is started to ask for its schema, unless that is in the user's cache.
    pub fn plugin(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.add_plugins([path.as_ref().to_owned()])
    }

    /// Registers each `terraform-provider-*` in a directory, at any depth, as [`plugin`](Self::plugin) does.
    ///
    /// The directory may be one that `tofu init` or `tofu providers mirror` has filled. Two versions of one plugin are
    /// an error.
    pub fn plugins_in(&mut self, directory: impl AsRef<Path>) -> Result<(), Error> {
        self.plugins_in_all([directory.as_ref().to_owned()])
    }

    pub(crate) fn plugins_in_all(&mut self, directories: impl IntoIterator<Item = PathBuf>) -> Result<(), Error> {
        let unreadable = |why| Problem::new(Code::Io, format!("cannot look for plugins: {why}")).into_error();
        let lists = directories.into_iter().map(|directory| discover::plugins_in(&directory).map_err(unreadable));
        self.add_plugins(lists.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// After an error, none of them is registered.
    fn add_plugins(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<(), Error> {
        let mut by_name: BTreeMap<String, Found> = BTreeMap::new();
        for path in paths {
            let (name, found) = (discover::name_of(&path), Found::at(&path)?);
            match by_name.get(&name) {
                Some(first) if first.hash != found.hash => {
                    let (first, second) = (first.path.display(), path.display());
                    let message = format!("there are two versions of the plugin `{name}`: {first} and {second}");
                    return Err(Problem::new(Code::Provider, message).note("remove one of them").into_error());
                }
                _ => _ = by_name.insert(name, found),
            }
        }
        let mut registry = self.clone();
        for (name, found) in by_name {
            registry.add_plugin(name, &found).map_err(|why| refused(&found.path, &why))?;
        }
        *self = registry;
        Ok(())
    }

    fn add_plugin(&mut self, name: String, Found { path, hash }: &Found) -> Result<(), String> {
        let path = if discover::is_archive(path) {
            cache::unpacked(path, hash).map_err(|error| cause(&error))?
        } else {
            path.clone()
        };
        let program = Program { name, path };
        let (version, described) = schema_of(&program, hash)?;
        let (schema, reader) = (Arc::make_mut(&mut self.schema), Reader { version });
        let plugin = Arc::new(add_types(schema, &reader, program, &described)?);
        for (name, function) in &described.functions {
            let (signature, result) =
                reader.function(format!("{PROVIDER}::{}::{name}", plugin.program.name), function)?;
            let call = functions::callback(plugin.clone(), name.clone(), signature.clone(), result);
            run_time::register_function(schema, &signature, call)
                .map_err(|why| format!("for `{}`, {why}", signature.name))?;
        }
        for sort in plugin.types.keys() {
            if let Sort::Entity(kind) = sort {
                self.providers.insert(*kind as usize, plugin.clone());
            }
        }
        self.plugins.push(plugin);
        Ok(())
    }
}

fn schema_of(program: &Program, hash: &str) -> Result<(Version, ProviderSchema), String> {
    if let Some(kept) = cache::schema(hash) {
        return Ok(kept);
    }
    let program = program.clone();
    let (version, schema) = block_on(async move {
        let connection = Connection::open(&program).await?;
        Ok((connection.version, connection.schema().await?))
    })?;
    // Without a cache the plugin is asked each time.
    let _ = cache::keep_schema(hash, version, &schema);
    Ok((version, schema))
}

fn doc(described: Option<&messages::Schema>) -> &str {
    described.and_then(|described| described.block.as_ref()).map_or("", |block| &block.description)
}

fn add_types(
    schema: &mut Schema,
    reader: &Reader,
    program: Program,
    described: &ProviderSchema,
) -> Result<Plugin, String> {
    let own = described.settings.as_ref();
    let settings = reader.object(own.and_then(|own| own.block.as_ref()))?;
    let settings_place = run_time::register_settings(schema, &program.name, doc(own), &settings)?;
    let resources = described.resources.iter().map(|(name, ty)| (name.clone(), name, ty, Purpose::Resource));
    let lookups = described.lookups.iter().map(|(name, ty)| (format!("data.{name}"), name, ty, Purpose::Lookup));
    let mut types = HashMap::new();
    for (title, name, ty, purpose) in resources.chain(lookups) {
        let about = |why| format!("for `{title}`, {why}");
        let shape = reader.object(ty.block.as_ref()).map_err(about)?;
        let place =
            run_time::register_type(schema, &title, doc(Some(ty)), &shape, purpose, settings_place).map_err(about)?;
        let ty = Type { name: name.clone(), shape, version: ty.version, is_lookup: purpose == Purpose::Lookup };
        types.insert(Sort::Entity(place as u32), ty);
    }
    let capabilities = described.capabilities.clone().unwrap_or_default();
    Ok(Plugin { program, capabilities, settings, types, run: Mutex::default() })
}
