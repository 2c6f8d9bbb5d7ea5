//! Writes a file on disk, all or nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// How many links in a row are followed to the file that is written.
const LINKS: usize = 40;

/// Writes a file beside the real one, gives it that one's owner and permissions, and renames it over it.
/// A new file that `is_private` is for its owner alone.
#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
pub(super) fn replace(path: &Path, contents: &[u8], is_private: bool) -> io::Result<()> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let target = std::iter::successors(Some(std::path::absolute(path)?), follow).take(LINKS).last().unwrap_or_default();
    let existing = match fs::metadata(&target) {
        Ok(metadata) if !metadata.is_file() => {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
        }
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        found => found.ok(),
    };
    let mut builder = Builder::new();
    #[cfg(unix)]
    if existing.is_none() && !is_private {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let draft = draft_beside(&target, contents, &builder)?;
    if cfg!(windows) && existing.is_some() {
        return overwrite(&target, contents, draft);
    }
    if let Some(existing) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else becomes its owner, as with any editor that renames.
            let _ = fchown(&draft, Some(existing.uid()), Some(existing.gid()))
                .or_else(|_| fchown(&draft, None, Some(existing.gid())));
        }
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Makes a new file with these permissions. It never replaces one.
#[cfg(all(feature = "cli", any(feature = "toml", feature = "yaml", feature = "json")))]
pub(crate) fn create(path: &Path, contents: &[u8], permissions: fs::Permissions) -> io::Result<()> {
    let draft = draft_beside(&std::path::absolute(path)?, contents, &Builder::new())?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

/// A temporary file with these contents, from which a rename reaches the absolute path `target`.
fn draft_beside(target: &Path, contents: &[u8], builder: &Builder<'_, '_>) -> io::Result<NamedTempFile> {
    let mut draft = builder.tempfile_in(target.parent().unwrap_or(target))?;
    draft.write_all(contents)?;
    Ok(draft)
}

/// Writes a file in place, since on Windows a file that is renamed over it would not have its access control list.
/// `copy` has the same contents, and stays if the write is cut off.
fn overwrite(target: &Path, contents: &[u8], copy: NamedTempFile) -> io::Result<()> {
    copy.as_file().sync_all()?;
    let mut file = File::options().write(true).open(target)?;
    let written =
        file.write_all(contents).and_then(|()| file.set_len(contents.len() as u64)).and_then(|()| file.sync_all());
    written.map_err(|error| match copy.keep() {
        Ok((_, kept)) => io::Error::new(error.kind(), format!("{error}; the whole new text is in {}", kept.display())),
        Err(_) => error,
    })
}

/// Makes the edits of one file take turns, until the result is dropped. The file itself cannot hold the lock, since
/// saving replaces it.
pub(crate) fn wait_for_turn(file: &Path) -> Option<File> {
    let lock = if cfg!(windows) {
        // Windows locks no directory, so all the edits of one user share a lock.
        File::options().create(true).write(true).truncate(false).open(std::env::temp_dir().join("xcl-edit.lock"))
    } else {
        // A file that is yet to be made has only its directory.
        let real = file.canonicalize().or_else(|_| std::path::absolute(file)).ok()?;
        File::open(real.parent()?)
    };
    lock.ok().filter(|lock| lock.lock().is_ok())
}
