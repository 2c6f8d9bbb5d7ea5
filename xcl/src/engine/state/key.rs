//! The encryption of secrets in state.

use std::fmt;
use std::str::FromStr;

use aes_gcm::aead::{Aead, Generate, KeyInit, Payload};
use aes_gcm::{Aes256Gcm, Nonce};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use xcl_core::diagnostic::Problem;
use xcl_core::resource::Seal;

use super::digest::Digest;
use super::store::{Row, damaged};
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

    /// Makes a digest one that only a holder of this key can compute.
    pub(crate) fn add_to(&self, digest: &mut Digest) {
        digest.add(self.0);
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

/// Encrypts the secrets of one record, if there is a key.
pub(crate) struct Sealer<'a> {
    pub key: Option<&'a Key>,
    /// The address that ciphertexts are bound to; `None` in format 1, where they are bound to nothing.
    pub address: Option<&'a str>,
}

impl<'a> Sealer<'a> {
    /// Leaves secrets in the clear.
    pub const PLAIN: Sealer<'static> = Sealer { key: None, address: None };

    /// For reading a row of a state in this format.
    pub fn for_row(row: &'a Row, format: i64, key: Option<&'a Key>) -> Sealer<'a> {
        Sealer { key, address: (format > 1).then_some(row.key()) }
    }

    /// No address holds a line break: in a key it is escaped.
    fn associated_data(&self, path: &str) -> String {
        self.address.map(|address| format!("{address}\n{path}")).unwrap_or_default()
    }
}

/// Reads a value without the key. Each encrypted part becomes a secret that holds nothing.
pub(crate) struct Unopened;

impl Seal for Unopened {
    fn seal(&self, _: &str, _: &str) -> Result<Option<String>, Problem> {
        Err(Problem::new(Code::StateKey, "a secret cannot be encrypted without a key"))
    }

    fn open(&self, _: &str, _: &str) -> Result<String, Problem> {
        Ok(r#"{"opaque":"a secret that is encrypted"}"#.to_owned())
    }
}

impl Seal for Sealer<'_> {
    fn seal(&self, plain: &str, path: &str) -> Result<Option<String>, Problem> {
        let Some(key) = self.key else { return Ok(None) };
        let failed = || Problem::new(Code::StateKey, "a secret cannot be encrypted");
        let nonce = Nonce::try_generate().map_err(|_| failed())?;
        let place = self.associated_data(path);
        let payload = Payload { msg: plain.as_bytes(), aad: place.as_bytes() };
        let ciphertext = key.cipher().encrypt(&nonce, payload).map_err(|_| failed())?;
        Ok(Some(BASE64_STANDARD.encode([&nonce[..], &ciphertext].concat())))
    }

    fn open(&self, sealed: &str, path: &str) -> Result<String, Problem> {
        let refuse = |why| {
            Problem::new(Code::StateKey, why)
                .note("give the key that the state was written with; the command line reads XCL_STATE_KEY")
        };
        let key = self.key.ok_or_else(|| refuse("the state holds encrypted secrets, and no key is given"))?;
        let bytes = BASE64_STANDARD.decode(sealed).unwrap_or_default();
        let (nonce, ciphertext) =
            bytes.split_first_chunk::<NONCE>().ok_or_else(|| damaged("an encrypted value is malformed"))?;
        let place = self.associated_data(path);
        match key.cipher().decrypt(&(*nonce).into(), Payload { msg: ciphertext, aad: place.as_bytes() }) {
            Ok(plain) => String::from_utf8(plain).map_err(|_| damaged("an encrypted value is malformed")),
            Err(_) => Err(refuse("the key is wrong: it does not decrypt the state's secrets").note(
                "if the key is right, the state is damaged: this secret was altered, or belongs in another place",
            )),
        }
    }
}
