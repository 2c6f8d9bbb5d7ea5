//! Checks a value against a type that is read through serde.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::path::Segment;
use crate::base::text::clip;
use crate::base::{sorting, suggest};
use crate::diagnostic::Code;
use crate::value::de::{IgnoredKey, Remarks};
use crate::value::error::{ValueError, refuse_secret};
use crate::value::keys::Keys;
use crate::value::sensitive::deserialized_secrets;
use crate::value::{Value, de, ser};

/// How many keys of one value are warned of, and how many are tried to see whether they are ignored.
const MOST_KEYS: usize = 50;

/// The value as it is written, if the type takes it. Each key that the type ignores gets a warning.
pub(super) fn check<T: Serialize + DeserializeOwned>(
    written: &Value,
    warnings: &mut Vec<ValueError>,
) -> Result<Value, ValueError> {
    let (read, Remarks { mut ignored, numbers_as_text, maps }) = de::read::<T>(written)?;
    let typed = ser::to_value(&read)?;
    ignored.truncate(MOST_KEYS);
    let through_type = |value: &Value| ser::to_value(&de::from_value::<T>(value)?);
    add_buffered_keys(written, &typed, &through_type, &mut ignored);
    warnings.extend(ignored.iter().filter_map(|key| warning(written, &typed, key)));
    warnings.extend(numbers_as_text.into_iter().map(ValueError::number_as_text));
    adopt_marks(&with_order(written, maps), &typed)
}

/// Like [`check`], for a type without `Serialize`. Nothing tells which of its parts is a secret, so if one is, all are.
pub(super) fn check_by_reading<T: DeserializeOwned>(
    written: &Value,
    warnings: &mut Vec<ValueError>,
) -> Result<Value, ValueError> {
    let secrets = deserialized_secrets();
    let read = de::read::<T>(written);
    let is_secret = deserialized_secrets() != secrets || std::any::type_name::<T>().contains("secrecy::");
    let (_, Remarks { ignored, numbers_as_text, maps }) = read.map_err(|error| error.redacted_if(is_secret))?;
    if written.is_sensitive() && !is_secret {
        return Err(refuse_secret());
    }
    warnings.extend(ignored.iter().take(MOST_KEYS).filter_map(|key| warning(written, &Value::NULL, key)));
    warnings.extend(numbers_as_text.into_iter().map(ValueError::number_as_text));
    let checked = with_order(written, maps);
    Ok(if is_secret { super::as_secret(checked) } else { checked })
}

/// The value, where the order matters in each object that the type has read as a map. `maps` has their keys.
fn with_order(written: &Value, mut maps: Vec<Keys>) -> Value {
    fn mark(value: &Value, maps: &[Keys]) -> Value {
        let plain = value.unmarked();
        let is_map = plain.as_object().is_some_and(|object| maps.binary_search(&object.keys).is_ok());
        plain.map_parts(|part| mark(part, maps)).with_order_mattering(is_map).marked_if(value.is_marked())
    }
    sorting::sort(&mut maps);
    if maps.is_empty() { written.clone() } else { mark(written, &maps) }
}

/// Finds the keys that a type ignores out of sight, in the buffer of `#[serde(flatten)]` or `#[serde(tag)]`. Such a key
/// is gone once the type is serialized, and the type stays the same whatever the key holds.
fn add_buffered_keys(
    written: &Value,
    typed: &Value,
    through_type: &dyn Fn(&Value) -> Result<Value, ValueError>,
    ignored: &mut Vec<IgnoredKey>,
) {
    let mut lost = Vec::new();
    find_lost_keys(written, typed, &mut Vec::new(), &mut lost);
    let nonsense = Value::from([Value::from([true]), Value::from("")]);
    for path in lost {
        let is_known = ignored.iter().any(|key| key.path == path);
        if !is_known && through_type(&replaced(written, &path, &nonsense)).is_ok_and(|other| other == *typed) {
            ignored.push(IgnoredKey { path, known: &[] });
        }
    }
}

/// Collects the path of each key that `written` has and `typed` lacks.
fn find_lost_keys(written: &Value, typed: &Value, path: &mut Vec<Segment>, lost: &mut Vec<Vec<Segment>>) {
    let keys = written.as_object().map(|object| &object.keys);
    for (index, part) in written.parts().iter().enumerate() {
        path.push(keys.map_or(Segment::Index(index), |keys| de::segment(&keys[index])));
        match de::part(typed, &path[path.len() - 1..]) {
            Some(counterpart) => find_lost_keys(part, counterpart, path, lost),
            None if keys.is_some() && typed.as_object().is_some() && lost.len() < MOST_KEYS => lost.push(path.clone()),
            None => {}
        }
        path.pop();
    }
}

/// A value with another part at a path.
fn replaced(value: &Value, path: &[Segment], new: &Value) -> Value {
    let [step, further @ ..] = path else { return new.clone() };
    let target = de::part(value, std::slice::from_ref(step));
    value.map_parts(|part| match target {
        Some(target) if std::ptr::eq(part, target) => replaced(part, further, new),
        _ => part.clone(),
    })
}

/// The warning for an ignored key; `None` if the key is a part of a secret.
fn warning(written: &Value, typed: &Value, IgnoredKey { path, known }: &IgnoredKey) -> Option<ValueError> {
    let (Segment::Field(name) | Segment::Key(name), parent) = path.split_last()? else { return None };
    let is_secret = |value| (0..path.len()).any(|end| de::part(value, &path[..end]).is_some_and(Value::is_marked));
    if is_secret(written) || is_secret(typed) {
        return None;
    }
    let serialized = de::part(typed, parent).and_then(Value::entries).into_iter().flatten();
    let near = suggest::correction(name, known.iter().copied().chain(serialized.map(|(key, _)| key)));
    let mut warning = ValueError::coded(Code::UnknownAttribute, "an unknown key is ignored")
        .detailed(format!("the unknown key `{}` is ignored", clip(name)))
        .correct(near)
        .warning();
    warning.0.path.clone_from(path);
    Some(warning)
}

/// The value as it is written, which serializing might not give back whole, marked where its type keeps a secret.
/// A secret in any other place is refused.
fn adopt_marks(written: &Value, typed: &Value) -> Result<Value, ValueError> {
    if !typed.is_sensitive() {
        return if written.is_sensitive() { Err(refuse_secret()) } else { Ok(written.clone()) };
    }
    let counterparts: Option<Vec<&Value>> = match (written.as_object(), typed.as_object()) {
        (Some(written), Some(typed)) => written.keys.iter().map(|key| typed.get(key)).collect(),
        _ => typed
            .as_list()
            .filter(|items| written.as_list().map(<[Value]>::len) == Some(items.len()))
            .map(|items| items.iter().collect()),
    };
    let Some(counterparts) = counterparts else { return Ok(written.reveal().marked_if(true)) };
    let parts = written.parts().iter().zip(counterparts).map(|(written, typed)| adopt_marks(written, typed));
    let mut parts = parts.collect::<Result<Vec<_>, _>>()?.into_iter();
    Ok(written.map_parts(|_| parts.next().unwrap_or_default()))
}
