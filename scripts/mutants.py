"""Makes small, seeded changes to valid shaders, of the kinds that people make by mistake."""

import random
import re
from collections.abc import Callable

COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
TOKEN = re.compile(r"\s+|[A-Za-z_]\w*|\.?\d[\w.]*|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%&|^<>=!]=|.")

# One word of a family is replaced by another. The result parses, so only a rule can refuse it.
FAMILIES = [
    "float int uint bool double void vec2 vec3 vec4 ivec2 ivec3 uvec2 uvec3 uvec4 bvec2 mat2 mat3",
    "image2D uimage2D iimage2D image3D imageCube sampler2D usampler2D sampler3D atomic_uint",
    "+ - * / % & | ^ << >> < >= == != && ||",
    "= += -= *= %= &= <<= ==",
    "++ -- ! ~",
    "const uniform shared buffer in out inout readonly writeonly coherent restrict highp flat",
    "std140 std430 packed row_major binding location offset local_size_x rgba8 r32f r32ui rg16f",
    "x y z w xy xx xyz rg rgb xg xyzw",
    "break continue return discard",
    "if while switch",
    "min max clamp mix abs dot length pow mod floor any all lessThan bitCount floatBitsToUint",
    "imageLoad imageStore imageSize imageAtomicAdd texture texelFetch atomicAdd atomicCompSwap",
    "define undef ifdef ifndef else elif endif line",
]
LITERALS = ["0", "-1", "7", "1u", "1.0", "2.5f", "1.0lf", "true", "4294967296", "09", "1f"]
QUALIFIERS = "const uniform shared in out readonly writeonly coherent precise highp layout(std430)"
VERSIONS = ["420", "430", "450", "310 es"]

Tokens = list[str]


def places(tokens: Tokens, is_wanted: Callable[[str], object]) -> list[int]:
    return [at for at, token in enumerate(tokens) if is_wanted(token)] or [0]


def replace_word(tokens: Tokens, chance: random.Random) -> None:
    family = chance.choice([f for f in map(str.split, FAMILIES) if set(f) & set(tokens)])
    tokens[chance.choice(places(tokens, family.__contains__))] = chance.choice(family)


def replace_name(tokens: Tokens, chance: random.Random) -> None:
    names = places(tokens, str.isidentifier)
    tokens[chance.choice(names)] = tokens[chance.choice(names)]


def replace_literal(tokens: Tokens, chance: random.Random) -> None:
    numbers = places(tokens, lambda token: token[0].isdigit())
    tokens[chance.choice(numbers[1:] or numbers)] = chance.choice(LITERALS)


def add_qualifier(tokens: Tokens, chance: random.Random) -> None:
    at = chance.choice(places(tokens, " ".join(FAMILIES[:2]).split().__contains__))
    tokens.insert(at, chance.choice(QUALIFIERS.split()) + " ")


def drop_token(tokens: Tokens, chance: random.Random) -> None:
    tokens[chance.choice(places(tokens, str.strip))] = " "


def change_line(tokens: Tokens, chance: random.Random) -> None:
    """Drops, repeats or moves a line."""
    lines = [line for line in "".join(tokens).splitlines(keepends=True) if line.strip()]
    line = lines.pop(chance.randrange(len(lines)))
    for _ in range(chance.randrange(3)):
        lines.insert(chance.randint(1, max(len(lines), 1)), line)
    tokens[:] = lines


def change_version(tokens: Tokens, chance: random.Random) -> None:
    tokens[:] = [re.sub(r"#version.*", f"#version {chance.choice(VERSIONS)}", "".join(tokens))]


MUTATIONS = [
    *[replace_word] * 6,
    *[replace_name, replace_literal, add_qualifier, change_line] * 2,
    drop_token,
    change_version,
]


def mutate(text: str, chance: random.Random) -> str:
    """The shader with one change, and without its comments."""
    tokens = TOKEN.findall(COMMENT.sub(" ", text))
    chance.choice(MUTATIONS)(tokens, chance)
    return "".join(tokens)
