//! Puts the layer in a temporary folder, and gives the environment under which libglvnd loads it.
//!
//! EGL may have several vendors at once, so each gets its own copy of the layer, in the order in
//! which libglvnd would have tried them. GLX has one for a screen, which the layer finds itself.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustix::fs::StatVfsMountFlags;
use tempfile::TempDir;

use super::protocol::VENDOR_ENDING;
use crate::files;
use crate::model::{Result, invalid};

const LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.so"));

const EGL_FILES: &str = "__EGL_VENDOR_LIBRARY_FILENAMES";
const EGL_FOLDERS: &str = "__EGL_VENDOR_LIBRARY_DIRS";
const DEFAULT_EGL_FOLDERS: &str = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d";
const GLX_VENDOR: &str = "__GLX_VENDOR_LIBRARY_NAME";
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

pub struct Installation {
    pub folder: TempDir,
    pub environment: Vec<(&'static str, OsString)>,
}

pub fn install() -> Result<Installation> {
    let temporary = std::path::absolute(env::temp_dir()).unwrap_or_default();
    let folder = tempfile::Builder::new()
        .prefix("glassay-")
        .tempdir_in(&temporary);
    let folder = folder.map_err(|error| files::unwritable(&temporary, error))?;
    let root = folder.path();
    let mount = rustix::fs::statvfs(root);
    if mount.is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC)) {
        let temporary = temporary.display();
        return Err(invalid!(
            "{temporary} lets no library be loaded; set TMPDIR to one that does"
        ));
    }
    let list = |paths: Vec<PathBuf>| {
        env::join_paths(paths).map_err(|_| invalid!("TMPDIR must not have a `:` in it"))
    };

    let mut environment = Vec::new();
    let mut manifests = Vec::new();
    for (index, vendor) in egl_vendors().iter().enumerate() {
        let layer = copy_layer(root, &format!("egl-{index}.so"), Some(vendor))?;
        let manifest = serde_json::json!({
            "file_format_version": "1.0.0",
            "ICD": { "library_path": layer.to_string_lossy() },
        });
        manifests.push(layer.with_extension("json"));
        write(&manifests[index], manifest.to_string().as_bytes())?;
    }
    if !manifests.is_empty() {
        environment.push((EGL_FILES, list(manifests)?));
    }

    // libglvnd takes no path for a GLX vendor, so the loader must find the copy by its name.
    let chosen = env::var_os(GLX_VENDOR).filter(|name| !name.is_empty());
    let name = format!("glassay{}", std::process::id());
    copy_layer(root, &format!("libGLX_{name}.so.0"), chosen.as_deref())?;
    let searched = env::var_os(LIBRARY_PATH).filter(|path| !path.is_empty());
    let searched = searched.iter().flat_map(env::split_paths);
    environment.push((LIBRARY_PATH, list(searched.chain([root.into()]).collect())?));
    environment.push((GLX_VENDOR, name.into()));
    Ok(Installation {
        folder,
        environment,
    })
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|error| files::unwritable(path, error))
}

fn copy_layer(folder: &Path, name: &str, vendor: Option<&OsStr>) -> Result<PathBuf> {
    let path = folder.join(name);
    write(&path, LAYER)?;
    if let Some(vendor) = vendor {
        write(&path.with_added_extension(VENDOR_ENDING), vendor.as_bytes())?;
    }
    Ok(path)
}

/// The libraries that libglvnd would load for EGL, best first.
fn egl_vendors() -> Vec<OsString> {
    let manifests: Vec<PathBuf> = match env::var_os(EGL_FILES) {
        Some(files) => env::split_paths(&files).collect(),
        None => {
            let folders = env::var_os(EGL_FOLDERS).unwrap_or(DEFAULT_EGL_FOLDERS.into());
            env::split_paths(&folders).flat_map(manifests_in).collect()
        }
    };
    let mut libraries = Vec::new();
    for library in manifests.iter().filter_map(|path| library_of(path)) {
        // libglvnd loads a library once, however many files name it.
        if !libraries.contains(&library) {
            libraries.push(library);
        }
    }
    libraries
}

fn manifests_in(folder: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths.sort();
    paths
}

fn library_of(manifest: &Path) -> Option<OsString> {
    let json: serde_json::Value = serde_json::from_slice(&fs::read(manifest).ok()?).ok()?;
    let library = json["ICD"]["library_path"].as_str()?;
    Some(match library.contains('/') {
        true => (std::path::absolute(manifest.parent()?.join(library)).ok()?).into(),
        false => library.into(),
    })
}
