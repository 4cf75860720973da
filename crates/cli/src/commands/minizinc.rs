//! `csp minizinc install`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use crate::Error;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Writes the solver configuration and library, so that `minizinc --solver csp` works
    Install {
        /// Where to write them; MiniZinc finds any folder in MZN_SOLVER_PATH [default: ~/.minizinc/solvers]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
}

/// Where MiniZinc looks for the user's own solvers.
fn user_solver_folder() -> Option<PathBuf> {
    let settings = match cfg!(windows) {
        true => PathBuf::from(env::var_os("APPDATA")?).join("MiniZinc"),
        false => env::home_dir()?.join(".minizinc"),
    };
    Some(settings.join("solvers"))
}

impl Command {
    pub(super) fn run(self) -> Result<u8, Error> {
        let Self::Install { dir } = self;
        let dir = dir
            .or_else(user_solver_folder)
            .ok_or_else(|| Error::input("there is no home folder").hint("name a folder with --dir"))?;
        let solver = crate::process::program()
            .map(|csp| csp.with_file_name(format!("fzn-csp{}", env::consts::EXE_SUFFIX)));
        let solver = solver
            .ok()
            .filter(|path| path.is_file())
            .and_then(|path| path.into_os_string().into_string().ok());
        let solver = solver.ok_or_else(|| {
            Error::failure("fzn-csp is not beside this program")
                .hint("build both with `cargo build --release`")
        })?;
        for (name, text) in csp_flatzinc::minizinc_files(&solver) {
            let path = dir.join(name);
            let written =
                path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
            written.map_err(|error| Error::failure(format!("can't write {}: {error}", path.display())))?;
        }
        writeln!(
            io::stdout(),
            "Wrote {}. Try: minizinc --solver csp model.mzn",
            dir.join("csp.msc").display()
        )?;
        Ok(0)
    }
}
