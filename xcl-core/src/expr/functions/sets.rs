//! Functions that treat lists as sets. They unify the elements first.

use super::Implementation::{Shape, Whole};
use super::{Arguments, BuiltIn, Outcome, function};
use crate::base::sorting;
use crate::expr::STEP;
use crate::value::Value;
use crate::value::error::ValueError;
use crate::value::unify::{Common, to_set, unify};

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function("distinct", &["list: list"], "The list without repeats, in its order.", Whole(distinct)),
    function(
        "setintersection",
        &["list: list", "more: list..."],
        "The elements that all the lists hold, sorted.",
        Whole(|a| filter(a, true)),
    ),
    function(
        "setproduct",
        &["first: list", "second: list", "more: list..."],
        "Every combination of one element from each list.",
        Shape(product),
    ),
    function(
        "setsubtract",
        &["list: list", "remove: list"],
        "The elements that only the first list holds, sorted.",
        Whole(|a| filter(a, false)),
    ),
    function(
        "setunion",
        &["list: list", "more: list..."],
        "The elements that any of the lists holds, sorted.",
        Whole(|a| Ok(to_set(unified(a)?.concat()))),
    ),
];

/// The arguments as lists whose elements are all of one type.
fn unified(arguments: &mut Arguments<'_>) -> Result<Vec<Vec<Value>>, ValueError> {
    let lists = arguments.lists(0)?;
    let elements: Vec<&Value> = lists.iter().copied().flatten().collect();
    arguments.budget.spend(STEP * elements.len() as u64)?;
    let common = Common::of(&elements)?;
    Ok(lists.iter().map(|list| list.iter().map(|element| common.convert(element)).collect()).collect())
}

fn distinct(arguments: &mut Arguments<'_>) -> Outcome {
    let mut numbered: Vec<(usize, Value)> = unified(arguments)?.into_iter().flatten().enumerate().collect();
    sorting::sort_by(&mut numbered, |a, b| a.1.order(&b.1));
    numbered.dedup_by(|later, first| later.1 == first.1);
    sorting::sort_by_key(&mut numbered, |(position, _)| *position);
    Ok(Value::list(numbered.into_iter().map(|(_, element)| element).collect()))
}

/// The elements of the first list that each other list holds, or that none does.
fn filter(arguments: &mut Arguments<'_>, held: bool) -> Outcome {
    let mut sets = unified(arguments)?.into_iter().map(to_set);
    let mut kept = sets.next().unwrap_or_default().parts().to_vec();
    for set in sets {
        kept.retain(|element| set.parts().binary_search_by(|other| other.order(element)).is_ok() == held);
    }
    Ok(Value::set(kept))
}

fn product(arguments: &mut Arguments<'_>) -> Outcome {
    arguments.values.iter().try_for_each(|list| arguments.budget.read(list))?;
    let lists = (0..arguments.values.len()).map(|index| arguments.read(index, |list| unify(list.to_list()?)));
    let lists: Vec<Vec<Value>> = lists.collect::<Result<_, _>>()?;
    let count = lists.iter().fold(1, |count: usize, list| count.saturating_mul(list.len()));
    arguments.room_for_values(count.saturating_mul(lists.len() + 1))?;
    let combination = |mut rest: usize| {
        let mut pick = |list: &Vec<Value>| {
            let position = rest % list.len();
            rest /= list.len();
            list[position].clone()
        };
        let mut picked: Vec<Value> = lists.iter().rev().map(&mut pick).collect();
        picked.reverse();
        Value::list(picked)
    };
    Ok(Value::list((0..count).map(combination).collect()))
}
