//! Reads and checks the blocks that speak of state: `moved`, `import` and `removed`.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Program;
use super::former::{corrected, could_be_address, entity};
use super::module::Site;
use super::moves::{Move, Removal};
use crate::base::address::{Address, Name, name_fault};
use crate::base::selector::Selector;
use crate::base::source::{Sources, Span};
use crate::base::text::{Str, clip};
use crate::base::words::DISABLED;
use crate::diagnostic::{Code, Problem};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Expr, ExprKind, StepKind};

#[derive(Default)]
pub(crate) struct Statements {
    pub moves: Vec<Move>,
    pub removals: Vec<Removal>,
    /// By the node of each block.
    pub imports: BTreeMap<usize, Import>,
}

pub(crate) struct Import {
    /// The node that declares it.
    pub resource: usize,
}

/// An attribute that holds an address.
struct Written {
    selector: Selector,
    span: Span,
    /// Of the address alone.
    value: Span,
}

/// A problem, and where in the block it is.
type Refusal = (Span, Problem);

impl Written {
    fn refuse(&self, why: &str) -> Refusal {
        (self.span, Problem::new(Code::Reference, format!("`{}` {why}", clip(&self.selector.to_string()))))
    }

    /// The modules that it leads through, if it can be read as the address of a module.
    fn modules(&self) -> Option<&[Name]> {
        let (keyword, modules) = self.selector.steps.split_first()?;
        let is_valid = !modules.is_empty() && modules.iter().all(|module| name_fault(&module.block).is_none());
        (keyword.block == "module" && keyword.key().is_none() && is_valid).then_some(modules)
    }
}

/// The address that an expression spells out, bare or in quotes.
pub(crate) fn spelt_address(expr: &Expr, sources: &dyn Sources) -> Option<Selector> {
    address_with_keys(expr, sources, &mut |_| None)
}

/// Like `spelt_address`, where `compute` gives each key that is no literal.
pub(crate) fn address_with_keys(
    expr: &Expr,
    sources: &dyn Sources,
    compute: &mut dyn FnMut(&Expr) -> Option<Str>,
) -> Option<Selector> {
    let ExprKind::Reference(reference) = &expr.kind else { return Selector::parse(expr.literal()?.as_str()?) };
    let mut steps = vec![Name::new(sources.slice(reference.root).into(), None)];
    for step in &reference.steps {
        match &step.kind {
            // The first word is a type, which has no key: `app["1st"]` is a name.
            StepKind::Index(key) if steps.len() > 1 => {
                let key = key.literal().map_or_else(|| compute(key), |key| key.to_text().ok())?;
                Name::add_key(&mut steps, key)?;
            }
            _ => steps.push(Name::new(step.name()?.into(), None)),
        }
    }
    Some(Selector { steps })
}

/// `None` if the attribute is missing or malformed, which is reported elsewhere.
fn written(schema: &Schema, site: Site<'_>, name: &str) -> Result<Option<Written>, Refusal> {
    let Some(attribute) = site.body.attribute(name).filter(|attribute| !attribute.expr.is_broken()) else {
        return Ok(None);
    };
    // An import may compute its keys. Until it is evaluated, it matters only which steps have one.
    let mut some_key = |_: &Expr| (site.declaration.sort == Sort::Import).then(|| Str::from_static_str("…"));
    match address_with_keys(&attribute.expr, site.sources, &mut some_key)
        .filter(|selector| selector.steps[0].key().is_none())
    {
        Some(Selector { steps }) => Ok(Some(Written {
            selector: Selector { steps: schema.with_bracketed_names(steps) },
            span: attribute.span,
            value: attribute.expr.span,
        })),
        None => {
            let problem = Problem::new(
                Code::Reference,
                format!("`{name}` is an address that is spelt out, with nothing computed"),
            );
            Err((attribute.span, problem.note(format!("write: {name} = type.name, type.name[\"key\"] or module.name"))))
        }
    }
}

impl Program {
    pub(super) fn read_statements(&mut self) {
        let mut declarations = self.modules.iter().flat_map(|module| &module.scope.declarations);
        if !declarations.any(|declaration| matches!(declaration.sort, Sort::Moved | Sort::Removed | Sort::Import)) {
            return;
        }
        let mut statements = Statements::default();
        let mut problems = Vec::new();
        for node in 0..self.nodes.len() {
            let Some(site) = self.site(node).filter(|site| !site.declaration.skipped) else { continue };
            let read = match site.declaration.sort {
                Sort::Moved => self.moved(node, site).map(|moved| statements.moves.extend(moved)),
                Sort::Removed => self.removed(node, site).map(|removed| statements.removals.extend(removed)),
                Sort::Import => {
                    self.import(node, site).map(|import| statements.imports.extend(import.map(|import| (node, import))))
                }
                _ => Ok(()),
            };
            if let Err((span, problem)) = read {
                problems.push(problem.at(site.sources, span));
            }
        }
        problems.extend(self.conflicting_moves(&statements.moves));
        self.problems.extend(problems);
        self.statements = statements;
    }

