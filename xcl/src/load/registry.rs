//! The types and functions that a program's configuration may use.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::render::{self, text};
use xcl_core::run::Evaluation;
use xcl_core::schema::Schema;

use crate::{Address, Block, Code, Config, Entity, Error, Finding, Function, TextOptions};

type Rule = dyn Fn(&Config) -> Vec<Finding> + Send + Sync;
#[cfg(feature = "apply")]
type Policy = dyn Fn(&crate::Plan) -> Vec<Finding> + Send + Sync;

/// The types, functions, rules and providers of a program. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Registry {
    pub(crate) schema: Arc<Schema>,
    pub(crate) rules: Vec<Arc<Rule>>,
    /// By the place of their type in the schema.
    #[cfg(feature = "apply")]
    pub(crate) providers: std::collections::BTreeMap<usize, Arc<dyn crate::engine::AnyProvider>>,
    #[cfg(feature = "apply")]
    pub(crate) policies: Vec<Arc<Policy>>,
    #[cfg(all(feature = "plugins", unix))]
    pub(crate) plugins: Vec<Arc<crate::plugin::Plugin>>,
}

impl Registry {
    /// A registry with only the built-in blocks and functions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers an entity type under a block keyword, `"app"`, or a keyword and a subtype, `"database.postgres"`.
    ///
    /// An enum is registered under a keyword alone, and its variants are the subtypes.
    ///
    /// It fails if the name is taken or reserved, if the struct's labels do not fit the subtype, or if a string
    /// default does not fit its field.
    pub fn register<T: Entity>(&mut self, name: &str) -> Result<(), Error> {
        Arc::make_mut(&mut self.schema).register::<T>(name, false).map(drop).map_err(Problem::into_error)
    }

