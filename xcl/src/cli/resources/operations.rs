//! Runs the commands that use state.

use std::io;
use std::path::Path;

use xcl_core::diagnostic::Problem;
use xcl_core::host::cause;

use super::change::outputs;
use super::consent::Consent;
use super::heartbeat::watch_store;
use super::lifecycle::{Choices, Lifecycle, State};
use super::progress::remarks;
use super::run::{NEW_STATE_KEY, Run, STATE_KEY, key_in};
use crate::cli::terminal::{Outcome, Stop, note, print, print_bare, print_json, print_line, print_text};
use crate::cli::tools::ByAddress;
use crate::engine::leave_provider_panics_to_the_engine;
use crate::engine::state::Status;
use crate::{Code, Config, TextOptions};

/// The text of a file, or of standard input for `-`.
fn read(file: &Path) -> Result<String, Problem> {
    let text = if file == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(file) };
    text.map_err(|error| Problem::new(Code::Io, format!("cannot read {}: {}", file.display(), cause(&error))))
}

impl Run {
    pub async fn run(&self, command: Lifecycle) -> Outcome {
        leave_provider_panics_to_the_engine();
        let engine = &self.engine;
        let _watch = watch_store(engine.store_wait.clone(), remarks(&self.progress));
        let consent = if self.yes { Consent::InAdvance } else { Consent::Question };
        match command {
            Lifecycle::Plan { path, choices, out, detailed_exitcode } => {
                let plan = self.plan(engine.intend_apply(&path, choices.into_options())?, out.as_deref()).await?;
                if detailed_exitcode && plan.has_changes() { Err(Stop::Changes) } else { Ok(()) }
            }
            Lifecycle::Apply { path, plan: Some(file), .. } => {
                self.change(engine.intend_saved(&path, &read(&file)?)?, Consent::Reviewed).await
            }
            Lifecycle::Apply { path, choices, plan: None } => {
                self.change(engine.intend_apply(&path, choices.into_options())?, consent).await
            }
            Lifecycle::Destroy { path, targets, .. } => {
                let options = Choices { targets, ..Choices::default() }.into_options();
                self.change(engine.intend_destroy(path.as_deref(), options)?, consent).await
            }
            Lifecycle::Output { address, reveal } => self.output(address, reveal).await,
            Lifecycle::State(command) => self.state(command).await,
        }
    }

    /// An address as it prints, with the quotes around its keys that a shell takes away.
    fn spelt_out(&self, address: String) -> String {
        self.loader.registry().address(&address).map_or(address, |parsed| parsed.to_string())
    }

    async fn output(&self, address: Option<String>, reveal: bool) -> Outcome {
        let wanted =
            address.map(|given| if given.contains('.') { self.spelt_out(given) } else { format!("output.{given}") });
        let saved = self.engine.outputs_opening(|address| reveal && wanted.as_deref() == Some(address)).await?;
        let all = saved.iter().map(|(address, value)| (address, value));
        let Some(wanted) = wanted else {
            return if self.json { print_json(&ByAddress(all.collect())) } else { print_text(&outputs(all)) };
        };
        let Some((address, value)) = all.clone().find(|(address, _)| address.to_string() == wanted) else {
            let known: Vec<String> = all.map(|(address, _)| address.to_string()).collect();
            let near = xcl_core::nearest(&wanted, known.iter().map(String::as_str));
            return Err(Problem::new(Code::NotFound, format!("`{wanted}` is not an output")).suggest(near).into());
        };
        let value = if reveal { value.reveal() } else { value.clone() };
        if self.json { print_json(&ByAddress(vec![(address, &value)])) } else { print_bare(&value) }
    }

    async fn state(&self, command: State) -> Outcome {
        let engine = &self.engine;
        let done = match command {
            State::List => return self.list().await,
            State::Show { address } => return self.show(&engine.config().await?, &self.spelt_out(address)),
            State::Pull => return print_line(engine.pull().await?),
            State::Mv { from, to } => {
                engine.rename(&from, &to).await?;
                format!("Moved {from} to {to}.")
            }
            State::Rm { address } => {
                engine.forget(&address).await?;
                format!("Forgot {address}; nothing was destroyed.")
            }
            State::Push { file, force } => {
                let json = read(&file)?;
                if force { engine.force_push(&json).await } else { engine.push(&json).await }?;
                "The state is pushed.".to_owned()
            }
            State::Rekey => {
                let missing = Problem::new(Code::StateKey, format!("{NEW_STATE_KEY} is not set"))
                    .note("make a key with: openssl rand -base64 32");
                engine.rekey(key_in(&self.loader, NEW_STATE_KEY)?.ok_or(missing)?).await?;
                format!("The secrets are encrypted under the new key. From now on, give that in {STATE_KEY}.")
            }
        };
        if self.json { print_line("{}") } else { print_line(done) }
    }

    async fn list(&self) -> Outcome {
        let resources = self.engine.resources().await?;
        if self.json {
            return print_json(&resources);
        }
        // Standard output has the addresses alone, for scripts.
        for saved in resources.iter().filter(|saved| saved.status() != Status::Ready) {
            note(&format!(
                "note: {} failed or was cut off while {}, unless a run is still at it\n",
                saved,
                saved.status()
            ));
        }
        print(&resources.iter().map(|saved| format!("{saved}\n")).collect::<String>())
    }

    fn show(&self, config: &Config, address: &str) -> Outcome {
        if self.json {
            print_json(config.value(address)?)
        } else {
            print_text(&config.entity_to_text(address, TextOptions::new().computed(true))?)
        }
    }
}
