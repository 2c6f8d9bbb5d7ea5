//! Evaluates an expression as if it stood in some block, and of the configuration only what that reads.

use std::sync::Arc;

use super::body::{Decoder, Unexplained};
use super::for_each::each;
use super::view::View;
use super::{Evaluation, Purpose, reach};
use crate::base::address::Name;
use crate::base::sorting;
use crate::base::source::Source;
use crate::base::text::Str;
use crate::expr::Evaluator;
use crate::program::Program;
use crate::program::bind::Checker;
use crate::program::bindings::Bindings;
use crate::program::module::Site;
use crate::program::resolve::Resolver;
use crate::schema::Sort;
use crate::syntax::ast::ExprKind;
use crate::syntax::{Options, parse_expression};
use crate::value::Value;

/// An evaluation that goes as far as it is asked to. Its problems are of no interest.
pub(crate) struct Inspector {
    evaluation: Evaluation,
    /// For each node, its place in the order.
    ranks: Vec<usize>,
    is_evaluated: Vec<bool>,
    /// Something that was read is unknown for want of a variable's value, and not of a provider.
    pub lacks_variable: bool,
}

/// Where an expression is evaluated: in one instance of a module, and for one key of a block with `for_each`.
#[derive(Clone)]
pub(crate) struct Standpoint {
    /// The modules around it.
    pub path: Arc<[Name]>,
    pub key: Option<Str>,
    each: Option<Value>,
    used: usize,
    instance: usize,
}

impl Inspector {
    pub fn new(program: Arc<Program>) -> Inspector {
        let mut ranks = vec![0; program.order().len()];
        program.order().iter().enumerate().for_each(|(rank, node)| ranks[*node] = rank);
        let is_evaluated = vec![false; ranks.len()];
        Inspector {
            evaluation: Evaluation::new(program, Purpose::Validate),
            ranks,
            is_evaluated,
            lacks_variable: false,
        }
    }

    /// The first instances of a module's text, up to `most`.
    pub fn standpoints(&mut self, module: usize, most: usize) -> Vec<Standpoint> {
        let program = self.evaluation.program.clone();
        let mut found = Vec::new();
        for (used, holder) in program.uses.iter().enumerate().filter(|(_, holder)| holder.module == module) {
            self.evaluate(holder.block.into_iter().collect());
            for &instance in &self.evaluation.slots.of_use[used] {
                let path = self.evaluation.slots.modules[instance].path.clone();
                found.push(Standpoint { path, key: None, each: None, used, instance });
                if found.len() == most {
                    return found;
                }
            }
        }
        found
    }

    /// The value of an expression's text; `None` if it has a mistake, or reads something that has one.
    /// Paths in it start where those of `beside` do.
    pub fn value(&mut self, standpoint: &Standpoint, beside: &Source, text: &str) -> Option<Value> {
        let program = &*self.evaluation.program.clone();
        let holder = &program.uses[standpoint.used];
        let source = Source::new(None, beside.absolute.as_ref(), 0, text.to_owned());
        let (expr, ids) = parse_expression(&source, Options::language(&program.host.limits)).ok()?;
        let scope = &program.modules[holder.module].scope;
        let resolver = Resolver { schema: &program.schema, scope, modules: &program.modules };
        let bindings = Bindings::new(source.id, &[ids]);
        let mut checker = Checker::new(&program.schema, Some(resolver), &source, &bindings);
        checker.allow_each();
        checker.expression(&expr, false);

        let mut read = Vec::new();
        expr.walk(&mut |expr| {
            if let ExprKind::Reference(reference) = &expr.kind {
                let node = bindings.target(reference).map(|target| holder.first + target.declaration as usize);
                read.extend(node.map(|node| program.opened(node).map_or(node, |module| program.end(module))));
            }
        });
        self.evaluate(read);

        let Evaluation { slots, given, budget, purpose, .. } = &mut self.evaluation;
        let (module, each) = (standpoint.instance, standpoint.each.as_ref());
        let view = View { program, slots, given, module, bindings: &bindings, each };
        let evaluator = Evaluator::new(&source, &program.schema, reach(program, *purpose), &view, budget);
        let mut decoder = Decoder::new(evaluator, &bindings, Value::NULL, &Unexplained);
        let (value, _) = decoder.expression(&expr, false);
        (!decoder.is_faulty()).then_some(value)
    }

    /// Evaluates some nodes, after all that they wait for.
    fn evaluate(&mut self, mut wanted: Vec<usize>) {
        let program = self.evaluation.program.clone();
        let mut nodes = Vec::new();
        while let Some(node) = wanted.pop() {
            if !std::mem::replace(&mut self.is_evaluated[node], true) {
                nodes.push(node);
                wanted.extend(program.dependencies(node));
            }
        }
        sorting::sort_by_key(&mut nodes, |node| self.ranks[*node]);
        for node in nodes {
            self.evaluation.step(node);
            self.lacks_variable |= self.evaluation.is_unset(node);
            if program.site(node).is_some_and(may_be_secret) {
                for slot in self.evaluation.slots.blocks(&program, node).collect::<Vec<_>>() {
                    self.evaluation.settle(slot, self.evaluation.slots[slot].value.clone().marked_if(true));
                }
            }
        }
    }
}

impl Standpoint {
    /// One standpoint for each key of a block's `for_each`. Without keys there is one, where `each` is not known.
    pub fn instances<'a>(&'a self, collection: &'a Value) -> impl Iterator<Item = Standpoint> + 'a {
        let elements = if collection.is_marked() { &[] } else { collection.parts() };
        let instances = elements.iter().enumerate().filter_map(|(index, element)| {
            let key = match collection.as_object() {
                Some(object) => object.keys[index].clone(),
                None => element.to_text().ok()?,
            };
            let each = Some(each(Value::string(key.clone()), element.clone()));
            Some(Standpoint { key: Some(key), each, ..self.clone() })
        });
        instances.chain(elements.is_empty().then(|| self.clone()))
    }
}

/// Whether it is a variable whose text speaks of `sensitive`, which a half-made edit may have put out of effect.
pub(crate) fn may_be_secret(site: Site<'_>) -> bool {
    if site.declaration.sort != Sort::Variable || site.is_plain_variable() {
        return false;
    }
    let later = &site.file().parsed.body.items[site.declaration.position.item as usize + 1..];
    let end = later.iter().find(|item| item.block().is_some()).map(|next| next.head.start as usize);
    let source = &site.file().parsed.source;
    let text = source.text.get(site.item.head.start as usize..end.unwrap_or(source.text.len()));
    site.body.attribute("sensitive").is_some() || text.is_none_or(|text| text.contains("sensitive"))
}
