//! The `csp` command.

fn main() -> std::process::ExitCode {
    csp_cli::main(&csp_cli::Registry::standard())
}
