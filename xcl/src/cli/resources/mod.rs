//! The commands for resources: `plan`, `apply`, `destroy`, `output` and `state`. They need the `apply` feature.

mod account;
mod change;
mod consent;
mod environment;
mod heartbeat;
mod lifecycle;
mod logs;
mod operations;
mod place;
mod progress;
mod run;
mod signals;

use std::sync::Arc;

use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use xcl_core::diagnostic::Problem;

use super::terminal::{Outcome, Stop};
use crate::engine::state::StateStore;
use crate::{Code, Loader};
pub(super) use environment::with_environment;
use lifecycle::{Lifecycle, StateOptions};
use run::Run;
#[cfg(all(feature = "plugins", unix))]
pub(super) use run::variable;

const ABOUT: &str =
    "Check, inspect and apply this program's configuration, which is written as HCL blocks in .xcl files";

const GETTING_STARTED: &str = "\
Getting started:
  docs                     see which blocks this program understands
  new TYPE > main.xcl      start a configuration
  validate .               find every mistake in it
  plan .                   see what its providers would do
  apply .                  do it

Exit status: 0 for success, 1 for problems, 2 for wrong usage.";

/// Adds the commands for resources, with their options and their help, to a program's other commands.
pub(super) fn add_commands(grammar: Command) -> Command {
    let grammar = StateOptions::augment_args(Lifecycle::augment_subcommands(grammar));
    grammar.about(ABOUT).long_about(None).after_help(GETTING_STARTED)
}

/// Whether the user has asked for a command for resources.
pub(super) fn is_asked_for(matches: &ArgMatches) -> bool {
    matches.subcommand_name().is_some_and(Lifecycle::has_subcommand)
}

/// A command for resources that is ready to run.
pub(super) struct Job {
    run: Run,
    command: Lifecycle,
}

impl Job {
    /// `store` is the program's own, which serves unless the user names another.
    pub fn new(
        matches: &ArgMatches,
        loader: Loader,
        store: Option<Arc<dyn StateStore>>,
        json: bool,
    ) -> Result<Job, Stop> {
        let command = Lifecycle::from_arg_matches(matches)?;
        let run = Run::new(loader, store, StateOptions::from_arg_matches(matches)?, &command, json)?;
        Ok(Job { run, command })
    }

    /// Runs the command on the caller's runtime.
    pub async fn run_async(self) -> Outcome {
        self.run.run(self.command).await
    }

    /// Runs the command on a runtime of its own.
    pub fn run(self) -> Outcome {
        let work = || {
            let runtime = tokio::runtime::Runtime::new()
                .map_err(|error| Problem::new(Code::Io, format!("cannot start tokio: {error}")))?;
            let outcome = runtime.block_on(self.run_async());
            // After a second Ctrl-C, a provider may still block its thread.
            runtime.shutdown_background();
            outcome
        };
        // A runtime cannot be started on a thread that is inside one.
        match tokio::runtime::Handle::try_current() {
            Ok(_) => std::thread::scope(|scope| scope.spawn(work).join().unwrap_or(Err(Stop::Failed))),
            Err(_) => work(),
        }
    }
}
