//! The built-in functions whose results depend on their arguments alone (GLSL 4.60, chapter 8).
//!
//! Most are one kernel of the same name, applied to each component.

use super::lowerer::{Lowerer, Value};
use crate::device::reference::machine::registers::Register;
use crate::model::{Numeric, Scalar};

impl Lowerer<'_> {
    /// For a function that has no `out` parameter.
    pub fn function(&mut self, name: &str, arguments: &[Value], result: Numeric) -> Value {
        if let Some(value) = self.geometric(name, arguments, result) {
            return value;
        }
        let first = &arguments[0];
        match name {
            "any" => vec![self.fold("|", first)],
            "all" => vec![self.fold("&", first)],
            // Since GLSL 4.40 they are defined to give zero.
            _ if name.starts_with("noise") => self.zeros(&vec![result.scalar; result.rows]),
            _ if name.starts_with("pack") => vec![self.pack(name, first, result.scalar)],
            _ if name.starts_with("unpack") => self.unpack(name, first[0], result),
            _ if name.contains("BitsTo") => first
                .iter()
                .map(|bits| bits.read_as(result.scalar))
                .collect(),
            _ => self.componentwise(arguments, |lowerer, inputs| {
                lowerer.of_scalars(name, inputs)
            }),
        }
    }

    fn of_scalars(&mut self, name: &str, inputs: &[Register]) -> Register {
        match (name, inputs) {
            ("not", &[a]) => self.not(a),
            ("atan", [_, _]) => self.apply("atan2", inputs),
            ("matrixCompMult", _) => self.apply("*", inputs),
            ("equal", _) => self.apply("==", inputs),
            ("notEqual", _) => self.apply("!=", inputs),
            ("lessThan", _) => self.apply("<", inputs),
            ("lessThanEqual", _) => self.apply("<=", inputs),
            ("greaterThan", _) => self.apply(">", inputs),
            ("greaterThanEqual", _) => self.apply(">=", inputs),
            ("min3", _) => self.fold("min", inputs),
            ("max3", _) => self.fold("max", inputs),
            ("mid3", &[a, b, c]) => {
                let (least, greatest) = (self.apply("min", &[a, b]), self.apply("max", &[a, b]));
                self.clamp(c, least, greatest)
            }
            ("clamp", &[x, least, greatest]) => self.clamp(x, least, greatest),
            ("mod", &[x, y]) => {
                let ratio = self.apply("/", &[x, y]);
                let times = self.apply("floor", &[ratio]);
                let whole = self.apply("*", &[y, times]);
                self.apply("-", &[x, whole])
            }
            ("mix", &[x, y, second]) if second.scalar == Scalar::Bool => self.select(x, y, second),
            ("mix", &[x, y, weight]) => self.blend(x, y, weight),
            ("smoothstep", &[low, high, x]) => self.smoothstep(low, high, x),
            _ => self.apply(name, inputs),
        }
    }

    fn clamp(&mut self, x: Register, least: Register, greatest: Register) -> Register {
        let raised = self.apply("max", &[x, least]);
        self.apply("min", &[raised, greatest])
    }

    fn blend(&mut self, x: Register, y: Register, weight: Register) -> Register {
        let [zero, one] = [0.0, 1.0].map(|value| self.real(x.scalar, value));
        // Compilers drop what a constant weight leaves out, so it need not have been set.
        if weight == zero || weight == one {
            return if weight == zero { x } else { y };
        }
        let rest = self.apply("-", &[one, weight]);
        self.dot(&[x, y], &[rest, weight])
    }

    fn smoothstep(&mut self, low: Register, high: Register, x: Register) -> Register {
        let [zero, one, two, three] = [0.0, 1.0, 2.0, 3.0].map(|value| self.real(x.scalar, value));
        let (along, span) = (self.apply("-", &[x, low]), self.apply("-", &[high, low]));
        let ratio = self.apply("/", &[along, span]);
        let t = self.clamp(ratio, zero, one);
        let twice = self.apply("*", &[two, t]);
        let rest = self.apply("-", &[three, twice]);
        self.fold("*", &[t, t, rest])
    }

    /// For a function that has `out` parameters: its result, and then the value of each.
    pub fn function_with_outputs(&mut self, name: &str, arguments: &[Value]) -> Vec<Value> {
        let inputs: Vec<&[Register]> = arguments.iter().map(Vec::as_slice).collect();
        let as_uint = |flags: Value| {
            flags
                .iter()
                .map(|flag| flag.read_as(Scalar::Uint))
                .collect()
        };
        match name {
            "modf" => ["fraction", "trunc"]
                .map(|part| self.apply_each(part, &inputs))
                .into(),
            "frexp" => ["significand", "exponent"]
                .map(|part| self.apply_each(part, &inputs))
                .into(),
            "uaddCarry" => {
                let sum = self.apply_each("+", &inputs);
                let carries = self.apply_each("<", &[&sum, inputs[0]]);
                vec![sum, as_uint(carries)]
            }
            "usubBorrow" => vec![
                self.apply_each("-", &inputs),
                as_uint(self.apply_each("<", &inputs)),
            ],
            "umulExtended" | "imulExtended" => {
                let [high, low] = ["high product", "*"].map(|part| self.apply_each(part, &inputs));
                vec![Vec::new(), high, low]
            }
            _ => {
                self.refuse(format!("`{name}`"));
                vec![Vec::new()]
            }
        }
    }
}
