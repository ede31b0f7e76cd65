//! The `glassay` command.

fn main() -> std::process::ExitCode {
    glassay::command_line()
}
