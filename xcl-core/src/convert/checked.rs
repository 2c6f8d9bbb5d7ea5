//! The `from_value` of a derived type, which checks a value as a field of that type would.
//!
//! A load fits each value to the program's schema before it builds the Rust type. A value that the program's own code
//! passes to `from_value` has not been through that, so it is fitted here, to a schema that has only its type.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::FromValue;
use super::fit::caller::Caller;
use super::fit::{Fitter, variant_of};
use super::record::{Encoder, Fields, Record};
use super::round_trip::mark_as_inexact;
use crate::base::limits::Limits;
use crate::diagnostic::Code;
use crate::schema::{Role, Schema, Type, table};
use crate::value::Value;
use crate::value::error::ValueError;

/// `from_value` for a derived type.
pub fn checked<T: FromValue + 'static>(value: &Value) -> Result<T, ValueError> {
    T::__xcl_read(&fit(TypeId::of::<T>(), &T::__XCL_TYPE, value)?)
}

/// The position of the variant that the fitted value of an untagged enum is, and the fields of that.
pub fn untagged_variant<'a, T: Record>(fields: &Fields<'a>) -> Result<(usize, Fields<'a>), ValueError> {
    Ok(fields.of_variant(variant_position(TypeId::of::<T>(), &T::__XCL_TYPE, fields.whole())?))
}

/// `ToValue` for an untagged enum. The result is marked if it would be read back as another variant.
pub fn encode_untagged<T: Record>(record: &T) -> Value {
    let mut encoder = Encoder::default();
    record.__xcl_encode(&mut encoder);
    let (position, value) = encoder.finish_untagged(T::__XCL_STRUCT);
    let reads_back = variant_position(TypeId::of::<T>(), &T::__XCL_TYPE, &value).is_ok_and(|read| read == position);
    if reads_back { value } else { mark_as_inexact(&value, false) }
}

fn variant_position(id: TypeId, ty: &table::Type, value: &Value) -> Result<usize, ValueError> {
    let (schema, ty) = &*schema_of(id, ty)?;
    let found = match ty {
        Type::Untagged(index) => {
            variant_of(schema, *index, value).and_then(|it| schema.structs[*index].field(&it.name))
        }
        _ => None,
    };
    found.map(|(position, _)| position).ok_or_else(|| value.unfit(schema.describe(ty)))
}

fn fit(id: TypeId, ty: &table::Type, value: &Value) -> Result<Value, ValueError> {
    let (schema, ty) = &*schema_of(id, ty)?;
    let caller = Caller::current();
    if is_checked_already(schema, ty, value, &caller) {
        return Ok(value.clone());
    }
    let load = if let Caller::Load(load) = &caller { Some(&**load) } else { None };
    let mut fitter = Fitter::new(schema, load.map_or(&Limits::DEFAULT, |load| &load.limits), Value::NULL);
    fitter.take_part_in(load);
    let fitted = fitter.value(ty, value);
    let (mut warnings, mut errors): (Vec<_>, Vec<_>) = fitter.errors.into_iter().partition(ValueError::is_warning);
    if !errors.is_empty() {
        let mut first = errors.remove(0);
        first.0.others = errors;
        return Err(first);
    }
    if let Some(load) = load {
        warnings.extend(fitter.numbers_as_text.into_iter().map(ValueError::number_as_text));
        load.warnings.borrow_mut().append(&mut warnings);
    }
    Ok(fitted)
}

/// Whether a value is what the type's `to_value` gave, or what a load made of it. Such a value is read as it is: it
/// may hold what configuration could not write, such as a computed field or a default that its validator refuses.
fn is_checked_already(schema: &Schema, ty: &Type, value: &Value, caller: &Caller) -> bool {
    let (Type::Struct(body), Some(object)) = (ty.bare(), value.as_object()) else {
        let is_made_in_rust = value.as_object().is_some_and(|object| object.keys.made_by().is_some());
        let is_variant =
            matches!(ty.bare(), Type::Untagged(_)) && is_made_in_rust && !matches!(caller, Caller::Load(_));
        return is_variant || (matches!(caller, Caller::Build) && !matches!(ty.bare(), Type::Struct(_)));
    };
    let body = schema.body_of(&schema.structs[*body], value);
    let has_every_field =
        || body.fields.iter().all(|field| field.role == Role::Label || object.get(&field.name).is_some());
    match caller {
        _ if object.keys.made_by().is_some_and(|maker| Some(maker) == body.id) => true,
        Caller::Load(_) => false,
        Caller::Program => body.entity,
        Caller::Build => body.entity || has_every_field(),
    }
}

/// A schema that has only one type, and that type in it. It is made once for each Rust type.
fn schema_of(id: TypeId, ty: &table::Type) -> Result<Arc<(Schema, Type)>, ValueError> {
    static SCHEMAS: Mutex<BTreeMap<TypeId, Arc<(Schema, Type)>>> = Mutex::new(BTreeMap::new());
    let schemas = || SCHEMAS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = schemas().get(&id) {
        return Ok(known.clone());
    }
    // Making it reads the string defaults, which may come back here, so the lock is not held meanwhile.
    let made = Arc::new(Schema::of_type(ty).map_err(|why| ValueError::coded(Code::Schema, why))?);
    schemas().insert(id, made.clone());
    Ok(made)
}
