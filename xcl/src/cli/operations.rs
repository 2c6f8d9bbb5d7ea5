//! The commands that use state.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, Once};

use serde::Serialize;
use xcl_core::diagnostic::Problem;

use super::arguments::{Lifecycle, State};
use super::progress::Progress;
use super::terminal::{Outcome, Stop, has_colour, note, print, print_bare, print_json, print_line, print_text, warn};
use super::tools::ByAddress;
use crate::engine::IN_PROVIDER;
use crate::engine::state::session::Session;
use crate::engine::state::{SavedResource, Status};
use crate::{Action, CancellationToken, Code, Config, Engine, Error, Plan, TextOptions};

pub(super) struct Run {
    pub engine: Engine,
    pub json: bool,
    pub yes: bool,
}

/// What `apply --json` prints: the plan, and the outputs if it succeeded.
#[derive(Serialize)]
struct Applied<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<ByAddress<'a>>,
}

/// A provider's panic is reported at its entity with secrets taken out, so the hook must not print it as it is.
fn leave_provider_panics_to_the_engine() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if cfg!(panic = "abort") || IN_PROVIDER.try_with(|()| ()).is_err() {
                previous(panic);
            }
        }));
    });
}

/// Waits for Ctrl-C, or for the signal with which a service manager or a CI runner asks a process to stop.
async fn interruption() -> io::Result<()> {
    #[cfg(unix)]
    {
        let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
        tokio::select! {
            interrupt = tokio::signal::ctrl_c() => interrupt,
            _ = terminate.recv() => Ok(()),
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}

fn outputs(config: &Config) -> String {
    config.outputs().map(|(address, value)| format!("{address} = {value:#}\n")).collect()
}

impl Run {
    pub async fn run(&self, command: Lifecycle) -> Outcome {
        leave_provider_panics_to_the_engine();
        match command {
            Lifecycle::Plan { path } => {
                let plan = self.engine.plan(path).await?;
                warn(plan.warnings());
                if self.json { print_json(&plan) } else { print_line(plan.render(has_colour(&io::stdout()))) }
            }
            Lifecycle::Apply { path } => self.change(Some(&path)).await,
            Lifecycle::Destroy => self.change(None).await,
            Lifecycle::Output { address, reveal } => self.output(&self.engine.config().await?, address, reveal),
            Lifecycle::State(command) => self.state(command).await,
        }
    }

    /// Applies a configuration, or without one destroys.
    async fn change(&self, path: Option<&Path>) -> Outcome {
        let program = path.map(|path| self.engine.rehearse(path)).transpose()?;
        // With --yes the lock is held from the plan to the end; otherwise it is not held while the user thinks.
        let mut session = self.engine.open(self.yes && program.is_some()).await?;
        let plan = match program {
            Some(program) => self.engine.decide(program, &mut session).await,
            None => self.engine.decide_destroy(&session),
        };
        let outcome = match plan {
            Ok(plan) if self.yes => match self.show(&plan) {
                Ok(()) => self.carry_out(&plan, &mut session, path.is_some()).await,
                failed => failed,
            },
            Ok(plan) => {
                session.close().await;
                self.show(&plan).and_then(|()| confirm(&plan))?;
                session = self.engine.open(path.is_some()).await?;
                self.carry_out(&plan, &mut session, path.is_some()).await
            }
            Err(error) => Err(error.into()),
        };
        session.close().await;
        outcome
    }

    fn show(&self, plan: &Plan) -> Outcome {
        match (self.json, self.yes) {
            (true, true) => {}
            (true, false) => note(&format!("{}\n", plan.render(has_colour(&io::stderr())))),
            (false, _) => print_line(plan.render(has_colour(&io::stdout())))?,
        }
        Ok(())
    }

    async fn carry_out(&self, plan: &Plan, session: &mut Session, is_apply: bool) -> Outcome {
        let (progress, cancellation) = (Arc::new(Progress::new(plan.summary(), self.json)), CancellationToken::new());
        let listener = progress.clone();
        let engine = self.engine.clone().cancellation(cancellation.clone()).on_event(move |event| listener.show(event));
        let interrupted = async {
            if interruption().await.is_ok() {
                cancellation.cancel();
                progress.say("Cancelling: waiting for the calls that are running. Interrupt again to stop at once.");
                let _ = interruption().await;
            } else {
                std::future::pending::<()>().await;
            }
            Problem::new(Code::Cancelled, "the run was stopped while calls were running")
                .note("the next apply replaces their resources")
        };
        // The signal is polled first, so that its handler is in place before any call starts.
        let result: Result<Config, Error> = tokio::select! {
            biased;
            problem = interrupted => Err(problem.into_error()),
            result = engine.carry_out(plan, session) => result,
        };
        progress.finish();
        if self.json {
            print_json(&Applied {
                plan,
                outputs: result.as_ref().ok().map(|config| ByAddress(config.outputs().collect())),
            })?;
        }
        let config = result?;
        warn(config.warnings());
        let [created, updated, replaced, deleted] = [Action::Create, Action::Update, Action::Replace, Action::Delete]
            .map(|action| plan.summary().count(action));
        match (self.json, is_apply) {
            (true, _) => Ok(()),
            (false, true) => {
                print_line(format_args!(
                    "Applied: {created} created, {updated} updated, {replaced} replaced, {deleted} deleted."
                ))?;
                print_text(&outputs(&config))
            }
            (false, false) => print_line(format_args!("Destroyed: {deleted} deleted.")),
        }
    }

    fn output(&self, config: &Config, address: Option<String>, reveal: bool) -> Outcome {
        let Some(wanted) = address else {
            return if self.json {
                print_json(&ByAddress(config.outputs().collect()))
            } else {
                print_text(&outputs(config))
            };
        };
        let full = if wanted.contains('.') { wanted } else { format!("output.{wanted}") };
        let value = config.value(&full)?;
        let Some((address, _)) = config.outputs().find(|(address, _)| address.to_string() == full) else {
            return Err(Problem::new(Code::NotFound, format!("`{full}` is not an output")).into());
        };
        let value = if reveal { value.reveal() } else { value.clone() };
        if self.json { print_json(&ByAddress(vec![(address, &value)])) } else { print_bare(&value) }
    }

    async fn state(&self, command: State) -> Outcome {
        let unfinished = |saved: &SavedResource| {
            format!("note: {} failed or was cut off while {}\n", saved.address(), saved.status())
        };
        let done = match command {
            State::List if self.json => return print_json(&self.engine.resources().await?),
            State::List => {
                let resources = self.engine.resources().await?;
                // Standard output has the addresses alone, for scripts.
                note(
                    &resources
                        .iter()
                        .filter(|saved| saved.status() != Status::Ready)
                        .map(unfinished)
                        .collect::<String>(),
                );
                return print(&resources.iter().map(|saved| format!("{}\n", saved.address())).collect::<String>());
            }
            State::Show { address } if self.json => return print_json(self.engine.config().await?.value(&address)?),
            State::Show { address } => {
                return print_text(
                    &self.engine.config().await?.entity_to_text(&address, TextOptions::new().computed(true))?,
                );
            }
            State::Mv { from, to } => {
                self.engine.rename(&from, &to).await.map(|()| format!("Moved {from} to {to}."))?
            }
            State::Rm { address } => {
                self.engine.forget(&address).await.map(|()| format!("Forgot {address}; nothing was destroyed."))?
            }
        };
        if self.json { print_line("{}") } else { print_line(done) }
    }
}

fn confirm(plan: &Plan) -> Outcome {
    let refused = |why| Err(Stop::from(Problem::new(Code::Cancelled, why).note("nothing was changed")));
    if !io::stdin().is_terminal() {
        return refused("there is no terminal to ask on; pass --yes to go ahead");
    }
    if plan.resources().is_empty() {
        return Ok(());
    }
    note("\nGo ahead? Only `yes` or `y` does: ");
    let mut answer = String::new();
    let _ = io::stdin().read_line(&mut answer);
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        Ok(())
    } else {
        refused("the plan was not confirmed")
    }
}
