//! Proves from the syntax tree that a whole work group reaches each `barrier()` together.
//!
//! That holds if no value that can differ within a group controls a barrier. What cannot be proved
//! is verified by running, in `divergence`. A wrong proof would turn that check off, so whatever
//! is not known to be the same for the whole group counts as differing.

use foldhash::HashSet;

use super::dependence::{Dependence, Through};
use super::settled::settled_reads;
use super::shader::Shader;
use crate::glsl::ast::{Expr, ExprKind, FunctionId, Stmt, Storage, VarId};
use crate::glsl::builtins;

pub struct Uniformity {
    /// Functions that hold a barrier, or call one that does.
    synchronising: HashSet<FunctionId>,
    /// On the values that can differ. It is left empty for a shader with no barrier.
    varying: Dependence,
    is_proved: bool,
}

impl Uniformity {
    /// `is_unstable` tells of a storage block that the dispatch can write to what it is bound to,
    /// and of a private variable that it may be read before it is set.
    pub fn of(shader: Shader, is_unstable: impl Fn(VarId) -> bool) -> Self {
        let (mut synchronising, mut barriers) = (HashSet::default(), Vec::new());
        // Callees come first in this order.
        for &id in shader.usage.functions.iter().rev() {
            let Some(body) = &shader.module.functions[id].body else {
                continue;
            };
            body.walk_exprs(&mut |expr| {
                let is_barrier = expr.built_in() == Some("barrier");
                if is_barrier {
                    barriers.push(&expr.tokens);
                }
                if is_barrier
                    || matches!(expr.kind, ExprKind::Call(f) if synchronising.contains(&f))
                {
                    synchronising.insert(id);
                }
            });
        }

        let varying = match barriers.is_empty() {
            true => Dependence::default(),
            false => {
                let settled = settled_reads(shader);
                let differs = |expr: &Expr| {
                    !settled.contains(&expr.tokens) && can_differ(shader, expr, &is_unstable)
                };
                Dependence::except_through(shader, Through::Conditions, &differs, &settled)
            }
        };
        let is_proved = !barriers.iter().any(|barrier| varying.controls(barrier));
        Self {
            synchronising,
            varying,
            is_proved,
        }
    }

    pub fn has_barriers(&self) -> bool {
        !self.synchronising.is_empty()
    }

    pub fn is_proved(&self) -> bool {
        self.is_proved
    }

    pub fn is_synchronising(&self, function: FunctionId) -> bool {
        self.synchronising.contains(&function)
    }

    /// Whether a whole group runs this loop alike. It is asked only of a shader with barriers.
    pub fn is_together(&self, repetition: &Stmt) -> bool {
        self.has_barriers() && !self.varying.controls(&repetition.tokens)
    }
}

