//! Where the instrumented shader keeps labels. `sanitize::labels` says what they are.
//!
//! Each tracked variable, and each tracked function's result, has a global array with a word for
//! each of its scalars. A read copies the words that it needs to a temporary. The labels of any
//! larger expression are then a matter of `max` over such temporaries, and need no code until they
//! are stored or used.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::label_terms::{LabelledPart, Labels};
use crate::glsl::ast::{Expr, ExprKind, FunctionId, Module, StmtKind, Storage, Tokens, VarId};
use crate::glsl::constant;
use crate::glsl::types::Type;
use crate::model::words::{joined, thousands};
use crate::model::{Access, Code, NotChecked};
use crate::sanitize::labels::origins::{self, Unset};
use crate::sanitize::labels::scalars::MOST_SCALARS;
use crate::sanitize::labels::unset::{Doubts, is_private};
use crate::sanitize::probes::Probes;
use crate::sanitize::setup::Space;
use crate::sanitize::shader::Shader;

/// An array longer than this is filled by a loop, so many words to a turn. Few turns spend little
/// of llvmpipe's iteration cap.
const UNROLLED_WORDS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Variable(VarId),
    Result(FunctionId),
}

struct Array {
    name: String,
    len: usize,
    /// The label of its first scalar while it has no value, unless it is never read then.
    first_unset: Option<u32>,
}

pub struct Tracking {
    pub follows_infinities: bool,
    /// For each read, which of its scalars may be unset.
    pub doubted: HashMap<Tokens, Vec<bool>>,
    arrays: HashMap<Holder, Array>,
    /// Variables that start as zero and are never changed.
    fixed: HashSet<VarId>,
    /// For each shared memory, the statistic that holds the highest label stored to it.
    shared: HashMap<usize, usize>,
    /// The labels of the expressions that have been rewritten, where code has worked them out.
    pub captured: HashMap<Tokens, Vec<Labels>>,
    /// For each indexing whose index was evaluated in a step, the temporary that holds it.
    pub kept_indices: HashMap<Tokens, String>,
}

impl Tracking {
    pub fn new(mut doubts: Doubts, probes: &mut Probes) -> Self {
        let (module, setup) = (probes.shader.module, &probes.program.setup);
        let follows_infinities = setup.follows_infinities;
        if setup.silenced.contains(&Code::UninitValue) {
            doubts = Doubts::default();
        }
        report_gaps(&doubts, probes);
        let mut tracking = Self {
            follows_infinities,
            doubted: doubts.values,
            arrays: HashMap::new(),
            fixed: fixed_variables(probes.shader),
            shared: HashMap::new(),
            captured: HashMap::new(),
            kept_indices: HashMap::new(),
        };
        let variables = (0..module.variables.len()).filter(|&id| is_private(module, id));
        for id in variables {
            tracking.add(Holder::Variable(id), doubts.variables.contains(&id), probes);
        }
        for &id in &probes.shader.usage.functions {
            tracking.add(Holder::Result(id), doubts.results.contains(&id), probes);
        }
        for memory in 0..probes.program.memories.len() {
            if follows_infinities && probes.program.memories[memory].space == Space::Shared {
                tracking.shared.insert(memory, probes.statistics(1));
            }
        }
        tracking
    }

    fn add(&mut self, holder: Holder, is_doubted: bool, probes: &mut Probes) {
        let module = probes.shader.module;
        let origin = describe(module, holder);
        let is_tracked = is_doubted || (self.follows_infinities && holds_floats(&origin.ty));
        let Some(len) = origin
            .ty
            .scalars()
            .filter(|len| is_tracked && (1..=MOST_SCALARS).contains(len))
        else {
            return;
        };
        let first_unset = is_doubted.then(|| probes.program.origins.add_unset(origin));
        let (name, padded) = (
            probes.name(),
            if len > UNROLLED_WORDS {
                len.next_multiple_of(UNROLLED_WORDS)
            } else {
                len
            },
        );

        // No statement runs before a global is first read, so its labels need an initialiser.
        let global = match holder {
            Holder::Variable(id) => {
                let own = &module.variables[id];
                module
                    .global_variables()
                    .find(|global| std::ptr::eq(*global, own))
            }
            Holder::Result(_) => None,
        };
        let initialiser = global.map_or(String::new(), |global| {
            let first = first_unset.filter(|_| !global.has_initialiser);
            let label = |at: usize| format!("{}u", first.map_or(0, |first| first + at as u32));
            format!(" = uint[]({})", joined((0..padded).map(label), ", "))
        });
        let _ = writeln!(
            probes.program.functions,
            "uint {name}[{padded}]{initialiser};"
        );
        self.arrays.insert(
            holder,
            Array {
                name,
                len,
                first_unset,
            },
        );
    }

