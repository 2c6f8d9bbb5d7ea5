//! Functions on lists and objects.

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

use super::Implementation::{Selective, Shape, Whole};
use super::arguments::wrong;
use super::{Arguments, BuiltIn, Outcome, function, search};
use crate::base::sorting;
use crate::base::text::Str;
use crate::expr;
use crate::value::collection::VALUE_BYTES;
use crate::value::error::ValueError;
use crate::value::number::Number;
use crate::value::unify::unify;
use crate::value::{Repr, Value};

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "alltrue",
        &["list: list"],
        "Whether every element is true; null counts as false.",
        Whole(|a| Ok((!flags(a)?.contains(&false)).into())),
    ),
    function(
        "anytrue",
        &["list: list"],
        "Whether some element is true.",
        Whole(|a| Ok(flags(a)?.contains(&true).into())),
    ),
    function(
        "chunklist",
        &["list: list", "size: number"],
        "The list cut into lists of that size; size 0 gives one.",
        Shape(chunks),
    ),
    function(
        "coalesce",
        &["value: any", "more: any..."],
        "The first value that is neither null nor an empty string.",
        Selective(coalesce),
    ),
    function(
        "coalescelist",
        &["list: list", "more: list..."],
        "The first list that is not empty.",
        Shape(coalesce_list),
    ),
    function("compact", &["list: list"], "The elements as strings, without the empty and null ones.", Whole(compact)),
    function(
        "concat",
        &["list: list", "more: list..."],
        "The lists, one after another.",
        Shape(|a| Ok(Value::list(a.lists(0)?.concat()))),
    ),
    function(
        "contains",
        &["list: list", "value: any"],
        "Whether an element equals the value.",
        Selective(|a| Ok(search::position(a)?.is_some().into())),
    ),
    function(
        "element",
        &["collection: list or object", "key: any"],
        "Like `collection[key]`, but a position beyond either end of a list wraps around.",
        Shape(element),
    ),
    function(
        "flatten",
        &["list: list"],
        "The elements of the list and of every list in it, at any depth.",
        Shape(flatten),
    ),
    function(
        "index",
        &["list: list", "value: any"],
        "The position of the first element that equals the value.",
        Selective(position),
    ),
    function(
        "keys",
        &["object: object"],
        "The keys, sorted.",
        Shape(|a| Ok(Value::list(a.object(0)?.keys.iter().cloned().map(Value::string).collect()))),
    ),
    function("len", &["value: string, list or object"], "The number of characters, elements or keys.", Shape(length)),
    function("length", &["value: string, list or object"], "The same as `len`.", Shape(length)),
    function(
        "lookup",
        &["object: object", "key: string", "default: any?"],
        "The value under the key, or else the default.",
        Shape(lookup),
    ),
    function(
        "merge",
        &["objects: object..."],
        "One object with the keys of all; the last value of a key wins, and null arguments are skipped.",
        Shape(merge),
    ),
    function("one", &["list: list"], "The only element, or null if there is none.", Shape(one)),
    function(
        "range",
        &["start: number", "end: number?", "step: number?"],
        "The numbers from start up to end, without end; `range(n)` starts at 0.",
        Whole(range),
    ),
    function(
        "reverse",
        &["list: list"],
        "The elements in reverse order.",
        Shape(|a| Ok(Value::list(a.list(0)?.iter().rev().cloned().collect()))),
    ),
    function(
        "slice",
        &["list: list", "start: number", "end: number"],
        "The elements from start up to end, without end.",
        Shape(slice),
    ),
    function("sort", &["list: list"], "The elements as strings, sorted by code point.", Whole(sort)),
    function(
        "transpose",
        &["object: object"],
        "For an object of lists of strings: each string, with the keys whose lists hold it.",
        Whole(transpose),
    ),
    function(
        "values",
        &["object: object"],
        "The values, in the order of their keys.",
        Shape(|a| Ok(Value::list(a.object(0)?.values().to_vec()))),
    ),
    function("zipmap", &["keys: list", "values: list"], "An object of two lists of one length.", Shape(zip)),
];

