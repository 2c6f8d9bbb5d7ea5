//! The common type of values that may be large, without going through a large one more than once.

use super::{Budget, Operation};
use crate::value::Value;
use crate::value::error::ValueError;
use crate::value::unify::{Common, are_unlike, one_of_each_type};

/// A list or an object with no more parts than this is gone through each time.
const FEW_PARTS: usize = 16;

impl Budget {
    /// Like [`Common::of`], and pays for what it reads.
    pub fn common_type(&mut self, values: &[&Value]) -> Result<Common, ValueError> {
        let present: Vec<&Value> =
            values.iter().map(|value| value.unmarked()).filter(|value| !value.is_null()).collect();
        if present.len() < 2 {
            return Common::of(values);
        }
        if present.iter().any(|value| value.parts().len() > FEW_PARTS) && are_unlike(&present) {
            let samples = present.iter().map(|value| self.sample(value)).collect::<Result<Vec<_>, _>>()?;
            samples.iter().try_for_each(|sample| self.read(sample))?;
            let parts: Vec<&Value> = samples.iter().flat_map(Value::parts).collect();
            return Common::of_parts(present[0], &parts);
        }
        present.iter().filter(|value| !value.parts().is_empty()).try_for_each(|value| self.read(value))?;
        Common::of(values)
    }

    /// Converts one of the values that `common` is the type of, and pays for what that builds.
    pub fn convert(&mut self, common: &Common, value: &Value) -> Result<Value, ValueError> {
        let convert = |budget: &mut Budget| {
            budget.spend(value.summary().size)?;
            let converted = common.convert(value);
            budget.admit(&converted).map(|()| converted)
        };
        match common {
            Common::Same => Ok(value.clone()),
            Common::Elements(_) if value.unmarked().parts().len() > FEW_PARTS => {
                // What becomes of one part of each type tells what becomes of all.
                let sample = common.convert(&self.sample(value.unmarked())?);
                self.remember(Operation::ConvertParts, &[value.clone(), sample], convert)
            }
            _ => convert(self),
        }
    }

    /// A list with one part of each type that a list or an object holds.
    fn sample(&mut self, collection: &Value) -> Result<Value, ValueError> {
        self.remember(Operation::Sample, std::slice::from_ref(collection), |budget| {
            budget.read(collection)?;
            Ok(Value::list(one_of_each_type(collection.parts())))
        })
    }
}
