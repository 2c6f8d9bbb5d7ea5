//! The kinds of problem.

use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $text:literal,)*) => {
        /// The kind of a problem. Its text never changes; messages may.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            /// The code as reports and JSON write it, such as `unknown_attribute`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Code::$variant => $text,)*
                }
            }
        }
    };
}

codes! {
    /// A file or directory cannot be read or written.
    Io = "io",
    /// Text is not UTF-8.
    Encoding = "encoding",
    /// The text is not HCL, or sets an attribute twice.
    Syntax = "syntax",
    /// A limit was met.
    Limit = "limit",
    /// A block's type or subtype is not registered.
    UnknownType = "unknown_type",
    /// An attribute, or a key of an object, does not belong where it stands.
    UnknownAttribute = "unknown_attribute",
    /// A nested block does not belong where it stands.
    UnknownBlock = "unknown_block",
    /// A required attribute is left out.
    MissingAttribute = "missing_attribute",
    /// A required block is left out.
    MissingBlock = "missing_block",
    /// A block has the wrong labels, or an invalid name.
    Label = "label",
    /// An address or a block is declared twice.
    DuplicateBlock = "duplicate_block",
    /// An unlabelled block is repeated in a plain document.
    RepeatedBlock = "repeated_block",
    /// A computed field is set in configuration.
    Computed = "computed",
    /// A deprecated field is used.
    Deprecated = "deprecated",
    /// A reference leads nowhere, or stands where none is allowed.
    Reference = "reference",
    /// A function is unknown, fails, or is called where none is allowed.
    Function = "function",
    /// References lead back to where they started.
    Cycle = "cycle",
    /// A value has the wrong type, or is out of range.
    InvalidValue = "invalid_value",
    /// A validator refused a value.
    Validation = "validation",
    /// A secret would be exposed.
    Sensitive = "sensitive",
    /// A variable has no value, or a value is given for one that is not declared.
    Variable = "variable",
    /// A module cannot be loaded.
    Module = "module",
    /// A type or function cannot be registered, or a schema cannot be read.
    Schema = "schema",
    /// Nothing of the requested type stands at an address or key.
    NotFound = "not_found",
    /// A value cannot be written as configuration.
    NoText = "no_text",
    /// A key is malformed, or names something that cannot be edited.
    Edit = "edit",
    /// A provider failed, or broke its contract.
    Provider = "provider",
    /// State cannot be read or written.
    State = "state",
    /// Another run holds the state.
    Locked = "locked",
    /// The state's key is malformed, wrong or missing.
    StateKey = "state_key",
    /// The state has changed since the plan was made.
    StalePlan = "stale_plan",
    /// The run was cancelled, or not confirmed.
    Cancelled = "cancelled",
    /// A plan would destroy a resource that `prevent_destroy` guards.
    PreventDestroy = "prevent_destroy",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
