//! `plan`, `apply` and `destroy`.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use xcl_core::diagnostic::Problem;
use xcl_core::host::cause;

use super::account::{Account, FailedCall};
use super::consent::{Consent, check_unseen, confirm};
use super::heartbeat::heartbeat;
use super::progress::Progress;
use super::run::Run;
use super::signals::Signals;
use crate::cli::terminal::{
    Outcome, Stop, has_colour, is_rich, note, print_json, print_line, print_text, report, warn,
};
use crate::cli::tools::ByAddress;
use crate::engine::Intent;
use crate::engine::state::session::Session;
use crate::engine::state::store::Access;
use crate::{Action, Address, CancellationToken, Code, Config, Diagnostic, Engine, Error, Plan, Stage, Value};

/// What `apply --json` prints: the plan, and the outputs if it succeeded, or else what went wrong.
#[derive(Serialize)]
struct Applied<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<ByAddress<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed: Option<Vec<FailedCall>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostics: Option<&'a [Diagnostic]>,
}

impl Run {
    fn planner(&self) -> Engine {
        let engine = self.engine.clone().on_event(heartbeat(|line| note(&format!("{line}\n"))));
        engine.on_event(|event| {
            if event.stage() == Stage::Progress {
                note(&format!("{event}\n"));
            }
        })
    }

    /// Prints a plan, and saves it if a file is given.
    pub async fn plan(&self, intent: Intent, file: Option<&Path>) -> Result<Plan, Stop> {
        let plan = self.planner().plan_for(intent).await?;
        warn(plan.warnings());
        if self.json && !plan.has_state() {
            note("note: there is no state yet\n");
        }
        if self.json { print_json(&plan) } else { print_line(plan.render(has_colour(&io::stdout()))) }?;
        if let Some(file) = file {
            let unwritable =
                |error| Problem::new(Code::Io, format!("cannot write {}: {}", file.display(), cause(&error)));
            write_privately(file, &plan.save()).map_err(unwritable)?;
            note(&format!(
                "The plan is saved. To carry it out, give `apply` the same path and: --plan {}\n",
                file.display()
            ));
        }
        Ok(plan)
    }

    /// Plans, and carries the plan out. The lock is held from the plan to the end, but not while the user thinks.
    pub async fn change(&self, intent: Intent, consent: Consent) -> Outcome {
        let access = if consent == Consent::InAdvance { intent.access() } else { Access::Lock };
        let mut session = self.engine.open(access).await?;
        let outcome = self.change_in(&mut session, intent, consent).await;
        session.close().await;
        outcome
    }

    async fn change_in(&self, session: &mut Session, intent: Intent, consent: Consent) -> Outcome {
        let plan = self.planner().decide(intent, session).await?;
        let must_ask = consent == Consent::Question && plan.has_changes();
        if must_ask {
            // The plan itself shows that it is for another project.
            warn(plan.warnings().iter().skip(plan.is_for_another_project().into()));
        } else if plan.is_for_another_project() && consent == Consent::Reviewed {
            warn(plan.warnings().first());
        }
        match (self.json, consent) {
            (true, Consent::Question) => note(&format!("{}\n", plan.render(has_colour(&io::stderr())))),
            (true, _) => {}
            (false, _) => print_line(plan.render(has_colour(&io::stdout())))?,
        }
        if consent == Consent::InAdvance {
            check_unseen(&plan, self.allow_destroy)?;
        }
        // Where there was no state, it is made only now.
        if must_ask || (consent != Consent::InAdvance && !plan.has_state()) {
            session.close().await;
            if must_ask {
                confirm(&plan)?;
            }
            *session = self.engine.open(plan.access()).await?;
        }
        self.carry_out(&plan, session).await
    }

