//! A thread of the program that the layer has paused, and what can be asked of it.

use std::ops::Range;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use super::protocol::wire::{self, Blob};
use super::protocol::{LevelRead, Request, Resume, Span, UniformRead};

/// Each answer is `None` if GL refused, or if the program has died.
pub struct Paused(pub UnixStream);

impl Paused {
    fn ask(&mut self, request: &Request) -> Option<Vec<u8>> {
        wire::send(&mut self.0, request).ok()?;
        let answer: Option<Blob> = wire::receive(&mut self.0).ok()?;
        answer.map(|blob| blob.0)
    }

    pub fn read_buffer(&mut self, buffer: u32, range: &Range<usize>) -> Option<Vec<u8>> {
        let span = Span {
            offset: range.start as isize,
            size: range.len() as isize,
        };
        self.ask(&Request::ReadBuffer { buffer, span })
    }

    pub fn read_level(&mut self, read: LevelRead) -> Option<Vec<u8>> {
        self.ask(&Request::ReadLevel { read })
    }

    pub fn read_uniforms(&mut self, program: u32, uniforms: Vec<UniformRead>) -> Option<Vec<u8>> {
        self.ask(&Request::ReadUniforms { program, uniforms })
    }

    pub fn read_subroutine(
        &mut self,
        program: u32,
        uniform: &str,
        functions: &[Rc<str>],
    ) -> Option<Vec<u8>> {
        self.ask(&Request::ReadSubroutine {
            program,
            uniform: uniform.to_owned(),
            functions: functions.iter().map(|name| name.to_string()).collect(),
        })
    }

    pub fn is_enabled(&mut self, capability: u32) -> bool {
        self.ask(&Request::IsEnabled { capability }) == Some(vec![1])
    }

    pub fn resume(mut self, resume: Resume) {
        // A program that has died needs no word.
        let _ = wire::send(&mut self.0, &Request::Resume { resume });
    }
}
