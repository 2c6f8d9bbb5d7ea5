//! Plain HCL as a layer for other configuration crates.

#[cfg(feature = "config")]
pub mod config;
#[cfg(feature = "figment")]
pub mod figment;