    async fn carry_out(&self, plan: &Plan, session: &mut Session) -> Outcome {
        let progress = self.progress.get_or_init(|| Arc::new(Progress::new(plan, self.json)));
        let account = Arc::new(Account::default());
        let cancellation = CancellationToken::new();
        let engine = watched(self.engine.clone().cancellation(cancellation.clone()), progress, &account);
        // The signals are polled first, so that their handlers are in place before any call starts.
        let ended = tokio::select! {
            biased;
            problem = interruption(&cancellation, progress) => Err(problem),
            result = engine.carry_out(plan, session) => Ok(result),
        };
        let result: Result<Config, Error> = ended.unwrap_or_else(|stopped| {
            // The store may be what the run was waiting for.
            session.abandon();
            Err(stopped.into_error())
        });
        progress.finish();
        let printed = self.print_result(plan, result.as_ref(), &account);
        match result {
            // After a lost terminal nothing can be printed, and the run has succeeded all the same.
            Ok(_) if cancellation.is_cancelled() => Ok(()),
            Ok(_) => printed,
            Err(error) => {
                report(&error);
                note(&account.text());
                Err(Stop::Failed)
            }
        }
    }

    fn print_result(&self, plan: &Plan, result: Result<&Config, &Error>, account: &Account) -> Outcome {
        let (config, error) = (result.ok(), result.err());
        warn(config.map(Config::warnings).unwrap_or_default());
        if self.json {
            return print_json(&Applied {
                plan,
                outputs: config.map(|config| ByAddress(config.outputs().collect())),
                failed: error.map(|_| account.failures()),
                diagnostics: error.map(Error::diagnostics),
            });
        }
        let Some(config) = config else { return Ok(()) };
        let count = |action| plan.summary().count(action);
        let [created, updated, replaced, deleted] =
            [Action::Create, Action::Update, Action::Replace, Action::Delete].map(count);
        let others = [(Action::Move, "moved"), (Action::Import, "imported"), (Action::Forget, "forgotten")];
        let others = others.into_iter().filter(|(action, _)| count(*action) > 0);
        let others: String = others.map(|(action, done)| format!(", {} {done}", count(action))).collect();
        if plan.is_destroy() {
            return print_line(format_args!("Destroyed: {deleted} deleted{others}."));
        }
        print_line(format_args!(
            "Applied: {created} created, {updated} updated, {replaced} replaced, {deleted} deleted{others}."
        ))?;
        print_text(&outputs(config.outputs()))
    }
}

/// Writes a file that only its owner can read, also if it existed before.
fn write_privately(path: &Path, text: &str) -> io::Result<()> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(path)?;
    #[cfg(unix)]
    if file.metadata()?.is_file() {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    file.write_all(text.as_bytes())
}

/// One line for each output.
pub(super) fn outputs<'a>(outputs: impl Iterator<Item = (&'a Address, &'a Value)>) -> String {
    outputs.map(|(address, value)| format!("{address} = {value:#}\n")).collect()
}

/// An engine whose events are shown and kept account of.
fn watched(engine: Engine, progress: &Arc<Progress>, account: &Arc<Account>) -> Engine {
    let (shown, account) = (progress.clone(), account.clone());
    let engine = engine.on_event(move |event| {
        shown.show(event);
        account.add(event);
    });
    if is_rich(&io::stderr()) && is_rich(&io::stdout()) {
        return engine;
    }
    let progress = progress.clone();
    engine.on_event(heartbeat(move |line| progress.say(line)))
}

/// Cancels the run at the first signal, and ends at the second.
async fn interruption(cancellation: &CancellationToken, progress: &Progress) -> Problem {
    let Ok(mut signals) = Signals::listen() else { return std::future::pending().await };
    signals.first().await;
    cancellation.cancel();
    progress.say("Cancelling: waiting for the calls that are running. Interrupt again to stop at once.");
    signals.second().await;
    Problem::new(Code::Cancelled, "the run was stopped while calls were running, or while it waited for the store")
        .note("the next apply replaces each resource that a create has claimed, and calls the other creates again")
        .note("it reads what was being updated or destroyed, and goes on from there")
}
