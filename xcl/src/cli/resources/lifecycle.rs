//! The commands that use state, and their options. The doc comments are the help.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};

use super::environment::Environment;
use crate::PlanOptions;

#[derive(Args)]
pub(super) struct StateOptions {
    /// Where state is kept: an SQLite file, or a postgres:// URL [default: $XCL_STATE, or .xcl/state.db]
    ///
    /// Secrets in it are encrypted with XCL_STATE_KEY, which holds 32 bytes in Base64. For PostgreSQL, give the password in
    /// PGPASSWORD or ~/.pgpass, where other users cannot see it.
    #[arg(long, global = true, value_name = "FILE_OR_URL", help_heading = "State")]
    pub state: Option<PathBuf>,
    /// Use the overlay env/NAME and, unless another is named, the state .xcl/NAME.db
    #[arg(long, global = true, value_name = "NAME", value_parser = Environment::parse, help_heading = "State")]
    pub env: Option<Environment>,
    /// Print what providers log
    #[arg(long, global = true, help_heading = "State")]
    pub verbose: bool,
    /// How many provider calls run at once
    #[arg(long, global = true, value_name = "N", default_value = "10", help_heading = "State")]
    pub parallelism: NonZero<usize>,
    /// Apply or destroy without asking; an apply that deletes or replaces also needs --allow-destroy
    #[arg(long, short, global = true, help_heading = "State")]
    pub yes: bool,
    /// With `apply --yes`, go ahead even if the plan deletes or replaces resources
    #[arg(long, global = true, help_heading = "State")]
    pub allow_destroy: bool,
    /// Store secrets in the clear if XCL_STATE_KEY is not set
    #[arg(long, global = true, help_heading = "State")]
    pub no_encryption: bool,
    /// Wait this long for another run's lock, such as 5m
    #[arg(long, global = true, value_name = "DURATION", value_parser = humantime::parse_duration, help_heading = "State")]
    pub lock_timeout: Option<Duration>,
    /// Cancel a provider call that takes longer than this, such as 90s
    #[arg(long, global = true, value_name = "DURATION", value_parser = humantime::parse_duration, help_heading = "State")]
    pub timeout: Option<Duration>,
}

#[derive(Subcommand)]
pub(super) enum Lifecycle {
    /// Show what applying a configuration would do, and change nothing
    Plan {
        /// A directory of .xcl files, or one file
        path: PathBuf,
        #[command(flatten)]
        choices: Choices,
        /// Save the plan, for `apply --plan`; the file holds no secret
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Exit with 0 for no changes, 2 for changes, and 1 for problems or wrong usage
        #[arg(long)]
        detailed_exitcode: bool,
    },
    /// Show the plan, ask, and then create, update and destroy resources to match a configuration
    Apply {
        /// A directory of .xcl files, or one file
        path: PathBuf,
        #[command(flatten)]
        choices: Choices,
        /// Carry out exactly the plan that `plan --out` saved, without asking, or refuse
        #[arg(long, value_name = "FILE", conflicts_with_all = ["targets", "replacements", "no_refresh"])]
        plan: Option<PathBuf>,
    },
    /// Show the plan, ask, and then destroy every resource in state
    Destroy {
        /// The configuration, for the providers' settings as they are now; without it, the saved ones serve
        path: Option<PathBuf>,
        /// Only this resource, block or module, and what depends on it
        #[arg(long = "target", value_name = "ADDRESS")]
        targets: Vec<String>,
        /// A destroy reads nothing in any case
        #[arg(long, hide = true)]
        no_refresh: bool,
    },
    /// Print the outputs of the last apply
    Output {
        /// Only this output, such as output.url
        address: Option<String>,
        /// Print that output even if it is a secret
        #[arg(long, requires = "address")]
        reveal: bool,
    },
    /// Inspect, edit and copy what state remembers
    #[command(subcommand)]
    State(State),
}

impl Lifecycle {
    /// Whether it is most likely a mistake to run it where there is no state.
    pub fn needs_state(&self) -> bool {
        !matches!(self, Lifecycle::Plan { .. } | Lifecycle::Apply { .. } | Lifecycle::State(State::Push { .. }))
    }
}

#[derive(Args, Default)]
pub(super) struct Choices {
    /// Only this resource, block or module, and what it needs
    #[arg(long = "target", value_name = "ADDRESS")]
    pub targets: Vec<String>,
    /// Destroy this resource and create it again, even if nothing has changed
    #[arg(long = "replace", value_name = "ADDRESS")]
    pub replacements: Vec<String>,
    /// Trust state, and do not read the resources
    #[arg(long)]
    pub no_refresh: bool,
}

impl Choices {
    pub fn into_options(self) -> PlanOptions {
        let options = self.targets.into_iter().fold(PlanOptions::new(), PlanOptions::target);
        self.replacements.into_iter().fold(options, PlanOptions::replace).refresh(!self.no_refresh)
    }
}

#[derive(Subcommand)]
pub(super) enum State {
    /// List the resources
    List,
    /// Print one resource, with secrets hidden
    Show { address: String },
    /// Give a resource, a block or a module another address, after it was renamed
    Mv { from: String, to: String },
    /// Forget a resource, a block or a module without destroying it
    Rm { address: String },
    /// Print the whole state as JSON, as a backup or for `state push`
    Pull,
    /// Put what `state pull` printed into this store
    Push {
        /// The file, or - for standard input
        file: PathBuf,
        /// Overwrite a newer or an unrelated state, or one with resources that the file lacks
        #[arg(long)]
        force: bool,
    },
    /// Encrypt the secrets under the key in XCL_STATE_NEW_KEY
    Rekey,
}
