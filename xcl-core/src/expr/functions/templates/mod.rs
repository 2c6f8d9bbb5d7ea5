//! `template_file`, on handlebars.

mod compile;
mod tags;

use std::io;
use std::path::PathBuf;

use foldhash::HashMap;
use handlebars::{Context, Handlebars, JsonRender, handlebars_helper};
use serde_json::Value as Json;

use super::arguments::{built, path, read_file, wrong};
use super::{Arguments, Outcome};
use crate::base::source::BOM;
use crate::expr::memo::place;
use crate::expr::{Budget, Operation, STEP};
use crate::value::error::ValueError;
use crate::value::{Repr, Value};
use compile::{Compiled, LENGTH, TICK, compile};

handlebars_helper!(quote: |value: Json| format!("\"{}\"", value.render()));
handlebars_helper!(trim: |value: Json| value.render().trim().to_owned());
handlebars_helper!(length: |value: Json| match value {
    Json::Array(items) => items.len().into(),
    Json::String(text) => text.encode_utf16().count().into(),
    other => other["length"].clone(),
});

/// The templates that an evaluation has compiled, or why it could not, by their paths.
#[derive(Default)]
pub(crate) struct Templates(HashMap<PathBuf, Result<Renderer, ValueError>>);

struct Renderer {
    engine: Handlebars<'static>,
    /// The values that it was last given.
    values: Value,
    /// The same as JSON. The next call changes only the parts that differ.
    context: Context,
}

/// A number is passed as its text where JSON would round it or give it an exponent.
fn to_data(value: &Value) -> Json {
    match &value.0 {
        Repr::List(list) => list.items().iter().map(to_data).collect(),
        Repr::Object(object) => {
            Json::Object(object.iter().map(|(key, part)| (key.to_string(), to_data(part))).collect())
        }
        Repr::SmallNumber(_) | Repr::BigNumber(_) => {
            let text = value.to_string();
            text.parse::<Json>().ok().filter(|json| json.render() == text).unwrap_or(text.into())
        }
        _ => serde_json::to_value(value).unwrap_or_default(),
    }
}

/// Turns the data of `old` into that of `new`, and gives the size of what it had to convert.
fn update(data: &mut Json, old: &Value, new: &Value) -> u64 {
    match (old.as_object(), new.as_object()) {
        _ if place(new).is_some() && place(old) == place(new) => 0,
        (Some(old), Some(new)) if old.keys == new.keys => {
            let parts = new.iter().zip(old.values());
            parts.map(|((key, new), old)| key.len() as u64 + update(&mut data[key.as_str()], old, new)).sum()
        }
        _ => {
            *data = to_data(new);
            new.summary().size
        }
    }
}

struct Bounded<'a> {
    bytes: Vec<u8>,
    budget: &'a mut Budget,
    refusal: Option<ValueError>,
}

impl Bounded<'_> {
    fn add(&mut self, bytes: &[u8]) -> Result<(), ValueError> {
        let tick = bytes.strip_prefix(TICK.as_bytes());
        if let Some(tags) = tick.and_then(|count| str::from_utf8(count).ok()?.parse::<u32>().ok()) {
            return self.budget.spend(STEP * (4 + u64::from(tags)));
        }
        self.budget.spend(bytes.len() as u64)?;
        self.budget.room((self.bytes.len() + bytes.len()) as u64)?;
        self.bytes.extend(bytes);
        Ok(())
    }
}

impl io::Write for Bounded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(refusal) = self.add(bytes) {
            self.refusal = Some(refusal);
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Renderer {
    fn new(text: &str, budget: &mut Budget) -> Result<Renderer, ValueError> {
        // An engine with its helpers takes about as much as a template of this many more bytes.
        budget.spend(STEP * (text.len() as u64 + 64))?;
        if text.contains('\0') {
            let error = wrong(0, "the template holds NUL bytes, so it is not UTF-8 text");
            return Err(error.note(crate::host::SAVE_AS_UTF8));
        }
        let Compiled { template, names } = compile(text.trim_start_matches(BOM))?;
        let mut engine = Handlebars::new();
        engine.register_escape_fn(handlebars::no_escape);
        engine.register_helper("quote", Box::new(quote));
        engine.register_helper("trim", Box::new(trim));
        engine.register_helper(LENGTH, Box::new(length));
        // The stock `log` helper would hand values, which may be secrets, to the program's logger.
        engine.unregister_helper("log");
        names.iter().for_each(|name| engine.unregister_helper(name));
        engine.set_recursive_lookup(true);
        engine.register_template("", template);
        Ok(Renderer { engine, values: Value::NULL, context: Context::null() })
    }

    fn render(&mut self, values: &Value, budget: &mut Budget) -> Outcome {
        let converted = update(self.context.data_mut(), &self.values, values);
        self.values = values.clone();
        budget.spend(converted)?;
        let mut output = Bounded { bytes: Vec::new(), budget, refusal: None };
        match (self.engine.render_with_context_to_write("", &self.context, &mut output), output.refusal) {
            (_, Some(refusal)) => Err(refusal),
            (Err(error), None) => Err(wrong(0, "the template cannot be rendered").because(error.reason())),
            (Ok(()), None) => built(String::from_utf8_lossy(&output.bytes)),
        }
    }
}

pub(super) fn render(arguments: &mut Arguments<'_>) -> Outcome {
    arguments.object(1)?;
    let (path, text) = (path(arguments)?, read_file(arguments)?);
    let inputs = [Value::string(text.clone()), arguments.values[1].clone()];
    arguments.budget.remember(Operation::Call("template_file"), &inputs, |budget| {
        let mut renderer = budget.cache.templates.0.remove(&path).unwrap_or_else(|| Renderer::new(&text, budget));
        let rendered = match &mut renderer {
            Ok(renderer) => renderer.render(&inputs[1], budget),
            Err(error) => Err(error.clone()),
        };
        budget.cache.templates.0.insert(path, renderer);
        rendered
    })
}