fn flags(arguments: &Arguments<'_>) -> Result<Vec<bool>, ValueError> {
    arguments.elements(0, |element| if element.is_null() { Ok(false) } else { element.to_bool() })
}

fn chunks(arguments: &mut Arguments<'_>) -> Outcome {
    arguments.budget.read(&arguments.values[0])?;
    let (elements, size) = (arguments.read(0, |list| unify(list.to_list()?))?, arguments.count(1)?);
    Ok(Value::list(
        elements.chunks(if size == 0 { usize::MAX } else { size }).map(|chunk| Value::list(chunk.to_vec())).collect(),
    ))
}

fn coalesce(arguments: &mut Arguments<'_>) -> Outcome {
    let values: Vec<&Value> = arguments.values.iter().collect();
    arguments.budget.spend(VALUE_BYTES * values.len() as u64)?;
    let common = arguments.budget.common_type(&values)?;
    match values.iter().find(|value| !value.is_null() && value.as_str() != Some("")) {
        Some(first) => arguments.budget.convert(&common, first),
        None => Err(ValueError::invalid("every value is null or empty").about(&Value::NULL)),
    }
}

fn coalesce_list(arguments: &mut Arguments<'_>) -> Outcome {
    let first = arguments.lists(0)?.iter().position(|list| !list.is_empty());
    first.map(|index| arguments.values[index].clone()).ok_or_else(|| ValueError::invalid("every list is empty"))
}

fn compact(arguments: &mut Arguments<'_>) -> Outcome {
    let texts = arguments.elements(0, |element| if element.is_null() { Ok("".into()) } else { element.to_text() })?;
    Ok(Value::list(texts.into_iter().filter(|text| !text.is_empty()).map(Value::string).collect()))
}

fn element(arguments: &mut Arguments<'_>) -> Outcome {
    if let Some(list) = arguments.values[0].as_list().filter(|list| !list.is_empty()) {
        return Ok(list[arguments.integer(1)?.rem_euclid(list.len() as i64) as usize].clone());
    }
    let [collection, key] = [&arguments.values[0], &arguments.values[1]];
    let at_fault = usize::from(collection.as_list().is_some() || collection.as_object().is_some());
    expr::index(collection, key, arguments.budget.limits.number_digits)
        .cloned()
        .map_err(|error| error.at_argument(at_fault))
}

fn flatten(arguments: &mut Arguments<'_>) -> Outcome {
    /// Gives whether it has opened a list that is a secret, whose length the result then tells.
    fn open(list: &[Value], flat: &mut Vec<Value>) -> bool {
        let mut is_secret = false;
        for element in list {
            match element.unmarked().as_list() {
                Some(inner) => is_secret |= open(inner, flat) || element.is_marked(),
                None => flat.push(element.clone()),
            }
        }
        is_secret
    }
    arguments.budget.read(&arguments.values[0])?;
    let mut flat = Vec::new();
    let is_secret = open(arguments.list(0)?, &mut flat);
    // An element that is unknown may turn out to be a list.
    Ok(if flat.iter().any(Value::is_unknown) { Value::UNKNOWN } else { Value::list(flat).marked_if(is_secret) })
}

fn position(arguments: &mut Arguments<'_>) -> Outcome {
    search::position(arguments)?.map(Value::from).ok_or_else(|| wrong(1, "the list does not hold it"))
}

fn length(arguments: &mut Arguments<'_>) -> Outcome {
    let value = &arguments.values[0];
    match &value.0 {
        Repr::String(_) | Repr::StandIn(_) => {
            let text = value.as_str().unwrap_or_default();
            arguments.budget.spend(text.len() as u64).map(|()| text.graphemes(true).count().into())
        }
        Repr::List(_) | Repr::Object(_) => Ok(value.parts().len().into()),
        _ => Err(value.unfit("a string, a list or an object").at_argument(0)),
    }
}

