//! The messages that describe a provider.

use std::collections::BTreeMap;

use prost::Message;

use super::Diagnostic;

#[derive(Clone, PartialEq, Message)]
pub struct ProviderSchema {
    #[prost(message, optional, tag = "1")]
    pub settings: Option<Schema>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "3")]
    pub lookups: BTreeMap<String, Schema>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(message, optional, tag = "6")]
    pub capabilities: Option<ServerCapabilities>,
    #[prost(btree_map = "string, message", tag = "7")]
    pub functions: BTreeMap<String, Function>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ServerCapabilities {
    #[prost(bool, tag = "1")]
    pub plans_destroys: bool,
    /// A host that knows the schema need not ask each process for it.
    #[prost(bool, tag = "2")]
    pub is_schema_optional: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Schema {
    #[prost(int64, tag = "1")]
    pub version: i64,
    #[prost(message, optional, tag = "2")]
    pub block: Option<Block>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Block {
    /// Each is an [`Attribute`] together with an [`AttributeIn5`] or an [`AttributeIn6`].
    #[prost(bytes, repeated, tag = "2")]
    pub attributes: Vec<Vec<u8>>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
    #[prost(string, tag = "4")]
    pub description: String,
    #[prost(bool, tag = "6")]
    pub is_deprecated: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub block: Option<Block>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
    #[prost(int64, tag = "5")]
    pub max_items: i64,
}

/// The values of `nesting`.
pub mod nesting {
    pub const SINGLE: i32 = 1;
    pub const LIST: i32 = 2;
    pub const SET: i32 = 3;
    pub const MAP: i32 = 4;
    pub const GROUP: i32 = 5;
}

/// The fields of an attribute that have the same numbers in both versions.
#[derive(Clone, PartialEq, Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes, tag = "2")]
    pub type_json: Vec<u8>,
    #[prost(string, tag = "3")]
    pub description: String,
    #[prost(bool, tag = "4")]
    pub is_required: bool,
    #[prost(bool, tag = "5")]
    pub is_optional: bool,
    #[prost(bool, tag = "6")]
    pub is_computed: bool,
    #[prost(bool, tag = "7")]
    pub is_sensitive: bool,
    #[prost(bool, tag = "9")]
    pub is_deprecated: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttributeIn5 {
    #[prost(bool, tag = "10")]
    pub is_write_only: bool,
    #[prost(string, tag = "11")]
    pub deprecation: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttributeIn6 {
    #[prost(message, optional, tag = "10")]
    pub nested: Option<NestedAttributes>,
    #[prost(bool, tag = "11")]
    pub is_write_only: bool,
    #[prost(string, tag = "12")]
    pub deprecation: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct NestedAttributes {
    #[prost(bytes, repeated, tag = "1")]
    pub attributes: Vec<Vec<u8>>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Function {
    #[prost(message, repeated, tag = "1")]
    pub parameters: Vec<Parameter>,
    #[prost(message, optional, tag = "2")]
    pub variadic: Option<Parameter>,
    #[prost(message, optional, tag = "3")]
    pub result: Option<FunctionResult>,
    #[prost(string, tag = "4")]
    pub summary: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Parameter {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes, tag = "2")]
    pub type_json: Vec<u8>,
    #[prost(bool, tag = "3")]
    pub takes_null: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct FunctionResult {
    #[prost(bytes, tag = "1")]
    pub type_json: Vec<u8>,
}
