//! The hash behind checksums and saved plans.

use sha2::{Digest as _, Sha256};

/// SHA-256 of a list of parts. Each part goes in after its length, so no two lists have the same bytes.
#[derive(Clone, Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    pub fn of(parts: &[&str]) -> String {
        let mut digest = Digest::default();
        parts.iter().for_each(|part| digest.add(part));
        digest.finish()
    }

    pub fn add(&mut self, part: impl AsRef<[u8]>) {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_be_bytes());
        self.0.update(part);
    }

    /// The first 16 bytes, in hexadecimal.
    pub fn finish(self) -> String {
        self.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// 128 bits in hexadecimal that nobody can guess.
pub(crate) fn random_name() -> String {
    use std::hash::{BuildHasher, RandomState};

    // The keys of a `RandomState` come from the system's random source.
    let half = || RandomState::new().hash_one(std::time::SystemTime::now());
    format!("{:016x}{:016x}", half(), half())
}
