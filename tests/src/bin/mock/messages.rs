//! The messages of the protocol. The tests with real providers show that xcl numbers their fields rightly.

#![allow(dead_code, reason = "the mock does not use every message")]

#[path = "../../../../xcl/src/plugin/protocol/messages/calls.rs"]
mod calls;
#[path = "../../../../xcl/src/plugin/protocol/messages/schema.rs"]
mod schema;

use prost::Message;

pub use calls::*;
pub use schema::*;

#[derive(Clone, PartialEq, Message)]
pub struct DynamicValue {
    #[prost(bytes, tag = "1")]
    pub msgpack: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub json: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Diagnostic {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(string, tag = "2")]
    pub summary: String,
    #[prost(message, optional, tag = "4")]
    pub attribute: Option<AttributePath>,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Step {
    #[prost(string, optional, tag = "1")]
    pub name: Option<String>,
    #[prost(int64, optional, tag = "3")]
    pub index: Option<i64>,
}
