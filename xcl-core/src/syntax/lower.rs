//! Lowers the tree that hcl-rs makes of a skeleton to our own, reading each placeholder from the source.

use hcl_edit::Span as Spanned;
use hcl_edit::expr::{
    BinaryOp, BinaryOperator, Expression, ForExpr, FuncCall, Traversal, TraversalOperator, UnaryOperator,
};

use super::ast::{Call, Expr, ExprKind, For, LoopVariables, Operator, Reference, Step, StepKind};
use super::parser::{Parsed, Parser};
use super::skeleton::Skeleton;
use super::token::Kind;
use crate::base::limits::{NESTING, OPERATORS};
use crate::base::source::Span;
use crate::value::Value;
use crate::value::error::too_many_digits;
use crate::value::number::Number;

impl Skeleton {
    /// The first and the last token of a node.
    fn tokens(&self, node: &impl Spanned) -> (usize, usize) {
        let range = node.span().unwrap_or(0..1);
        let owner = |offset: usize| self.owners[offset.min(self.owners.len() - 1)] as usize;
        (owner(range.start), owner(range.end.saturating_sub(1)))
    }
}

/// An operand with the steps that directly follow it. Those after the first word of a reference belong to the reference.
fn after_name(mut base: Expr, steps: Box<[Step]>) -> ExprKind {
    let ExprKind::Reference(reference) = &mut base.kind else { return ExprKind::Traverse(Box::new((base, steps))) };
    reference.steps = steps;
    base.kind
}

