//! From return addresses to the application's own source lines, by its debug information.
//!
//! The innermost frame is often a binding's wrapper, which is never the line to change. So the
//! caller is the first frame that is no binding and whose source is at hand. Failing that, it is
//! the first that is no binding, with whatever is known of it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use addr2line::Loader;

use super::protocol::{Frame, SiteId};
use super::sites::Sites;
use crate::files;
use crate::model::place::Excerpt;
use crate::model::{Call, Caller, Code, Place, bounds};

/// How the names of libraries start that only pass calls on.
const BINDING_MODULES: [&str; 9] = [
    "libGL.so",
    "libGLX.so",
    "libGLdispatch",
    "libOpenGL.so",
    "libGLES",
    "libEGL.so",
    "libepoxy",
    "libffi",
    "_ctypes.",
];
/// Parts of the paths of source files that do, and of the standard libraries' inlined code.
const BINDING_SOURCES: [&str; 12] = [
    "/glow-",
    "/gl-0.",
    "/out/bindings.rs",
    "/out/gl_bindings.rs",
    "/glad.c",
    "/glad/gl",
    "/gl3w.c",
    "/glbinding/",
    "/qopenglfunctions",
    "/qopenglextrafunctions",
    "/rustc/",
    "/include/c++/",
];
/// How many callers of the call's own function are named.
const CALLERS: usize = 2;

/// A call, and the lines that led to it.
pub struct Traced {
    pub call: Call,
    pub called_from: Vec<Place>,
}

/// One function on the stack, perhaps an inlined one.
struct Link {
    module: PathBuf,
    symbol: String,
    line: Option<(PathBuf, u32)>,
}

impl Link {
    fn is_binding(&self) -> bool {
        let module = self
            .module
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let source = self.line.as_ref().map(|(file, _)| file.to_string_lossy());
        BINDING_MODULES.iter().any(|name| module.starts_with(name))
            || source.is_some_and(|file| BINDING_SOURCES.iter().any(|part| file.contains(part)))
    }

    fn has_source(&self) -> bool {
        // A relative path is that of a build elsewhere, such as a distribution's.
        (self.line.as_ref()).is_some_and(|(file, _)| file.is_absolute() && file.is_file())
    }
}

pub struct Symbols<'a> {
    sites: &'a Sites,
    modules: HashMap<PathBuf, Option<Loader>>,
    /// The lines of each source file, or none if it cannot be read.
    sources: HashMap<PathBuf, Vec<String>>,
}

impl<'a> Symbols<'a> {
    pub fn new(sites: &'a Sites) -> Self {
        Self {
            sites,
            modules: HashMap::new(),
            sources: HashMap::new(),
        }
    }

    pub fn trace(&mut self, site: SiteId, label: &str) -> Traced {
        let function = self.sites.function(site).to_owned();
        let frames = self.sites.0.get(&site).into_iter();
        let frames = frames.flat_map(|site| &site.frames);
        let mut links: Vec<Link> = frames.flat_map(|frame| self.links(frame)).collect();
        if links.iter().any(|link| !link.is_binding()) {
            links.retain(|link| !link.is_binding());
        }
        let own = links.iter().position(Link::has_source).unwrap_or(0);
        let caller = match links.get(own) {
            Some(Link {
                line: Some((file, line)),
                ..
            }) => Caller::Source(self.place(file, *line, &function)),
            other => Caller::Binary {
                module: other.map(|link| link.module.clone()).unwrap_or_default(),
                symbol: other.map_or("generated code".into(), |link| link.symbol.clone()),
            },
        };
        let outer = links.iter().skip(own + 1).filter(|link| link.has_source());
        let lines = outer.filter_map(|link| link.line.as_ref()).take(CALLERS);
        Traced {
            called_from: (lines.map(|(file, line)| Place::new(shown(file), *line))).collect(),
            call: Call {
                function,
                caller,
                label: Some(label.to_owned()),
            },
        }
    }

    fn links(&mut self, frame: &Frame) -> Vec<Link> {
        let module = Path::new(OsStr::from_bytes(&frame.module.0));
        let loader = self.modules.entry(module.to_owned());
        let loader = loader.or_insert_with(|| Loader::new(module).ok()).as_ref();
        // A return address is that of the instruction after the call, which may be on a later line.
        let address = frame.address.saturating_sub(1);
        let symbol = match loader.and_then(|loader| loader.find_symbol(address)) {
            Some(name) => addr2line::demangle_auto(Cow::Borrowed(name), None).into_owned(),
            None => format!("{:#x}", frame.address),
        };
        let link = |line| Link {
            module: module.to_owned(),
            symbol: symbol.clone(),
            line,
        };
        let mut links = Vec::new();
        if let Some(mut inlined) = loader.and_then(|loader| loader.find_frames(address).ok()) {
            while let Ok(Some(frame)) = inlined.next() {
                let line = frame
                    .location
                    .and_then(|at| Some((at.file?.into(), at.line?)));
                links.extend(line.map(Some).map(link));
            }
        }
        if links.is_empty() {
            links.push(link(None));
        }
        links
    }

    fn line(&mut self, file: &Path, line: u32) -> Option<&str> {
        let lines = self.sources.entry(file.to_owned()).or_insert_with(|| {
            let text = file
                .is_file()
                .then(|| files::read_text(file, bounds::SOURCE_BYTES));
            let text = text.and_then(Result::ok).unwrap_or_default();
            text.lines().map(str::to_owned).collect()
        });
        lines.get(line.checked_sub(1)? as usize).map(String::as_str)
    }

    /// Marks the function's name, or the whole line where a wrapper or a macro hides that.
    fn place(&mut self, file: &Path, line: u32, function: &str) -> Place {
        let excerpt = self
            .line(file, line)
            .map(|text| match text.split_once(function) {
                Some((before, after)) => Excerpt::new(before, function, after),
                None => {
                    let indent = text.len() - text.trim_start().len();
                    Excerpt::new(&text[..indent], text.trim(), "")
                }
            });
        Place {
            excerpt,
            ..Place::new(shown(file), line)
        }
    }

    /// Whether `glassay: allow(code)` stands on the call's line, or on the one before it.
    pub fn allows(&mut self, code: Code, call: &Call) -> bool {
        let names_code = |text: &str| {
            let (_, rest) = text.split_once("glassay:")?;
            let (list, _) = rest.trim_start().strip_prefix("allow(")?.split_once(')')?;
            Some(list.split(',').any(|name| name.trim() == code.name()))
        };
        call.place().is_some_and(|place| {
            [place.line, place.line - 1]
                .into_iter()
                .any(|line| self.line(&place.file, line).and_then(names_code) == Some(true))
        })
    }
}

/// A path below the working folder, without that folder.
fn shown(file: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let below = file.strip_prefix(here).unwrap_or(file);
    below.components().collect()
}