/// Whether the expression can differ within a group, even if its operands do not.
fn can_differ(shader: Shader, expr: &Expr, is_unstable: impl Fn(VarId) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Variable(id) => match shader.module.variables[*id].storage {
            Storage::Shared => true,
            Storage::BuiltIn => !builtins::VARIABLES[*id].2,
            Storage::Buffer | Storage::Private | Storage::Parameter => is_unstable(*id),
            Storage::Uniform | Storage::UniformBlock => false,
        },
        ExprKind::Foreign => !expr.is_constant,
        ExprKind::BuiltIn(name) => {
            let is_size = matches!(&**name, "imageSize" | "textureSize" | "textureQueryLevels");
            !is_size && !builtins::is_pure(name)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sanitize::exercise::with_shader;

    const DECLARATIONS: &str = "#version 450
        layout(local_size_x = 8) in;
        layout(std430) readonly buffer In { uint count; uint data[]; };
        layout(std430) buffer Out { uint total; uint sums[]; };
        layout(r32ui) uniform uimage2D image;
        layout(binding = 0) uniform atomic_uint counter;
        uniform uint n;
        shared uint tile[8];
        uint global = 0u;
        #define L gl_LocalInvocationIndex
        void sync() { barrier(); }
        uint own() { return L; }
        uint same(uint x) { return x; }
        uint choose() { if (L > 3u) return 1u; return 2u; }
        void set(out uint x) { x = L; }
        void bump() { global++; }
        bool synced() { barrier(); return true; }
    ";

    fn is_proved(main: &str) -> bool {
        let text = format!("{DECLARATIONS}\nvoid main() {{ {main} }}");
        let proved = with_shader(&text, |shader| {
            let is_written = |id: VarId| &**shader.module.variables[id].outer_name() == "Out";
            Uniformity::of(shader, is_written).is_proved()
        });
        proved.unwrap_or_else(|| panic!("it does not parse: {main}"))
    }

    #[test]
    fn barriers_that_a_whole_group_reaches_are_proved() {
        for main in [
            "barrier();",
            "if (L < 4u) tile[L] = 1u; barrier();",
            "for (uint d = 4u; d > 0u; d >>= 1) { if (L < d) tile[L]++; barrier(); }",
            "for (uint i = 0u; i < n + count; i++) sync();",
            "if (gl_WorkGroupID.x > gl_NumWorkGroups.x / 2u) return; barrier();",
            "if (sums.length() > imageSize(image).x) barrier();",
            "for (uint i = 0u; i < L; i++) { if (i == 2u) break; } barrier();",
            "switch (L) { case 0u: break; default: tile[L] = 1u; } barrier();",
            "if (same(n) > 0u) barrier();",
            "uint x = choose(); barrier();",
            // A shared value that a barrier has settled.
            "if (L == 0u) tile[0] = atomicAdd(total, 1u); sync(); if (tile[0] == n) sync();",
            "for (;;) { if (L == 0u) tile[0] = atomicAdd(total, 1u); barrier(); \
             uint job = tile[0]; barrier(); if (job >= n) break; }",
            "do { if (L == 0u) tile[0] = 0u; sync(); atomicOr(tile[0], data[L]); sync(); \
             global = tile[0]; sync(); } while (global != 0u);",
        ] {
            assert!(is_proved(main), "{main}");
        }
    }

    #[test]
    fn barriers_that_part_of_a_group_may_miss_are_never_proved() {
        for main in [
            // What differs.
            "if (L == 0u) barrier();",
            "if (gl_GlobalInvocationID.x < n) barrier();",
            "if (gl_LocalInvocationID.y == 0u) barrier();",
            "tile[L] = L; if (tile[0] == 0u) barrier();",
            "if (total == 0u) barrier();",
            "if (data[L] == 0u) barrier();",
            "if (atomicAdd(total, 1u) == 0u) barrier();",
            "if (atomicCounterIncrement(counter) == 0u) barrier();",
            "if (imageLoad(image, ivec2(0)).x == 0u) barrier();",
            // A shared value that is not settled.
            "tile[L] = L; barrier(); if (tile[L] == 0u) barrier();",
            "barrier(); uint x = tile[0]; tile[L] = L; if (x == 0u) barrier();",
            "uint x = 0u; if (n > 0u) x = tile[0]; else tile[L] = L; if (x == 0u) barrier();",
            "tile[L] = L; if (n > 0u) barrier(); if (tile[0] == 0u) barrier();",
            "tile[L] = L; bool b = n > 0u && synced(); if (tile[0] == 0u) barrier();",
            "tile[L] = L; for (uint i = 0u; i < n; i++) barrier(); if (tile[0] == 0u) sync();",
            "tile[L] = L; switch (n) { case 0u: barrier(); } if (tile[0] == 0u) barrier();",
            "barrier(); set(tile[L]); if (tile[0] == 0u) barrier();",
            "barrier(); atomicAdd(tile[0], 1u); if (tile[0] == 0u) barrier();",
            "tile[L] = uint(synced()); if (tile[0] == 0u) barrier();",
            "for (;;) { if (L == 0u) tile[0]++; barrier(); if (tile[0] >= n) break; }",
            "for (;;) { tile[L]++; barrier(); uint x = tile[0]; if (n > 0u) continue; \
             barrier(); if (x > 0u) break; }",
            // How it reaches a condition.
            "uint x = L, y = x + 1u; if (y > 2u) barrier();",
            "uint x = 0u; if (L > 3u) x = 1u; if (x == 0u) barrier();",
            "uint x = 0u; for (uint i = 0u; i < L; i++) x++; if (x == 0u) barrier();",
            "uint x = 0u; bool b = L > 3u && x++ > 0u; if (x == 0u) barrier();",
            "uint x = 0u; uint y = L > 3u ? x++ : 0u; if (x == 0u) barrier();",
            "uint a[2] = uint[](0u, 0u); a[L & 1u] = 1u; if (a[0] == 0u) barrier();",
            "uint x, y; uaddCarry(L, ~0u, x); if (x == 0u) barrier();",
            "uint x = 0u, y = 0u; for (int i = 0; i < 3; i++) { if (y > 0u) barrier(); y = x; \
             x = L; }",
            "uint x; set(x); if (x == 0u) barrier();",
            "if (own() == 0u) barrier();",
            "if (same(L) == 0u) barrier();",
            "if (choose() == 1u) barrier();",
            "if (L > 3u) bump(); if (global == 0u) barrier();",
            // How a condition reaches the barrier.
            "if (L > 3u) return; barrier();",
            "if (L > 3u) {} else sync();",
            "bool b = L > 3u || synced();",
            "bool b = L > 3u ? synced() : false;",
            "switch (L) { case 0u: barrier(); }",
            "switch (n) { case 0u: if (L > 3u) break; barrier(); }",
            "for (uint i = L; i < 8u; i++) barrier();",
            "for (uint i = 0u; i < 8u; i += L + 1u) barrier();",
            "for (uint i = 0u; i < 8u; i++) { barrier(); if (i == L) break; }",
            "for (uint i = 0u; i < 8u; i++) { barrier(); if (i == L) return; }",
            "for (uint i = 0u; i < 8u; i++) { if (i == L) continue; barrier(); }",
            "for (uint i = 0u; i < 8u; i++) { if (i == L) return; } barrier();",
            "for (uint i = 0u; i < 8u; i++) { switch (n) { case 0u: if (i == L) continue; } \
             barrier(); }",
            "uint i = 0u; do barrier(); while (i++ < L);",
            "uint i = 0u; while (bool more = i++ < L) barrier();",
            "for (uint i = 0u; i < L && synced(); i++) {}",
        ] {
            assert!(!is_proved(main), "{main}");
        }
    }
}
