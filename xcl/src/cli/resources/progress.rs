//! The progress of an apply: bars on a terminal, and plain lines otherwise.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::cli::terminal::{has_colour, is_rich, note, print_line};
use crate::{Action, Address, Event, Operation, Plan, Stage};

type Spinners = Mutex<HashMap<Address, ProgressBar>>;

pub(super) struct Progress {
    /// The display, its bar for the whole run, and a spinner for each running call.
    bars: Option<(MultiProgress, ProgressBar, Spinners)>,
    /// Standard output is kept for JSON.
    json: bool,
}

fn style(coloured: &str, plain: &str) -> ProgressStyle {
    ProgressStyle::with_template(if has_colour(&io::stderr()) { coloured } else { plain })
        .unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// Prints lines on standard error, above the display of the apply once that has begun.
pub(super) fn remarks(progress: &Arc<OnceLock<Arc<Progress>>>) -> impl Fn(String) + Send + Sync + use<> {
    let progress = progress.clone();
    move |line| match progress.get().and_then(|progress| progress.bars.as_ref()) {
        Some((display, ..)) => _ = display.println(line),
        None => note(&format!("{line}\n")),
    }
}

impl Progress {
    pub fn new(plan: &Plan, json: bool) -> Progress {
        let summary = plan.summary();
        let builds: usize =
            [Action::Create, Action::Update, Action::Replace].map(|action| summary.count(action)).iter().sum();
        let calls = builds + plan.destroyed().count();
        let bars = (is_rich(&io::stderr()) && is_rich(&io::stdout())).then(|| {
            let display = MultiProgress::new();
            let whole =
                ProgressBar::new(calls as u64).with_style(style("{bar:40.green} {pos}/{len}", "{bar:40} {pos}/{len}"));
            let whole = display.add(whole);
            (display, whole, Mutex::default())
        });
        Progress { bars, json }
    }

    pub fn say(&self, line: impl std::fmt::Display) {
        match &self.bars {
            Some((display, ..)) => _ = display.println(line.to_string()),
            None if self.json => note(&format!("{line}\n")),
            // Output that fails must not cut an apply short.
            None => _ = print_line(line),
        }
    }

    pub fn show(&self, event: &Event) {
        let Some((display, whole, spinners)) = &self.bars else { return self.say(event) };
        let mut spinners = spinners.lock().unwrap_or_else(PoisonError::into_inner);
        match (event.stage(), spinners.get(event.address())) {
            (Stage::Progress, Some(spinner)) => return spinner.set_message(event.to_string()),
            (Stage::Progress | Stage::Warning, _) => return self.say(event),
            _ => {}
        }
        if event.stage() == Stage::Started {
            let spinner = ProgressBar::new_spinner()
                .with_style(style("{spinner:.cyan} {msg} {elapsed:.dim}", "{spinner} {msg} {elapsed}"));
            let spinner = display
                .insert_before(whole, spinner.with_message(format!("{}: {}", event.address(), event.operation())));
            spinner.enable_steady_tick(Duration::from_millis(120));
            spinners.insert(event.address().clone(), spinner);
            return;
        }
        if let Some(spinner) = spinners.remove(event.address()) {
            spinner.finish_and_clear();
            display.remove(&spinner);
        }
        // A lookup that waited for the apply is not counted.
        whole.inc(u64::from(event.operation() != Operation::Read));
        self.say(event);
    }

    pub fn finish(&self) {
        self.bars.iter().for_each(|(_, whole, _)| whole.finish_and_clear());
    }
}