fn lookup(arguments: &mut Arguments<'_>) -> Outcome {
    match arguments.object(0)?.get(&arguments.text(1)?).or(arguments.values.get(2)) {
        Some(found) => Ok(found.clone()),
        None => element(arguments),
    }
}

fn merge(arguments: &mut Arguments<'_>) -> Outcome {
    let mut entries = Vec::new();
    for index in (0..arguments.values.len()).filter(|index| !arguments.values[*index].is_null()) {
        entries.extend(arguments.object(index)?.cloned_in_order());
    }
    arguments.budget.spend(expr::STEP * entries.len() as u64)?;
    Ok(Value::object_in_order(entries))
}

fn one(arguments: &mut Arguments<'_>) -> Outcome {
    match arguments.list(0)? {
        [] => Ok(Value::NULL),
        [only] => Ok(only.clone()),
        _ => Err(wrong(0, "the list has more than one element")),
    }
}

fn range(arguments: &mut Arguments<'_>) -> Outcome {
    let given = arguments.values.len();
    let (start, end) =
        if given == 1 { (Number::ZERO, arguments.number(0)?) } else { (arguments.number(0)?, arguments.number(1)?) };
    let step = if given == 3 { arguments.number(2)? } else { Number::Small(if end < start { -1 } else { 1 }) };
    let steps = end.sub(&start).div(&step).ok_or_else(|| wrong(2, "the step cannot be zero"))?;
    if steps.is_negative() {
        return Err(wrong(2, "the step leads away from the end"));
    }
    let count = usize::try_from(steps.ratio().ceil()).unwrap_or(usize::MAX);
    arguments.room_for_values(count)?;
    let (mut numbers, mut next) = (Vec::with_capacity(count), start);
    for _ in 0..count {
        arguments.budget.compute(next.bits())?;
        let after = next.add(&step);
        numbers.push(Value::number(std::mem::replace(&mut next, after)));
    }
    Ok(Value::list(numbers))
}

fn slice(arguments: &mut Arguments<'_>) -> Outcome {
    let (list, start, end) = (arguments.list(0)?, arguments.count(1)?, arguments.count(2)?);
    let fault =
        || if end > list.len() { wrong(2, "it lies past the end of the list") } else { wrong(1, "it lies past `end`") };
    list.get(start..end).map(|part| Value::list(part.to_vec())).ok_or_else(fault)
}

fn sort(arguments: &mut Arguments<'_>) -> Outcome {
    let mut texts = arguments.elements(0, Value::to_text)?;
    sorting::sort(&mut texts);
    Ok(Value::list(texts.into_iter().map(Value::string).collect()))
}

fn zip(arguments: &mut Arguments<'_>) -> Outcome {
    let (keys, values) = (arguments.elements(0, |key| key.unmarked().to_text())?, arguments.list(1)?);
    if keys.len() != values.len() {
        return Err(wrong(1, "it is not as long as the list of keys"));
    }
    arguments.budget.spend(expr::STEP * keys.len() as u64)?;
    let object = Value::object_in_order(keys.into_iter().zip(values.iter().cloned()).collect());
    Ok(object.marked_if(arguments.values[0].is_sensitive()))
}

fn transpose(arguments: &mut Arguments<'_>) -> Outcome {
    let mut holders: HashMap<Str, Vec<Value>> = HashMap::default();
    let not_a_list = |error: ValueError| error.prefixed("in the object, ").at_argument(0);
    for (key, list) in arguments.object(0)?.iter() {
        for element in list.to_list().map_err(not_a_list)? {
            holders.entry(element.to_text().map_err(not_a_list)?).or_default().push(Value::string(key.clone()));
        }
    }
    Ok(Value::object(holders.into_iter().map(|(text, keys)| (text, Value::list(keys))).collect()))
}
