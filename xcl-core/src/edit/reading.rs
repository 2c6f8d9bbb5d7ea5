//! Reads a loaded value by the path that an edit would write it at.

use super::route::{Route, Step, StepKind, labels};
use crate::base::address::Address;
use crate::base::path::Segment;
use crate::base::text::clip;
use crate::convert::reference::meta_of;
use crate::diagnostic::{Code, Problem};
use crate::schema::Schema;
use crate::value::Value;

/// The value at a path, or for a reference its address. `entry` gives the value at an address.
pub fn value_at<'v>(
    schema: &Schema,
    path: &str,
    entry: impl Fn(&Address) -> Option<&'v Value>,
) -> Result<Value, Problem> {
    let missing = || Problem::new(Code::NotFound, format!("there is no `{}`", clip(path)));
    if let Some(whole) = schema.parse_address(path).and_then(|address| entry(&address)) {
        return Ok(whole.clone());
    }
    let steps = Route::new(schema, path)?.steps;
    let (address, inside) = steps.split_at(1 + labels(&steps).len());
    let address: Vec<Segment> = address.iter().map(|step| Segment::Field(step.name.clone())).collect();
    let of_entity = schema.address_at(&address).and_then(|address| entry(&address)).map(|entity| (entity, inside));
    let (start, steps) = of_entity.or_else(|| Some((entry(&Address::settings())?, &steps[..]))).ok_or_else(missing)?;
    let value = steps.iter().try_fold(start.clone(), |value, step| part(&value, step)).ok_or_else(missing)?;
    Ok(meta_of(&value).map_or(&value, |meta| meta.field("id")).clone())
}

fn part(value: &Value, step: &Step) -> Option<Value> {
    let part = match (&step.kind, value.unmarked().as_list()) {
        _ if value.is_null() || value.is_unknown() => value,
        (StepKind::Label(field), Some(blocks)) => {
            blocks.iter().find(|block| block.field(field).as_str() == Some(&step.name))?
        }
        (_, Some(elements)) => elements.get(step.name.parse::<usize>().ok()?)?,
        (_, None) => value.unmarked().get(&step.name)?,
    };
    Some(part.clone().marked_if(value.is_marked()))
}
