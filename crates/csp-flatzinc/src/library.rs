//! What MiniZinc needs in order to use csp: a solver configuration, and a library of the constraints to leave whole.

const LIBRARY_FOLDER: &str = "csp-mznlib";

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../mznlib/", $name, ".mzn")))),*] };
}

const LIBRARY: [(&str, &str); 22] = embedded![
    "fzn_all_different_int",
    "fzn_circuit",
    "fzn_count_eq",
    "fzn_cumulative",
    "fzn_diffn",
    "fzn_disjunctive",
    "fzn_disjunctive_strict",
    "fzn_global_cardinality",
    "fzn_global_cardinality_closed",
    "fzn_global_cardinality_low_up",
    "fzn_global_cardinality_low_up_closed",
    "fzn_inverse",
    "fzn_lex_less_bool",
    "fzn_lex_less_int",
    "fzn_lex_lesseq_bool",
    "fzn_lex_lesseq_int",
    "fzn_regular",
    "fzn_table_bool",
    "fzn_table_int",
    "redefinitions",
    "redefinitions-2.0",
    "redefinitions-2.2.1",
];

/// The files to put in one of MiniZinc's solver folders, as relative paths with their contents, the configuration
/// last. `executable` is the path of `fzn-csp`.
pub fn minizinc_files(executable: &str) -> Vec<(String, String)> {
    let configuration = serde_json::json!({
        "id": "org.csp.csp",
        "name": "csp",
        "description": "Backtracking and clause learning over integers",
        "version": env!("CARGO_PKG_VERSION"),
        "executable": executable,
        "mznlib": LIBRARY_FOLDER,
        "tags": ["cp", "lcg", "int"],
        "stdFlags": ["-a", "-f", "-i", "-n", "-p", "-r", "-s", "-t", "-v"],
        "needsSolns2Out": true,
    });
    let library =
        LIBRARY.iter().map(|(name, text)| (format!("{LIBRARY_FOLDER}/{name}.mzn"), (*text).to_owned()));
    library.chain([("csp.msc".to_owned(), format!("{configuration:#}\n"))]).collect()
}
