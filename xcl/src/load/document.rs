//! Plain HCL, without a schema.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use xcl_core::Source;
use xcl_core::diagnostic::Problem;
use xcl_core::document::{Leniency, Plain};
use xcl_core::host::Host;

use super::disk;
use crate::{Error, FileSystem, Limits, Value};

/// A plain HCL file, as Vault, Consul and Nomad use it, read by dotted key. The `edit` feature adds changing it.
///
/// A block's type and labels are segments of a key. A segment with a dot or another odd character is quoted, and an
/// element of a list has an index: `path."secret/*".capabilities[0]`. `Display` gives the text, byte for byte where
/// it was not edited.
///
/// ```
/// let document: xcl::Document = "listener \"tcp\" {\n  port = 8200 # the API\n}\n".parse()?;
/// assert_eq!(document.get("listener.tcp.port"), Some(&8200.into()));
/// # Ok::<(), xcl::Error>(())
/// ```
#[derive(Clone)]
pub struct Document {
    plain: Plain,
    #[cfg(feature = "edit")]
    host: Host,
}

/// How a [`Document`] is read. By default references, function calls and repeated blocks are refused.
#[derive(Clone)]
#[must_use]
pub struct DocumentOptions {
    leniency: Leniency,
    host: Host,
}

impl Default for DocumentOptions {
    fn default() -> Self {
        DocumentOptions { leniency: Leniency::default(), host: disk::host() }
    }
}

impl DocumentOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the blocks of a type as lists, at any depth and whatever their count: `listener.tcp[1].address`.
    pub fn list(mut self, block_type: impl Into<String>) -> Self {
        self.leniency.lists.insert(block_type.into());
        self
    }

    /// Whether `${…}` placeholders, references and calls are kept as their text.
    pub fn keep_expressions(mut self, keep: bool) -> Self {
        self.leniency.keep_expressions = keep;
        self
    }

    /// Opens and saves through this, in place of the disk.
    pub fn file_system(mut self, files: impl FileSystem + 'static) -> Self {
        self.host.files = Arc::new(files);
        self
    }

    /// Sets the bounds on the document.
    pub fn limits(mut self, limits: Limits) -> Self {
        (self.host.limits, self.leniency.limits) = (limits.clone(), limits);
        self
    }

    /// Reads a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document, Error> {
        self.read(self.host.open(path.as_ref(), 0))
    }

    /// Reads a text.
    pub fn parse(&self, text: &str) -> Result<Document, Error> {
        self.read(self.host.inline(text))
    }

    pub(crate) fn read(&self, source: Result<Arc<Source>, Problem>) -> Result<Document, Error> {
        Ok(Document {
            plain: Plain::read(source.map_err(Problem::into_error)?, self.leniency.clone())?,
            #[cfg(feature = "edit")]
            host: self.host.clone(),
        })
    }
}

impl Document {
    /// Reads a file with the default [`DocumentOptions`].
    pub fn open(path: impl AsRef<Path>) -> Result<Document, Error> {
        DocumentOptions::new().open(path)
    }

    /// The whole document as an object.
    pub fn value(&self) -> &Value {
        self.plain.value()
    }

    /// The value at a key: an attribute, a part of one, or a block as an object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.plain.get(key).ok()
    }

    /// Like [`get`](Self::get), with an error that says whether the key is malformed and names the nearest one.
    pub fn find(&self, key: &str) -> Result<&Value, Error> {
        self.plain.get(key).map_err(Problem::into_error)
    }

    /// The key of every attribute, in written order.
    pub fn keys(&self) -> Vec<String> {
        self.plain.keys()
    }

    /// The document as any serde type. An error names the key and its line.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.deserialize_at("")
    }

    /// What stands at a key as any serde type.
    pub fn deserialize_at<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        self.plain.deserialize(key).map_err(Problem::into_error)
    }
}

#[cfg(feature = "edit")]
impl Document {
    /// Sets an attribute of the top level or of a block, or adds it. All other bytes stay as they are.
    ///
    /// It refuses a key inside an attribute's value, one that needs a new block, one that names a block, and a
    /// sensitive value; the document is then unchanged.
    ///
    /// ```
    /// let mut document: xcl::Document = "port = 8200 # the API\n".parse()?;
    /// document.set("port", 8300)?;
    /// assert_eq!(document.to_string(), "port = 8300 # the API\n");
    /// # Ok::<(), xcl::Error>(())
    /// ```
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Error> {
        if let Some(edited) = self.plain.set(key, &value.into())? {
            self.plain = edited;
        }
        Ok(())
    }

    /// Sets an attribute to an expression, exactly as that is written.
    #[cfg(feature = "cli")]
    pub(crate) fn set_expression(&mut self, key: &str, expression: &str) -> Result<(), Error> {
        self.plain = self.plain.set_expression(key, expression)?;
        Ok(())
    }

    /// The expressions and placeholders in an attribute that are kept as their text.
    #[cfg(feature = "cli")]
    pub(crate) fn kept(&self, key: &str) -> Vec<String> {
        self.plain.kept(key).into_iter().map(str::to_owned).collect()
    }

    /// Removes an attribute, and gives its value if there was one. Comments stay.
    ///
    /// It refuses a key inside an attribute's value and one that names a block.
    pub fn remove(&mut self, key: &str) -> Result<Option<Value>, Error> {
        let Some((edited, value)) = self.plain.remove(key)? else { return Ok(None) };
        self.plain = edited;
        Ok(Some(value))
    }

    /// Makes several edits as one: if `edits` fails, none of them is kept.
    pub fn edit<T>(&mut self, edits: impl FnOnce(&mut Document) -> Result<T, Error>) -> Result<T, Error> {
        let mut draft = self.clone();
        edits(&mut draft).inspect(|_| *self = draft)
    }

    /// Writes the document atomically. An existing file keeps its permissions, and a symbolic link is followed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.host.write(path.as_ref(), self.plain.text()).map_err(Problem::into_error)
    }
}

impl FromStr for Document {
    type Err = Error;

    fn from_str(text: &str) -> Result<Document, Error> {
        DocumentOptions::new().parse(text)
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.plain.text())
    }
}

/// Shows the keys only: without a schema, any value may be a secret.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("keys", &self.keys()).finish_non_exhaustive()
    }
}

impl fmt::Debug for DocumentOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Leniency { lists, keep_expressions, limits } = &self.leniency;
        f.debug_struct("DocumentOptions")
            .field("lists", lists)
            .field("keep_expressions", keep_expressions)
            .field("limits", limits)
            .finish_non_exhaustive()
    }
}
