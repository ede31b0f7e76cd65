//! The state of the walk over the tree, and the few ways in which it adds to the code.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::allocator::Allocator;
use super::precision::Precisions;
use crate::device::reference::behaviour::{Behaviour, Freedom};
use crate::device::reference::machine::code::{Code, Computation, Instruction};
use crate::device::reference::machine::kernels::{self, Kernel};
use crate::device::reference::machine::labels::Flow;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::marks::{Lifetime, Mark};
use crate::device::reference::observers;
use crate::device::reference::observers::events::{Observer, Used};
use crate::device::reference::observers::watches::Watches;
use crate::device::reference::uniforms::Uniforms;
use crate::glsl::addressing::Addresses;
use crate::glsl::ast::{Module, Tokens, VarId};
use crate::glsl::declared::tight;
use crate::glsl::number::Number;
use crate::glsl::stores::CoverageKey;
use crate::glsl::types::Type;
use crate::glsl::usage::Handle;
use crate::model::words::thousands;
use crate::model::{Error, Interface, Layout, Result, Scalar, unsupported};
use crate::plan::groups::volume;
use crate::plan::views::View;
use crate::sanitize::events::Use;
use crate::sanitize::instrumented::Tables;
use crate::sanitize::setup::Setup;
use crate::sanitize::{self, Shader};

/// Inlining can make a short shader very long.
const MOST_INSTRUCTIONS: usize = 4_000_000;

/// The bytes that the registers of one group may take.
const MOST_REGISTER_BYTES: u64 = 1 << 30;

/// The registers of a value's scalars.
pub type Value = Vec<Register>;

pub struct Request<'a> {
    pub shader: Shader<'a>,
    pub interface: &'a Interface,
    pub uniforms: &'a Uniforms,
    pub conditions: &'a Conditions,
    pub behaviour: &'a Behaviour,
}

/// All about a dispatch that its code depends on.
#[derive(Clone, PartialEq)]
pub struct Conditions {
    pub setup: Setup,
    /// By slot. A texture that is incomplete counts as not bound.
    pub bindings: Vec<Option<Binding>>,
    pub subgroup_size: usize,
    pub is_checked: bool,
    /// Whether loops count their iterations against the budget.
    pub guards_loops: bool,
    /// Whether to note which group last changed each location.
    pub keeps_writers: bool,
    /// Whether values are marked for `why`. Such code has no observers.
    pub is_marked: bool,
}

#[derive(Clone, PartialEq)]
pub struct Binding {
    pub view: View,
    /// For a sampler, a bit for each level of which nothing is written.
    pub blank_levels: u32,
}

/// What becomes of a value that is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Compute,
    /// It is only passed on, so part of it may be unwritten.
    Copy,
    Discard,
}

/// A variable, or the part of one that a chain of selections has picked so far.
#[derive(Clone)]
pub struct Place {
    pub home: Home,
    /// `None` for an image or a sampler. For an array of blocks, that of one block.
    pub layout: Option<Layout>,
    /// In bytes from the start of its home, not counting `shift`.
    pub offset: usize,
    /// After a swizzle, the offset of each component from `offset`.
    pub picks: Option<Vec<usize>>,
    /// The words that indices add at run time, or `NOWHERE` if one is out of range.
    pub shift: Register,
    /// For what is or holds a block, an image or a sampler: its variable, and which of that
    /// variable's handles comes first in it.
    pub handle: Option<(VarId, Register)>,
    pub coherent: bool,
}

impl Place {
    /// The registers that decide where it is.
    pub fn address(&self) -> Vec<Register> {
        let handle = self.handle.map(|(_, handle)| handle);
        handle.into_iter().chain([self.shift]).collect()
    }
}

#[derive(Clone)]
pub enum Home {
    /// By word, so a wide register is there twice.
    Registers(Arc<[Register]>),
    Uniforms,
    /// With its memory.
    Shared(usize),
    /// A block or an array of them. It `is_entered` once a member has been chosen.
    Block {
        is_storage: bool,
        is_entered: bool,
    },
    /// The atomic counters of a slot.
    Counters(Option<usize>),
}

