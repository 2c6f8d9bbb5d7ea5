//! What is kept between runs, under the hash of a plugin's file: its schema, and the program of an archive.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use prost::Message;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::discover::is_named_as_plugin;
use crate::plugin::protocol::Version;
use crate::plugin::protocol::messages::ProviderSchema;

/// The length of a SHA-256.
const CHECKSUM: usize = 32;

fn directory() -> io::Result<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let root = named.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    // A schema is kept with only the fields that this release reads.
    let own = concat!("xcl/plugins-", env!("CARGO_PKG_VERSION"));
    Ok(root.ok_or_else(|| io::Error::other("there is no home directory for a cache"))?.join(own))
}

/// The SHA-256 of a file, in hexadecimal.
pub(super) fn hash(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let count @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// `None` if none is kept, or if its file is damaged.
pub(super) fn schema(hash: &str) -> Option<(Version, ProviderSchema)> {
    let bytes = fs::read(directory().ok()?.join(format!("{hash}.schema"))).ok()?;
    let (checksum, contents) = bytes.split_at_checked(CHECKSUM)?;
    let (version, schema) = contents.split_first().filter(|_| Sha256::digest(contents)[..] == *checksum)?;
    Some((Version::from_number(*version)?, ProviderSchema::decode(schema).ok()?))
}

pub(super) fn keep_schema(hash: &str, version: Version, schema: &ProviderSchema) -> io::Result<()> {
    let contents = [vec![version as u8], schema.encode_to_vec()].concat();
    write(&format!("{hash}.schema"), |file| file.write_all(&[&Sha256::digest(&contents)[..], &contents].concat()))
        .map(drop)
}

/// The program in an archive, as `tofu providers mirror` leaves it.
pub(super) fn unpacked(archive: &Path, hash: &str) -> io::Result<PathBuf> {
    let kept = directory()?.join(hash);
    if kept.is_file() {
        return Ok(kept);
    }
    let mut archive = zip::ZipArchive::new(File::open(archive)?)?;
    let place = (0..archive.len()).find(|place| archive.name_for_index(*place).is_some_and(is_named_as_plugin));
    let mut program = archive.by_index(place.ok_or_else(|| io::Error::other("the archive holds no plugin"))?)?;
    write(hash, |file| {
        io::copy(&mut program, file)?;
        file.set_permissions(Permissions::from_mode(0o700))?;
        file.sync_all()
    })
}

/// Writes a file so that no other run sees a part of it.
fn write(name: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<PathBuf> {
    let directory = directory()?;
    fs::create_dir_all(&directory)?;
    let mut draft = NamedTempFile::new_in(&directory)?;
    fill(draft.as_file_mut())?;
    draft.persist(directory.join(name))?;
    Ok(directory.join(name))
}
