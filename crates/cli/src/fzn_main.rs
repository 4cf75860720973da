//! The `fzn-csp` command.

fn main() -> std::process::ExitCode {
    csp_cli::flatzinc_main()
}
