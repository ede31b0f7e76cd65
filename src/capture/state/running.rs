//! The compute program that a dispatch runs.

use std::rc::Rc;

use super::program::{Executable, Program};
use crate::capture::kernel::{Analysed, Kernel, Kernels};

/// A compute program, ready to be looked at.
pub struct Running<'a> {
    pub name: u32,
    pub executable: &'a Executable,
    pub analysed: &'a Analysed,
    pub kernel: &'a Rc<Kernel>,
}

impl<'a> Running<'a> {
    /// Reads the program's source, if this is its first dispatch.
    pub fn of(program: &'a Program, kernels: &mut Kernels) -> Option<Self> {
        let executable = program.executable.as_ref()?;
        let (sources, driver) = executable
            .sources
            .as_ref()
            .zip(executable.driver.as_ref())?;
        let analysed = executable.analysed.get_or_init(|| {
            let kernel = kernels.find(sources, program.label.as_deref(), driver);
            Rc::new(Analysed::new(Some(kernel), &executable.reflection))
        });
        Some(Self {
            name: program.name,
            executable,
            analysed,
            kernel: analysed.kernel.as_ref()?,
        })
    }

    pub fn is_es(&self) -> bool {
        let driver = self.executable.driver.as_ref();
        driver.is_some_and(|driver| driver.identity.version.starts_with("OpenGL ES"))
    }
}
