//! Gives what xcl writes in the format that is asked for. All of it is first written as HCL.

use super::purpose::Purpose;
use crate::base::format::Format;
use crate::diagnostic::{Code, Problem};
use crate::schema::Schema;

/// HCL that xcl has written for the settings or the types of a schema, in a format.
#[cfg_attr(not(feature = "data"), expect(unused_variables))]
pub(super) fn in_format(schema: &Schema, hcl: String, format: Format, purpose: Purpose) -> Result<String, Problem> {
    match format.missing_feature() {
        Some(feature) => {
            let problem = Problem::new(Code::NoText, format!("this program is built without {format}"));
            Err(problem.note(format!("it needs xcl's feature `{feature}`")))
        }
        #[cfg(feature = "data")]
        None if format != Format::Hcl => super::data::from_hcl(schema, hcl, format, purpose),
        None => Ok(hcl),
    }
}