impl Parser<'_> {
    /// The expression in a range of tokens whose brackets are paired. Line breaks in it mean nothing.
    pub(super) fn expression(&mut self, from: usize, to: usize) -> Parsed<Expr> {
        let from = self.skip_newlines(from).min(to);
        if from < to && self.starts_atom(from) && self.skip_newlines(self.after(from)) >= to {
            return self.atom(from);
        }
        if from == to {
            return Err(self.unexpected(to, "a value"));
        }
        let skeleton = self.skeleton(from, to)?;
        let tree = self.grammar(&skeleton, self.span(from))?;
        self.lower(&tree, &skeleton)
    }

    pub(super) fn atom(&mut self, index: usize) -> Parsed<Expr> {
        let span = self.span(index).to(self.span(self.after(index) - 1));
        let kind = match self.kind(index) {
            Kind::Number => ExprKind::Literal(self.number(index)?),
            Kind::OpenBracket => self.nested(span, |parser| parser.list(index))?,
            Kind::OpenBrace => self.nested(span, |parser| parser.object(index))?,
            Kind::OpenQuote | Kind::OpenHeredoc => self.template(index)?,
            _ => self.name(index),
        };
        Ok(Expr { span, kind })
    }

    fn number(&self, index: usize) -> Parsed<Value> {
        let limit = self.options.number_digits;
        let too_long = |_| too_many_digits(limit).into_problem().at(self.source, self.span(index));
        Number::parse(self.text(index), limit).map(Value::number).map_err(too_long)
    }

    fn name(&mut self, index: usize) -> ExprKind {
        match self.text(index) {
            // The placeholder for an operand that is missing.
            "" => ExprKind::Broken(Box::new([])),
            "true" => ExprKind::Literal(true.into()),
            "false" => ExprKind::Literal(false.into()),
            "null" => ExprKind::Literal(Value::NULL),
            name => match self.locals.iter().rposition(|local| local == name) {
                Some(place) => ExprKind::Local(place),
                None => ExprKind::Reference(Box::new(Reference {
                    root: self.span(index),
                    steps: Box::new([]),
                    id: self.ids.next_reference(),
                    quoted: None,
                })),
            },
        }
    }

    fn place(&self, node: &impl Spanned, skeleton: &Skeleton) -> Span {
        let (first, last) = skeleton.tokens(node);
        self.span(first).to(self.span(self.after(last) - 1))
    }

    fn lower(&mut self, node: &Expression, skeleton: &Skeleton) -> Parsed<Expr> {
        let span = self.place(node, skeleton);
        let kind = match node {
            Expression::Variable(_) => return self.atom(skeleton.tokens(node).0),
            Expression::Parenthesis(inner) => return self.nested(span, |parser| parser.lower(inner.inner(), skeleton)),
            Expression::BinaryOp(binary) => self.binary(binary, skeleton),
            Expression::Traversal(traversal) => self.traversal(traversal, skeleton),
            _ => self.nested(span, |parser| parser.compound(node, span, skeleton)),
        }?;
        Ok(Expr { span, kind })
    }

    fn compound(&mut self, node: &Expression, span: Span, skeleton: &Skeleton) -> Parsed<ExprKind> {
        match node {
            Expression::FuncCall(call) => self.call(call, skeleton),
            Expression::ForExpr(each) => self.for_each(each, skeleton),
            Expression::UnaryOp(unary) => {
                let operand = Box::new(self.lower(&unary.expr, skeleton)?);
                Ok(match (unary.operator.value(), operand.literal().and_then(Value::as_number)) {
                    (UnaryOperator::Neg, Some(number)) => ExprKind::Literal(Value::number(number.neg())),
                    (UnaryOperator::Neg, None) => ExprKind::Negate(operand),
                    (UnaryOperator::Not, _) => ExprKind::Not(operand),
                })
            }
            Expression::Conditional(conditional) => {
                let condition = self.lower(&conditional.cond_expr, skeleton)?;
                let if_true = self.lower(&conditional.true_expr, skeleton)?;
                Ok(ExprKind::Conditional(Box::new([
                    condition,
                    if_true,
                    self.lower(&conditional.false_expr, skeleton)?,
                ])))
            }
            // Only a malformed `for` is read as a list or an object.
            _ => Err(self.error(span, "this is not a `for` expression").note("write: [for item in list : value]")),
        }
    }

    fn binary(&mut self, binary: &BinaryOp, skeleton: &Skeleton) -> Parsed<ExprKind> {
        if self.operators >= OPERATORS {
            return Err(self.too_many_operators(self.place(&binary.operator, skeleton)));
        }
        self.operators += 1;
        let left = self.lower(&binary.lhs_expr, skeleton);
        let operands = left.and_then(|left| Ok(Box::new([left, self.lower(&binary.rhs_expr, skeleton)?])));
        self.operators -= 1;
        let operator = match binary.operator.value() {
            BinaryOperator::Plus => Operator::Add,
            BinaryOperator::Minus => Operator::Subtract,
            BinaryOperator::Mul => Operator::Multiply,
            BinaryOperator::Div => Operator::Divide,
            BinaryOperator::Mod => Operator::Remainder,
            BinaryOperator::Eq => Operator::Equal,
            BinaryOperator::NotEq => Operator::NotEqual,
            BinaryOperator::Less => Operator::Less,
            BinaryOperator::LessEq => Operator::LessOrEqual,
            BinaryOperator::Greater => Operator::Greater,
            BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
            BinaryOperator::And => Operator::And,
            BinaryOperator::Or => Operator::Or,
        };
        Ok(ExprKind::Binary(operator, operands?))
    }

    fn traversal(&mut self, traversal: &Traversal, skeleton: &Skeleton) -> Parsed<ExprKind> {
        let base = self.lower(&traversal.expr, skeleton)?;
        let (mut steps, mut splats) = (Vec::with_capacity(traversal.operators.len()), 0);
        for (position, operator) in traversal.operators.iter().enumerate() {
            let (span, rest) = (self.place(operator, skeleton), &traversal.operators[position + 1..]);
            let kind = match operator.value() {
                TraversalOperator::Index(index) => {
                    StepKind::Index(Box::new(self.nested(span, |parser| parser.lower(index, skeleton))?))
                }
                TraversalOperator::FullSplat(_) => StepKind::Splat(rest.len()),
                TraversalOperator::AttrSplat(_) => {
                    let dotted =
                        rest.iter().take_while(|next| matches!(next.value(), TraversalOperator::GetAttr(_))).count();
                    if rest.get(dotted).is_some_and(|next| matches!(next.value(), TraversalOperator::AttrSplat(_))) {
                        return Err(self.error(span, "one `.*` cannot follow another").note("write `[*]` for each"));
                    }
                    StepKind::Splat(dotted)
                }
                _ => self.dotted_step(skeleton.tokens(operator).1)?,
            };
            // All that follows a splat is evaluated inside it.
            splats += usize::from(matches!(kind, StepKind::Splat(_)));
            self.depth += usize::from(matches!(kind, StepKind::Splat(_)));
            if self.depth > NESTING {
                return Err(self.too_deep(span));
            }
            steps.push(Step { span, kind });
        }
        self.depth -= splats;
        Ok(match traversal.expr {
            Expression::Variable(_) => after_name(base, steps.into()),
            _ => ExprKind::Traverse(Box::new((base, steps.into()))),
        })
    }

    fn dotted_step(&mut self, index: usize) -> Parsed<StepKind> {
        if self.kind(index) == Kind::Ident {
            return Ok(StepKind::Name(self.owned(self.text(index))));
        }
        if self.text(index).contains('.') {
            return Err(self
                .error(self.span(index), "one `.0` cannot follow another")
                .note("write indexes in brackets: [0][1]"));
        }
        Ok(StepKind::Index(Box::new(self.atom(index)?)))
    }

    fn call(&mut self, call: &FuncCall, skeleton: &Skeleton) -> Parsed<ExprKind> {
        let (first, last) = (skeleton.tokens(call).0, skeleton.tokens(&call.name.name).0);
        let name =
            (first..=last).filter(|index| self.kind(*index) != Kind::Newline).map(|index| self.text(index)).collect();
        let mut arguments = Vec::with_capacity(call.args.len());
        for argument in &call.args {
            arguments.push(self.lower(argument, skeleton)?);
        }
        let name_span = self.span(first).to(self.span(last));
        Ok(ExprKind::Call(Box::new(Call {
            name,
            name_span,
            arguments: arguments.into(),
            spread: call.args.expand_final(),
        })))
    }

    fn for_each(&mut self, each: &ForExpr, skeleton: &Skeleton) -> Parsed<ExprKind> {
        let collection = self.lower(&each.intro.collection_expr, skeleton)?;
        let key_variable = each.intro.key_var.as_ref().map(|variable| skeleton.tokens(variable).0);
        let variables = self.enter_loop(key_variable, skeleton.tokens(&each.intro.value_var).0)?;
        let key = each.key_expr.as_ref().map(|key| self.lower(key, skeleton)).transpose()?;
        let value = self.lower(&each.value_expr, skeleton)?;
        let filter = each.cond.as_ref().map(|filter| self.lower(&filter.expr, skeleton)).transpose()?;
        self.leave_loop();
        Ok(ExprKind::For(Box::new(For { variables, collection, key, value, filter, grouped: each.grouping })))
    }

    /// Brings the variables of a `for`, given as tokens, into scope.
    pub(super) fn enter_loop(&mut self, key: Option<usize>, value: usize) -> Parsed<LoopVariables> {
        if let Some(other) = key.into_iter().chain([value]).find(|index| self.kind(*index) != Kind::Ident) {
            return Err(self.unexpected(other, "a name for the element"));
        }
        self.locals.extend([key.map_or("", |key| self.text(key)).into(), self.text(value).into()]);
        Ok(LoopVariables { key: key.map(|key| self.span(key)), value: self.span(value) })
    }

    pub(super) fn leave_loop(&mut self) {
        self.locals.truncate(self.locals.len() - 2);
    }
}
