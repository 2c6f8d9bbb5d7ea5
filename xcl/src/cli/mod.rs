//! A ready-made command line for any program's configuration.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = xcl::Registry::new(); // and register types and providers
//!     xcl::cli::run(registry)
//! }
//! ```
//!
//! It has `validate`, `show`, `eval`, `graph`, `docs`, `new`, `schema`, `lsp`, `fmt` and `completions`, and for providers
//! `plan`, `apply`, `destroy`, `output` and `state`. It follows `NO_COLOR`, ends quietly on a closed pipe, and exits
//! with 0, with 1 for problems, or with 2 for wrong usage.

mod account;
mod arguments;
mod change;
mod files;
mod fix;
mod heartbeat;
mod lifecycle;
mod lsp;
mod operations;
mod place;
mod progress;
mod signals;
mod terminal;
mod tools;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, FromArgMatches};
use xcl_core::diagnostic::Problem;

use crate::engine::state::store::Store;
use crate::{Code, Loader, Registry, StateStore};
use arguments::{Anywhere, Common, Embedded, EmbeddedCommand, Standalone, StandaloneCommand};
use lifecycle::Lifecycle;
use terminal::{Outcome, Stop, exit_code, print, print_line};

/// Runs the command line on the process's arguments. It is short for `Cli::new(Loader::new(registry)).run()`.
pub fn run(registry: Registry) -> ExitCode {
    Cli::new(Loader::new(registry)).run()
}

/// The command line, with a loader, a store or arguments of the program's choosing.
#[must_use]
pub struct Cli {
    loader: Loader,
    store: Option<Arc<dyn Store>>,
    name: Option<String>,
    arguments: Option<Vec<OsString>>,
}

impl Cli {
    /// A command line that reads configurations with this loader.
    pub fn new(loader: Loader) -> Self {
        Cli { loader, store: None, name: None, arguments: None }
    }

    /// Keeps state here unless `--state` or `XCL_STATE` is given, in place of `.xcl/state.db`.
    pub fn store(mut self, store: impl StateStore) -> Self {
        self.store = Some(Arc::new(store));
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

    /// Runs the command, on a tokio runtime of its own if it needs one.
    pub fn run(self) -> ExitCode {
        exit_code(self.start().and_then(|pending| {
            let Some((run, command)) = pending else { return Ok(()) };
            let work = || {
                let runtime = tokio::runtime::Runtime::new()
                    .map_err(|error| Problem::new(Code::Io, format!("cannot start tokio: {error}")))?;
                let outcome = runtime.block_on(run.run(command));
                // After a second Ctrl-C, a provider may still block its thread.
                runtime.shutdown_background();
                outcome
            };
            // A runtime cannot be started on a thread that is inside one.
            match tokio::runtime::Handle::try_current() {
                Ok(_) => std::thread::scope(|scope| scope.spawn(work).join().unwrap_or(Err(Stop::Failed))),
                Err(_) => work(),
            }
        }))
    }

    /// Runs the command on the caller's tokio runtime, which needs its I/O driver for Ctrl-C, and its timer for timeouts.
    pub async fn run_async(self) -> ExitCode {
        exit_code(match self.start() {
            Ok(Some((run, command))) => run.run(command).await,
            done => done.map(drop),
        })
    }

    /// Runs a command that needs no state, or prepares one that does.
    fn start(self) -> Result<Option<(operations::Run, Lifecycle)>, Stop> {
        let mut own = std::env::args_os();
        let program = own.next().and_then(|path| Some(Path::new(&path).file_stem()?.to_string_lossy().into_owned()));
        let name = self.name.or(program).unwrap_or_else(|| "xcl".to_owned());
        let mut grammar = Embedded::command().name(name.clone()).bin_name(&name).no_binary_name(true);
        let arguments = self.arguments.unwrap_or_else(|| own.collect());
        let has_detailed_status = arguments.iter().any(|argument| argument == "--detailed-exitcode");
        let misuse = |stop: Stop| if has_detailed_status { stop.without_status_2() } else { stop };
        let Embedded { command, common, state } = parse(&mut grammar, arguments).map_err(misuse)?;
        let (loader, json) = (common.give(self.loader, &mut grammar).map_err(misuse)?, common.json);
        match command {
            EmbeddedCommand::Tool(tool) => tools::run(tool, &loader, json)?,
            EmbeddedCommand::Schema => print_line(loader.registry().to_json()?)?,
            EmbeddedCommand::Anywhere(command) => anywhere(command, Embedded::command(), &name)?,
            EmbeddedCommand::Lifecycle(command) => {
                return Ok(Some((operations::Run::new(loader, self.store, state, &command, json)?, command)));
            }
        }
        Ok(None)
    }
}

impl fmt::Debug for Cli {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cli").field("loader", &self.loader).field("store", &self.store).finish_non_exhaustive()
    }
}

