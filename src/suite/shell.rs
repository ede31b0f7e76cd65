//! Quoting for the commands that messages tell the user to run.

use std::env;

#[derive(Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "PowerShell is a product's name")]
enum Shell {
    Posix,
    Cmd,
    PowerShell,
}

impl Shell {
    /// Windows does not say which shell started a program. Git Bash sets `MSYSTEM`, and only
    /// cmd.exe sets `PROMPT`.
    fn of_user() -> Self {
        let is_set = |name| env::var_os(name).is_some();
        match (cfg!(unix) || is_set("MSYSTEM"), is_set("PROMPT")) {
            (true, _) => Self::Posix,
            (false, true) => Self::Cmd,
            (false, false) => Self::PowerShell,
        }
    }

    fn quote(self, word: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || r"-_./\:".contains(c);
        let ends_string = |c: char| "$`\"“”„".contains(c);
        match self {
            Self::Posix => shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into),
            _ if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
            Self::PowerShell if word.ends_with('\\') || word.contains(ends_string) => {
                power_shell_literal(word)
            }
            // Double quotes serve both shells, should the guess be wrong.
            Self::PowerShell => format!("\"{word}\""),
            // cmd.exe expands `%NAME%` even in quotes. With quotes round each `%`, no variable has
            // the name that is between two of them, and a typed command then keeps its text.
            Self::Cmd => {
                let parts: Vec<_> = word.split('%').map(cmd_string).collect();
                parts.join("%")
            }
        }
    }
}

/// PowerShell takes typographic quotes for plain ones.
fn power_shell_literal(word: &str) -> String {
    let mut literal = String::from('\'');
    for letter in word.chars() {
        let times = if "'‘’‚‛".contains(letter) {
            2
        } else {
            1
        };
        literal.extend(std::iter::repeat_n(letter, times));
    }
    literal + "'"
}

/// A program takes backslashes before a quote as escapes, and two quotes within a string as one.
fn cmd_string(text: &str) -> String {
    let quoted = |part: &str| {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        format!("\"{part}{backslashes}\"")
    };
    text.split('"').map(quoted).collect()
}

/// A word as the user's shell reads it back.
pub fn shell_word(word: &str) -> String {
    Shell::of_user().quote(word)
}

/// `cargo test` with these variables set for that one command.
pub fn cargo_test_with(variables: &[(&str, &str)]) -> String {
    let shell = Shell::of_user();
    let each = variables.iter().map(|&(name, value)| match shell {
        Shell::Posix => format!("{name}={} ", shell.quote(value)),
        // Windows' shells would keep the variable, and every later run would bless too.
        _ => {
            let value = match value.contains('\'') {
                true => toml::Value::from(value).to_string(),
                false => format!("'{value}'"),
            };
            format!(" --config {}", shell.quote(&format!("env.{name}={value}")))
        }
    });
    let settings: String = each.collect();
    match shell {
        Shell::Posix => format!("{settings}cargo test"),
        _ => format!("cargo test{settings}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_windows_shell_has_its_own_quoting() {
        let rows = [
            (r"C:\图\a.toml", r"C:\图\a.toml", r"C:\图\a.toml"),
            ("it's a&b", r#""it's a&b""#, r#""it's a&b""#),
            ("$x's", r#""$x's""#, "'$x''s'"),
            ("%PATH%", r#"""%"PATH"%"""#, r#""%PATH%""#),
            (r"a b\", r#""a b\\""#, r"'a b\'"),
            (r#"a"b"#, r#""a""b""#, r#"'a"b'"#),
        ];
        for (word, cmd, power_shell) in rows {
            assert_eq!(Shell::Cmd.quote(word), cmd);
            assert_eq!(Shell::PowerShell.quote(word), power_shell);
        }
    }
}
