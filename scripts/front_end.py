"""Judges glassay's GLSL front end by shaders whose validity two other sources agree on.

A valid shader must be accepted with no complaint. An invalid one must be refused as Mesa refuses
it, and counts as named only if glassay's own front end says what is wrong with it.
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from compilers import glslang_accepts, mesa_accepts
from mutants import mutate
from piglit import Piglit
from reports import Case, run_glassay

ROOT = Path(__file__).resolve().parent.parent
LEAST_NAMED = 0.95

VERSION = re.compile(r"^[ \t]*#[ \t]*version[ \t]+(\d+).*", re.MULTILINE)
EXPECTED = re.compile(r"expect_result:\s*(\w+)")
COMPUTE_SECTION = re.compile(r"^\[compute shader\]\n(.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
REQUIRED_GLSL = re.compile(r"^GLSL\s*>=\s*(\d)\.(\d\d)", re.MULTILINE)
STAGE_VARIABLE = re.compile(r"\bgl_(Position|FragColor|FragCoord|Vertex|Color|FrontColor)\b")
STAGE_QUALIFIER = re.compile(r"^(flat )?(attribute|varying|in|out) ", re.MULTILINE)
MAIN = re.compile(r"\bmain\s*\([\w\s]*\)\s*\{")

# The report has only a message for a shader that was not built, so its form tells who refused it.
PREPROCESSORS_REFUSAL = re.compile(r"\S+:\d+: .*\n *\|\n")
DRIVERS_REFUSAL = re.compile(r"does not (compile|link)\n")
OWN_NOTE = re.compile(r"\nnote: glassay finds that|\nhelp: .*(Vulkan-only|outside a comment)")


@dataclass
class Shader:
    origin: str
    text: str
    # What its author expects of it. Where that is not known, glslangValidator is asked.
    is_valid: bool | None = None


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def compile_tests(piglit: Piglit) -> list[Shader]:
    tests = []
    for path in sorted(piglit.folder.rglob("*.comp")):
        expected = EXPECTED.search(text := read(path))
        if expected and VERSION.search(text):
            tests.append(Shader(str(path), text, expected.group(1) == "pass"))
    return tests


def as_compute(text: str) -> str:
    """A vertex or fragment shader, made into a compute shader of the same family of GLSL."""
    written = VERSION.search(text)
    is_es = written is not None and written.group(1) in ("100", "300", "310", "320")
    version = "#version 310 es" if is_es else "#version 450"
    text = VERSION.sub(version, text) if written else f"{version}\n{text}"
    text = STAGE_VARIABLE.sub("stage_value", STAGE_QUALIFIER.sub("", text))
    text = MAIN.sub(r"\g<0> vec4 stage_value = vec4(0.0);", text)
    return text + "\nlayout(local_size_x = 1) in;\n"


def other_stages(piglit: Piglit) -> tuple[list[Shader], list[Shader]]:
    """piglit's tests of the preprocessor, and its other compile tests that are not generated."""
    preprocessor, others = [], []
    for path in sorted(piglit.folder.rglob("*")):
        if path.suffix not in (".vert", ".frag"):
            continue
        if "preprocess" in str(path):
            preprocessor.append(Shader(str(path), as_compute(read(path))))
        elif "generated_tests" not in path.parts:
            others.append(Shader(str(path), as_compute(read(path))))
    return preprocessor, others


def working_shaders(piglit: Piglit, folders: list[Path]) -> list[Shader]:
    """The compute shaders of piglit's `.shader_test` files, and those below `folders`."""
    shaders = []
    for test in piglit.compute_tests():
        required = REQUIRED_GLSL.search(text := read(piglit.folder / test))
        version = f"#version {''.join(required.groups())}\n" if required else ""
        for source in COMPUTE_SECTION.findall(text):
            whole = source if VERSION.search(source) else version + source
            shaders.append(Shader(test, whole, is_valid=True))
    for folder in folders:
        shaders += [Shader(str(path), read(path), True) for path in sorted(folder.rglob("*.comp"))]
    return shaders


def settled(shaders: list[Shader]) -> list[Shader]:
    """Those on which Mesa agrees with the author or with glslangValidator, with their verdicts."""
    # Includes, assertions and a missing version are glassay's to supply.
    shaders = [s for s in shaders if not re.search("#include|GLASSAY", s.text)]
    shaders = [s for s in shaders if VERSION.search(s.text)]
    unknown = [shader for shader in shaders if shader.is_valid is None]
    for shader, accepted in zip(unknown, glslang_accepts([s.text for s in unknown]), strict=True):
        shader.is_valid = accepted
    verdicts = zip(shaders, mesa_accepts([shader.text for shader in shaders]), strict=True)
    return [shader for shader, accepted in verdicts if accepted == shader.is_valid]


