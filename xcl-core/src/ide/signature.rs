//! The parameters of the function that is being called.

use std::ops::Range;
use std::path::Path;

use super::Workspace;
use super::help::Callable;
use crate::syntax::cursor::{Enclosure, Scanner};

/// A function as it is called.
#[derive(Debug)]
pub struct Signature {
    /// Its name and its parameters.
    pub label: String,
    /// Where each parameter stands in the label.
    pub parameters: Vec<Range<usize>>,
    /// The parameter that is being given; past the last if there are too many arguments.
    pub active: usize,
    /// What it does, in Markdown.
    pub doc: String,
}

impl Workspace {
    /// The innermost call around an offset, whose parentheses may still be open.
    pub fn signature(&self, file: &Path, offset: usize) -> Option<Signature> {
        let text = self.text(file)?;
        let mut scanner = Scanner::up_to(&text, offset);
        let (name, position) = scanner.cursor(offset).around.iter().rev().find_map(|enclosure| match enclosure {
            Enclosure::Argument { function, position } => Some((function.text.clone(), *position)),
            _ => None,
        })?;
        let function = Callable::find(self.schema(), &name)?;
        let (mut parameters, mut start) = (Vec::new(), name.len() + "(".len());
        for parameter in &function.parameters {
            parameters.push(start..start + parameter.len());
            start += parameter.len() + ", ".len();
        }
        let repeats = function.parameters.last().is_some_and(|last| last.ends_with("..."));
        let active = if repeats { position.min(parameters.len() - 1) } else { position };
        Some(Signature { label: function.help(&name).detail, parameters, active, doc: function.doc })
    }
}
