//! Votes, ballots, shuffles and arithmetic across a subgroup (`GL_KHR_shader_subgroup`).
//!
//! The machine can only combine a value across the active lanes, and read another lane's. All else
//! is built from those two.

use super::lowerer::{Lowerer, Value};
use crate::device::reference::machine::code::{Instruction, Reduction, Scope};
use crate::device::reference::machine::registers::Register;
use crate::glsl::ast::Expr;
use crate::glsl::number::Number;
use crate::glsl::types::Type;
use crate::model::{Numeric, Scalar};

const WHOLE: Scope = Scope::Cluster(usize::MAX);

impl Lowerer<'_> {
    pub fn subgroup_function(&mut self, name: &str, call: &Expr, arguments: &[Value]) -> Value {
        self.note_subgroup_use(name);
        let verb = match name.trim_end_matches("ARB").trim_end_matches("EXT") {
            "anyInvocation" => "Any",
            "allInvocations" => "All",
            "allInvocationsEqual" => "AllEqual",
            "readInvocation" => "Broadcast",
            "readFirstInvocation" => "BroadcastFirst",
            "ballot" => "Ballot",
            other => other.strip_prefix("subgroup").unwrap_or_default(),
        };
        let value = (self.vote(verb, arguments))
            .or_else(|| self.ballot(verb, arguments))
            .or_else(|| self.exchange(verb, arguments))
            .or_else(|| self.arithmetic(verb, arguments));
        match value {
            Some(words) if call.ty.scalar() == Some(Scalar::Uint64) => {
                vec![self.pack("packUint2x32", &words, Scalar::Uint64)]
            }
            Some(value) => value,
            None => {
                self.refuse(format!("`{name}`"));
                Vec::new()
            }
        }
    }

    /// A built-in variable, whether or not the shader may name it.
    fn lane_variable(&mut self, name: &'static str, rows: usize) -> Value {
        if !self.known.lane_variables.contains_key(name) {
            let ty = Type::Numeric(Numeric::vector(Scalar::Uint, rows));
            let registers = self.built_in_variable(name, &ty);
            self.known.lane_variables.insert(name, registers);
        }
        self.known.lane_variables[name].clone()
    }

    fn own_id(&mut self) -> Register {
        self.lane_variable("gl_SubgroupInvocationID", 1)[0]
    }

    fn reduce(&mut self, operator: &str, value: Register, scope: Scope) -> Register {
        let (kernel, output) = (
            self.kernel(operator, value.scalar),
            self.allocator.fresh(value.scalar),
        );
        self.emit(Instruction::Reduce(Reduction {
            kernel,
            output,
            value,
            scope,
        }));
        output
    }

    fn read_lane(&mut self, value: &[Register], source: Register) -> Value {
        let read = |&value: &Register| {
            let output = self.allocator.fresh(value.scalar);
            self.emit(Instruction::Shuffle {
                output,
                value,
                source,
            });
            output
        };
        value.iter().map(read).collect()
    }

    fn first_active(&mut self) -> Register {
        let own = self.own_id();
        self.reduce("min", own, WHOLE)
    }

    fn vote(&mut self, verb: &str, arguments: &[Value]) -> Option<Value> {
        Some(vec![match (verb, arguments) {
            ("Elect", []) => {
                let ids = [self.own_id(), self.first_active()];
                self.apply("==", &ids)
            }
            ("Any", [vote]) => self.reduce("|", vote[0], WHOLE),
            ("All", [vote]) => self.reduce("&", vote[0], WHOLE),
            ("AllEqual", [value]) => {
                let first = self.first_active();
                let of_first = self.read_lane(value, first);
                let each = self.apply_each("==", &[value, &of_first]);
                let is_equal = self.fold("&", &each);
                self.reduce("&", is_equal, WHOLE)
            }
            _ => return None,
        }])
    }

    fn ballot(&mut self, verb: &str, arguments: &[Value]) -> Option<Value> {
        let zero = self.uint(0);
        let lanes = match verb {
            "Ballot" | "InverseBallot" => self.lane_variable("gl_SubgroupEqMask", 4),
            "BallotInclusiveBitCount" => self.lane_variable("gl_SubgroupLeMask", 4),
            "BallotExclusiveBitCount" => self.lane_variable("gl_SubgroupLtMask", 4),
            // Only the bits of lanes that a subgroup can have count.
            _ if verb.starts_with("Ballot") => {
                let all = u128::MAX >> (128 - self.request.conditions.subgroup_size);
                (0..4)
                    .map(|word| self.uint((all >> (32 * word)) as u32 as usize))
                    .collect()
            }
            _ => return None,
        };
        if verb == "Ballot" {
            let votes = self.apply_each("select", &[&[zero], &lanes, &arguments[0]]);
            return Some(
                votes
                    .into_iter()
                    .map(|word| self.reduce("|", word, WHOLE))
                    .collect(),
            );
        }
        let words = self.apply_each("&", &[&arguments[0], &lanes]);
        Some(vec![match verb {
            "InverseBallot" => {
                let own = self.fold("|", &words);
                self.apply("!=", &[own, zero])
            }
            "BallotBitExtract" => {
                let (index, [five, one]) = (arguments[1][0], [5, 1].map(|value| self.uint(value)));
                let position = self.apply(">>", &[index, five]);
                let word = self.gather(&words, position);
                // A shift uses only the lowest five bits of its amount.
                let shifted = self.apply(">>", &[word, index]);
                self.apply("&", &[shifted, one]).read_as(Scalar::Bool)
            }
            "BallotFindLSB" => self.find_bit("findLSB", &words, [3, 2, 1, 0]),
            "BallotFindMSB" => self.find_bit("findMSB", &words, [0, 1, 2, 3]),
            _ => {
                let counts = self.apply_each("bitCount", &[&words]);
                self.fold("+", &counts).read_as(Scalar::Uint)
            }
        }])
    }

    /// The bit that `find` finds in the last of the words, in this order, that has any.
    fn find_bit(&mut self, find: &str, words: &[Register], order: [usize; 4]) -> Register {
        let (mut found, zero) = (self.uint(u32::MAX as usize), self.uint(0));
        for index in order {
            let (within, first) = (self.apply(find, &[words[index]]), self.uint(32 * index));
            let (bit, has_any) = (
                self.apply("+", &[first, within]),
                self.apply("!=", &[words[index], zero]),
            );
            found = self.select(found, bit, has_any);
        }
        found
    }

    fn exchange(&mut self, verb: &str, arguments: &[Value]) -> Option<Value> {
        let given = arguments.get(1).map(|argument| argument[0]);
        let relative = |lowerer: &mut Self, operator: &str, operand: Register| {
            let own = lowerer.own_id();
            lowerer.apply(operator, &[own, operand])
        };
        let swap = ["QuadSwapHorizontal", "QuadSwapVertical", "QuadSwapDiagonal"];
        let source = match verb {
            "Broadcast" | "Shuffle" => given?,
            "BroadcastFirst" => self.first_active(),
            "ShuffleXor" => relative(self, "^", given?),
            "ShuffleUp" => relative(self, "-", given?),
            "ShuffleDown" => relative(self, "+", given?),
            "QuadBroadcast" => {
                let mask = self.uint(!3u32 as usize);
                let first = relative(self, "&", mask);
                self.apply("+", &[first, given?])
            }
            _ => {
                let bits = self.uint(1 + swap.iter().position(|name| *name == verb)?);
                relative(self, "^", bits)
            }
        };
        Some(self.read_lane(&arguments[0], source))
    }

    fn arithmetic(&mut self, verb: &str, arguments: &[Value]) -> Option<Value> {
        let scalar = arguments.first()?[0].scalar;
        let bits = 8 * scalar.bytes() as u32 - u32::from(!scalar.is_unsigned());
        let [least, greatest] = match scalar {
            Scalar::Float | Scalar::Double => {
                [f64::NEG_INFINITY, f64::INFINITY].map(|bound| Number::from_real(scalar, bound))
            }
            _ => [1 << bits, (1 << bits) - 1].map(|bound| Number::from_whole(scalar, bound)),
        };
        let whole = |value| Number::from_whole(scalar, value);
        let operations = [
            ("Add", "+", whole(0)),
            ("Mul", "*", whole(1)),
            ("Min", "min", greatest),
            ("Max", "max", least),
            ("And", "&", whole(-1)),
            ("Or", "|", whole(0)),
            ("Xor", "^", whole(0)),
        ];
        let mut operations = operations.into_iter();
        let (kind, operator, identity) = operations.find_map(|(word, operator, identity)| {
            Some((verb.strip_suffix(word)?, operator, identity))
        })?;
        let scope = match kind {
            "" => WHOLE,
            "Inclusive" => Scope::Inclusive,
            "Exclusive" => Scope::Exclusive(identity.bits()),
            "Clustered" => Scope::Cluster(self.allocator.bits_of(arguments[1][0])? as usize),
            _ => return None,
        };
        Some(
            arguments[0]
                .iter()
                .map(|&value| self.reduce(operator, value, scope))
                .collect(),
        )
    }
}
