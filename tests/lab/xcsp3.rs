//! XCSP3 through the command. The meaning of each constraint is tested in its own crate.

use std::process::{Command, Stdio};

use crate::Folder;

const GOLOMB: &str = include_str!("../../examples/golomb.xml");
const ANSWER: &str = "o 6\ns OPTIMUM FOUND\n\
    v <instantiation type=\"solution\" cost=\"6\"> <list> x[] </list> <values> 0 1 4 6 </values> </instantiation>\n";

fn instance(variables: &str, constraints: &str) -> String {
    format!(
        "<instance format='XCSP3' type='CSP'>\n<variables>{variables}</variables>\n<constraints>\n{constraints}</constraints></instance>"
    )
}

fn solve(text: &str, more: &[&str], status: i32) -> String {
    Folder::with(&[("a.xml", text)]).run(&[&["solve", "a.xml", "--format", "xcsp3"], more].concat(), status)
}

#[test]
fn each_status_has_its_line() {
    assert!(solve(GOLOMB, &[], 0).ends_with(ANSWER));
    let three = |values| {
        instance(&format!("<array id='x' size='[3]'>{values}</array>"), "<allDifferent>x[]</allDifferent>")
    };
    assert_eq!(solve(&three("1 2"), &[], 0), "s UNSATISFIABLE\n");
    assert!(
        solve(&three("1..3"), &[], 0)
            .starts_with("s SATISFIABLE\nv <instantiation type=\"solution\"> <list> x[] ")
    );
    assert_eq!(
        solve(&three("1..3"), &["--count"], 0),
        "d FOUND SOLUTIONS 6\nd COMPLETE EXPLORATION\ns SATISFIABLE\n"
    );
    assert_eq!(solve(&three("1..3"), &["--all"], 0).matches("v <inst").count(), 6);
    assert_eq!(solve(&three("1..3"), &["--set", "search.node_limit=0"], 3), "s UNKNOWN\n");
    let queens = Folder::with(&[]).run(&["queens", "4", "--all", "--format", "xcsp3"], 0);
    assert!(queens.contains("<list> queens[] </list> <values> 1 3 0 2 </values>"), "{queens}");
}

#[test]
fn holes_and_symbols_are_written_as_the_format_has_them() {
    let said = solve(include_str!("../files/instance.xml"), &[], 0);
    assert!(
        said.contains("x[][] y[] w z s </list>")
            && said.contains(" 0 1 * 1 ")
            && said.contains(" green </values>"),
        "{said}"
    );
}

#[test]
fn an_explanation_names_lines() {
    let text = instance(
        "<var id='a'>0..5</var>",
        "<intension>gt(a,3)</intension>\n<intension>ne(a,0)</intension>\n<group><intension>lt(%0,2)</intension>\n<args>a</args></group>",
    );
    let said = Folder::with(&[("a.xml", &text)]).run(&["explain", "a.xml"], 0);
    assert!(said.contains("line 4") && said.contains("line 7") && !said.contains("line 5"), "{said}");
}

#[test]
fn compressed_files_are_read_by_their_ending() {
    let files = std::fs::canonicalize("tests/files").unwrap();
    let folder = Folder::with(&[]);
    for name in ["golomb.xml.xz", "golomb.xml.lzma", "golomb.xml.gz"] {
        let bytes = std::fs::read(files.join(name)).unwrap();
        std::fs::write(folder.path().join(name), &bytes).unwrap();
        assert!(folder.run(&["solve", name, "--format", "xcsp3"], 0).ends_with(ANSWER));
        // A checkpoint is of the text, however that is packed.
        folder.run(&["solve", name, "--checkpoint", "saved.json"], 0);
        std::fs::write(folder.path().join(name), &bytes[..bytes.len() - 30]).unwrap();
        assert!(folder.run(&["solve", name], 2).contains("cut off"), "{name}");
    }
    assert_eq!(
        folder.run(&["solve", files.join("model.fzn.gz").to_str().unwrap()], 0),
        folder.run(&["solve", files.join("model.fzn").to_str().unwrap()], 0)
    );
}