    /// Registers the program's settings: the attributes and blocks that stand beside the entities in the root's files.
    ///
    /// Configuration reads them as `settings.api.port`, and the program with [`Config::settings`]. A block whose
    /// keyword is also a type's is an entity. It fails if settings are registered already.
    pub fn settings<T: Block + Send + Sync + 'static>(&mut self) -> Result<(), Error> {
        Arc::make_mut(&mut self.schema).register_settings::<T>().map_err(Problem::into_error)
    }

    /// Registers a provider's entity type, as [`register`](Self::register) does, and the provider for it.
    #[cfg(feature = "apply")]
    pub fn provide<P: crate::Provider>(&mut self, name: &str, provider: P) -> Result<(), Error> {
        let kinds = Arc::make_mut(&mut self.schema).register::<P::Entity>(name, true).map_err(Problem::into_error)?;
        let provider = crate::engine::any_provider(provider);
        self.providers.extend(kinds.map(|kind| (kind, provider.clone())));
        Ok(())
    }

    /// Registers a lookup's entity type, as [`register`](Self::register) does, and the lookup that fills it in.
    #[cfg(feature = "apply")]
    pub fn lookup<L: crate::Lookup>(&mut self, name: &str, lookup: L) -> Result<(), Error> {
        let kinds = Arc::make_mut(&mut self.schema).register_lookup::<L::Entity>(name).map_err(Problem::into_error)?;
        let lookup = crate::engine::any_lookup(lookup);
        self.providers.extend(kinds.map(|kind| (kind, lookup.clone())));
        Ok(())
    }

    /// Registers a closure as a function of the language.
    ///
    /// Its arguments convert as fields do. If one is sensitive, so is the result, and the closure's error is not
    /// shown. If a built-in function has the same name, this one takes its place.
    pub fn function<Arguments, F: Function<Arguments>>(&mut self, name: &str, function: F) -> Result<(), Error> {
        self.documented_function(name, "", function)
    }

    /// Like [`function`](Self::function), with a line of help for [`docs`](Self::docs).
    pub fn documented_function<Arguments, F: Function<Arguments>>(
        &mut self,
        name: &str,
        help: &str,
        function: F,
    ) -> Result<(), Error> {
        Arc::make_mut(&mut self.schema)
            .add_function(name, help, F::__XCL_PARAMETERS, function.__xcl_callback())
            .map_err(Problem::into_error)
    }

    /// Adds a rule over the whole configuration, for what no single entity's validator can see.
    ///
    /// Rules run once all else is valid: in `load`, `validate` and a plan. An entity with a value that waits for a
    /// provider is absent from what they see, so they run again after an apply, where what they find is a warning.
    pub fn rule(&mut self, rule: impl Fn(&Config) -> Vec<Finding> + Send + Sync + 'static) {
        self.rules.push(Arc::new(rule));
    }

    /// Adds a policy, for what only a plan can tell, such as that a database would be deleted.
    ///
    /// It sees every plan, that of a destroy too, before anything is changed. With an error there is no plan, and so
    /// no apply. Its warnings are among the plan's.
    #[cfg(feature = "apply")]
    pub fn policy(&mut self, policy: impl Fn(&crate::Plan) -> Vec<Finding> + Send + Sync + 'static) {
        self.policies.push(Arc::new(policy));
    }

    /// Keeps each plugin that is started from now on running, until the result is dropped.
    pub(crate) fn begin_run(&self) -> Vec<Arc<dyn Send + Sync>> {
        #[cfg(all(feature = "plugins", unix))]
        return self.plugins.iter().map(|plugin| plugin.run() as _).collect();
        #[cfg(not(all(feature = "plugins", unix)))]
        Vec::new()
    }

    /// What the rules find in a configuration.
    pub(crate) fn findings(&self, config: &Config) -> Vec<Problem> {
        config.problems(self.rules.iter().flat_map(|rule| rule(config)))
    }

    /// What the rules find in an evaluation that has no error, and in which providers may have yet to run.
    pub(crate) fn run_rules(&self, evaluation: &Evaluation) -> Vec<Problem> {
        if self.rules.is_empty() { Vec::new() } else { self.findings(&Config::unfinished(evaluation)) }
    }

    /// Reads the address of an entity, an output or a variable, such as `module.site["eu"].app.web`.
    pub fn address(&self, text: &str) -> Result<Address, Error> {
        self.schema.parse_address(text).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("`{text}` is not the address of a registered type")).into_error()
        })
    }

    /// An entity as the text of the block at an address, such as `"app.web"`.
    ///
    /// The text loads to an equal value. It fails for what has no text, such as NaN or a whole entity without an
    /// address, and if the entity's labels are not the address's.
    pub fn to_text<T: Entity>(&self, address: &str, entity: &T, options: TextOptions) -> Result<String, Error> {
        text::built_by_hand(&self.schema, address, TypeId::of::<T>(), entity.to_value(), options)
            .map_err(Problem::into_error)
    }

    /// A Markdown reference of the settings and of every type and function, from their doc comments.
    pub fn docs(&self) -> String {
        render::reference(&self.schema, None)
    }

    /// A commented block of a type to start from, which validates as it stands. `"settings"` gives a file of
    /// settings.
    pub fn template(&self, name: &str) -> Result<String, Error> {
        render::template(&self.schema, name, crate::Format::Hcl).map_err(Problem::into_error)
    }

    /// A JSON Schema (draft 7) of the TOML, YAML and JSON files for these types, with which editors complete and
    /// check them. Nothing in it is required, since another layer may give what one file leaves out.
    #[cfg(any(feature = "toml", feature = "yaml", feature = "json"))]
    pub fn json_schema(&self) -> String {
        render::json_schema(&self.schema)
    }

    /// The registry's types and function signatures as versioned JSON.
    #[inline]
    pub fn to_json(&self) -> Result<String, Error> {
        self.schema.to_json().map_err(Problem::into_error)
    }

    /// The registry that [`to_json`](Self::to_json) describes, for validating without the Rust types.
    ///
    /// It has no validators, rules or providers, and the results of the program's functions are unknown to it.
    #[inline]
    pub fn from_json(json: &str) -> Result<Registry, Error> {
        let mut registry = Registry::new();
        *Arc::make_mut(&mut registry.schema) = Schema::from_json(json).map_err(Problem::into_error)?;
        Ok(registry)
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry").field("types", &self.schema.titles().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}
