//! Reads a variable's `type`: `list(object({ port = optional(number, 80) }))`.

use crate::base::sorting;
use crate::base::source::{Sources, Span};
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::syntax::ast::{Call, Expr, ExprKind};

const SIMPLE: [&str; 4] = ["string", "number", "bool", "any"];
const COMPOUND: [&str; 5] = ["list", "set", "map", "tuple", "object"];

pub(crate) enum VariableType<'a> {
    Any,
    String,
    Number,
    Bool,
    List(Box<VariableType<'a>>),
    Set(Box<VariableType<'a>>),
    Map(Box<VariableType<'a>>),
    Tuple(Vec<VariableType<'a>>),
    Object(Vec<Member<'a>>),
}

/// An attribute of an `object` type.
pub(crate) struct Member<'a> {
    pub name: Str,
    pub ty: VariableType<'a>,
    pub optional: bool,
    pub default: Option<&'a Expr>,
}

type Parsed<T> = Result<T, (Span, Problem)>;

fn refuse(span: Span, message: &str) -> (Span, Problem) {
    (span, Problem::new(Code::Variable, message))
}

fn unknown(span: Span, word: &str) -> (Span, Problem) {
    let names = || SIMPLE.into_iter().chain(COMPOUND);
    let problem = Problem::new(Code::Variable, format!("unknown type `{}`", clip(word)));
    let listing = || format!("the types are: {}", suggest::listing(names()));
    (span, problem.correct_or(suggest::correction(word, names()), listing))
}

impl<'a> VariableType<'a> {
    pub fn parse(expr: &'a Expr, sources: &dyn Sources) -> Parsed<VariableType<'a>> {
        match &expr.kind {
            ExprKind::Reference(word) if word.steps.is_empty() => Self::word(sources.slice(word.root), expr.span),
            ExprKind::Call(call) => Self::compound(call, expr.span, sources),
            _ => Err(refuse(expr.span, "a type is written without quotes, such as `string` or `list(number)`")),
        }
    }

    fn word(word: &str, span: Span) -> Parsed<VariableType<'a>> {
        match word {
            "any" => Ok(Self::Any),
            "string" => Ok(Self::String),
            "number" => Ok(Self::Number),
            "bool" => Ok(Self::Bool),
            "list" => Ok(Self::List(Box::new(Self::Any))),
            "map" => Ok(Self::Map(Box::new(Self::Any))),
            _ if COMPOUND.contains(&word) => Err(misused(word, span)),
            _ => Err(unknown(span, word)),
        }
    }

    fn compound(call: &'a Call, span: Span, sources: &dyn Sources) -> Parsed<VariableType<'a>> {
        let name = call.name.as_str();
        if name == "optional" {
            return Err(refuse(span, "only an attribute of an `object` type can be `optional`"));
        }
        if !COMPOUND.contains(&name) && !SIMPLE.contains(&name) {
            return Err(unknown(call.name_span, name));
        }
        let ([argument], false) = (&*call.arguments, call.spread) else { return Err(misused(name, span)) };
        let element = || Self::parse(argument, sources).map(Box::new);
        match (name, &argument.kind) {
            ("list", _) => element().map(Self::List),
            ("set", _) => element().map(Self::Set),
            ("map", _) => element().map(Self::Map),
            ("tuple", ExprKind::List(items)) => {
                items.iter().map(|item| Self::parse(item, sources)).collect::<Parsed<_>>().map(Self::Tuple)
            }
            ("object", ExprKind::Object(entries)) => {
                let mut members =
                    entries.iter().map(|[key, ty]| Member::parse(key, ty, sources)).collect::<Parsed<Vec<_>>>()?;
                sorting::sort_by(&mut members, |a, b| a.name.cmp(&b.name));
                match members.windows(2).find(|pair| pair[0].name == pair[1].name) {
                    Some(pair) => Err(refuse(span, &format!("the object type has `{}` twice", clip(&pair[0].name)))),
                    None => Ok(Self::Object(members)),
                }
            }
            _ => Err(misused(name, span)),
        }
    }

    /// Calls `visit` on each member that has a default, at any depth, innermost first.
    pub fn each_default(&self, visit: &mut dyn FnMut(&Member<'a>, &'a Expr)) {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.each_default(visit),
            Self::Tuple(elements) => elements.iter().for_each(|element| element.each_default(visit)),
            Self::Object(members) => {
                for member in members {
                    member.ty.each_default(visit);
                    if let Some(default) = member.default {
                        visit(member, default);
                    }
                }
            }
            Self::Any | Self::String | Self::Number | Self::Bool => {}
        }
    }
}

fn misused(name: &str, span: Span) -> (Span, Problem) {
    let inside = match name {
        "tuple" => "([string, number])",
        "object" => "({ name = string })",
        "list" | "set" | "map" => "(string)",
        _ => "",
    };
    refuse(span, &format!("the type `{name}` is written like this: {name}{inside}"))
}

impl<'a> Member<'a> {
    fn parse(key: &Expr, ty: &'a Expr, sources: &dyn Sources) -> Parsed<Member<'a>> {
        let Some(name) = key.literal().and_then(|key| key.as_str()) else {
            return Err(refuse(key.span, "an attribute of an `object` type has a plain name"));
        };
        let (ty, optional, default) = match &ty.kind {
            ExprKind::Call(call) if call.name == "optional" => match &*call.arguments {
                [inner] => (inner, true, None),
                [inner, default] => (inner, true, Some(default)),
                _ => {
                    return Err(refuse(
                        ty.span,
                        "`optional` takes a type, and may take a default: optional(number, 80)",
                    ));
                }
            },
            _ => (ty, false, None),
        };
        Ok(Member { name: name.into(), ty: VariableType::parse(ty, sources)?, optional, default })
    }
}
