//! What a text is written for, which decides what null and an optional field become in TOML, YAML and JSON.

/// What a text holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// A value of the program's, in which null is `None`.
    Value,
    /// A file to start from, in which each optional field is an example.
    Template,
    /// A user's file.
    #[cfg(feature = "data")]
    Conversion,
}
