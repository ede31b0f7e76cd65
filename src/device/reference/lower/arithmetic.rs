//! Operators, conversions and constructors, on values that are already in registers.

use super::lowerer::{Lowerer, Value};
use crate::device::reference::machine::registers::Register;
use crate::device::reference::observers::events::component;
use crate::glsl::types::Type;
use crate::model::{Numeric, Scalar};

impl Lowerer<'_> {
    /// One of the shader's own operations on scalars, computed as the behaviour has it.
    pub fn apply(&mut self, name: &str, inputs: &[Register]) -> Register {
        let scalar = match name {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "isnan" | "isinf" => Scalar::Bool,
            "bitCount" | "findLSB" | "findMSB" | "exponent" => Scalar::Int,
            _ => inputs[0].scalar,
        };
        if self.request.behaviour.is_plain() {
            return self.compute(name, inputs, scalar);
        }
        let inputs: Value = inputs.iter().map(|input| self.as_held(*input)).collect();
        let fused = match (name, &inputs[..]) {
            ("+" | "-", &[a, b]) if scalar.is_float() => self.fused(name, [a, b]),
            _ => None,
        };
        let mut result = fused.unwrap_or_else(|| self.compute(name, &inputs, scalar));
        if scalar == Scalar::Float {
            result = self.with_error(name, &inputs, result);
        }
        result = self.as_held(result);
        if name == "*" && scalar.is_float() {
            self.note_product(result, &inputs);
        }
        result
    }

    /// Applies `each` to the components of the operands. A scalar stands for every component.
    pub fn componentwise(
        &mut self,
        operands: &[impl AsRef<[Register]>],
        mut each: impl FnMut(&mut Self, &[Register]) -> Register,
    ) -> Value {
        let len = operands
            .iter()
            .map(|operand| operand.as_ref().len())
            .max()
            .unwrap_or(0);
        let inputs =
            |index| Value::from_iter(operands.iter().map(|of| component(of.as_ref(), index)));
        (0..len).map(|index| each(self, &inputs(index))).collect()
    }

    pub fn apply_each(&mut self, name: &str, operands: &[&[Register]]) -> Value {
        self.componentwise(operands, |lowerer, inputs| lowerer.apply(name, inputs))
    }

    /// Combines scalars from the left.
    pub fn fold(&mut self, name: &str, scalars: &[Register]) -> Register {
        scalars[1..].iter().fold(scalars[0], |so_far, &next| {
            self.apply(name, &[so_far, next])
        })
    }

    pub fn not(&mut self, value: Register) -> Register {
        let one = self.uint(1);
        self.compute("^", &[value, one], Scalar::Bool)
    }

    pub fn select(
        &mut self,
        first: Register,
        second: Register,
        takes_second: Register,
    ) -> Register {
        self.compute("select", &[first, second, takes_second], first.scalar)
    }

    pub fn convert(&mut self, value: Register, to: Scalar) -> Register {
        let keeps_bits =
            !value.scalar.is_float() && to.is_integer() && value.scalar.bytes() == to.bytes();
        match value.scalar == to || keeps_bits {
            true => value.read_as(to),
            false => self.compute(&format!("to {to}"), &[value], to),
        }
    }

    pub fn convert_all(&mut self, value: &[Register], to: &[Scalar]) -> Value {
        value
            .iter()
            .zip(to)
            .map(|(&scalar, &to)| self.convert(scalar, to))
            .collect()
    }

    pub fn unary(&mut self, operator: &str, value: &[Register]) -> Value {
        match operator {
            "+" => value.to_vec(),
            "-" => self.apply_each("negate", &[value]),
            "!" => value.iter().map(|&scalar| self.not(scalar)).collect(),
            _ => self.apply_each(operator, &[value]),
        }
    }

    /// Any operator but `&&` and `||`.
    pub fn binary(
        &mut self,
        operator: &str,
        types: [&Type; 2],
        [left, right]: [&[Register]; 2],
    ) -> Value {
        match (operator, types.map(Type::numeric)) {
            ("==" | "!=", _) => {
                let each = self.apply_each(operator, &[left, right]);
                vec![self.fold(if operator == "==" { "&" } else { "|" }, &each)]
            }
            ("^^", _) => self.apply_each("^", &[left, right]),
            ("*", [Some(a), Some(b)])
                if (a.is_matrix() || b.is_matrix()) && a.rows > 1 && b.rows > 1 =>
            {
                self.product(a, left, right)
            }
            ("<<" | ">>", _) => {
                let amounts = self.convert_all(right, &[Scalar::Uint; 4]);
                self.apply_each(operator, &[left, &amounts])
            }
            // Masking with zero leaves nothing of the other side, set or not.
            ("&", _) => self.componentwise(&[left, right], |lowerer, sides| {
                let zero = sides
                    .iter()
                    .find(|side| lowerer.allocator.bits_of(**side) == Some(0));
                zero.copied().unwrap_or_else(|| lowerer.apply("&", sides))
            }),
            _ => self.apply_each(operator, &[left, right]),
        }
    }

    pub fn dot(&mut self, left: &[Register], right: &[Register]) -> Register {
        let products = self.apply_each("*", &[left, right]);
        self.fold("+", &products)
    }

    /// The product of linear algebra, column by column. A vector on the left is a row.
    fn product(&mut self, left_type: Numeric, left: &[Register], right: &[Register]) -> Value {
        let rows = if left_type.is_matrix() {
            left_type.rows
        } else {
            1
        };
        let mut result = Vec::new();
        for column in right.chunks(left.len() / rows) {
            for row in 0..rows {
                let row: Value = left[row..].iter().step_by(rows).copied().collect();
                result.push(self.dot(&row, column));
            }
        }
        result
    }

    /// A scalar, a vector or a matrix, by section 5.4.2 of GLSL 4.60. `first` is the type of the
    /// first argument, and `given` the scalars of all.
    pub fn construct(&mut self, ty: Numeric, first: Numeric, given: &[Register]) -> Value {
        let given = match (given, ty.is_matrix() && first.is_matrix()) {
            (_, true) => self.convert_all(given, &[ty.scalar; 16]),
            _ => self.convert_all(given, &vec![ty.scalar; ty.components()]),
        };
        let component = |index: usize| {
            let (column, row) = (index / ty.rows, index % ty.rows);
            let identity = self.real(ty.scalar, f64::from(column == row));
            match given[..] {
                [_] if ty.is_matrix() && column != row => identity,
                [only] => only,
                _ if !ty.is_matrix() || !first.is_matrix() => given[index.min(given.len() - 1)],
                _ if column >= first.columns || row >= first.rows => identity,
                _ => given[column * first.rows + row],
            }
        };
        (0..ty.components()).map(component).collect()
    }
}
