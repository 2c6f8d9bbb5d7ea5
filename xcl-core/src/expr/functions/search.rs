//! Finds an element in a list. A long list that is searched more than once gets an index.

use super::Arguments;
use crate::base::sorting;
use crate::expr::{Budget, Operation, STEP};
use crate::value::Value;
use crate::value::error::ValueError;

/// The position in the first argument of the first element that equals the second.
pub(super) fn position(arguments: &mut Arguments<'_>) -> Result<Option<usize>, ValueError> {
    let (elements, wanted) = (arguments.list(0)?, arguments.not_null(1)?);
    let list = &arguments.values[..1];
    let mut scanned = None;
    arguments.budget.remember(Operation::FirstSearch, list, |budget| {
        budget.read(&list[0])?;
        scanned = Some(elements.iter().position(|element| element == wanted));
        Ok(Value::NULL)
    })?;
    if let Some(found) = scanned {
        return Ok(found);
    }
    let index = arguments.budget.remember(Operation::Index, list, |budget| sorted_positions(budget, &list[0]))?;
    arguments.budget.spend(STEP + wanted.summary().size)?;
    let as_position = |entry: &Value| entry.as_u64().unwrap_or_default() as usize;
    let first = index.parts().partition_point(|entry| elements[as_position(entry)].order(wanted).is_lt());
    Ok(index.parts().get(first).map(as_position).filter(|position| elements[*position] == *wanted))
}

/// The positions of a list in the order of their elements. Of equal elements the earlier comes first.
fn sorted_positions(budget: &mut Budget, list: &Value) -> Result<Value, ValueError> {
    budget.spend(list.summary().size)?;
    let elements = list.parts();
    let mut positions: Vec<usize> = (0..elements.len()).collect();
    sorting::sort_by(&mut positions, |a, b| elements[*a].order(&elements[*b]));
    Ok(positions.into())
}
