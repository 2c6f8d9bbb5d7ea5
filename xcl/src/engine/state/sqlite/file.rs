//! Finds and makes the file of an SQLite state.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// How many links in a row are followed to where a new state is made.
const MOST_LINKS: usize = 40;

/// Opens a file for writing, and makes it for its owner alone if it does not exist.
pub(super) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// The path with something added to its last name.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The file's one true path, which is never taken for `:memory:` or a URI; `None` if there is no file.
///
/// The file is not opened here: closing it would drop any lock that SQLite holds in this process.
pub(super) fn find(path: &Path) -> io::Result<Option<PathBuf>> {
    match path.canonicalize() {
        Ok(path) if path.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(path) => Ok(Some(path)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Makes the directory for a state that does not exist yet, and gives the true path that its file will have.
pub(super) fn make_room(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(ErrorKind::IsADirectory.into());
    };
    let mut directories = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
    directories.recursive(true).create(directory)?;
    // This directory is xcl's own, and nothing in it belongs in a repository.
    if directory.file_name().is_some_and(|name| name == ".xcl") && !directory.join(".gitignore").exists() {
        fs::write(directory.join(".gitignore"), "*\n")?;
    }
    Ok(directory.canonicalize()?.join(name))
}

/// Makes a database without tables. It gets its name only once it is whole, so no kill leaves a file of zero bytes.
/// The caller holds the lock.
pub(super) fn create(path: &Path) -> io::Result<()> {
    let draft = beside(path, ".new");
    // SQLite would play the journal of a deleted state back into the new one.
    for leftover in [&draft, &beside(path, "-journal"), &beside(path, "-wal"), &beside(path, "-shm")] {
        match fs::remove_file(leftover) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    private_file().create_new(true).open(&draft)?;
    let database = rusqlite::Connection::open(&draft).map_err(io::Error::other)?;
    database
        .execute_batch("PRAGMA journal_mode = OFF; PRAGMA fullfsync = ON; PRAGMA user_version = 0;")
        .map_err(io::Error::other)?;
    drop(database);
    fs::rename(&draft, path)
}

/// What tells a file from another that has taken its path; `None` if there is no file.
#[cfg(unix)]
pub(super) fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;

    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

/// Elsewhere it is known only whether there is a file.
#[cfg(not(unix))]
pub(super) fn identity(path: &Path) -> Option<(u64, u64)> {
    path.exists().then_some((0, 0))
}
