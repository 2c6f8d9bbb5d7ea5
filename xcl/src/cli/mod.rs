//! A ready-made command line for any program's configuration.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = xcl::Registry::new(); // and register types and providers
//!     xcl::cli::run(registry)
//! }
//! ```
//!
//! It has `get`, `set`, `unset`, `path`, `validate`, `show`, `eval`, `graph`, `docs`, `new`, `schema`, `lsp`, `fmt` and `completions`. A program that
//! has providers also gets `plan`, `apply`, `destroy`, `output` and `state`. It follows `NO_COLOR`, ends quietly on a
//! closed pipe, and exits with 0, with 1 for problems, or with 2 for wrong usage.

mod arguments;
#[cfg(any(feature = "toml", feature = "yaml", feature = "json"))]
mod convert;
mod default_path;
mod files;
mod fix;
mod lsp;
#[cfg(all(feature = "plugins", unix))]
mod plugins;
#[cfg(feature = "apply")]
mod resources;
mod settings;
mod terminal;
mod tools;
mod usage;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};

use crate::{Code, Loader, Registry, Search};
use arguments::{Anywhere, Common, Embedded, EmbeddedCommand, SchemaFormat, Standalone, StandaloneCommand};
use terminal::{Outcome, Stop, exit_code, print, print_line};

/// Runs the command line on the process's arguments. It is short for `Cli::new(Loader::new(registry)).run()`.
pub fn run(registry: Registry) -> ExitCode {
    Cli::new(Loader::new(registry)).run()
}

/// The command line, with a loader, a store or arguments of the program's choosing.
#[must_use]
pub struct Cli {
    loader: Loader,
    #[cfg(feature = "apply")]
    store: Option<std::sync::Arc<dyn crate::StateStore>>,
    #[cfg(all(feature = "plugins", unix))]
    allows_plugins: bool,
    default_path: Option<Search>,
    name: Option<String>,
    arguments: Option<Vec<OsString>>,
}

impl Cli {
    /// A command line that reads configurations with this loader.
    pub fn new(loader: Loader) -> Self {
        Cli {
            loader,
            #[cfg(feature = "apply")]
            store: None,
            #[cfg(all(feature = "plugins", unix))]
            allows_plugins: false,
            default_path: None,
            name: None,
            arguments: None,
        }
    }

    /// Keeps state here unless `--state` or `XCL_STATE` is given, in place of `.xcl/state.db`.
    ///
    /// A program that names a store has the commands for resources even when it has no provider.
    #[cfg(feature = "apply")]
    pub fn store(mut self, store: impl crate::StateStore) -> Self {
        self.store = Some(std::sync::Arc::new(store));
        self
    }

    /// Registers the plugins in the directories that the user lists in `XCL_PLUGIN_PATH`, as
    /// [`Registry::plugins_in`] does. The program then has the commands for resources.
    #[cfg(all(feature = "plugins", unix))]
    pub fn allow_plugins(mut self) -> Self {
        self.allows_plugins = true;
        self
    }

    /// The configuration that a command uses if the user names none: a path, or a [`Search`].
    pub fn default_path(mut self, path: impl Into<Search>) -> Self {
        self.default_path = Some(path.into());
        self
    }

    /// Uses these arguments, from the command's name on, in place of the process's.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments = Some(arguments.into_iter().map(Into::into).collect());
        self
    }

    /// What the user types to get here, such as `"shop config"` for a subcommand. Help and completions use it.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Runs the command. A command for resources gets a tokio runtime of its own.
    #[cfg_attr(not(feature = "apply"), allow(clippy::bind_instead_of_map))]
    pub fn run(self) -> ExitCode {
        exit_code(self.start().and_then(|started| match started {
            Started::Done => Ok(()),
            #[cfg(feature = "apply")]
            Started::Job(job) => job.run(),
        }))
    }

    /// Runs the command on the caller's tokio runtime, which needs its I/O driver for Ctrl-C, and its timer for timeouts.
    pub async fn run_async(self) -> ExitCode {
        exit_code(match self.start() {
            Ok(Started::Done) => Ok(()),
            #[cfg(feature = "apply")]
            Ok(Started::Job(job)) => job.run_async().await,
            Err(stop) => Err(stop),
        })
    }

    /// The commands that this program has.
    fn grammar(&self) -> Command {
        let grammar = Embedded::command();
        #[cfg(feature = "apply")]
        let has_resources = !self.loader.registry.providers.is_empty() || self.store.is_some();
        #[cfg(all(feature = "plugins", unix))]
        let has_resources = has_resources || self.allows_plugins;
        #[cfg(feature = "apply")]
        let grammar = if has_resources { resources::add_commands(grammar) } else { grammar };
        default_path::fit_grammar(grammar, self.default_path.as_ref())
    }

    /// Runs a command that needs no state, or prepares one that does.
    fn start(mut self) -> Result<Started, Stop> {
        let name = self.name.take().or_else(program_name).unwrap_or_else(|| "xcl".to_owned());
        let arguments = self.arguments.take().unwrap_or_else(|| std::env::args_os().skip(1).collect());
        let matches = usage::parse(self.grammar().name(name.clone()).bin_name(&name), &arguments)?;
        let common = Common::from_arg_matches(&matches)?;
        let loader = self.loader.clone();
        #[cfg(all(feature = "plugins", unix))]
        let loader = if self.allows_plugins { plugins::with_plugins(loader, &matches)? } else { loader };
        #[cfg(feature = "apply")]
        let loader = resources::with_environment(loader, &matches);
        let loader = common.give(loader);
        #[cfg(feature = "apply")]
        if resources::is_asked_for(&matches) {
            return Ok(Started::Job(Box::new(resources::Job::new(&matches, loader, self.store, common.json)?)));
        }
        match EmbeddedCommand::from_arg_matches(&matches)? {
            EmbeddedCommand::Tool(tool) => tools::run(tool, &loader, self.default_path.as_ref(), common.json)?,
            EmbeddedCommand::Setting(command) => {
                let search = tools::search(command.config().cloned(), self.default_path.as_ref());
                settings::run(command, &loader, &loader.chosen(search), common.json)?
            }
            EmbeddedCommand::Schema { format: SchemaFormat::Xcl } => print_line(loader.registry().to_json()?)?,
            #[cfg(any(feature = "toml", feature = "yaml", feature = "json"))]
            EmbeddedCommand::Schema { format: SchemaFormat::JsonSchema } => print(&loader.registry().json_schema())?,
            EmbeddedCommand::Anywhere(command) => anywhere(command, self.grammar(), &name)?,
        }
        Ok(Started::Done)
    }
}