    /// Whether it is a constant in all but name, as `1.0 / zero` is after `float zero = 0.0;`.
    pub fn is_fixed(&self, expr: &Expr) -> bool {
        match expr.kind {
            _ if expr.is_constant => true,
            ExprKind::Variable(id) => self.fixed.contains(&id),
            ExprKind::Call(_) => false,
            _ => !expr.operands.is_empty() && expr.operands.iter().all(|of| self.is_fixed(of)),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.arrays.is_empty() && !self.follows_infinities
    }

    pub fn tracks(&self, holder: Holder) -> bool {
        self.arrays.contains_key(&holder)
    }

    pub fn tracks_root_of(&self, chain: &Expr) -> bool {
        chain
            .root_variable()
            .is_some_and(|id| self.tracks(Holder::Variable(id)))
    }

    pub fn tracks_call_of(&self, module: &Module, function: FunctionId) -> bool {
        let mut parameters = module.functions[function].parameters.iter();
        self.tracks(Holder::Result(function))
            || parameters.any(|&id| self.tracks(Holder::Variable(id)))
    }

    /// The words at these offsets. `shift` is GLSL that is added to each, and begins with `+`.
    pub fn words(&self, holder: Holder, offsets: &[usize], shift: &str) -> Option<Vec<String>> {
        let name = &self.arrays.get(&holder)?.name;
        Some(
            offsets
                .iter()
                .map(|offset| format!("{name}[{offset}u{shift}]"))
                .collect(),
        )
    }

    pub fn whole(&self, holder: Holder) -> Option<LabelledPart> {
        let offsets: Vec<usize> = (0..self.arrays.get(&holder)?.len).collect();
        Some(LabelledPart {
            words: self.words(holder, &offsets, "")?,
            is_exact: true,
        })
    }

    /// The labels that it has at the time that they are looked at.
    pub fn current(&self, holder: Holder) -> Vec<Labels> {
        let may_be_unset = self
            .arrays
            .get(&holder)
            .is_some_and(|array| array.first_unset.is_some());
        let words = self.whole(holder).into_iter().flat_map(|part| part.words);
        words.map(|word| Labels::one(word, may_be_unset)).collect()
    }

    /// The statements that leave it with no value. Like the next, they are empty if it is not
    /// tracked.
    pub fn clear(&self, holder: Holder) -> String {
        self.arrays
            .get(&holder)
            .map_or(String::new(), |array| array.fill(array.first_unset))
    }

    pub fn store_whole(&self, holder: Holder, labels: &[Labels]) -> String {
        match self.arrays.get(&holder) {
            Some(array) if labels.is_empty() => array.fill(None),
            _ => self
                .whole(holder)
                .map_or(String::new(), |part| part.store(labels)),
        }
    }

    /// The statistic to raise when a label is stored to a memory, if it is followed through that.
    pub fn statistic_of(&self, memory: usize) -> Option<usize> {
        self.shared.get(&memory).copied()
    }

    /// An infinity that is read from shared memory is taken for the last that arose on its way in.
    pub fn read_from(&mut self, memory: usize, read: &Expr) {
        if let (Some(statistic), Some(ty)) = (self.statistic_of(memory), read.ty.numeric())
            && ty.scalar.is_float()
        {
            let word = format!("glassay_words[glassay_arena_statistics + {statistic}u]");
            let labels = vec![Labels::one(word, false); ty.components()];
            self.captured.insert(read.tokens.clone(), labels);
        }
    }
}

impl Array {
    /// Gives its words the labels from `first` up, or none.
    fn fill(&self, first: Option<u32>) -> String {
        let assign = |at: String| match first {
            Some(first) => format!("{}[{at}] = {first}u + {at};\n", self.name),
            None => format!("{}[{at}] = 0u;\n", self.name),
        };
        if self.len <= UNROLLED_WORDS {
            return (0..self.len).map(|at| assign(format!("{at}u"))).collect();
        }
        let turn: String = (0..UNROLLED_WORDS)
            .map(|at| assign(format!("glassay_i + {at}u")))
            .collect();
        let len = self.len;
        format!(
            "for (uint glassay_i = 0u; glassay_i < {len}u; glassay_i += {UNROLLED_WORDS}u) {{\n\
             {turn}}}\n"
        )
    }
}

fn describe(module: &Module, holder: Holder) -> Unset {
    let (holder, name, token, ty) = match holder {
        Holder::Variable(id) => {
            let variable = &module.variables[id];
            let is_out = variable.storage == Storage::Parameter
                && variable.qualifiers.passing() == Access::WRITE;
            let holder = if is_out {
                origins::Holder::OutParameter
            } else {
                origins::Holder::Variable
            };
            (holder, &variable.name, variable.token, &variable.ty)
        }
        Holder::Result(id) => {
            let function = &module.functions[id];
            (
                origins::Holder::Result,
                &function.name,
                function.token,
                &function.result,
            )
        }
    };
    Unset {
        holder,
        name: name.to_string(),
        tokens: token..token + 1,
        ty: ty.clone(),
    }
}

fn fixed_variables(Shader { module, usage, .. }: Shader) -> HashSet<VarId> {
    let mut fixed = HashSet::new();
    for code in usage.code(module) {
        code.walk(&mut |statement| {
            let StmtKind::Declare(variables) = &statement.kind else {
                return;
            };
            for (id, value) in variables {
                // Only a zero, as any other value that overflows is likely a mistake.
                let start = value
                    .as_ref()
                    .and_then(|value| constant::evaluate(module, value));
                let is_zero = start.is_some_and(|all| all.iter().all(|one| one.real() == 0.0));
                if is_zero && is_private(module, *id) && !usage.access((*id, 0)).changes() {
                    fixed.insert(*id);
                }
            }
        });
    }
    fixed
}

fn holds_floats(ty: &Type) -> bool {
    let ty = ty.innermost();
    ty.scalar().is_some_and(|scalar| scalar.is_float())
        || ty.members().iter().any(|member| holds_floats(&member.ty))
}

fn report_gaps(doubts: &Doubts, probes: &mut Probes) {
    for &id in &doubts.untracked {
        let token = probes.shader.module.variables[id].token;
        let reason = format!("it has more than {} components", thousands(MOST_SCALARS));
        probes.cannot_check(Code::UninitValue, &(token..token + 1), &reason);
    }
    if doubts.gave_up {
        let reason = "the shader's loops and calls are too involved to follow";
        probes
            .program
            .not_checked
            .push(NotChecked::new(Code::UninitValue, reason));
    }
}
