//! Makes a random compute shader from a seed, whose every result GLSL defines exactly.
//!
//! Integers wrap, divisors are odd, shifts are short, and floats hold small whole numbers. Every
//! index is brought into range in one of the ways that the sanitizer can prove. If asked, one index
//! is given a range that is one too large, and may then be at fault.

/// The case that runs `main.comp`. Two groups across and two up leave some invocations idle.
pub const CASE: &str = "
[buffers.In]
len = 24
random = 1
[buffers.Out]
len = 64
fill = 0
[images.source]
size = [6, 5]
random = 2
[images.target]
size = [8, 8]
[[step]]
shader = 'main.comp'
groups = [2, 2]
uniforms = { knob = 5 }
";

const HEAD: &str = "#version 430
layout(local_size_x = 4, local_size_y = 4) in;
layout(std430) readonly buffer In { uint numbers[]; };
layout(std430) buffer Out { uvec4 results[]; };
layout(r32ui) readonly uniform uimage2D source;
layout(rgba32ui) writeonly uniform uimage2D target;
uniform uint knob;
shared uint tile[16];
shared uint total;
struct Pair { uint first; ivec2 second; };
uint a, b;
int c;
uvec4 v;
uint list[8];
Pair pair;";

const START: &str = "void main() {
uint lane = gl_LocalInvocationIndex, id = gl_GlobalInvocationID.y * 8u + gl_GlobalInvocationID.x;
a = id; b = numbers[id % 24u]; c = int(id) - 20; v = uvec4(a, b, 3u, knob);
list = uint[8](1u, a, b, 4u, 5u, knob, 7u, 8u); pair = Pair(b, ivec2(c, 2));
tile[lane] = b;
if (lane == 0u) total = 0u;
barrier();";

const END: &str = "barrier();
results[id] = v ^ uvec4(a, b, c, total);
uvec4 rest = uvec4(list[0] ^ list[1] ^ list[2] ^ list[3], list[4] + list[5] + list[6] + list[7],
    pair.first, pair.second.x ^ pair.second.y);
imageStore(target, ivec2(gl_GlobalInvocationID.xy), rest);
}";

pub struct Generator {
    state: u64,
    lines: Vec<String>,
    /// The counter of each loop around, and how many values it takes.
    counters: Vec<(String, u32)>,
    functions: usize,
    /// How many more indices are in range before one need not be.
    until_fault: Option<u32>,
}

impl Generator {
    pub fn shader(seed: u64, with_fault: bool) -> String {
        let mut own = Self {
            state: seed,
            lines: vec![HEAD.into()],
            counters: Vec::new(),
            functions: 0,
            until_fault: None,
        };
        own.until_fault = with_fault.then(|| own.below(6));
        for _ in 0..own.below(3) {
            own.function();
        }
        own.lines.push(START.into());
        for _ in 0..=own.below(2) {
            own.block(2);
            let (stored, added) = (own.uint(2), own.uint(1));
            own.lines.push(format!(
                "a = {stored};\natomicAdd(total, {added});\nbarrier();\ntile[lane] = a;\nbarrier();"
            ));
        }
        own.lines.push(END.into());
        own.lines.join("\n")
    }

