//! JSON with comments and trailing commas, through jsonc-parser.

use jsonc_parser::ast::{ObjectProp, Value as Json};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::{Entry, Node, NodeKind, Reader, scalars};
use crate::base::source::Span;
use crate::diagnostic::Problem;
use crate::value::Value;
use crate::value::error::ValueError;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Reader<'_> {
    pub(super) fn json(&mut self) -> Result<Node, Problem> {
        let parsed = parse_to_ast(self.text, &CollectOptions::default(), &OPTIONS);
        match parsed.map_err(|error| self.json_error(&error))?.value {
            Some(value) => self.json_node(value, 0),
            None => Ok(Node::empty_table(self.span(0..0))),
        }
    }

    fn json_error(&self, error: &ParseError) -> Problem {
        let span = self.json_span(&error.range());
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => self.too_deep(span),
            kind => self.syntax_error(span, &kind.to_string().to_lowercase()),
        }
    }

    fn json_span(&self, part: &impl Ranged) -> Span {
        self.span(part.start()..part.end())
    }

    fn json_node(&mut self, value: Json<'_>, depth: usize) -> Result<Node, Problem> {
        let span = self.json_span(&value);
        self.check_depth(depth, span)?;
        let kind = match value {
            Json::NullKeyword(_) => NodeKind::Scalar(Value::NULL),
            Json::BooleanLit(flag) => NodeKind::Scalar(flag.value.into()),
            Json::StringLit(text) => NodeKind::Scalar(Value::string(&*text.value)),
            Json::NumberLit(number) => {
                let read = scalars::number(number.value, 10, self.limits.number_digits);
                self.scalar(span, read.unwrap_or_else(|| Err(ValueError::invalid("this is not a valid number"))))
            }
            Json::Array(list) => {
                let items = list.elements.into_iter().map(|item| self.json_node(item, depth + 1));
                NodeKind::List(items.collect::<Result<_, _>>()?)
            }
            Json::Object(object) => {
                let entries = object.properties.into_iter().map(|property| self.json_entry(property, depth + 1));
                let mut entries = entries.collect::<Result<_, _>>()?;
                self.drop_repeats(&mut entries);
                NodeKind::Table(entries.into())
            }
        };
        Ok(Node { span, kind })
    }

    fn json_entry(&mut self, property: ObjectProp<'_>, depth: usize) -> Result<Entry, Problem> {
        let (key, key_span) = (property.name.as_str().into(), self.json_span(&property.name));
        Ok(Entry { key, key_span, value: self.json_node(property.value, depth)? })
    }
}
