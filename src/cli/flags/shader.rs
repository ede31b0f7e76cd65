//! The flags that stand in for a case file when a command is given a bare shader.

use std::path::{Path, PathBuf};

use clap::Args;

use super::numbers::{counts, sides};
use crate::case::{self, BareShader};
use crate::model::{Dispatch, Extent, Result, Shader, Value, invalid};
use crate::suite::{Job, choose_variant};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Shader")]
pub struct SourceFlags {
    /// Define a macro; its value is 1 if none is given
    #[arg(long = "define", short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A folder for #include to search
    #[arg(long, short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Supply or replace #version, as in 450 or "310 es"
    #[arg(long, value_name = "VERSION")]
    glsl_version: Option<String>,
}

impl SourceFlags {
    fn shader(&self, path: &Path) -> Shader {
        let mut shader = Shader::file(path).auto_local_size();
        shader.include.clone_from(&self.include);
        shader.version.clone_from(&self.glsl_version);
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            shader = shader.define(name, value);
        }
        shader
    }
}

/// A size's own type, because clap takes a bare `Vec` for a repeated flag.
#[derive(Clone, PartialEq)]
struct Size(Vec<u32>);

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Shader")]
pub struct BareFlags {
    /// The size of its images [default: an input's, else 640x480]
    #[arg(long, value_name = "WxH[xD]", value_parser = |text: &str| sides(text).map(Size))]
    size: Option<Size>,
    /// Run at least this many invocations [default: one a texel of the first image written]
    #[arg(long, value_name = "X,Y,Z", value_parser = counts, conflicts_with = "groups")]
    threads: Option<[u32; 3]>,
    /// Run exactly this many work groups
    #[arg(long, value_name = "X,Y,Z", value_parser = counts)]
    groups: Option<[u32; 3]>,
    /// Fill an image or a buffer from a file
    #[arg(long = "input", value_name = "NAME=FILE", value_parser = input)]
    inputs: Vec<(String, PathBuf)>,
    /// Set a uniform, as in gain=0.5 or tint=1,0,0
    #[arg(long = "uniform", value_name = "NAME=VALUE", value_parser = uniform)]
    uniforms: Vec<(String, Value)>,
    #[command(flatten)]
    source: SourceFlags,
}

/// For a command that takes either a shader or a case.
#[derive(Args)]
pub struct ShaderFlags {
    /// Which case of a file's sweep to take, as in size=65x33
    #[arg(long, value_name = "NAME=VALUE,…")]
    sweep: Option<String>,
    #[command(flatten)]
    bare: BareFlags,
}

impl ShaderFlags {
    /// A case file as it is, or a shader as these flags describe it.
    pub fn job(&self, path: &Path) -> Result<Job> {
        let shown = path.display();
        if !case::is_case(path) {
            return match self.sweep {
                Some(_) => Err(invalid!("--sweep: {shown} is not a case")),
                None => Ok(Job::Bare(Box::new(self.bare.shader(path)))),
            };
        }
        if self.bare != BareFlags::default() {
            return Err(invalid!(
                "{shown} is a case: it sets its own sizes, inputs, uniforms and defines"
            ));
        }
        Ok(Job::File(
            path.to_owned(),
            choose_variant(path, self.sweep.as_deref())?,
        ))
    }
}

impl BareFlags {
    pub fn shader(&self, path: &Path) -> BareShader {
        let mut dispatch = Dispatch::new(&self.source.shader(path));
        dispatch.extent = match (self.threads, self.groups) {
            (Some(threads), _) => Extent::Threads(threads),
            (_, Some(groups)) => Extent::Groups(groups),
            (None, None) => Extent::Inferred,
        };
        for (name, value) in &self.uniforms {
            dispatch = dispatch.uniform(name, value.clone());
        }
        BareShader {
            dispatch,
            size: self.size.clone().map(|Size(sides)| sides),
            inputs: self.inputs.clone(),
        }
    }
}

fn assignment(text: &str) -> Result<(String, &str)> {
    let (name, value) = text
        .split_once('=')
        .ok_or_else(|| invalid!("expected a name, `=` and a value"))?;
    Ok((name.trim().to_owned(), value))
}

fn input(text: &str) -> Result<(String, PathBuf)> {
    assignment(text).map(|(name, file)| (name, file.into()))
}

fn uniform(text: &str) -> Result<(String, Value)> {
    let (name, value) = assignment(text)?;
    Ok((name, case::parse_value(value)?))
}
