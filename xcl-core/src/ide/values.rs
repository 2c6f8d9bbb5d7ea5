//! The values of expressions, and how an editor shows them: short, and without secrets.

use super::analysis::FileView;
use crate::base::identifier::continues_name;
use crate::base::text::quote;
use crate::base::words::DISABLED;
use crate::run::inspect::Standpoint;
use crate::syntax::cursor::ForVariable;
use crate::value::collection::Role;
use crate::value::{Repr, UNKNOWN, Value, meta, print};

/// In how many instances an expression is evaluated.
pub(super) const MOST_INSTANCES: usize = 5;
/// What stands for a value that is not known because a variable has none.
pub(super) const UNSET: &str = "(unknown)";

impl FileView<'_> {
    /// The first instances of a block in this file, which may have `for_each`: one more than are shown, if it has them.
    pub fn standpoints(self, for_each: Option<&str>) -> Vec<Standpoint> {
        let mut inspector = self.analysis.inspector();
        let modules = inspector.standpoints(self.module, MOST_INSTANCES + 1);
        let Some(for_each) = for_each else { return modules };
        let mut instances = Vec::new();
        for module in &modules {
            let collection = inspector.value(module, self.source, for_each).unwrap_or_default();
            instances.extend(module.instances(&collection).take(MOST_INSTANCES + 1 - instances.len()));
        }
        instances
    }

    pub fn value(self, standpoint: &Standpoint, expression: &str) -> Option<Value> {
        self.analysis.inspector().value(standpoint, self.source, expression)
    }

    /// The values that an expression has while the `for` variables that it reads go through their collections.
    pub fn values(self, standpoint: &Standpoint, variables: &[&ForVariable], expression: &str) -> Vec<Value> {
        let (mut text, mut depth) = (expression.to_owned(), 0);
        for names in variables.chunk_by(|a, b| a.collection == b.collection).rev() {
            let collection = self.source.slice(names[0].collection);
            let names: Vec<&str> = names.iter().map(|variable| variable.name.text.as_str()).collect();
            if text.split(|c| !continues_name(c)).any(|word| names.contains(&word)) {
                text = format!("[for {} in ({collection}) : {text}]", names.join(", "));
                depth += 1;
            }
        }
        let mut values = Vec::from_iter(self.value(standpoint, &text));
        for _ in 0..depth {
            values =
                values.iter().flat_map(|list| list.as_list().unwrap_or(std::slice::from_ref(list))).cloned().collect();
        }
        values
    }

    /// A value on one line of about `width` characters at most.
    pub fn show(self, value: &Value, width: usize) -> String {
        let unknown = if self.analysis.inspector().lacks_variable { UNSET } else { UNKNOWN };
        let mut printer = Printer { text: String::new(), width, unknown };
        printer.write(value);
        match printer.text.char_indices().nth(width) {
            Some((end, _)) => format!("{}…", &printer.text[..end]),
            None => printer.text,
        }
    }
}

/// An entity as the object of those of its own fields that are set.
pub(super) fn opened(value: Value) -> Value {
    let Some(entity) = value.as_object().filter(|object| object.role == Role::Entity) else { return value };
    let is_empty =
        |part: &Value| part.is_null() || (matches!(part.0, Repr::List(_) | Repr::Object(_)) && part.parts().is_empty());
    let is_shown = |key: &str, part: &Value| match key {
        DISABLED => part.as_bool() == Some(true),
        _ => !meta::BUILT_IN.contains(&key) && !is_empty(part),
    };
    Value::object(entity.cloned().filter(|(key, part)| is_shown(key, part)).collect())
}

/// Prints no more of a value than there is room for, however large it is.
struct Printer {
    text: String,
    width: usize,
    unknown: &'static str,
}

impl Printer {
    fn write(&mut self, value: &Value) {
        match &value.0 {
            Repr::Unknown { .. } => self.text += self.unknown,
            Repr::String(text) => self.text += &quote(&text.chars().take(self.width).collect::<String>()),
            Repr::Object(entity) if entity.role == Role::Entity => {
                self.text += value.field("meta").field("id").as_str().unwrap_or(self.unknown)
            }
            Repr::Object(object) if !object.keys.is_empty() => {
                let entries = object.iter().map(|(key, part)| (format!("{} = ", print::key(key)), part));
                self.enclose("{ ", entries, " }");
            }
            Repr::List(list) => self.enclose("[", list.items().iter().map(|part| (String::new(), part)), "]"),
            _ => self.text += &value.to_string(),
        }
    }

    fn enclose<'v>(&mut self, open: &str, parts: impl Iterator<Item = (String, &'v Value)>, close: &str) {
        self.text += open;
        for (index, (key, part)) in parts.enumerate() {
            if self.text.chars().count() > self.width {
                return;
            }
            self.text.extend([if index > 0 { ", " } else { "" }, &key]);
            self.write(part);
        }
        self.text += close;
    }
}
