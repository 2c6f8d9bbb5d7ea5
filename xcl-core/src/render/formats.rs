//! Gives what xcl writes in the format that is asked for. All of it is first written as HCL.

use super::purpose::Purpose;
use crate::base::format::Format;
use crate::diagnostic::{Code, Problem};
use crate::schema::Schema;

/// HCL that xcl has written for the settings or the types of a schema, in a format.
#[cfg_attr(not(feature = "data"), expect(unused_variables))]
pub(super) fn in_format(schema: &Schema, hcl: String, format: Format, purpose: Purpose) -> Result<String, Problem> {
    match format.why_left_out() {
        Some(why) => Err(Problem::new(Code::NoText, why)),
        #[cfg(feature = "data")]
        None if format != Format::Hcl => super::data::from_hcl(schema, hcl, format, purpose),
        None => Ok(hcl),
    }
}