def mutants_of(seeds: list[Shader], count: int, seed: int) -> list[Shader]:
    chance = random.Random(seed)
    parents = [chance.choice(seeds) for _ in range(count)]
    texts = {mutate(parent.text, chance): parent.origin for parent in parents}
    return [Shader(f"a mutant of {origin}", text) for text, origin in texts.items()]


def verdict(shader: Shader, case: Case) -> str:
    """One of: accepted, named, refused, or in capitals what glassay got wrong."""
    message = case.get("message", "")
    is_drivers = DRIVERS_REFUSAL.search(message)
    has_warning = any(finding["code"] == "invalid-glsl" for finding in case.get("findings", []))
    is_preprocessors = not is_drivers and PREPROCESSORS_REFUSAL.match(message)
    is_refused = is_preprocessors or (is_drivers and is_drivers.group(1) == "compile")
    objects = is_preprocessors or has_warning or OWN_NOTE.search(message)
    # glassay compiles a shader with multisample images, but then cannot bind them.
    if case["status"] not in ("pass", "fail") and "cannot bind" not in message:
        return "NOT JUDGED"
    if shader.is_valid:
        return "WRONGLY BLAMED" if is_refused or objects else "accepted"
    return "WRONGLY ACCEPTED" if not is_refused else "named" if objects else "refused"


def judge(glassay: Path, title: str, shaders: list[Shader], keep: Path | None) -> Counter[str]:
    """Prints how glassay does on one set. `keep` is a folder for those that it does not settle."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{index}.shader_test" for index in range(len(shaders))]
        for name, shader in zip(names, shaders, strict=True):
            # A line that starts with `[` would start a section.
            source = shader.text.replace("\n[", "\n [")
            test = f"[require]\n[compute shader]\n{source}\n[test]\nlink success\n"
            Path(folder, name).write_text(test)
        cases = run_glassay(glassay, Path(folder), names, [])
    counts: Counter[str] = Counter()
    for index, (name, shader) in enumerate(zip(names, shaders, strict=True)):
        result = verdict(shader, cases[name])
        counts[result] += 1
        if result.isupper():
            print(f"{result}: {shader.origin}\n{cases[name].get('message', '')}")
        if keep and result not in ("accepted", "named"):
            keep.mkdir(parents=True, exist_ok=True)
            report = f"{result}: {shader.origin}\n{cases[name]}".replace("*/", "")
            stem = re.sub(r"\W+", "-", title)
            (keep / f"{stem}-{index}.comp").write_text(f"{shader.text}\n/* {report} */\n")
    valid = sum(bool(shader.is_valid) for shader in shaders)
    print(
        f"{title}: {counts['accepted']} of {valid} valid accepted, "
        f"{counts['named']} of {len(shaders) - valid} invalid named",
        flush=True,
    )
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glassay", type=Path, help="the glassay binary")
    parser.add_argument("folders", type=Path, nargs="*", help="more folders of .comp files")
    parser.add_argument("--piglit", type=Path, help="piglit's folder, if it is not the package's")
    parser.add_argument("--mutants", type=int, default=6000, help="how many to make")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the mutants")
    parser.add_argument("--keep", type=Path, help="a folder for the shaders that were missed")
    options = parser.parse_args()
    piglit = Piglit(options.piglit)

    preprocessor, others = other_stages(piglit)
    folders = [ROOT / "glsl", ROOT / "tests", *options.folders]
    working = settled(working_shaders(piglit, folders))
    # piglit's generated tests are many, and much alike.
    seeds = [Shader(s.origin, s.text) for s in working if "generated_tests" not in s.origin]
    seeds = [seed for seed in settled(seeds) if seed.is_valid]
    sets = {
        "piglit's compute compile tests": settled(compile_tests(piglit)),
        "piglit's preprocessor tests": settled(preprocessor),
        "piglit's other compile tests": settled(others),
        "working shaders": working,
        "mutants": settled(mutants_of(seeds, options.mutants, options.seed)),
    }
    holds = True
    for title, shaders in sets.items():
        counts = judge(options.glassay.resolve(), title, shaders, options.keep)
        holds &= bool(shaders) and not any(result.isupper() for result in counts)
        holds &= counts["named"] >= LEAST_NAMED * (counts["named"] + counts["refused"])
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