fn parse<T: FromArgMatches>(grammar: &mut Command, arguments: Vec<OsString>) -> Result<T, Stop> {
    let matches = grammar.try_get_matches_from_mut(arguments).map_err(|error| {
        // The error would quote a part of a connection string that the shell has split.
        let advice = "an argument is not expected; put the value of --state in quotes if it has spaces";
        let is_split = error.to_string().contains("password=");
        Stop::Usage(if is_split { grammar.error(ErrorKind::UnknownArgument, advice) } else { error })
    })?;
    if let Some(command @ ("graph" | "docs" | "new" | "lsp" | "fmt" | "completions")) = matches.subcommand_name()
        && matches.get_flag("json")
    {
        return Err(Stop::Usage(grammar.error(ErrorKind::ArgumentConflict, format!("`{command}` has no --json form"))));
    }
    T::from_arg_matches(&matches).map_err(Stop::Usage)
}

impl Common {
    /// Gives a loader the variables and the layers of the command line, which come after its own.
    fn give(&self, mut loader: Loader, grammar: &mut Command) -> Result<Loader, Stop> {
        // The argument is not quoted: without a name, all of it may be a secret.
        let mut usage = |message: &str| Stop::Usage(grammar.error(ErrorKind::InvalidValue, message));
        loader = self.variable_files.iter().fold(loader, Loader::variables_file);
        loader = self.overlays.iter().fold(loader, Loader::overlay);
        for variable in &self.variables {
            let (name, value) = variable.split_once('=').ok_or_else(|| usage("--var takes NAME=VALUE"))?;
            loader = loader.variable_text(name, value);
        }
        for set in &self.sets {
            let (path, text) = set.split_once('=').ok_or_else(|| usage("--set takes PATH=TEXT"))?;
            loader = loader.set_text(path, text);
        }
        Ok(loader)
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
    let mut grammar = Standalone::command().bin_name("xcl");
    exit_code(parse(&mut grammar, std::env::args_os().collect()).and_then(|Standalone { command, common, schema }| {
        match command {
            StandaloneCommand::Plain(command) => files::plain(command, common.json),
            StandaloneCommand::Anywhere(command) => anywhere(command, Standalone::command(), "xcl"),
            StandaloneCommand::Tool(tool) => {
                let source = schema.map(|path| crate::load::disk::host().open(&path, 0)).transpose()?;
                let registry = source.map(|source| Registry::from_json(source.text())).transpose()?;
                let has_schema = registry.is_some();
                let loader = common.give(Loader::new(registry.unwrap_or_default()), &mut grammar)?;
                match tools::run(tool, &loader, common.json) {
                    Err(Stop::Problems(error))
                        if !has_schema && error.diagnostics().iter().any(|found| found.code() == Code::UnknownType) =>
                    {
                        terminal::report(&error);
                        terminal::note(
                            "note: a program's own types come from --schema FILE, which its `schema` command writes\n",
                        );
                        Err(Stop::Failed)
                    }
                    outcome => outcome,
                }
            }
        }
    }))
}
