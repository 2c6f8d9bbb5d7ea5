//! The encryption of secrets in state.

use std::fmt;
use std::str::FromStr;

use aes_gcm::aead::{Aead, Generate, KeyInit};
use aes_gcm::{Aes256Gcm, Nonce};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use xcl_core::diagnostic::Problem;
use xcl_core::resource::Seal;

use super::store::damaged;
use crate::{Code, Error};

const NONCE: usize = 12;

/// The key that encrypts sensitive values in state, with AES-256-GCM. It parses from 32 bytes in Base64.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    /// A key of these bytes, which should be random.
    pub fn new(bytes: [u8; 32]) -> Key {
        Key(bytes)
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new(&self.0.into())
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Key, Error> {
        let bytes = BASE64_STANDARD.decode(text.trim()).ok().and_then(|bytes| bytes.try_into().ok());
        let malformed = || {
            Problem::new(Code::StateKey, "the state key is not 32 bytes in Base64")
                .note("make one with: openssl rand -base64 32")
        };
        bytes.map(Key).ok_or_else(|| malformed().into_error())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key((sensitive))")
    }
}

/// Encrypts with the key if there is one.
pub(crate) struct Sealer<'a>(pub Option<&'a Key>);

impl Seal for Sealer<'_> {
    fn seal(&self, plain: &str, _: &str) -> Result<Option<String>, Problem> {
        let Some(key) = self.0 else { return Ok(None) };
        let sealed = Nonce::try_generate()
            .ok()
            .and_then(|nonce| Some([&nonce[..], &key.cipher().encrypt(&nonce, plain.as_bytes()).ok()?].concat()));
        sealed
            .map(|bytes| Some(BASE64_STANDARD.encode(bytes)))
            .ok_or_else(|| Problem::new(Code::StateKey, "a secret cannot be encrypted"))
    }

    fn open(&self, sealed: &str, _: &str) -> Result<String, Problem> {
        let refuse = |why| {
            Problem::new(Code::StateKey, why)
                .note("give the key that the state was written with; the command line reads XCL_STATE_KEY")
        };
        let key = self.0.ok_or_else(|| refuse("the state holds encrypted secrets, and no key is given"))?;
        let bytes = BASE64_STANDARD.decode(sealed).unwrap_or_default();
        let (nonce, ciphertext) =
            bytes.split_first_chunk::<NONCE>().ok_or_else(|| damaged("an encrypted value is malformed"))?;
        let plain =
            key.cipher().decrypt(&(*nonce).into(), ciphertext).ok().and_then(|plain| String::from_utf8(plain).ok());
        plain.ok_or_else(|| refuse("the key is wrong: it does not decrypt the state's secrets"))
    }
}
