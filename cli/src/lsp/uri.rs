//! Between the editor's URIs and the compiler's paths.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use relayc_compiler::STANDARD_FOLDER;

use crate::output_file::OutputFile;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `None` for what is not on the disk, such as a new buffer.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let path = path.strip_prefix("localhost").unwrap_or(&path);
    // On Windows the drive follows a slash, and a host is the start of a network path.
    let path = match path.strip_prefix('/') {
        Some(drive) if cfg!(windows) => PathBuf::from(drive),
        Some(_) => PathBuf::from(path),
        None => PathBuf::from(format!("//{path}")),
    };
    Some(match path.strip_prefix(standard_folder()) {
        Ok(name) => Path::new(STANDARD_FOLDER).join(name),
        Err(_) => path,
    })
}

pub fn from_path(path: &Path) -> Uri {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/"));
    }
    Uri(format!("file://{}", utf8_percent_encode(&path, ESCAPED)))
}

/// The standard library is inside the program, so an editor is shown a read-only copy.
pub fn of_standard_file(name: &Path, text: &str) -> io::Result<Uri> {
    let path = standard_folder().join(name);
    if !path.exists() {
        fs::create_dir_all(standard_folder())?;
        OutputFile::create(&path)?.fill(text)?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(from_path(&path))
}

/// Named after its contents, so that two versions of relayc do not share one.
fn standard_folder() -> PathBuf {
    let mut hasher = DefaultHasher::new();
    relayc_stdlib::files().for_each(|file| file.hash(&mut hasher));
    let cache = dirs::cache_dir().unwrap_or_else(std::env::temp_dir);
    cache.join("relayc").join(format!("std-{:016x}", hasher.finish()))
}
