//! The native part of the Python package. Python builds a graph of nodes; each search hands that to the
//! expression language, and runs as a job of the problem-file library on a thread of its own.
#![cfg(feature = "extension")]

// Lowest first.
mod node;

mod convert;
mod expr;
mod show;

mod callbacks;
mod compile;
mod statement;

mod results;
mod search;

use pyo3::prelude::*;

pyo3::create_exception!(
    cspsolver,
    ModelError,
    pyo3::exceptions::PyValueError,
    "A model, a file or a setting that can't be used."
);

#[pymodule]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        ModelError,
        callbacks::{Conflict, Domain},
        expr::{Expr, call, custom, expression, is_condition, join, total},
        results::{Report, Solution},
        search::{Search, Source},
        statement::Statement,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(script: PathBuf, arguments: Vec<OsString>, is_flatzinc: bool) -> u8 {
        csp_cli::main_of_script(script, arguments, is_flatzinc)
    }
}