    fn moved(&self, node: usize, site: Site<'_>) -> Result<Option<Move>, Refusal> {
        let (Some(from), Some(to)) = (written(&self.schema, site, "from")?, written(&self.schema, site, "to")?) else {
            return Ok(None);
        };
        self.check_spelling(site, &from)?;
        self.check_spelling(site, &to)?;
        self.check_former(&from, true)?;
        let entity = self.entity_address(&to);
        let is_same_type = match (self.entity_address(&from), &entity) {
            (Some(from), Some(to)) => self.schema.sort_of(&from) == self.schema.sort_of(to),
            // A type that is no longer registered may move to the name that it has now.
            (None, Some(_)) => from.modules().is_none_or(|modules| modules.len() > 1),
            (_, None) if to.modules().is_none() => {
                return Err(to.refuse("is the address of neither an entity nor a module"));
            }
            (from_entity, None) => from_entity.is_none() && from.modules().is_some(),
        };
        if !is_same_type {
            return Err(to.refuse(&format!("is not of the same type as `{}`", clip(&from.selector.to_string()))));
        }
        self.check_undeclared(node, &from, "rename its block too, or remove this one")?;
        Ok(Some(Move { node, within: self.holder(node).path.clone(), from: from.selector, to: to.selector, entity }))
    }

    fn removed(&self, node: usize, site: Site<'_>) -> Result<Option<Removal>, Refusal> {
        let Some(from) = written(&self.schema, site, "from")? else { return Ok(None) };
        self.check_spelling(site, &from)?;
        self.check_former(&from, false)?;
        self.check_undeclared(node, &from, "remove its block too, or it would be created again")?;
        Ok(Some(Removal { node, within: self.holder(node).path.clone(), from: from.selector }))
    }

    fn import(&self, node: usize, site: Site<'_>) -> Result<Option<Import>, Refusal> {
        let Some(written) = written(&self.schema, site, "to")? else { return Ok(None) };
        self.check_spelling(site, &written)?;
        self.entity_address(&written).ok_or_else(|| written.refuse("is not the address of an entity"))?;
        match self.declaring_node(node, &written) {
            Some(resource) => Ok(Some(Import { resource })),
            // What could not be read may have declared it.
            None if !self.problems.iter().any(Problem::is_error) => {
                let (span, problem) = written.refuse("is not declared");
                Err((
                    span,
                    problem.note("an import needs the resource's block, and a key for each step that has `for_each`"),
                ))
            }
            None => Ok(None),
        }
    }

    fn entity_address(&self, written: &Written) -> Option<Address> {
        entity(&self.schema, &written.selector.steps)
    }

    fn check_spelling(&self, site: Site<'_>, written: &Written) -> Result<(), Refusal> {
        let Some(meant) = corrected(&self.schema, &written.selector) else { return Ok(()) };
        let (span, problem) =
            written.refuse("is not an address: `module` is written only once, before all the modules");
        let problem = problem.suggest(Some(&meant.to_string()));
        if site.declaration.repeated {
            return Err((span, problem));
        }
        Err((span, problem.fix_by_writing(site.sources, written.value, &meant.to_string())))
    }

    fn check_former(&self, from: &Written, is_move: bool) -> Result<(), Refusal> {
        if could_be_address(&self.schema, &from.selector, is_move) {
            return Ok(());
        }
        let (span, problem) = from.refuse("cannot be the address of an entity or a module");
        Err((span, problem.note("write: type.name, type.name[\"key\"], module.name or module.name.type.name")))
    }

    /// What is given up must be gone from the configuration. Only evaluation could tell that of an instance.
    fn check_undeclared(&self, node: usize, from: &Written, advice: &str) -> Result<(), Refusal> {
        let has_key = from.selector.steps.iter().any(|step| step.key().is_some());
        let declared = self.declaring_node(node, from).and_then(|declared| self.site(declared));
        if !has_key && declared.is_some_and(|site| site.body.attribute(DISABLED).is_none()) {
            let (span, problem) = from.refuse("is still declared");
            return Err((span, problem.note(advice)));
        }
        Ok(())
    }

    /// The node of the block at an address that is written at `node`. Just the steps that are repeated have a key.
    fn declaring_node(&self, node: usize, written: &Written) -> Option<usize> {
        let entity = self.entity_address(written);
        let (modules, sort, name) = match &entity {
            Some(address) => (&address.modules[..], self.schema.sort_of(address)?, &address.name),
            None => written.modules()?.split_last().map(|(name, modules)| (modules, Sort::Module, name))?,
        };
        let find = |holder: &super::Use, sort: Sort, name: &Name| {
            let scope = &self.modules[holder.module].scope;
            let index = scope.find(sort, &name.block)?;
            (scope.declarations[index].repeated == name.key().is_some()).then_some(holder.first + index)
        };
        let mut holder = self.holder(node);
        for module in modules {
            holder = self.opened(find(holder, Sort::Module, module)?)?;
        }
        find(holder, sort, name)
    }

    /// Two moves from one address, and moves that lead back to where they started.
    fn conflicting_moves(&self, moves: &[Move]) -> Vec<Problem> {
        let refuse = |moved: &Move, code: Code, why: &str| {
            self.locate(moved.node, Problem::new(code, format!("`{}` {why}", clip(&moved.from.to_string()))))
        };
        let mut problems = Vec::new();
        let mut by_origin = HashMap::default();
        for moved in moves {
            if by_origin.insert((self.use_of(moved.node), &moved.from), moved).is_some() {
                problems.push(refuse(moved, Code::DuplicateBlock, "is moved twice"));
            }
        }
        let mut visited = HashSet::default();
        for first in moves {
            let mut chain = HashSet::default();
            let mut next = Some(first);
            while let Some(moved) = next.filter(|moved| visited.insert(moved.node)) {
                chain.insert(moved.node);
                next = by_origin.get(&(self.use_of(moved.node), &moved.to)).copied();
            }
            if let Some(again) = next.filter(|moved| chain.contains(&moved.node)) {
                problems.push(refuse(again, Code::Cycle, "is moved in a cycle, back to itself"));
            }
        }
        problems
    }
}
