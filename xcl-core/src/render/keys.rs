//! Keys as each format writes them, in a new file and in an edit.

use crate::base::format::Format;
use crate::base::text::json_quote;
#[cfg(feature = "data")]
use crate::syntax::data::scalars::{is_yaml_null, yaml_bool};
use crate::value::print;

/// A key, which is bare where that reads back as the same text.
pub(crate) fn key_in(format: Format, name: &str) -> String {
    let is_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let is_bare = match format {
        Format::Hcl => return print::key(name),
        Format::Toml => is_word,
        #[cfg(feature = "data")]
        Format::Yaml => {
            is_word && name.starts_with(char::is_alphabetic) && yaml_bool(name).is_none() && !is_yaml_null(name)
        }
        _ => false,
    };
    if is_bare { name.to_owned() } else { json_quote(name) }
}
