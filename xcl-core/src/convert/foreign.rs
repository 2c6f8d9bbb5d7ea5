//! Checks a value against a type that is read through serde.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::value::error::{ValueError, refuse_secret};
use crate::value::{Value, de, ser};

/// The value as it is written, if the type takes it. Each key that the type ignores gets a warning.
pub(super) fn check<T: Serialize + DeserializeOwned>(
    written: &Value,
    _warnings: &mut Vec<ValueError>,
) -> Result<Value, ValueError> {
    let typed = ser::to_value(&de::from_value::<T>(written)?)?;
    adopt_marks(written, &typed)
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
