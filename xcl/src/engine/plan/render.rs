//! A plan as a diff, for someone who is about to type yes.

use std::fmt::{Display, Write};

use xcl_core::diagnostic::printable;

use super::lines::listing;
use super::{Action, Plan, PlannedResource};
use crate::{Change, Value};

/// How many of the resources that are destroyed are listed again at the end.
const MOST_RECALLED: usize = 20;

const GREEN: &str = "1;32";
const RED: &str = "1;31";
const YELLOW: &str = "1;33";
const CYAN: &str = "1;36";

struct Page {
    text: String,
    has_colour: bool,
}

impl Plan {
    pub(crate) fn render(&self, has_colour: bool) -> String {
        let mut page = Page { text: String::new(), has_colour };
        page.notices(self);
        for resource in &self.resources {
            page.resource(resource, self.is_destroy());
        }
        page.guards_and_outputs(self);
        if !self.is_destroy() {
            page.recall_destruction(self);
        }
        let verdict = if self.has_changes() { "" } else { "No changes. " };
        format!("{}{verdict}Plan: {}.", page.text, self.summary)
    }
}

/// The mark, the verb and the colour of an action.
fn style(action: Action) -> (&'static str, &'static str, &'static str) {
    match action {
        Action::Create => ("+", "create", GREEN),
        Action::Update | Action::Unchanged => ("~", "update", YELLOW),
        Action::Replace => ("-/+", "replace", RED),
        Action::Delete => ("-", "delete", RED),
        Action::Move => (">", "move", CYAN),
        Action::Import => ("<", "import", CYAN),
        Action::Forget => (".", "forget", CYAN),
    }
}

impl Page {
    fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.text, "{line}");
    }

    fn paint(&self, colour: &str, text: impl Display) -> String {
        if self.has_colour { format!("\x1b[{colour}m{text}\x1b[0m") } else { text.to_string() }
    }

    fn mark(&self, mark: &str) -> String {
        match mark {
            "+" => self.paint(GREEN, mark),
            "-" => self.paint(RED, mark),
            "~" => self.paint(YELLOW, mark),
            _ => mark.to_owned(),
        }
    }

    fn notices(&mut self, plan: &Plan) {
        for reason in &plan.foreign {
            self.line(self.paint(RED, format_args!("Warning: {}.", printable(reason))));
        }
        if !plan.foreign.is_empty() {
            self.line("This plan is foreign: it destroys resources that may be another project's or environment's.\n");
        }
        if !plan.has_state && !plan.is_destroy() {
            self.line("There is no state yet: nothing has been applied here before.\n");
        }
        if !plan.basis.options.targets.is_empty() {
            self.line(format_args!("This plan is limited to {}.\n", printable(&plan.basis.options.targets.join(", "))));
        }
    }

    /// In a destroy, every deletion has the same reason.
    fn resource(&mut self, resource: &PlannedResource, is_destroy: bool) {
        let PlannedResource { address, action, .. } = resource;
        let (mark, verb, colour) = match style(*action) {
            (_, _, colour) if resource.create_before_destroy => ("+/-", "replace, the new one first", colour),
            (mark, "delete", colour) if resource.old => (mark, "delete an old one", colour),
            style => style,
        };
        let mut doing = match &resource.moved_from {
            Some(from) if *action == Action::Move => format!("move from {from}"),
            Some(from) => format!("move from {from}, and {verb}"),
            None if resource.imported && *action != Action::Import => format!("import, and {verb}"),
            None => verb.to_owned(),
        };
        if let Some(reason) = resource.reason().filter(|_| !(is_destroy && *action == Action::Delete)) {
            doing = format!("{doing}: {reason}");
        }
        if action.destroys() {
            self.line(self.paint(colour, format_args!("{mark} {address} ({doing})")));
        } else {
            self.line(format_args!("{} {address} ({doing})", self.paint(colour, mark)));
        }
        for change in &resource.changes {
            let note = self.note(change, &resource.drift);
            self.change(change.path(), change.old_value(), change.new_value(), &note);
        }
        self.line("");
    }

    fn note(&self, change: &Change, drift: &[Change]) -> String {
        let mut note = String::new();
        if change.forces_replacement() {
            note = self.paint(RED, " # forces replacement");
        }
        match drift.iter().find(|drift| drift.path() == change.path()) {
            Some(drift) if drift.old_value() == change.new_value() => note + " # drift: changed outside xcl",
            Some(_) => note + " # changed in the configuration, and also outside xcl (drift)",
            None => note,
        }
    }

    fn change(&mut self, path: impl Display, old: &Value, new: &Value, note: &str) {
        let mark = self.mark(match (old.is_null(), new.is_null()) {
            (true, _) => "+",
            (_, true) => "-",
            _ => "~",
        });
        match listing(old, new) {
            Some(listing) => {
                self.line(format_args!("    {mark} {path} = {}{note}", listing.opening));
                for (mark, line) in listing.lines {
                    self.line(format_args!("        {} {line}", self.mark(mark)));
                }
                self.line(format_args!("      {}", listing.closing));
            }
            None if old.is_null() => self.line(format_args!("    {mark} {path} = {new}{note}")),
            None if new.is_null() => self.line(format_args!("    {mark} {path} = {old}{note}")),
            None => self.line(format_args!("    {mark} {path} = {old} -> {new}{note}")),
        }
    }

    fn guards_and_outputs(&mut self, plan: &Plan) {
        if !plan.guard_changes.is_empty() {
            self.line("Guards:");
            for guard in &plan.guard_changes {
                let (mark, done) = if guard.prevent_destroy { ("+", "set") } else { ("-", "lifted") };
                self.line(format_args!("    {} {}: prevent_destroy is {done}", self.mark(mark), guard.address));
            }
            self.line("");
        }
        if !plan.output_changes.is_empty() {
            self.line("Outputs:");
            for output in &plan.output_changes {
                self.change(&output.address, &output.old, &output.new, "");
            }
            self.line("");
        }
    }

    /// In a long plan, and in a log without colour, a deletion is easily missed.
    fn recall_destruction(&mut self, plan: &Plan) {
        let count = plan.destroyed().count();
        if count == 0 {
            return;
        }
        let noun = if count == 1 { "resource" } else { "resources" };
        self.line(self.paint(RED, format_args!("This plan DESTROYS {count} {noun}:")));
        for resource in plan.destroyed().take(MOST_RECALLED) {
            let again = if resource.action == Action::Replace { ", and creates it again" } else { "" };
            self.line(format_args!("    {}{again}: {}", resource.address, resource.reason().unwrap_or_default()));
        }
        if count > MOST_RECALLED {
            self.line(format_args!("    and {} more", count - MOST_RECALLED));
        }
        self.line("");
    }
}
