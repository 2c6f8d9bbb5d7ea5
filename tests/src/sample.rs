//! Settings with a field of each shape, for writing and converting.

use std::collections::BTreeMap;

use xcl::Block;

use crate::proxy::{Command, Store, Threads};

#[derive(Debug, Clone, PartialEq, Block)]
pub struct Site {
    #[xcl(label)]
    pub name: String,
    pub holes: Vec<Option<bool>>,
}

#[derive(Debug, Clone, PartialEq, Block)]
pub struct Sample {
    pub text: String,
    pub number: i64,
    pub ratio: f64,
    #[xcl(default = Some(1))]
    pub limit: Option<u8>,
    pub labels: BTreeMap<String, Vec<String>>,
    pub threads: Threads,
    pub reload: Option<Command>,
    pub stores: Vec<Store>,
    #[xcl(block)]
    pub cache: Option<Store>,
    #[xcl(block)]
    pub site: Vec<Site>,
}
