//! Makes an operation give another result that the specification allows, where one is asked for.

use super::lowerer::{Lowerer, Value};
use crate::device::reference::behaviour::Freedom;
use crate::device::reference::machine::lanes::Order;
use crate::device::reference::machine::registers::Register;
use crate::glsl::ast::VarId;
use crate::model::Scalar;

/// The absolute error of `sin` and `cos`, and of a logarithm near 1, less a little for rounding.
const SINE_ERROR: f64 = 0.999 / (1 << 11) as f64;
const LOGARITHM_ERROR: f64 = 0.9 / (1 << 21) as f64;

fn order_of(way: u32) -> Order {
    if way == 0 {
        Order::Backward
    } else {
        Order::Scattered
    }
}

impl Lowerer<'_> {
    /// The way in which the current operation uses a freedom, if not in the default one.
    pub fn varies(&self, freedom: Freedom) -> Option<u32> {
        let behaviour = self.request.behaviour;
        let matters = behaviour.survey.is_some() || behaviour.way_of(freedom).is_some();
        matters.then(|| behaviour.at(freedom, self.shader.unit.place(&self.context.tokens)))?
    }

    /// The order in which lanes make an atomic whose order can show. If it is on a resource, that
    /// of the groups can show too. Plain accesses whose order shows are races, and found as such.
    pub fn order_of_atomic(&mut self, is_on_resource: bool) -> Order {
        if is_on_resource && let Some(way) = self.varies(Freedom::GroupOrder) {
            self.code.group_order = order_of(way);
        }
        self.varies(Freedom::InvocationOrder)
            .map_or(Order::Forward, order_of)
    }

    pub fn is_precise(&self, variable: VarId) -> bool {
        self.precisions
            .as_ref()
            .is_some_and(|all| all.is_precise(variable))
    }

    /// A value as a variable holds it.
    pub fn held_by(&mut self, variable: Option<VarId>, value: Value) -> Value {
        let is_narrow = |id: VarId| {
            let is_whole = self.module.variables[id]
                .ty
                .innermost()
                .members()
                .is_empty();
            is_whole
                && self
                    .precisions
                    .as_ref()
                    .is_some_and(|all| all.is_narrow_variable(self.shader, id))
        };
        if !variable.is_some_and(is_narrow) {
            return value;
        }
        let outer = std::mem::replace(&mut self.context.is_narrow, true);
        let held = value
            .into_iter()
            .map(|scalar| self.as_held(scalar))
            .collect();
        self.context.is_narrow = outer;
        held
    }

    /// Gives a variable its first value. One that keeps a product can still be fused with a sum.
    pub fn initialise(&mut self, variable: VarId, registers: &[Register], value: Value) {
        let value = self.held_by(Some(variable), value);
        self.copy(registers, &value);
        let is_kept = self
            .precisions
            .as_ref()
            .is_some_and(|all| !all.is_reassigned(variable));
        for (register, scalar) in registers.iter().zip(value).filter(|_| is_kept) {
            if let Some(&factors) = self.known.products.get(&scalar.index) {
                self.known.products.insert(register.index, factors);
            }
        }
    }

    /// An operand or a result as the hardware may hold it.
    pub fn as_held(&mut self, value: Register) -> Register {
        let scalar = value.scalar;
        let can_be_narrow = matches!(scalar, Scalar::Float | Scalar::Int | Scalar::Uint);
        if self.context.is_narrow && can_be_narrow && self.varies(Freedom::Mediump).is_some() {
            return self.compute("as half", &[value], scalar);
        }
        if scalar == Scalar::Float && self.varies(Freedom::Denormals).is_some() {
            return self.compute("flush", &[value], scalar);
        }
        value
    }

    /// Remembers the factors of a product, so that a later sum can be fused with it.
    pub fn note_product(&mut self, product: Register, factors: &[Register]) {
        if self.keeps_products() && !self.context.is_precise {
            let factors = self.copied(factors);
            self.known
                .products
                .insert(product.index, [factors[0], factors[1]]);
        }
    }

    /// A sum or a difference in which a product is not rounded first. Of two products, the way
    /// says which.
    pub fn fused(&mut self, operator: &str, terms: [Register; 2]) -> Option<Register> {
        let factors = terms.map(|term| self.known.products.get(&term.index).copied());
        if self.context.is_precise || factors == [None, None] {
            return None;
        }
        let preferred = self.varies(Freedom::Fusion)? as usize;
        let side = if factors[preferred].is_some() {
            preferred
        } else {
            1 - preferred
        };
        let ([mut a, b], mut other) = (factors[side]?, terms[1 - side]);
        if operator == "-" {
            let subtracted = if side == 0 { &mut other } else { &mut a };
            *subtracted = self.compute("negate", &[*subtracted], subtracted.scalar);
        }
        Some(self.compute("fma", &[a, b, other], other.scalar))
    }

    /// Moves a float's exact result to an edge of the error that it is allowed, by section 4.7.1 of
    /// GLSL 4.60 and of GLSL ES 3.20. What all hardware gets exactly, such as a division by a
    /// power of two, is left alone.
    pub fn with_error(&mut self, name: &str, inputs: &[Register], exact: Register) -> Register {
        // Half a unit of each bound has gone into rounding the exact result.
        let units = match name {
            "sin" | "cos" => 0.0,
            "inversesqrt" => 1.0,
            "/" | "sqrt" | "exp" | "exp2" | "pow" | "log" | "log2" | "sinh" | "cosh" | "tanh" => {
                2.0
            }
            "tan" | "asin" | "acos" | "atan" | "atan2" => 4095.0,
            _ => return exact,
        };
        let Some(way) = self.varies(Freedom::Error) else {
            return exact;
        };
        // Errors that all go one way can cancel, so the last way mixes them.
        let is_upward = way == 0 || (way == 2 && self.context.tokens.start % 4 < 2);
        let [units, distance] = self.allowed_error(name, units, inputs[0], exact);
        let sign = self.real(Scalar::Float, if is_upward { 1.0 } else { -1.0 });
        let [units, distance] = [units, distance].map(|error| self.float("*", &[error, sign]));
        let mut moved = self.float("err", &[exact, units, distance]);
        if matches!(name, "sin" | "cos" | "tanh") {
            let [least, greatest] = [-1.0, 1.0].map(|bound| self.real(Scalar::Float, bound));
            let raised = self.float("max", &[moved, least]);
            moved = self.float("min", &[raised, greatest]);
        }
        let judged = match name {
            "/" => inputs[1],
            "log2" => inputs[0],
            _ => exact,
        };
        let (mantissa, zero) = (self.uint(0x007F_FFFF), self.uint(0));
        let mantissa = self.compute("&", &[judged.read_as(Scalar::Uint), mantissa], Scalar::Uint);
        let is_power_of_two = self.compute("==", &[mantissa, zero], Scalar::Bool);
        self.float("select", &[moved, exact, is_power_of_two])
    }

    /// In units in the last place, and as a distance.
    fn allowed_error(
        &mut self,
        name: &str,
        units: f64,
        x: Register,
        exact: Register,
    ) -> [Register; 2] {
        let [units, zero] = [units, 0.0].map(|value| self.real(Scalar::Float, value));
        match name {
            "sin" | "cos" => [zero, self.real(Scalar::Float, SINE_ERROR)],
            // It grows by two units for each one of the exponent.
            "exp" | "exp2" | "pow" => {
                let exponent = if name == "pow" {
                    self.float("log2", &[exact])
                } else {
                    x
                };
                let size = self.float("abs", &[exponent]);
                [self.float("fma", &[size, units, units]), zero]
            }
            "log" | "log2" => {
                let [low, high, near] =
                    [0.5, 2.0, LOGARITHM_ERROR].map(|value| self.real(Scalar::Float, value));
                let above = self.compute(">=", &[x, low], Scalar::Bool);
                let below = self.compute("<=", &[x, high], Scalar::Bool);
                let is_near = self.compute("&", &[above, below], Scalar::Bool);
                [[units, zero, is_near], [zero, near, is_near]].map(|of| self.float("select", &of))
            }
            _ => [units, zero],
        }
    }

    fn float(&mut self, name: &str, inputs: &[Register]) -> Register {
        self.compute(name, inputs, Scalar::Float)
    }
}