#[test]
fn what_is_not_understood_is_named_with_its_place() {
    let deep = format!("<intension>{}x[0]{}</intension>", "not(".repeat(5000), ")".repeat(5000));
    for (constraint, words) in [
        ("<balance><list>x[]</list></balance>", "<balance> is not supported"),
        ("<allDifferent reifiedBy='x[0]'>x[]</allDifferent>", "attribute reifiedBy of <allDifferent>"),
        ("<allDifferent><list>x[]</list><cost>2</cost></allDifferent>", "<cost> is not supported"),
        ("<allDifferent><list>x[]</list> x[0]</allDifferent>", "text outside its parts"),
        ("<extension type='hybrid-1'><list>x[]</list><supports/></extension>", "hybrid"),
        ("<extension><list>x[]</list><supports>(1,2)</supports></extension>", "each row needs 3 values"),
        ("<intension>eq(sin(x[0]),1)</intension>", "\"sin\" is no operator"),
        ("<intension>eq(x[3],1)</intension>", "outside its array"),
        ("<intension>eq(y,1)</intension>", "\"y\" is not declared"),
        ("<intension>eq(x[0],1</intension>", "a comma or )"),
        ("<intension>add(x[0],1)</intension>", "a truth value"),
        ("<intension>sub(x[0])</intension>", "takes 2 operands"),
        ("<intension>eq(pow(x[0],99),x[1])</intension>", "overflow"),
        ("<sum><list>x[]</list></sum>", "needs a <condition>"),
        (
            "<sum><list>x[]</list><coeffs>1 2</coeffs><condition>(eq,1)</condition></sum>",
            "needs 3 items, not 2",
        ),
        ("<sum><list>1x99999999999</list><condition>(eq,1)</condition></sum>", "limit of 10 million"),
        ("<slide><list collect='50000'>0x99999</list><clause>1</clause></slide>", "limit of 500 million"),
        ("<group><intension>lt(%0,%1)</intension><args>x[0]</args></group>", "no argument for %1"),
        ("<group><intension>lt(%0,%1)</intension><args>x[]</args></group>", "more arguments"),
        (
            "<cumulative><origins>x[0]</origins><lengths>1</lengths><heights>1</heights><condition>(ge,1)</condition></cumulative>",
            "only with an upper limit",
        ),
        ("<intension>eq(x[0],&big;)</intension>", "entity &big;"),
        ("<sum></list>", "not well-formed"),
        (&deep, "nest only 200 deep"),
        (&"<block>".repeat(5000), "nest only 200 deep"),
    ] {
        let said = solve(&instance("<array id='x' size='[3]'>0..3</array>", constraint), &[], 2);
        assert!(said.contains(words) && said.contains("a.xml:4:") && !said.contains("\ns "), "{said}");
    }
    for (text, words) in [
        (instance("<var id='x' type='real'>[0,1]</var>", ""), "type real"),
        (instance("<var id='x'>0..+infinity</var>", ""), "finite bounds"),
        (instance("<array id='x' size='[99999][99999]'>0 1</array>", ""), "50 million"),
        (GOLOMB.replace("COP", "WCSP"), "\"WCSP\" is not supported"),
        (GOLOMB.replace("COP", "CSP"), "the type COP"),
        (GOLOMB.replace("</objectives>", "<maximize>x[1]</maximize></objectives>"), "several objectives"),
        (GOLOMB[..GOLOMB.find("<intension").unwrap()].to_owned(), "cut off"),
        (GOLOMB.repeat(2), "one instance"),
        ("<puzzleset/>".to_owned(), "--kind"),
        (String::new(), "empty"),
    ] {
        let said = solve(&text, &[], 2);
        assert!(said.contains(words), "{said}");
    }
    let advised = GOLOMB.replace("</instance>", "<annotations><restarts/></annotations></instance>");
    assert!(solve(&advised, &[], 0).starts_with("warning: the annotation <restarts> is not followed"));
}

#[test]
#[cfg(unix)]
fn a_signal_brings_the_best_solution_so_far() {
    use std::io::{BufRead, BufReader};
    let gaps = (0..30).flat_map(|a| (0..a).map(move |b| format!(" dist(x[{a}],x[{b}])")));
    let text = instance(
        "<array id='x' size='[30]'>0..9999</array>",
        &format!("<allDifferent>{}</allDifferent>", String::from_iter(gaps)),
    );
    let text = text.replace("'CSP'", "'COP'").replace(
        "</instance>",
        "<objectives><minimize type='maximum'>x[]</minimize></objectives></instance>",
    );
    let folder = Folder::with(&[("a.xml", &text)]);
    let mut command: Command = folder.command(&["solve", "a.xml", "--format", "xcsp3"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM)
        .unwrap();
    let lines: Vec<String> = [first].into_iter().chain(lines).collect();
    let [.., best, status, values] = &lines[..] else { panic!("{lines:?}") };
    assert!(status == "s SATISFIABLE" && values.contains(&format!("cost=\"{}\"", &best[2..])), "{lines:?}");
    assert_eq!(child.wait().unwrap().code(), Some(143));
}