/// How far a command has come without an async runtime.
enum Started {
    Done,
    #[cfg(feature = "apply")]
    Job(Box<resources::Job>),
}

impl fmt::Debug for Cli {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Cli");
        fields.field("loader", &self.loader);
        #[cfg(feature = "apply")]
        fields.field("store", &self.store);
        fields.finish_non_exhaustive()
    }
}

fn program_name() -> Option<String> {
    Some(Path::new(&std::env::args_os().next()?).file_stem()?.to_string_lossy().into_owned())
}

impl Common {
    /// Gives a loader the variables and the layers of the command line, which come after its own.
    fn give(&self, mut loader: Loader) -> Loader {
        loader = self.variable_files.iter().fold(loader, Loader::variables_file);
        loader = self.overlays.iter().fold(loader, Loader::overlay);
        loader = self.variables.iter().fold(loader, |loader, given| loader.variable_text(&given.name, &given.text));
        self.sets.iter().fold(loader, |loader, given| loader.set_text(&given.name, &given.text))
    }
}

/// `name` is what the user types to reach `grammar`.
fn anywhere(command: Anywhere, grammar: Command, name: &str) -> Outcome {
    match command {
        Anywhere::Fmt { check, paths } => files::format(paths, check),
        Anywhere::Completions { shell } => {
            // Mounted as a subcommand, the grammar is completed under the words that lead to it.
            let mut words = name.split_whitespace().map(String::from).rev();
            let own = grammar.name(words.next().unwrap_or_default());
            let mut grammar = words.fold(own, |inner, word| Command::new(word).subcommand(inner));
            let (mut script, program) = (Vec::new(), grammar.get_name().to_owned());
            clap_complete::generate(shell, &mut grammar, program, &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

/// The `xcl` binary. It is no part of the API.
#[doc(hidden)]
pub fn __standalone() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    exit_code(usage::parse(standalone_grammar().bin_name("xcl"), &arguments).and_then(|matches| standalone(&matches)))
}

fn standalone_grammar() -> Command {
    let grammar = Standalone::command();
    #[cfg(all(feature = "plugins", unix))]
    let grammar = plugins::add_commands(grammar);
    default_path::fit_grammar(grammar, None)
}

fn standalone(matches: &ArgMatches) -> Outcome {
    #[cfg(all(feature = "plugins", unix))]
    if resources::is_asked_for(matches) {
        return plugins::run_for_resources(matches);
    }
    let Standalone { command, common, schema } = Standalone::from_arg_matches(matches)?;
    let tool = match command {
        StandaloneCommand::Plain(command) => return files::plain(command, common.json),
        StandaloneCommand::Anywhere(command) => return anywhere(command, standalone_grammar(), "xcl"),
        StandaloneCommand::Tool(tool) => tool,
    };
    let source = schema.map(|path| crate::load::disk::host().open(&path, 0)).transpose()?;
    let registry = source.map(|source| Registry::from_json(source.text())).transpose()?;
    let has_schema = registry.is_some();
    let loader = Loader::new(registry.unwrap_or_default());
    // A program's schema has the types of its plugins already.
    #[cfg(all(feature = "plugins", unix))]
    let loader = if has_schema { loader } else { plugins::with_plugins(loader, matches)? };
    match tools::run(tool, &common.give(loader), None, common.json) {
        Err(Stop::Problems(error))
            if !has_schema && error.diagnostics().iter().any(|found| found.code() == Code::UnknownType) =>
        {
            terminal::report(&error);
            terminal::note("note: a program's own types come from --schema FILE, which its `schema` command writes\n");
            #[cfg(all(feature = "plugins", unix))]
            terminal::note(plugins::WHERE_FROM);
            Err(Stop::Failed)
        }
        outcome => outcome,
    }
}
