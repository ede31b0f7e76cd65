//! The means by which observers add watches, and the sites at which those report.

use std::collections::HashMap;

use crate::device::reference::machine::code::Watch;
use crate::device::reference::machine::group::Group;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::machine::seen::{Seen, Site};
use crate::glsl::ast::Tokens;
use crate::model::Code;
use crate::sanitize::Shader;
use crate::sanitize::instrumented::{self, Explain, Tables};

pub struct Watches<'a> {
    pub shader: Shader<'a>,
    pub tables: Tables,
    /// The number of the calls that led to the code being lowered.
    pub call_path: u32,
    /// The watches that are to go into the code next.
    pub pending: Vec<Watch>,
    /// A function is lowered once for each call, but has each site only once.
    sites: HashMap<(Code, Tokens, usize), Site>,
}

/// What tells a site from all others. `variant` parts several at one place, such as one for each
/// resource that the place may reach.
pub struct Identity<'a> {
    pub code: Code,
    pub tokens: &'a Tokens,
    pub variant: usize,
}

impl<'a> Watches<'a> {
    pub fn new(shader: Shader<'a>, tables: Tables) -> Self {
        Self {
            shader,
            tables,
            call_path: 0,
            pending: Vec::new(),
            sites: HashMap::new(),
        }
    }

    /// `None` if no one will see its finding.
    pub fn site(
        &mut self,
        code: Code,
        tokens: &Tokens,
        variant: usize,
        wording: impl Explain,
    ) -> Option<Site> {
        self.site_with_statistics(
            Identity {
                code,
                tokens,
                variant,
            },
            0,
            |_| wording,
        )
    }

    /// `word` is given the first of the site's `count` statistics.
    pub fn site_with_statistics<E: Explain>(
        &mut self,
        Identity {
            code,
            tokens,
            variant,
        }: Identity,
        count: usize,
        word: impl FnOnce(usize) -> E,
    ) -> Option<Site> {
        if !self.tables.wants(self.shader.unit, code, tokens) {
            return None;
        }
        let tables = &mut self.tables;
        let site = self
            .sites
            .entry((code, tokens.clone(), variant))
            .or_insert_with(|| {
                let (index, statistics) = (tables.sites.len() as u32, tables.statistics);
                tables.statistics += count;
                tables.sites.push(instrumented::Site {
                    tokens: tokens.clone(),
                    explain: Box::new(word(statistics)),
                    makes_plain_run_unsafe: false,
                });
                Site {
                    index,
                    call_path: 0,
                    statistics,
                }
            });
        Some(Site {
            call_path: self.call_path,
            ..*site
        })
    }

    pub fn add(&mut self, watch: impl Fn(&Group, &mut Seen) + Send + Sync + 'static) {
        self.pending.push(Box::new(watch));
    }

    pub fn each_lane(&mut self, watch: impl Fn(&Group, &mut Seen, usize) + Send + Sync + 'static) {
        self.add(move |group, seen| {
            for &lane in &group.active.list {
                watch(group, seen, lane);
            }
        });
    }
}

/// Up to four components, as a probe would send them. Those of 64 bits travel as floats.
pub fn packed(group: &Group, lane: usize, components: &[Register]) -> [u32; 4] {
    let word = |&register: &Register| match register.is_wide() {
        true => (group.registers.real(register, lane) as f32).to_bits(),
        false => group.registers.words(register)[lane],
    };
    [0, 1, 2, 3].map(|index| components.get(index).map_or(0, word))
}
