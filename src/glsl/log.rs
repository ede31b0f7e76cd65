//! Turns a driver's compile log into messages at the user's own lines.

use super::Unit;
use super::unit::Rendered;
use crate::model::words::counted;

const SHOWN: usize = 5;

/// One line of a log: its line, its column if it has one, and its text.
#[derive(Debug, PartialEq)]
struct Entry<'a>(usize, Option<usize>, &'a str);

/// Reads Mesa's `0:10(48): …`, NVIDIA's `0(10) : …`, and the `ERROR: 0:10: …` of glslang-based compilers.
fn entry(line: &str) -> Option<Entry<'_>> {
    let line = line.trim_start_matches("ERROR: ");
    let end = line.find(|c: char| !c.is_ascii_digit() && !"():".contains(c))?;
    let mut numbers = line[..end]
        .split(['(', ')', ':'])
        .filter_map(|number| number.parse().ok())
        .skip(1);
    Some(Entry(
        numbers.next()?,
        numbers.next(),
        line[end..].trim_start_matches([' ', ':']),
    ))
}

pub fn explain(unit: &Unit, rendered: &Rendered, log: &str) -> String {
    let is_warning = |line: &&str| {
        entry(line).is_some_and(|Entry(.., text)| text.starts_with("warning"))
            || line.starts_with("WARNING")
    };
    let lines: Vec<&str> = log
        .lines()
        .filter(|line| !line.trim().is_empty() && !is_warning(line))
        .collect();
    let located = |line: &&str| {
        let found = entry(line)
            .and_then(|Entry(line, column, text)| Some((rendered.origin(line, column)?, text)));
        found.map_or((*line).to_owned(), |(span, text)| {
            let place = unit.sources.place(span);
            format!("{text}\n{}--> {place}\n{}", place.gutter(), place.quote())
        })
    };
    let mut parts: Vec<String> = lines.iter().take(SHOWN).map(located).collect();
    if lines.len() > SHOWN {
        parts.push(format!(
            "and {} of the driver's log",
            counted(lines.len() - SHOWN, "more line")
        ));
    }
    parts.extend(hint(unit));
    parts.join("\n")
}

/// A cause that drivers word badly.
pub fn hint(unit: &Unit) -> Option<String> {
    unit.tokens.windows(3).find_map(|window| {
        let [before, token, after] = window else {
            return None;
        };
        let in_list = before.is("(") || before.is(",");
        let cure = match &*token.text {
            "push_constant" if in_list => "use a uniform block, or plain uniforms",
            "set" if in_list && after.is("=") => {
                "remove it, and give each resource its own `binding`"
            }
            "constant_id" | "local_size_x_id" | "local_size_y_id" | "local_size_z_id"
                if after.is("=") =>
            {
                "use a macro"
            }
            "texture2D" | "texture3D" | "sampler" if before.is("uniform") => {
                "use a combined sampler, such as `sampler2D`"
            }
            text if !text.is_ascii() && !text.starts_with('"') => {
                let place = unit.sources.line(token.span);
                return Some(format!(
                    "help: {place} has the character {:?} outside a comment",
                    text.escape_default().to_string()
                ));
            }
            _ => return None,
        };
        Some(format!(
            "help: `{}` at {} is Vulkan-only GLSL; for OpenGL, {cure}",
            token.text,
            unit.sources.line(token.span)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_log_line_is_read() {
        assert_eq!(
            entry("3:10(48): error: `x' undeclared"),
            Some(Entry(10, Some(48), "error: `x' undeclared"))
        );
        assert_eq!(
            entry("3(10) : error C1503: undefined"),
            Some(Entry(10, None, "error C1503: undefined"))
        );
        assert_eq!(
            entry("ERROR: 0:7: 'x' : undeclared"),
            Some(Entry(7, None, "'x' : undeclared"))
        );
        assert_eq!(entry("error: no main"), None);
    }
}
