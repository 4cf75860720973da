//! What MiniZinc needs in order to use csp: a solver configuration, and a library of the constraints to leave whole.

const LIBRARY_FOLDER: &str = "csp-mznlib";

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../mznlib/", $name, ".mzn")))),*] };
}

const LIBRARY: &[(&str, &str)] = &embedded![
    "csp_automata",
    "csp_choice",
    "csp_graphs",
    "csp_precedence",
    "fzn_all_different_int",
    "fzn_alternative",
    "fzn_bin_packing_load",
    "fzn_circuit",
    "fzn_circuit_reif",
    "fzn_connected",
    "fzn_connected_reif",
    "fzn_cost_mdd_reif",
    "fzn_cost_regular_reif",
    "fzn_count_eq",
    "fzn_cumulative",
    "fzn_cumulative_opt",
    "fzn_dag_reif",
    "fzn_dconnected_reif",
    "fzn_diffn",
    "fzn_disjunctive",
    "fzn_disjunctive_opt",
    "fzn_disjunctive_strict",
    "fzn_disjunctive_strict_opt",
    "fzn_dpath_enum_reif",
    "fzn_dreachable_enum_reif",
    "fzn_dreachable_int_reif",
    "fzn_dsteiner_reif",
    "fzn_dtree_enum_reif",
    "fzn_dtree_int_reif",
    "fzn_dwst_reif",
    "fzn_global_cardinality",
    "fzn_global_cardinality_closed",
    "fzn_global_cardinality_low_up",
    "fzn_global_cardinality_low_up_closed",
    "fzn_if_then_else_float",
    "fzn_if_then_else_int",
    "fzn_if_then_else_var_float",
    "fzn_if_then_else_var_int",
    "fzn_inverse",
    "fzn_lex_less_bool",
    "fzn_lex_less_int",
    "fzn_lex_lesseq_bool",
    "fzn_lex_lesseq_int",
    "fzn_nvalue",
    "fzn_path_enum_reif",
    "fzn_path_int_reif",
    "fzn_regular",
    "fzn_regular_nfa_reif",
    "fzn_regular_nfa_set_reif",
    "fzn_regular_reif",
    "fzn_regular_set",
    "fzn_regular_set_reif",
    "fzn_seq_precede_chain_int_reif",
    "fzn_seq_precede_chain_set_reif",
    "fzn_sliding_sum_reif",
    "fzn_steiner_reif",
    "fzn_strictly_increasing_int_opt",
    "fzn_subcircuit",
    "fzn_subcircuit_reif",
    "fzn_symmetric_all_different_reif",
    "fzn_table_bool",
    "fzn_table_bool_reif",
    "fzn_table_int",
    "fzn_table_int_opt",
    "fzn_tree_enum_reif",
    "fzn_tree_int_reif",
    "fzn_value_precede_chain_int",
    "fzn_value_precede_chain_int_reif",
    "fzn_value_precede_chain_set_reif",
    "fzn_value_precede_int_reif",
    "fzn_value_precede_set_reif",
    "fzn_wst_reif",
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