/// A loop or a switch that is being lowered.
#[derive(Default)]
pub struct Breakable {
    pub is_loop: bool,
    /// The jumps that still need their targets.
    pub breaks: Vec<usize>,
    pub continues: Vec<usize>,
    /// Its number, if its iterations are counted.
    pub counted: Option<usize>,
    /// Whether it may be waiting for another invocation.
    pub waits: bool,
}

/// The call that is being inlined.
#[derive(Default)]
pub struct Call {
    pub result: Value,
    pub returns: Vec<usize>,
    /// How many calls it is within, counting itself. `main` is within none.
    pub depth: u32,
    /// False while the globals get their values.
    pub has_begun: bool,
}

/// How the operation that is being lowered may be computed.
#[derive(Clone, Default)]
pub struct Context {
    pub tokens: Tokens,
    /// Whether it goes into a `precise` variable.
    pub is_precise: bool,
    /// Whether it is `mediump` or `lowp`, in ES.
    pub is_narrow: bool,
}

/// What is worked out once for a place in the source, however often that is inlined.
#[derive(Default)]
pub struct Known {
    pub unset_labels: HashMap<Tokens, u32>,
    pub origins: HashMap<Tokens, u32>,
    pub decides_a_branch: HashMap<Tokens, bool>,
    /// The coverage bit of each file and line.
    pub lines: HashMap<CoverageKey, usize>,
    /// For each memory, the one operator that its atomics have used.
    pub atomic_operators: HashMap<usize, (&'static str, Scalar)>,
    /// For a register that holds a product, its factors. It is kept only when products are fused.
    pub products: HashMap<u32, [Register; 2]>,
    pub addresses: Option<Addresses>,
    /// The built-in variables that subgroup functions are made of.
    pub lane_variables: HashMap<&'static str, Value>,
    /// The `const` variables that have been met, and are in no mark yet.
    pub named_constants: Vec<(Tokens, VarId)>,
}

pub struct Lowerer<'a> {
    pub shader: Shader<'a>,
    pub module: &'a Module,
    pub request: Request<'a>,
    pub code: Code,
    pub allocator: Allocator,
    pub watches: Watches<'a>,
    observers: Rc<[Box<dyn Observer>]>,
    pub slots: HashMap<Handle, usize>,
    /// The place of each variable that has been met. A local has that of the latest call.
    pub variables: HashMap<VarId, Place>,
    /// Those that a `switch` has declared ahead, as a label may lead past their declarations.
    pub declared_ahead: Vec<VarId>,
    pub breakables: Vec<Breakable>,
    pub call: Call,
    pub context: Context,
    pub known: Known,
    pub marks: Vec<Mark>,
    pub lifetimes: Vec<Lifetime>,
    /// `None` unless origins are followed, or a variation needs them.
    pub precisions: Option<Rc<Precisions>>,
    /// The first reason that the shader cannot run. Lowering goes on with zeros.
    error: Option<Error>,
}

impl<'a> Lowerer<'a> {
    pub fn new(request: Request<'a>) -> Self {
        let (shader, conditions) = (request.shader, request.conditions);
        let mut watches = Watches::new(shader, Tables::new(shader, &conditions.setup));
        let follows_origins = conditions.setup.follows_infinities;
        let observers = match conditions.is_marked {
            true => Vec::new(),
            false => observers::all(
                &mut watches,
                conditions.is_checked,
                conditions.keeps_writers,
            ),
        };
        Self {
            shader,
            module: shader.module,
            code: Code {
                follows_origins,
                ..Code::default()
            },
            allocator: Allocator::default(),
            observers: observers.into(),
            watches,
            slots: sanitize::slots(shader, &conditions.setup),
            variables: HashMap::new(),
            declared_ahead: Vec::new(),
            breakables: Vec::new(),
            call: Call::default(),
            context: Context::default(),
            known: Known::default(),
            marks: Vec::new(),
            lifetimes: Vec::new(),
            precisions: (follows_origins || !request.behaviour.is_plain())
                .then(|| Precisions::of(shader).into()),
            error: None,
            request,
        }
    }