    /// By splitmix64.
    fn below(&mut self, count: u32) -> u32 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % u64::from(count)) as u32
    }

    fn one_of(&mut self, choices: &str) -> String {
        let choices: Vec<&str> = choices.split(';').map(str::trim).collect();
        choices[self.below(choices.len() as u32) as usize].to_owned()
    }

    /// Replaces each hole: `$u`, `$i` and `$b` with a value of that type, `$f` with a small whole
    /// float, and `$[N]` with an index below N.
    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let mut parts = pattern.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let (hole, rest) = part.split_at(if part.starts_with('[') {
                part.find(']').unwrap() + 1
            } else {
                1
            });
            text += &match hole {
                "u" => self.uint(depth),
                "i" => self.int(depth),
                "b" => self.boolean(depth),
                "f" => format!("float(int({} & 63u) - 32)", self.uint(depth)),
                _ => self.index(hole[1..hole.len() - 1].parse().unwrap(), depth),
            };
            text += rest;
        }
        text
    }

    fn uint(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.one_of(
                "a; b; v.x; v.w; knob; pair.first; gl_LocalInvocationID.x; gl_WorkGroupID.y; 7u;
                0xF0F1u",
            );
        }
        let pattern = self.one_of(
            "($u + $u); ($u * $u); ($u ^ $u); ($u | ~$u); ($u / ($u | 1u)); ($u % ($u | 1u));
            ($u << ($u & 31u)); ($u >> ($u & 31u)); min($u, $u); max($u, $u); ($b ? $u : $u);
            uint($i); uint($b); bitfieldReverse($u);
            bitfieldExtract($u, 3, 9); bitfieldInsert($u, $u, 7, 5); floatBitsToUint(abs($f));
            packUnorm4x8(unpackUnorm4x8($u)); list[$[8]]; tile[$[16]]; numbers[$[24]]; v[$[4]];
            list[$[8]]; tile[$[16]]; imageLoad(source, ivec2($[6], $[5])).x;
            imageLoad(source, clamp(ivec2($i, $i), ivec2(0), imageSize(source) - 1)).x",
        );
        self.fill(&pattern, depth - 1)
    }

    fn int(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.one_of("c; pair.second.y; (-3); int(a)");
        }
        let pattern = self.one_of(
            "($i + $i); ($i - $i); ($i * $i); ($i >> ($u & 31u)); sign($i); abs($i >> 1);
            clamp($i, -9, 40); int($u);
            findMSB($i); findLSB($u); bitCount($u); int($f * $f - $f); int(floor($f * 0.25));
            int(dot(vec2($f, $f), vec2(2.0, $f))); int((mat2($f, 1.0, 2.0, $f) * vec2($f, 3.0)).y);
            int(max($f, $f) + step($f, $f)); int(double($i >> 2) * 2.0)",
        );
        self.fill(&pattern, depth - 1)
    }

    fn boolean(&mut self, depth: u32) -> String {
        let pattern = match depth {
            0 => self.one_of("(a < b); (c > 0); ((b & 4u) == 0u)"),
            _ => self.one_of(
                "($u < $u); ($i >= $i); ($b && $b); ($b || $b); ($b ^^ $b); (!$b);
                any(lessThan(v.xy, uvec2($u)))",
            ),
        };
        self.fill(&pattern, depth.saturating_sub(1))
    }

    fn index(&mut self, len: u32, depth: u32) -> String {
        let is_faulty = self.until_fault == Some(0);
        self.until_fault = self.until_fault.and_then(|left| left.checked_sub(1));
        let (count, last) = (len + u32::from(is_faulty), len - u32::from(!is_faulty));
        let counter = self
            .counters
            .last()
            .cloned()
            .filter(|(_, turns)| *turns <= count);
        let pattern = match (self.below(9), counter) {
            (0..4, Some((name, turns))) if self.below(2) == 0 => {
                format!("{name} + {}", count - turns)
            }
            (0..4, Some((name, turns))) => format!("{} - {name}", turns - 1 - u32::from(is_faulty)),
            (0, _) => format!("$u % {count}u"),
            (1, _) => format!("min($u, {last}u)"),
            (2, _) => format!("clamp($i, {}, {})", -i32::from(is_faulty), len - 1),
            (3, _) => format!("($u & 3u) + {}u", last - 3),
            (4, _) => format!("gl_LocalInvocationID.y + {}u", last - 3),
            (5, _) => format!("(b < {count}u ? b : 1u)"),
            (6, _) => format!("gl_LocalInvocationIndex * {count}u / 16u"),
            (7, _) => format!("($u >> 30) + {}u", last - 3),
            _ => format!("{last} - abs(int(gl_LocalInvocationID.x) - 2)"),
        };
        self.fill(&pattern, depth)
    }

    fn line(&mut self, pattern: &str) {
        let line = self.fill(pattern, 2);
        self.lines.push(line);
    }

    fn function(&mut self) {
        self.lines.push(format!(
            "uint work{}(uint given, inout uint kept, out int made) {{",
            self.functions
        ));
        self.line("made = $i; kept ^= given;");
        self.line("if ($b) return $u;");
        self.block(1);
        self.line("return given + $u;\n}");
        self.functions += 1;
    }

    fn block(&mut self, depth: u32) {
        for _ in 0..2 + self.below(3) {
            match self.below(if depth == 0 { 5 } else { 10 }) {
                0 if self.functions > 0 => {
                    let function = self.below(self.functions as u32);
                    self.line(&format!(
                        "{{ uint kept = a; int made; uint got = work{function}($u, kept, made); \
                        b += got + kept; c ^= made; }}"
                    ));
                }
                1 if !self.counters.is_empty() => {
                    let jump = self.one_of("break; continue");
                    self.line(&format!("if ($b) {jump};"));
                }
                0..5 => {
                    let pattern = self.one_of(
                        "a = $u; b += $u; c = $i; c--; v.zx = uvec2($u, $u); v = v.yzwx + $u; 
                        v[$[4]] ^= $u; list[$[8]] = $u; list[$[8]] *= $u;
                        pair = Pair($u, pair.second.yx); pair.second.x += $i",
                    );
                    self.line(&(pattern + ";"));
                }
                5 | 6 => self.nest(&["if ($b) {", "} else {"], depth),
                7 => self.nest(
                    &["switch ($u & 3u) { case 0u:", "case 2u:", "break; default:"],
                    depth,
                ),
                _ => self.repeat(depth),
            }
        }
    }

    fn nest(&mut self, openings: &[&str], depth: u32) {
        for opening in openings {
            self.line(opening);
            self.block(depth - 1);
        }
        self.line("}");
    }

    fn repeat(&mut self, depth: u32) {
        let (name, turns) = (format!("k{}", self.counters.len()), 2 + self.below(3));
        let form = self.below(3);
        self.lines.push(match form {
            0 => format!("for (int {name} = 0; {name} < {turns}; {name}++) {{"),
            1 => format!("for (int {name} = {}; {name} >= 0; --{name}) {{", turns - 1),
            _ => format!(
                "for (int {name} = c & 1; {name} <= {}; {name} += 1) {{",
                turns - 1
            ),
        });
        self.counters.push((name, turns));
        self.block(depth - 1);
        self.counters.pop();
        self.line("}");
    }
}
