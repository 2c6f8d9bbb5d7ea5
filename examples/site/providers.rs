//! Directories, files and passwords.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use xcl::{Context, Entity, Presence, Provider, ProviderError, Registry, Sensitive};

use crate::random;
use crate::server::Servers;

pub fn registry() -> Result<Registry, xcl::Error> {
    let mut registry = Registry::new();
    registry.provide("directory", Directories)?;
    registry.provide("file", Files)?;
    registry.provide("password", Passwords)?;
    registry.provide("server", Servers)?;
    Ok(registry)
}

/// A directory. It is removed only when it is empty.
#[derive(Clone, Entity)]
struct Directory {
    #[xcl(label)]
    name: String,
    /// Where it is made; its parent must exist.
    #[xcl(replace)]
    path: PathBuf,
    /// Its absolute path.
    #[xcl(computed)]
    absolute: PathBuf,
}

/// A text file that only its owner can read.
#[derive(Clone, Entity)]
struct File {
    #[xcl(label)]
    name: String,
    #[xcl(replace)]
    path: PathBuf,
    /// What it holds, which may be a secret.
    content: Sensitive<String>,
    /// Its size in bytes.
    #[xcl(computed, volatile)]
    size: u64,
}

/// A random password, which stays the same until its length changes.
#[derive(Clone, Entity)]
struct Password {
    #[xcl(label)]
    name: String,
    #[xcl(default = 24, replace)]
    length: u8,
    #[xcl(computed)]
    value: Option<Sensitive<String>>,
}

/// The result of an operation on something that need not exist.
fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

struct Directories;

impl Provider for Directories {
    type Entity = Directory;

    async fn create(&self, cx: &Context, directory: &mut Directory) -> Result<(), ProviderError> {
        fs::create_dir(&directory.path)?;
        cx.claim(directory).await?;
        directory.absolute = directory.path.canonicalize()?;
        Ok(())
    }

    async fn read(&self, _: &Context, directory: &mut Directory) -> Result<Presence, ProviderError> {
        let Some(absolute) = if_found(directory.path.canonicalize())? else { return Ok(Presence::Gone) };
        directory.absolute = absolute;
        Ok(Presence::Found)
    }

    async fn update(&self, _: &Context, _: &Directory, _: &mut Directory) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, directory: &Directory) -> Result<(), ProviderError> {
        Ok(if_found(fs::remove_dir(&directory.path)).map(drop)?)
    }
}

impl File {
    /// Opens it for writing, so that only its owner can read it.
    fn open(&self, options: &mut fs::OpenOptions) -> io::Result<fs::File> {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
        options.write(true).open(&self.path)
    }

    fn fill(&mut self, mut opened: fs::File) -> Result<(), ProviderError> {
        opened.write_all(self.content.reveal().as_bytes())?;
        self.size = self.content.reveal().len() as u64;
        Ok(())
    }
}

struct Files;

impl Provider for Files {
    type Entity = File;

    /// A file that is there already is someone else's, so that is an error.
    async fn create(&self, cx: &Context, file: &mut File) -> Result<(), ProviderError> {
        let opened = file.open(fs::File::options().create_new(true))?;
        cx.claim(file).await?;
        file.fill(opened)
    }

    async fn read(&self, _: &Context, file: &mut File) -> Result<Presence, ProviderError> {
        let Some(content) = if_found(fs::read_to_string(&file.path))? else { return Ok(Presence::Gone) };
        (file.size, file.content) = (content.len() as u64, content.into());
        Ok(Presence::Found)
    }

    async fn update(&self, _: &Context, _: &File, new: &mut File) -> Result<(), ProviderError> {
        let opened = new.open(fs::File::options().create(true).truncate(true))?;
        new.fill(opened)
    }

    async fn destroy(&self, _: &Context, file: &File) -> Result<(), ProviderError> {
        Ok(if_found(fs::remove_file(&file.path)).map(drop)?)
    }
}

struct Passwords;

impl Provider for Passwords {
    type Entity = Password;

    async fn create(&self, _: &Context, password: &mut Password) -> Result<(), ProviderError> {
        password.value = Some(random::text(password.length)?.into());
        Ok(())
    }

    async fn update(&self, _: &Context, _: &Password, _: &mut Password) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, _: &Password) -> Result<(), ProviderError> {
        Ok(())
    }
}
