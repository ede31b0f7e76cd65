//! The built-in functions whose components depend on each other (GLSL 4.60, sections 8.5 and 8.6).
//!
//! Each is built from the operations by which the specification defines it, and so has their error.

use super::lowerer::{Lowerer, Value};
use crate::device::reference::machine::registers::Register;
use crate::model::Numeric;

impl Lowerer<'_> {
    /// `None` for any other function.
    pub fn geometric(&mut self, name: &str, arguments: &[Value], result: Numeric) -> Option<Value> {
        let Numeric {
            rows,
            columns,
            scalar,
        } = result;
        let cells = (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row)));
        Some(match (name, arguments) {
            ("dot", [a, b]) => vec![self.dot(a, b)],
            ("length", [a]) => vec![self.length(a)],
            ("distance", [a, b]) => {
                let between = self.apply_each("-", &[a, b]);
                vec![self.length(&between)]
            }
            ("normalize", [a]) => {
                let length = self.length(a);
                self.apply_each("/", &[a, &[length]])
            }
            ("cross", [a, b]) => [(1, 2), (2, 0), (0, 1)]
                .map(|(i, j)| self.determinant(&[a[i], a[j], b[i], b[j]]))
                .into(),
            ("faceforward", [normal, incident, reference]) => {
                let (cosine, zero) = (self.dot(reference, incident), self.real(scalar, 0.0));
                let faces = self.apply("<", &[cosine, zero]);
                let flipped = self.unary("-", normal);
                self.apply_each("select", &[&flipped, normal, &[faces]])
            }
            ("reflect", [incident, normal]) => {
                let (cosine, two) = (self.dot(normal, incident), self.real(scalar, 2.0));
                let twice = self.apply("*", &[two, cosine]);
                let along = self.apply_each("*", &[&[twice], normal]);
                self.apply_each("-", &[incident, &along])
            }
            ("refract", [incident, normal, eta]) => self.refract(incident, normal, eta[0]),
            ("outerProduct", [a, b]) => cells
                .map(|(column, row)| self.apply("*", &[a[row], b[column]]))
                .collect(),
            ("transpose", [m]) => cells
                .map(|(column, row)| m[row * columns + column])
                .collect(),
            ("determinant", [m]) => vec![self.determinant(m)],
            ("inverse", [m]) => {
                let adjugate: Value = cells
                    .map(|(column, row)| self.cofactor(m, row, column))
                    .collect();
                let first_row: Value = m.iter().step_by(rows).copied().collect();
                let determinant = self.dot(&first_row, &adjugate[..rows]);
                self.apply_each("/", &[&adjugate, &[determinant]])
            }
            _ => return None,
        })
    }

    fn length(&mut self, vector: &[Register]) -> Register {
        if let [only] = vector {
            return self.apply("abs", &[*only]);
        }
        let squared = self.dot(vector, vector);
        self.apply("sqrt", &[squared])
    }

    fn refract(&mut self, incident: &[Register], normal: &[Register], eta: Register) -> Value {
        let [zero, one] = [0.0, 1.0].map(|value| self.real(eta.scalar, value));
        let cosine = self.dot(normal, incident);
        let cosine_squared = self.apply("*", &[cosine, cosine]);
        let sine_squared = self.apply("-", &[one, cosine_squared]);
        let bent_squared = self.fold("*", &[eta, eta, sine_squared]);
        let k = self.apply("-", &[one, bent_squared]);
        let is_reflected = self.apply("<", &[k, zero]);

        let (scaled_cosine, root) = (self.apply("*", &[eta, cosine]), self.apply("sqrt", &[k]));
        let factor = self.apply("+", &[scaled_cosine, root]);
        let scaled = self.apply_each("*", &[&[eta], incident]);
        let along = self.apply_each("*", &[&[factor], normal]);
        let refracted = self.apply_each("-", &[&scaled, &along]);
        self.apply_each("select", &[&refracted, &[zero], &[is_reflected]])
    }

    fn determinant(&mut self, matrix: &[Register]) -> Register {
        match *matrix {
            [only] => only,
            [a, b, c, d] => {
                let terms = [self.apply("*", &[a, d]), self.apply("*", &[b, c])];
                self.apply("-", &terms)
            }
            _ => {
                let side = matrix.len().isqrt();
                let cofactors: Value = (0..side).map(|row| self.cofactor(matrix, 0, row)).collect();
                self.dot(&matrix[..side], &cofactors)
            }
        }
    }

    fn cofactor(&mut self, matrix: &[Register], column: usize, row: usize) -> Register {
        let side = matrix.len().isqrt();
        let kept = (0..matrix.len()).filter(|at| at / side != column && at % side != row);
        let minor = self.determinant(&kept.map(|at| matrix[at]).collect::<Value>());
        if (column + row).is_multiple_of(2) {
            minor
        } else {
            self.apply("negate", &[minor])
        }
    }
}