    pub fn finish(mut self) -> Result<(Code, Tables)> {
        let lanes = volume(self.request.conditions.setup.local_size);
        if 8 * lanes * u64::from(self.allocator.count) > MOST_REGISTER_BYTES {
            self.refuse("private variables of more than 1 GiB for one work group");
        }
        self.code.registers = self.allocator.count as usize;
        self.code.constants = self.allocator.constants();
        self.error.map_or(Ok((self.code, self.watches.tables)), Err)
    }

    pub fn fail(&mut self, error: Error) {
        let place = self.shader.unit.place(&self.context.tokens);
        self.error.get_or_insert(error.at(&place));
    }

    /// Makes the case a skip that names a feature.
    pub fn refuse(&mut self, feature: impl std::fmt::Display) {
        self.fail(unsupported!(
            "the reference executor does not support {feature}"
        ));
    }

    /// Whether there is no point in going on.
    pub fn has_failed(&mut self) -> bool {
        if self.code.instructions.len() > MOST_INSTRUCTIONS {
            let most = thousands(MOST_INSTRUCTIONS);
            self.refuse(format!(
                "more than {most} instructions, with every call inlined"
            ));
        }
        self.error.is_some()
    }

    /// Gives its position.
    pub fn emit(&mut self, instruction: Instruction) -> usize {
        self.code.instructions.push(instruction);
        self.code.instructions.len() - 1
    }

    /// A jump forward, whose target [`Self::land`] gives later.
    pub fn jump(&mut self) -> usize {
        self.emit(Instruction::Jump(usize::MAX))
    }

    pub fn branch(&mut self, condition: Register, when: bool) -> usize {
        self.emit(Instruction::Branch {
            condition,
            when,
            to: usize::MAX,
        })
    }

    /// Makes these jumps lead to the next instruction.
    pub fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.code.instructions.len();
        for jump in jumps {
            if let Instruction::Jump(to) | Instruction::Branch { to, .. } =
                &mut self.code.instructions[jump]
            {
                *to = here;
            }
        }
    }

    /// Raises an event, and puts the watches that answer it into the code.
    pub fn notify(&mut self, raise: impl Fn(&dyn Observer, &mut Watches)) {
        for observer in self.observers.iter() {
            raise(&**observer, &mut self.watches);
        }
        self.emit_watches();
    }

    pub fn emit_watches(&mut self) {
        for watch in std::mem::take(&mut self.watches.pending) {
            self.emit(Instruction::Watch(watch));
        }
    }

    pub fn note_use(&mut self, tokens: &Tokens, value: &[Register], purpose: Use) {
        if !value
            .iter()
            .all(|scalar| self.allocator.bits_of(*scalar).is_some())
        {
            let used = Used {
                tokens,
                value,
                purpose,
                location: None,
            };
            self.notify(|observer, watches| observer.used(&used, watches));
        }
    }

    pub fn keeps_products(&self) -> bool {
        let behaviour = self.request.behaviour;
        behaviour.survey.is_some() || behaviour.way_of(Freedom::Fusion).is_some()
    }

    /// Frees the registers that `work` takes.
    pub fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let (scope, lifetimes) = (self.allocator.begin_scope(), self.lifetimes.len());
        work(self);
        self.end_lifetimes(lifetimes);
        // The factors of a product must outlive its statement, and a trace goes by register.
        if !self.keeps_products() && !self.request.conditions.is_marked {
            self.allocator.end_scope(scope);
        }
    }

    /// Does `work` as part of the operation with these tokens.
    pub fn at<T>(&mut self, tokens: &Tokens, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        self.context.tokens = tokens.clone();
        let result = work(self);
        self.context = outer;
        result
    }

    pub fn number(&mut self, number: Number) -> Register {
        self.allocator.constant(number.scalar(), number.bits())
    }

    pub fn real(&mut self, scalar: Scalar, value: f64) -> Register {
        self.number(Number::from_real(scalar, value))
    }

    pub fn uint(&mut self, value: usize) -> Register {
        self.number(Number::Uint(value as u32))
    }

    pub fn zeros(&mut self, scalars: &[Scalar]) -> Value {
        scalars
            .iter()
            .map(|&scalar| self.allocator.constant(scalar, 0))
            .collect()
    }

    pub fn fresh(&mut self, scalars: &[Scalar]) -> Value {
        scalars
            .iter()
            .map(|&scalar| self.allocator.fresh(scalar))
            .collect()
    }

    pub fn copy(&mut self, to: &[Register], from: &[Register]) {
        for (&to, &from) in to.iter().zip(from) {
            self.emit(Instruction::Copy { to, from });
        }
    }

    /// The value in registers of its own, which no later assignment changes.
    pub fn copied(&mut self, value: &[Register]) -> Value {
        let copy = |&from: &Register| {
            if self.allocator.bits_of(from).is_some() {
                return from;
            }
            let to = self.allocator.fresh(from.scalar);
            self.copy(&[to], &[from]);
            to
        };
        value.iter().map(copy).collect()
    }

    pub fn kernel(&mut self, name: &str, scalar: Scalar) -> Kernel {
        kernels::find(name, scalar).unwrap_or_else(|| {
            self.refuse(format!("`{name}` of a {scalar}"));
            |_, _, _| {}
        })
    }

    /// One kernel, exactly as it is. `arithmetic` has the operations that may vary.
    pub fn compute(&mut self, name: &str, inputs: &[Register], scalar: Scalar) -> Register {
        let kernel = self.kernel(name, inputs[0].scalar);
        let constant = |input: &Register| Some((input.scalar, self.allocator.bits_of(*input)?));
        if let Some(constants) = inputs.iter().map(constant).collect::<Option<Vec<_>>>() {
            // An infinity made of constants is meant. A NaN is left to run time, to get its label.
            let result = Number::from_bits(scalar, kernels::once(kernel, &constants, scalar));
            if !result.real().is_nan() {
                return self.number(result);
            }
        }
        let flow = match name {
            "select" => Flow::Selected,
            "min" | "max" => Flow::Extreme,
            "bitfieldInsert" => Flow::AllButFirst,
            _ => Flow::All,
        };
        let (output, origin) = (self.allocator.fresh(scalar), self.origin(scalar));
        let count = inputs.len();
        let inputs = std::array::from_fn(|index| inputs[index.min(count - 1)]);
        self.emit(Instruction::Compute(Computation {
            kernel,
            output,
            inputs,
            count,
            flow,
            origin,
        }));
        output
    }

    /// The label of an infinity or a NaN that arises here, or zero if they are not followed.
    pub fn origin(&mut self, scalar: Scalar) -> u32 {
        if !self.code.follows_origins || !scalar.is_float() {
            return 0;
        }
        let (tokens, origins) = (&self.context.tokens, &mut self.watches.tables.origins);
        *self
            .known
            .origins
            .entry(tokens.clone())
            .or_insert_with(|| origins.add_operation(tokens))
    }

    pub fn binding(&self, slot: usize) -> Option<&'a Binding> {
        self.request.conditions.bindings[slot].as_ref()
    }

    /// The place of a value that is in registers.
    pub fn place_of_value(&mut self, value: &[Register], ty: &Type) -> Place {
        let words = |&scalar: &Register| std::iter::repeat_n(scalar, scalar.scalar.bytes() / 4);
        let home = Home::Registers(value.iter().flat_map(words).collect());
        self.whole_place(home, tight(ty))
    }

    pub fn whole_place(&mut self, home: Home, layout: Option<Layout>) -> Place {
        let shift = self.uint(0);
        Place {
            home,
            layout,
            offset: 0,
            picks: None,
            shift,
            handle: None,
            coherent: false,
        }
    }
}

/// The type of each scalar of a value.
pub fn scalars_of(ty: &Type) -> Vec<Scalar> {
    match ty.innermost() {
        Type::Numeric(of) => vec![of.scalar; of.components() * ty.elements().unwrap_or(0)],
        Type::Struct(body) => {
            let one = body
                .members
                .iter()
                .flat_map(|member| scalars_of(&member.ty));
            one.collect::<Vec<_>>().repeat(ty.elements().unwrap_or(0))
        }
        _ => Vec::new(),
    }
}
